import unicodedata

import pytest

from dokhae import InputError, score
from dokhae.datasets import Dataset, Example


def dataset(metric, *golds):
    return Dataset("dev", tuple(Example(str(i), "?", "", g) for i, g in enumerate(golds)), metric)


def test_the_best_gold_counts_and_a_missing_prediction_scores_zero():
    result = score(
        dataset("korquad", ("부산", "서울"), ("대구",), ()), {"0": "서울에", "1": "대구"}
    )
    assert (result.exact_match, result.f1) == pytest.approx((100 / 3, 180 / 3))
    assert (result.total, result.missing) == (3, 1)
    assert "korquad-1.0" in result.signature


@pytest.mark.parametrize("metric", ["korquad", "korquad2", "klue", "squad"])
def test_only_silence_is_right_for_an_unanswerable_question(metric):
    result = score(dataset(metric, (), (), ("x",), ("x",)), {"0": "", "1": "x", "2": "", "3": "x"})
    assert set(result.measures.values()) == {50}


def test_nfd_scores_as_nfc():
    assert (
        score(dataset("korquad", ("서울",)), {"0": unicodedata.normalize("NFD", "서울")}).f1 == 100
    )


def test_an_empty_side_scores_only_in_squad2():
    # "the" normalises to nothing. 1.1 finds no shared word; 2.0 finds both sides empty.
    assert score(dataset("squad", ("the",)), {"0": ""}).f1 == 0
    result = score(dataset("squad", ("the",), ("the", "cat"), ()), {"0": "", "1": "", "2": "a"})
    assert (result.exact_match, result.f1) == pytest.approx((200 / 3, 200 / 3))
    assert "squad-2.0" in result.signature


def test_refusals():
    with pytest.raises(InputError, match="none of the ids"):
        score(dataset("squad", ("x",)), {"other": "x"})
    with pytest.raises(InputError, match="choose from korquad"):
        score(dataset("squad", ("x",)), {"0": "x"}, metric="accuracy")
    with pytest.raises(InputError, match="two questions have the id 0"):
        score(Dataset("dev", dataset("squad", ("x",)).examples * 2, "squad"), {"0": "x"})


def test_scores_are_split_by_answerable_and_not():
    result = score(dataset("squad", ("x y",), (), (), ()), {"0": "x", "1": "", "2": "x"}).to_dict()
    assert (result["has_answer_f1"], result["has_answer_total"]) == (pytest.approx(200 / 3), 1)
    assert (result["no_answer_f1"], result["no_answer_total"]) == (pytest.approx(100 / 3), 3)
    assert score(dataset("squad", ("x",)), {"0": "x"}).has_answer is None
