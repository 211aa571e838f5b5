import subprocess
import sys
import unicodedata

import pytest

from dokhae.reading.kinds.detect import BLANK, is_yes_no

YES_NO = [
    "환불이 가능한가?",
    "환불 되나요",
    "주차장이 있습니까?",
    "오늘 문 열어요?",
    "누구나 가입할 수 있나?",
    "환불 가능 여부는?",
    "Is shipping free?",
    "can't I park when it rains?",
    "If it rains, is the match played?",
]
OTHERS = [
    "휴관일은 언제인가?",
    "대통령의 임기는?",
    "수도는 어딘가요?",
    "가장 큰 국가?",
    "What is free?",
    "Can you tell me the price?",
    "For which song, did she win?",
    "Will Smith was born where?",
    "Island nations include?",
]


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_yes_no_questions_are_told_by_their_form(form):
    asked = [q for q in YES_NO + OTHERS if is_yes_no(unicodedata.normalize(form, q))]
    assert asked == YES_NO


def test_blanks():
    texts = ["a ___ b", "_______이", "a XXXXX .", "__init__", "010-XXXXXXXX", "XXXX"]
    assert [bool(BLANK.search(text)) for text in texts] == [True] * 3 + [False] * 3


def test_a_plain_question_loads_nothing_for_the_other_kinds():
    code = (
        "import sys, dokhae; dokhae.Reader().ask('Who left?', 'Ann left.');"
        "print(*(m for m in sys.modules if m.startswith('dokhae.reading.kinds.')))"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["dokhae.reading.kinds.detect"]
