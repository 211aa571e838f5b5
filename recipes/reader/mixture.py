"""The training file that teaches near misses, with enough ordinary questions to forget nothing."""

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
_MISS_SHARE, _TWIN_SHARE = 0.5, 0.2


def write(questions, file):
    with replacing(file) as temporary, temporary.open("w", encoding="utf-8") as lines:
        for number, question in enumerate(questions, 1):
            row = record(question, number) | {"machine_made": question.kind != "labelled"}
            print(json.dumps(row, ensure_ascii=False), file=lines)


def near_misses(korean, english, *, frames, short, whole, seed=0):
    """So many questions from frames, and from each language's labelled ones, short and whole."""
    rng = random.Random(seed)
    yield from islice(Frames(_names(korean), rng).questions(), frames)
    for questions, count, long in zip((korean, english), short, whole, strict=True):
        yield from _drawn(questions, long, rng)
        stock = misses.Stock(rng)
        answered = _drawn([question for question in questions if question.answer], count, rng)
        cut = [labelled.shortened(question, rng) for question in answered]
        for question in list(labelled.with_subjects(cut, stock)):
            yield (rng.random() < _TWIN_SHARE and misses.add_twin(question, stock)) or question
            if rng.random() < _MISS_SHARE:
                opposite = question.text.isascii() and labelled.contradicted(question, rng)
                miss = opposite or misses.swap_subject(question, stock)
                if miss := miss or misses.remove_evidence(question):
                    yield miss


def _drawn(questions, count, rng):
    """`count` of them, none twice until all have been drawn."""
    rounds = range(count // len(questions) + 1)
    return [each for _ in rounds for each in rng.sample(questions, len(questions))][:count]


def _names(korean):
    """Short answers are a stock of real names. The near-miss test's subjects are kept out."""
    tests = [json.loads(line) for line in TEST.read_text("utf-8").splitlines()]
    barred = {subject for test in tests for subject in test["subjects"]}
    answers = {question.words(question.answer) for question in korean if question.answer}
    return sorted(a for a in answers - barred if re.fullmatch("[가-힣]{2,6}(?: [가-힣]{2,4})?", a))
