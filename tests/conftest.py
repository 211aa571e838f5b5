import os
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from dokhae.cli.main import run

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture
def cli(capsys):
    """Run a command line in this process; the result has `status`, `out` and `err`."""

    def call(*arguments):
        capsys.readouterr()
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return call


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("DOKHAE_DATA"):
        pytest.skip("set DOKHAE_DATA to the folder of public data sets")
    return Path(os.environ["DOKHAE_DATA"])
