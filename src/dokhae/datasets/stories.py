"""The two benchmarks of stories in plain text: MCTest and the Children's Book Test."""

import io
import re
from collections.abc import Iterator
from pathlib import Path

from dokhae.datasets.fields import Fields
from dokhae.errors import InputError
from dokhae.text.files import read_text
from dokhae.text.tables import read_rows

_MCTEST_QUESTION = re.compile(r'[\t,;]"?(?:one|multiple): ', re.IGNORECASE)
_MCTEST_KINDS = {"one": "one-sentence", "multiple": "multi-sentence"}
_MCTEST_CELLS = 3 + 4 * 5  # id, properties and story; then four questions, each with four choices
_CBT_START = re.compile(r"\s*1 [^\r\n]*[\r\n]+(?:\d+ [^\r\n]*[\r\n]+){0,99}?\d+ [^\r\n]*XXXXX")


def is_mctest(text: str) -> bool:
    lines = re.split("[\r\n]+", text[:50_000])[:5]
    return any(len(_MCTEST_QUESTION.findall(line)) == 4 for line in lines)


def mctest_records(text: str, name: str) -> Iterator[tuple[str, Fields]]:
    """The questions of a .tsv file, labelled if its .ans file is beside it."""
    stories = read_rows(text, name)
    keys = _answer_key(Path(name), len(stories))
    for index, (line, cells) in enumerate(stories):
        if len(cells) < _MCTEST_CELLS or any(map(str.strip, cells[_MCTEST_CELLS:])):
            raise InputError(
                f"{name}: line {line} has {len(cells)} cells; MCTest has {_MCTEST_CELLS}"
            )
        # One break is a wrapped line, and two end a paragraph.
        story = re.sub(r"(?:\s*\\newline){2,}", "\n\n", cells[2])
        story = re.sub(r"\\newline|\\tab", " ", story)
        for number in range(4):
            asked, *choices = cells[3 + 5 * number : 8 + 5 * number]
            kind, _, question = asked.partition(": ")
            record: Fields = {
                "id": f"{cells[0].strip()}.{number + 1}",
                "question": question,
                "context": story,
                "choices": choices,
                "kind": _MCTEST_KINDS.get(kind.strip().lower()),
            }
            if keys:
                record["answer"] = choices["ABCD".index(keys[index][number])]
            yield f"line {line}", record


def answer_files(stories: Path) -> list[Path]:
    beside = (stories.parent / f"{stories.stem}{ending}" for ending in (".ans", ".ANS"))
    return [file for file in beside if file.is_file()]


def _answer_key(stories: Path, count: int) -> list[list[str]]:
    file = next(iter(answer_files(stories)), None)
    if file is None:
        return []
    keys = [
        key for line in read_text(file).upper().splitlines() if (key := re.findall(r"\w", line))
    ]
    if len(keys) != count or any(len(key) != 4 or set(key) - set("ABCD") for key in keys):
        raise InputError(
            f"{file}: does not answer {stories.name}; expected {count} lines of four letters A-D"
        )
    return keys


def is_cbt(text: str) -> bool:
    return bool(_CBT_START.match(text[:100_000]))


def cbt_records(text: str, name: str) -> Iterator[tuple[str, Fields]]:
    """Numbered sentences, the last of them `query <tab> answer <tab> <tab> a|b|c`."""
    sentences: list[str] = []
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if not line.strip():
            continue
        count, _, rest = line.strip().partition(" ")
        query, *cells = (
            (cell.strip() for cell in rest.split("\t") if cell.strip()) if rest else [""]
        )
        if count != str(len(sentences) + 1) or len(cells) > 2:
            raise InputError(
                f"{name}: line {number} should be sentence {len(sentences) + 1}; "
                "expected the Children's Book Test's layout, with tabs in the question's line"
            )
        if not cells:
            sentences.append(query)
            continue
        record = {"question": query, "context": "\n".join(sentences), "choices": cells[-1]}
        yield f"line {number}", record | ({"answer": cells[0]} if cells[1:] else {})
        sentences = []
    if sentences:
        raise InputError(f"{name}: ends in the middle of a question; download it again")
