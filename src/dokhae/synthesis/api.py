"""`synthesize`: documents in, a training set out."""

import json
import logging
import random
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Any

from dokhae.errors import InputError, require_extra, require_positive
from dokhae.storage import StrPath, listed, replacing
from dokhae.synthesis.question import Question
from dokhae.terminal import progress

if TYPE_CHECKING:
    from dokhae.reading.reader import Reader
    from dokhae.synthesis.prose import Synonym

log = logging.getLogger(__name__)

PER_PASSAGE = 6
UNANSWERABLE = 0.25
_BATCH = 500  # passages in memory
_NEAR = 0.65  # the cosine from which a neighbour may stand in for a word
_AGREEING_F1 = 0.5


def synthesize(
    corpus: StrPath | Iterable[StrPath],
    output: StrPath,
    *,
    per_passage: int = PER_PASSAGE,
    unanswerable: float = UNANSWERABLE,
    sentences: int | None = None,
    vectors: StrPath | None = None,
    teacher: "StrPath | Reader | None" = None,
    device: str = "cpu",
    limit: int | None = None,
    seed: int = 0,
) -> dict[str, int]:
    """Make questions from Korean documents, folders or corpora, and write them as JSON Lines.

    Returns how many there are of each kind. docs/synthesis.md describes the options.
    """
    require_positive(per_passage=per_passage, sentences=sentences, limit=limit)
    if not 0 <= unanswerable <= 0.5:
        raise InputError(f"unanswerable is {unanswerable}; give a share from 0 to 0.5")
    require_extra("kiwi", "making questions")
    from dokhae.documents.files import find_files
    from dokhae.synthesis.batch import Batch
    from dokhae.synthesis.sources import read_sources

    paths, rng = listed(corpus), random.Random(seed)
    files = find_files(paths)

    def questions() -> Iterator[Question]:
        synonym, judge = _synonyms(vectors, rng), _open_teacher(teacher, device)
        sources = read_sources(files, sentences)
        while chunk := list(islice(sources, min(_BATCH, max(limit or _BATCH, 50)))):
            batch = Batch(chunk, synonym, rng)
            made = list(batch.answerable(per_passage))
            # The teacher judges the plain pairs only: near misses are what it gets wrong.
            for question in _agreed(made, judge) if judge else made:
                yield batch.vary(question)
                wanted = rng.random() < unanswerable / (1 - unanswerable)
                if wanted and (miss := batch.unanswerable(question)):
                    yield miss

    counts: Counter[str] = Counter()
    with replacing(output, [*files, *([vectors] if vectors else [])]) as file:
        with file.open("w", encoding="utf-8") as lines, progress("asking", limit) as advance:
            for number, question in enumerate(islice(questions(), limit), 1):
                print(json.dumps(record(question, number), ensure_ascii=False), file=lines)
                counts[question.kind] += 1
                advance(1)
        if not counts:
            raise InputError(
                f"{', '.join(map(str, paths[:3])) or 'no path given'}: no question could be made; "
                "give Korean documents with whole sentences or tables"
            )
    kinds = ", ".join(f"{count} {kind}" for kind, count in counts.most_common())
    log.info("%s: %d machine-made questions (%s)", output, counts.total(), kinds)
    return dict(counts)


def record(question: Question, number: int) -> dict[str, Any]:
    """A row of the JSON Lines layout that `train` reads."""
    answer = question.answer
    return {
        "id": f"made-{number}",
        "question": question.text,
        "context": question.context,
        "answer": question.words(answer) if answer else "",
        "answer_start": answer.start if answer else None,
        "kind": question.kind,
        "machine_made": True,
    }


def _synonyms(vectors: StrPath | None, rng: random.Random) -> "Synonym":
    if vectors is None:
        return lambda noun: noun
    from dokhae.text.morphemes import load_kiwi
    from dokhae.vectors import WordVectors

    known = WordVectors.load(vectors)

    @cache
    def neighbours(noun: str) -> list[str]:
        near = (
            [n.word for n in known.similar(noun, 3) if n.similarity >= _NEAR]
            if noun in known
            else []
        )
        return [word for word in near if [t.tag for t in load_kiwi().tokenize(word)] == ["NNG"]]

    return lambda noun: rng.choice(neighbours(noun) or [noun])


def _open_teacher(teacher: "StrPath | Reader | None", device: str) -> "Reader | None":
    from dokhae.reading.reader import Reader

    if teacher is None or isinstance(teacher, Reader):
        return teacher
    return Reader(teacher, device=device)


def _agreed(questions: list[Question], teacher: "Reader") -> Iterator[Question]:
    """The questions to which the teacher gives about the intended answer."""
    from dokhae.metrics import METRICS

    for start in range(0, len(questions), 64):  # so that `limit` stops the reading too
        chunk = questions[start : start + 64]
        replies = teacher.ask_many((question.text, question.context) for question in chunk)
        for question, answers in zip(chunk, replies, strict=True):
            gold = [question.words(question.answer)] if question.answer else []
            if answers and METRICS["korquad"].measure(answers[0].text, gold)["f1"] >= _AGREEING_F1:
                yield question
