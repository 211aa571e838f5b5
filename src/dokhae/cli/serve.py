"""`dokhae serve`."""

from pathlib import Path
from typing import Annotated

import typer

from dokhae.cli import options
from dokhae.errors import require_extra
from dokhae.reading.generative.decoding import BUDGET, LENGTH_PENALTY

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    paths: Annotated[
        list[Path] | None, typer.Argument(help="Files, folders, or an index, to answer from.")
    ] = None,
    host: Annotated[
        str, typer.Option(help="Where to listen. Beyond this machine, a key is needed.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(help="0 takes any free port.")] = 8000,
    api_key: Annotated[
        str | None, typer.Option(envvar="DOKHAE_API_KEY", help="The key that clients must send.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(help="A name by which clients reach the server; repeatable.")
    ] = None,
    queue: Annotated[int, typer.Option(help="Most requests in hand; more get status 503.")] = 64,
    max_upload: Annotated[int, typer.Option(help="The largest upload, in MiB.")] = 64,
    model: options.Model = None,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    threads: options.Threads = None,
    window: options.Window = None,
    overlap: options.Overlap = None,
    skim: options.Skim = None,
    threshold: options.Threshold = None,
    beams: options.Beams = 1,
    length_penalty: options.LengthPenalty = LENGTH_PENALTY,
    exhaustive: options.Exhaustive = False,
    spans_only: options.SpansOnly = False,
    search_budget: options.SearchBudget = BUDGET,
    vectors: options.Vectors = None,
) -> None:
    """Answer questions over HTTP and on a web page."""
    require_extra("serve", "serve")
    from dokhae import server

    server.serve(**context.params)
