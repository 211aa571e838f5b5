"""Each token beside the characters that it stands for."""

from dataclasses import dataclass

from dokhae.tokenization.encoding import Encoding


@dataclass(frozen=True)
class TokenDetail:
    """`text` is the input from `start` to `end`; `code_points` and `utf8` spell that text.

    Tokens that share a character, as jamo and byte tokens do, each show all of it.
    """

    token: str
    id: int
    start: int
    end: int
    text: str
    code_points: str
    utf8: str


def explain_tokens(encoding: Encoding, text: str, pair: str | None = None) -> list[TokenDetail]:
    """Describe the tokens of `encoding`, which was made from `text` and `pair`."""
    details = []
    for token, number, (start, end), sequence in zip(
        encoding.tokens, encoding.ids, encoding.offsets, encoding.sequence_ids, strict=True
    ):
        piece = (pair or "" if sequence else text)[start:end]
        code_points = " ".join(f"U+{ord(character):04X}" for character in piece)
        utf8 = piece.encode().hex(" ").upper()
        details.append(TokenDetail(token, number, start, end, piece, code_points, utf8))
    return details
