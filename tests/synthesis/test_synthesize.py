import json
import os
import sys
import unicodedata

import numpy as np
import pytest

import dokhae
from dokhae.vectors import WordVectors

TEXT = """# 한빛회 회칙

회장의 임기는 2년으로 한다. 감사의 수당은 30만 원으로 한다.

총무는 14일 이내에 보고서를 제출하여야 한다.

김민수는 1998년에 한빛회를 만들었다. 이영희는 2005년에 장학회를 세웠다. 사무국의 정원은 12명이다.

| 이름 | 가격 | 무게 |
|---|---|---|
| 새벽 | 9,000원 | 3kg |
| 노을 | 7,000원 | 5kg |
"""


@pytest.fixture
def made(tmp_path):
    def make(content=None, seeds=1, **options):
        (tmp_path / "rules.md").write_bytes(content or TEXT.encode())
        rows = []
        for seed in range(seeds):
            dokhae.synthesize(tmp_path / "rules.md", tmp_path / "made.jsonl", seed=seed, **options)
            rows += map(json.loads, (tmp_path / "made.jsonl").read_text("utf-8").splitlines())
        return rows

    return make


def test_questions_of_every_kind_with_right_offsets(made, tmp_path):
    rows = made(seeds=25, per_passage=20, unanswerable=0.5)
    assert {row["kind"] for row in rows} == {
        *("in place", "relative", "attribute", "cloze", "table", "twin"),
        *("other subject", "other attribute", "evidence removed", "searched"),
    }
    for row in rows:
        assert row["machine_made"]
        if row["answer"]:
            assert row["context"].startswith(row["answer"], row["answer_start"])
            assert row["answer"] not in row["question"]
    pairs = {(row["question"], row["answer"]) for row in rows}
    assert ("회장의 임기는?", "2년") in pairs
    assert ("노을의 가격은?", "7,000원") in pairs
    assert any(q.startswith("김민수가 한빛회를 만든 ") and a == "1998년" for q, a in pairs)
    assert any(q.startswith("누가 2005년에 장학회를 세웠") and a == "이영희" for q, a in pairs)
    examples = dokhae.load_dataset(tmp_path / "made.jsonl").examples
    assert all(e.machine_made and e.placement in ("given", None) for e in examples)


def test_a_near_miss_never_asks_what_the_text_says(made):
    rows = made(seeds=10, per_passage=20, unanswerable=0.5)
    stated = {
        "회장의 임기": "2년",
        "감사의 수당": "30만",
        "노을의 가격": "7,000",
        "새벽의 무게": "3kg",
    }
    swapped = [row for row in rows if row["kind"].startswith("other")]
    assert swapped
    for asked, value in stated.items():
        assert not any(r["question"].startswith(asked) and value in r["context"] for r in swapped)
    for row in rows:
        if row["kind"] == "twin" and row["question"].startswith("회장의 임기"):
            assert row["context"][: row["answer_start"]].endswith("회장의 임기는 ")


@pytest.mark.parametrize(
    "saved",
    [
        TEXT.encode("cp949"),
        TEXT.encode("utf-8-sig"),
        unicodedata.normalize("NFD", TEXT).encode(),
        TEXT.replace("는 ", "는\u00a0").encode(),
    ],
    ids=["cp949", "bom", "nfd", "nbsp"],
)
def test_the_same_questions_however_the_file_was_saved(made, saved):
    assert made(saved) == made()


def test_options(made):
    assert len(made(limit=3)) == 3
    assert all(row["answer"] for row in made(unanswerable=0))
    short = [row for row in made(sentences=1, unanswerable=0) if row["kind"] != "twin"]
    assert all(row["context"].count("다.") <= 1 for row in short)


def test_synonyms_come_from_the_vectors(made, tmp_path):
    WordVectors(["보고서", "문서", "바다"], np.array([[1, 0.1], [1, 0], [0, 1]])).save(
        tmp_path / "v.txt"
    )
    questions = [
        row["question"] for row in made(seeds=15, per_passage=20, vectors=tmp_path / "v.txt")
    ]
    assert any("문서를" in question for question in questions)
    assert not any("바다" in question for question in questions)


def test_a_teacher_keeps_only_what_it_answers(made, reader):
    options = {"per_passage": 20, "unanswerable": 0}
    assert made(teacher=reader, **options)
    with pytest.raises(dokhae.InputError, match="no question could be made"):
        made(teacher=dokhae.Reader(threshold=1000), **options)


def test_refusals_lose_nothing(cli, tmp_path):
    english, output = tmp_path / "a.txt", tmp_path / "made.jsonl"
    english.write_text("The tower opened in 1889.")
    output.write_text("kept")
    result = cli("synthesize", english, "-o", output)
    assert (result.status, output.read_text()) == (2, "kept")
    assert "a.txt: no question could be made; give Korean" in result.err
    assert "is also an input" in cli("synthesize", english, "-o", english).err
    assert "0 to 0.5" in cli("synthesize", english, "-o", output, "--unanswerable", 0.9).err


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_file_name_from_a_windows_archive(tmp_path):
    file = tmp_path / os.fsdecode("옛날.txt".encode("cp949"))
    file.write_text(TEXT, "utf-8")
    assert dokhae.synthesize(file, tmp_path / "made.jsonl")
