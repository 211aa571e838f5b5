"""What a record's keys and a table's headings stand for."""

import ast
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from dokhae.text.normalize import normalize

Fields = dict[str, Any]
# What a layout adds to a record. No file can set these, since its names are put in lower case.
SCORER = "Scorer"
TITLED = "Titled"  # the paragraphs and the supporting facts

_ALIASES = {
    "id": ("guid", "qid", "question_id", "_id", "query_id"),
    "question": ("질문", "문제"),
    "context": ("passage", "지문", "본문", "문맥"),
    "answer": ("answer_text", "정답", "답", "답변"),
    "answer_start": ("start",),
    "choices": ("options", "candidates", "선택지", "보기"),
}
_FIELDS = {alias: field for field, aliases in _ALIASES.items() for alias in aliases}
_LIST_CELL = re.compile(r"""\s*\[\s*['"\d\]]""")


@lru_cache(maxsize=256)
def field_name(heading: str) -> str:
    """The field that a key or column heading stands for, in any letter case."""
    name = "_".join(normalize(heading).text.lower().replace("-", " ").split())
    return _FIELDS.get(name, name)


def named(record: Mapping[str, Any]) -> Fields:
    """The record under its fields' own names. One of those wins over an alias of it."""
    own = {key: value for key, value in record.items() if field_name(key) == key}
    return {field_name(key): value for key, value in record.items()} | own


def as_list(value: Any) -> list[Any]:
    """A list, a cell that spells one, one value, or nothing."""
    if isinstance(value, str) and _LIST_CELL.match(value):
        with suppress(ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            return list(ast.literal_eval(value.strip()))
    return listed(value)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def is_true(value: object) -> bool:
    return str(value).strip().lower() in ("true", "1")
