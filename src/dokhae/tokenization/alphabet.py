"""The single characters with which a vocabulary starts, and words spelled in them."""

from dataclasses import dataclass

import numpy as np

from dokhae.errors import InputError
from dokhae.tokenization.cells import NONE, Indices, Ints
from dokhae.tokenization.options import Options
from dokhae.tokenization.pipeline import BOUNDARY, CONTINUATION, SPACE, reserved_tokens
from dokhae.tokenization.words import Words

# The share of the corpus's characters that may be given up to leave room for merges.
RARE = 0.0005
MODERN_JAMO = [*range(0x1100, 0x1113), *range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]


@dataclass(frozen=True)
class Spelling:
    """The tokens of the alphabet, and for each character of the words its token's number."""

    alphabet: list[str]
    symbols: Indices


def spell(words: Words, options: Options) -> Spelling:
    """Choose the alphabet, in code point order, and spell `words` in it."""
    # A form is twice a code point, plus 1 for WordPiece's continuation of a word.
    forms = words.characters << 1
    if options.kind == "wordpiece":
        forms += 1
        forms[words.starts[:-1]] -= 1
    weights = np.repeat(words.counts.astype(np.float64), np.diff(words.starts))
    seen = np.bincount(forms, weights, minlength=2 * ord(BOUNDARY) + 2).astype(np.int64)
    seen[2 * ord(BOUNDARY)] = 0

    kept = _choose(seen, options)
    numbers = np.full(len(seen) + 1, NONE, np.int32)
    numbers[kept] = np.arange(len(kept))
    alphabet = [CONTINUATION * (form & 1) + chr(form >> 1) for form in kept.tolist()]
    return Spelling(alphabet, numbers.take(forms))


def _choose(seen: Ints, options: Options) -> Ints:
    """Keep every form if they fill at most half the vocabulary; else drop the rarest."""
    forms = np.flatnonzero(seen)
    forms = forms[np.argsort(-seen[forms], kind="stable")]
    # Forms that the corpus lacks but new text will have: any jamo, and a letter in its other place.
    spare = [2 * code for code in MODERN_JAMO] if options.jamo else []
    if options.kind == "wordpiece":
        spare = [form for code in MODERN_JAMO * options.jamo for form in (2 * code, 2 * code + 1)]
        spare += [form ^ 1 for form in forms.tolist() if chr(form >> 1).isalnum()]
    spare = [form for form in dict.fromkeys(spare) if form >= len(seen) or not seen[form]]

    reserved = len(reserved_tokens(options))
    room = options.vocab_size - reserved
    covered = np.cumsum(seen[forms])
    needed = int(np.searchsorted(covered, (1 - RARE) * covered[-1])) + 1
    if options.kind == "sentencepiece":
        # Bytes spell whatever is dropped, so a small vocabulary still gets some longer pieces.
        needed = max(1, min(needed, room * 3 // 4))
    if needed > room:
        raise InputError(
            f"vocab_size is {options.vocab_size}, but the reserved tokens and this corpus's "
            f"characters take {reserved + needed:,}; raise it"
        )
    ranked = [*forms.tolist(), *spare]
    if options.kind != "wordpiece":
        ranked.sort(key=lambda form: form != 2 * ord(SPACE))
    return np.sort(ranked[: max(needed, room // 2)])
