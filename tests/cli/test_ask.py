import io
import json
import sys

import pytest

FACT = "훈민정음은 세종이 만들었다."
WHO = "훈민정음은 누가 만들었나?"


def answers(result):
    assert result.status == 0
    return json.loads(result.out)["answers"]


def test_json_for_text(cli):
    (answer,) = answers(cli("ask", WHO, "--text", FACT, "--json"))
    assert 0.5 < answer.pop("score") <= 1
    place = {"start": 6, "end": 8, "source": None, "page": None}
    assert answer == {"text": "세종", **place, "evidence": FACT}


def test_standard_input_and_its_limit(cli, monkeypatch):
    def pipe():
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FACT.encode("cp949"))))

    pipe()
    assert answers(cli("ask", WHO, "--json"))[0]["text"] == "세종"
    pipe()
    monkeypatch.setattr("dokhae.cli.ask.FILE_BYTES", 5)
    assert "standard input: is over the limit" in cli("ask", WHO).err


def test_a_piped_page_is_read_as_html(cli, monkeypatch):
    page = f"<!doctype html><script>var a;</script><p>{FACT}</p>".encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(page)))
    [answer] = answers(cli("ask", WHO, "--json"))
    assert (answer["text"], answer["evidence"], answer["source"]) == ("세종", FACT, None)


def test_a_csv_of_keys_beside_values(cli, tmp_path):
    (tmp_path / "a.csv").write_text("회사명,한빛전자\n대표자,김하나\n주소,서울\n", "utf-8")
    [answer] = answers(cli("ask", "회사명은?", tmp_path / "a.csv", "--json"))
    assert answer["evidence"] == "회사명: 한빛전자"


def test_a_forgotten_question_or_text_option(cli):
    assert "give the question first" in cli("ask", __file__).err
    assert cli("ask", WHO, FACT * 30).status == 2


def test_a_folder_then_its_index_then_a_changed_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "docs").mkdir()
    (tmp_path / "docs/a.html").write_text(f"<p>{FACT}", "utf-8")
    (tmp_path / "docs/b.txt").write_text("사과는 빨갛다.", "utf-8")
    (tmp_path / "docs/c.pdf").touch()
    cli("index", "docs", "-o", "index")
    for path in ("docs", "index"):
        result = cli("ask", WHO, path)
        first, second = result.out.splitlines()
        assert first.startswith("세종  (")
        assert first.endswith("%, docs/a.html)")
        assert second == f"  {FACT}"
        assert ("c.pdf: is empty" in result.err) == (path == "docs")
    (tmp_path / "docs/a.html").write_text("<p>훈민정음은 이도가 만들었다.", "utf-8")
    result = cli("ask", WHO, "index", "--json")
    assert answers(result)[0]["text"] == "이도"
    assert "a.html: has changed" in result.err


def test_a_terminal_gets_the_highlight_and_no_escape_from_the_text(cli, monkeypatch):
    monkeypatch.setattr("dokhae.cli.ask._wants_colour", lambda: True)
    out = cli("ask", WHO, "--text", FACT.replace(".", " \x1b[2J.")).out
    assert "훈민정음은 \x1b[30m\x1b[43m세종\x1b[0m이" in out
    assert "\x1b[2J" not in out
    assert "\\x1b[2J" in out


def test_no_answer_is_no_error(cli):
    result = cli("ask", "대통령은 누구인가?", "--text", "사과는 빨갛다.")
    assert (result.status, result.out) == (0, "no answer\n")


@pytest.mark.parametrize("arguments", [["missing.txt"], ["."], [".", "--text", FACT]])
def test_bad_input_is_one_line(cli, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    result = cli("ask", WHO, *arguments)
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)


def test_choices_are_listed_with_their_probabilities(cli):
    asked = ["ask", WHO, "--text", FACT, "--choice", "정조", "--choice", "세종"]
    found = answers(cli(*asked, "--json"))
    assert [(each["text"], each["start"]) for each in found] == [("세종", 6), ("정조", None)]
    lines = cli(*asked).out.splitlines()
    assert [line.split()[0] for line in lines] == ["세종", "훈민정음은", "정조"]
    assert cli(*asked[:-2]).status == 2


def test_the_built_in_reader_can_be_named(cli):
    asked = "ask", "누가 만들었나?", "--text", FACT
    assert cli(*asked, "--model", "built-in").out == cli(*asked).out != ""


def test_a_question_without_quotes_is_told_so(cli):
    result = cli("ask", "누가", "만들었나")
    assert result.status == 2 and "put the question in quotes" in result.err
