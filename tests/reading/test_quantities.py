import pytest

from dokhae.reading.quantities import checked_quantities
from dokhae.reading.spans import Span


@pytest.mark.parametrize(
    ("question", "answer", "margin"),
    [
        ("연봉은 얼마인가?", "5년", -3),
        ("이용료는?", "2027년 3월 2일", -3),
        ("언제 여나?", "25,000원", -3),
        ("몇 명인가?", "45세", -3),
        ("연봉은 얼마인가?", "3억 5천만 원", 5),
        ("수수료는?", "3%", 5),
        ("요금은 얼마 동안 같은가?", "5년", 5),
        ("임기는 얼마인가?", "5년", 5),
        ("언제 몇 명이 왔나?", "30명", 5),
    ],
)
def test_only_a_quantity_of_another_kind_loses(question, answer, margin):
    [span] = checked_quantities(question, [Span(0, len(answer), 5.0)], answer)
    assert span.margin == margin
