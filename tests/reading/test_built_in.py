"""The shipped file, against logits from the network in which its weights were trained."""

import json
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import pytest

import dokhae
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.network import Network
from dokhae.reading.settings import BUILT_IN, NETWORK
from dokhae.reading.windows import DEAD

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


def test_narrowing_drops_far_tokens_and_keeps_the_answer(reader, windows_of):
    text = "오늘은 날씨가 맑고 바람이 조금 분다. " * 12
    text += "훈민정음은 세종이 만들었다. " + text
    [whole] = windows_of(reader._extractor.windower, "훈민정음은 누가 만들었나?", text)
    (_, all_), (_, few) = reader._extractor.backend.run([whole, replace(whole, narrowed=True)])
    assert (all_ > DEAD).all()
    assert 0.5 < (few == DEAD).mean() < 0.9
    assert few.argmax(0).tolist() == all_.argmax(0).tolist()


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("대통령의 임기는 몇 년인가?", ["5년"]),
        ("대법원장의 임기는?", ["6년"]),
        ("대통령의 연봉은 얼마인가?", []),
    ],
)
def test_the_subject_counts_as_well_as_the_frame(reader, question, answer):
    terms = {"국회의원": 4, "대통령": 5, "대법원장": 6}
    text = " ".join(f"{office}의 임기는 {years}년으로 한다." for office, years in terms.items())
    assert [each.text for each in reader.ask(question, text)] == answer


def test_a_folder_of_format_1_still_opens(tmp_path):
    folder = shutil.copytree(BUILT_IN, tmp_path / "old")
    settings = {"head": "char", "segments": False, "positions": 512, "window": 384, "overlap": 128}
    settings |= {"curve": {"margin": 0.03, "lead": 0.15, "bias": -0.8}, "skim": True}
    manifest = {"kind": "reader", "format": 1, "settings": settings}
    (folder / "dokhae.json").write_text(json.dumps(manifest))
    assert (
        dokhae.Reader(folder).ask("누가 만들었나?", "훈민정음은 세종이 만들었다.")[0].text == "세종"
    )
