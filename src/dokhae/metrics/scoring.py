"""A dataset's predictions, as averages with a signature that says how they were reached."""

import logging
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

from dokhae import __version__
from dokhae.datasets import Dataset, load_dataset
from dokhae.datasets.load import is_korean
from dokhae.errors import InputError, require_extra
from dokhae.metrics import answers, facts, overlap
from dokhae.metrics.answers import Measures
from dokhae.metrics.predictions import Predictions, read_predictions
from dokhae.metrics.scorers import BLEU, ROUGE_L, Metric, find_metric
from dokhae.storage import StrPath
from dokhae.text.normalize import nfc

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Score:
    """Averages on 0-100 over `total` questions, of which `missing` had no prediction.

    If only some questions have an answer, `has_answer` and `no_answer` score the two parts.
    """

    measures: Mapping[str, float]
    total: int
    missing: int
    signature: str
    has_answer: "Score | None" = None
    no_answer: "Score | None" = None

    @property
    def exact_match(self) -> float:
        return self.measures["exact_match"]

    @property
    def f1(self) -> float:
        return self.measures["f1"]

    def to_dict(self) -> dict[str, Any]:
        result = {**self.measures, "total": self.total, "missing": self.missing}
        for prefix, part in (("has_answer", self.has_answer), ("no_answer", self.no_answer)):
            if part:
                figures = {**part.measures, "total": part.total}
                result |= {f"{prefix}_{name}": value for name, value in figures.items()}
        return {**result, "signature": self.signature}


@dataclass
class Marks:
    """Each question's measures on 0-1. ROUGE-L and BLEU skip a question that has no answer."""

    rows: list[Measures]
    signature: str
    bleu: overlap.Bleu | None = None
    grams: dict[int, list[int]] = field(default_factory=dict)  # BLEU's counts, by row

    def averages(self) -> dict[str, float]:
        sums = [sum(column) for column in zip(*self.grams.values(), strict=True)]
        return _averages(self.rows) | (self.bleu.scores(sums) if self.bleu else {})


def score(
    dataset: StrPath | Dataset,
    predictions: StrPath | Mapping[str, Any],
    *,
    metric: str | None = None,
    unit: str | None = None,
) -> Score:
    """Score `{id: answer}`, or a JSON file of it, by the dataset's own scorer or by `metric`.

    `metric` may add "rouge-l" and "bleu", separated by commas. They count by `unit`: "char",
    "word" or "morpheme". None is characters for Korean answers and words for others.
    """
    dataset = load_dataset(dataset)
    scorer = checked_metric(dataset, metric, unit)
    source = "predictions" if isinstance(predictions, Mapping) else str(predictions)
    given = read_predictions(predictions, source)
    total, missing = len(dataset.examples), sum(e.id not in given for e in dataset.examples)
    if missing == total:
        raise InputError(
            f"{source}: has none of the ids in {dataset.name}, such as "
            f'"{dataset.examples[0].id}"; run predict on that dataset'
        )
    if missing:
        log.warning("%s: %d of %d questions have no prediction and score 0", source, missing, total)
    return summarize(dataset, given, mark(dataset, given, scorer, unit))


def checked_metric(dataset: Dataset, metric: str | None, unit: str | None) -> Metric:
    """The scorer to use. Whatever would stop the scoring is refused here, before any reading."""
    dataset.require_labels()
    dataset.require_unique_ids()
    scorer = find_metric(dataset, metric)
    overlap.require_unit(unit)
    if unit and not scorer.overlaps:
        raise InputError("unit is for ROUGE-L and BLEU; give rouge-l or bleu as the metric too")
    if unit == "morpheme":
        require_extra("kiwi", "splitting on morphemes")
    if scorer.overlaps and not any(example.answers for example in dataset.examples):
        raise InputError(f"{dataset.name}: has no answer for ROUGE-L or BLEU; use another metric")
    return scorer


def mark(dataset: Dataset, given: Predictions, scorer: Metric, unit: str | None = None) -> Marks:
    rows = []
    with_facts = given.support and scorer.compare is facts.hotpotqa
    for example in dataset.examples:
        answer = given.get(example.id, "")
        row = scorer.grade(example, answer, given.parts.get(example.id, ()))
        if example.id not in given:
            row = dict.fromkeys(row, 0.0)
        if with_facts and example.support:
            gold, chain = "".join(example.answers[:1]), given.support.get(example.id, ())
            row |= facts.supporting_facts(nfc(answer), nfc(gold), chain, example.support)
        rows.append(row)
    marks = Marks(rows, scorer.settings)
    if scorer.overlaps:
        unit = unit or ("char" if is_korean(dataset.examples) else "word")
        _add_overlaps(marks, dataset, given, scorer, unit)
    marks.signature += f"|unicode:nfc|dokhae:{__version__}"
    return marks


def summarize(dataset: Dataset, given: Predictions, marks: Marks) -> Score:
    def part(answerable: bool) -> Score:
        pairs = zip(dataset.examples, marks.rows, strict=True)
        rows = {e.id: row for e, row in pairs if bool(e.answers) == answerable}
        own = {k: v for k, v in _averages(rows.values()).items() if not k.startswith("rouge_l")}
        return Score(own, len(rows), len(rows.keys() - given.keys()), marks.signature)

    missing = sum(example.id not in given for example in dataset.examples)
    whole = Score(marks.averages(), len(marks.rows), missing, marks.signature)
    if dataset.all_answerable or not (has_answer := part(True)).total:
        return whole
    return replace(whole, has_answer=has_answer, no_answer=part(False))


def _add_overlaps(
    marks: Marks, dataset: Dataset, given: Predictions, scorer: Metric, unit: str
) -> None:
    asked = {n: e for n, e in enumerate(dataset.examples) if e.answers}
    plain = answers.without_tags if scorer.compare is answers.korquad2 else str
    texts = [nfc(plain(t)) for e in asked.values() for t in (given.get(e.id, ""), *e.answers)]
    pieces = iter(overlap.segmented(texts, unit))
    if ROUGE_L in scorer.overlaps:
        marks.signature += "|rouge_l:best-reference"
    if BLEU in scorer.overlaps:
        marks.bleu = overlap.Bleu(unit)
        marks.signature += f"|{marks.bleu.settings}"
    for number, example in asked.items():
        prediction, *references = islice(pieces, 1 + len(example.answers))
        if ROUGE_L in scorer.overlaps:
            marks.rows[number] |= overlap.rouge_l(prediction, references, unit)
        if marks.bleu:
            marks.grams[number] = marks.bleu.count(prediction, references)
    counts = {len(example.answers) for example in asked.values()}
    marks.signature += f"|unit:{unit}|references:{counts.pop() if len(counts) == 1 else 'var'}"


def _averages(rows: Iterable[Measures]) -> dict[str, float]:
    sums: dict[str, float] = {}
    counts: Counter[str] = Counter()
    for row in rows:
        for name, value in row.items():
            sums[name] = sums.get(name, 0.0) + value
            counts[name] += 1
    return {name: 100 * value / counts[name] for name, value in sums.items()}
