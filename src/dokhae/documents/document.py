"""What every format becomes: one text, and blocks that say what each stretch of it is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Document:
    """A text to ask questions of. Answers give offsets into `text`."""

    text: str
    source: str | None = None
