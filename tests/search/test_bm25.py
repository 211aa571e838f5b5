from unicodedata import normalize

import bm25s
import numpy as np
import pytest

from dokhae.search.bm25 import K1, B, Postings, score_passages
from dokhae.search.terms import phrase_share, question_terms, subject_share, terms


def of(text):
    return set(terms([text])[0].tolist())


def test_scores_equal_those_of_bm25s_however_the_passages_are_divided():
    rng = np.random.default_rng(0)
    passages = [rng.zipf(1.5, rng.integers(1, 60)) % 300 for _ in range(80)]
    peer = bm25s.BM25(k1=K1, b=B, method="lucene")
    peer.index([list(map(str, passage)) for passage in passages], show_progress=False)
    parts = [
        Postings.build(
            np.concatenate(part).astype(np.uint32),
            np.arange(len(part)).repeat(list(map(len, part))),
            len(part),
        )
        for part in (passages[:7], passages[7:])
    ]
    scores, _ = score_passages(parts, np.array([1, 2, 9, 1000], np.uint32))
    assert np.concatenate(scores) == pytest.approx(peer.get_scores(["1", "2", "9"]), rel=1e-5)


@pytest.mark.parametrize(
    ("part", "whole"),
    [
        ("대통령", "대통령은"),
        ("꽃", "꽃이"),
        ("lg", "ＬＧ전자"),
        ("invented", "Inventor"),
        ("1443", "1443년에"),
        ("서울", normalize("NFD", "서울에")),
    ],
)
def test_forms_of_a_word_share_its_terms(part, whole):
    assert of(part) <= of(whole)


def test_long_numbers_and_neighbouring_texts_stay_apart():
    assert not of("20240001") & of("20240002")
    keys, owners = terms(["😀가", "", "나"])
    assert (keys.tolist(), owners.tolist()) == ([ord("가"), ord("나")], [0, 2])


def test_question_words_and_particles_are_no_terms():
    assert set(question_terms("고양이의 먹이는 무엇인가?").tolist()) == of("고양이 먹이")
    assert set(question_terms("누구?").tolist()) == of("누구")


def test_shares():
    assert phrase_share("총장의 임기는?", "총장 임기가 4년이다") == 1
    assert phrase_share("총장의 임기는?", "학장은 총장이 임명하고, 그 임기는 2년이다") == 0
    assert subject_share("한빛은행의 주소는?", "새봄은행은 서울에 있다") == pytest.approx(1 / 3)
    assert subject_share("어디에서는 파나?", "글") == 1
