"""Training files that teach near misses, each beside the ordinary question that it resembles."""

import json
import random
import re
from itertools import islice
from pathlib import Path

import labelled
from frames import Frames

from dokhae.storage import replacing
from dokhae.synthesis import misses
from dokhae.synthesis.api import record

TEST = Path(__file__).parents[2] / "benchmarks" / "near_misses.jsonl"
_SHORT_SHARE, _MISS_SHARE, _TWIN_SHARE = 0.6, 0.5, 0.2


def write(questions, file):
    with replacing(file) as temporary, temporary.open("w", encoding="utf-8") as lines:
        for number, question in enumerate(questions, 1):
            row = record(question, number) | {"machine_made": question.kind != "labelled"}
            print(json.dumps(row, ensure_ascii=False), file=lines)


def near_misses(korean, english, frames, counts, seed):
    """So many questions from frames, and from each language's labelled ones with their misses."""
    rng = random.Random(seed)
    yield from islice(Frames(names(korean), rng).questions(), frames)
    for questions, count in zip((korean, english), counts, strict=True):
        stock = misses.Stock(rng)
        answered = [question for question in questions if question.answer]
        drawn = rng.sample(answered, min(count, len(answered)))
        cut = [labelled.shortened(q, rng) if rng.random() < _SHORT_SHARE else q for q in drawn]
        for question in list(labelled.with_subjects(cut, stock)):
            yield (rng.random() < _TWIN_SHARE and misses.add_twin(question, stock)) or question
            if rng.random() < _MISS_SHARE and (miss := labelled.near_miss(question, stock)):
                yield miss


def tested_subjects():
    tests = map(json.loads, TEST.read_text("utf-8").splitlines())
    return {subject for test in tests for subject in test["subjects"]}


def names(korean):
    """Short answers are a stock of real names. The near-miss test's subjects are kept out."""
    answers = {q.words(q.answer) for q in korean if q.answer} - tested_subjects()
    return sorted(a for a in answers if re.fullmatch("[가-힣]{2,6}(?: [가-힣]{2,4})?", a))
