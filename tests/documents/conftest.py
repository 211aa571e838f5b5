"""Small files of each format, written from their specifications."""

import zipfile

import pytest

from dokhae.documents import read_document
from dokhae.documents.passages import split_passages


@pytest.fixture
def save(tmp_path):
    def write(name, content):
        path = tmp_path / name
        if isinstance(content, dict):
            with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
                for member, text in content.items():
                    archive.writestr(member, text)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def shown(save):
    """What the reader is shown of a file: the text of each passage."""
    return lambda name, content: [
        passage.text for passage in split_passages(read_document(save(name, content)))
    ]


@pytest.fixture
def pdf():
    """Make a PDF. A page is a list of (x, y, text[, size]) and of raw drawing operators."""

    def stream(page):
        parts = [
            part
            if isinstance(part, str)
            else f"BT /F {part[3] if part[3:] else 10} Tf {part[0]} {800 - part[1]} Td "
            f"<{part[2].encode('utf-16-be').hex()}> Tj ET"
            for part in page
        ]
        drawing = "\n".join(parts)
        return f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream"

    def make(*pages, trailer=""):
        kids = " ".join(f"{5 + 2 * n} 0 R" for n in range(len(pages)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>",
            "<</Type/Font/Subtype/Type0/BaseFont/HYGoThic-Medium/Encoding/UniKS-UCS2-H"
            "/DescendantFonts[4 0 R]>>",
            "<</Type/Font/Subtype/CIDFontType0/BaseFont/HYGoThic-Medium/DW 1000/W[1 95 500]"
            "/CIDSystemInfo<</Registry(Adobe)/Ordering(Korea1)/Supplement 1>>"
            "/FontDescriptor<</FontName/HYGoThic-Medium/Flags 6/Ascent 880/Descent -120"
            "/FontBBox[0 -120 1000 880]>>>>",
        ]
        for page in pages:
            objects += [
                "<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources<</Font<</F 3 0 R>>>>"
                f"/Contents {len(objects) + 2} 0 R>>",
                stream(page),
            ]
        text, table = "%PDF-1.4\n", "0000000000 65535 f \n"
        for n, body in enumerate(objects, 1):
            table += f"{len(text):010} 00000 n \n"
            text += f"{n} 0 obj\n{body}\nendobj\n"
        size = len(objects) + 1
        return (
            f"{text}xref\n0 {size}\n{table}trailer\n<</Size {size}/Root 1 0 R{trailer}>>\n"
            f"startxref\n{len(text)}\n%%EOF\n"
        ).encode()

    return make
