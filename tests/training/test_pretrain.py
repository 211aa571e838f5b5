import json
import math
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
from dokhae.tokenization import load_tokenizer, train_tokenizer
from dokhae.training import plan
from dokhae.training.blocks import pack, unpack
from dokhae.training.schedule import Schedule
from dokhae.training.seq2seq import Seq2SeqTask

SENTENCES = ["서울은 크다.", "부산에는 바다가 있다.", "대구의 여름은 덥다.", "광주에서 산다."]


@pytest.fixture(autouse=True)
def narrow(monkeypatch):
    monkeypatch.setitem(plan.SIZES, "small", (32, 1, 2))


@pytest.fixture
def corpus(tmp_path):
    rng = random.Random(0)
    lines = [" ".join(rng.sample(SENTENCES, 3)) for _ in range(65)]
    (tmp_path / "corpus.txt").write_text("\n".join(lines), "utf-8")
    return tmp_path / "corpus.txt"


@pytest.fixture
def tokenizer(tmp_path):
    train_tokenizer(texts=SENTENCES, output=tmp_path / "tokenizer.json", kind="char")
    return tmp_path / "tokenizer.json"


@pytest.fixture
def questions(tmp_path):
    rows = [{"question": "어디?", "context": s, "answer": s[:2]} for s in SENTENCES * 4]
    (tmp_path / "questions.jsonl").write_text("\n".join(map(json.dumps, rows + rows[:1])))
    return tmp_path / "questions.jsonl"


def kill(run, losses):
    """Checkpoint every step, and stop `run` once it has computed so many losses."""
    calls, loss = iter(range(losses)), Seq2SeqTask.loss
    with pytest.MonkeyPatch.context() as patch, pytest.raises(StopIteration):
        for module in ("api", "pretrain"):
            eager = partial(Schedule, checkpoint_seconds=0)
            patch.setattr(f"dokhae.training.{module}.Schedule", eager)
        patch.setattr(Seq2SeqTask, "loss", lambda *a: (next(calls), loss(*a))[1])
        run()


def distance(first, second):
    one, two = (load_file(folder / "model.safetensors") for folder in (first, second))
    # Softmax ignores the key's bias, so its gradient is rounding noise, which Adam scales up.
    return max((one[k] - two[k]).abs().max() for k in one if "k_proj.bias" not in k)


def test_blocks_hold_whole_sentences_and_lose_no_token(tokenizer):
    loaded = load_tokenizer(tokenizer)
    texts = ["서울은 크다. 광주에서 산다. 서울은 크다.", "다" * 25]
    blocks = [unpack(row) for row in pack(texts, loaded, 20)]
    assert [(loaded.decode(ids.tolist()), starts.tolist()) for ids, starts in blocks] == [
        ("서울은 크다. 광주에서 산다.", [0, 7]),
        (" 서울은 크다.", [0]),
        ("다" * 20, [0]),
        ("다" * 5, [0]),
    ]


def test_the_output_opens_in_transformers_goes_on_and_feeds_train(
    cli, corpus, tokenizer, questions, tmp_path
):
    first, options = tmp_path / "first", {"window": 32, "batch_size": 4}
    history = dokhae.pretrain(
        corpus, first, tokenizer=tokenizer, epochs=4, learning_rate=0.01, **options
    )
    assert history[-1]["denoising_loss"] < math.log(load_tokenizer(tokenizer).vocab_size) / 4
    assert not list(first.glob(".*"))

    opened = transformers.AutoTokenizer.from_pretrained(first)
    model, report = transformers.AutoModelForSeq2SeqLM.from_pretrained(
        first, output_loading_info=True
    )
    assert not any(report.values())
    assert opened(SENTENCES[1]).input_ids == load_tokenizer(tokenizer).encode(SENTENCES[1]).ids
    torch.manual_seed(0)
    batch = dokhae.DenoisingCollator(opened)([opened(" ".join(SENTENCES[:3]))] * 4)
    assert model(**batch).loss < 1.5

    [more] = dokhae.pretrain(corpus, tmp_path / "more", model=first, **options)
    assert more["loss"] < history[0]["loss"] / 2

    assert cli("train", questions, "-o", tmp_path / "reader", "--model", first).status == 0
    assert cli("eval", questions, "--model", tmp_path / "reader", "--threads", 1).status == 0


def test_killed_runs_resume_to_the_same_weights_in_one_process_or_two(
    corpus, tokenizer, questions, tmp_path, monkeypatch
):
    """Both have dropout, and `train`'s last batch has one window, so one process has no part."""
    base = tmp_path / "pretrain-whole"
    runs = {
        "pretrain": (corpus, {"tokenizer": tokenizer, "window": 32, "dropout": 0.1}),
        "train": (questions, {"model": base, "batch_size": 8, "unanswerable": 0}),
    }
    script = ["import dokhae, dokhae.training.plan as plan", "plan.SIZES['small'] = 32, 1, 2"]
    for name, (data, options) in runs.items():
        run = partial(getattr(dokhae, name), data, epochs=2, learning_rate=1e-3, **options)
        whole, one, two = (tmp_path / f"{name}-{way}" for way in ("whole", "one", "two"))
        history = run(whole)
        for folder, losses in ((one, 7), (two, 3)):
            kill(partial(run, folder), losses)
        with pytest.raises(dokhae.InputError, match="add --resume"):
            run(one)
        with pytest.raises(dokhae.InputError, match="seed 0, not 1"):
            run(one, resume=True, seed=1)
        assert run(one, resume=True) == history
        assert distance(whole, one) == 0
        given = json.dumps(run.keywords, default=str)
        script.append(f"dokhae.{name}({str(data)!r}, {str(two)!r}, resume=True, **{given})")

    (tmp_path / "both.py").write_text("\n".join(script))
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    command = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node", 2]
    command += ["--master-addr", "127.0.0.1", "--master-port", port, tmp_path / "both.py"]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", socket.if_nameindex()[0][1])  # loopback
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stderr
    for name in runs:
        assert distance(tmp_path / f"{name}-whole", tmp_path / f"{name}-two") < 1e-4


def test_an_unfinished_run_is_no_model_and_wants_its_own_corpus(corpus, tokenizer, tmp_path):
    run = partial(dokhae.pretrain, corpus, tmp_path / "out", tokenizer=tokenizer, window=32)
    kill(run, 3)
    with pytest.raises(dokhae.InputError, match="has not finished"):
        dokhae.pretrain(corpus, tmp_path / "next", model=tmp_path / "out")
    corpus.write_text(SENTENCES[0] * 200, "utf-8")
    with pytest.raises(dokhae.InputError, match="was made with corpus"):
        run(resume=True)


def test_the_preview_prints_both_forms_and_trains_nothing(cli, tokenizer, tmp_path):
    (tmp_path / "one.txt").write_text("서울은 크다.", "utf-8")
    options = ["--tokenizer", tokenizer, "--mask", 1, "--infill", 0, "-o", tmp_path / "out"]
    result = cli("pretrain", tmp_path / "one.txt", "--preview", 2, *options)
    assert result.out == f"original  서울은 크다.\nnoised    {'[MASK]' * 7}\n\n"
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "nothing to start from"),
        (["--model", "BERT"], "needs a BART"),
        (["--model", "BERT", "--size", "tiny"], "has its own tokenizer and size"),
        (["--tokenizer", "TOKENIZER", "--size", "huge"], "tiny, small, base, large"),
        (["--tokenizer", "TOKENIZER", "--window", 2000], "16 to 1024"),
        (["--tokenizer", "TOKENIZER", "--infill", 30], "from 0 to 1"),
    ],
)
def test_bad_requests_are_refused(
    cli, corpus, tokenizer, tiny_checkpoint, tmp_path, options, message
):
    named = {"TOKENIZER": tokenizer, "BERT": tiny_checkpoint()}
    result = cli("pretrain", corpus, "-o", tmp_path / "out", *(named.get(o, o) for o in options))
    assert result.status == 2
    assert message in result.err
    assert not (tmp_path / "out").exists()
