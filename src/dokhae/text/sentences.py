"""Sentence boundaries in Korean and English, by punctuation and layout. No model is loaded."""

import re
from collections.abc import Iterator

_BOUNDARY = re.compile(
    r"""
      [.?!。][)\]"'”’」』]{0,3}(?=\s)
    | (?:(?<=[다요])|(?<=\u1103\u1161)|(?<=\u110b\u116d))\.(?=[가-힣\u1100-\u1112“‘])  # no space
    | 。
    | \n
    """,
    re.VERBOSE,
)
# A full stop after an initial, a title, a list number or a part of a date ends nothing.
_ABBREVIATION = re.compile(
    r"(?:(?<![A-Za-z])(?:[A-Za-z]|Mr|Mrs|Ms|Dr|Prof|St|Jr|No|vs|Inc|Co|Ltd|Fig)"
    r"|(?:\n|\d\.)[ \t]*\d{1,2}|\n[ \t]*[가나다라마바사아자차카타파하])\Z"
)
_DATE_GOES_ON = re.compile(r"(?<=\d)\. ?\d{1,2}\.")
_NEW_ITEM = re.compile(r"[ \t]*(?:[\r\n#|*•·▪○●□■◦※①-⑳-]|\(?\w{1,2}[.)]\s|제\d+[조장절])")
_WRAPPED_WIDTH = 50  # in UTF-8 bytes, which weigh a syllable about as its width does


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Return the `(start, end)` of each sentence, heading or list item, without outer space."""
    spans = []
    start = 0
    for end in [*_ends(text), len(text)]:
        piece = text[start:end]
        if piece.strip():
            spans.append((end - len(piece.lstrip()), start + len(piece.rstrip())))
        start = end
    return spans


def sentence_around(text: str, start: int, end: int, reach: int = 600) -> tuple[int, int]:
    """The sentences that `text[start:end]` touches, up to `reach` characters to each side."""
    low = max(0, start - reach)
    nearby = ((a + low, b + low) for a, b in sentence_spans(text[low : end + reach]))
    touched = [(start, end), *((a, b) for a, b in nearby if a < end and b > start)]
    return min(a for a, _ in touched), max(b for _, b in touched)


def _ends(text: str) -> Iterator[int]:
    line_start = 0
    for match in _BOUNDARY.finditer(text):
        at = match.start()
        if match[0] == "\n":
            line = text[line_start:at].rstrip()
            line_start = at + 1
            wide = len(line.encode(errors="replace")) >= _WRAPPED_WIDTH
            if wide and line[-1] not in ";:|" and not _NEW_ITEM.match(text, at + 1):
                continue  # a hard-wrapped line
        elif match[0] == ".":
            before = text[at - 12 : at] if at > 12 else "\n" + text[:at]
            if _ABBREVIATION.search(before) or _DATE_GOES_ON.match(text, at):
                continue
        yield match.end()
