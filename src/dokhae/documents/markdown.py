"""Markdown. The document's text is the file's own, so offsets point into it; markup is skipped."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from dokhae.documents.document import Block, Document, Kind, Span
from dokhae.documents.limits import NESTING, TOO_DEEP, Unreadable
from dokhae.documents.plain import plain_blocks
from dokhae.documents.tables import Placed, table_blocks

_FRONT_MATTER = re.compile(r"---[ \t]*\r?\n(\w[^\n]*:.*?\n)---[ \t]*\r?\n", re.DOTALL)
_TITLE = re.compile(r"""^title:[ \t]*["']?(.+?)["']?\s*$""", re.MULTILINE)
# The first group that matches is the text to keep; the rest of a match is markup.
_INLINE = re.compile(
    r"`{1,3}([^`\r\n]{1,500})`{1,3}"
    r"|\\([!-/:-@\[-`{-~])"
    r"|!\[[^\[\]]*\]\([^()]*\)|\[\^[^\[\]\s]+\]:?"
    r"|\[([^\[\]]+)\](?:\((?:[^()]|\([^()]*\))*\)|\[[^\[\]^]*\])"
    r"|<((?:https?:|mailto:|[\w.]+@)[^<>\s]+)>"
    r"|</?(?:a|b|code|div|em|font|i|img|kbd|p|span|strong|su[bp]|u)\b[^<>]*>|<!--[^<>]*-->"
    r"|\*\*\*?(?=\S)([^*\r\n]+(?:\*[^*\r\n]+\*[^*\r\n]*)?)\*\*\*?|~~([^~\r\n]+)~~"
    r"|(?<![\w*])\*(?=\S)([^*\r\n]+)(?<=\S)\*|(?<!\w)__?(?=\S)([^_\r\n]+)__?(?![A-Za-z0-9])"
    r"|(?<=\n)[ \t]*>[ >]*|<br\s*/?>"
)


def read_markdown(text: str) -> Document:
    front = _FRONT_MATTER.match(text)
    title = _TITLE.search(front[1]) if front else None
    blocks: list[Block] = list(plain_blocks(text[: front.end(1)]))[1:] if front else []
    markup: list[Span] = []
    for block_or_span in _walk(text, front.end() if front else 0):
        if isinstance(block_or_span, Block):
            blocks.append(block_or_span)
        else:
            markup.append(block_or_span)
    return Document(text, None, title[1] if title else None, tuple(blocks), (), tuple(markup))


def _walk(text: str, begin: int) -> Iterator[Block | Span]:
    """Yield the blocks and the markup of `text[begin:]`."""
    # The parser knows only which lines a block is on, so its text is then found in those lines.
    parser = MarkdownIt("commonmark", {"maxNesting": NESTING}).enable("table").disable("inline")
    lines = [begin, *(m.end() for m in re.compile(r"\r\n?|\n").finditer(text, begin)), len(text)]
    kind: Kind = "paragraph"
    level = items = row = column = at = 0
    cells: list[Placed] | None = None
    for token in parser.parse(text[begin:]):
        if token.level >= NESTING - 1:
            raise Unreadable(TOO_DEEP)  # The parser would drop the rest without a word.
        if token.map and token.type in ("tr_open", "paragraph_open", "heading_open"):
            at = lines[token.map[0]]
        match token.type:
            case "list_item_open" | "list_item_close":
                items += token.nesting
            case "heading_open":
                kind, level = "heading", int(token.tag[1])
            case "paragraph_open":
                kind, level = "item" if items else "paragraph", 0
            case "table_open":
                cells, row = [], -1
            case "tr_open":
                row, column = row + 1, -1
            case "table_close":
                yield from table_blocks(cells or ())
                cells = None
            case "fence" | "code_block" if token.map and token.content.strip():
                at = lines[token.map[0] + (token.type == "fence")]
                yield Block("paragraph", *_find(text, token.content, at))
            case "html_block" if token.map:
                yield from _html(text, lines[token.map[0]], lines[token.map[1]])
            case "inline":
                column += 1
                if not token.content.strip():
                    continue
                content = token.content if cells is None else token.content.replace("|", "\\|")
                start, at = _find(text, content, at)
                yield from _markup(text, start, at)
                if cells is None:
                    yield Block(kind, start, at, level)
                else:
                    cells.append(Placed(row, column, (start, at), token.content, header=row == 0))


def _find(text: str, content: str, at: int) -> Span:
    """Locate a block's lines, which the parser gives without indents and quote marks."""
    start = None
    for line in filter(None, map(str.strip, content.split("\n"))):
        found = max(text.find(line, at), at)
        start, at = found if start is None else start, found + len(line)
    return start or 0, at


def _markup(text: str, start: int, end: int) -> Iterator[Span]:
    for match in _INLINE.finditer(text, start, end):
        if match.lastindex is None:
            yield match.span()
            continue
        first, last = match.span(match.lastindex)
        yield match.start(), first
        if match.lastindex > 2:
            yield from _markup(text, first, last)
        yield last, match.end()


def _html(text: str, start: int, end: int) -> Iterator[Block | Span]:
    """Read a stretch of HTML as a web page, and move its blocks to where it stands."""
    from dokhae.documents.html import WebPage

    page = WebPage(text[start:end])

    def moved(span: Span) -> Span:
        first, last = page.to_html(*span)
        return start + first, start + last

    for block in page.document.blocks:
        fields = tuple(
            field._replace(labels=tuple(map(moved, field.labels)), value=moved(field.value))
            for field in block.fields
        )
        captions, table = tuple(map(moved, block.captions)), block.table and moved(block.table)
        yield Block(
            block.kind, *moved((block.start, block.end)), block.level, fields, captions, table
        )
    yield from (tag.span() for tag in re.compile(r"<[^<>]*>").finditer(text, start, end))
