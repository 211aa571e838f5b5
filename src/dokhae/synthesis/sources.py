"""Documents and corpora as the passages that a reader would be shown."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from dokhae.documents import Document, read_document
from dokhae.documents.files import read_or_report
from dokhae.documents.passages import split_passages
from dokhae.text.corpus import is_packed, read_articles
from dokhae.text.normalize import nfc
from dokhae.text.sentences import sentence_spans

_HANGUL = re.compile("[가-힣]")
_KOREAN_SHARE = 0.2  # of the characters; a table of figures has few letters of any kind
_LONGEST_TITLE = 20


@dataclass(frozen=True)
class Source:
    """A passage in NFC. `text` opens with its title and headings, up to `body`."""

    text: str
    body: int
    title: str
    rows: bool


def read_sources(files: list[str], sentences: int | None) -> Iterator[Source]:
    """Yield the Korean passages of `files`, cut to so many `sentences` or rows if that is given."""
    for document in _documents(files):
        title = re.sub(r" ?\(.*| - .*", "", nfc(document.title or ""))
        for passage in split_passages(document):
            text, at = passage.text.replace("\u00a0", " "), passage.body_start
            head, body = nfc(text[:at]), nfc(text[at:])
            for part in _cut(body.strip(), sentences):
                if len(_HANGUL.findall(part)) >= _KOREAN_SHARE * len(part) > 0:
                    short = title if len(title) <= _LONGEST_TITLE else ""
                    yield Source(head + part, len(head), short, passage.rows)


def _documents(files: list[str]) -> Iterator[Document]:
    for file in files:
        if is_packed(Path(file)):
            yield from (Document(text, None, title) for title, text in read_articles(Path(file)))
        elif document := (read_or_report if files[1:] else read_document)(file):
            yield document


def _cut(text: str, sentences: int | None) -> Iterable[str]:
    if sentences is None:
        return [text]
    spans = sentence_spans(text)
    groups = (spans[start : start + sentences] for start in range(0, len(spans), sentences))
    return (text[group[0][0] : group[-1][1]] for group in groups)
