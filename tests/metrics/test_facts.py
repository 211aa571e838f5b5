import pytest

from dokhae import InputError, score
from dokhae.datasets import Dataset, Example
from dokhae.metrics.facts import hotpotqa, quoref
from dokhae.metrics.intervals import mean_interval

FACTS = (("A", 0), ("B", 1))
HOTPOT = Dataset("dev", (Example("q", "?", "", ("New York",), support=FACTS),), "hotpotqa")


def test_hotpotqa_joint_scores():
    given = {"answer": {"q": "York"}, "sp": {"q": [["A", 0], ["A", 1], ["C", 0]]}}
    # The answer has P = 1 and R = 1/2, and the facts 1/3 and 1/2; jointly that is 1/3 and 1/4.
    assert score(HOTPOT, given).measures == pytest.approx(
        {"exact_match": 0, "f1": 200 / 3, "support_exact_match": 0, "support_f1": 40}
        | {"support_precision": 100 / 3, "support_recall": 50}
        | {"joint_exact_match": 0, "joint_f1": 200 / 7}
    )
    assert score(HOTPOT, {"q": "new york"}).measures == {"exact_match": 100, "f1": 100}
    with pytest.raises(InputError, match='"sp" is malformed'):
        score(HOTPOT, {"answer": {"q": "York"}, "sp": {"q": ["Albany"]}})


def test_yes_and_no_earn_no_partial_credit():
    assert (hotpotqa("no way", "no")["f1"], hotpotqa("No.", "no")["f1"]) == (0, 1)


@pytest.mark.parametrize(
    ("prediction", "gold", "exact_match", "f1"),
    [
        (["Ara", "the Joon"], ["Joon", "Ara"], 1, 1),
        ("Joon", ["Joon", "Ara"], 0, 0.5),
        ("Joon, Ara", ["Joon", "Ara"], 0, 0.33),  # 2/3 for one of two spans
        (["x y", "x"], ["x", "y z"], 0, 0.75),  # (1/2 + 1) / 2; greedy pairing gives 2/3 + 0
        ("well-known", "well known", 1, 1),
        ("4.0 miles", "4 miles", 1, 1),
        ("5 miles", "4 miles", 0, 0),
    ],
)
def test_quoref(prediction, gold, exact_match, f1):
    assert quoref(prediction, gold) == {"exact_match": exact_match, "f1": f1}
    parts = tuple(gold) if isinstance(gold, list) else ()
    example = Example("q", "?", "", (", ".join(parts) or gold,), parts=parts)
    assert score(Dataset("dev", (example,), "quoref"), {"q": prediction}).f1 == 100 * f1


@pytest.mark.parametrize(
    ("prediction", "right"), [("the King", 1), ("b", 1), ("the king", 0), ("King", 0), ("", 0)]
)
def test_a_choice_is_right_as_a_whole(prediction, right):
    example = Example("q", "?", "", ("the King",), choices=("the king", "the King"))
    assert score(Dataset("dev", (example,), "choice"), {"q": prediction}).exact_match == 100 * right


def test_the_bootstrap_agrees_with_the_normal_interval():
    # 0.3 ± 1.96 sqrt(0.3 * 0.7 / 2100) = 0.3 ± 0.0196
    assert mean_interval([1] * 630 + [0] * 1470) == pytest.approx((0.2804, 0.3196), abs=0.002)
