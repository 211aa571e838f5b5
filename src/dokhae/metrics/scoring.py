"""A dataset's predictions, as averages with a signature that says how they were reached."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from dokhae import __version__
from dokhae.datasets import Dataset, load_dataset
from dokhae.errors import InputError
from dokhae.metrics import answers
from dokhae.metrics.answers import Measures
from dokhae.storage import StrPath
from dokhae.text.files import parse_json, read_text

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Metric:
    compare: Callable[[str, str], Measures]
    settings: str

    def measure(self, prediction: str, golds: Sequence[str]) -> Measures:
        """The best gold counts, for each measure. With no gold, only "no answer" is right."""
        prediction = unicodedata.normalize("NFC", prediction)
        if not golds:
            measures = self.compare(prediction, "")
            return dict.fromkeys(measures, measures["exact_match"])
        each = [self.compare(prediction, unicodedata.normalize("NFC", gold)) for gold in golds]
        return {name: max(measures[name] for measures in each) for name in each[0]}


METRICS = {
    "korquad": Metric(answers.korquad, "scorer:korquad-1.0|f1:characters"),
    "korquad2": Metric(answers.korquad2, "scorer:korquad-2.0|f1:characters"),
    "klue": Metric(answers.klue, "scorer:klue-mrc|rouge_w:substring|f1:korquad-1.0"),
    "squad": Metric(answers.squad, "scorer:squad-1.1|f1:words"),
}


@dataclass(frozen=True)
class Score:
    """Averages on 0-100 over `total` questions, of which `missing` had no prediction."""

    measures: Mapping[str, float]
    total: int
    missing: int
    signature: str

    @property
    def exact_match(self) -> float:
        return self.measures["exact_match"]

    @property
    def f1(self) -> float:
        return self.measures["f1"]

    def to_dict(self) -> dict[str, Any]:
        counts = {"total": self.total, "missing": self.missing}
        return {**self.measures, **counts, "signature": self.signature}


def find_metric(name: str) -> Metric:
    if name.lower() not in METRICS:
        raise InputError(f'unknown metric "{name}"; choose from {", ".join(METRICS)}')
    return METRICS[name.lower()]


def score(
    dataset: StrPath | Dataset,
    predictions: StrPath | Mapping[str, str],
    *,
    metric: str | None = None,
) -> Score:
    """Score `{id: answer}`, or a JSON file of it, by the dataset's own scorer or by `metric`."""
    dataset = load_dataset(dataset)
    dataset.require_labels()
    dataset.require_unique_ids()
    scorer = find_metric(metric or dataset.metric)
    source = "predictions"
    if not isinstance(predictions, Mapping):
        source, predictions = str(predictions), _read_predictions(predictions)
    squad2 = scorer is METRICS["squad"] and not dataset.all_answerable

    sums: Counter[str] = Counter()
    missing = 0
    for example in dataset.examples:
        if example.id not in predictions:
            missing += 1
            continue
        golds = [gold for gold in example.answers if not squad2 or answers.squad_words(gold)]
        sums.update(scorer.measure(predictions[example.id], golds))
    total = len(dataset.examples)
    if missing == total:
        raise InputError(
            f"{source}: has none of the ids in {dataset.name}, such as "
            f'"{dataset.examples[0].id}"; run predict on that dataset'
        )
    if missing:
        log.warning("%s: %d of %d questions have no prediction and score 0", source, missing, total)
    settings = scorer.settings.replace("1.1", "2.0") if squad2 else scorer.settings
    averages = {name: 100 * value / total for name, value in sums.items()}
    return Score(averages, total, missing, f"{settings}|unicode:nfc|dokhae:{__version__}")


def _read_predictions(path: StrPath) -> dict[str, str]:
    content = parse_json(read_text(path), path)
    if not isinstance(content, dict) or not all(isinstance(v, str) for v in content.values()):
        raise InputError(f'{path}: is not an object of texts; expected {{"id": "answer", ...}}')
    return content
