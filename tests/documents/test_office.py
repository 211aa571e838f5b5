import pytest

from dokhae import InputError
from dokhae.documents import archives, read_document


def word(body, **parts):
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    parts["document"] = f"<w:body>{body}</w:body>"
    return {
        f"word/{name}.xml": f"<w:{name} {space}>{xml}</w:{name}>" for name, xml in parts.items()
    }


def p(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>"


def tc(text, properties=""):
    return f"<w:tc><w:tcPr>{properties}</w:tcPr>{p(text)}</w:tc>"


def test_docx_headings_numbers_changes_and_notes(shown):
    style = '<w:pStyle w:val="1"/>'
    content = word(
        p("목적", style) + p("빌려준다.") + p("기간", style) + "<w:p>"
        "<w:del><w:r><w:delText>1년</w:delText></w:r></w:del>"
        "<w:ins><w:r><w:t>2년</w:t></w:r></w:ins><w:r><w:t>이다.</w:t></w:r>"
        '<w:r><w:footnoteReference w:id="2"/></w:r></w:p>',
        styles='<w:style w:styleId="1"><w:name w:val="heading 1"/>'
        '<w:pPr><w:numPr><w:numId w:val="7"/></w:numPr></w:pPr></w:style>',
        numbering='<w:abstractNum w:abstractNumId="0"><w:lvl w:ilvl="0"><w:start w:val="1"/>'
        '<w:numFmt w:val="decimal"/><w:lvlText w:val="제%1조"/></w:lvl></w:abstractNum>'
        '<w:num w:numId="7"><w:abstractNumId w:val="0"/></w:num>',
        footnotes=f'<w:footnote w:id="2">{p("연장할 수 있다.")}</w:footnote>',
    )
    assert shown("계약서.docx", content) == [
        "계약서;\n제1조 목적;\n빌려준다.\n",
        "계약서;\n제2조 기간;\n2년이다.\n연장할 수 있다.\n",
    ]


def test_docx_merged_cells(shown):
    rows = [
        tc("지점") + tc("품목") + tc("가격"),
        tc("서울", '<w:vMerge w:val="restart"/>') + tc("사과") + tc("100원"),
        tc("", "<w:vMerge/>") + tc("품절", '<w:gridSpan w:val="2"/>'),
    ]
    table = "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in rows) + "</w:tbl>"
    assert shown("표.docx", word(table))[1] == "표;\n지점: 서울 | 품목 가격: 품절;\n"


def hwpx(body):
    spaces = " ".join(
        f'xmlns:h{name[0]}="http://www.hancom.co.kr/hwpml/2011/{name}"'
        for name in ("section", "paragraph")
    )
    return {
        "mimetype": "application/hwp+zip",
        "Contents/section0.xml": f"<hs:sec {spaces}>{body}</hs:sec>",
    }


def hp(text, inner=""):
    return f"<hp:p><hp:run><hp:t>{text}</hp:t>{inner}</hp:run></hp:p>"


@pytest.mark.parametrize("name", ["공고.hwpx", "공고.hwp", "공고.HWPX"])
def test_hwpx_tables_and_notes(shown, name):
    rows = "".join(
        "<hp:tr>"
        + "".join(
            f'<hp:tc><hp:subList>{hp(text)}</hp:subList><hp:cellAddr colAddr="{c}" rowAddr="{r}"/>'
            '<hp:cellSpan colSpan="1" rowSpan="1"/></hp:tc>'
            for c, text in enumerate(row)
        )
        + "</hp:tr>"
        for r, row in enumerate([("장소", "강당"), ("인원", "30명")])
    )
    note = f"<hp:ctrl><hp:footNote><hp:subList>{hp('무료다.')}</hp:subList></hp:footNote></hp:ctrl>"
    body = hp("모집한다.", note) + hp("", f'<hp:tbl rowCnt="2" colCnt="2">{rows}</hp:tbl>')
    assert shown(name, hwpx(body)) == [
        "공고;\n모집한다.\n",
        "공고;\n장소: 강당;\n인원: 30명;\n",
        "공고;\n무료다.\n",
    ]


def test_damaged_archives(save):
    for name, content in (("a.docx", word(p("글"))), ("a.hwpx", hwpx(hp("글")))):
        whole = save(name, content).read_bytes()
        cut_xml = {member: text.replace("</", "<") for member, text in content.items()}
        for damaged in (whole[: len(whole) // 2], cut_xml):
            with pytest.raises(InputError, match="truncated or damaged"):
                read_document(save(name, damaged))


def test_encrypted_hwpx(save):
    manifest = (
        '<m:manifest xmlns:m="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0">'
        '<m:file-entry full-path="Contents/section0.xml"><m:encryption-data/></m:file-entry>'
        "</m:manifest>"
    )
    content = {**hwpx(""), "Contents/section0.xml": b"\x8f" * 64, "META-INF/manifest.xml": manifest}
    with pytest.raises(InputError, match="encrypted"):
        read_document(save("a.hwpx", content))


def test_limits(save, monkeypatch):
    with pytest.raises(InputError, match="nests deeper"):
        read_document(save("a.docx", word("<w:sdt>" * 300 + "</w:sdt>" * 300)))
    monkeypatch.setattr(archives, "UNPACKED_BYTES", 10_000)
    with pytest.raises(InputError, match="unpacks to over"):
        read_document(save("a.docx", word(p(" " * 20_000))))


def test_real_hwp_and_its_encrypted_or_truncated_copy(data, save):
    path = data / "documents/hwplib_table.hwp"
    assert "LMN\tOPQ\tSTR" in read_document(path).text
    content = bytearray(path.read_bytes())
    with pytest.raises(InputError, match="truncated or damaged"):
        read_document(save("a.hwp", bytes(content[:600])))
    content[content.index(b"HWP Document File") + 36] |= 2  # the header's password flag
    with pytest.raises(InputError, match="encrypted"):
        read_document(save("a.hwp", bytes(content)))
