"""A question and a passage as overlapping windows of tokens, for reading and training alike.

A network scores a window's *rows*. Row 0 is "no answer". The others are the passage's tokens for
the standard head, and its characters for the character head.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from tokenizers import Regex, Tokenizer, pre_tokenizers

from dokhae.errors import InputError
from dokhae.reading.settings import Settings

Ints = NDArray[np.int64]

QUESTION_TOKENS = 64
CHARACTER_BUCKETS = 8192
DEAD = -1e4  # the logit of a row that cannot be chosen, such as padding
_SMALLEST_WINDOW = 16
_NARROWED_FROM = 200  # passage tokens; fewer would save little, and lose answers
_KEPT_SHARES, _FEWEST_KEPT = np.array([0.85, 0.55, 0.35]), np.array([80, 56, 44])
# The tokenizer needs a few hundred bytes a character, so long text reaches it in pieces.
PIECE = re.compile(r"(?s).{1,20000}(?:(?<=\S)(?= )|\Z)|.{1,20000}(?=\s)|.{1,20000}")


@dataclass(frozen=True)
class Tokens:
    """A normalised text, its token ids `[n]`, and their character offsets `[n, 2]`."""

    text: str
    ids: NDArray[np.int32]
    offsets: NDArray[np.int32]


@dataclass(frozen=True)
class Window:
    """`ids` and `segments` are `[tokens]`, and hold the passage from position `first`.

    `rows` is `[1 + n, 4]`: the position of the row's token and, for the character head, the
    character's bucket, the next one's, and its place in the token. `offsets` is `[n, 2]`: where
    the rows after "no answer" stand in the passage. A network with probes reads fewer and fewer
    tokens of a `narrowed` window.
    """

    ids: Ints
    segments: Ints
    rows: Ints
    offsets: Ints
    first: int
    narrowed: bool = False

    @property
    def kept(self) -> Ints:
        """How many tokens go on after each probe."""
        read = len(self.ids) - self.first
        if not self.narrowed or read < _NARROWED_FROM:
            return np.full(len(_KEPT_SHARES), len(self.ids), np.int64)
        return np.asarray(self.first + np.maximum(_KEPT_SHARES * read, _FEWEST_KEPT), np.int64)

    def label(self, span: tuple[int, int] | None) -> tuple[int, int]:
        """The first and last row of an answer. A window without all of it has "no answer"."""
        if span is None or span[0] < self.offsets[0, 0] or span[1] > self.offsets[-1, 1]:
            return 0, 0
        first = int(self.offsets[:, 1].searchsorted(span[0], "right"))
        last = int(self.offsets[:, 0].searchsorted(span[1])) - 1
        return (first + 1, last + 1) if first <= last else (0, 0)


def code_points(text: str) -> NDArray[np.uint32]:
    return np.frombuffer(text.encode("utf-32-le"), np.uint32)


class Windower:
    """Holds a model's tokenizer and its layout of special tokens."""

    def __init__(self, tokenizer_json: str, settings: Settings) -> None:
        try:
            self._tokenizer = Tokenizer.from_str(tokenizer_json)
        except Exception as error:  # tokenizers raises nothing narrower
            raise InputError(
                f"the model's tokenizer.json is damaged ({error}); restore it"
            ) from None
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self.settings = settings

        # The layout, as (id, segment) rows before, between and after the two texts.
        pair = self._tokenizer.encode("a", "b")
        layout = np.array([pair.ids, pair.type_ids]).T * [1, settings.segments]
        question, passage = (np.flatnonzero(np.array(pair.sequence_ids) == i) for i in (0, 1))
        if not (len(question) and len(passage) and question[0]):
            raise InputError(
                "the model's tokenizer.json puts no special token before a pair of texts; "
                "expected the tokenizer of a BERT-like encoder"
            )
        self._before, self._between = layout[: question[0]], layout[question[-1] + 1 : passage[0]]
        self._after = layout[passage[-1] + 1 :]
        self._segment = layout[[question[0], passage[0]], 1]
        self._room = settings.window - (len(layout) - len(question) - len(passage))
        if settings.window < _SMALLEST_WINDOW:
            raise InputError(f"window is {settings.window}; give {_SMALLEST_WINDOW} or more")
        if not 0 <= settings.overlap <= self._room // 2:
            raise InputError(
                f"overlap is {settings.overlap}; for a window of {settings.window} tokens "
                f"give 0 to {self._room // 2}"
            )
        _disarm_special_tokens(self._tokenizer)

    def agrees_with(self, other: "Windower") -> bool:
        """Whether this model can read the tokens of `other`'s windows, position for position."""
        mine, theirs = (
            (each._tokenizer.get_vocab(), len(each._before), len(each._between), len(each._after))
            for each in (self, other)
        )
        return mine == theirs and self._room >= other._room

    def tokenize(self, text: str, start: int = 0, end: int = sys.maxsize) -> Tokens:
        ids, offsets = [np.empty(0, np.int32)], [np.empty((0, 2), np.int32)]
        for piece in PIECE.finditer(text, start, end):
            encoding = self._tokenizer.encode(piece[0], add_special_tokens=False)
            ids.append(np.array(encoding.ids, np.int32))
            offsets.append(np.array(encoding.offsets, np.int32).reshape(-1, 2) + piece.start())
        return Tokens(text, np.concatenate(ids), np.concatenate(offsets))

    def question(self, text: str) -> Tokens:
        """Tokenize a question. A long one keeps both ends: Korean asks last, English first."""
        tokens = self.tokenize(text)
        half = min(QUESTION_TOKENS, self._room // 4) // 2
        if len(tokens.ids) <= 2 * half:
            return tokens
        kept = np.r_[:half, -half:0]
        return Tokens(text, tokens.ids[kept], tokens.offsets[kept])

    def ranges(self, question: Tokens, passage: Tokens) -> Iterator[tuple[int, int]]:
        """The first and past-the-last passage token of each window."""
        room, overlap, count = (
            self._room - len(question.ids),
            self.settings.overlap,
            len(passage.ids),
        )
        for start in range(0, max(min(count, 1), count - overlap), room - overlap):
            yield start, min(start + room, count)

    def window(self, question: Tokens, passage: Tokens, start: int, stop: int) -> Window:
        asked, read = (
            np.stack([ids, np.full(len(ids), segment)], 1)
            for ids, segment in zip(
                (question.ids, passage.ids[start:stop]), self._segment, strict=True
            )
        )
        layout = np.concatenate([self._before, asked, self._between, read, self._after])
        first = len(layout) - len(self._after) - len(read)
        offsets = passage.offsets[start:stop].astype(np.int64)
        if self.settings.head == "char":
            rows, offsets = _character_rows(passage.text, offsets)
        else:
            rows = np.zeros((len(offsets) + 1, 4), np.int64)
            rows[1:, 0] = np.arange(len(offsets))
        rows[1:, 0] += first
        return Window(layout[:, 0].copy(), layout[:, 1].copy(), rows, offsets, first)


def _character_rows(text: str, tokens: Ints) -> tuple[Ints, Ints]:
    """One row for each character. It belongs to the first token that ends after it."""
    places = np.arange(tokens[0, 0], max(tokens[-1, 1], tokens[0, 0] + 1))
    places = np.minimum(places, len(text) - 1)
    owner = np.minimum(tokens[:, 1].searchsorted(places, "right"), len(tokens) - 1)
    codes = code_points(text[places[0] : places[-1] + 1])
    rows = np.zeros((len(places) + 1, 4), np.int64)
    rows[1:, 0] = owner
    rows[0, 1] = 1
    rows[1:, 1] = np.where(
        np.strings.isspace(codes.view("U1")), 0, codes % (CHARACTER_BUCKETS - 1) + 1
    )
    rows[:-1, 2] = rows[1:, 1]
    behind, ahead = places - tokens[owner, 0], tokens[owner, 1] - 1 - places
    rows[1:, 3] = 8 * behind.clip(0, 7) + ahead.clip(0, 7)
    return rows, np.stack([places, places + 1], 1)


def _disarm_special_tokens(tokenizer: Tokenizer) -> None:
    """Make a literal `</s>` or `[SEP]` ordinary text.

    Switching off the added tokens is not enough: a Unigram vocabulary also holds them as pieces.
    So each is cut after its first character before the vocabulary sees it.
    """
    tokenizer.encode_special_tokens = True
    specials = [t.content for t in tokenizer.get_added_tokens_decoder().values() if t.special]
    cuts = "|".join(f"{re.escape(s[0])}(?={re.escape(s[1:])})" for s in specials if s[1:])
    if cuts:
        cut = pre_tokenizers.Split(Regex(cuts), "merged_with_previous")
        steps = [tokenizer.pre_tokenizer] if tokenizer.pre_tokenizer else []
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([*steps, cut])
