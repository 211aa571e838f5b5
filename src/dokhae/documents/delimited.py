"""CSV and TSV files: one table, whose header is the first row with more than one cell."""

import re

from dokhae.documents.document import Document
from dokhae.documents.layout import Cell, Paragraph, Table, lay_out
from dokhae.documents.limits import TABLE_CELLS, TOO_MANY_CELLS, Unreadable
from dokhae.documents.tables import are_form_labels
from dokhae.storage import StrPath
from dokhae.text.tables import read_rows


def read_delimited(text: str, name: StrPath) -> Document:
    text = re.sub(r"\Asep=.\s*\n", "", text)  # a note to Excel
    rows = [cells for _, cells in read_rows(text, name)]
    if not rows or not text.strip(",;|\t\r\n "):
        return Document("")
    if sum(map(len, rows)) > TABLE_CELLS:
        raise Unreadable(TOO_MANY_CELLS)
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    # Above the header a spreadsheet may have a title, and a date or a unit beside it.
    top = next((n for n, width in enumerate(widths) if 2 * width > max(widths[:50])), 0)
    titles = [Paragraph(" ".join(row), "paragraph") for row in rows[:top]]
    # With two columns the first row may as well be a key and its value; with numbers, data.
    names = [cell.strip() for cell in rows[top] if cell.strip()]
    keys = ["".join(row[0].split()).lower() for row in rows[top + 1 : top + 50]]
    box = any(map(str.isdigit, "".join(names))) or (len(keys) > 1 and are_form_labels(keys))
    header = len(names) > 2 or not box
    cells = [
        Cell([Paragraph(value, "paragraph")], r, c, header=header and r == 0)
        for r, row in enumerate(rows[top:])
        for c, value in enumerate(row)
        if value
    ]
    return lay_out([Table(cells, [*titles])])
