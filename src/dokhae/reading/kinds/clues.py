"""What speaks for each choice: the words around it in the passage, and the reader's spans.

An extractive reader only points at the passage, and a choice is often in other words. So a linear
model weighs how near each choice's words stand to the question's, as in Richardson et al. (2013),
and to the spans that the reader ranks highest.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from dokhae.reading.kinds.words import (
    WORD,
    Floats,
    Words,
    content_words,
    occurrences,
    rarity,
    stem,
    words_of,
)
from dokhae.reading.spans import Span

_REACHES = (3.0, 12.0)  # in words: about a phrase, and about a sentence
_TEMPERATURES = (2.0, 6.0)
_NEGATION = re.compile(
    r"\b(?:no|not|never|cannot|none|nothing|nobody|neither|except|impossible|unavailable"
    r"|prohibit\w*|forbid\w*|banned)\b|n['’]t\b"
    r"|않|없|못[하한할했합함해 ]|아[니닌닙님]|\b안 ?[되된됩돼]|\b안 |불가|금지",
    re.IGNORECASE,
)
_ASKS_EXCEPTION = re.compile(
    r"^(?!why|how|when)\W*\w.*(?:\b(?:not|except|never)\b|n['’]t\b)"
    r"|(?:않[은는]|아닌|없는|틀린|잘못된|다른|먼) (?:것|곳|사람|설명)",
    re.IGNORECASE,
)


def is_negative(text: str) -> bool:
    return bool(_NEGATION.search(text))


def choice_clues(
    question: str, passage: str, choices: Sequence[str], spans: Sequence[Span]
) -> Floats:
    """`[choices, 2 * clues]`. A question that asks what is *not* so has weights of its own."""
    clues = shared_clues(question, passage, choices, spans)
    exception = bool(_ASKS_EXCEPTION.search(question))
    return np.hstack([clues * (not exception), clues * exception])


def shared_clues(
    question: str, passage: str, choices: Sequence[str], spans: Sequence[Span]
) -> Floats:
    """`[choices, clues]`, from the words that tell each choice from the question and the rest."""
    words, asked = words_of(passage), content_words(question)
    matches = words.matches(asked)
    weights = rarity(matches)
    weights /= weights.sum() or 1
    near = [weights @ _spread(matches, reach) for reach in _REACHES]
    in_sentence = weights @ words.by_sentence(matches)
    pointed = [attention(words, spans, temperature) for temperature in _TEMPERATURES]
    pointed.append(_spread(pointed[0][None], _REACHES[0])[0])
    said = [set(content_words(passage[span.start : span.end])) - set(asked) for span in spans[:5]]
    likely = softmax(np.array([span.margin for span in spans[:5]]) / _TEMPERATURES[0])
    sure = np.tanh(spans[0].margin / 8) if spans else 0.0

    stems = [content_words(choice) or [*map(stem, WORD.findall(choice))] for choice in choices]
    shared = set(asked).union(set.intersection(*map(set, stems)))
    rows = []
    for choice, whole in zip(choices, stems, strict=True):
        own = [each for each in whole if each not in shared]
        found = words.matches(own)
        mass = rarity(found)
        share = mass / (mass.sum() or 1)
        row = [share @ _most(found), mass @ (1 - _most(found)), not own, np.log1p(len(whole))]
        for reach, around in zip(_REACHES, near, strict=True):
            spread = _spread(found, reach)
            row += [_most(around * (share @ spread)), _most(around + mass @ spread / 2)]
        held = share @ words.by_sentence(found)
        following = np.maximum(in_sentence, np.r_[0, in_sentence][:-1])
        row += [_most(in_sentence * held), _most(following * held), _most(held)]
        heeded = [share @ _most(found * each) for each in pointed]
        overlap = [2 * len(each & {*own}) / (len(each) + len(own) or 1) for each in said]
        row += [*heeded, likely @ overlap, sure * heeded[0], sure * (likely @ overlap)]
        row += [_phrasing(choice, passage)]
        low, high = words.sentences[(in_sentence + held).argmax()] if len(held) else (0, 0)
        row += [is_negative(f"{question} {choice}") != is_negative(passage[low:high])]
        rows.append(row)
    return np.array(rows, np.float64)


def attention(words: Words, spans: Sequence[Span], temperature: float) -> Floats:
    """`[words]`: `exp((margin - best margin) / temperature)` of the span that holds each word."""
    heed = np.zeros(len(words.offsets))
    for span in reversed(spans):
        inside = (words.offsets[:, 1] > span.start) & (words.offsets[:, 0] < span.end)
        heed[inside] = np.exp((span.margin - spans[0].margin) / temperature)
    return heed


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(initial=-np.inf))
    return odds / (odds.sum() or 1)


def _spread(matches: Floats, reach: float) -> Floats:
    """`out[s, i] = max_j matches[s, j] * exp(-|i - j| / reach)`, in one pass each way."""
    slope = np.arange(matches.shape[1]) / reach
    with np.errstate(divide="ignore"):
        logs = np.log(matches)
    ahead = np.maximum.accumulate(logs + slope, 1) - slope
    behind = np.maximum.accumulate((logs - slope)[:, ::-1], 1)[:, ::-1] + slope
    spread: Floats = np.exp(np.maximum(ahead, behind))
    return spread


def _most(values: Floats) -> Floats:
    best: Floats = values.max(-1, initial=0)
    return best


def _phrasing(choice: str, passage: str) -> float:
    """The share of the choice's neighbouring words that are neighbours in the passage."""
    words, passage = choice.lower().strip(".").split() or [choice], passage.lower()
    phrases = [" ".join(pair) for pair in pairwise(words)] or words
    return sum(bool(occurrences(p, passage)) for p in phrases) / len(phrases)
