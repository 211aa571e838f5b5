"""What a reader returns."""

from dataclasses import dataclass

MAX_ANSWER_LENGTH = 100  # characters


@dataclass(frozen=True)
class Support:
    """A sentence on the way to a multi-hop answer, at `start:end` of its source's text."""

    text: str
    source: str | None
    start: int
    end: int


@dataclass(frozen=True)
class Answer:
    """The words that answer a question, where they stand, and how sure that is.

    `start` and `end` count code points of the text that was asked, so `text` is
    `context[start:end]`. They are None for a choice or a generated answer that is not in the text.
    `score` estimates the probability that the answer is right, and `evidence` is the sentence
    around it. `support` is a multi-hop answer's chain of sentences.
    """

    text: str
    score: float
    start: int | None
    end: int | None
    source: str | None = None
    page: int | None = None
    evidence: str = ""
    support: tuple[Support, ...] = ()
