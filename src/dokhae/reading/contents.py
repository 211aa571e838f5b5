"""What may be asked: checking a caller's arguments, and telling short text from long."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeGuard

from dokhae.documents import Document
from dokhae.errors import InputError
from dokhae.reading.answer import Answer
from dokhae.text.normalize import nfc, normalize
from dokhae.text.sentences import sentence_around

if TYPE_CHECKING:
    from dokhae.documents.passage import Passage, Quote
    from dokhae.search import Index
    from dokhae.search.collection import Collection

Context: TypeAlias = "str | Document | Iterable[str | Document] | Index"
Contents: TypeAlias = "list[Document] | Index"
Item: TypeAlias = "tuple[str, Context] | tuple[str, Context, Sequence[str] | None]"
Readable: TypeAlias = "Document | Collection | Index"  # a short text, or passages to search

SHORT_TEXT = 4500  # characters of plain text that are read whole, without a search
MOST_CHOICES = 100


class Asked(NamedTuple):
    question: str
    contents: Contents
    choices: tuple[str, ...]


class Wanted(NamedTuple):
    """`ask`'s options. A `top_k` of None is one answer, or every choice."""

    top_k: int | None
    always_answer: bool
    max_length: int


def checked(item: Item) -> Asked:
    # A dict would unpack to its keys, and be answered from the word "context".
    if not (isinstance(item, tuple | list) and len(item) in (2, 3) and isinstance(item[0], str)):
        raise InputError(f"cannot ask {item!r:.60}; give a question as text, then its context")
    return Asked(item[0], _contents(item[1]), checked_choices(item[2] if len(item) > 2 else None))


def checked_choices(choices: Sequence[str] | None) -> tuple[str, ...]:
    """None and an empty list are a question without choices."""
    if choices is None:
        return ()
    if isinstance(choices, str | Mapping) or not isinstance(choices, Iterable):
        raise InputError(f"choices is {choices!r:.60}; give a list of texts")
    choices = tuple(choices)
    for choice in choices:
        if not (isinstance(choice, str) and normalize(choice).text.strip()):
            raise InputError(f"a choice is {choice!r:.60}; give each as text that is not empty")
    if len(choices) == 1 or len(choices) > MOST_CHOICES:
        raise InputError(f"cannot choose among {len(choices)}; give 2 to {MOST_CHOICES} choices")
    return choices


def _contents(context: Context) -> Contents:
    if isinstance(context, str | Document):
        context = [context]
    odd: object = context
    if isinstance(context, Iterable) and not isinstance(context, Mapping):
        documents = [Document(each) if isinstance(each, str) else each for each in context]
        if not (others := [each for each in documents if not isinstance(each, Document)]):
            return documents
        odd = others[0]
    else:
        from dokhae.search import Index

        if isinstance(context, Index):
            return context
    raise InputError(
        f"cannot ask a {type(odd).__name__}; give a text, a Document, a list of them or an "
        "Index (read_document opens a file)"
    )


def is_short_text(contents: Contents) -> TypeGuard[list[Document]]:
    if not isinstance(contents, list) or len(contents) != 1 or contents[0].blocks:
        return False
    text = contents[0].text
    return len(text) <= 3 * SHORT_TEXT and len(nfc(text)) <= SHORT_TEXT


def answer_at(document: Document, start: int, end: int, score: float = 0.0) -> Answer:
    """`document.text[start:end]` as an answer, with its page and the sentence around it."""
    low, high = sentence_around(document.text, start, end)
    page = bisect_right(document.pages, start) or None
    text, evidence = document.text[start:end], document.text[low:high]
    return Answer(text, score, start, end, document.source, page, evidence)


def answer_from(passage: "Passage", quote: "Quote", score: float = 0.0) -> Answer:
    place = quote.start, quote.end, passage.source, quote.page
    return Answer(quote.text, score, *place, quote.evidence)
