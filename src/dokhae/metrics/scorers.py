"""The scorers by name, and one question measured by one of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase

from dokhae.datasets import Dataset, Example
from dokhae.errors import InputError
from dokhae.metrics import answers, facts
from dokhae.metrics.answers import Measures
from dokhae.text.normalize import nfc

ROUGE_L, BLEU = OVERLAPS = ("rouge-l", "bleu")


@dataclass(frozen=True)
class Metric:
    """A benchmark's rules. `overlaps` names what is measured besides: ROUGE-L, BLEU or both."""

    compare: Callable[[str, str], Measures]
    settings: str
    overlaps: frozenset[str] = frozenset()
    drops_empty_golds: bool = False

    def measure(self, prediction: str, golds: Sequence[str]) -> Measures:
        """The best gold counts, for each measure. With no gold, only "no answer" is right."""
        prediction = nfc(prediction)
        golds = [gold for gold in golds if not self.drops_empty_golds or answers.squad_words(gold)]
        if not golds:
            measures = self.compare(prediction, "")
            return dict.fromkeys(measures, measures["exact_match"])
        each = [self.compare(prediction, nfc(gold)) for gold in golds]
        return {name: max(measures[name] for measures in each) for name in each[0]}

    def grade(self, example: Example, prediction: str, parts: Sequence[str] = ()) -> Measures:
        """`measure`, where the example may have choices, or either side several spans."""
        if example.choices:
            right = _chosen(prediction, example.choices) in example.answers
            return dict.fromkeys(self.compare("", ""), float(right))
        if self.compare is facts.quoref and (parts or example.parts):
            ours, theirs = parts or [prediction], example.parts or example.answers[:1] or [""]
            return facts.quoref(list(map(nfc, ours)), list(map(nfc, theirs)))
        return self.measure(prediction, example.answers)


METRICS = {
    "korquad": Metric(answers.korquad, "scorer:korquad-1.0|f1:characters"),
    "korquad2": Metric(answers.korquad2, "scorer:korquad-2.0|f1:characters"),
    "klue": Metric(answers.klue, "scorer:klue-mrc|rouge_w:substring|f1:korquad-1.0"),
    "squad": Metric(answers.squad, "scorer:squad-1.1|f1:words"),
    "choice": Metric(answers.choice, "scorer:accuracy"),
    "hotpotqa": Metric(facts.hotpotqa, "scorer:hotpotqa-1.0|f1:words"),
    "quoref": Metric(facts.quoref, "scorer:quoref-0.1|f1:aligned-spans"),
    "msmarco": Metric(answers.squad, "scorer:squad-1.1|f1:words", frozenset(OVERLAPS)),
}


def find_metric(dataset: Dataset, names: str | None = None) -> Metric:
    """The dataset's own scorer or the one in `names`, with the overlaps that those name."""
    asked = [name.strip().lower() for name in names.split(",")] if names else []
    scorers = [name for name in asked if name not in OVERLAPS] or [dataset.metric]
    if len(scorers) > 1:
        raise InputError(f'metric is "{names}"; give one scorer, and rouge-l or bleu beside it')
    if scorers[0] not in METRICS:
        known = ", ".join([*METRICS, *OVERLAPS])
        raise InputError(f'unknown metric "{scorers[0]}"; choose from {known}')
    metric = METRICS[scorers[0]]
    metric = replace(metric, overlaps=metric.overlaps | (set(asked) & set(OVERLAPS)))
    if metric.compare is answers.squad and not dataset.all_answerable:
        settings = metric.settings.replace("1.1", "2.0")
        return replace(metric, settings=settings, drops_empty_golds=True)
    return metric


def _chosen(prediction: str, choices: Sequence[str]) -> str | None:
    """The choice that a prediction names: by its text, failing that in any case or by letter."""
    given = nfc(prediction).strip()
    loose = dict(zip(ascii_lowercase, choices, strict=False))
    loose |= {nfc(choice).casefold(): choice for choice in choices}
    return {nfc(choice): choice for choice in choices}.get(given) or loose.get(given.casefold())
