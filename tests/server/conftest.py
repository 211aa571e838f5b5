import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest
from fastapi.testclient import TestClient

from dokhae.server import create_app


@pytest.fixture(scope="session")
def notice():
    return Path(__file__).parents[2] / "examples" / "notice.txt"


@pytest.fixture(scope="session")
def connect():
    """Make an application, and a client that calls it within this process."""
    return lambda *paths, **options: TestClient(create_app(paths, **options), "http://127.0.0.1")


@pytest.fixture(scope="session")
def client(connect):
    return connect()


@pytest.fixture(scope="module")
def start():
    """Start `dokhae serve` on a free loopback port; the result has `url` and `process`."""
    with ExitStack() as stack:

        def launch(*arguments, **environment):
            process = subprocess.Popen(
                [sys.executable, "-m", "dokhae", "serve", "--port", "0", *map(str, arguments)],
                env=os.environ | environment,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                # A shell starts its background jobs deaf to Ctrl+C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            line = process.stderr.readline()
            url = re.search(r"http://127\.0\.0\.1:\d+", line)
            assert url, line
            return SimpleNamespace(url=url[0], process=process)

        yield launch
