import numpy as np
import pytest

from dokhae.reading.kinds.clues import _spread
from dokhae.reading.kinds.words import content_words, occurrences, rarity, stem, words_of


@pytest.mark.parametrize(
    "forms",
    [
        "hop hopped hopping",
        "bake baked bakes",
        "city cities",
        "eat ate",
        "Three 3",
        "환불이 환불할",
    ],
)
def test_a_words_forms_have_one_stem(forms):
    assert len(set(map(stem, forms.split()))) == 1


def test_content_words():
    assert content_words("What did the dog's owner buy?") == ["dog", "owner", stem("buy")]
    assert content_words("꽃은 어디에서 살 수 있나요?") == ["꽃", "살"]


def test_a_korean_compound_matches_its_spaced_parts():
    # 대출기간 has three pairs; each word of `대출 기간은` holds one.
    matches = words_of("대출 기간은 짧다. 꽃은 핀다.").matches(["대출기간", "꽃"])
    assert np.allclose(matches, [[1 / 3, 1 / 3, 0, 0, 0], [0, 0, 0, 1, 0]])


def test_rarity_is_the_inverse_count_of_the_mctest_paper():
    matches = words_of("dog dog dog cat").matches(["dog", "cat"])
    assert np.allclose(rarity(matches), [np.log(1 + 1 / 3), np.log(2)])


def test_spreading_equals_its_formula():
    matches = np.random.default_rng(0).random((3, 40)).round(1) * (np.arange(40) % 7 == 0)
    fading = np.exp(-abs(np.arange(40)[:, None] - np.arange(40)) / 3)
    assert np.allclose(_spread(matches, 3), (matches[:, None, :] * fading).max(2))


def test_occurrences_cut_no_word_or_number():
    assert occurrences("5년", "15년, 1.5년, 5년이다") == [(11, 13)]
    assert occurrences("cat", "cats, bobcat, cat.") == [(14, 17)]
    assert occurrences("5", "5.5 or 5년") == [(7, 8)]
