"""A question that a rule made, with what its near misses need to know about it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Phrase:
    """Characters `start:end` of a passage. Phrases of one `category` can stand in for each other.

    The category is a key of `phrases.ASKING`, or a number's unit.
    """

    start: int
    end: int
    category: str


@dataclass(frozen=True, slots=True)
class Question:
    """`answer` is None if the context has none.

    `subject` and `attribute` are phrases of the context that the question repeats, and that the
    answer depends on: 대통령 and 임기 in 대통령의 임기는?
    """

    text: str
    context: str
    kind: str
    answer: Phrase | None = None
    subject: Phrase | None = None
    attribute: Phrase | None = None

    def words(self, phrase: Phrase) -> str:
        return self.context[phrase.start : phrase.end]
