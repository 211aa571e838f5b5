from html import unescape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dokhae.documents.html import WebPage

PAGE = """<!DOCTYPE html><html><head><title>세종 - 백과</title><style>p {}</style>
<script>var a = "<p>코드</p>";</script></head><body>
<nav>처음으로</nav><ul class="gnb"><li><a href="/">회사 소개</a><li><a href="/a">채용</a></ul>
<h1>세종</h1><h2>업적<span class="mw-editsection">[편집]</span></h2>
<p>그는 <b>훈민정음</b>을
만들었다.<sup><a href="#n1">[1]</a></sup> 넓이는 3m<sup>2</sup>&nbsp;&amp; 더.
<p hidden>숨은 글<p style="display: none">안 보이는 글</p>
<ul class="menu"><li>비빔밥 9,000원<li>냉면 8,000원</ul>"""


def test_only_content_reaches_the_reader(shown):
    assert shown("a.html", PAGE) == [
        "세종;\n업적;\n그는 훈민정음을 만들었다. 넓이는 3m2 & 더.\n비빔밥 9,000원;\n냉면 8,000원;\n"
    ]


@pytest.mark.parametrize(
    ("table", "rows"),
    [
        (
            "<tr><th>창립<td>1990년<tr><th>대표<td>김하나<br>이두리",
            ["창립: 1990년;\n대표: 김하나, 이두리;\n"],
        ),
        (
            "<tr><th rowspan=2>지점<th colspan=2>매출<tr><th>상반기<th>하반기"
            "<tr><td rowspan=2>서울<td>1<td>2<tr><td colspan=2>3",
            [
                "지점: 서울 | 매출 상반기: 1 | 매출 하반기: 2;\n",
                "지점: 서울 | 매출 상반기 하반기: 3;\n",
            ],
        ),
        (
            "<caption>요금</caption><tr><th>종류<th>값<th>비고<tr><td>어른<td><td>없음",
            ["요금;\n종류: 어른 | 비고: 없음;\n"],
        ),
        (
            "<tr><th>본사<td>서울<tr><th>연락처<td><table><tr><th>전화<td>123</table>",
            ["본사: 서울;\n연락처;\n", "연락처;\n전화: 123;\n"],
        ),
        (
            "<tr><td>성명<td>홍길동<td>나이<td>30<tr><td>주소<td>서울<td>직업<td>의사",
            ["성명: 홍길동 | 나이: 30;\n주소: 서울 | 직업: 의사;\n"],
        ),
        (
            "<tr><td>이름<td>부서<td>직급<td>층<tr><td>홍길동<td>총무<td>과장<td>3",
            ["이름: 홍길동 | 부서: 총무 | 직급: 과장 | 층: 3;\n"],
        ),
        ("<tr><th>항목<th>내용<tr><td>장소<td>강당", ["장소: 강당;\n"]),
        ("<tr><td>테두리만 있는 글이다.", ["테두리만 있는 글이다.\n"]),
    ],
    ids=["box", "spans", "caption", "nested", "form", "unmarked", "generic header", "frame"],
)
def test_tables(shown, table, rows):
    assert shown("표.html", f"<table>{table}</table>") == ["표;\n" + row for row in rows]


def test_definition_list_is_a_box(shown):
    html = "<dl><dt>전화<dd>123<dd>456<dt>주소<dd>서울</dl>"
    assert shown("안내.html", html) == ["안내;\n전화: 123, 456;\n주소: 서울;\n"]


def test_offsets_map_both_ways():
    page = WebPage(PAGE)
    start = PAGE.index("<b>훈민정음")
    span = page.to_document(start, start + len("<b>훈민정음</b>을\n만들었다"))
    assert page.document.text[slice(*span)] == "훈민정음을 만들었다"
    assert PAGE[slice(*page.to_html(*span))] == "훈민정음</b>을\n만들었다"
    assert page.to_document(PAGE.index("코드"), PAGE.index("코드") + 2) is None


PIECES = """<p> </p> <table> </table> <tr> <td> </td> <th\trowspan=2> <td\tcolspan=0> <ul> <li> <br>
<h2> </h2> <dl> <dt> <dd> <caption> <div> </div> <a> <nav> <pre> <!--x--> <![if]> 가 나다 1 &amp;
&nbsp; &#xAC00; &copy &x; & <\t <title> </title> <script> </script>"""


@given(st.lists(st.sampled_from([*PIECES.split(" "), " ", "\r\n"]), max_size=40).map("".join))
def test_every_character_of_any_markup_maps_to_its_source(html):
    page = WebPage(html)
    for n, character in enumerate(page.document.text):
        if not character.isspace():
            assert character in unescape(html[slice(*page.to_html(n, n + 1))])
