"""One flat record of any layout, as an `Example`."""

import ast
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from dokhae.datasets.example import Example
from dokhae.datasets.offsets import place
from dokhae.errors import InputError
from dokhae.text.normalize import normalize

_ALIASES = {
    "id": ("guid", "qid", "question_id"),
    "question": ("질문", "문제"),
    "context": ("passage", "지문", "본문", "문맥"),
    "answer": ("answer_text", "정답", "답", "답변"),
    "answer_start": ("start",),
}
_FIELDS = {alias: field for field, aliases in _ALIASES.items() for alias in aliases}


@lru_cache(maxsize=256)
def field_name(heading: str) -> str:
    """The field that a key or column heading stands for, in any letter case."""
    name = "_".join(normalize(heading).text.lower().replace("-", " ").split())
    return _FIELDS.get(name, name)


def to_example(record: object, number: int, where: str) -> Example:
    """Check a record. `number` is its id if it has none; `where` begins any error."""
    if not isinstance(record, dict):
        raise InputError(f'{where} is not an object; expected "question", "context" and "answer"')
    # A field's own name wins over an alias of it.
    fields = {field_name(key): value for key, value in record.items()} | record
    for name in ("question", "context"):
        if not isinstance(fields.get(name), str):
            raise InputError(f'{where} has no "{name}" text; expected a question and its context')
    question, context = fields["question"], fields["context"]
    if not normalize(question).text.strip():
        raise InputError(f"{where} has an empty question; write one or remove the row")
    identifier = str(number if fields.get("id") in (None, "") else fields["id"]).strip()
    try:
        golds = _golds(fields)
    except (ValueError, TypeError, KeyError, SyntaxError, OverflowError):
        raise InputError(
            f'{where} has a malformed answer; expected text, and a whole number as "answer_start"'
        ) from None
    if not golds:
        labelled = any(name in fields for name in ("answer", "answers", "is_impossible"))
        return Example(identifier, question, context, labelled=labelled)

    for text, start in golds:
        span, placement = place(text, start, context, question)
        if span:
            break
    answers = tuple(text for text, _ in golds)
    return Example(identifier, question, context, answers, span, placement)


def _golds(fields: Mapping[str, Any]) -> list[tuple[str, int | None]]:
    """Each gold answer's text and offset, from any of the shapes that answers are saved in."""
    if str(fields.get("is_impossible")).strip().lower() in ("true", "1"):
        return []
    value = fields.get("answers", fields.get("answer"))
    if (
        "answers" in fields
        and isinstance(value, str)
        and value.startswith(("{", "['", '["', "[{", "[]"))
    ):
        value = ast.literal_eval(value)  # a CSV cell, as pandas writes a list or a dict
    golds: list[tuple[str, int | None]] = []
    for item in _listed(value):
        if isinstance(item, dict):
            texts, starts = _listed(item["text"]), _listed(item.get("answer_start"))
        else:
            texts, starts = [item], [] if golds else _listed(fields.get("answer_start"))
        for index, text in enumerate(texts):
            if isinstance(text, bool) or not isinstance(text, str | int | float):
                raise TypeError(text)
            if str(text).strip():
                golds.append((str(text), _offset(starts[index]) if starts[index:] else None))
    return golds


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _offset(value: object) -> int | None:
    """Spreadsheets turn 1200 into `1200.0` or `1,200`; -1 is the usual way to say none."""
    written = str(value).replace(",", "").strip()
    return None if written in ("", "None", "-1") else int(float(written))
