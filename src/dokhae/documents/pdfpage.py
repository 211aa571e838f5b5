"""What is drawn on one PDF page: lines of words, and the rules that may frame a table."""

import ctypes
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

# PDFium ends a line with \x02 in place of both the hyphen that splits a word and the line end.
_LINE = re.compile(r"[^\r\n\x02]+\x02?")
_WORD = re.compile(r"[^\s\0\ufffe]+")
# Word sets Latin letters and digits a little apart from Hangul, which PDFium takes for a space.
_SUFFIX = re.compile(
    r"(?:[은는이가을를의에와과로도]|에[서는]|으로|부터|까지|이?다)\W*$"
    r"|(?<=\d )(?:[년월일명개회원장절조항호자세건차]|시간|퍼센트)"
)
_NOTE_MARK = re.compile(r"\d{1,3}\)?|[*†‡]+")
_TRAILING_MARK = re.compile(rf"(?<=[가-힣.,”\"])(?:{_NOTE_MARK.pattern})$")
_THICKEST_RULE = 3.0


class Box(NamedTuple):
    """In points, with y growing down the page."""

    left: float
    top: float
    right: float
    bottom: float


class Word(NamedTuple):
    text: str
    box: Box
    gap: str
    """What separates it from the word before."""


@dataclass(slots=True)
class Line:
    words: list[Word]
    size: float
    bold: bool
    spaced: bool
    """Whether the file itself has a space at the end."""

    @property
    def text(self) -> str:
        return "".join(word.gap + word.text for word in self.words).lstrip()

    @property
    def box(self) -> Box:
        first, last = self.words[0].box, self.words[-1].box
        return Box(first.left, last.top, last.right, last.bottom)


def page_lines(page: Any) -> list[Line]:
    """Return the lines in the order in which they are drawn, which follows columns."""
    lines: list[Line] = []
    for line in _drawn_lines(page):
        # PDFium may end a line at raised or lowered type.
        box, last = line.box, lines[-1].box if lines else None
        beside = last and last.top < box.bottom and box.top < last.bottom
        if not (last and beside and -2 < box.left - last.right < 1.5 * lines[-1].size):
            lines.append(line)
        elif line.size > 0.8 * lines[-1].size or not _NOTE_MARK.fullmatch(line.text):
            gap = " " if box.left - last.right > 0.15 * lines[-1].size else ""
            lines[-1].words += [line.words[0]._replace(gap=gap), *line.words[1:]]
            lines[-1].spaced = line.spaced
    return lines


def _drawn_lines(page: Any) -> Iterator[Line]:
    text_page = page.get_textpage()
    handle, rectangle, matrix = text_page.raw, pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    codes = (pdfium.FPDFText_GetUnicode(handle, n) for n in range(text_page.count_chars()))
    text = "".join(chr(code) if code <= 0x10FFFF else "\0" for code in codes)
    turn = page.get_rotation()

    def box(first: int, last: int) -> Box:
        corners = []
        for n in (first, last):
            pdfium.FPDFText_GetLooseCharBox(handle, n, rectangle)
            corners += [(rectangle.left, rectangle.top), (rectangle.right, rectangle.bottom)]
        return _around(corners, turn)

    def size(n: int) -> float:
        pdfium.FPDFText_GetMatrix(handle, n, matrix)
        return float(pdfium.FPDFText_GetFontSize(handle, n) * math.hypot(matrix.c, matrix.d))

    def is_bold(n: int) -> bool:
        name = ctypes.create_string_buffer(128)
        pdfium.FPDFText_GetFontInfo(handle, n, name, len(name), None)
        return b"bold" in name.value.lower()

    for line in _LINE.finditer(text):
        matches = list(_WORD.finditer(text, *line.span()))
        if not matches:
            continue
        body = size(max(matches, key=lambda match: len(match[0])).start())
        words: list[Word] = []
        for match in matches:
            start, end = match.span()
            # A footnote mark is a number in small type, hard against the end of a word.
            mark = _TRAILING_MARK.search(text, start + 1, end)
            if mark and size(mark.start()) < 0.8 * body:
                end = mark.start()
            word = text[start:end]
            here = box(start, end - 1)
            if words and _NOTE_MARK.fullmatch(word) and size(start) < 0.8 * body:
                continue
            glued = (
                words
                and here.left - words[-1].box.right < 0.75 * body
                and pdfium.FPDFText_IsGenerated(handle, start - 1) == 1
                and _is_one_word(words[-1].text, text, start, end)
            )
            word = word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            words.append(Word(word, here, "" if glued else " "))
        bold = is_bold(matches[0].start()) and is_bold(matches[-1].end() - 1)
        yield Line(words, round(body, 1), bold, line[0].endswith(" "))


def _is_one_word(before: str, text: str, start: int, end: int) -> bool:
    if before == "제":
        return text[start].isdigit()
    suffix = _SUFFIX.match(text[start - 2 : end], 2)
    return before[-1].isascii() and before[-1].isalnum() and suffix is not None


def page_rules(page: Any) -> Iterator[Box]:
    """Yield the level and upright lines, whether stroked or filled as thin rectangles."""
    x, y, fill, stroke = ctypes.c_float(), ctypes.c_float(), ctypes.c_int(), ctypes.c_int()
    turn = page.get_rotation()
    for path in page.get_objects(filter=[pdfium.FPDF_PAGEOBJ_PATH], max_depth=4):
        matrix, outer = path.get_matrix(), path.container
        while outer is not None:
            matrix, outer = matrix.multiply(outer.get_matrix()), outer.container
        figures: list[list[tuple[float, float]]] = []
        for n in range(pdfium.FPDFPath_CountSegments(path.raw)):
            segment = pdfium.FPDFPath_GetPathSegment(path.raw, n)
            pdfium.FPDFPathSegment_GetPoint(segment, x, y)
            if not figures or pdfium.FPDFPathSegment_GetType(segment) != pdfium.FPDF_SEGMENT_LINETO:
                figures.append([])
            figures[-1].append(matrix.on_point(x.value, y.value))
        pdfium.FPDFPath_GetDrawMode(path.raw, fill, stroke)
        for points in figures:
            strokes = list(pairwise(points)) if stroke.value else [points]
            for box in (_around(list(ends), turn) for ends in strokes):
                thickness, length = sorted((box.right - box.left, box.bottom - box.top))
                if thickness <= _THICKEST_RULE < length:
                    yield box


def _around(points: list[tuple[float, float]], turn: int) -> Box:
    """The box round points of a page that is shown turned clockwise by `turn` degrees."""
    xs, ys = [x for x, _ in points], [-y for _, y in points]
    for _ in range(turn // 90):
        xs, ys = [-y for y in ys], xs
    return Box(min(xs), min(ys), max(xs), max(ys))
