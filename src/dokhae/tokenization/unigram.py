"""Unigram pieces, trained by the sentencepiece library on our word counts.

Counts in place of sentences keep memory independent of the corpus's length, with no sampling.
"""

import re
from collections.abc import Iterator
from io import BytesIO

import sentencepiece

from dokhae.tokenization.pipeline import SPACE, Vocabulary
from dokhae.tokenization.words import Words

# The order of floating-point sums follows the number of threads, so it is not the machine's.
_THREADS = 8


def train_unigram(words: Words, alphabet: list[str], size: int) -> Vocabulary:
    """Return at most `size` pieces with their log-probabilities, `alphabet` among them."""
    model = BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=_rows(words, alphabet),
        model_writer=model,
        input_format="tsv",
        model_type="unigram",
        vocab_size=size + 1,
        hard_vocab_limit=False,
        bos_id=-1,
        eos_id=-1,
        character_coverage=1.0,
        normalization_rule_name="identity",
        add_dummy_prefix=False,
        remove_extra_whitespaces=False,
        split_by_unicode_script=False,
        split_by_number=False,
        max_sentencepiece_length=48,
        num_threads=_THREADS,
        minloglevel=2,
    )
    trained = sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())
    # Id 0 is the library's unknown piece.
    scores = {trained.id_to_piece(i): trained.get_score(i) for i in range(1, len(trained))}
    return Vocabulary(list(scores), scores=list(scores.values()))


def _rows(words: Words, alphabet: list[str]) -> Iterator[str]:
    """Yield "word, tab, count", with words cut at the characters outside `alphabet`."""
    # The library skips a row that holds U+2585, its own sign for an unknown character.
    letters = "".join(alphabet).replace("\u2585", "")
    known = re.compile(f"[{re.escape(letters)}]+")
    for word, count in zip(words.strings(), words.counts.tolist(), strict=True):
        for part in known.findall(word):
            yield f"{part.replace(SPACE, ' ')}\t{count}"
