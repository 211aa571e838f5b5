"""`dokhae stats`."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated

import typer

from dokhae.cli import options
from dokhae.cli.evaluate import DatasetFile
from dokhae.terminal import printable

app = typer.Typer()

_BAR = 30  # columns
_SHOWN = 20  # rows of a table, and faults of each kind


@app.command()
def stats(
    dataset: DatasetFile,
    every: Annotated[bool, typer.Option("--all", help="List every faulty row.")] = False,
    as_json: options.Json = False,
) -> None:
    """Count a dataset's questions, lengths and types, and list its faulty rows."""
    from dokhae.reading.analysis.stats import stats

    found = stats(dataset)
    if as_json:
        options.print_json(found.to_dict())
        return
    print(f"{printable(found.name)}, scored as {found.metric}")
    for name, count in found.counts.items():
        if count or name.endswith("answerable"):
            print(f"  {name.replace('with_', 'with ').replace('_', '-'):<14}{count:>9,}")
    for name, each in found.lengths.items():
        bins = {
            f"{b.low:,}–{b.high:,}" if b.low < b.high else f"{b.low}": b.count
            for b in each.histogram
        }
        summary = f"{each.least:,} to {each.most:,}, median {each.median:,g}"
        _bars(f"{name.capitalize()} length in characters: {summary}", bins)
    _bars("Question types", found.question_types)
    _bars("Answer types", found.answer_types)
    _bars("Hard kinds", found.hard_kinds, found.counts["questions"])
    _bars("The file's own kinds", found.kinds, found.counts["questions"])

    totals = Counter(fault.fault for fault in found.faults)
    print(f"\nFaults: {', '.join(f'{n:,} {name}' for name, n in totals.items()) or 'none'}")
    seen: Counter[str] = Counter()
    for fault in found.faults:
        seen[fault.fault] += 1
        if every or seen[fault.fault] <= _SHOWN:
            row = fault.where if fault.id is None else f"{fault.where} (id {fault.id})"
            print(printable(f"  {row}: {fault.fault}: {fault.detail}"))
    if not every and (hidden := sum(max(count - _SHOWN, 0) for count in totals.values())):
        print(f"  and {hidden:,} more; --all lists them")


def _bars(title: str, counts: Mapping[str, int], total: int | None = None) -> None:
    if counts:
        print(f"\n{title}")
    for name, count in list(counts.items())[:_SHOWN]:
        share = count / (total or sum(counts.values()))
        bar = "█" * round(_BAR * count / max(counts.values()))
        print(f"  {printable(name):<24.24}{count:>8,} {share:>6.1%}  {bar}".rstrip())
