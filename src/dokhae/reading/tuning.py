"""Fit the "no answer" threshold to a user's own questions, and store it with their model."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dokhae.datasets import Dataset, Example, load_dataset
from dokhae.errors import InputError, require_positive
from dokhae.metrics.intervals import mean_interval
from dokhae.metrics.scorers import Metric
from dokhae.metrics.scoring import checked_metric
from dokhae.reading.answer import MAX_ANSWER_LENGTH, Answer
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.contents import checked
from dokhae.reading.copies import claim_copy, store_copy
from dokhae.reading.evaluation import Asking, answer_examples, context_of
from dokhae.reading.extractor import CHUNK
from dokhae.reading.generative.template import template_of
from dokhae.reading.kinds.detect import BLANK, is_yes_no
from dokhae.reading.reader import Reader
from dokhae.reading.settings import Settings
from dokhae.storage import StrPath
from dokhae.terminal import progress

log = logging.getLogger(__name__)

Floats = NDArray[np.float64]

FOLDS = 5


@dataclass(frozen=True)
class Tuning:
    """A threshold, and F1 on 0-100 over `total` questions.

    `f1` is cross-validated: each question is scored by a threshold fitted to other passages.
    Its `gain` over `f1_before` has the 95% interval from `gain_low` to `gain_high`.
    """

    threshold: float
    threshold_before: float
    f1: float
    f1_before: float
    gain: float
    gain_low: float
    gain_high: float
    f1_always_answer: float
    f1_never_answer: float
    total: int

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def tune(
    dataset: StrPath | Dataset,
    output: StrPath,
    *,
    model: StrPath | None = None,
    metric: str | None = None,
    limit: int | None = None,
    max_answer_length: int = MAX_ANSWER_LENGTH,
    **reader_options: Any,
) -> Tuning:
    """Find the threshold with the best F1 on `dataset`, and save `model` with it in `output`.

    `output` is a new folder for a copy, or the model's own. Other options are `Reader`'s.
    """
    require_positive(limit=limit, max_answer_length=max_answer_length)
    dataset = load_dataset(dataset, enough=limit)
    dataset = replace(dataset, examples=dataset.examples[:limit])
    scorer = checked_metric(dataset, metric, None)
    examples = [example for example in dataset.examples if not example.choices]
    if len({bool(example.answers) for example in examples}) < 2:
        raise InputError(
            f"{dataset.name}: a threshold needs questions with an answer and questions without; "
            "add both, with an empty answer for the second kind"
        )
    if isinstance(model, Reader):
        raise InputError("tune stores the model's files; give its folder or name, not a Reader")
    reader = Reader(model, **reader_options)
    checkpoint = open_checkpoint(model, needs_head=not reader._generator)
    # The margins depend on how the passage was read, so that is stored too.
    settings = template_of(checkpoint) if reader._generator else checkpoint.settings()
    settings = settings.resized(reader_options.get("window"), reader_options.get("overlap"))
    if isinstance(settings, Settings):
        if settings.task == "choice":
            raise InputError(f"{model}: only chooses, and has no threshold; give a reader")
        settings = replace(settings, skim=reader._extractor.skim)
    folder = claim_copy(output, checkpoint.folder, settings)

    margins, answered, silent = _read(reader, examples, scorer, max_answer_length).T
    result = fit(margins, answered, silent, _folds(examples), settings.threshold)
    store_copy(checkpoint.folder, folder, replace(settings, threshold=result.threshold))
    if not (margins > result.threshold).any():
        log.warning("%s: the best F1 is from never answering; train the reader instead", output)
    elif result.gain_low <= 0:
        log.warning("%s: these questions do not show that the new threshold is better", output)
    return result


def _read(reader: Reader, examples: Sequence[Example], scorer: Metric, max_length: int) -> Floats:
    """`[questions, 3]`: the best margin, the F1 of answering, and the F1 of "no answer"."""
    rows = []
    with progress("reading", len(examples)) as advance:
        for start in range(0, len(examples), CHUNK):
            chunk = examples[start : start + CHUNK]
            for example, best in zip(chunk, _best(reader, chunk, max_length), strict=True):
                margin, text = (best[0][0], best[0][1].text) if best else (-np.inf, "")
                if BLANK.search(example.question) or is_yes_no(example.question):  # no threshold
                    (own,) = answer_examples(reader, [example], Asking(1, False, max_length))
                    margin, text = (np.inf, own.text) if own else (-np.inf, "")
                rows.append([margin, *(scorer.grade(example, each)["f1"] for each in (text, ""))])
                advance(1)
    return np.array(rows)


def _best(
    reader: Reader, examples: Sequence[Example], max_length: int
) -> Iterable[list[tuple[float, Answer]]]:
    """Each example's best answer with its margin, whatever the threshold."""
    asked = [checked((example.question, context_of(example))) for example in examples]
    if reader._generator:
        jobs = [(each.question, reader._readable(each.contents)) for each in asked]
        return reader._generator.read(jobs, top_k=1, max_length=max_length)
    ranked = reader._rank(asked, 1, max_length)
    return (list(zip(each.margins, each.answers, strict=False)) for each in ranked)


def _folds(examples: Sequence[Example]) -> NDArray[np.int64]:
    """A passage's questions stay together, unless the passages are too few."""
    numbers = {text: n for n, text in enumerate(dict.fromkeys(e.context for e in examples))}
    groups = [numbers[e.context] if len(numbers) >= FOLDS else n for n, e in enumerate(examples)]
    return np.array(groups, np.int64) % FOLDS


def fit(
    margins: Floats, answered: Floats, silent: Floats, folds: NDArray[np.int64], before: float
) -> Tuning:
    gains = answered - silent
    limits = np.empty(len(margins))
    for fold in np.unique(folds):
        others = folds != fold
        limits[~others] = best_threshold(margins[others], gains[others], before)
    new, old = (100 * np.where(margins > each, answered, silent) for each in (limits, before))
    low, high = mean_interval((new - old).tolist())
    return Tuning(
        threshold=best_threshold(margins, gains, before),
        threshold_before=before,
        f1=float(new.mean()),
        f1_before=float(old.mean()),
        gain=float((new - old).mean()),
        gain_low=low,
        gain_high=high,
        f1_always_answer=100 * float(answered.mean()),
        f1_never_answer=100 * float(silent.mean()),
        total=len(margins),
    )


def best_threshold(margins: Floats, gains: Floats, before: float) -> float:
    """The t with the greatest sum of `gains[margins > t]`; of several, the nearest to `before`.

    It lies halfway between two margins, where a small change in either moves neither across.
    """
    order = np.argsort(margins)
    finite = np.unique(margins[np.isfinite(margins)])
    halves = (finite[1:] + finite[:-1]) / 2
    candidates = np.concatenate([[before], finite[:1] - 1, halves, finite[-1:] + 1])
    above = np.append(gains[order][::-1].cumsum()[::-1], 0.0)
    sums = above[np.searchsorted(margins[order], candidates, "right")]
    best = candidates[sums >= sums.max() - 1e-9]
    return float(best[np.abs(best - before).argmin()])
