"""Files become a `Document`, and a `Document` becomes passages."""

from dokhae.documents.document import Block, Document
from dokhae.documents.files import read_document, read_documents

__all__ = ["Block", "Document", "read_document", "read_documents"]
