"""From a path to a `Document`. Each format's library is imported when such a file is first read."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from dokhae.documents import limits
from dokhae.documents.document import Document
from dokhae.documents.limits import Unreadable
from dokhae.errors import InputError
from dokhae.storage import MANIFEST, StrPath, listed
from dokhae.terminal import progress

log = logging.getLogger(__name__)

_MARKDOWN, _HTML, _DELIMITED = (".md", ".markdown"), (".html", ".htm", ".xhtml"), (".csv", ".tsv")
_BINARY = (".pdf", ".docx", ".hwp", ".hwpx")
_SUFFIXES = frozenset((".txt", ".text", ".rst", *_MARKDOWN, *_HTML, *_DELIMITED, *_BINARY))
_FORMATS = "text, Markdown, HTML, PDF, DOCX, HWP, HWPX or CSV"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_IMAGES = (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\0", b"MM\0*")
_PAGE = re.compile(r"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])", re.IGNORECASE)


def read_document(path: StrPath) -> Document:
    """Read a text, Markdown, HTML, PDF, DOCX, HWP, HWPX, CSV or TSV file.

    Raises `InputError`, naming the cause, for a file that is encrypted, damaged, empty, only
    images, or over a limit.
    """
    from dokhae.text.files import read_bytes  # Asking a string has no need of it.

    return replace(
        parse_document(read_bytes(path, limits.FILE_BYTES), path), source=os.fspath(path)
    )


def parse_document(data: bytes, path: StrPath) -> Document:
    """Read the bytes of a file or a pipe. Only Markdown and CSV need `path`'s suffix."""
    from dokhae.text.files import decode

    try:
        if not data:
            raise Unreadable("is empty; give a file that has text")
        document = _read_binary(data, path) or _read_text(decode(data, path), path)
        if not document.text.strip():
            raise Unreadable("has no text; if it holds only images, run it through OCR first")
    except Unreadable as cause:
        raise InputError(f"{path}: {cause}") from None
    return document


def read_documents(paths: StrPath | Iterable[StrPath]) -> list[Document]:
    """Read files, and the documents under folders.

    Among several, a file that cannot be read is logged as a warning and left out.
    """
    paths = listed(paths)
    if len(paths) == 1 and not Path(paths[0]).is_dir():
        return [read_document(paths[0])]
    files, documents = find_files(paths), []
    with progress("reading files", len(files)) as advance:
        for file in files:
            if document := read_or_report(file):
                documents.append(document)
            advance(1)
    if not documents:
        raise no_documents(paths)
    return documents


def _read_binary(data: bytes, path: StrPath) -> Document | None:
    """Go by the first bytes: an HWPX file named .hwp, and the like, are common."""
    suffix = Path(path).suffix.lower()
    if data.startswith(b"%PDF-") or (suffix == ".pdf" and b"%PDF-" in data[:1024]):
        from dokhae.documents.pdf import read_pdf

        return read_pdf(data, os.fspath(path))
    if data.startswith(b"PK\x03\x04"):
        from dokhae.documents.archives import open_archive
        from dokhae.documents.docx import read_docx

        with open_archive(data) as archive:
            if "word/document.xml" in archive.namelist():
                return read_docx(archive)
            if not any(name.startswith("Contents/section") for name in archive.namelist()):
                raise Unreadable(f"is an archive of another kind; save it as {_FORMATS}")
    if data.startswith((_OLE, b"PK\x03\x04")):
        from dokhae.documents.hwp import read_hwp

        return read_hwp(data, path)
    if data.startswith(b"HWP Document File V"):
        raise Unreadable("is in the HWP 3 format; save it as HWP 5 or HWPX")
    if data.startswith(_IMAGES):
        raise Unreadable("is an image; run it through OCR first")
    if suffix in _BINARY and not _PAGE.match(data[:1024].decode("latin-1")):
        raise Unreadable(
            f"is not a {suffix[1:].upper()} file, or is locked by DRM; save a plain copy"
        )
    return None


def _read_text(text: str, path: StrPath) -> Document:
    suffix = Path(path).suffix.lower()
    if suffix in _HTML or (suffix not in (".txt", *_MARKDOWN) and _PAGE.match(text)):
        from dokhae.documents.html import WebPage

        return WebPage(text).document
    if suffix in _MARKDOWN:
        from dokhae.documents.markdown import read_markdown

        return read_markdown(text)
    if suffix in _DELIMITED:
        from dokhae.documents.delimited import read_delimited

        return read_delimited(text, path)
    return Document(text)


def find_files(paths: Iterable[StrPath]) -> list[str]:
    """Return the named files, and the documents under the named folders, each once.

    Hidden files, an editor's lock files, links to folders and dokhae's own folders are passed over.
    """
    found: dict[str, str] = {}
    for path in (os.fspath(each) for each in paths):
        if not Path(path).exists():
            raise InputError(f"{path}: No such file or directory; check the path")
        files = list(_walk(path)) if Path(path).is_dir() else [path]
        for file in files:
            found.setdefault(os.path.abspath(file), file)  # noqa: PTH100
    return list(found.values())


def _walk(folder: str) -> Iterator[str]:
    def report(error: OSError) -> None:
        log.warning("%s: %s; skipped", error.filename, error.strerror)

    others = []
    for parent, folders, names in os.walk(folder, onerror=report):
        ours = MANIFEST in names
        folders[:] = [] if ours else sorted(name for name in folders if not name.startswith("."))
        for name in [] if ours else sorted(names):
            file = Path(parent, name)
            if name.startswith((".", "~$")):
                continue
            if file.suffix.lower() in _SUFFIXES and file.is_file():
                yield str(file)
            else:
                others.append(name)
    if others:
        log.warning("%s: skipped %d of other formats, such as %s", folder, len(others), others[0])


def read_or_report(file: StrPath) -> Document | None:
    """Read one file among many: if it cannot be read, say why and carry on."""
    try:
        return read_document(file)
    except InputError as error:
        log.warning("%s", error)
        return None


def no_documents(paths: Iterable[StrPath]) -> InputError:
    names = ", ".join(map(str, list(paths)[:3])) or "no path given"
    return InputError(f"{names}: no document could be read; give {_FORMATS} files")
