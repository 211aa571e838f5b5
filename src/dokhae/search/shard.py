"""One file of a stored index: some passages, their postings, and the stamps of their files.

Format 1 is nine little-endian uint64, a magic number and the length of each array in `_ARRAYS`,
then those arrays, each padded to 8 bytes. `records` holds UTF-8 JSON, cut at `bounds`: a record
for each passage, then one for each file. File `n` has the passages `firsts[n]:firsts[n + 1]`.
"""

import json
import mmap
from collections.abc import Iterator, Mapping
from itertools import accumulate, groupby
from pathlib import Path
from typing import Any

import numpy as np

from dokhae.documents.passage import Passage, Piece
from dokhae.errors import InputError
from dokhae.search.bm25 import Postings
from dokhae.search.collection import MemoryPart
from dokhae.search.stamps import Stamp
from dokhae.storage import replacing

_MAGIC = int.from_bytes(b"dokhae\0\1", "little")
_ARRAYS = {
    "keys": "<u4",
    "starts": "<u4",
    "passages": "<u4",
    "counts": "u1",
    "lengths": "<u4",
    "firsts": "<u4",
    "bounds": "<u8",
    "records": "u1",
}
_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def write_shard(path: Path, part: MemoryPart, stamps: Mapping[Any, Stamp]) -> None:
    """Store `part`. `stamps` has the stamp of each passage's source."""
    files = [
        (stamps[source], len(list(run))) for source, run in groupby(p.source for p in part.passages)
    ]
    values = [
        *(
            (p.head, p.rows, [piece.shown if piece.start is None else piece for piece in p.pieces])
            for p in part.passages
        ),
        *(stamp for stamp, _ in files),
    ]
    records = [_encode(value).encode("utf-8", "surrogatepass") for value in values]
    contents = {
        **vars(part.postings),
        "firsts": [0, *accumulate(count for _, count in files)],
        "bounds": [0, *accumulate(map(len, records))],
        "records": np.frombuffer(b"".join(records), np.uint8),
    }
    arrays = [np.asarray(contents[name], kind) for name, kind in _ARRAYS.items()]
    with replacing(path) as temporary, temporary.open("wb") as file:
        for array in (np.array([_MAGIC, *map(len, arrays)], "<u8"), *arrays):
            file.write(array.tobytes() + bytes(-array.nbytes % 8))


class Shard:
    """A stored part. Opening it reads nothing: pages are loaded as a search touches them."""

    def __init__(self, path: Path) -> None:
        self.path = path
        arrays: dict[str, Any] = {}
        try:
            with path.open("rb") as file:
                data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            magic, *lengths = np.frombuffer(data, "<u8", 1 + len(_ARRAYS)).tolist()
            at = 8 * (1 + len(_ARRAYS))
            for (name, kind), length in zip(_ARRAYS.items(), lengths, strict=True):
                arrays[name] = np.frombuffer(data, kind, length, at)
                at += arrays[name].nbytes + -arrays[name].nbytes % 8
        except (FileNotFoundError, ValueError, OverflowError):
            raise self._damaged() from None
        if magic != _MAGIC or at != len(data):
            raise self._damaged()
        self._firsts, self._bounds = arrays.pop("firsts"), arrays.pop("bounds")
        self._records = arrays.pop("records")
        self.postings = Postings(**arrays)
        self.size = len(data)
        self.file_count = len(self._firsts) - 1

    def passage(self, number: int) -> Passage:
        head, rows, pieces = self._record(number)
        pieces = tuple(Piece(p) if isinstance(p, str) else Piece(*p) for p in pieces)
        return Passage(pieces, self.stamp_of(number).path, head, rows)

    def stamp_of(self, number: int) -> Stamp:
        """The stamp of the file that passage `number` came from."""
        file = int(self._firsts.searchsorted(number, "right")) - 1
        return Stamp(*self._record(len(self.postings.lengths) + file))

    def files(self) -> Iterator[tuple[Stamp, range]]:
        """Each file's stamp, and the numbers of its passages."""
        firsts = self._firsts.tolist()
        for n in range(self.file_count):
            yield Stamp(*self._record(firsts[-1] + n)), range(firsts[n], firsts[n + 1])

    def _record(self, number: int) -> Any:
        try:
            data = self._records[self._bounds[number] : self._bounds[number + 1]].tobytes()
            return json.loads(data.decode("utf-8", "surrogatepass"))
        except (ValueError, IndexError):
            raise self._damaged() from None

    def _damaged(self) -> InputError:
        return InputError(
            f"{self.path}: is missing or damaged; delete the index and run dokhae index again"
        )
