"""HWP 5 and HWPX, through dochan, which keeps merged cells, nested tables and notes apart."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dochan import Dochan

from dokhae.documents.document import Document
from dokhae.documents.layout import Cell, Element, Paragraph, Table, lay_out, with_title
from dokhae.documents.limits import DAMAGED, ENCRYPTED, Unreadable
from dokhae.documents.plain import classify, could_be_heading, is_contents_entry
from dokhae.storage import StrPath

log = logging.getLogger(__name__)
_BOOKMARK = re.compile(r"\[bookmark: .*\] ")
_OVER_A_LIMIT = re.compile("한도|초과|상한|limit|exceed|too large|too deep")
_PAGE_NUMBER = re.compile(r"\t ?\d{1,3}\s?$")


def read_hwp(data: bytes, path: StrPath) -> Document:
    """`path` only names the file: an upload's name must not be opened."""
    with TemporaryDirectory(prefix="dokhae-") as folder:  # the library opens only files
        (copy := Path(folder, "copy")).write_bytes(data)
        parsed = _parse(os.fspath(copy))
    # The library reports in Korean, and reads on: without this check, part would pass for all.
    if errors := " ".join(error for error in parsed.errors if error.startswith("ERR")):
        if re.search("암호|DRM|encrypt", errors):
            raise Unreadable(ENCRYPTED)
        if _OVER_A_LIMIT.search(errors) and "CFBError" not in errors:
            raise Unreadable("is over a limit on unpacked size, cells or nesting; split it")
        raise Unreadable(DAMAGED)
    if any("손상" in warning for warning in parsed.errors):
        log.warning("%s: is damaged, and may have been read only in part; save it again", path)
    notes: list[Any] = []
    body = [e for section in parsed.sections for e in _content(section.elements, notes)]
    return lay_out(with_title([*body, *_content(notes, [])]))


def _parse(file: str) -> Any:
    try:
        return Dochan(file, revision_mode="final").doc
    except ValueError:
        # Only HWP and HWPX have a final revision. Parse it anyway, to learn what it is.
        parsed = Dochan(file).doc
        if parsed.source_format in ("doc", "xls", "ppt") and not parsed.errors:
            raise Unreadable("is in an old Office format; save it as DOCX, PDF or CSV") from None
        return parsed


def _content(parts: Iterable[Any], notes: list[Any]) -> Iterator[Element]:
    """Yield paragraphs and tables; put the text of footnotes and endnotes in `notes`."""
    for part in parts:
        if hasattr(part, "rows"):
            cells = [
                Cell(list(_content(cell.paragraphs, notes)), r, c, cell.row_span, cell.col_span)
                for r, row in enumerate(part.rows)
                for c, cell in enumerate(row)
                if not cell.is_merged_away
            ]
            yield Table(cells, list(_content(part.caption, notes)))
        elif hasattr(part, "runs"):
            runs = (run for run in part.runs if not (run.note_ref or _BOOKMARK.fullmatch(run.text)))
            text = "".join(run.text for run in runs)
            numbered = classify(text.strip())[0] == "heading"
            heading = numbered or (part.heading_level and could_be_heading(text.strip()))
            if is_contents_entry(text) or (heading and _PAGE_NUMBER.search(text)):
                continue
            # The library also takes large type for a heading; numbering ranks those better.
            if heading and not numbered:
                yield Paragraph(text, "heading", part.heading_level)
            else:
                yield Paragraph(text)
        elif getattr(part, "type", None) in ("footnote", "endnote"):
            notes += part.paragraphs
        else:
            yield from _content(getattr(part, "caption", ()), notes)
