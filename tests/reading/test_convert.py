"""`--model`: other checkpoints give the logits that transformers gives."""

import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import dokhae
from dokhae.reading.cache import onnx_folder
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.network import Network
from dokhae.reading.windows import Windower

QUESTION, CONTEXT = "누가 만들었나?", "훈민정음은 세종이 만들었다."


def expected_logits(folder):
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(folder, dtype=torch.float32)
    inputs = transformers.BertTokenizer.from_pretrained(folder)(
        QUESTION, CONTEXT, return_tensors="pt"
    )
    rows = [0, *(i for i, text in enumerate(inputs.sequence_ids()) if text == 1)]
    if getattr(model.config, "type_vocab_size", 0) < 2:
        del inputs["token_type_ids"]
    with torch.no_grad():
        output = model(**inputs)
    return torch.stack([output.start_logits[0], output.end_logits[0]], 1)[rows].numpy()


@pytest.fixture
def logits(windows_of):
    def compute(folder, precision="fp32"):
        extractor = dokhae.Reader(folder, precision=precision)._extractor
        return next(extractor.backend.run(windows_of(extractor.windower, QUESTION, CONTEXT)))[1]

    return compute


@pytest.mark.parametrize(
    "kind", ["bert", "electra", "roberta", "xlm-roberta", "distilbert", "bart"]
)
def test_every_kind_matches_transformers(tiny_checkpoint, logits, kind):
    folder = tiny_checkpoint(kind)
    expected = expected_logits(folder)
    assert np.abs(logits(folder) - expected).max() < 1e-3
    assert np.abs(logits(folder, "int8") - expected).max() < 0.25 * expected.std()
    long = CONTEXT * 20  # fills the model's last position
    [answer] = dokhae.Reader(folder).ask(QUESTION, long, always_answer=True)
    assert answer.text == long[answer.start : answer.end]


@pytest.mark.parametrize("kind", ["bert", "roberta", "bart"])
@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_padded_batches_in_pytorch_match_transformers(tiny_checkpoint, windows_of, kind, device):
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    folder = tiny_checkpoint(kind)
    checkpoint = open_checkpoint(folder)
    windower = Windower(checkpoint.tokenizer_json(), checkpoint.settings())
    windows = windows_of(windower, QUESTION, CONTEXT) + windows_of(windower, QUESTION, CONTEXT * 9)
    network = Network(checkpoint, checkpoint.settings()).to(device).eval()
    assert np.abs(next(network.run(windows))[1] - expected_logits(folder)).max() < 1e-3


def test_older_layouts_bfloat16_and_shards(tiny_checkpoint, logits):
    folder = tiny_checkpoint("electra")
    model = transformers.AutoModelForQuestionAnswering.from_pretrained(folder)
    (folder / "model.safetensors").unlink()
    model.bfloat16().save_pretrained(folder, max_shard_size="20KB")
    expected = expected_logits(folder)
    # KoELECTRA's layout: a bare vocab.txt.
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), "utf-8")
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false}')
    (folder / "tokenizer.json").unlink()
    assert np.abs(logits(folder) - expected).max() < 1e-3


def test_conversion_needs_no_torch_and_happens_once(tiny_checkpoint):
    program = (
        "import dokhae, sys; dokhae.Reader(sys.argv[1]).ask('a?', 'b');"
        "print(sorted({'torch', 'transformers', 'onnx'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", program, tiny_checkpoint()]
    assert subprocess.check_output(command, text=True) == "['onnx']\n"
    assert subprocess.check_output(command, text=True) == "[]\n"


def test_a_changed_folder_is_converted_again(tiny_checkpoint, logits):
    folder = tiny_checkpoint()
    before, old_entry = logits(folder), onnx_folder(folder, "fp32")
    weights = load_file(folder / "model.safetensors")
    weights["qa_outputs.bias"] += 1
    save_file(weights, folder / "model.safetensors")
    assert np.allclose(logits(folder), before + 1, atol=1e-5)
    assert not old_entry.exists()


def test_a_hub_name_is_downloaded_once(tiny_checkpoint, monkeypatch, logits):
    folder = tiny_checkpoint()
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: folder)
    first = logits("someone/reader")
    shutil.rmtree(folder)
    assert (logits("someone/reader") == first).all()


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("model.safetensors", None, "pickled weights are never loaded"),
        ("model.safetensors", "cut", "model.safetensors: is damaged"),
        ("config.json", None, "has no config.json"),
        ("config.json", "{", "config.json: line 1"),
        ("tokenizer.json", None, "has no tokenizer"),
        ("tokenizer.json", "{}", "tokenizer.json is damaged"),
        ("dokhae.json", '{"kind": "reader", "format": 99}', "upgrade dokhae"),
        ("dokhae.json", '{"kind": "reader", "format": 1}', "--resume"),
        ("dokhae.json", '{"kind": "index", "format": 1}', "holds a dokhae index"),
    ],
)
def test_broken_folders(tiny_checkpoint, file, content, message):
    folder = tiny_checkpoint()
    if content is None:
        (folder / file).unlink()
    else:
        (folder / file).write_text(content)
    with pytest.raises(dokhae.InputError, match=message):
        dokhae.Reader(folder)


def test_an_encoder_without_a_head_is_refused(tiny_checkpoint):
    folder = tiny_checkpoint(auto="AutoModelForMaskedLM")
    with pytest.raises(dokhae.InputError, match=f"dokhae train DATASET --model {folder} -o DIR"):
        dokhae.Reader(folder)
