import math
from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st

from dokhae import DenoisingCollator, InputError, Noise

MASK = -1
NONE = {"infill": 0, "permute": 0}


def draws(noise, length, count, starts=()):
    """Noisings of the text 0, 1, 2, ..., in which a token's value is its place."""
    rng = np.random.default_rng(0)
    return [noise.apply(range(length), starts, MASK, rng).tolist() for _ in range(count)]


def span_lengths(noised, length):
    framed = [-1, *noised, length]
    return [framed[n + 2] - framed[n] - 1 for n, token in enumerate(noised) if token == MASK]


@pytest.mark.parametrize(("length", "count"), [(200, 20), (7, 3000)])
def test_masking_and_deletion_meet_their_rates(length, count):
    masked = np.array(draws(Noise(mask=0.15, **NONE), length, count))
    assert (masked == MASK).mean() == pytest.approx(0.15, abs=0.005)
    assert ((masked == MASK) | (masked == np.arange(length))).all()

    shortened = draws(Noise(delete=0.25, **NONE), length, count)
    assert sum(map(len, shortened)) / (length * count) == pytest.approx(0.75, abs=0.005)
    assert all(text == sorted(set(text) - {MASK}) for text in shortened)


@pytest.mark.parametrize(("rate", "mean"), [(0.3, 3.0), (0.1, 1.5)])
def test_infilling_meets_its_rate_with_poisson_spans(rate, mean):
    texts = draws(Noise(infill=rate, span=mean, permute=0), 400, 600)
    lengths = Counter(length for text in texts for length in span_lengths(text, 400))
    assert sum(lengths.elements()) / (400 * 600) == pytest.approx(rate, abs=0.005)
    for k in range(8):  # for a mean of 3, e^-3 = 5% of the spans are empty
        poisson = math.exp(-mean) * mean**k / math.factorial(k)
        assert lengths[k] / lengths.total() == pytest.approx(poisson, abs=0.01)


def test_spans_fall_evenly():
    texts = draws(Noise(permute=0), 100, 1500)
    kept = np.bincount([token for text in texts for token in text if token != MASK]) / 1500
    assert kept[5:-5] == pytest.approx(0.7, abs=0.05)


def test_rates_hold_together():
    texts = draws(Noise(mask=0.1, delete=0.2, infill=0.3, rotate=1), 300, 200, range(0, 300, 20))
    tokens = np.concatenate(texts)
    assert (tokens != MASK).sum() / 60_000 == pytest.approx(1 - 0.1 - 0.2 - 0.3, abs=0.01)
    assert (tokens == MASK).sum() / 60_000 == pytest.approx(0.1 + 0.3 / 3, abs=0.002)


def test_every_order_of_whole_sentences_is_as_likely():
    seen = Counter(map(tuple, draws(Noise(infill=0), 6, 1800, [0, 1, 3])))
    assert set(seen) == {a + b + c for a, b, c in permutations([(0,), (1, 2), (3, 4, 5)])}
    assert list(seen.values()) == pytest.approx([300] * 6, abs=50)


def test_permutation_moves_its_share():
    texts = np.array(draws(Noise(infill=0, permute=0.25), 40, 300, range(40)))
    # A shuffle of 10 sentences leaves one in place, on average.
    assert (texts != np.arange(40)).sum(1).mean() == pytest.approx(9, abs=0.2)


def test_rotation_starts_at_any_token_in_its_share_of_texts():
    texts = draws(Noise(rotate=0.5, **NONE), 5, 2000)
    assert all(b == (a + 1) % 5 for text in texts for a, b in pairwise(text))
    shares = np.bincount([text[0] for text in texts]) / 2000
    assert shares == pytest.approx([0.6, 0.1, 0.1, 0.1, 0.1], abs=0.025)


@given(st.integers(0, 12), st.floats(0, 1), st.floats(0.1, 20))
def test_any_settings_suit_any_short_text(length, infill, span):
    rest = (1 - infill) / 2
    [text] = draws(Noise(rest, rest, infill, span, 1, 1), length, 1, range(0, length, 2))
    tokens = [token for token in text if token != MASK]
    assert len(tokens) == len(set(tokens) & set(range(length)))


@pytest.mark.parametrize(
    "options", [{"mask": 15}, {"rotate": math.nan}, {"span": 0}, {"mask": 0.4, "delete": 0.4}]
)
def test_impossible_settings_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        Noise(**options)


@pytest.fixture
def tokenizer(tiny_checkpoint):
    return transformers.AutoTokenizer.from_pretrained(tiny_checkpoint("bart", "AutoModel"))


def test_the_collator_pads_and_leaves_special_tokens_alone(tokenizer):
    features = [
        tokenizer("a b c"),
        tokenizer("d", padding="max_length", max_length=9),
        tokenizer(""),
    ]
    batch = DenoisingCollator(tokenizer, Noise(mask=1, **NONE))(features)
    pad, bos, eos, mask = 1, 2, 3, 4
    assert batch["input_ids"].tolist() == [
        [bos, mask, mask, mask, eos],
        [bos, mask, eos, pad, pad],
        [bos, eos, pad, pad, pad],
    ]
    assert batch["attention_mask"].sum(1).tolist() == [5, 3, 2]
    assert batch["labels"][0].tolist() == features[0]["input_ids"]
    assert batch["labels"][1].tolist() == [*tokenizer("d")["input_ids"], -100, -100]


def test_the_collator_finds_sentences_or_takes_them(tokenizer):
    def orders(**given):
        torch.manual_seed(0)
        features = [{"input_ids": tokenizer("a b . c ?")["input_ids"], **given}] * 20
        rows = DenoisingCollator(tokenizer, Noise(infill=0))(features)["input_ids"]
        return {"".join(tokenizer.convert_ids_to_tokens(row[1:-1])) for row in rows}

    assert orders() == {"ab.c?", "c?ab."}
    assert orders(sentence_starts=[1, 2]) == {"ab.c?", "b.c?a"}


def test_the_collator_follows_the_seed_and_the_length_limit(tokenizer):
    collator = DenoisingCollator(tokenizer, Noise(span=0.1), max_length=12)
    features = [tokenizer("a b c d e f g h i j")] * 8

    def draw(seed):
        torch.manual_seed(seed)
        return collator(features)["input_ids"].tolist()

    assert draw(0) == draw(0) != draw(1)
    assert all(len(row) == 12 and row[-1] == 3 for row in draw(0))
