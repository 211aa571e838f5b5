"""The benchmarks whose answers are sets: HotpotQA's supporting facts, and Quoref's spans."""

import heapq
import re
from collections import Counter
from collections.abc import Collection, Sequence

from dokhae.metrics.answers import Measures, squad_words

Fact = tuple[str, int]  # a paragraph's title and a sentence's index

_VERDICTS = (["yes"], ["no"], ["noanswer"])
_MOST_STATES = 1 << 12  # the alignment is exact for answers of up to 12 spans


def hotpotqa(prediction: str, gold: str) -> Measures:
    """SQuAD's rules, but "yes" and "no" earn no partial credit."""
    same = squad_words(prediction) == squad_words(gold)
    return {"exact_match": float(same), "f1": harmonic(*_answer_shares(prediction, gold))}


def supporting_facts(
    prediction: str, gold: str, facts: Collection[Fact], gold_facts: Collection[Fact]
) -> Measures:
    """Joint precision is the answer's times the facts', and likewise recall and exact match."""
    ours, theirs = set(facts), set(gold_facts)
    precision, recall = shares(len(ours & theirs), len(ours), len(theirs))
    answer_precision, answer_recall = _answer_shares(prediction, gold)
    return {
        "support_exact_match": float(ours == theirs),
        "support_precision": precision,
        "support_recall": recall,
        "support_f1": harmonic(precision, recall),
        "joint_exact_match": (ours == theirs) * hotpotqa(prediction, gold)["exact_match"],
        "joint_f1": harmonic(precision * answer_precision, recall * answer_recall),
    }


def _answer_shares(prediction: str, gold: str) -> tuple[float, float]:
    ours, theirs = squad_words(prediction), squad_words(gold)
    if ours != theirs and (ours in _VERDICTS or theirs in _VERDICTS):
        return 0.0, 0.0
    return shares((Counter(ours) & Counter(theirs)).total(), len(ours), len(theirs))


def shares(shared: int, ours: int, theirs: int) -> tuple[float, float]:
    """Precision and recall."""
    return (shared / ours, shared / theirs) if shared else (0.0, 0.0)


def harmonic(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision and recall else 0.0


def quoref(prediction: str | Sequence[str], gold: str | Sequence[str]) -> Measures:
    """DROP's rules: spans are paired one to one, and F1 is the mean over the longer list."""
    ours, theirs = (
        [_drop_words(span) for span in ([side] if isinstance(side, str) else side)]
        for side in (prediction, gold)
    )
    same = set(ours) == set(theirs) and len(ours) == len(theirs)
    best = {0: 0.0}  # the gold spans already taken, as bits -> the highest sum of F1
    for span in ours:
        gains = [(1 << n, f1) for n, other in enumerate(theirs) if (f1 := _set_f1(span, other))]
        for taken, total in list(best.items()):
            for bit, f1 in gains:
                if not taken & bit:
                    best[taken | bit] = max(best.get(taken | bit, 0.0), total + f1)
        best = dict(heapq.nlargest(_MOST_STATES, best.items(), key=lambda state: state[1]))
    f1 = max(best.values()) / max(len(ours), len(theirs))
    return {"exact_match": float(same), "f1": round(f1, 2)}


def _drop_words(text: str) -> tuple[str, ...]:
    words = []
    for token in re.split("[ -]", text):
        kept = [token] if _is_number(token) else squad_words(token)
        words += [str(float(word)) if _is_number(word) else word for word in kept]
    return tuple(words)


def _is_number(text: str) -> bool:
    try:
        float(text)
    except ValueError:
        return False
    return True


def _set_f1(prediction: Sequence[str], gold: Sequence[str]) -> float:
    """A gold span with numbers earns nothing unless the prediction has one of them."""
    ours, theirs = set(prediction), set(gold)
    numbers = set(filter(_is_number, theirs))
    if numbers and not numbers & ours:
        return 0.0
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0
