from unicodedata import normalize

from hypothesis import given
from hypothesis import strategies as st

from dokhae.documents import Document
from dokhae.documents.html import WebPage
from dokhae.documents.markdown import read_markdown
from dokhae.documents.passages import PASSAGE_SIZE, size, split_passages

STATUTE = "학칙\n\n제1장 총장\n제1조 임기는 4년이다.\n\n제2장 학장\n제2조 임기는 2년이다.\n"


def texts(document):
    return [passage.text for passage in split_passages(document)]


def test_plain_headings_open_each_passage():
    expected = [
        "학칙;\n제1장 총장;\n제1조 임기는 4년이다.\n",
        "학칙;\n제2장 학장;\n제2조 임기는 2년이다.\n",
    ]
    assert texts(Document(STATUTE)) == expected
    decomposed = normalize("NFD", STATUTE.replace("\n", "\r\n"))
    assert [normalize("NFC", text) for text in texts(Document(decomposed))] == expected


def test_the_file_name_stands_in_for_a_title():
    assert texts(Document("그는 왕이다.", "인물/세종_대왕.txt")) == ["세종 대왕;\n그는 왕이다.\n"]


def test_a_long_list_keeps_the_line_that_announces_it():
    passages = texts(Document("준비물은 다음과 같다.\n" + "- 연필 한 자루\n" * 200))
    assert len(passages) > 1
    assert all(text.startswith("준비물은 다음과 같다.") for text in passages)


def test_a_wide_row_repeats_its_first_cell():
    head = "".join(f"<th>열{n}" for n in range(200))
    passages = texts(WebPage(f"<table><tr><th>이름{head}<tr><td>하나{'<td>값' * 200}").document)
    assert len(passages) > 1
    assert all(text.startswith("이름: 하나 | ") for text in passages)


def test_an_answer_is_cut_to_its_cell_and_its_evidence_is_the_row():
    document = WebPage(
        "<table><tr><th>이름<th>주소<th>층<tr><td>하나<td>서울<br>중구<td>3"
    ).document
    (passage,) = split_passages(document)
    quote = passage.quote(passage.text.index("주소"), passage.text.index("층") + 1)
    assert quote.text == document.text[quote.start : quote.end] == "서울\n중구"
    assert quote.evidence == "이름: 하나 | 주소: 서울\n중구 | 층: 3"


def test_markup_inside_an_answer_is_balanced():
    (passage,) = split_passages(read_markdown("책은 **다섯** 권이다."))
    assert passage.quote(3, 5).text == "다섯"
    assert passage.quote(3, 7).text == "**다섯** 권"


WORDS = ["가나다 ", "끝이다. ", "\n", "\n\n", "제1장 ", "- ", "1. ", "가" * 400, "word " * 90, "😀"]
texts_of_words = st.lists(st.sampled_from(WORDS), max_size=30).map("".join)


@given(texts_of_words)
def test_passages_are_bounded_and_leave_nothing_out(text):
    seen = set()
    for passage in split_passages(Document(text)):
        assert size(passage.text[passage.body_start :]) <= 1.3 * PASSAGE_SIZE
        for piece in passage.pieces:
            if piece.start is not None:
                seen.update(range(piece.start, piece.start + len(piece.own)))
    assert all(n in seen for n, character in enumerate(text) if not character.isspace())


MARKS = [
    "가나 ",
    "다.",
    "**",
    "`",
    "[a](b)",
    "\n",
    "\n\n",
    "# ",
    "> ",
    "- ",
    "|",
    "\n-|-\n",
    "<br>",
]


@given(st.lists(st.sampled_from([*MARKS, "<div>", "\t"]), max_size=25).map("".join), st.data())
def test_any_span_is_quoted_as_the_documents_own_text(text, data):
    for passage in split_passages(read_markdown(text)):
        ends = st.integers(0, len(passage.text))
        if quote := passage.quote(*sorted([data.draw(ends), data.draw(ends)])):
            assert quote.text == text[quote.start : quote.end] != ""
            assert quote.evidence.startswith(quote.text, quote.evidence_start)
