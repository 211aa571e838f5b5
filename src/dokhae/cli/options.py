"""Options and output that several commands share."""

import json
from typing import Annotated, Any

from typer import Option

from dokhae.terminal import inert_json

_MODEL = "Model"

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
AlwaysAnswer = Annotated[
    bool, Option("--always-answer", help='Give the best span even if "no answer" is likelier.')
]
MaxAnswerLength = Annotated[int, Option(help="The longest answer, in characters.")]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


def print_json(value: Any) -> None:
    print(inert_json(json.dumps(value, ensure_ascii=False)))
