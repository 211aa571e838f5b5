import pytest

from dokhae.text.sentences import sentence_around, sentence_spans


@pytest.mark.parametrize(
    "marked",
    [
        "비가 왔다.| 길이 젖었나?| 그렇다!",
        "비가 왔다.|길이 젖었다.",
        '그는 "간다."| 라디오는 3.5% 올랐다.',
        "접수는 2023. 7. 1. 시작한다.| 늦지 마라.",
        "Dr. J. Kim joined the U.S. team.| It won.",
        "제목|\n1. 첫째 항목|\n가. 둘째 항목",
        "이 문장은 화면의 너비에 맞추느라 중간에서 줄이\n바뀌었다.|\r\n다음 문장.",
        "한빛상사;|\n설립일: 2001년 3월 9일;|\n직원 수: 42명;",
    ],
)
def test_boundaries(marked):
    text = marked.replace("|", "")
    assert [text[a:b] for a, b in sentence_spans(text)] == [s.strip() for s in marked.split("|")]


def test_the_sentences_around_a_span():
    assert sentence_around("하나다. 둘이다. 셋이다. 넷이다.", 6, 11) == (5, 14)
    assert sentence_around("가" * 5000, 2000, 2002, reach=10) == (1990, 2012)
