"""A question with its passage and gold answers, and a file of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Literal

from dokhae.errors import InputError

# How `Example.span` was found. "given": the file's offset is right. "found": there was no offset
# and the answer occurs once. "repaired": the offset was wrong. "guessed": there was no offset and
# the answer occurs more than once. "missing": the answer is not in the passage.
Placement = Literal["given", "found", "repaired", "guessed", "missing"]


PARAGRAPH_BREAK = "\n\n"


@dataclass(frozen=True, slots=True)
class Paragraph:
    """One of the several texts that a question is asked of. Sentences carry their own spaces."""

    title: str
    sentences: tuple[str, ...]

    @property
    def text(self) -> str:
        return "".join(self.sentences)

    def sentence_spans(self) -> list[tuple[int, int]]:
        return list(pairwise(accumulate(map(len, self.sentences), initial=0)))


@dataclass(frozen=True, slots=True)
class Example:
    """One question. `answers` is empty if it is unanswerable, or if it is not `labelled`.

    Attributes:
        answers: Each is right by itself. With `choices`, the text of the right one.
        paragraphs: If there are any, `context` is their text, with a blank line between two.
        support: The sentences that give the answer, as (paragraph's title, sentence's index).
        parts: The spans of an answer that has several. `answers` then holds them joined, and
            `span` is the first that the passage has.
        kind: The file's own name for this kind of question, such as "bridge".
        misplaced: The answers that are not at the offset that the file gives, with that offset.
        origin: Where the file has it, such as "line 7".
    """

    id: str
    question: str
    context: str
    answers: tuple[str, ...] = ()
    span: tuple[int, int] | None = None
    placement: Placement | None = None
    labelled: bool = True
    choices: tuple[str, ...] = ()
    paragraphs: tuple[Paragraph, ...] = ()
    support: tuple[tuple[str, int], ...] = ()
    parts: tuple[str, ...] = ()
    kind: str = ""
    machine_made: bool = False
    misplaced: tuple[tuple[str, int], ...] = ()
    origin: str = field(default="", compare=False)

    def offset_of(self, title: str | None) -> int:
        """Where the paragraph of that title begins in `context`; 0 if there is none."""
        at = 0
        for paragraph in self.paragraphs:
            if paragraph.title == title:
                return at
            at += len(paragraph.text) + len(PARAGRAPH_BREAK)
        return 0

    def support_spans(self) -> list[tuple[int, int]]:
        """Where the sentences of `support` stand in `context`."""
        return [
            (at + start, at + end)
            for paragraph in self.paragraphs
            for at in [self.offset_of(paragraph.title)]
            for index, (start, end) in enumerate(paragraph.sentence_spans())
            if (paragraph.title, index) in self.support
        ]


@dataclass(frozen=True)
class Fault:
    """What is wrong with one row of a file. `id` is None if the row could not be loaded."""

    where: str
    id: str | None
    fault: str
    detail: str


@dataclass(frozen=True)
class Page:
    """A web page and its questions. Their `context` is `html`, and their spans are in it."""

    name: str
    html: str
    examples: tuple[Example, ...]


@dataclass(frozen=True)
class Dataset:
    """The examples of one file, and the name of the scorer that suits them.

    If its contexts are web pages, too many to hold, the examples have none: `pages()` streams them.
    """

    name: str
    examples: tuple[Example, ...]
    metric: str
    pages: Callable[[], Iterator[Page]] | None = None

    @property
    def all_answerable(self) -> bool:
        return all(example.answers for example in self.examples)

    def require_labels(self) -> None:
        for example in self.examples:
            if not example.labelled:
                raise InputError(
                    f'{self.name}: question {example.id} has no "answer"; '
                    "give one, or an empty one if it is unanswerable"
                )

    def require_unique_ids(self) -> None:
        seen = set()
        for example in self.examples:
            if example.id in seen:
                raise InputError(
                    f"{self.name}: two questions have the id {example.id}; give each its own"
                )
            seen.add(example.id)
