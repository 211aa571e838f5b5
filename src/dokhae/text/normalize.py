"""The form in which a reader sees text, with a map back to the user's own offsets.

The form is NFC with LF line ends and no invisible characters. Compatibility characters such as
`㎞` stay as they are: folding them is a tokenizer's business.
"""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

_REPLACED = {
    "\r\n": "\n",
    "\r": "\n",
    **dict.fromkeys("\u00ad\u200b\u200e\u200f\u2060\ufeff", ""),
}
_SUSPECT = re.compile("|".join(_REPLACED) + "|[\ud800-\udfff]")
# A combining mark is neither a letter nor a space. Unicode's stream-safe text has 30 in a row.
_AFTER_30_MARKS = re.compile(r"(?s).*?(?:[^\w\s]{30}(?=[^\w\s])|\Z)")


@dataclass(frozen=True)
class Normalized:
    """`text[i]` came from `original[starts[i]:ends[i]]`. Without the arrays, nothing changed."""

    text: str
    starts: NDArray[np.int64] | None = None
    ends: NDArray[np.int64] | None = None

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        """Map a non-empty span of `text` to the user's string, never cutting a syllable."""
        if self.starts is None or self.ends is None:
            return start, end
        return int(self.starts[start]), int(self.ends[end - 1])

    def from_original(self, start: int, end: int) -> tuple[int, int]:
        """Map a span of the user's string to the characters of `text` that it touches."""
        if self.starts is None or self.ends is None:
            return start, end
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))


def nfc(text: str) -> str:
    """NFC in linear time. Python sorts a run of marks in quadratic time, so long runs are cut."""
    if unicodedata.is_normalized("NFC", text):
        return text
    return "".join([unicodedata.normalize("NFC", piece) for piece in _AFTER_30_MARKS.findall(text)])


def normalize(original: str) -> Normalized:
    """Return the reader's form of `original`."""
    if unicodedata.is_normalized("NFC", original) and not _SUSPECT.search(original):
        return Normalized(original)
    pieces: list[str] = []
    changes: list[tuple[int, int, int]] = []
    position = 0
    for match in _clusters(original).finditer(original):
        piece = _rewrite(match[0])
        pieces += [original[position : match.start()], piece]
        changes.append((match.start(), match.end(), len(piece)))
        position = match.end()
    pieces.append(original[position:])

    # How many characters each original position yields, and where their source ends.
    first, last, size = np.array(changes, np.int64).reshape(-1, 3).T
    edges = np.bincount(first, minlength=len(original) + 1)
    inside = (edges - np.bincount(last, minlength=len(original) + 1)).cumsum()[:-1]
    yields = 1 - inside
    yields[first] = size
    starts = np.arange(len(original))
    ends = starts + 1
    ends[first] = last
    return Normalized("".join(pieces), starts.repeat(yields), ends.repeat(yields))


def _clusters(text: str) -> re.Pattern[str]:
    """A pattern for the stretches of `text` that may change, each independently of the rest."""
    alphabet = set(text)
    joining = [
        c for c in alphabet if unicodedata.category(c)[0] == "M" or "\u1160" <= c <= "\u11ff"
    ]
    changing = [c for c in alphabet if not unicodedata.is_normalized("NFC", c)]
    patterns = [_SUSPECT.pattern]
    if joining:
        patterns.append(f".?[{''.join(sorted(joining))}]{{1,30}}")
    if changing:
        patterns.append(f"[{''.join(sorted(changing))}]")
    return re.compile("|".join(patterns))


def _rewrite(cluster: str) -> str:
    if "\ud800" <= cluster[0] <= "\udfff":
        return "\ufffd"  # half a surrogate pair, as JSON allows: no tokenizer accepts it
    return _REPLACED.get(cluster, unicodedata.normalize("NFC", cluster))
