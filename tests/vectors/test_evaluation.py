import unicodedata

import numpy as np
import pytest

from dokhae import InputError
from dokhae.vectors import WordVectors, evaluate_vectors, evaluation

PLANE = WordVectors(["서울", "부산", "Apple", "사과"], [[1, 0], [2, 1], [1, 2], [0, 1]])
PAIRS = "서울,부산,9\n서울,apple,1.5\n서울,사과,3\n서울,없음,5\n"


@pytest.fixture
def twins():
    keyed = pytest.importorskip("gensim.models").KeyedVectors(6)
    words, matrix = [f"w{i}" for i in range(50)], np.random.default_rng(0).normal(size=(50, 6))
    keyed.add_vectors(words, matrix)
    return WordVectors(words, matrix), keyed


def test_neighbors_and_analogies_equal_gensims(twins):
    ours, theirs = twins
    for found, expected in [
        (ours.similar("w3"), theirs.most_similar("w3")),
        (ours.analogy("w1", "w2", "w3"), theirs.most_similar(["w2", "w3"], ["w1"])),
    ]:
        assert [(n.word, pytest.approx(n.similarity, abs=1e-5)) for n in found] == expected


def test_scores_equal_gensims(twins, tmp_path, monkeypatch):
    ours, theirs = twins
    monkeypatch.setattr(evaluation, "_WORDS", 16)
    rows = np.random.default_rng(1).integers(0, 55, (600, 4))
    (pairs := tmp_path / "p.tsv").write_text(
        "".join(f"w{a}\tw{b}\t{c % 7}\n" for a, b, c, _ in rows if a != b and a < b)
    )
    _, rank, missing = theirs.evaluate_word_pairs(pairs)
    score = evaluate_vectors(ours, pairs)
    assert (score.value, score.coverage) == pytest.approx((rank[0], 1 - missing / 100), abs=1e-3)

    (questions := tmp_path / "q.txt").write_text(
        ": all\n" + "".join(f"w{a} w{b} W{c} w{d}\n" for a, b, c, d in rows if len({a, b, c}) == 3)
    )
    assert (
        evaluate_vectors(ours, questions).value == theirs.evaluate_word_analogies(questions)[0] > 0
    )


@pytest.mark.parametrize(
    "data",
    [
        PAIRS.encode("cp949"),
        PAIRS.replace("\n", ",메모\n").replace("1.5", "１．５").encode(),
        PAIRS.replace(",", "\xa0").encode(),
        ("유사도 자료\n\n단어1,단어2,점수\n" + PAIRS + ",,\n").encode("utf-8-sig"),
        PAIRS.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        PAIRS.replace(",", ";").replace(".", ",").encode(),
        PAIRS.replace(",", " ").replace(".", ",").encode(),
        unicodedata.normalize("NFD", "# a comment\n" + PAIRS.replace(",", " ")).encode(),
    ],
)
def test_pairs_as_people_save_them(tmp_path, data):
    (path := tmp_path / "pairs.csv").write_bytes(data)
    score = evaluate_vectors(PLANE, path)
    # Ranks (3, 2, 1) against (3, 1, 2): 1 - 6 * 2 / (3 * 8)
    assert (score.metric, score.value, score.coverage) == ("spearman", pytest.approx(0.5), 0.75)


def test_no_coverage_has_no_value(tmp_path):
    (path := tmp_path / "q.txt").write_text("a b c d\n")
    assert evaluate_vectors(PLANE, path).value is None


@pytest.mark.parametrize(
    ("text", "message"),
    [("", "no rows"), ("서울,사과,n/a\n" + PAIRS, "line 1"), (PAIRS + "서울,부산\n", "line 5")],
)
def test_bad_rows(tmp_path, text, message):
    (path := tmp_path / "pairs.csv").write_text(text, "utf-8")
    with pytest.raises(InputError, match=message):
        evaluate_vectors(PLANE, path)


def test_lookups():
    assert [n.word for n in PLANE.similar(unicodedata.normalize("NFD", "서울"), 99)] == [
        "부산",
        "Apple",
        "사과",
    ]
    assert PLANE.similarity("서울", "APPLE") == pytest.approx(5**-0.5)
    with pytest.raises(InputError, match="try 서울"):
        PLANE.similar("서울시")
