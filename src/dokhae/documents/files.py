"""From a path to a `Document`."""

import os

from dokhae.documents.document import Document
from dokhae.storage import StrPath
from dokhae.text.files import read_text


def read_document(path: StrPath) -> Document:
    """Read one file."""
    return Document(read_text(path), os.fspath(path))
