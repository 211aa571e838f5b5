"""Entry point: finds the command, and turns errors into one line and an exit status."""

import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated

import typer

from dokhae import __version__
from dokhae.errors import InputError
from dokhae.terminal import printable

# Command -> the module whose `app` holds it. Only the module that was asked for is imported.
_MODULES = {
    "ask": "ask",
    "index": "index",
    "predict": "evaluate",
    "score": "evaluate",
    "eval": "evaluate",
    "tune": "evaluate",
    "stats": "stats",
    "train": "train",
    "pretrain": "pretrain",
    "synthesize": "synthesize",
    "serve": "serve",
    "tokenizer": "tokenizer",
    "vectors": "vectors",
    "rnn": "rnn",
}
_BAD_PATH = (errno.ENOENT, errno.ENAMETOOLONG, errno.EACCES, errno.ENOTDIR, errno.EISDIR)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"dokhae {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Ask questions of Korean and English documents; train and score readers."""


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(record.getMessage())


def run(arguments: Sequence[str]) -> int:
    """Run one command line and return its exit status."""
    app = typer.Typer(add_completion=False, callback=_root, pretty_exceptions_enable=False)
    wanted = _MODULES.get(arguments[0]) if arguments else None
    for module in [wanted] if wanted else dict.fromkeys(_MODULES.values()):
        app.add_typer(import_module(f"dokhae.cli.{module}").app)

    log = logging.getLogger("dokhae")
    handler = logging.StreamHandler()
    handler.setFormatter(_OneLine())
    log.addHandler(handler)
    # Under a launcher, the first process speaks for all.
    log.setLevel(logging.INFO if os.environ.get("RANK", "0") == "0" else logging.ERROR)
    try:
        status = app(list(arguments) or ["--help"], "dokhae", standalone_mode=False)
        print(end="", flush=True)
        return int(status or 0)
    except InputError as error:
        log.error("dokhae: %s", error)
        return 2
    except typer.TyperException as error:
        log.error("dokhae: %s Add --help for usage.", error.format_message())
        return 2
    except BrokenPipeError:  # as under `| head`; Python would complain again when it flushes
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        if error.errno in _BAD_PATH:
            log.error("dokhae: %.200s: %s; check the path", error.filename, error.strerror)
            return 2
        log.error("dokhae: %s", error)
        return 1
    finally:
        log.removeHandler(handler)


def main() -> None:
    """Run the process's command line, with UTF-8 output under any locale."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # Under an ASCII locale Python hands over UTF-8 arguments as lone surrogates.
    arguments = [
        argument
        if os.path.lexists(argument)
        else argument.encode("utf-8", "surrogateescape").decode("utf-8", "surrogateescape")
        for argument in sys.argv[1:]
    ]
    # Start-up and exit are much of a short command's time, and collection much of theirs.
    gc.set_threshold(200_000)
    status = run(arguments)
    gc.freeze()
    sys.exit(status)
