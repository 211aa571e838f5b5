"""HTML as a tree whose text remembers where it stood in the source.

The standard library's tokenizer gives those positions; this adds the end tags that HTML lets
authors leave out. Misplaced text stays where it was written, so the tree keeps the source's order.
"""

import re
from collections.abc import Iterator, Set
from dataclasses import dataclass, field
from html import unescape
from html.parser import HTMLParser
from itertools import accumulate
from typing import NamedTuple

from dokhae.documents.limits import NESTING, TOO_DEEP, Unreadable

BLOCKS = {
    "address", "article", "aside", "blockquote", "body", "caption", "center", "dd", "details",
    "dialog", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "h1", "h2",
    "h3", "h4", "h5", "h6", "header", "hr", "li", "main", "nav", "ol", "p", "pre", "section",
    "summary", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_VOID = {
    "area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "param", "source",
    "track", "wbr",
}  # fmt: skip
# Often left unclosed, and of no meaning to a reader of text.
_IGNORED = {
    "b", "big", "em", "font", "i", "nobr", "o:p", "small", "strong", "tt", "u",
}  # fmt: skip
_CELLS = frozenset({"td", "th", "caption"})
_SCOPE = _CELLS | {"table"}
# A start tag -> the open elements that it ends, and those beyond which it does not look.
_IMPLIED: dict[str, tuple[Set[str], Set[str]]] = {
    **dict.fromkeys(BLOCKS, (frozenset({"p"}), BLOCKS)),
    "a": ({"a"}, BLOCKS),
    "option": ({"option"}, {"select"}),
    "li": ({"li"}, _SCOPE | {"ul", "ol"}),
    **dict.fromkeys(("dt", "dd"), ({"dt", "dd"}, _SCOPE | {"dl"})),
    **dict.fromkeys(("td", "th"), (_CELLS, {"table"})),
    "tr": (_CELLS | {"tr"}, {"table"}),
    **dict.fromkeys(("thead", "tbody", "tfoot"), (_CELLS | {"tr", "thead", "tbody"}, {"table"})),
}
_TABLE_PARTS = _CELLS | {"tr", "thead", "tbody", "tfoot"}
_REFERENCE = re.compile(r"&(?:#\d+|#[xX][0-9a-fA-F]+|\w{1,32});?")


class Text(NamedTuple):
    text: str
    start: int


@dataclass(slots=True)
class Node:
    tag: str
    attributes: dict[str, str | None]
    start: int = 0
    end: int = 0
    children: "list[Node | Text]" = field(default_factory=list)

    def get(self, name: str) -> str:
        return self.attributes.get(name) or ""

    def nodes(self) -> "Iterator[Node]":
        """Every element below this one, in the source's order."""
        stack = self.children[::-1]
        while stack:
            node = stack.pop()
            if isinstance(node, Node):
                yield node
                stack += node.children[::-1]

    def text(self) -> str:
        return "".join(c.text if isinstance(c, Text) else c.text() for c in self.children)


def parse(html: str) -> Node:
    builder = _Builder(html)
    # An unfinished tag or comment at the end is dropped, as browsers do. Closing the parser
    # would instead search it again from every "<", in quadratic time.
    builder.feed(html + "<br>")
    return builder.open[0]


def character_spans(html: str, text: Text) -> Iterator[tuple[int, int]]:
    """Where each character of `text` that is not white space stands in `html`."""
    at, done = text.start, 0
    while done < len(text.text):
        reference = _REFERENCE.match(html, at) if html[at] == "&" else None
        written = reference[0] if reference else html[at]
        characters = unescape(written)
        if characters == written:
            written = characters = html[at]
        yield from ((at, at + len(written)) for c in characters if not c.isspace())
        at, done = at + len(written), done + len(characters)


class _Builder(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.open = [Node("", {}, 0, len(html))]
        self._html = html
        self._lines = [0, 0, *accumulate(len(line) + 1 for line in html.split("\n"))]

    def _position(self) -> int:
        line, column = self.getpos()
        return self._lines[line] + column

    def _close_from(self, depth: int, end: int) -> None:
        for node in self.open[depth:]:
            node.end = end
        del self.open[depth:]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _IGNORED and not attrs:
            return
        start = self._position()
        ended, bounds = _IMPLIED.get(tag, ((), ()))
        for depth in range(len(self.open) - 1, 0, -1) if ended else ():
            if self.open[depth].tag in ended:
                self._close_from(depth, start)
            elif self.open[depth].tag in bounds:
                break
        if (tag in _IGNORED or tag == "span") and len(self.open) > NESTING // 2:
            return
        node = Node(tag, dict(attrs), start, len(self._html))
        self.open[-1].children.append(node)
        if tag not in _VOID:
            self.open.append(node)
        if len(self.open) > NESTING:
            raise Unreadable(TOO_DEEP)

    def handle_endtag(self, tag: str) -> None:
        bounds = () if tag == "table" else ("table",) if tag in _TABLE_PARTS else _SCOPE
        for depth in range(len(self.open) - 1, 0, -1):
            if self.open[depth].tag == tag:
                self._close_from(depth, self._html.find(">", self._position()) + 1)
                return
            if self.open[depth].tag in (bounds if tag in BLOCKS else BLOCKS):
                return

    def handle_data(self, data: str) -> None:
        self.open[-1].children.append(Text(data, self._position()))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """Take <![...> for a comment, as browsers do. The inherited method can raise."""
        end = self.rawdata.find(">", i)
        return end if end < 0 else end + 1
