"""Word files, with tracked changes accepted and automatic numbers written out.

Text boxes follow their paragraph and notes follow the body. Running headers, comments and the
table of contents are left out.
"""

import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element as Xml

from dokhae.documents.document import Document
from dokhae.documents.layout import Cell, Element, Paragraph, Table, lay_out
from dokhae.documents.limits import DAMAGED, NESTING, TOO_DEEP, Unreadable
from dokhae.documents.plain import emphasised, is_contents_entry

_SKIPPED = frozenset({"del", "moveFrom", "Fallback", "rt", "pPr", "rPr", "sdtPr", "txbxContent"})
_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_NUMERALS = {
    "ganada": "가나다라마바사아자차카타파하",
    "chosung": "ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ",
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "lowerLetter": "abcdefghijklmnopqrstuvwxyz",
    "upperLetter": "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
    "lowerRoman": ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii"],
    "upperRoman": ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII"],
}


def read_docx(archive: zipfile.ZipFile) -> Document:
    word = _Word(_part(archive, "styles"), _part(archive, "numbering"))
    parts = (_part(archive, name) for name in ("document", "footnotes", "endnotes"))
    return lay_out(element for part in parts for element in word.content(part))


def _part(archive: zipfile.ZipFile, name: str) -> Xml:
    """Parse one part, less its namespaces, which differ between the dialects of the format."""
    if f"word/{name}.xml" not in archive.namelist():
        return Xml(name)
    depth = 0
    try:
        with archive.open(f"word/{name}.xml") as stream:
            for event, node in ElementTree.iterparse(stream, ("start", "end")):
                depth += 1 if event == "start" else -1
                if depth > NESTING:
                    raise Unreadable(TOO_DEEP)
                if event == "end":
                    node.tag = node.tag.rpartition("}")[2]
                    if node.attrib:
                        node.attrib = {k.rpartition("}")[2]: v for k, v in node.attrib.items()}
    except (ElementTree.ParseError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise Unreadable(DAMAGED) from None
    root: Xml = node
    return root


def _value(node: Xml | None, path: str) -> str | None:
    """The value of a property: None if it is absent, and "" if it is only named."""
    found = None if node is None else node.find(path)
    return None if found is None else found.get("val", "")


def _number(value: str | None, default: int) -> int:
    return int(value) if value and value.isdecimal() and len(value) < 9 else default


def _is_on(node: Xml, path: str) -> bool:
    return _value(node, path) not in (None, "0", "false", "off")


def _find(node: Xml, *tags: str) -> Iterator[Xml]:
    """Yield the outermost of `tags` below `node`, through content controls and insertions."""
    for child in node:
        if child.tag in tags:
            yield child
        elif child.tag not in _SKIPPED:
            yield from _find(child, *tags)


class _Word:
    def __init__(self, styles: Xml, numbering: Xml) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iter("style")}
        self._lists = {n.get("abstractNumId"): n for n in numbering.iter("abstractNum")}
        self._instances = {n.get("numId"): n for n in numbering.iter("num")}
        self._counters: dict[str | None, dict[int, int]] = {}
        self._begun: set[str | None] = set()

    def content(self, parent: Xml) -> Iterator[Element]:
        for node in _find(parent, "p", "tbl"):
            if node.tag == "tbl":
                yield self._table(node)
                continue
            yield from self._paragraph(node)
            for box in _find(node, "txbxContent"):
                yield from self.content(box)

    def _inherited(self, node: Xml, path: str) -> str | None:
        """A paragraph's property, or else that of its style or the styles this is based on."""
        value, style = _value(node, path), self._styles.get(_value(node, "pPr/pStyle"))
        for _ in range(20):
            if value is not None or style is None:
                break
            value, style = _value(style, path), self._styles.get(_value(style, "basedOn"))
        return value

    def _paragraph(self, node: Xml) -> Iterator[Paragraph]:
        runs = [
            (
                "".join(
                    part.text or _CHARACTERS.get(part.tag, "")
                    for part in _find(run, "t", *_CHARACTERS)
                ),
                _is_on(run, "rPr/b"),
            )
            for run in _find(node, "r")
            if not _is_on(run, "rPr/vanish")
        ]
        text = "".join(words for words, _ in runs)
        style = (self._inherited(node, "name") or _value(node, "pPr/pStyle") or "").lower()
        if not text.strip() or style.startswith("toc") or is_contents_entry(text):
            return
        label = self._label(node)
        text = f"{label} {text}".strip()
        named = re.fullmatch(r"heading ?([1-9])", style)
        level = int(named[1]) if named else _number(self._inherited(node, "pPr/outlineLvl"), 9) + 1
        if style == "title" or (level <= 9 and len(text) <= 100):
            yield Paragraph(text, "heading", 0 if style == "title" else level)
        elif all(bold for words, bold in runs if words.strip()):
            yield Paragraph(text, *emphasised(text))
        else:
            yield Paragraph(text, "item" if label == "•" else None)

    def _label(self, node: Xml) -> str:
        """Count a numbered paragraph, and return its number as Word shows it: 제3조, 2.1, 가."""
        name = self._inherited(node, "pPr/numPr/numId")
        depth = _number(self._inherited(node, "pPr/numPr/ilvl"), 0)
        key = _value(self._instances.get(name), "abstractNumId")
        if name not in self._instances or key not in self._lists:
            return ""
        instance = self._instances[name]
        levels = {
            _number(level.get("ilvl"), 0): level
            for level in (*self._lists[key].iter("lvl"), *instance.iter("lvl"))
        }
        if _value(levels.get(depth), "numFmt") == "bullet":
            return "•"
        counters = self._counters.setdefault(key, {})
        restart = _value(instance, f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and name not in self._begun:
            counters[depth] = _number(restart, 1) - 1
        self._begun.add(name)

        def first(at: int) -> int:
            return _number(_value(levels.get(at), "start"), 1)

        def numeral(match: re.Match[str]) -> str:
            at = int(match[1]) - 1
            count = counters.get(at, first(at))
            numerals = _NUMERALS.get(_value(levels.get(at), "numFmt") or "", ())
            return numerals[count - 1] if 0 < count <= len(numerals) else str(count)

        counters[depth] = counters.get(depth, first(depth) - 1) + 1
        self._counters[key] = counters = {at: n for at, n in counters.items() if at <= depth}
        return re.sub(r"%([1-9])", numeral, _value(levels.get(depth), "lvlText") or "")

    def _table(self, node: Xml) -> Table:
        cells: list[Cell] = []
        above: dict[int, Cell] = {}
        for row, line in enumerate(_find(node, "tr")):
            if line.find("trPr/del") is not None:
                continue
            column = _number(_value(line, "trPr/gridBefore"), 0)
            for part in _find(line, "tc"):
                columns = max(_number(_value(part, "tcPr/gridSpan"), 1), 1)
                if _value(part, "tcPr/vMerge") in ("", "continue") and column in above:
                    above[column].rows = row - above[column].row + 1
                else:
                    header = _is_on(line, "trPr/tblHeader")
                    above[column] = Cell(list(self.content(part)), row, column, 1, columns, header)
                    cells.append(above[column])
                column += columns
        return Table(cells)
