import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dokhae.reading.extractor import Extractor
from dokhae.reading.spans import Span, answered, decode, merge
from dokhae.reading.windows import Window


def logits_for(window, null=0.0, starts=None, ends=None):
    """Logits of -9 everywhere but "no answer" and the given offsets."""
    logits = np.full((len(window.rows), 2), -9, np.float32)
    logits[0] = null / 2
    for side, peaks in enumerate((starts or {}, ends or {})):
        for offset, value in peaks.items():
            logits[1:, side][window.offsets[:, side] == offset] = value
    return logits


@given(st.integers(0, 10**6), st.integers(1, 12))
def test_the_best_span_is_that_of_brute_force(windower, windows_of, seed, limit):
    text = "훈민정음은 세종이 만들었다."
    [window] = windows_of(windower, "누가?", text)
    logits = np.random.default_rng(seed).normal(size=(len(text) + 1, 2)).astype(np.float32)
    start, end = max(
        (
            (i, j)
            for i in range(len(text))
            for j in range(i + 1, min(i + limit, len(text)) + 1)
            if text[i] != " " != text[j - 1]
        ),
        key=lambda span: logits[span[0] + 1, 0] + logits[span[1], 1],
    )
    best = decode(logits, window, text, limit)[0]
    assert (best.start, best.end) == (start, end)
    assert np.isclose(
        best.margin, logits[start + 1, 0] + logits[end, 1] - logits[0].sum(), atol=1e-5
    )


def test_a_number_is_never_cut(windower, windows_of):
    text = "임기는 15년이다"
    [window] = windows_of(windower, "임기는?", text)
    best = decode(logits_for(window, starts={4: 1, 5: 9}, ends={7: 9}), window, text, 40)[0]
    assert text[best.start : best.end] == "15년"


def test_sure_no_answers_in_other_windows_do_not_hide_the_span(windower, windows_of):
    text = "하나 둘 셋 넷 " * 8 + "세종"
    assert len(windows_of(windower, "누가?", text)) == 3

    class Scripted:
        def run(self, windows):
            for window, null in zip(windows, [9, 9, -3], strict=True):
                yield window, logits_for(window, null, {len(text) - 2: 2.5}, {len(text): 2.5})

    [spans] = Extractor(windower, Scripted()).read([("누가?", text)])
    assert spans[0] == Span(len(text) - 2, len(text), 5 - -3)
    assert answered(spans)


def test_merging_drops_overlaps_and_repeats():
    text = "세종이 세종 태종"
    spans = [Span(0, 3, 4), Span(7, 9, 1), Span(0, 2, 5), Span(4, 6, 3), Span(0, 2, 2)]
    assert merge(spans, text) == [Span(0, 2, 5), Span(7, 9, 1)]


def test_brevity_picks_the_shorter_of_two_close_spans():
    text = "가 나 다 라"
    rows = np.zeros((5, 4), np.int64)
    rows[:, 0] = range(5)
    window = Window(rows[:, 0], rows[:, 1], rows, np.array([[0, 1], [2, 3], [4, 5], [6, 7]]), 1)
    logits = np.array([[0, 0], [5, 4], [0, 0], [0, 0], [0, 5]], np.float32)
    # All four tokens lead the first alone by 1, and ln 4 is 1.39.
    assert decode(logits, window, text, 100)[0] == Span(0, 7, 10.0)
    assert decode(logits, window, text, 100, brevity=1.0)[0] == Span(0, 1, 9.0)


def test_a_span_would_rather_close_its_bracket(windower, windows_of):
    text = "수도는 한양(서울)이다."
    [window] = windows_of(windower, "어디?", text)
    logits = logits_for(window, starts={4: 5}, ends={9: 5, 10: 4})
    assert decode(logits, window, text, 100)[0] == Span(4, 10, 9.0)


@pytest.mark.parametrize("whole", ["2027. 3. 2", "1,500", "3.5", "09:30", "ab.c@d.go.kr"])
def test_a_span_does_not_cut_a_date_a_number_or_an_address(windower, windows_of, whole):
    text = f"값은 {whole}이다."
    [window] = windows_of(windower, "무엇?", text)
    end = 3 + len(whole)
    logits = logits_for(window, starts={3: 5}, ends=dict.fromkeys(range(4, end), 9) | {end: 1})
    assert decode(logits, window, text, 100)[0] == Span(3, end, 6.0)
