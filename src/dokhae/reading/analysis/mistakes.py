"""The report's errors, each in its passage with the gold and the predicted span marked."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from html import escape
from itertools import pairwise

from dokhae.datasets import Example
from dokhae.datasets.offsets import place
from dokhae.metrics.answers import Measures
from dokhae.reading.analysis.traits import Span, evidence_spans
from dokhae.reading.answer import Answer
from dokhae.terminal import printable

_SAMPLE = 500  # errors
_EACH = 3
_AROUND = 110  # characters shown on each side of a span
_LONGEST_RUN = 900  # characters of one text, or between two marks; the middle of more is cut
_OUTCOME = "Kind of error"
_SPACE = re.compile(r"\s")


@dataclass(frozen=True, slots=True)
class Case:
    """A question as it was answered. `slices` are (group, name)."""

    example: Example
    answer: Answer | None
    measures: Measures
    slices: list[tuple[str, str]]

    @property
    def outcome(self) -> str:
        if not self.example.answers:
            return "answered the unanswerable"
        if not self.answer:
            return "gave no answer"
        return "partly right" if self.measures["f1"] else "wrong"


def mistakes_section(cases: Iterable[Case], slices: Mapping[str, Iterable[str]]) -> str:
    errors = [case for case in cases if not case.measures["exact_match"]]
    head = '<section id="errors"><h2>Errors</h2>'
    if not errors:
        return f"{head}<p>Every answer is an exact match.</p></section>"
    errors.sort(key=lambda case: -case.answer.score if case.answer else 1)
    shown = _sample(errors, slices)
    outcomes = dict(Counter(case.outcome for case in errors).most_common())
    sample = f" A sample of {len(shown)} is here" if len(shown) < len(errors) else " They are here"
    menu = "".join(
        f'<optgroup label="{group}">'
        + "".join(f"<option>{escape(f'{group}: {name}')}</option>" for name in names)
        + "</optgroup>"
        for group, names in {_OUTCOME: outcomes, **slices}.items()
    )
    return f"""{head}
<p class="note">{len(errors):,} are not an exact match:
{", ".join(f"{n:,} {outcome}" for outcome, n in outcomes.items())}.{sample}, the surest first.
Marks: <mark class="gold">gold</mark>, <mark class="predicted">predicted</mark>,
<mark class="gold predicted">both</mark>, <span class="fact">supporting fact</span>.</p>
<form hidden><select aria-label="Slice"><option value="">All errors</option>{menu}</select>
<input type="search" placeholder="Search" aria-label="Search the errors">
<label><input type="checkbox"> More of the passage</label><output></output></form>
{"".join(map(_card, shown))}<button hidden>Show more</button></section>"""


def _sample(errors: Sequence[Case], slices: Mapping[str, Iterable[str]]) -> list[Case]:
    """Evenly spaced, with the first few of every slice, so that a rare one is not left out."""
    even = {n * len(errors) // _SAMPLE for n in range(_SAMPLE)}
    room = Counter({(group, name): _EACH for group, names in slices.items() for name in names})
    shown = []
    for number, case in enumerate(errors):
        if number in even or any(room[each] > 0 for each in case.slices):
            shown.append(case)
            room.subtract(case.slices)
    return shown


def _card(case: Case) -> str:
    example, answer = case.example, case.answer
    names = [f"{group}: {name}" for group, name in [(_OUTCOME, case.outcome), *case.slices]]
    facts = [case.outcome, f"F1 {100 * case.measures['f1']:.0f}"]
    facts += [f"confidence {answer.score:.2f}"] if answer else []
    golds = [f'<mark class="gold">{_text(each)}</mark>' for each in dict.fromkeys(example.answers)]
    rows = {
        "Gold": " or ".join(golds[:5]) or "<i>no answer</i>",
        "Predicted": f'<mark class="predicted">{_text(answer.text)}</mark>'
        if answer
        else "<i>no answer</i>",
        "Choices": "<br>".join(f"○ {_text(choice)}" for choice in example.choices),
        "Chain": "<br>→ ".join(_text(link.text) for link in answer.support) if answer else "",
    }
    passage = _passage(example, answer) or (_text(answer.evidence) if answer else "")
    return (
        f'<article data-slices="{escape(json.dumps(names, ensure_ascii=False))}">'
        f"<h3>{_text(example.question)}</h3><dl>"
        + "".join(f"<dt>{name}</dt><dd>{value}</dd>" for name, value in rows.items() if value)
        + f"</dl><blockquote>{passage}</blockquote>"
        f"<footer>{' · '.join(facts)} · id {_text(example.id)}</footer></article>\n"
    )


def _passage(example: Example, answer: Answer | None) -> str:
    """The passage cut at every mark's edge. What is far from all marks is folded away."""
    text = example.context
    layers = {"gold": _gold_spans(example), "predicted": [], "fact": example.support_spans()}
    if answer and answer.start is not None and answer.end is not None:
        at = example.offset_of(answer.source)
        layers["predicted"] = [(at + answer.start, at + answer.end)]
    focus = [span for spans in layers.values() for span in spans]
    if not layers["gold"] or example.choices:
        focus += evidence_spans(example)
    near = [_widened(text, *span) for span in focus]
    cuts = {0, len(text), *(at for span in (*focus, *near) for at in span)}
    pieces = []
    for start, end in pairwise(sorted(at for at in cuts if at <= len(text))):
        kinds = [kind for kind, spans in layers.items() if any(a <= start < b for a, b in spans)]
        piece = _text(text[start:end])
        if kinds:
            tag = "span" if kinds == ["fact"] else "mark"
            piece = f'<{tag} class="{" ".join(kinds)}">{piece}</{tag}>'
        elif end - start > _AROUND and not any(a <= start < b for a, b in near):
            piece = f'<span class="fold"><span>{piece}</span></span>'
        pieces.append(piece)
    return "".join(pieces)


def _gold_spans(example: Example) -> list[Span]:
    if example.choices:
        return []  # a choice's words may stand anywhere, and mean nothing there
    start = example.span[0] if example.span else None
    others = [place(part, start, example.context, "")[0] for part in example.parts[1:20]]
    return [span for span in (example.span, *others) if span]


def _widened(text: str, start: int, end: int) -> Span:
    """Out to the white space nearest to `_AROUND` characters away."""
    low, high = max(start - _AROUND, 0), min(end + _AROUND, len(text))
    before, after = _SPACE.search(text, low, start), _SPACE.search(text, high, high + 30)
    return before.end() if before and low else low, after.start() if after else high


def _text(text: str) -> str:
    if len(text) > _LONGEST_RUN:
        text = f"{text[: _LONGEST_RUN // 2]} […] {text[-_LONGEST_RUN // 2 :]}"
    return escape(printable(text), quote=False)
