"""The shipped file, against logits from the network in which its weights were trained."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

import dokhae
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.network import Network
from dokhae.reading.settings import BUILT_IN, NETWORK

LINES = Path(__file__).with_name("reference_logits.jsonl").read_text("utf-8").splitlines()
REFERENCES = [json.loads(line) for line in LINES]


@pytest.mark.parametrize("backend", ["int8", "fp32", "torch"])
def test_inputs_and_logits_match_the_reference(reader, windows_of, backend):
    extractor = (dokhae.Reader(precision="fp32") if backend == "fp32" else reader)._extractor
    runner = extractor.backend
    if backend == "torch":
        checkpoint = open_checkpoint(None)
        runner = Network(checkpoint, checkpoint.settings()).eval()
    windows = [windows_of(extractor.windower, r["question"], r["context"])[0] for r in REFERENCES]
    for (window, logits), reference in zip(runner.run(windows), REFERENCES, strict=True):
        token, character, behind, ahead = np.array(reference["characters"]).T
        assert window.ids.tolist() == reference["ids"]
        assert np.array_equal(window.rows[:, [0, 1, 3]].T, [token, character, 8 * behind + ahead])
        errors = np.abs(logits - reference["logits"])[character > 0]
        assert errors.mean() < 0.15  # the logits span about 20
        assert errors.max() < 0.7


def test_no_sum_can_saturate_without_vnni_or_on_arm():
    assert (BUILT_IN / NETWORK).stat().st_size <= 40_000_000
    graph = onnx.load(BUILT_IN / NETWORK).graph
    tensors = {tensor.name: tensor for tensor in graph.initializer}
    products = [node for node in graph.node if node.op_type == "DynamicQuantizeMatMul"]
    assert len(products) == 12 * 6
    for node in products:
        weight = onnx.numpy_helper.to_array(tensors[node.input[1]]).astype(int)
        assert weight.min() > -128
        assert 255 * np.abs(weight[::2] + weight[1::2]).max() < 2**15


def test_asking_needs_no_torch_and_switches_telemetry_off(monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY", raising=False)
    program = (
        "import dokhae, os, sys; dokhae.Reader().ask('Who?', 'Ann did.');"
        "print({'torch', 'transformers', 'huggingface_hub', 'onnx'} & set(sys.modules),"
        "os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set() 1\n"


def test_korquad(reader, data):
    result = dokhae.evaluate(data / "korquad1" / "dev_half.json", model=reader, limit=300)
    assert result.f1 > 82
