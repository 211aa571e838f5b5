"""Where a gold answer stands in its passage, when the file's offset is absent or wrong."""

import re

from dokhae.datasets.example import Placement
from dokhae.text.normalize import normalize

_NEIGHBOURHOOD = 60  # characters on each side: about a sentence


def place(
    answer: str, start: int | None, context: str, question: str
) -> tuple[tuple[int, int] | None, Placement]:
    """Return the answer's span in `context`, without outer space, and how it was found."""
    if start is not None and start >= 0 and context.startswith(answer, start):
        end = start + len(answer.rstrip())
        return (end - len(answer.strip()), end), "given"

    passage = normalize(context)
    pattern = r"\s+".join(map(re.escape, normalize(answer).text.split()))
    spans = [match.span() for match in re.finditer(pattern, passage.text) if match[0]]
    # `5년` inside `15년`, or `art` inside `party`, is not an occurrence if there is a better one.
    whole = re.compile(rf"(?<![0-9A-Za-z]){pattern}(?!(?<=[0-9A-Za-z])[0-9A-Za-z])")
    spans = [span for span in spans if whole.match(passage.text, span[0])] or spans
    if not spans:
        return None, "missing"
    if start is not None:
        originals = (passage.to_original(*span) for span in spans)
        return min(originals, key=lambda span: abs(span[0] - start)), "repaired"

    asked = _bigrams(normalize(question).text)

    def shared(span: tuple[int, int]) -> int:
        around = passage.text[max(0, span[0] - _NEIGHBOURHOOD) : span[1] + _NEIGHBOURHOOD]
        return len(asked & _bigrams(around))

    return passage.to_original(*max(spans, key=shared)), "guessed" if spans[1:] else "found"


def _bigrams(text: str) -> set[tuple[str, str]]:
    return set(zip(text.lower(), text.lower()[1:], strict=False))
