"""What every format becomes: one text, and blocks that say what each stretch of it is."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Span = tuple[int, int]
Kind = Literal["heading", "paragraph", "item", "row"]


class Field(NamedTuple):
    """One cell of a row, and the header cells that say what it is."""

    labels: tuple[Span, ...]
    value: Span


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, paragraph, list item or table row, at `Document.text[start:end]`."""

    kind: Kind
    start: int
    end: int
    level: int = 0
    """A heading's depth; the smaller, the higher."""
    fields: tuple[Field, ...] = ()
    """A row's cells, with those that reach down into it from rows above."""
    captions: tuple[Span, ...] = ()
    """What a row stands under: its table's caption, a band across it, the key of an outer row."""
    table: Span | None = None
    """The whole table that holds this block."""


@dataclass(frozen=True)
class Document:
    """A text to ask questions of. Answers give offsets into `text`.

    Without `blocks`, headings, lists and paragraphs are told from the lines of `text`.
    """

    text: str
    source: str | None = None
    title: str | None = None
    blocks: tuple[Block, ...] = field(default=(), repr=False)
    pages: tuple[int, ...] = field(default=(), repr=False)
    """The offset at which each page begins; empty for a format without pages."""
    markup: tuple[Span, ...] = field(default=(), repr=False)
    """Stretches of `text`, in order, that the reader skips, such as Markdown's asterisks."""
