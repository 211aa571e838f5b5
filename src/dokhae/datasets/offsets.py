"""Where a gold answer stands in its passage, when the file's offset is absent or wrong."""

import re

from dokhae.datasets.example import Placement
from dokhae.text.normalize import normalize

_NEIGHBOURHOOD = 60  # characters on each side: about a sentence
_INSIDE_WORD = re.compile("(?<=[0-9A-Za-z])(?=[0-9A-Za-z])")


def place(
    answer: str, start: int | None, context: str, question: str
) -> tuple[tuple[int, int] | None, Placement]:
    """Return the answer's span in `context`, without outer space, and how it was found."""
    if start is not None and start >= 0 and context.startswith(answer, start):
        end = start + len(answer.rstrip())
        return (end - len(answer.strip()), end), "given"

    passage = normalize(context)
    spans = _occurrences(normalize(answer).text.strip(), passage.text)
    # `5년` inside `15년`, or `art` inside `party`, is not an occurrence if there is a better one.
    spans = [s for s in spans if not any(_INSIDE_WORD.match(passage.text, at) for at in s)] or spans
    if not spans:
        return None, "missing"
    if start is not None:
        originals = (passage.to_original(*span) for span in spans)
        return min(originals, key=lambda span: abs(span[0] - start)), "repaired"
    if len(spans) == 1:
        return passage.to_original(*spans[0]), "found"

    asked = _bigrams(normalize(question).text)

    def shared(span: tuple[int, int]) -> int:
        around = passage.text[max(0, span[0] - _NEIGHBOURHOOD) : span[1] + _NEIGHBOURHOOD]
        return len(asked & _bigrams(around))

    return passage.to_original(*max(spans, key=shared)), "guessed"


def _occurrences(answer: str, text: str) -> list[tuple[int, int]]:
    """Where `answer` stands as it is, or failing that with other white space."""
    spans, at = [], text.find(answer) if answer else -1
    while at >= 0:  # compiling a pattern for every row would be most of a dataset's loading
        spans.append((at, at + len(answer)))
        at = text.find(answer, at + len(answer))
    if spans or not answer:
        return spans
    return [
        match.span() for match in re.finditer(r"\s+".join(map(re.escape, answer.split())), text)
    ]


def _bigrams(text: str) -> set[tuple[str, str]]:
    return set(zip(text.lower(), text.lower()[1:], strict=False))
