"""Rows from the `datasets` library: its objects, Parquet files, and datasets on the hub."""

import re
from pathlib import Path
from typing import Any

from dokhae.errors import InputError, require_extra
from dokhae.storage import StrPath

_KLUE = "klue/klue:mrc"
_SHORT_NAMES = {
    "squad_kor_v1": "KorQuAD/squad_kor_v1",
    "squad": "rajpurkar/squad",
    "squad_v2": "rajpurkar/squad_v2",
    **dict.fromkeys(("mrc", "klue", "klue/mrc", "klue:mrc"), _KLUE),
}
_NAME = re.compile(r"([\w-]+/[\w.-]+)(?::([\w.-]+))?")
_FILE_ENDING = re.compile(r"\.[A-Za-z]+$")


def is_table(source: object) -> bool:
    """Whether `source` is a `datasets` table, or a dict of them by split."""
    return hasattr(source, "column_names")


def needs_datasets(source: StrPath) -> bool:
    """A Parquet file, or a hub name. A mistyped path must not reach the hub."""
    path = Path(source)
    if path.exists():
        return path.suffix.lower() == ".parquet"
    name = path.as_posix().partition("@")[0]
    return name in _SHORT_NAMES or bool(
        _NAME.fullmatch(name) and not _FILE_ENDING.search(name) and not path.parent.exists()
    )


def open_table(source: StrPath, split: str) -> Any:
    """Load a Parquet file, or `owner/name[:config][@split]`."""
    found = Path(source).exists()
    purpose = f"reading {source}" if found else f"{source}: is no file here, and a hub dataset"
    require_extra("datasets", purpose)
    import datasets

    name, _, chosen = Path(source).as_posix().partition("@")
    repository, _, config = _SHORT_NAMES.get(name, name).partition(":")
    try:
        if found:
            from pyarrow import parquet

            return datasets.Dataset(parquet.read_table(source))
        return datasets.load_dataset(repository, config or None, split=chosen or split)
    except Exception as error:  # those of the hub, its HTTP client and Arrow have no common base
        cause = str(error).partition("\n")[0]
        raise InputError(f"{source}: cannot be loaded ({cause}); check the name") from None


def choose_split(table: Any, split: str) -> Any:
    if not isinstance(table, dict):
        return table
    if split not in table:
        raise InputError(f'the dataset has no "{split}" split; give one of {", ".join(table)}')
    return table[split]
