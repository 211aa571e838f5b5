"""The result of encoding one text or pair."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import tokenizers

Span = tuple[int, int]
Restore = Callable[[int, int], Span]


@dataclass(frozen=True, slots=True)
class Encoding:
    """One entry a token in every list. A list is built when it is read, so keep what you reuse."""

    _encoded: tokenizers.Encoding
    # For each text of the pair: from a span of what the library saw to one of the user's text.
    _restores: Sequence[Restore | None] = ()

    def __len__(self) -> int:
        return len(self._encoded)

    def __repr__(self) -> str:
        return f"Encoding(tokens={self.tokens})"

    @property
    def ids(self) -> list[int]:
        return self._encoded.ids

    @property
    def tokens(self) -> list[str]:
        return self._encoded.tokens

    @property
    def type_ids(self) -> list[int]:
        """Segment ids: 1 for the second text of a pair."""
        return self._encoded.type_ids

    @property
    def attention_mask(self) -> list[int]:
        """0 for padding."""
        return self._encoded.attention_mask

    @property
    def sequence_ids(self) -> list[int | None]:
        """Which text a token comes from; None for a special token."""
        return self._encoded.sequence_ids

    @property
    def offsets(self) -> list[Span]:
        """Each token's (start, end) in code points of its text; (0, 0) for a special token."""
        if not any(self._restores):
            return self._encoded.offsets
        restores = dict(enumerate(self._restores))
        return [
            restore(*span) if text is not None and (restore := restores[text]) else span
            for span, text in zip(self._encoded.offsets, self.sequence_ids, strict=True)
        ]
