import json
import random
import socket
import subprocess
import sys
from functools import partial

import pytest
import torch
import transformers
from safetensors.torch import load_file

import dokhae
from dokhae.training import loop
from dokhae.training.extractive import ExtractiveTask
from dokhae.training.schedule import Schedule

CITIES = ["서울", "부산", "대구", "광주"]


def rows(count, seed):
    """The answer is the city, wherever it stands among the digits."""
    rng = random.Random(seed)
    for _ in range(count):
        before, after = (" ".join(rng.choices("0123456789", k=rng.randrange(9))) for _ in "12")
        city = rng.choice(CITIES)
        yield {"question": "어디?", "context": f"{before} {city}에서 {after}", "answer": city}


def kill_after(patch, losses):
    """Checkpoint every step, and stop training once it has computed so many losses."""
    calls, loss = iter(range(losses)), ExtractiveTask.loss
    patch.setattr("dokhae.training.api.Schedule", partial(Schedule, checkpoint_seconds=0))
    patch.setattr(ExtractiveTask, "loss", lambda *a: (next(calls), loss(*a))[1])


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def write(tmp_path):
    def save(name, records):
        (tmp_path / name).write_text("\n".join(map(json.dumps, records)))
        return tmp_path / name

    return save


@pytest.fixture
def encoder(tiny_checkpoint):
    return tiny_checkpoint(auto="AutoModelForMaskedLM", initializer_range=0.02)


@pytest.mark.parametrize("head", ["char", "token"])
def test_a_bare_encoder_learns_and_its_folder_is_a_model(cli, write, encoder, tmp_path, head):
    data, output = write("train.jsonl", rows(240, 0)), tmp_path / "out"
    options = ["--model", encoder, "--head", head, "--learning-rate", 3e-3, "--epochs", 5]
    result = cli("train", data, "-o", output, *options)
    assert (result.status, result.out) == (0, "")
    assert "holding out 12 of 240" in result.err
    assert "epoch 5/5" in result.err
    assert dokhae.evaluate(write("dev.jsonl", rows(40, 1)), model=output).exact_match >= 90
    assert not (output / loop.CHECKPOINT).exists()


@pytest.mark.parametrize("head", ["char", "token"])
def test_the_built_in_reader_keeps_what_it_knew(write, tmp_path, head):
    dokhae.train(write("train.jsonl", rows(4, 0)), tmp_path / "out", head=head, epochs=1)
    question, context = "When did the tower open?", "The tower opened in 1889 in Paris."
    assert dokhae.Reader(tmp_path / "out").ask(question, context)[0].text == "1889"
    if head == "token":
        model, report = transformers.AutoModelForQuestionAnswering.from_pretrained(
            tmp_path / "out", output_loading_info=True
        )
        assert not report["missing_keys"]
        tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path / "out")
        inputs = tokenizer(question, context, return_tensors="pt")
        start = model(**inputs).start_logits.argmax()
        assert tokenizer.decode(inputs.input_ids[0, start]).strip() == "1889"


def test_a_killed_run_resumes_to_the_same_weights(write, encoder, tmp_path, monkeypatch):
    train = partial(dokhae.train, write("train.jsonl", rows(40, 0)), model=encoder, batch_size=8)
    history = train(tmp_path / "whole")

    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        kill_after(patch, 30)
        train(tmp_path / "killed")
    with pytest.raises(dokhae.InputError, match="has not finished"):
        dokhae.Reader(tmp_path / "killed")
    with pytest.raises(dokhae.InputError, match="add --resume"):
        train(tmp_path / "killed")
    with pytest.raises(dokhae.InputError, match="epochs 2, not 3"):
        train(tmp_path / "killed", resume=True, epochs=3)

    assert train(tmp_path / "killed", resume=True) == history
    with pytest.raises(dokhae.InputError, match="has finished"):
        train(tmp_path / "killed", resume=True)
    for name in ("model.safetensors", "char_head.safetensors"):
        whole, resumed = (load_file(tmp_path / run / name) for run in ("whole", "killed"))
        assert all(torch.equal(whole[key], resumed[key]) for key in whole)


def test_two_processes_reach_the_weights_of_one(write, encoder, tmp_path, monkeypatch):
    """The last batch has one window, so one process has no part. The first epoch is resumed."""
    data = write("train.jsonl", rows(33, 0))
    train = partial(dokhae.train, data, model=encoder, batch_size=8, unanswerable=0)
    train(tmp_path / "one")
    with monkeypatch.context() as patch, pytest.raises(StopIteration):
        kill_after(patch, 6)
        train(tmp_path / "two")

    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    launcher += ["--master-addr", "127.0.0.1", "--master-port", free_port()]
    command = [*launcher, "-m", "dokhae", "train", data, "-o", tmp_path / "two", "--resume"]
    command += ["--model", encoder, "--batch-size", 8, "--unanswerable", 0]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])  # loopback
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=200)
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("resuming after step") == done.stderr.count("epoch 2/2") == 1
    one, two = (load_file(tmp_path / run / "model.safetensors") for run in ("one", "two"))
    # Softmax ignores the key's bias, so its gradient is rounding noise, which Adam scales up.
    assert max((one[k] - two[k]).abs().max() for k in one if "key.bias" not in k) < 1e-4


def test_faulty_rows_are_repaired_or_counted(cli, write, encoder, tmp_path):
    row = {"question": "어디?", "context": "1 서울에서", "answer": "서울"}
    long = {"context": "1 " * 99, "answer": "1 " * 80}
    data = write("train.jsonl", [row | {"answer_start": 0}, row | {"answer": "부산"}, row | long])
    notices = cli("train", data, "-o", tmp_path / "out", "--model", encoder, "--epochs", 1).err
    assert "1 of 3 answers had a wrong offset" in notices
    assert "1 of 3 answers are not in their context" in notices
    assert "1 answers fit in no window" in notices


def test_inputs_and_other_peoples_folders_are_safe(write, encoder, tmp_path):
    data = write("train.jsonl", rows(4, 0))
    with pytest.raises(dokhae.InputError, match="not ours"):
        dokhae.train(data, tmp_path, model=encoder)
    with pytest.raises(dokhae.InputError, match="also the model"):
        dokhae.train(data, encoder, model=encoder)


def test_training_again_with_another_head_leaves_no_stale_file(write, encoder, tmp_path):
    data = write("train.jsonl", rows(4, 0))
    for head in ("char", "token"):
        dokhae.train(data, tmp_path / "out", model=encoder, head=head, epochs=1)
        assert dokhae.Reader(tmp_path / "out").ask("어디?", "서울", always_answer=True)
    assert not (tmp_path / "out" / "char_head.safetensors").exists()
