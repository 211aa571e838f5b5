"""A template filled in, as token ids, for reading and training alike."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from string import ascii_uppercase

from dokhae.errors import InputError
from dokhae.reading.generative.template import Template
from dokhae.text.normalize import normalize
from dokhae.tokenization.tokenizer import Tokenizer

LETTERS = ascii_uppercase
UNKNOWN = "\ufffd"  # in an answer, what the vocabulary cannot spell
_SMALLEST_ROOM = 8
_TOKEN = re.compile(r"(</?\w+>|\[[A-Z]+\])")
_SLOT = re.compile(r"\{(question|choices)\}")


@dataclass(frozen=True)
class Prompt:
    """One window: the encoder's input, which holds `passage[start:end]`."""

    ids: list[int]
    start: int
    end: int


def open_tokenizer(definition: str) -> Tokenizer:
    try:
        return Tokenizer(definition)
    except InputError as error:
        raise InputError(f"the model's tokenizer.json {error}") from None


class Prompter:
    """Holds a model's tokenizer and template. There are no segment ids."""

    def __init__(self, tokenizer_json: str, template: Template) -> None:
        self.tokenizer = open_tokenizer(tokenizer_json)
        self.template = template
        self._vocabulary = self.tokenizer.vocabulary()
        # Byte-level BPE spells a word differently after a space. With one before every text,
        # an answer has the same tokens as in its passage.
        self.byte_level = "ByteLevel" in str(json.loads(tokenizer_json).get("pre_tokenizer"))
        self._space = " " if self.byte_level else ""
        unknown = self.tokenizer.unknown_id
        self._unknown = "" if unknown is None else self.tokenizer.decode([unknown]).strip()
        self._reserved: set[int] = set()
        self.opening, closing = (self._fill(part) for part in template.target.split("{answer}"))
        if len(closing) != 1:
            raise InputError(
                f"the template's target is {template.target!r}; end it with the one token "
                "that ends a text in the model's tokenizer"
            )
        self.end = closing[0]
        self._reserved = {self.end, self._vocabulary.get("<pad>", self.end)}
        self._tokenize = lru_cache(4)(self._passage)  # a passage's questions come together

    def prompts(self, question: str, passage: str, choices: Sequence[str] = ()) -> list[Prompt]:
        """The overlapping windows of `passage`; an empty one has none.

        `choices` are listed, with letters, if the template has a place for them.
        """
        if not (question := normalize(question).text.strip()):
            raise InputError("the question is empty; write one")
        window, overlap = self.template.window, self.template.overlap
        layout, slots = self.template.prompt, {"question": self._shortened(question)}
        if letters := self._letters(choices):
            layout = self.template.choice_prompt or layout
            slots["choices"] = normalize(" ".join(f"({a}) {b}" for b, a in letters.items())).text
            if not self.template.positions:
                window += len(self.encode(slots["choices"]))
        before, after = (self._fill(part, **slots) for part in layout.split("{passage}"))
        room = window - len(before) - len(after)
        if room < _SMALLEST_ROOM:
            raise InputError(
                f"window is {window}, and the question takes {window - room} tokens; "
                "give a larger window"
            )
        if not 0 <= overlap <= window // 2:
            raise InputError(
                f"overlap is {overlap}; for a window of {window} tokens give 0 to {window // 2}"
            )
        ids, offsets = self._tokenize(passage)
        overlap = min(overlap, room // 2)
        prompts = []
        for first in range(0, max(min(len(ids), 1), len(ids) - overlap), room - overlap):
            last = min(first + room, len(ids))
            start = offsets[first][0] if first else 0
            end = offsets[last - 1][1] if last < len(ids) else len(passage)
            prompts.append(Prompt(before + ids[first:last] + after, start, end))
        return prompts

    def target(self, answer: str | None) -> list[int]:
        """The decoder's labels: the opening tokens, the answer and the end. None is "no answer"."""
        text = self.template.no_answer if answer is None else normalize(answer).text
        return [*self.opening, *self.encode(text), self.end]

    def targets(self, texts: Sequence[str]) -> list[list[int]]:
        """`target` of many texts, which are normalised and stripped already."""
        spaced = [self._space + text for text in texts]
        encoded = self.tokenizer.encode_batch(spaced, special_tokens=False)
        return [[*self.opening, *self._disarmed(each.ids), self.end] for each in encoded]

    def choice_targets(self, choices: Sequence[str]) -> list[list[int]]:
        """For each choice, the labels that pick it: its letter, or else its own words."""
        letters = self._letters(choices)
        return [self.target(f"({letters[each]})" if letters else each) for each in choices]

    def _letters(self, choices: Sequence[str]) -> dict[str, str]:
        """Letters go in sorted order, so that the order of the choices changes no score."""
        distinct = sorted(set(choices))
        if not self.template.choice_prompt or len(distinct) > len(LETTERS):
            return {}
        return dict(zip(distinct, LETTERS, strict=False))

    def encode(self, text: str) -> list[int]:
        if not (text := text.strip()):
            return []
        return self._disarmed(self.tokenizer.encode(self._space + text, special_tokens=False).ids)

    def text(self, ids: Sequence[int]) -> str:
        """What the model wrote. T5 has spare rows beyond its vocabulary, which spell nothing."""
        text = self.tokenizer.decode(i for i in ids if i < self.tokenizer.vocab_size)
        return (text.replace(self._unknown, UNKNOWN) if self._unknown else text).strip()

    def _fill(self, part: str, **slots: str) -> list[int]:
        ids = []
        for n, piece in enumerate(_TOKEN.split(part)):
            if n % 2 and piece in self._vocabulary:
                ids.append(self._vocabulary[piece])
            else:
                ids += self.encode(_SLOT.sub(lambda slot: slots.get(slot[1], ""), piece))
        return ids

    def _shortened(self, question: str) -> str:
        """A long question keeps both ends: Korean asks last, English first."""
        half = max(self.template.window // 8, 1)
        offsets = self.tokenizer.encode(question, special_tokens=False).offsets
        if len(offsets) <= 2 * half:
            return question
        return f"{question[: offsets[half - 1][1]]} {question[offsets[-half][0] :]}"

    def _passage(self, passage: str) -> tuple[list[int], list[tuple[int, int]]]:
        seen = normalize(passage)
        if not (text := seen.text.strip()):
            return [], []
        encoded = self.tokenizer.encode(self._space + text, special_tokens=False)
        shift = len(seen.text) - len(seen.text.lstrip()) - len(self._space)
        last = len(seen.text) - 1
        offsets = [
            seen.to_original(min(max(start + shift, 0), last), max(end + shift, 1))
            for start, end in encoded.offsets
        ]
        return self._disarmed(encoded.ids), offsets

    def _disarmed(self, ids: list[int]) -> list[int]:
        """A Unigram vocabulary can spell `</s>` from a user's text, where it must end nothing."""
        unknown = self.tokenizer.unknown_id
        return [unknown if i in self._reserved and unknown is not None else i for i in ids]
