"""What the benchmarks share: the data folder, and timing a whole process."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

DOKHAE = str(Path(sys.executable).with_name("dokhae"))

# A child's peak memory starts at its parent's, so a small process stands between them.
_LAUNCHER = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - began} {usage.ru_maxrss}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_mb: float
    out: str


def data_folder() -> Path:
    if not os.environ.get("DOKHAE_DATA"):
        sys.exit("set DOKHAE_DATA to the folder of public data sets; see docs/development.md")
    return Path(os.environ["DOKHAE_DATA"])


def run(*command: object) -> Run:
    """Run a command to its end, without OPENBLAS_* settings that would slow a peer."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    with tempfile.NamedTemporaryFile("r") as report:
        done = subprocess.run(
            [sys.executable, "-S", "-c", _LAUNCHER, report.name, *map(str, command)],
            env=environment,
            capture_output=True,
            text=True,
        )
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
        seconds, peak = map(float, report.read().split())
    return Run(seconds, peak / (1e6 if sys.platform == "darwin" else 1e6 / 1024), done.stdout)
