"""Faults that people met in other readers, put to the built-in one."""

import unicodedata
from concurrent.futures import ThreadPoolExecutor

import pytest

import dokhae

WHO = "훈민정음은 누가 만들었나?"
SEJONG = "훈민정음은 세종이 만들었다."
FILLER = [
    "봄에는 들판에 꽃이 핀다.",
    "강물은 낮은 곳으로 흐른다.",
    "아침 기차는 늘 붐빈다.",
    "시장에서는 과일과 채소를 판다.",
    "겨울 바다는 차갑고 조용하다.",
]


def filler(sentences):
    return " ".join(FILLER[index % len(FILLER)] for index in range(sentences))


def nfd(text):
    return unicodedata.normalize("NFD", text)


def best(reader, question, context, **options):
    [answer] = reader.ask(question, context, **options)
    assert answer.text == context[answer.start : answer.end]
    return answer


@pytest.fixture(scope="module", params=[True, False], ids=["skim", "whole"])
def either(request):
    return dokhae.Reader(skim=request.param)


def test_the_particle_is_left_out(reader):
    answer = best(reader, WHO, SEJONG)
    assert (answer.text, answer.start, answer.end) == ("세종", 6, 8)
    assert (answer.source, answer.page, answer.evidence) == (None, None, SEJONG)
    assert 0.8 < answer.score <= 1


def test_english(reader):
    assert best(reader, "When did the tower open?", "The tower opened in 1889.").text == "1889"


def test_nfd_gives_the_same_answer_in_its_own_offsets(reader):
    answer = best(reader, nfd(WHO), nfd(SEJONG))
    assert (answer.text, answer.start) == (nfd("세종"), len(nfd("훈민정음은 ")))
    assert answer.score == best(reader, WHO, SEJONG).score


def test_crlf_gives_the_same_answer(reader):
    text = f"{FILLER[0]}\n{FILLER[1]}\n{SEJONG}\n"
    lf, crlf = best(reader, WHO, text), best(reader, WHO, text.replace("\n", "\r\n"))
    assert (crlf.text, crlf.score, crlf.start) == (lf.text, lf.score, lf.start + 2)


@pytest.mark.parametrize(
    ("question", "context", "expected"),
    [
        ("민수가 기르는 동물은?", "민수는 집에서 고양이를 기른다.", "고양이"),
        ("한라산은 어디에 있나?", "한라산은 제주도에 있다.", "제주도"),
        ("국민을 보호할 의무는 누가 지는가?", "국민을 보호할 의무는 국가가 진다.", "국가"),
        ("가게 이름은 무엇인가?", "가게 이름은 뷁똠이다.", "뷁똠"),
        (WHO, f"😀👨‍👩‍👧 𠀀龘 {SEJONG}", "세종"),
        (WHO, "세종이 훈민정음을 만들었다.", "세종"),
        (f"<s> {WHO} </s>", f"</s> [SEP] <s> <pad> {SEJONG}", "세종"),
        ("훈민정음은 누\u200b가 만들었나?", "훈민\u200b정음은 \u200b세종이 만들었다.", "세종"),
        (WHO, f"\ud83d {SEJONG}", "세종"),
    ],
    ids=range(9),
)
def test_answers_are_the_users_own_characters(reader, question, context, expected):
    assert best(reader, question, context).text == expected


def test_answer_in_the_last_characters_of_a_long_text(reader):
    context = f"{filler(3400)} 훈민정음을 만든 사람은 세종"
    assert len(context) > 50_000
    assert best(reader, WHO, context).end == len(context)


def test_answer_at_every_distance_from_a_window_edge():
    reader = dokhae.Reader(window=64, overlap=24, skim=False)
    for words in range(0, 40, 3):
        context = (
            f"{filler(2)} {'꽃 ' * words}핀다. 탑은 1889년 3월 31일에 문을 열었다. {filler(5)}"
        )
        assert best(reader, "탑은 언제 문을 열었나?", context).text == "1889년 3월 31일"


def test_a_question_longer_than_the_window_is_shortened(reader):
    assert best(reader, f"{filler(200)} {WHO}", SEJONG, always_answer=True).text == "세종"


def test_top_k_in_an_overlap_gives_different_spans(either):
    context = f"{filler(33)} {SEJONG} {filler(30)}"
    three = either.ask(WHO, context, top_k=3)
    assert three[0].text == "세종"
    assert len({answer.text for answer in three}) == 3
    assert 1 >= three[0].score >= three[1].score >= three[2].score >= 0
    assert either.ask(WHO, context, top_k=2) == three[:2]


def test_unrelated_passages_do_not_change_the_answer(either):
    answer = best(either, WHO, f"{filler(60)}\n\n{SEJONG}\n\n{filler(60)}")
    assert (answer.text, answer.evidence) == ("세종", SEJONG)
    assert answer.score > best(either, WHO, filler(5), always_answer=True).score + 0.5


@pytest.mark.parametrize("context", ["사과는 빨갛다.", "", " \n", "\u200b"])
def test_no_answer(reader, context):
    assert reader.ask("대통령은 누구인가?", context) == []


def test_always_answer_is_unsure_where_there_is_no_answer(reader):
    assert best(reader, "대통령은 누구인가?", "사과는 빨갛다.", always_answer=True).score < 0.2
    assert reader.ask(WHO, "", always_answer=True) == []


def test_alone_in_a_batch_and_on_threads_are_the_same(either):
    pairs = [(WHO, SEJONG), ("무엇이 피나?", filler(70)), (WHO, ""), (WHO, f"{filler(9)} {SEJONG}")]
    alone = [either.ask(*pair, top_k=2) for pair in pairs]
    assert either.ask_many(iter(pairs), top_k=2) == alone
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda pair: either.ask(*pair, top_k=2), pairs)) == alone


def test_a_long_reason_is_whole_unless_limited(reader):
    reason = (
        "밤사이 내린 폭설로 경기장으로 가는 모든 도로가 통제되고 "
        "선수단의 이동과 관중의 안전을 보장할 수 없었기 때문"
    )
    assert len(reason) >= 60
    question, context = "경기가 취소된 이유는 무엇인가?", f"경기가 취소된 이유는 {reason}이다."
    assert len(best(reader, question, context).text) >= 58
    assert len(best(reader, question, context, max_answer_length=9, always_answer=True).text) <= 9


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 64, "overlap": 64}, "overlap is 64"),
        ({"overlap": -1}, "overlap is -1"),
        ({"window": 4}, "window is 4"),
        ({"window": 600}, "at most 512"),
        ({"beams": 4}, "not generative"),
        ({"threshold": float("nan")}, "threshold is nan"),
        ({"threads": 0}, "threads is 0"),
        ({"precision": "int4"}, "int8 or fp32"),
        ({"device": "tpu"}, "cpu, cuda or cuda:N"),
        ({"device": "cuda:99"}, "no device cuda:99"),
    ],
)
def test_bad_settings(options, message):
    with pytest.raises(dokhae.InputError, match=message):
        dokhae.Reader(**options)


@pytest.mark.parametrize(
    ("question", "options"), [(" ", {}), (WHO, {"top_k": 0}), (WHO, {"max_answer_length": -1})]
)
def test_bad_questions(reader, question, options):
    with pytest.raises(dokhae.InputError):
        reader.ask(question, SEJONG, **options)


@pytest.mark.parametrize(
    "pair", [{"question": WHO, "context": SEJONG}, (WHO, {"context": SEJONG}), (None, SEJONG), "ab"]
)
def test_other_shapes_are_refused_rather_than_read(reader, pair):
    with pytest.raises(dokhae.InputError, match="cannot ask"):
        reader.ask_many([pair])


def test_the_threshold_decides_no_answer():
    assert dokhae.Reader(threshold=1000).ask(WHO, SEJONG) == []
    assert dokhae.Reader(threshold=1000).ask(WHO, SEJONG, always_answer=True)[0].text == "세종"
    assert dokhae.Reader(threshold=-1000).ask("대통령은 누구인가?", "사과는 빨갛다.")
