"""Fit the linear models of `dokhae.reading.kinds` to the built-in reader, and write their weights.

    python recipes/fit_choices.py DATA

DATA is the folder of public data sets. Only training sets are used, with the first book of the
Children's Book Test and the model-labelled notices in yes_no.jsonl. Run it after the reader is
retrained; it takes about two minutes on two cores.
"""

import json
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import numpy as np
from make_cloze import make, read_books

from dokhae import Document, Reader, load_dataset
from dokhae.datasets import Example
from dokhae.reading.extractor import Extractor
from dokhae.reading.kinds import weights, yesno
from dokhae.reading.kinds.choices import Posed, read_clues
from dokhae.reading.kinds.gather import Gathered
from dokhae.reading.kinds.words import Floats
from dokhae.text.sentences import sentence_around

NOTICES = Path(__file__).with_name("yes_no.jsonl")
Labelled = tuple[Floats, int]  # the clues of each option, and the number of the right one


def fit(questions: Sequence[Labelled], ridge: float) -> Floats:
    """Newton's method on the log-likelihood of the right options under a softmax."""
    found = np.zeros(questions[0][0].shape[1])
    for _ in range(8):
        gradient, hessian = ridge * found, ridge * np.eye(len(found))
        for x, gold in questions:
            p = np.exp(x @ found - np.logaddexp.reduce(x @ found))
            centred = x - p @ x
            gradient -= centred[gold]
            hessian += centred.T @ (centred * p[:, None])
        found -= np.linalg.solve(hessian, gradient)
    return found


def held_out_accuracy(questions: list[Labelled], ridge: float, folds: int = 4) -> float:
    """Folds are runs of eight, so that a passage's questions mostly stay together."""
    right = 0
    for fold in range(folds):
        found = fit([q for n, q in enumerate(questions) if n // 8 % folds != fold], ridge)
        held = [q for n, q in enumerate(questions) if n // 8 % folds == fold]
        right += sum((x @ found).argmax() == gold for x, gold in held)
    return right / len(questions)


def with_choices(extractor: Extractor, examples: Sequence[Example]) -> list[Labelled]:
    posed = [Posed(e.question, Gathered([Document(e.context)]), e.choices) for e in examples]
    clues = read_clues(extractor, posed)
    return [(x, e.choices.index(e.answers[0])) for x, e in zip(clues, examples, strict=True)]


def stated_cloze(examples: Sequence[Example], count: int) -> list[Example]:
    """Cloze that the passage does state: an answer's sentence with a third of its words dropped.

    The other choices answer other questions: on that passage, and one on another.
    """
    rng, made = random.Random(0), []
    for context, group in groupby(examples, lambda e: e.context):
        spans = {context[slice(*e.span)]: e.span for e in group if e.span}
        spans = {text: span for text, span in spans.items() if len(text) < 30}
        if len(spans) < 3 or len(context) > 600:
            continue
        gold, (start, end) = rng.choice(list(spans.items()))
        low, high = sentence_around(context, start, end)
        words = f"{context[low:start]}___{context[end:high]}".split()
        question = " ".join(word for word in words if "___" in word or rng.random() > 1 / 3)
        made.append(Example("", question, context, (gold,), choices=tuple(spans)))
    made = rng.sample(made, min(count, len(made)))
    others = (e.answers[0] for e in [*made[1:], made[0]])
    return [replace(e, choices=(*e.choices, o)) for e, o in zip(made, others, strict=True)]


def _or_none(clues: Sequence[Floats]) -> Floats:
    """The last option, "none" or "no", has no clues."""
    return np.array([*clues, np.zeros_like(clues[0])])


def notices(extractor: Extractor) -> Iterator[tuple[Labelled, Labelled | None]]:
    """For each question: which sentence settles it and, if one does, its verdict."""
    for line in NOTICES.read_text("utf-8").splitlines():
        notice = json.loads(line)
        gathered = Gathered([Document(notice["context"])])
        for asked in notice["questions"]:
            if not (found := yesno.candidates(extractor, asked["question"], gathered)):
                continue
            texts = [gathered.text[each.start : each.end] for each in found]
            gold = texts.index(asked["sentence"]) if asked.get("sentence") in texts else len(found)
            verdict = None
            if gold < len(found):
                verdict = _or_none([found[gold].verdict]), int(not asked["yes"])
            yield (_or_none([each.settles for each in found]), gold), verdict


def boolq(extractor: Extractor, examples: Sequence[Example], settles: Floats) -> Iterator[Labelled]:
    for e in examples:
        if found := yesno.candidates(extractor, e.question, Gathered([Document(e.context)])):
            best = max(found, key=lambda each: each.settles @ settles)
            yield _or_none([best.verdict]), e.choices.index(e.answers[0])


def main(data: Path) -> None:
    extractor, fitted = Reader()._extractor, {}

    def learn(name: str, questions: list[Labelled], ridge: float) -> None:
        fitted[name] = fit(questions, ridge)
        accuracy = held_out_accuracy(questions, ridge)
        print(f"{name}: {len(questions)} questions, cross-validated accuracy {accuracy:.1%}")

    def examples(name: str) -> Sequence[Example]:
        return load_dataset(data / name).examples

    settled, verdicts = zip(*notices(extractor), strict=True)
    learn("settles", list(settled), 0.2)
    statements = boolq(extractor, examples("kobest/boolq_train.jsonl")[:400], fitted["settles"])
    learn("verdict", [*filter(None, verdicts), *statements], 0.5)

    cloze = make(read_books(data / "cbt/cbt_valid.txt")[:1], 240)
    for name in ("kquad/train.json", "squad/train-v1.1-subset.json"):
        cloze += stated_cloze(examples(name), 80)
    learn("cloze", with_choices(extractor, cloze), 1.0)

    stories = examples("mctest/mc500.train.tsv")[:900]
    stories = [e for e in stories if not yesno.verdicts(e.question, e.choices)]
    learn("choice", with_choices(extractor, stories), 1.0)

    lines = [f' "{name}": {found.round(3).tolist()}' for name, found in fitted.items()]
    weights.FILE.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
