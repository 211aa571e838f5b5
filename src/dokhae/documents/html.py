"""Web pages: the content without menus, scripts and footnote marks, and a map to the source."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property

from dokhae.documents.document import Kind, Span
from dokhae.documents.htmltree import BLOCKS, Node, Text, character_spans, parse
from dokhae.documents.layout import Cell, Element, Paragraph, Table, lay_out
from dokhae.documents.limits import TABLE_CELLS, TOO_MANY_CELLS, Unreadable

_NEVER = {
    "annotation", "button", "canvas", "iframe", "nav", "noscript", "object", "rp", "rt", "script",
    "select", "style", "svg", "template", "textarea", "title",
}  # fmt: skip
_ROLES = {
    "banner", "doc-backlink", "doc-noteref", "menu", "menubar", "navigation", "search",
}  # fmt: skip
_FURNITURE = re.compile(
    r"(?<!\S)(?:navbox|catlinks|printfooter|noprint|sortkey|mw-editsection|mw-cite-backlink"
    r"|mw-jump-link|mw-indicators|footnote-ref|footnote-back(?:ref)?|headerlink|ambox"
    r"|mw-portlet|hatnote|mw-revision)(?!\S)"
)
# These names are as likely on a restaurant's menu, so they count only when it is mostly links.
_MENU = re.compile(
    r"(?<![a-z])(?:(?:top|sub|main|side|site)?(?:menu|nav)(?:bar|igation)?|[glst]nb|toc|sidebar"
    r"|breadcrumbs?|header|footer|aside|skip|pagination)(?![a-z])"
)
_MENU_TITLES = ("목차", "둘러보기 메뉴", "Contents", "Navigation menu")
_HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_MARK = re.compile(r"\[[^\[\]]{1,16}\]")
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BLANK = str.maketrans("\n\r\f", "   ")


class WebPage:
    """The `document` of an HTML source, and offsets translated between the two."""

    def __init__(self, html: str) -> None:
        self.html = html
        self._root = parse(html)
        self._kept: list[Text] = []
        nodes = list(self._root.nodes())
        mains = [n for n in nodes if n.tag == "main" or n.get("role") == "main"]
        body = mains[0] if len(mains) == 1 and mains[0].text().strip() else self._root
        title = next((" ".join(n.text().split()) for n in nodes if n.tag == "title"), "")
        # What follows the dash or bar is the site's name.
        title = re.split(r" [-–—|:]{1,2} ", title)[0]
        self.document = lay_out(self._content(body), title or None)

    def to_document(self, start: int, end: int) -> Span | None:
        """Return the span of `document.text` that `html[start:end]` became, if any of it did."""
        offsets, sources = self._map
        first = bisect_right(sources, start, key=lambda span: span[1])
        last = bisect_left(sources, end, key=lambda span: span[0]) - 1
        return (offsets[first], offsets[last] + 1) if first <= last else None

    def to_html(self, start: int, end: int, *, tags: bool = False) -> Span:
        """Return the span of `html` behind `document.text[start:end]`.

        With `tags`, it grows to hold the whole of each table, list and paragraph that it touches
        below the element that holds it all.
        """
        offsets, sources = self._map
        start, end = (
            sources[bisect_left(offsets, start)][0],
            sources[bisect_left(offsets, end) - 1][1],
        )
        return self._with_tags(start, end) if tags else (start, end)

    def _with_tags(self, start: int, end: int) -> Span:
        around = [self._root, *(n for n in self._root.nodes() if n.start <= start and end <= n.end)]
        parent = [node for node in around if node.tag in BLOCKS or not node.tag][-1]
        if parent.tag in ("tr", "thead", "tbody", "li"):
            parent = next((n for n in around[::-1] if n.tag in ("table", "ul", "ol")), parent)
        if parent.tag in ("table", "ul", "ol", "dl", "p"):
            return parent.start, parent.end
        touched = [
            n for n in parent.children if isinstance(n, Node) and n.start < end and start < n.end
        ]
        return min([start, *(n.start for n in touched)]), max([end, *(n.end for n in touched)])

    @cached_property
    def _map(self) -> tuple[list[int], list[Span]]:
        """Each character other than white space: its offset in the document, its source span."""
        offsets = [n for n, c in enumerate(self.document.text) if not c.isspace()]
        return offsets, [span for text in self._kept for span in character_spans(self.html, text)]

    def _content(self, node: Node, kind: Kind = "paragraph") -> list[Element]:
        elements: list[Element] = []
        words: list[str] = []
        kind = "heading" if node.tag in _HEADINGS else "item" if node.tag == "li" else kind
        kind = "paragraph" if kind == "heading" and node.tag in ("p", "td") else kind

        def end_paragraph() -> None:
            if (text := "".join(words)).strip():
                elements.append(Paragraph(text, kind, _HEADINGS.get(node.tag, 6)))
            words.clear()

        def visit(parent: Node) -> None:
            for child in parent.children:
                if isinstance(child, Text):
                    self._kept.append(child)
                    words.append(child.text if node.tag == "pre" else child.text.translate(_BLANK))
                elif child.tag == "br":
                    words.append("\n")
                elif _is_furniture(child):
                    continue
                elif child.tag not in BLOCKS or (kind == "heading" and child.tag == "div"):
                    visit(child)
                else:
                    end_paragraph()
                    if child.tag in ("table", "dl"):
                        elements.extend(self._tables(child))
                    else:
                        elements.extend(self._content(child, kind))

        visit(node)
        end_paragraph()
        return elements

    def _tables(self, node: Node) -> Iterator[Element]:
        """Yield a table; a definition list is one too, with a row for each term."""
        table = Table([])
        row, column, slots = 0, 0, 0
        taken: dict[int, int] = {}  # Column -> the first row that no cell above reaches.
        parts = list(_table_parts(node))
        height = sum(part.tag in ("tr", "dt") for part, _ in parts) + 1
        for part, in_head in parts:
            if part.tag in ("tr", "dt"):
                row, column = row + 1, 0
            if part.tag in ("td", "th", "dt", "dd"):
                if part.tag == "dd" and column > 1:
                    table.cells[-1].content += self._content(part)
                    continue
                while taken.get(column, 0) > row:
                    column += 1
                rows = min(_count(part.get("rowspan"), zero=height), max(height - row, 1))
                columns = min(_count(part.get("colspan"), zero=1), 1000)
                if (slots := slots + rows * columns) > TABLE_CELLS:
                    raise Unreadable(TOO_MANY_CELLS)
                header = in_head or part.tag in ("th", "dt")
                table.cells.append(Cell(self._content(part), row, column, rows, columns, header))
                taken.update(dict.fromkeys(range(column, column + columns), row + rows))
                column += columns
                if part.tag == "dd" and row == 0:
                    column = 2  # Indented text with no term.
            elif part.tag != "tr" and (content := self._content(part)):
                if table.cells:
                    yield from (table, *content)
                    table = Table([])
                else:
                    table.caption += content
        yield table


def _table_parts(node: Node, in_head: bool = False) -> Iterator[tuple[Node, bool]]:
    """Yield rows, cells and whatever else stands in a table, and whether it is in the head."""
    for child in node.children:
        if isinstance(child, Text) or child.tag == "table":
            if not isinstance(child, Text) or child.text.strip():
                yield Node("div", {}, children=[child]), False
        elif not _is_furniture(child):
            if child.tag not in ("thead", "tbody", "tfoot", "form", "div"):
                yield child, in_head
            if child.tag in ("thead", "tbody", "tfoot", "form", "div", "tr"):
                yield from _table_parts(child, in_head or child.tag == "thead")


def _count(value: str, zero: int) -> int:
    digits = re.match(r"\s*([0-9]{1,9})", value)
    return (int(digits[1]) or zero) if digits else 1


def _is_furniture(node: Node) -> bool:
    """Whether an element is hidden, or is there to get around the site and not to be read."""
    if node.tag in _NEVER:
        return True
    if node.tag == "sup":
        return bool(_MARK.fullmatch(node.text().strip())) or _is_mostly_links(node)
    if node.attributes and node.tag not in ("html", "body"):
        names = node.get("class")
        if "hidden" in node.attributes or node.get("role") in _ROLES:
            return True
        if _FURNITURE.search(names) or _HIDDEN.search(node.get("style")):
            return True
        if node.get("href").startswith("#") and _MARK.fullmatch(node.text()):
            return True
        if node.tag in BLOCKS and _MENU.search(f"{names} {node.get('id')}".lower()):
            return _is_mostly_links(node)
    if node.tag == "span":
        return len(node.children) == 3 and node.text() in ("[편집]", "[edit]")
    if node.tag == "div":
        return _opening(node) in _MENU_TITLES and _is_mostly_links(node)
    return node.tag in ("header", "footer", "aside") and _is_mostly_links(node)


def _opening(node: Node) -> str:
    for child in node.children:
        if text := child.text.strip() if isinstance(child, Text) else _opening(child):
            return text
    return ""


def _is_mostly_links(node: Node) -> bool:
    inner = [n for n in node.nodes() if n.tag in ("a", "script", "style", "h1")]
    sizes = dict.fromkeys(("a", "script", "style", "h1"), 0)
    for element in inner:
        sizes[element.tag] += len("".join(element.text().split()))
    visible = len("".join(node.text().split())) - sizes["script"] - sizes["style"]
    return sizes["a"] > visible / 2 and not any(
        n.tag == "h1" and not _is_mostly_links(n) for n in inner
    )
