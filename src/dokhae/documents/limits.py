"""How much one file may ask of us. docs/documents.md states the same figures."""

FILE_BYTES = 512 << 20
UNPACKED_BYTES = 128 << 20
NESTING = 200
TABLE_CELLS = 10_000_000
PAGES = 10_000


class Unreadable(Exception):
    """Why a file cannot be read, and the remedy. `read_document` adds the file's name."""


DAMAGED = "is truncated or damaged; save or download it again"
ENCRYPTED = "is encrypted; save a copy without the password or DRM"
TOO_DEEP = f"nests deeper than the limit of {NESTING} levels; save it as plain text"
TOO_BIG = f"unpacks to over the limit of {UNPACKED_BYTES >> 20} MiB; split it"
TOO_MANY_CELLS = f"has a table over the limit of {TABLE_CELLS:,} cells; split it"
