"""ROUGE-L and BLEU, for answers in their writer's own words.

The usual tools fail on such answers in two ways. rouge-score deletes every letter outside a-z, so
all Korean scores 0; and BLEU-4 is 0 for a perfect answer of under four words. Here Hangul is
kept, and BLEU stops at the longest n-gram that the predictions have.
"""

import re
from collections.abc import Hashable, Sequence

from dokhae.errors import InputError
from dokhae.metrics.answers import Measures
from dokhae.metrics.facts import harmonic, shares

UNITS = ("char", "word", "morpheme")
ORDERS = 4

_WORD = re.compile(r"[^\W_]+")
_CHARACTER = re.compile(r"[^\W_]")


def require_unit(unit: str | None) -> None:
    if unit not in (None, *UNITS):
        raise InputError(f'unknown unit "{unit}"; choose from {", ".join(UNITS)}')


def segmented(texts: Sequence[str], unit: str) -> Sequence[str]:
    """For the unit "morpheme", NFC `texts` with a space after each; else `texts` as they are."""
    if unit != "morpheme":
        return texts
    from dokhae.text.morphemes import split_morphemes

    return [" ".join(morphemes) for morphemes in split_morphemes(texts)]


def lcs_length(first: Sequence[Hashable], second: Sequence[Hashable]) -> int:
    """The length of the longest common subsequence, a whole row of the table at a time.

    Bit i of `row` is 0 where the row rises at column i. With M the columns that hold the next
    token, row' = (row + (row & M)) | (row & ~M): the carry moves each rise to the first match
    before it (Hyyrö 2004). It takes |first| |second| / 30 machine steps.
    """
    columns: dict[Hashable, int] = dict.fromkeys(second, 0)
    for index, token in enumerate(first):
        if token in columns:
            columns[token] |= 1 << index
    row = ones = (1 << len(first)) - 1
    for token in second:
        if matched := row & columns[token]:
            row = ((row + matched) | (row - matched)) & ones
    return len(first) - row.bit_count()


def rouge_l(prediction: str, references: Sequence[str], unit: str = "word") -> Measures:
    """P = LCS / |prediction|, R = LCS / |reference| and F, of the reference with the best F.

    Case and punctuation do not count. Texts must be `segmented` already.
    """
    split = (_CHARACTER if unit == "char" else _WORD).findall
    ours = split(prediction.lower())
    each = (split(reference.lower()) for reference in references)
    precision, recall = max(
        (shares(lcs_length(theirs, ours), len(ours), len(theirs)) for theirs in each),
        key=lambda pair: harmonic(*pair),
    )
    return {
        "rouge_l": harmonic(precision, recall),
        "rouge_l_precision": precision,
        "rouge_l_recall": recall,
    }


class Bleu:
    """Corpus BLEU from sacrebleu, in two steps, so that any subset can be scored from its sums."""

    def __init__(self, unit: str) -> None:
        from sacrebleu import BLEU, __version__

        tokenizer = "char" if unit == "char" else "13a"
        self._bleu = BLEU(lowercase=True, tokenize=tokenizer, effective_order=True)
        self.settings = f"bleu:sacrebleu-{__version__},case:lc,eff:yes,tok:{tokenizer},smooth:exp"

    def count(self, prediction: str, references: Sequence[str]) -> list[int]:
        """The two lengths, the matched n-grams of each order, and all the prediction's n-grams."""
        found = self._bleu.sentence_score(prediction, list(references))
        return [found.sys_len, found.ref_len, *found.counts, *found.totals]

    def scores(self, sums: Sequence[int]) -> dict[str, float]:
        """BLEU-n = brevity penalty x the geometric mean of the precisions up to n, on 0-100."""
        length, reference_length, *grams = sums
        scores = {}
        for order in range(1, ORDERS + 1):
            matched, written = grams[:order], grams[ORDERS : ORDERS + order]
            found = self._bleu.compute_bleu(
                matched, written, length, reference_length, "exp", None, True, order
            )
            scores[f"bleu_{order}"] = min(found.score, 100.0)  # exp(log(100)) is a little over
        return scores
