"""Files become a `Document`, and a `Document` becomes passages."""

from dokhae.documents.document import Document
from dokhae.documents.files import read_document

__all__ = ["Document", "read_document"]
