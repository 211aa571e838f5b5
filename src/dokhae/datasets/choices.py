"""A question's choices and which is right, however a file writes them."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from dokhae.datasets.fields import as_list
from dokhae.errors import InputError
from dokhae.text.normalize import normalize

_COLUMN = re.compile(r"(?:choice|option|alternative|선택지|보기)?_?(\d{1,2}|[a-j])")
_POSITION = re.compile(r"\(?(?:(\d{1,3})(?:\.0)?번?|([a-j]))[.)]?")
_CIRCLED = {ord("①") + n: chr(ord("a") + n) for n in range(10)}


def choices_of(fields: Mapping[str, Any], where: str) -> tuple[str, ...]:
    """From a list, a cell of them separated by `|`, or a column for each. Empty if none."""
    value = fields.get("choices")
    if isinstance(value, dict):  # {"text": [...], "label": [...]}, or {"A": ..., "B": ...}
        value = value.get("text", list(value.values()))
    if isinstance(value, str) and value.strip() and (value := as_list(value)) and len(value) == 1:
        value = re.split(r"[|\n]", str(value[0]))
    listed = as_list(value) if "choices" in fields else [fields[key] for key in _columns(fields)]
    while listed and not _plain("" if listed[-1] is None else listed[-1]):
        listed = listed[:-1]  # this question has fewer choices than the table has columns
    if len(listed) == 1 or not all(isinstance(c, str | int | float) and _plain(c) for c in listed):
        raise InputError(
            f"{where} has one choice, or an empty one; give two or more texts, "
            'as a list or separated by "|"'
        )
    return tuple(str(choice).strip() for choice in listed)


def _columns(fields: Mapping[str, Any]) -> list[str]:
    """`choice1`, `choice2`, ... or `A`, `B`, ..., in order."""
    found = {match[1].zfill(2): key for key in fields if (match := _COLUMN.fullmatch(key))}
    return [found[place] for place in sorted(found)] if len(found) > 1 else []


def counted_from(rows: Iterable[tuple[str, Mapping[str, Any]]], name: str) -> int | None:
    """The number of a file's first choice, or None if its answers are the choices' own texts."""
    numbered = []
    for where, fields in rows:
        with suppress(InputError):  # such a row is refused when its turn comes
            if (choices := choices_of(fields, where)) and _plain(gold := _gold(fields)):
                numbered.append((where, fields, choices, gold))
    if all(_plain(gold) in map(_plain, choices) for _, _, choices, gold in numbered):
        return None
    numbers = [
        (where, fields, len(choices), int(match[1]))
        for where, fields, choices, gold in numbered
        if (match := _POSITION.fullmatch(_plain(gold))) and match[1]
    ]
    if any(number == 0 for *_, number in numbers):
        return 0
    if not numbers or any(number == count for *_, count, number in numbers):
        return 1
    where, fields, _, number = numbers[0]
    if "answer" not in fields:
        return 0
    if columns := _columns(fields):
        return 0 if columns[0].endswith("0") else 1
    raise InputError(
        f"{name}: {where}: the answer {number} could count from 0 or from 1; give the choice's "
        'text or letter, or name the field "label" to count from 0'
    )


def right_choice(
    fields: Mapping[str, Any], choices: tuple[str, ...], first: int | None, where: str
) -> str | None:
    """The choice that a record's answer names by text, letter or number. None if it has none."""
    gold = _gold(fields)
    if not (plain := _plain(gold)):
        return None
    same = [c for c in choices if c == str(gold)] or [c for c in choices if _plain(c) == plain]
    match = _POSITION.fullmatch(plain)
    if match and first is not None and not (same and match[2] and str(gold) in same):
        position = int(match[1]) - first if match[1] else ord(match[2]) - ord("a")
        same = [choices[position]] if 0 <= position < len(choices) else same
    if not same:
        raise InputError(
            f'{where}: the answer "{gold!s:.40}" is none of its {len(choices)} choices; '
            "give one's text, letter or number"
        )
    return same[0]


def _gold(fields: Mapping[str, Any]) -> Any:
    for name in ("answer", "answers", "label", "answer_index", "answer_idx", "answerkey"):
        if name in fields and (given := as_list(fields[name])):
            return "" if name == "label" and given[0] == -1 else given[0]  # -1: a hidden label
    return ""


def _plain(value: object) -> str:
    return normalize(str(value).translate(_CIRCLED)).text.strip().casefold()
