"""Options and output that several commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from dokhae.terminal import inert_json

_MODEL, _GENERATIVE = "Model", "Generative models"

Model = Annotated[
    str | None,
    Option(help="A hub name or a folder; by default the built-in reader.", rich_help_panel=_MODEL),
]
Precision = Annotated[
    str | None, Option(help="int8 (the default) or fp32.", rich_help_panel=_MODEL)
]
Device = Annotated[str, Option(help="cpu, cuda or cuda:N.", rich_help_panel=_MODEL)]
Threads = Annotated[
    int | None, Option(help="CPU threads; by default one a core.", rich_help_panel=_MODEL)
]
Window = Annotated[
    int | None, Option(help="Most tokens read at once; usually 384.", rich_help_panel=_MODEL)
]
Overlap = Annotated[
    int | None, Option(help="Tokens that two windows share; usually 128.", rich_help_panel=_MODEL)
]
Skim = Annotated[
    bool | None,
    Option(
        help="Read the likely sentences first; the built-in reader does.", rich_help_panel=_MODEL
    ),
]
Threshold = Annotated[
    float | None,
    Option(
        help='A best margin at or below it is "no answer"; by default the model\'s own.',
        rich_help_panel=_MODEL,
    ),
]
Beams = Annotated[int, Option(help="Beam width; 1 is greedy search.", rich_help_panel=_GENERATIVE)]
LengthPenalty = Annotated[
    float,
    Option(help="Exponent of the length that divides a beam's score.", rich_help_panel=_GENERATIVE),
]
Exhaustive = Annotated[
    bool,
    Option("--exhaustive", help="Find the likeliest answers exactly.", rich_help_panel=_GENERATIVE),
]
SpansOnly = Annotated[
    bool,
    Option("--spans-only", help="Write only spans of the passage.", rich_help_panel=_GENERATIVE),
]
SearchBudget = Annotated[
    int,
    Option(help="Most prefixes that --exhaustive may expand.", rich_help_panel=_GENERATIVE),
]
Vectors = Annotated[
    Path | None, Option(help="Word vectors, with which search widens the question.")
]
Hops = Annotated[int, Option(help="How many documents in turn the answer may rest on.")]
AlwaysAnswer = Annotated[
    bool, Option("--always-answer", help='Give the best span even if "no answer" is likelier.')
]
MaxAnswerLength = Annotated[int, Option(help="The longest answer, in characters.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def print_json(value: Any) -> None:
    print(inert_json(json.dumps(value, ensure_ascii=False)))
