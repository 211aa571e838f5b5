"""Hangul syllables and their letters, the jamo.

Unicode writes a letter in two ways. A conjoining jamo has a place in the syllable (initial,
medial or final) and fuses with its neighbours; a compatibility jamo, such as ㄱ, stands alone.
A modern syllable is U+AC00 + (initial * 21 + medial) * 28 + final, which NFC and NFD compute.
The other relations here are read from the characters' Unicode names.
"""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from typing import Literal

from dokhae.errors import InputError

Place = Literal["initial", "medial", "final"]

_PLACES: dict[str, Place] = {"CHOSEONG": "initial", "JUNGSEONG": "medial", "JONGSEONG": "final"}
_BLOCKS = ((0x1100, 0x11FF), (0xA960, 0xA97F), (0xD7B0, 0xD7FF), (0x3131, 0x318E))
# Left uncompiled: ranges this wide would add milliseconds to every start-up.
_SYLLABLES = "[가-힣]+"
_COMPOSABLE = "[가-힣]?[\u1100-\u11ff]+"
# Clusters are named with hyphens (RIEUL-KIYEOK), except for these diphthongs.
_DIPHTHONGS = {
    "WA": "O-A", "WAE": "O-AE", "OE": "O-I", "WEO": "U-EO", "WE": "U-E", "WI": "U-I",
    "YI": "EU-I", "ARAEAE": "ARAEA-I",
}  # fmt: skip


def is_syllable(character: str) -> bool:
    """Tell whether this is one of the 11,172 precomposed syllables."""
    return len(character) == 1 and "가" <= character <= "힣"


def is_jamo(character: str) -> bool:
    """Tell whether this is a conjoining or a compatibility jamo."""
    return character in _names()


def jamo_place(character: str) -> Place | None:
    """Return the place of a conjoining jamo in its syllable, or None for any other character."""
    return _PLACES.get(_names().get(character, ("", ""))[0])


def to_compatibility(text: str) -> str:
    """Write each conjoining jamo as its free-standing letter, where Unicode has one."""
    return text.translate(_forms("LETTER"))


def to_conjoining(text: str, place: Place) -> str:
    """Write each jamo in its form for `place`, where Unicode has one."""
    for form, named in _PLACES.items():
        if named == place:
            return text.translate(_forms(form))
    raise InputError(f"place is {place!r}; give initial, medial or final")


def decompose(text: str, *, compatibility: bool = False, clusters: bool = False) -> str:
    """Spell syllables as conjoining jamo. Unlike NFD, this leaves other scripts alone.

    `compatibility` gives free-standing letters: 닭 -> ㄷㅏㄺ. `clusters` also splits compound
    letters, old ones included, as a keyboard does: ㄺ -> ㄹㄱ and ㅘ -> ㅗㅏ, while ㄲ stays.
    """
    text = re.sub(_SYLLABLES, lambda run: unicodedata.normalize("NFD", run[0]), text)
    if clusters:
        text = text.translate({ord(whole): parts for whole, parts in _clusters().items()})
    return to_compatibility(text) if compatibility else text


def compose(text: str, *, compatibility: bool = False, clusters: bool = False) -> str:
    """Undo `decompose` with the same options. Unlike NFC, this leaves other scripts alone.

    With `compatibility`, a consonant before a vowel opens a syllable: ㅎㅏㄴㅡㄹ -> 하늘.
    Old syllables have no precomposed form, and stay as sequences of conjoining jamo.
    """
    if compatibility:
        text = _spelled_syllable(clusters).sub(
            lambda letters: "".join(map(to_conjoining, letters.groups(""), _PLACES.values())), text
        )
    if clusters:
        pattern, wholes = _joins()
        text = pattern.sub(lambda parts: wholes[parts[0]], text)
    return re.sub(_COMPOSABLE, lambda run: unicodedata.normalize("NFC", run[0]), text)


@cache
def _names() -> dict[str, tuple[str, str]]:
    """Map each jamo to its form and letter: U+11A8 is ("JONGSEONG", "KIYEOK")."""
    names = {}
    for character in (chr(code) for first, last in _BLOCKS for code in range(first, last + 1)):
        if name := re.fullmatch(r"HANGUL (\w+) (.+)", unicodedata.name(character, "")):
            parts = (_DIPHTHONGS.get(part, part) for part in name[2].split("-"))
            names[character] = name[1], "-".join(parts)
    return names


@cache
def _by_name() -> dict[tuple[str, str], str]:
    return {name: character for character, name in _names().items()}


@cache
def _forms(form: str) -> dict[int, str]:
    return {ord(c): _by_name().get((form, letter), c) for c, (_, letter) in _names().items()}


@cache
def _clusters() -> dict[str, str]:
    clusters = {}
    for character, (form, letter) in _names().items():
        letters = letter.split("-")
        if len(letters) > 1 and all((form, part) in _by_name() for part in letters):
            clusters[character] = "".join(_by_name()[form, part] for part in letters)
    return clusters


def _longest_first(spellings: Iterable[str]) -> str:
    return "|".join(sorted(spellings, key=len, reverse=True))


@cache
def _joins() -> tuple[re.Pattern[str], dict[str, str]]:
    wholes = {parts: whole for whole, parts in _clusters().items() if jamo_place(whole)}
    return re.compile(_longest_first(wholes)), wholes


@cache
def _spelled_syllable(clusters: bool) -> re.Pattern[str]:
    """Match an initial, a medial and perhaps a final, written in compatibility jamo."""

    def spellings(first: int, last: int, place: Place) -> str:
        # A modern letter keeps to its modern places: ㄸ once closed syllables, but no longer.
        modern = to_compatibility("".join(map(chr, range(first, last + 1))))
        old = [c for c in map(chr, range(0x3165, 0x318F)) if to_conjoining(c, place) != c]
        split = [_clusters().get(letter, letter) for letter in modern] if clusters else []
        return _longest_first([*modern, *old, *split])

    initial = spellings(0x1100, 0x1112, "initial")
    medial = spellings(0x1161, 0x1175, "medial")
    final = spellings(0x11A8, 0x11C2, "final")
    return re.compile(f"({initial})({medial})(?:({final})(?!{medial}))?")
