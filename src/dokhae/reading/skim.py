"""Skimming: pick the sentences that are likely to hold the answer, by the words they share.

A reader reads these first, and the whole passage only if they give no sure answer. The sentence
model is a softmax over linear features. recipes/fit_skim.py fits its weights.
"""

import re
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from dokhae.reading.spans import Span
from dokhae.text.sentences import sentence_spans

_WEIGHTS = np.concatenate(
    [
        [0.25, 1.46, 0.92, 0.84, 0.49],
        [0.11, 1.74, -1.09, 0.07, -0.05],
        [-0.08, 0.66, 2.37, 0.33, 0.21],
        [-0.23, 0.52, 0.19, 2.22],
    ]
)
_LIKELY = 0.07  # a sentence is kept if it is this likely, relative to the likeliest
_SHORTEST = 60  # characters; a reader needs some context, and runners-up need room
_WORTHWHILE = 0.6  # a larger share of the passage would save less than a second reading costs

_WORD = re.compile(r"[a-z]+|[0-9]+|[^\W\da-z_]+")
_ASKS_NUMBER = re.compile(
    r"언제|몇|얼마|[년연]도|(?:해|날|날짜|시기|수)[는은]"
    r"|\b(?:when|year|how (?:many|much|long|old))\b"
)
_DIGIT = re.compile(r"\d")


@dataclass(frozen=True)
class Excerpt:
    """Runs of sentences, joined by line ends. Run k starts at `starts[k]`, and at `origins[k]`
    in the passage."""

    text: str
    starts: list[int]
    origins: list[int]

    def settle(self, spans: list[Span], sure: float) -> list[Span] | None:
        """The excerpt's spans in the passage's offsets, or None if no margin reaches `sure`."""
        if not spans or spans[0].margin < sure:
            return None
        placed = []
        for span in spans:
            run = bisect_right(self.starts, span.start) - 1
            if run == bisect_right(self.starts, span.end) - 1:
                shift = self.origins[run] - self.starts[run]
                placed.append(Span(span.start + shift, span.end + shift, span.margin))
            elif not placed:
                return None  # the best span bridges a gap, so it is not in the passage
        return placed


def excerpt(question: str, passage: str) -> Excerpt | None:
    """The likely sentences of `passage`, or None if too few can be left out."""
    spans = sentence_spans(passage)
    if len(spans) < 3:
        return None
    scores = features(question, [passage[start:end] for start, end in spans]) @ _WEIGHTS
    order = np.argsort(-scores, kind="stable")
    sizes = np.diff(spans)[order, 0].cumsum()
    count = max((scores >= scores.max() + np.log(_LIKELY)).sum(), sizes.searchsorted(_SHORTEST) + 1)
    if count >= len(spans) or sizes[count - 1] > _WORTHWHILE * sizes[-1]:
        return None
    kept = np.sort(order[:count])
    runs = np.split(kept, np.flatnonzero(np.diff(kept) > 1) + 1)
    origins = [spans[run[0]][0] for run in runs]
    pieces = [passage[spans[run[0]][0] : spans[run[-1]][1]] for run in runs]
    starts = list(accumulate((len(piece) + 1 for piece in pieces[:-1]), initial=0))
    return Excerpt("\n".join(pieces), starts, origins)


def features(question: str, sentences: list[str]) -> NDArray[np.float64]:
    """`[sentences, 19]`: three kinds of match in five ways, then size, place and digits."""
    question, sentences = question.lower(), [sentence.lower() for sentence in sentences]
    words = _WORD.findall(question)
    korean = [word for word in words if not word.isascii()]
    kinds = [
        # Syllable pairs, and the first letters of English words, stand in for stems.
        {word[i : i + 2] for word in korean for i in range(len(word) - 1)}
        | {word[:5] for word in words if word.isascii()},
        set("".join(korean)) | {word[:3] for word in words if word.isascii()},
        {
            question[i : i + size]
            for size in [4 if korean else 9]
            for i in range(len(question) - size)
        },
    ]
    columns = []
    for terms in map(sorted, kinds):
        padded = np.zeros((len(sentences) + 2, len(terms)))
        has = padded[1:-1]
        has[:] = [[term in sentence for term in terms] for sentence in sentences]
        idf = np.log((len(sentences) + 1) / (has.sum(0) + 0.5))
        match = has @ idf
        best = match.max() + 1e-6
        # A sentence often leans on a neighbour for the subject that the question names.
        before, after = ((other > has) @ idf / best for other in (padded[:-2], padded[2:]))
        columns += [np.sqrt(match), match / best, has.sum(1) / max(len(terms), 1), before, after]
    digits = np.array([bool(_DIGIT.search(sentence)) for sentence in sentences])
    columns += [
        np.log([len(sentence) for sentence in sentences]),
        np.arange(len(sentences)) == 0,
        digits,
        digits & bool(_ASKS_NUMBER.search(question)),
    ]
    return np.stack(columns, 1)
