"""A question with its passage and gold answers, and a file of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal

from dokhae.errors import InputError

# How `Example.span` was found. "given": the file's offset is right. "found": there was no offset
# and the answer occurs once. "repaired": the offset was wrong. "guessed": there was no offset and
# the answer occurs more than once. "missing": the answer is not in the passage.
Placement = Literal["given", "found", "repaired", "guessed", "missing"]


@dataclass(frozen=True, slots=True)
class Example:
    """One question. `answers` is empty if it is unanswerable, or if it is not `labelled`."""

    id: str
    question: str
    context: str
    answers: tuple[str, ...] = ()
    span: tuple[int, int] | None = None
    placement: Placement | None = None
    labelled: bool = True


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
