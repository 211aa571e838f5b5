"""The zip archives that DOCX and HWPX files are, opened within the limits."""

import io
import zipfile

from dokhae.documents.limits import DAMAGED, ENCRYPTED, TOO_BIG, UNPACKED_BYTES, Unreadable


def open_archive(data: bytes) -> zipfile.ZipFile:
    """Open an archive whose XML is small enough. No member is ever read past its stated size."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise Unreadable(DAMAGED) from None
    members = archive.infolist()
    if any(member.flag_bits & 1 for member in members):
        raise Unreadable(ENCRYPTED)
    if sum(m.file_size for m in members if m.filename.lower().endswith(".xml")) > UNPACKED_BYTES:
        raise Unreadable(TOO_BIG)
    return archive
