"""A stored index that never quotes what its files no longer say."""

import logging
import threading
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Self

from dokhae.documents.files import read_or_report
from dokhae.documents.passages import split_passages
from dokhae.errors import InputError
from dokhae.search.collection import MemoryPart, Part, Results, Searchable, in_parts, search_parts
from dokhae.search.shard import Shard
from dokhae.search.stamps import Stamp, take_stamp
from dokhae.search.store import open_shards, update
from dokhae.storage import StrPath, listed

log = logging.getLogger(__name__)

# Up to this many files are all checked at each question; of more, those that search finds.
_CHECK_ALL = 500
_MOST_CHANGED = 50


class Index(Searchable):
    """The passages of many files, searchable without reading them again. Threads may share one."""

    def __init__(self, folder: Path, shards: list[Shard]) -> None:
        self._folder, self._shards = folder, shards
        self._seen: dict[str, Stamp | None] = {}
        self._reread: dict[str, list[MemoryPart]] = {}
        self._lock = threading.Lock()

    @classmethod
    def build(cls, paths: StrPath | Iterable[StrPath], folder: StrPath) -> Self:
        """Index the files and folders at `paths` in `folder`, and open the result.

        Run again, it reads only new and changed files, and forgets those no longer at `paths`.
        A file that cannot be read is logged as a warning and left out.
        """
        update(listed(paths), folder)
        return cls.open(folder)

    @classmethod
    def open(cls, folder: StrPath) -> Self:
        """Open an index made by `build`. It is memory-mapped, so this is quick at any size."""
        return cls(Path(folder), open_shards(Path(folder)))

    def search(self, question: str, count: int) -> Results:
        """Return the best `count` passages, as their files have them now."""
        with self._lock:
            left = _MOST_CHANGED - self._refresh(self._watched, _MOST_CHANGED)
            while True:
                fresh = [part for each in self._reread.values() for part in each]
                dropped = (place for path in self._reread for place in self._places[path])
                parts: list[Part] = [*self._shards, *fresh]
                results = search_parts(parts, question, count, dropped, self._thesaurus)
                found = (
                    h.part.stamp_of(h.number) for h in results.hits if isinstance(h.part, Shard)
                )
                reread = (stamp for path in self._reread if (stamp := self._seen[path]))
                if not (changed := self._refresh([*found, *reread], left)):
                    return results
                left -= changed

    def __copy__(self) -> Self:
        """A view shares what is known of the files, so that it need not be found out again."""
        view = type(self)(self._folder, self._shards)
        vars(view).update(vars(self), _watched=self._watched)
        return view

    def _refresh(self, stamps: Iterable[Stamp], limit: int) -> int:
        """Read again, into memory, the files of `stamps` that have changed; return how many."""
        changed: dict[str, Stamp | None] = {}
        for stamp in stamps:
            known = self._seen.get(stamp.path, stamp)
            now = take_stamp(stamp.path, known)
            if (now and now.digest) == (known and known.digest):
                self._seen[stamp.path] = now
            else:
                changed[stamp.path] = now
        if len(changed) > limit:
            raise InputError(
                f"{self._folder}: over {_MOST_CHANGED} of its files have changed or moved; "
                "run dokhae index again"
            )
        for path, now in changed.items():
            event = "has changed, and is read afresh" if now else "is gone, and is left out"
            log.warning("%s: %s; run dokhae index to update %s", path, event, self._folder)
            document = read_or_report(path) if now else None
            self._seen[path] = now
            self._reread[path] = list(in_parts(split_passages(document))) if document else []
        return len(changed)

    @cached_property
    def _watched(self) -> list[Stamp]:
        if sum(shard.file_count for shard in self._shards) > _CHECK_ALL:
            return []
        return [stamp for shard in self._shards for stamp, _ in shard.files()]

    @cached_property
    def _places(self) -> dict[str, list[tuple[Part, slice]]]:
        places: dict[str, list[tuple[Part, slice]]] = {}
        for shard in self._shards:
            for stamp, numbers in shard.files():
                places.setdefault(stamp.path, []).append(
                    (shard, slice(numbers.start, numbers.stop))
                )
        return places
