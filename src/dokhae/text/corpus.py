"""Corpora as a stream of texts: plain text or JSON Lines, compressed or not, files or folders."""

import bz2
import codecs
import gzip
import json
import logging
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from pathlib import Path
from typing import Any, BinaryIO

from dokhae.errors import InputError
from dokhae.storage import StrPath, listed
from dokhae.text.files import decode
from dokhae.text.normalize import nfc

log = logging.getLogger(__name__)

BLOCK_BYTES = 1 << 20
MAX_RECORD_BYTES = 1 << 28
_OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_JSON = (".jsonl", ".ndjson", ".json")
_IN_FOLDERS = ("", ".txt", ".text", ".md", ".tokens", ".jsonl", ".ndjson")


def corpus_files(paths: StrPath | Iterable[StrPath]) -> list[Path]:
    """Return the named files, and the text and JSON Lines files under the named folders."""
    files = []
    for path in map(Path, listed(paths)):
        if path.is_dir():
            files += _folder_files(path)
        elif path.is_file():
            files.append(path)
        else:
            cause = "is not an ordinary file" if path.exists() else "does not exist"
            raise InputError(f"{path}: {cause}; name a text or JSON Lines file, or a folder")
    if not files:
        raise InputError("no corpus given; name a text or JSON Lines file, or a folder")
    return files


def read_corpus(paths: StrPath | Iterable[StrPath]) -> Iterator[str]:
    """Yield, in NFC, each line of a text file and the "text" of each JSON Lines record.

    Blank texts are left out. A line of plain text longer than `BLOCK_BYTES` comes in parts,
    cut at spaces, so that memory is bounded by the block or the longest record.
    """
    files, empty = corpus_files(paths), True
    for file in files:
        for _, text in _texts(file):
            if text and not text.isspace():
                empty = False
                yield nfc(text)
    if empty:
        raise InputError(f"{files[0]}: the corpus holds no text; give one with some")


def is_packed(path: Path) -> bool:
    """Whether a file is compressed or JSON Lines, and so is a corpus rather than a document."""
    return path.suffix.lower() in _OPENERS or _suffix(path) in _JSON


def read_articles(path: Path) -> Iterator[tuple[str, str]]:
    """`read_corpus` of one file, with each record's "title", or "" if it has none."""
    for title, text in _texts(path):
        yield nfc(title), nfc(text)


def read_lines(file: BinaryIO, name: StrPath, cut: bool = False) -> Iterator[str]:
    """Yield every line as it is, less its line end. `cut` lets very long ones come in parts."""
    for block in _blocks(_byte_stream(file, name), name, cut):
        text = decode(block, name)
        # Not splitlines: U+2028 and its like may stand inside a JSON string.
        if "\r" in text:
            text = text.replace("\r\n", "\n").replace("\r", "\n")
        yield from text.removesuffix("\n").split("\n")


def _suffix(path: Path) -> str:
    """Return the suffix that names the content: ".jsonl" for "a.JSONL.gz"."""
    return (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()


def _folder_files(folder: Path) -> list[Path]:
    files, skipped = [], []
    for path in sorted(folder.rglob("*")):
        if path.is_file() and not any(p.startswith(".") for p in path.relative_to(folder).parts):
            # A bare .json is a tokenizer or a dataset more often than a corpus; .json.gz is not.
            packed_json = _suffix(path) == ".json" and path.suffix.lower() in _OPENERS
            if packed_json or _suffix(path) in _IN_FOLDERS:
                files.append(path)
            else:
                skipped.append(path)
    if not files:
        raise InputError(f"{folder}: holds no .txt or .jsonl files; name the corpus files")
    if skipped:
        log.warning(
            "%s: skipped %d not named as text or JSON Lines, such as %s",
            *(folder, len(skipped), skipped[0].name),
        )
    return files


def _texts(path: Path) -> Iterator[tuple[str, str]]:
    try:
        with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
            records = _suffix(path) in _JSON or (not _suffix(path) and file.peek(2)[:2] == b'{"')
            lines = read_lines(file, path, cut=not records)
            yield from _records(lines, path) if records else zip(repeat(""), lines)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path}: cannot read ({cause}); check that the file is whole") from None


def _byte_stream(file: BinaryIO, name: StrPath) -> Iterator[bytes]:
    """Yield the bytes, with UTF-16 as UTF-8: there, a line-end byte may be half a character."""
    head = file.read(BLOCK_BYTES)
    blocks = chain([head], iter(lambda: file.read(BLOCK_BYTES), b""))
    if head[:2] not in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        yield from blocks
        return
    try:
        yield from map(str.encode, codecs.iterdecode(blocks, "utf-16"))
    except UnicodeError:
        raise InputError(f"{name}: is broken UTF-16; save it as UTF-8") from None


def _blocks(stream: Iterable[bytes], path: StrPath, cut_lines: bool) -> Iterator[bytes]:
    """Yield blocks that end with a line or, if `cut_lines`, with a word of a very long one."""
    held = bytearray()
    for block in stream:
        # A final CR waits for the LF that may follow it.
        end = block.rfind(b"\n") + 1 or block.rfind(b"\r", 0, -1) + 1
        if not end and cut_lines and len(held) + len(block) > BLOCK_BYTES:
            end = block.rfind(b" ") + 1
        if end:
            yield bytes(held) + block[:end]
            held.clear()
        held += block[end:]
        if len(held) > MAX_RECORD_BYTES:
            raise InputError(f"{path}: has a line over {MAX_RECORD_BYTES >> 20} MiB; split it")
    if held:
        yield bytes(held)


def _records(lines: Iterable[str], path: Path) -> Iterator[tuple[str, str]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            raise InputError(
                f'{path}: line {number} is not JSON; expected one {{"text": "..."}} a line'
            ) from None
        fields = record if isinstance(record, dict) else {"text": record}
        fields = {key.strip().lower(): value for key, value in reversed(fields.items())}
        if not isinstance(fields.get("text"), str):
            raise InputError(
                f'{path}: line {number} has no "text" string; expected one {{"text": "..."}} a line'
            )
        yield _whole(str(fields.get("title") or "")), _whole(fields["text"])


def _whole(text: str) -> str:
    """Crawled text holds halves of emoji, as escapes that no encoding can write."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
