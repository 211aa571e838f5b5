"""One plain record, as an `Example`."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from dokhae.datasets.choices import choices_of, right_choice
from dokhae.datasets.example import Example, Placement
from dokhae.datasets.fields import SCORER, TITLED, Fields, is_true, listed
from dokhae.datasets.layouts import YES_NO
from dokhae.datasets.offsets import place
from dokhae.errors import InputError
from dokhae.text.normalize import normalize

_VERDICTS = {word for pair in YES_NO.values() for word in pair}


def to_example(fields: Fields, number: int, where: str, first_choice: int | None) -> Example:
    """Check a record. `number` is its id if it has none; errors begin with `where`."""
    for name in ("question", "context"):
        if not isinstance(fields.get(name), str):
            raise InputError(f'{where} has no "{name}" text; expected a question and its context')
    if not normalize(fields["question"]).text.strip():
        raise InputError(f"{where} has an empty question; write one or remove the row")
    paragraphs, support = fields.get(TITLED, ((), ()))
    example = Example(
        str(number if fields.get("id") in (None, "") else fields["id"]).strip(),
        fields["question"],
        fields["context"],
        choices=choices_of(fields, where),
        paragraphs=paragraphs,
        support=support,
        kind=str(fields.get("kind") or "").strip(),
        machine_made=is_true(fields.get("machine_made")),
        origin=where,
    )
    golds: list[tuple[str, int | None]]
    if example.choices:
        right = right_choice(fields, example.choices, first_choice, where)
        golds, labelled = [] if right is None else [(right, None)], False
    else:
        labelled = any(name in fields for name in ("answer", "answers", "is_impossible"))
        try:
            golds = _golds(fields)
        except (ValueError, TypeError, KeyError, SyntaxError, OverflowError):
            raise InputError(
                f"{where} has a malformed answer; "
                'expected text, and a whole number as "answer_start"'
            ) from None
    if not golds:
        return replace(example, labelled=labelled)

    for text, start in golds:
        span, placement = _place(example, text, start)
        if span:
            break
    answers = tuple(text for text, _ in golds)
    if fields.get(SCORER) == "quoref" and len(answers) > 1:
        example, answers = replace(example, parts=answers), (", ".join(answers),)
    misplaced = tuple(
        (text, start)
        for text, start in golds
        if start is not None and not (start >= 0 and example.context.startswith(text, start))
    )
    return replace(example, answers=answers, span=span, placement=placement, misplaced=misplaced)


def _place(
    example: Example, text: str, start: int | None
) -> tuple[tuple[int, int] | None, Placement]:
    if (example.choices or example.paragraphs) and text.lower().strip(" .") in _VERDICTS:
        return None, "missing"  # the "no" of "not" answers nothing
    for low, high in example.support_spans():
        span, placement = place(text, None, example.context[low:high], example.question)
        if span:
            return (low + span[0], low + span[1]), placement
    return place(text, start, example.context, example.question)


def _golds(fields: Mapping[str, Any]) -> list[tuple[str, int | None]]:
    """Each gold answer's text and offset, from any of the shapes that answers are saved in."""
    if is_true(fields.get("is_impossible")):
        return []
    value = fields.get("answers", fields.get("answer"))
    if (
        "answers" in fields
        and isinstance(value, str)
        and value.startswith(("{", "['", '["', "[{", "[]"))
    ):
        value = ast.literal_eval(value)  # a CSV cell, as pandas writes a list or a dict
    golds: list[tuple[str, int | None]] = []
    for item in listed(value):
        if isinstance(item, dict):
            texts, starts = listed(item["text"]), listed(item.get("answer_start"))
        else:
            texts, starts = [item], [] if golds else listed(fields.get("answer_start"))
        for index, text in enumerate(texts):
            if isinstance(text, bool) or not isinstance(text, str | int | float):
                raise TypeError(text)
            if str(text).strip():
                golds.append((str(text), _offset(starts[index]) if starts[index:] else None))
    return golds


def _offset(value: object) -> int | None:
    """Spreadsheets turn 1200 into `1200.0` or `1,200`; -1 is the usual way to say none."""
    written = str(value).replace(",", "").strip()
    return None if written in ("", "None", "-1") else int(float(written))
