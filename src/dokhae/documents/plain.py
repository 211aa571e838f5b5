"""Headings, list items and paragraphs in text that marks them only by how its lines look."""

import re
from collections.abc import Iterator

from dokhae.documents.document import Block, Kind
from dokhae.text.normalize import nfc

# Highest first: the divisions of statutes, then the numbering of reports.
_HEADINGS = [
    r"제\s?\d+\s?[편부](?!\w)|부\s*칙(?!\w)|(?:PART|Part) \w+",
    r"제\s?\d+\s?장(?!\w)|(?:CHAPTER|Chapter) \w+|[Ⅰ-Ⅻ]|[IVX]{1,4}\.\s"
    r"|\[?(?:붙임|별[첨표지]|부록|참고(?=\s?\d))(?![가-힣])",
    r"제\s?\d+\s?절(?!\w)|(?:SECTION|Section) \d",
    r"제\s?\d+\s?관(?!\w)",
    r"제\s?\d+\s?조(?:의\s?\d+)?(?!\w)|(?:ARTICLE|Article) \d",
    r"\d{1,2}\.(?![\s\d]*\d[.\s])",
    r"\d{1,2}\.\d{1,2}\.?\s",
    r"\d{1,2}\.\d{1,2}\.\d{1,2}\.?\s",
    r"[□■\U000f02b1-\U000f02c4]",  # HWP has boxed numbers of its own.
    r"[<〈【\[][^\]>〉】]+[>〉】\]]$",
]
_HEADING = re.compile("|".join(f"({pattern})" for pattern in _HEADINGS))
_ITEM = re.compile(
    r"[-*+–—]\s|[§•·∙‣▪▫▶▷►○●◦◇◆□■※①-⑳➀-➉\uf000-\uf0ff]|[ㅇo❍]\s"
    r"|\(?(?:\d{1,2}|[a-z가나다라마바사아자차카타파하])\)|(?:\d{1,2}|[a-z가나라마바사])\.\s"
    r"|\d{1,2}(?:\.\d{1,2}){2,}\s"
)
_ARTICLE = re.compile(r"제\s?\d+\s?조(?:의\s?\d+)?\s?[(\s]")
_SENTENCE_END = re.compile(r"""[.!?。:;]["'”’)\]]*$""")
_LINE = re.compile(r"\S(?:[^\r\n\f]*\S)?")
_CONTENTS_ENTRY = re.compile(r"[.·…]{4}\s*(?:\d{1,3}|[ivx]{1,4})\s*$")
_NO_HEADING = re.compile(r": |.{12}다$|^[\W\d]*$")
_CONTENTS_TITLE = re.compile(r"목 *차|차 *례|(?:table of )?contents", re.IGNORECASE)
_LONGEST_HEADING = 50
_SHORTEST_WRAPPED = 30

# A heading told from its looks ranks below any that the format declares (levels 1 to 9).
GUESSED = 10
BRACKETED = GUESSED + len(_HEADINGS)
LOWEST = BRACKETED + 1


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-6:]) is not None


def could_be_heading(line: str) -> bool:
    """Whether a line is short, and is no sentence, date, or key with its value."""
    short = len(line) <= (2 if line.isascii() else 1) * _LONGEST_HEADING
    return short and not ends_sentence(line) and not _NO_HEADING.search(line)


def is_contents_title(line: str) -> bool:
    return _CONTENTS_TITLE.fullmatch(line) is not None


def is_contents_entry(line: str) -> bool:
    """Whether a line is a title led to a page number by dots."""
    return _CONTENTS_ENTRY.search(line[-20:]) is not None


def starts_item(line: str) -> bool:
    """Whether a line opens with a bullet, a list number or an article number."""
    opening = nfc(line[:24])
    return bool(_ITEM.match(opening) or _ARTICLE.match(opening))


def classify(line: str) -> tuple[Kind, int]:
    """Return the kind of a stripped line and, for a heading, its level."""
    opening = nfc(line[: 4 * _LONGEST_HEADING])
    if (match := _HEADING.match(opening)) and could_be_heading(opening):
        return "heading", GUESSED + (match.lastindex or 0)
    return ("item" if _ITEM.match(opening) else "paragraph"), 0


def emphasised(line: str) -> tuple[Kind, int]:
    """Classify a line set in bold: that makes a heading of a short one, even with no number."""
    kind, level = classify(line)
    return ("heading", LOWEST) if kind == "paragraph" and could_be_heading(line) else (kind, level)


def plain_blocks(text: str) -> Iterator[Block]:
    """Yield a block for each line, with hard-wrapped lines joined into one."""
    last, wrapped = None, False
    for match in _LINE.finditer(text):
        line, (start, end) = match[0], match.span()
        kind, level = classify(line)
        gap = text[last.end : start] if last else ""
        blank_before = max(gap.count("\n"), gap.count("\r")) != 1
        if last and wrapped and kind == "paragraph" and not (blank_before or starts_item(line)):
            last = Block(last.kind, last.start, end)
        else:
            if last:
                yield last
            if blank_before and kind == "paragraph" and _is_bare_heading(line):
                kind, level = "heading", LOWEST if last else 0
            last = Block(kind, start, end, level)
        wrapped = (
            last.kind != "heading"
            and not ends_sentence(line)
            and len(line := nfc(line)) >= _SHORTEST_WRAPPED
            and ":" not in line[:12]
        )
    if last:
        yield last


def _is_bare_heading(line: str) -> bool:
    """A short line after a blank one. Cut at the width of the page, a sentence would be longer."""
    line = nfc(line[: 4 * _LONGEST_HEADING])
    width = len(line) + sum(character > "\u1100" for character in line)
    return width <= _LONGEST_HEADING and could_be_heading(line) and not line.endswith(("다", ","))
