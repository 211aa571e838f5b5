import io
import tracemalloc
from collections import Counter
from itertools import repeat

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dokhae import InputError
from dokhae.vectors import counting


@given(st.lists(st.text("가나ab😀 \t\n\u3000\xa0", max_size=30), max_size=20), st.integers(1, 3))
def test_equals_counting_in_python(texts, min_count):
    file = io.BytesIO()
    words, counts = counting.encode_corpus(texts, min_count, file)
    everything = " ".join(texts).split()
    expected = {word: n for word, n in Counter(everything).items() if n >= min_count}
    assert dict(zip(words, counts, strict=True)) == expected
    assert list(counts) == sorted(counts, reverse=True)
    ids = np.frombuffer(file.getvalue(), np.int32)
    assert [words[i] for i in ids if i >= 0] == [word for word in everything if word in expected]
    assert (ids < 0).sum() == sum(text.count("\n") + 1 for text in texts)


def test_memory_does_not_follow_corpus_length(tmp_path):
    def peak(lines):
        with (tmp_path / "ids").open("wb") as file:
            tracemalloc.start()
            counting.encode_corpus(repeat("서울 부산 대구 광주 " * 25, lines), 1, file)
            size = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        return size

    peak(1)  # compiles
    assert peak(60_000) < 1.1 * peak(6000)


def test_past_the_limit_rare_words_are_forgotten(monkeypatch, caplog):
    monkeypatch.setattr(counting, "MAX_DISTINCT_WORDS", 100)
    monkeypatch.setattr(counting, "_BLOCK", 200)
    texts = [f"서울 서울 w{i}" for i in range(2000)]
    words, counts = counting.encode_corpus(texts, 2, io.BytesIO())
    assert (words, list(counts)) == (["서울"], [4000])
    assert "forgetting" in caplog.text
    with pytest.raises(InputError, match="raise min_count"):
        counting.encode_corpus(texts, 1, io.BytesIO())
