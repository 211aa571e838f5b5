"""Questions from table rows, as the reader is shown them: `key: value | key: value;`."""

import random
import re
from collections.abc import Iterator

from dokhae.synthesis.grammar import ask_value, attach
from dokhae.synthesis.phrases import asking, value_category
from dokhae.synthesis.question import Phrase, Question

_ROW = re.compile(r"^.*: .*;$", re.MULTILINE)
_CELL = re.compile(r"(?:^|(?<=\| ))([^:|\n]{1,20}): ([^|\n]{1,40}?)(?= \||;$)", re.MULTILINE)
_REVERSED_SHARE = 0.25


def table_questions(context: str, title: str, rng: random.Random) -> Iterator[Question]:
    """A box's values belong to the title, and those of a grid's row to its first cell."""
    for row in _ROW.finditer(context):
        cells = [
            (Phrase(*cell.span(1), "key"), Phrase(*cell.span(2), value_category(cell[2])))
            for cell in _CELL.finditer(context, *row.span())
        ]
        owner = Phrase(0, len(title), "name") if title and context.startswith(title) else None
        first = cells.pop(0) if len(cells) > 1 else None
        subject = Phrase(first[1].start, first[1].end, "row") if first else owner
        for key, value in cells:
            name, label = (context[p.start : p.end] if p else "" for p in (subject, key))
            words = context[value.start : value.end]
            if first and context.count(words) == 1 and rng.random() < _REVERSED_SHARE:
                heading = context[first[0].start : first[0].end]
                text = attach(f"{attach(label, '이')} {words}인 {heading}", "은") + "?"
                yield Question(text, context, "table", first[1], value)
            else:
                topic = f"{name}{rng.choice(['의 ', ' '])}{label}" if name else label
                text = ask_value(topic, asking(value.category).words[0], rng)
                yield Question(text, context, "table", value, subject, key)
