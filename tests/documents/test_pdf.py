import pytest

from dokhae import InputError
from dokhae.documents import read_document
from dokhae.documents.passages import split_passages


def test_paragraphs_are_unwrapped_across_lines_and_pages(save, pdf):
    def page(number, *lines):
        return [(50, 20, "한빛 도서관 소식"), *lines, (300, 780, f"- {number} -")]

    content = pdf(
        page(
            1,
            (50, 60, "이용 규정", 20),
            (50, 100, "도서관은 아침 아홉 시에 문을 열고 저녁에 문을 닫습"),
            (50, 114, "니다. 회원은 한 번에 다섯 권까지 책을 빌릴 수 있고"),
        ),
        page(2, (50, 60, "기한은 이주일이다."), (50, 74, "새 문단이다.")),
        page(3, (50, 60, "끝.")),
    )
    document = read_document(save("a.pdf", content))
    assert document.text == (
        "이용 규정\n도서관은 아침 아홉 시에 문을 열고 저녁에 문을 닫습니다. 회원은 한 번에 다섯 "
        "권까지 책을 빌릴 수 있고 기한은 이주일이다.\n새 문단이다.\n끝."
    )
    (passage,) = split_passages(document)
    assert passage.text.startswith("이용 규정;\n도서관은")
    for words, number in (("다섯", 1), ("이주일", 2), ("끝", 3)):
        start = passage.text.index(words)
        assert passage.quote(start, start + len(words)).page == number


def test_hyphens_and_footnote_marks(save, pdf):
    content = pdf(
        [
            (50, 100, "The library lends every member a book for a fort-"),
            (50, 114, "night."),
            (50, 160, "회비는 없다."),
            (110, 156, "1)", 6),
        ]
    )
    text = read_document(save("a.pdf", content)).text
    assert text == "The library lends every member a book for a fortnight.\n회비는 없다."


def test_ruled_table_with_a_merged_cell(shown, pdf):
    rules = [f"{x} 710 m {x} 650 l S" for x in (140, 240)]
    rules += ["40 710 m 340 710 l S", "40 690 300 0.5 re f", "140 670 m 340 670 l S"]
    rules += ["40 650 m 340 650 l S"]
    cells = [(50, 104, "지점"), (150, 104, "품목"), (250, 104, "가격"), (50, 134, "서울")]
    cells += [(150, 124, "사과"), (250, 124, "100원"), (150, 144, "참외"), (250, 144, "200원")]
    assert shown("표.pdf", pdf([*rules, *cells])) == [
        "표;\n지점: 서울 | 품목: 사과 | 가격: 100원;\n",
        "표;\n지점: 서울 | 품목: 참외 | 가격: 200원;\n",
    ]


def test_table_without_rules(shown, pdf):
    rows = [("이름", "국어", "영어"), ("하나", "90", "80"), ("두리", "70", "60")]
    page = [(50 + 90 * c, 99 + 14 * r, x) for r, row in enumerate(rows) for c, x in enumerate(row)]
    assert shown("표.pdf", pdf(page))[1] == "표;\n이름: 두리 | 국어: 70 | 영어: 60;\n"


IMAGE = "BI /W 1 /H 1 /BPC 8 /CS /G ID x EI"
LOCK = f"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'a' * 64}>/U<{'b' * 64}>>>/ID[<01><01>]"


def test_unreadable_files_name_the_cause(save, pdf):
    page = [(50, 50, "글이다.")]
    for content, cause in (
        (pdf([IMAGE]), "only images"),
        (pdf(page, trailer=LOCK), "encrypted"),
        (pdf(page)[:300], "truncated"),
        (pdf(page)[:-20], "truncated"),
        (pdf([]), "no text"),
    ):
        with pytest.raises(InputError, match=f"a.pdf: .*{cause}"):
            read_document(save("a.pdf", content))


def test_scanned_pages_among_others_are_reported(save, pdf, caplog):
    assert read_document(save("a.pdf", pdf([IMAGE], [(50, 50, "글이다.")]))).pages == (0, 0)
    assert "1 of 2 pages are only images" in caplog.text
