"""Spreading a large job over Ray Data: one reader on each core of a cluster."""

import json
import logging
import os
import secrets
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar
from unittest.mock import patch

from dokhae.errors import InputError
from dokhae.reading.answer import Answer, Support
from dokhae.reading.reader import Reader
from dokhae.storage import StrPath

Chunk = TypeVar("Chunk")

LOCAL = "local"
_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


def spread(
    address: str | bool,
    model: StrPath | Reader | None,
    options: dict[str, Any],
    work: Callable[[Reader, Chunk], Iterable[Answer | None]],
    chunks: Iterable[Chunk],
) -> Iterator[Answer | None]:
    """Yield what `work` gives for each chunk, in order, as workers finish.

    Ray gives a dead worker's chunk to another. A chunk's answers come back as one row, so none is
    lost or doubled.
    """
    import pyarrow

    if isinstance(model, Reader):
        raise InputError(
            "a Reader cannot be sent to Ray's workers; give its model's name or folder"
        )
    # Workers start elsewhere, and each has the cores that it asks Ray for.
    paths = {"model": model, "vectors": options.get("vectors")}
    options = options | {name: _absolute(value) for name, value in paths.items()}
    options["threads"] = options.get("threads") or 1
    gpus = int(options.get("device", "cpu") != "cpu")
    address = LOCAL if address is True else str(address)
    if address == LOCAL:
        Reader(**options)  # bad options are refused, and a model converted, once and at once
    with _connected(address, gpus) as ray:
        context = ray.data.DataContext.get_current()
        context.enable_progress_bars = context.print_on_execution_start = False
        logging.getLogger("ray.data").setLevel(logging.ERROR)
        # One block a chunk, stored as it is read: the dataset need not fit in this process.
        stored = [
            ray.put(pyarrow.table({"item": [number], "chunk": [ray.cloudpickle.dumps(chunk)]}))
            for number, chunk in enumerate(chunks)
        ]
        resources = ray.cluster_resources()
        available = resources.get("GPU", 1) if gpus else resources.get("CPU", 1)
        if address == LOCAL and options["threads"] > resources["CPU"]:
            raise InputError(f"threads is {options['threads']}; Ray has fewer cores, so lower it")
        workers = max(int(available // (1 if gpus else options["threads"])), 1)
        rows = ray.data.from_arrow_refs(stored).map(
            _Worker,
            fn_constructor_args=(options, work),
            compute=ray.data.ActorPoolStrategy(
                min_size=1,
                initial_size=min(workers, len(stored)),
                max_size=len(stored),
                max_tasks_in_flight_per_actor=2,
            ),
            num_cpus=options["threads"],
            num_gpus=gpus,
        )
        early: dict[int, list[Any]] = {}
        due = 0
        for row in rows.iter_rows():
            if row["error"]:
                raise InputError(row["error"])
            early[row["item"]] = json.loads(row["answers"])
            while due in early:
                yield from map(_answer, early.pop(due))
                due += 1


class _Worker:
    def __init__(
        self,
        options: dict[str, Any],
        work: Callable[[Reader, Any], Iterable[Answer | None]],
    ) -> None:
        self._options, self._work = options, work
        self._reader: Reader | None = None

    def __call__(self, row: dict[str, Any]) -> dict[str, Any]:
        import ray

        chunk = ray.cloudpickle.loads(row.pop("chunk"))
        try:
            self._reader = self._reader or Reader(**self._options)
            found = list(self._work(self._reader, chunk))
        except InputError as error:  # Ray would bury its one line in a traceback
            return row | {"answers": "", "error": f"on a Ray worker: {error}"}
        return row | {"answers": json.dumps([a and asdict(a) for a in found]), "error": ""}


def _absolute(value: Any) -> Any:
    is_path = isinstance(value, str | os.PathLike) and Path(value).exists()
    return Path(value).resolve() if is_path else value


def _answer(fields: dict[str, Any] | None) -> Answer | None:
    if fields is None:
        return None
    fields["support"] = tuple(Support(**each) for each in fields["support"])
    return Answer(**fields)


@contextmanager
def _connected(address: str, gpus: int) -> Iterator[Any]:
    """Yield the `ray` module, connected. A connection that the caller made is used and kept."""
    import ray

    if ray.is_initialized():
        yield ray
        return
    with ExitStack() as stack:
        if address == LOCAL:
            _start_private(ray, stack, gpus)
        else:
            try:
                ray.init(address, **_QUIET)
            except (ConnectionError, ValueError, RuntimeError) as error:
                raise InputError(
                    f"{address}: no Ray cluster answers there ({error!s:.80}); "
                    "check the address, or give --ray alone for this machine"
                ) from None
        stack.callback(ray.shutdown)
        yield ray


def _start_private(ray: Any, stack: ExitStack, gpus: int) -> None:
    """Start a cluster on the loopback address that talks to nobody else.

    Left alone, Ray listens on the machine's public address, and its API server queries the cloud
    providers' metadata addresses even with usage statistics and the dashboard off. No option stops
    that, and Ray Data needs no API server, so it is never started.
    """
    from ray._private import node, ray_constants

    environment = {
        "RAY_USAGE_STATS_ENABLED": "0",
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(32),
    }
    stack.enter_context(patch.dict(os.environ, environment))
    stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
    stack.enter_context(patch.object(node.Node, "start_api_server"))
    # Ray would ask the metadata address about a TPU, too.
    ray.init(
        LOCAL, include_dashboard=False, resources={"TPU": 0}, num_gpus=None if gpus else 0, **_QUIET
    )
