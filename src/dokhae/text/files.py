"""Bytes to text, for the encodings in which Korean and English files are saved."""

import json
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from dokhae.errors import InputError
from dokhae.storage import StrPath


def decode(data: bytes, name: StrPath) -> str:
    """Decode UTF-8, UTF-16 with a BOM, or CP949. Only the BOM is removed; line ends stay."""
    # Without the isolation, short CP949 passes for other encodings. Without the threshold,
    # valid text with many symbols is rejected as noise.
    match = from_bytes(
        data, cp_isolation=["utf_8", "utf_16", "cp949"], threshold=1e9, preemptive_behaviour=False
    ).best()
    if match is None or "\0" in str(match):
        raise InputError(
            f"{name}: is not UTF-8, UTF-16 or CP949 text, or is truncated; give whole UTF-8 text"
        )
    return str(match)


def read_bytes(path: StrPath, limit: int) -> bytes:
    """Read a file or a pipe of at most `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            data = b"" if Path(path).stat().st_size > limit else file.read(limit + 1)
            if max(len(data), Path(path).stat().st_size) > limit:
                raise InputError(f"{path}: is over the limit of {limit >> 20:,} MiB; split it")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}; check the path") from None
    return data


def read_text(path: StrPath, limit: int = 1 << 30) -> str:
    """Read a whole text file of at most `limit` bytes."""
    return decode(read_bytes(path, limit), path)


def parse_json(text: str, name: StrPath, line: int = 1) -> Any:
    """Parse JSON that begins at `line` of the file `name`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name}: line {line + error.lineno - 1}, column {error.colno} is not valid JSON "
            f"({error.msg}); mend it, or save the file again"
        ) from None
    except (RecursionError, ValueError):
        raise InputError(f"{name}: its JSON is nested too deeply or has a huge number") from None
