"""Choices, blanks and yes/no questions, put to the built-in reader."""

import unicodedata
from types import SimpleNamespace

import numpy as np
import pytest

import dokhae
from dokhae.reading.contents import Wanted, checked
from dokhae.reading.kinds.routing import Router

STORY = "Nina had a kite and a drum. She hid the drum under the bed. Omar likes plums."
REFUND = "개봉한 상품은 환불할 수 없다."
RULES = f"배송은 사흘이 걸린다. {REFUND} 매장에는 주차할 수 있다. 보증 기간은 2년이다."


@pytest.fixture(scope="module", params=["document", "index"])
def long(request, tmp_path_factory):
    """The rules amid enough else that they must be searched for."""
    folder = tmp_path_factory.mktemp("long")
    filler = [f"{n}번 들판에는 봄마다 꽃이 피고, 강물은 낮은 곳으로 흐른다." for n in range(200)]
    text = "\r\n\r\n".join([*filler[:100], RULES, *filler[100:]])
    (file := folder / "rules.txt").write_bytes(text.encode())
    is_index = request.param == "index"
    context = dokhae.Index.build(file, folder / "index") if is_index else dokhae.read_document(file)
    return SimpleNamespace(context=context, text=text, source=str(file))


def test_every_choice_has_a_probability_and_offsets_if_it_is_in_the_text(reader):
    choices = ["in the garden", "under the bed", "plums"]
    answers = reader.ask("Where did Nina hide the drum?", STORY, choices=choices)
    assert answers[0].text == STORY[answers[0].start : answers[0].end] == "under the bed"
    assert answers[0].evidence == "She hid the drum under the bed."
    assert sum(answer.score for answer in answers) == pytest.approx(1, abs=1e-3)
    assert [a.score for a in answers] == sorted((a.score for a in answers), reverse=True)
    assert {a.text: a.start for a in answers[1:]} == {"in the garden": None, "plums": 71}


def test_the_order_of_choices_and_repeats_change_nothing(reader):
    one = reader.ask("What does Omar like?", STORY, choices=["plums", "a kite", "pears"])
    other = reader.ask("What does Omar like?", STORY, choices=["pears", "a kite", "plums", "pears"])
    assert one == other
    assert (
        reader.ask("What does Omar like?", STORY, choices=["plums", "a kite", "pears"], top_k=1)
        == one[:1]
    )


def test_a_question_of_what_is_not_so(reader):
    choices = ["a kite", "a drum", "a cat"]
    assert reader.ask("Which did Nina not have?", STORY, choices=choices)[0].text == "a cat"


@pytest.mark.parametrize("context", ["", []])
def test_with_nothing_to_read_choices_are_equal(reader, context):
    answers = reader.ask("Which?", context, choices=["red", "blue"])
    assert [(a.score, a.start) for a in answers] == [(0.5, None)] * 2


@pytest.mark.parametrize("choices", ["ab", ["a"], ["a", " "], ["a", 2], 3, ["a"] * 101])
def test_bad_choices(reader, choices):
    with pytest.raises(dokhae.InputError, match="choice"):
        reader.ask("Which?", STORY, choices=choices)


@pytest.mark.parametrize(
    ("question", "choices", "expected"),
    [
        ("환불이 가능한가?", ["예", "아니오"], "아니오"),
        ("주차할 수 있나?", ["아니오", "예"], "예"),
        ("환불이 가능한가?", ["가능하다", "불가능하다"], "불가능하다"),
        ("쿠폰을 주나요?", ["예", "아니오", "알 수 없다"], "알 수 없다"),
    ],
)
def test_yes_and_no_as_choices(reader, question, choices, expected):
    assert reader.ask(question, RULES, choices=choices)[0].text == expected


@pytest.mark.parametrize(
    ("question", "context", "expected"),
    [
        ("환불이 가능한가?", REFUND, REFUND),
        ("환불이 가능한가?", RULES, REFUND),
        ("Can I get a refund?", "We open at six. Toys are not refunded.", "Toys are not refunded."),
        ("Can I bring pets?", "Are pets allowed?\nOnly on a lead.", "Only on a lead."),
        ("쿠폰을 쓸 수 있나요?", RULES, None),
        ("Does Nina play chess with her aunt?", STORY, None),
        ("Is it?", "", None),
    ],
)
def test_a_yes_no_question_gets_the_sentence_that_settles_it(reader, question, context, expected):
    answers = reader.ask(question, context)
    assert [(a.text, context[a.start : a.end]) for a in answers] == [(expected, expected)] * bool(
        expected
    )


@pytest.mark.parametrize(
    ("question", "context", "expected"),
    [
        ("훈민정음은 ___이 만들었다.", "훈민정음은 1443년에 세종이 만들었다.", "세종"),
        ("보증 기간은 XXXXX년이다.", RULES, "2"),
        ("민수가 기르는 동물은 ___이다.", "민수가 기르는 동물은 고양이이다.", "고양이"),
        ("She hid the drum ___ the bed.", STORY, "under"),
        ("The tower was designed by _____.", "Ada Brook designed the tower in 1889.", "Ada Brook"),
        ("일본의 수도는 ___이다.", RULES, None),
    ],
)
def test_a_blank_is_filled_from_the_passage(reader, question, context, expected):
    answers = reader.ask(question, context)
    assert [(a.text, context[a.start : a.end]) for a in answers] == [(expected, expected)] * bool(
        expected
    )


def test_a_blank_with_candidates(reader):
    answers = reader.ask("XXXXX had a kite .", STORY, choices=["Omar", "Nina", "Paul"])
    assert (answers[0].text, answers[0].start) == ("Nina", 0)


@pytest.mark.parametrize(
    ("question", "choices", "expected"),
    [
        ("보증 기간은?", ["1년", "2년", "5년"], "2년"),
        ("보증 기간은 ___이다.", ["사흘", "2년"], "2년"),
        ("개봉한 상품은 ___할 수 없다.", None, "환불"),
        ("환불이 가능한가?", None, REFUND),
    ],
)
def test_long_documents_and_indexes(reader, long, question, choices, expected):
    best = reader.ask(question, long.context, choices=choices)[0]
    assert (best.text, long.text[best.start : best.end]) == (expected, expected)
    assert best.source == long.source


def test_kinds_mix_in_a_batch_and_nfd_changes_only_offsets(reader):
    items = [
        ("환불이 가능한가?", RULES),
        ("보증 기간은?", RULES, ["사흘", "2년"]),
        ("배송은 며칠이 걸리나?", RULES, None),
        ("배송은 ___이 걸린다.", RULES),
    ]
    batch = reader.ask_many(items)
    assert batch == [reader.ask_many([item])[0] for item in items]

    def nfd(value):
        return (
            unicodedata.normalize("NFD", value)
            if isinstance(value, str)
            else value and [*map(nfd, value)]
        )

    for composed, apart in zip(batch, reader.ask_many(map(nfd, items)), strict=True):
        assert (nfd(composed[0].text), composed[0].score) == (apart[0].text, apart[0].score)
        assert nfd(RULES)[apart[0].start : apart[0].end] == apart[0].text


def test_a_generative_models_likelihoods_become_probabilities_and_its_yes_gets_evidence():
    jobs = []
    model = SimpleNamespace(likelihoods=lambda given: jobs.extend(given) or [np.log([0.1, 0.3])])
    written = [[dokhae.Answer("no", 0.9, None, None)]]
    router = Router(model, False, lambda contents: contents[0], lambda *_: written)
    items = [("XXXXX likes plums.", STORY, ["Nina", "Omar"]), ("환불이 가능한가?", RULES)]
    chosen, [said] = router.answer([*map(checked, items)], Wanted(None, False, 100))
    assert jobs == [("___ likes plums.", STORY, ["Nina", "Omar"])]
    assert [(a.text, a.score) for a in chosen] == [("Omar", 0.75), ("Nina", 0.25)]
    assert (said.text, said.start, said.evidence) == ("no", None, REFUND)
    written[0] = [dokhae.Answer("환불", 0.9, None, None)]
    assert router.answer([checked(items[1])], Wanted(None, False, 100))[0][0].text == REFUND


def test_in_a_table_the_cell_settles_it(reader, tmp_path):
    file = tmp_path / "rules.csv"
    file.write_text("품목,교환,환불\n전자 제품,가능,불가\n의류,불가,가능\n", "utf-8")
    table = dokhae.read_document(file)
    asked = [f"전자 제품은 {what}이 되나요?" for what in ("교환", "환불")]
    assert [reader.ask(question, table)[0].text for question in asked] == ["가능", "불가"]
