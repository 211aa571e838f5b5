import pytest

from dokhae import InputError
from dokhae.documents import limits, read_document, read_documents
from dokhae.documents.passages import split_passages

MARKDOWN = """---
title: 안내
---
# 도서관

## 대출

**다섯** 권을 [빌린다](https://example.org).[^1] ![그림](a.png)

- 어른 `14일`
- 어린이

| 층 | 방 | 전화 |
|---|---|---|
| 1 | 열람실<br>휴게실 | a\\|b |

<table><tr><th>관장</th><td><b>김</b>하나</td></tr></table>
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_markdown_keeps_its_own_text_and_hides_markup(save, line_end):
    text = MARKDOWN.replace("\n", line_end)
    document = read_document(save("a.md", text))
    assert document.text == text
    passages = list(split_passages(document))
    assert [p.text.removeprefix("안내;\n도서관;\n대출;\n") for p in passages[-3:]] == [
        "다섯 권을 빌린다. \n어른 14일;\n어린이;\n",
        "층: 1 | 방: 열람실, 휴게실 | 전화: a|b;\n",
        "관장: 김하나;\n",
    ]


@pytest.mark.parametrize(
    "content",
    [
        "이름,나이,도시\n홍길동,30,서울\n".encode("cp949"),
        "이름;나이;도시\r\n\r\n홍길동;30;서울\r\n".encode("utf-8-sig"),
        '"이름"\t"나이"\t"도시"\n"홍길동"\t"30"\t"서울"'.encode("utf-16"),
    ],
)
def test_csv_as_people_save_it(shown, content):
    assert shown("명단.CSV", content) == ["명단;\n이름: 홍길동 | 나이: 30 | 도시: 서울;\n"]


def test_csv_title_rows_and_two_columns(shown):
    assert shown("a.csv", "직원 명단,,\n이름,나이,도시\n홍길동,30,서울\n") == [
        "a;\n직원 명단;\n이름: 홍길동 | 나이: 30 | 도시: 서울;\n"
    ]
    assert shown("a.csv", "이름,나이\n홍길동,30\n") == ["a;\n이름: 홍길동 | 나이: 30;\n"]
    assert shown("a.csv", "창립,1990년\n대표,김하나\n") == ["a;\n창립: 1990년;\n대표: 김하나;\n"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"", "is empty"),
        ("a.txt", b" \n", "no text"),
        ("a.csv", b",,\n", "no text"),
        ("a.html", b"<img src=a.png>", "no text"),
        ("a.png", b"\x89PNG\r\n", "OCR"),
        ("a.hwp", b"<DRM>\x01\x02", "DRM"),
        ("a.hwp", b"HWP Document File V3.00", "HWP 3"),
        ("a.xlsx", {"xl/workbook.xml": ""}, "another kind"),
        ("a.md", b">" * 300 + b" a", "nests deeper"),
        ("a.html", b"<div>" * 300, "nests deeper"),
        ("a.html", b"<table>" + b"<tr><td colspan=1000 rowspan=0>1" * 200, "cells"),
    ],
)
def test_one_line_names_the_file_and_the_cause(save, name, content, cause):
    with pytest.raises(InputError, match=f"{name}: [^\n]*{cause}[^\n]*$"):
        read_document(save(name, content))


def test_file_size_limit(save, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 10)
    with pytest.raises(InputError, match="over the limit"):
        read_document(save("a.txt", "열 바이트가 넘는다"))


def test_a_folder_reports_bad_files_and_reads_the_rest(save, tmp_path, caplog):
    for name in ("a.txt", "b.pdf", ".hidden.txt", "~$lock.docx", "c.exe"):
        save(name, "글")
    (tmp_path / "loop").symlink_to(tmp_path)
    documents = read_documents([tmp_path, tmp_path / "a.txt"])
    assert [document.source for document in documents] == [str(tmp_path / "a.txt")]
    assert "b.pdf: is not a PDF" in caplog.text
    assert "c.exe" in caplog.text


def test_every_public_file_is_quoted_exactly(data):
    for document in read_documents(data / "documents"):
        for passage in split_passages(document):
            quote = passage.quote(passage.body_start, len(passage.text))
            assert quote.text == document.text[quote.start : quote.end]
