import pytest

from dokhae.metrics import answers


@pytest.mark.parametrize(
    ("prediction", "gold", "korquad", "klue"),
    [
        ("서울에", "서울", (0, 0.8), (0, 0.8)),
        ("울서", "서울", (0, 1), (0, 0.5)),
        ("세종 대왕", "세종대왕", (0, 1), (0, 0.444)),
        ("《토지》", "토지", (1, 1), (0, 0.667)),
        ("「토지」", "토지", (0, 0.667), (0, 0.667)),
        ("3.5", "35", (1, 1), (1, 1)),
        ("서울(Seoul)", "서울 Seoul", (1, 1), (0, 0.667)),
        ("%", "%", (1, 0), (1, 1)),
        ("the Beatles", "Beatles", (0, 0.824), (0, 0.778)),
        ("", "서울", (0, 0), (0, 0)),
    ],
)
def test_korean_scorers(prediction, gold, korquad, klue):
    ours = answers.korquad(prediction, gold)
    assert (ours["exact_match"], ours["f1"]) == pytest.approx(korquad, abs=5e-4)
    ours = answers.klue(prediction, gold)
    assert (ours["exact_match"], ours["rouge_w"]) == pytest.approx(klue, abs=5e-4)


@pytest.mark.parametrize(
    ("prediction", "gold", "expected"),
    [
        ("The Beatles!", "beatles", (1, 1)),
        ("in New York", "New York City", (0, 2 / 3)),
        ("theatre", "atre", (0, 0)),
        ("a", "the", (1, 0)),
    ],
)
def test_squad(prediction, gold, expected):
    assert tuple(answers.squad(prediction, gold).values()) == pytest.approx(expected)


def test_korquad2_drops_tags_entities_and_all_space():
    gold = "<td>세종&nbsp;<b>대왕</b> &amp;</td>"
    assert answers.korquad2("세종대왕", gold) == {"exact_match": 1, "f1": 1}
    assert answers.korquad2("세종", gold)["f1"] == pytest.approx(2 / 3)
