"""Applying a tokenizer.json, ours or the hub's, with the Korean steps that its format lacks."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import tokenizers

from dokhae.errors import InputError
from dokhae.hub import download
from dokhae.storage import StrPath, replacing
from dokhae.text.files import read_text
from dokhae.tokenization.boundaries import mark_morphemes
from dokhae.tokenization.encoding import Encoding, Restore
from dokhae.tokenization.pipeline import MORPHEME_FORMAT, MORPHEME_STAMP

FILE_NAME = "tokenizer.json"
_HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)


class Tokenizer:
    """A loaded tokenizer. A "[SEP]" in the text is ordinary text, and nothing is truncated."""

    def __init__(self, definition: str) -> None:
        """Build from the content of a tokenizer.json. `load_tokenizer` reads one."""
        self.definition = definition
        try:
            self._library = tokenizers.Tokenizer.from_str(definition)
        except Exception as error:  # The library raises nothing narrower.
            raise InputError(f"is not a tokenizer.json ({error}); train or name one") from None
        self._padding = self._library.padding
        self._library.no_padding()
        self._library.no_truncation()
        self._library.encode_special_tokens = True

        parts = json.loads(definition)
        splitting = json.dumps(parts.get("pre_tokenizer"))
        self._morphemes = MORPHEME_STAMP in splitting
        if self._morphemes and MORPHEME_FORMAT not in splitting:
            raise InputError("splits morphemes in a newer format; upgrade dokhae")
        normalizer = parts.get("normalizer") or {}
        steps = {step["type"] for step in normalizer.get("normalizers", [normalizer]) if step}
        self._decomposes = "NFD" in steps
        self._normalizes = self._decomposes or "NFC" in steps

        model = parts["model"]
        self.unknown_id: int | None = model.get("unk_id")
        if model.get("unk_token") is not None:
            self.unknown_id = self._library.token_to_id(model["unk_token"])
        added = self._library.get_added_tokens_decoder()
        self._silent = {i for i, token in added.items() if token.special} - {self.unknown_id}
        self.vocab_size: int = self._library.get_vocab_size()

    def vocabulary(self) -> dict[str, int]:
        """Return every token with its id, in the order of the ids."""
        return dict(sorted(self._library.get_vocab().items(), key=lambda entry: entry[1]))

    def encode(
        self, text: str, pair: str | None = None, *, special_tokens: bool = True
    ) -> Encoding:
        """Encode a text, or a pair such as a question and its passage."""
        pairs = None if pair is None else [pair]
        return self.encode_batch([text], pairs, special_tokens=special_tokens)[0]

    def encode_batch(
        self,
        texts: Iterable[str],
        pairs: Iterable[str] | None = None,
        *,
        special_tokens: bool = True,
        pad: bool = False,
    ) -> list[Encoding]:
        """Encode many texts or pairs on all cores. `pad` lengthens each to the longest."""
        inputs: Sequence[str | tuple[str, str]]
        inputs, first = self._prepare(texts)
        restores = [first]
        if pairs is not None:
            others, second = self._prepare(pairs)
            if len(others) != len(inputs):
                raise InputError(f"{len(inputs)} texts but {len(others)} pairs; give one for each")
            inputs, restores = list(zip(inputs, others, strict=True)), [first, second]
        try:
            encoded = self._library.encode_batch(inputs, add_special_tokens=special_tokens)
        except (TypeError, UnicodeError):
            raise InputError("a text is not valid Unicode; give it as UTF-8") from None
        if pad:
            self._pad(encoded)
        return list(map(Encoding, encoded, zip(*restores, strict=True)))

    def decode(self, ids: Iterable[int], *, special_tokens: bool = False) -> str:
        """Return the text of `ids`, with jamo composed. The unknown token always shows."""
        kept = [i for i in ids if special_tokens or i not in self._silent]
        for i in set(kept):
            if not 0 <= i < 1 << 32 or self._library.id_to_token(i) is None:
                raise InputError(f"id {i} is not in the vocabulary; give 0-{self.vocab_size - 1}")
        text: str = self._library.decode(kept, skip_special_tokens=False)
        return unicodedata.normalize("NFC", text) if self._decomposes else text

    def save(self, path: StrPath) -> None:
        """Write the tokenizer.json, atomically."""
        with replacing(path) as file:
            file.write_bytes(self.definition.encode())

    def _prepare(self, texts: Iterable[str]) -> tuple[list[str], list[Restore | None]]:
        """Return what the library should see, and for each text the way back to its offsets."""
        if isinstance(texts, str):
            raise InputError("got one string where a list of texts belongs; use encode for it")
        prepared = list(texts)
        restores: list[Restore | None] = [None] * len(prepared)
        if self._normalizes:
            for i, text in enumerate(prepared):
                if not unicodedata.is_normalized("NFC", text):
                    prepared[i] = unicodedata.normalize("NFC", text)
                    restores[i] = _from_nfc(text)
        if self._morphemes:
            for i, (marked, unmark) in enumerate(list(mark_morphemes(prepared))):
                prepared[i], restores[i] = marked, _then(unmark, restores[i])
        return prepared, restores

    def _pad(self, encoded: list[tokenizers.Encoding]) -> None:
        named = [self._padding["pad_token"]] if self._padding else ["[PAD]", "<pad>"]
        token = next((t for t in named if self._library.token_to_id(t) is not None), None)
        if token is None:
            raise InputError("this tokenizer has no padding token; encode without pad")
        longest = max(map(len, encoded), default=0)
        for encoding in encoded:
            encoding.pad(longest, pad_id=self._library.token_to_id(token), pad_token=token)


def _from_nfc(text: str) -> Restore:
    """The library's own NFC loses track of offsets, and would end a token inside a syllable."""

    @cache
    def mapping() -> Restore:
        from dokhae.text.normalize import normalize

        # Invisible characters stay in a tokenizer's text, so they are hidden from `normalize`.
        invisible = {ord(c): "\n" for c in set(text) if not c.isprintable()}
        return normalize(text.translate(invisible)).to_original

    return lambda start, end: mapping()(start, max(end, start + 1))


def _then(first: Restore, second: Restore | None) -> Restore:
    return (lambda start, end: second(*first(start, end))) if second else first


def load_tokenizer(source: StrPath) -> Tokenizer:
    """Load a tokenizer.json, a folder that holds one, or that of a Hugging Face Hub model."""
    path = Path(source)
    if path.is_dir():
        path /= FILE_NAME
    elif isinstance(source, str) and not path.exists() and _is_hub_name(source):
        path = download(source, [FILE_NAME]) / FILE_NAME
        if not path.exists():
            raise InputError(f"{source}: has no {FILE_NAME} on the hub; name a model with one")
    definition = read_text(path)
    try:
        return Tokenizer(definition)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def _is_hub_name(source: str) -> bool:
    return bool(_HUB_NAME.fullmatch(source)) and not source.lower().endswith(".json")
