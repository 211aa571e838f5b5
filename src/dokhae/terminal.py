"""What reaches a terminal: users' text made inert, and progress bars on standard error."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# C0 and C1 controls drive a terminal; the bidirectional overrides reorder what it shows.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Return `text` as one line, with control characters written as escapes."""
    return _CONTROL.sub(lambda m: " " if m[0].isspace() else ascii(m[0])[1:-1], text)


def inert_json(line: str) -> str:
    """Escape the control characters that JSON itself lets through."""
    return _CONTROL.sub(lambda m: f"\\u{ord(m[0]):04x}", line)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`. The bar, with time left, shows only on a terminal."""
    if not sys.stderr.isatty():
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(printable(label)), total=total)
        yield lambda amount: bar.advance(task, amount)
