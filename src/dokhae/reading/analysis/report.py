"""The page of `eval --report`: one file that loads nothing, in which users' text is only text."""

import base64
import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from html import escape
from pathlib import Path
from statistics import fmean
from typing import Any

from dokhae.datasets import Dataset, Example
from dokhae.metrics.answers import without_tags
from dokhae.metrics.intervals import RESAMPLES, mean_interval, middle, resampled_sums
from dokhae.metrics.scoring import Marks
from dokhae.reading.analysis import traits
from dokhae.reading.analysis.calibration import calibration_section
from dokhae.reading.analysis.mistakes import Case, mistakes_section
from dokhae.reading.answer import Answer
from dokhae.reading.reader import Reader

_TITLES = {"exact_match": "Exact match", "f1": "F1", "rouge_l": "ROUGE-L", "rouge_w": "ROUGE-W"}
_GROUPS = _HARD, _QUESTION, _LENGTH, _ANSWER, _OWN = (
    "Hard kinds",
    "Question type",
    "Answer length",
    "Answer type",
    "The file’s own kinds",
)
_ORDERS = {_HARD: [*traits.HARD, "none of these"], _LENGTH: [*traits.LENGTHS.values(), "no answer"]}
_MOST_SLICES = 20
_FEW = 30  # questions, below which the bootstrap understates the doubt
_TINY = 5  # and below which its interval means nothing


def render(
    dataset: Dataset, answers: Sequence[Answer | None], marks: Marks, options: Mapping[str, Any]
) -> str:
    cases = []
    for example, answer, row in zip(dataset.examples, answers, marks.rows, strict=True):
        if dataset.pages:  # its answers are HTML, and its pages are not held
            example = replace(example, answers=tuple(map(without_tags, example.answers)))
            answer = answer and replace(answer, text=without_tags(answer.text), start=None)
        cases.append(Case(example, answer, row, _slices_of(example)))
    titles = {name: title for name, title in _TITLES.items() if any(name in r for r in marks.rows)}
    if all(example.choices for example in dataset.examples):
        titles = {"exact_match": "Accuracy"}
    slices = _slices(cases)
    style, script = (Path(__file__).with_suffix(end).read_text("utf-8") for end in (".css", ".js"))
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    name = escape(Path(dataset.name).name)
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<title>{name}: dokhae report</title><style>{style}</style></head><body>
<header><h1>{name}</h1><p>{escape(_subtitle(dataset, options))}</p>
<nav><a href="#scores">Scores</a> <a href="#slices">Slices</a>
<a href="#calibration">Calibration</a> <a href="#errors">Errors</a></nav></header><main>
<section id="scores"><h2>Scores</h2><div class="scores">{_scores(cases, marks, titles)}</div>
<p class="note">On 0–100, with 95% intervals from {RESAMPLES:,} bootstrap resamples of the
questions. <code>{escape(marks.signature)}</code></p></section>
<section id="slices"><h2>Slices</h2>
<p class="note">Each dot is a slice’s {escape(list(titles.values())[:2][-1])}, its bar the interval,
and the upright line the whole set’s score. Slices are found by rules, and a question may be of
several hard kinds. Grey rows have under {_FEW} questions. A name leads to its errors.</p>
<div class="tables">{"".join(_table(*each, cases, titles) for each in slices.items())}</div>
</section>
{calibration_section(cases)}
{mistakes_section(cases, slices)}
</main><script>{script}</script></body></html>
"""


def _subtitle(dataset: Dataset, options: Mapping[str, Any]) -> str:
    model = options.get("model") or "the built-in reader"
    parts = [f"{len(dataset.examples):,} questions"]
    if made := sum(example.machine_made for example in dataset.examples):
        parts.append(f"{made:,} of them machine-made")
    if not isinstance(model, Reader):
        parts.append(f"read by {model}")
    parts += [f"{name} {options[name]}" for name in ("hops", "beams") if options.get(name, 1) > 1]
    if options.get("threshold") is not None:
        parts.append(f"threshold {options['threshold']}")
    flags = ("always_answer", "exhaustive", "spans_only")
    return ", ".join([*parts, *(name.replace("_", " ") for name in flags if options.get(name))])


def _slices_of(example: Example) -> list[tuple[str, str]]:
    return [
        *((_HARD, kind) for kind in traits.hard_kinds(example) or _ORDERS[_HARD][-1:]),
        (_QUESTION, traits.asked_type(example)),
        (_LENGTH, traits.answer_length(example)),
        (_ANSWER, traits.answer_type(example)),
        *([(_OWN, example.kind)] if example.kind else []),
    ]


def _slices(cases: Iterable[Case]) -> dict[str, dict[str, list[Case]]]:
    """Group -> slice -> its cases. A hard kind is there even when it is empty."""
    groups: dict[str, dict[str, list[Case]]] = {group: defaultdict(list) for group in _GROUPS}
    groups[_HARD].update({kind: [] for kind in traits.HARD})
    for case in cases:
        for group, name in case.slices:
            groups[group][name].append(case)
    for group, found in groups.items():
        names = _ORDERS.get(group) or sorted(found, key=lambda name: -len(found[name]))
        groups[group] = {name: found[name] for name in names[:_MOST_SLICES] if name in found}
    return {group: found for group, found in groups.items() if found}


def _estimate(cases: Iterable[Case], measure: str) -> tuple[float, float, float] | None:
    values = [100 * case.measures[measure] for case in cases if measure in case.measures]
    return (fmean(values), *mean_interval(values)) if values else None


def _scores(cases: Sequence[Case], marks: Marks, titles: Mapping[str, str]) -> str:
    found = {title: _estimate(cases, name) for name, title in titles.items()}
    if 0 < len(answerable := [case for case in cases if case.example.answers]) < len(cases):
        found["F1, answerable"] = _estimate(answerable, "f1")
        found["F1, unanswerable"] = _estimate((c for c in cases if not c.example.answers), "f1")
    for name in dict.fromkeys(name for row in marks.rows for name in row if name not in _TITLES):
        title = name.replace("rouge_l", "ROUGE-L").replace("f1", "F1").replace("_", " ")
        found[title[0].upper() + title[1:]] = _estimate(cases, name)
    if marks.bleu:
        sums = resampled_sums(list(marks.grams.values())).astype(int).tolist()
        drawn, whole = [marks.bleu.scores(each) for each in sums], marks.averages()
        for name in drawn[0]:
            found[f"BLEU-{name[-1]}"] = whole[name], *middle([each[name] for each in drawn])
    return "".join(
        f"<div><span>{title}</span><b>{each[0]:.1f}</b>"
        f"<small>{each[1]:.1f}–{each[2]:.1f}</small></div>"
        for title, each in found.items()
        if each
    )


def _table(
    group: str, slices: Mapping[str, list[Case]], cases: Sequence[Case], titles: Mapping[str, str]
) -> str:
    shown = list(titles)[:2]
    whole = 100 * fmean(case.measures[shown[-1]] for case in cases)
    rows = []
    for name, own in slices.items():
        found = [each for measure in shown if (each := _estimate(own, measure))]
        if not found:
            cells = f'<td>0</td><td colspan="{len(shown) + 1}"></td>'
            rows.append(f'<tr class="few"><th scope="row">{escape(name)}</th>{cells}</tr>')
            continue
        cells = "".join(f"<td>{m:.1f}<small>{a:.1f}–{b:.1f}</small></td>" for m, a, b in found)
        mean, low, high = found[-1]
        size = "few tiny" if len(own) < _TINY else "few" if len(own) < _FEW else ""
        rows.append(
            f'<tr class="{size}"><th scope="row">'
            f'<a href="#errors" data-slice="{escape(f"{group}: {name}")}">{escape(name)}</a></th>'
            f'<td>{len(own):,}</td>{cells}<td class="plot"><div aria-hidden="true" style="'
            f'--mean:{mean:.1f}%;--low:{low:.1f}%;--high:{high:.1f}%;--whole:{whole:.1f}%">'
            "<i></i><b></b></div></td></tr>"
        )
    headings = "".join(f'<th scope="col">{titles[measure]}</th>' for measure in shown)
    return (
        f'<table><thead><tr><th scope="col">{group}</th><th scope="col">Count</th>{headings}'
        f'<td class="plot"></td></tr></thead><tbody>{"".join(rows)}</tbody></table>'
    )
