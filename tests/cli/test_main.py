import json
import os
import subprocess
import sys

import pytest

from dokhae.terminal import inert_json, printable

WHO, SEJONG = "훈민정음은 누가 만들었나?", "훈민정음은 세종이 만들었다."


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["ask", WHO, "absent.txt"], "absent.txt: No such file"),
        (["eval", "absent.json"], "absent.json: No such file"),
        (["eval", "bad.json"], "bad.json: line 1, column 10 is not valid JSON"),
        (["ask", WHO, "--text", SEJONG, "--model", "./absent"], "./absent: is not a model folder"),
        (["ask", WHO, "--text", SEJONG, "--model", "no/model"], "no/model: is no folder here"),
        (["ask", WHO, "--text", SEJONG, "--top-k", "x"], "--top-k"),
        (["predict", "bad.json"], "--output"),
        (["answer"], "No such command"),
    ],
)
def test_bad_input_is_one_line_and_status_2(cli, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    (tmp_path / "bad.json").write_text('{"data": ')
    result = cli(*arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert message in result.err


def test_a_missing_extra_gives_the_install_command(cli, monkeypatch):
    monkeypatch.setattr("dokhae.errors.find_spec", lambda name: None)
    result = cli("train", "a.json", "-o", "out")
    assert result.status == 2
    assert 'pip install ".[train]"' in result.err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_any_encoding_under_an_ascii_locale(encoding):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    printed = subprocess.check_output(
        [sys.executable, "-m", "dokhae", "ask", WHO, "--json"],
        input=f"제목\r\n{SEJONG}\r\n".encode(encoding),
        env=os.environ | ascii_only,
    )
    result = json.loads(printed.decode("utf-8"))
    assert result["question"] == WHO
    assert [(a["text"], a["start"], a["source"]) for a in result["answers"]] == [("세종", 10, None)]


def test_control_characters_never_reach_the_terminal():
    assert printable("a\x1b[2J\n\u202eb") == r"a\x1b[2J \u202eb"
    line = inert_json(json.dumps("가\x9b\u202e", ensure_ascii=False))
    assert line.isprintable()
    assert json.loads(line) == "가\x9b\u202e"
