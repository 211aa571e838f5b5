import math
import unicodedata

import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from dokhae import InputError, score
from dokhae.datasets import Dataset, Example
from dokhae.metrics.overlap import rouge_l

WORDS = st.sampled_from(["the", "The", "cat", "cat's", "sat,", "a_b", "3.5", "--", "on", "mat."])
TEXTS = st.lists(WORDS, max_size=90).map(" ".join)


def scored(pairs, metric="rouge-l,bleu", **options):
    examples = tuple(Example(str(n), "?", "", tuple(golds)) for n, (_, *golds) in enumerate(pairs))
    predictions = {str(n): pair[0] for n, pair in enumerate(pairs)}
    return score(Dataset("dev", examples, "squad"), predictions, metric=metric, **options)


@given(TEXTS, st.lists(TEXTS, min_size=1, max_size=3))
def test_rouge_l_equals_rouge_score_on_english(prediction, references):
    theirs = RougeScorer(["rougeL"]).score_multi(references, prediction)["rougeL"]
    assert rouge_l(prediction, references) == {
        "rouge_l": theirs.fmeasure,
        "rouge_l_precision": theirs.precision,
        "rouge_l_recall": theirs.recall,
    }


@pytest.mark.parametrize(
    ("unit", "precision", "recall"),
    [
        (None, 4 / 6, 4 / 5),  # 서울에서산다 and 서울에살다 share 서울에다
        ("word", 0, 0),
        ("morpheme", 1 / 3, 1 / 4),  # 서울 에서 산다 and 서울 에 살 다
    ],
)
def test_korean_units(unit, precision, recall):
    result = scored([(unicodedata.normalize("NFD", "서울에서 산다"), "서울에 살다")], unit=unit)
    assert result.measures["rouge_l_precision"] == pytest.approx(100 * precision)
    assert result.measures["rouge_l_recall"] == pytest.approx(100 * recall)
    assert f"unit:{unit or 'char'}" in result.signature


@pytest.mark.parametrize("answer", ["세종", "Paris", "New York"])
def test_a_short_perfect_answer_scores_100(answer):
    assert list(scored([(answer, answer)]).measures.values()) == pytest.approx([100] * 9)


def test_bleu_by_hand():
    # 3 of 3 words and 1 of 2 pairs match; the reference has 4 words.
    measures, penalty = (
        scored([("cats sat down", "cats sat right down")]).measures,
        math.exp(-1 / 3),
    )
    assert measures["bleu_1"] == pytest.approx(100 * penalty)
    assert measures["bleu_2"] == pytest.approx(100 * penalty * math.sqrt(1 / 2))


def test_bleu_equals_sacrebleus_corpus_score_with_uneven_references():
    pairs = [
        ("The cat sat on the mat.", "A cat sat on the mat.", "The cat is on a mat."),
        ("It rains in May", "In May it rains a lot"),
        ("", "Nothing"),
    ]
    references = [[pair[1] for pair in pairs], [pairs[0][2], None, None]]
    result = scored([*pairs, ("not counted, as it has no gold",)], "bleu")
    for order in range(1, 5):
        peer = sacrebleu.BLEU(lowercase=True, max_ngram_order=order)
        expected = peer.corpus_score([pair[0] for pair in pairs], references).score
        assert result.measures[f"bleu_{order}"] == pytest.approx(expected)
    assert "references:var" in result.signature
    assert "rouge_l" not in result.measures


def test_refusals():
    with pytest.raises(InputError, match="choose from char"):
        scored([("a", "a")], unit="syllable")
    with pytest.raises(InputError, match="unit is for ROUGE-L"):
        scored([("a", "a")], "squad", unit="word")
    with pytest.raises(InputError, match="has no answer for"):
        scored([("a",)])
