import unicodedata

import pytest

from dokhae import InputError
from dokhae.text import (
    compose,
    decompose,
    is_jamo,
    is_syllable,
    jamo_place,
    to_compatibility,
    to_conjoining,
)

SYLLABLES = "".join(map(chr, range(0xAC00, 0xAC00 + 11_172)))
# The assigned code points of the three conjoining blocks, from the Unicode charts.
PLACES = {
    "initial": [*range(0x1100, 0x1160), *range(0xA960, 0xA97D)],
    "medial": [*range(0x1160, 0x11A8), *range(0xD7B0, 0xD7C7)],
    "final": [*range(0x11A8, 0x1200), *range(0xD7CB, 0xD7FC)],
}


def test_every_syllable_follows_the_unicode_arithmetic():
    for index, syllable in enumerate(SYLLABLES):
        initial, medial, final = index // (21 * 28), index // 28 % 21, index % 28
        jamo = chr(0x1100 + initial) + chr(0x1161 + medial) + (chr(0x11A7 + final) if final else "")
        assert (decompose(syllable), compose(jamo), is_syllable(syllable)) == (jamo, syllable, True)


@pytest.mark.parametrize("compatibility", [False, True])
@pytest.mark.parametrize("clusters", [False, True])
def test_every_syllable_comes_back_next_to_others(compatibility, clusters):
    text = SYLLABLES + "".join(
        f"{final}{initial}" for final in SYLLABLES[:28] for initial in SYLLABLES[::588]
    )
    spelled = decompose(text, compatibility=compatibility, clusters=clusters)
    assert all(map(is_jamo, spelled))
    assert compose(spelled, compatibility=compatibility, clusters=clusters) == text


@pytest.mark.parametrize(
    ("text", "clusters", "letters"),
    [
        ("한글 2자", False, "ㅎㅏㄴㄱㅡㄹ 2ㅈㅏ"),
        ("닭과", False, "ㄷㅏㄺㄱㅘ"),
        ("닭과", True, "ㄷㅏㄹㄱㄱㅗㅏ"),
        ("달걀", True, "ㄷㅏㄹㄱㅑㄹ"),
        ("깎다", True, "ㄲㅏㄲㄷㅏ"),
        ("\u1112\u119e\u11ab글", False, "ㅎㆍㄴㄱㅡㄹ"),
        ("ㅋㅋ ㅠㅠ", False, "ㅋㅋ ㅠㅠ"),
    ],
)
def test_compatibility_spelling(text, clusters, letters):
    assert decompose(text, compatibility=True, clusters=clusters) == letters
    assert compose(letters, compatibility=True, clusters=clusters) == text


def test_other_scripts_and_free_letters_are_left_alone():
    text = "é e\u0301 \uf900 ㎞ ㅋㅋㅠㅠ"
    assert decompose(text) == compose(text) == text


def test_places_cover_the_three_blocks():
    expected = {code: place for place, codes in PLACES.items() for code in codes}
    assert {code: p for code in range(0x10000) if (p := jamo_place(chr(code)))} == expected
    assert not any(map(is_jamo, ["가", "", "ㄱㄴ", "\ua97d"]))
    assert not any(map(is_syllable, ["ㄱ", "", "가나", "\ud7a4"]))


def test_compatibility_letters_agree_with_nfkc():
    for letter in map(chr, [*range(0x3131, 0x3164), *range(0x3165, 0x318F)]):
        conjoining = unicodedata.normalize("NFKC", letter)
        assert to_conjoining(letter, jamo_place(conjoining)) == conjoining
        assert to_compatibility(conjoining) == letter


def test_every_old_cluster_splits_and_joins_in_its_place():
    assert decompose("\ua960\ud7b0\ud7cb", clusters=True) == "\u1103\u1106\u1169\u1167\u11ab\u11af"
    for place, codes in PLACES.items():
        for jamo in map(chr, codes):
            parts = decompose(jamo, clusters=True)
            assert {jamo_place(part) for part in parts} == {place}
            assert len(parts) > 1 or "-" not in unicodedata.name(jamo)
            assert compose(parts, clusters=True) == jamo


def test_an_unknown_place_is_refused():
    with pytest.raises(InputError, match="initial, medial or final"):
        to_conjoining("ㄱ", "first")
