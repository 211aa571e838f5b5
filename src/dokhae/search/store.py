"""An index's folder: shards that never change, and a manifest that says which of them count.

An update writes new shards, replaces the manifest, and only then deletes old shards. So a
process killed at any moment leaves the last finished index whole.
"""

import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from dokhae import __version__
from dokhae.documents.files import find_files, no_documents, read_or_report
from dokhae.documents.passage import Passage
from dokhae.documents.passages import split_passages
from dokhae.errors import InputError
from dokhae.search import collection
from dokhae.search.shard import Shard, write_shard
from dokhae.search.stamps import Stamp, take_stamp
from dokhae.storage import StrPath, claim_folder, read_manifest, write_manifest
from dokhae.terminal import progress

log = logging.getLogger(__name__)

KIND, FORMAT = "index", 1
_SHARD = re.compile(r"[0-9a-f]{16}\.shard")


def open_shards(folder: Path) -> list[Shard]:
    while True:
        names = read_manifest(folder, KIND, FORMAT).get("shards")
        if not isinstance(names, list) or not all(_SHARD.fullmatch(str(name)) for name in names):
            raise InputError(f"{folder}: the index was never finished; run dokhae index again")
        try:
            return [Shard(folder / name) for name in names]
        except InputError:
            # An update may have finished since the manifest was read.
            if read_manifest(folder, KIND, FORMAT).get("shards") == names:
                raise


def update(paths: list[StrPath], output: StrPath) -> None:
    """Make the index at `output` hold the documents at `paths`, and no others."""
    from filelock import FileLock, Timeout

    files = [os.path.abspath(file) for file in find_files(paths)]  # noqa: PTH100 (keeps links)
    if not files:
        raise no_documents(paths)
    if pipes := [file for file in files if not Path(file).is_file()]:
        raise InputError(f"{pipes[0]}: is not an ordinary file; save it, and index the copy")
    folder = claim_folder(output, KIND, FORMAT)
    try:
        with FileLock(folder / ".lock", blocking=False):
            if not _update(files, folder):
                raise no_documents(paths)
    except Timeout:
        raise InputError(f"{output}: another process is updating it; wait for that one") from None


def _update(files: list[str], folder: Path) -> bool:
    """Return False, and change nothing, if no file could be read: the path is likely wrong."""
    old = {shard: list(shard.files()) for shard in _reusable(folder)}
    before = {stamp.path: stamp for entries in old.values() for stamp, _ in entries}
    # A file is stamped before it is read, so that a change made meanwhile shows later.
    now = {file: take_stamp(file, before[file]) for file in files if file in before}
    same = {file: s for file, s in now.items() if s and s.digest == before[file].digest}
    unread = [file for file in files if file not in same]
    intact = [s for s, entries in old.items() if all(same.get(e.path) == e for e, _ in entries)]
    if unread or len(intact) < len(old):
        # Small shards join the new one, so that many updates do not leave many shards.
        intact = [shard for shard in intact if shard.size > collection.PART_CHARACTERS]
    carried = (
        shard.passage(number)
        for shard, entries in old.items()
        if shard not in intact
        for stamp, numbers in entries
        if stamp.path in same
        for number in numbers
    )

    names, stamps = [shard.path.name for shard in intact], dict(same)
    with progress("indexing", len(unread)) as advance:
        for part in collection.in_parts(_passages(carried, unread, stamps, advance)):
            names.append(f"{os.urandom(8).hex()}.shard")
            write_shard(folder / names[-1], part, stamps)
    if not names:
        return False
    write_manifest(folder, KIND, FORMAT, release=__version__, shards=names)
    for file in folder.iterdir():
        ours = _SHARD.fullmatch(file.name) or file.name.startswith(".dokhae-")
        if ours and file.name not in names:
            with suppress(OSError):  # Windows keeps a file that a reader has open.
                file.unlink()
    read = len(stamps) - len(same)
    log.info(
        "%s: %d files read, %d unchanged, %d removed, %d unreadable",
        *(folder, read, len(same), len(before) - len(now), len(unread) - read),
    )
    return True


def _reusable(folder: Path) -> list[Shard]:
    """The shards of a whole index from this release. Another release may read files otherwise."""
    with suppress(InputError):
        if read_manifest(folder, KIND, FORMAT).get("release") == __version__:
            return open_shards(folder)
    return []


def _passages(
    carried: Iterable[Passage],
    files: list[str],
    stamps: dict[str, Stamp],
    advance: Callable[[float], None],
) -> Iterator[Passage]:
    yield from carried
    for file in files:
        stamp = take_stamp(file)
        if (document := read_or_report(file)) and stamp:
            stamps[file] = stamp
            yield from split_passages(document)
        advance(1)
