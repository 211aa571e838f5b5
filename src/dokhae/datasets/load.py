"""Recognise a dataset's layout from its content: JSON, JSON Lines, stories, or a table."""

import io
import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from dokhae.datasets import hub
from dokhae.datasets.choices import counted_from
from dokhae.datasets.example import Dataset, Example, Fault
from dokhae.datasets.fields import SCORER, field_name
from dokhae.datasets.korquad2 import is_korquad2, load_korquad2
from dokhae.datasets.layouts import HANGUL, PASSAGE_COLUMNS, are_yes_no, as_yes_no, to_plain
from dokhae.datasets.records import to_example
from dokhae.datasets.stories import answer_files, cbt_records, is_cbt, is_mctest, mctest_records
from dokhae.errors import InputError
from dokhae.storage import StrPath
from dokhae.text.files import parse_json, read_text
from dokhae.text.tables import read_rows

Records = Iterator[tuple[str, Any]]  # where each record stands, and the record

_JSON_START = re.compile(r"\s*(?:\{|\[\s*[\[{\]])")
_LATIN = re.compile("[A-Za-z]")


def load_dataset(
    path: StrPath | Dataset,
    *,
    split: str = "validation",
    enough: int | None = None,
    faults: list[Fault] | None = None,
) -> Dataset:
    """Read a benchmark in its own layout, JSON Lines or CSV. A `Dataset` passes through.

    `path` may also be a `datasets` object, a Parquet file or a hub name; `split` is taken where
    there are several. A set that is streamed, as KorQuAD 2 is, stops after `enough`
    questions. A malformed row is an error, or is added to `faults` and left out if that is given.
    """
    if isinstance(path, Dataset):
        return path
    if hub.is_table(path):
        return _collect(_rows(hub.choose_split(path, split)), "the dataset", faults)
    name = str(path)
    if hub.needs_datasets(path):
        return _collect(_rows(hub.open_table(path, split)), name, faults)
    if is_korquad2(path):
        return load_korquad2(path, enough)
    text = read_text(path)
    if _JSON_START.match(text):
        return _collect(_json_records(text, name), name, faults)
    parse = cbt_records if is_cbt(text) else mctest_records if is_mctest(text) else _table_records
    return _collect(parse(text, name), name, faults)


def files_of(dataset: Dataset) -> list[Path]:
    """The files that a dataset was read from, which no output may replace."""
    path = Path(dataset.name)
    if dataset.pages:
        return [path, *filter(is_korquad2, path.glob("*"))]
    return [path, *answer_files(path)] if dataset.metric == "choice" else [path]


def _rows(table: Any) -> Records:
    return ((f"row {number}", row) for number, row in enumerate(table, 1))


def _collect(records: Records, name: str, faults: list[Fault] | None) -> Dataset:
    def refuse(where: str, error: InputError) -> None:
        if faults is None:
            raise InputError(f"{name}: {error}") from None
        faults.append(Fault(where, None, "malformed", str(error).removeprefix(where).strip(": ")))

    rows, examples = [], []
    for number, (where, record) in enumerate(records, 1):
        try:
            rows.append((number, where, to_plain(record, where)))
        except InputError as error:
            refuse(where, error)
    if are_yes_no([fields for *_, fields in rows]):
        rows = [(number, where, as_yes_no(fields)) for number, where, fields in rows]
    first = counted_from([(where, fields) for _, where, fields in rows], name)
    for number, where, fields in rows:
        try:
            examples.append(to_example(fields, number, where, first))
        except InputError as error:
            refuse(where, error)
    if not examples:
        cause = f" ({faults[0].where} {faults[0].detail})" if faults else ""
        raise InputError(
            f"{name}: has no questions{cause}; expected KorQuAD, SQuAD, JSON Lines or CSV"
        )
    scorer = next((fields[SCORER] for *_, fields in rows if SCORER in fields), None)
    if all(example.choices for example in examples):
        scorer = "choice"
    return Dataset(name, tuple(examples), scorer or ("korquad" if is_korean(examples) else "squad"))


def is_korean(examples: Sequence[Example]) -> bool:
    """Whether the answers are mostly Korean. A bare number takes its question's language."""
    korean = 0
    for example in examples:
        answer = example.answers[0] if example.answers else ""
        has_letters = HANGUL.search(answer) or _LATIN.search(answer)
        korean += bool(HANGUL.search(answer if has_letters else example.question))
    return 2 * korean >= len(examples)


def _json_records(text: str, name: str) -> Records:
    if _is_json_lines(text):
        for number, line in enumerate(io.StringIO(text, newline=None), 1):
            if line.strip():
                yield f"line {number}", parse_json(line.rstrip(), name, number)
        return
    content = parse_json(text, name)
    match content:
        case {"query": dict(queries), "passages": dict()}:  # MS MARCO 2.1: a column for each field
            columns = {field: each for field, each in content.items() if isinstance(each, dict)}
            content = [{field: each.get(key) for field, each in columns.items()} for key in queries]
    items = content.get("data", [content]) if isinstance(content, dict) else content
    number = 0
    try:
        for item in items:
            for record in _questions(item):
                number += 1
                yield f"question {number}", record
    except (KeyError, TypeError):
        raise InputError(
            f'{name}: no list of "paragraphs" with "qas" after question {number}; '
            "expected KorQuAD or SQuAD layout"
        ) from None


def _is_json_lines(text: str) -> bool:
    first, *rest = re.split("[\r\n]", text.strip(), maxsplit=1)
    try:
        return bool(rest) and isinstance(json.loads(first), dict)
    except (ValueError, RecursionError):
        return False


def _questions(item: Any) -> Iterator[Any]:
    """The flat records of an article, or the item itself if it is one."""
    if "paragraphs" not in item:
        yield item
        return
    for paragraph in item["paragraphs"]:
        marks = {SCORER: "quoref"} if "url" in item and "context_id" in paragraph else {}
        for question in paragraph["qas"]:
            yield {**marks, **question, "context": paragraph.get("context")}


def _table_records(text: str, name: str) -> Records:
    rows = iter(read_rows(text, name))
    for _, cells in rows:  # titles and notes may stand above the header
        header = [field_name(cell) for cell in cells]
        passage = next((column for column in PASSAGE_COLUMNS if column in header), None)
        if passage and "question" in header:
            break
    else:
        raise InputError(
            f'{name}: has no "question" and "context" columns; '
            "expected KorQuAD, SQuAD, JSON Lines, or CSV with a header row"
        )
    for column in ("question", "context", "answer"):
        if header.count(column) > 1:
            raise InputError(f'{name}: two columns stand for "{column}"; rename or remove one')
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(header) :]):
            raise InputError(
                f"{name}: line {line} has {len(cells)} cells under {len(header)} headings; "
                "put quotes around a cell that holds the separator"
            )
        if [field_name(cell[:20]) for cell in cells] != header:  # joined files repeat the header
            record = dict(zip(header, cells + [""] * len(header), strict=False))
            # A footer has no context, and must not pass for an unanswerable question.
            yield f"line {line}", record | {passage: record[passage] or None}
