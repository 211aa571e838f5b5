import json
import math
import random
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
import tokenizers

from dokhae.tokenization import train_tokenizer
from dokhae.tokenization.cells import NONE
from dokhae.tokenization.merges import learn_merges


def merged(words, pair, symbol):
    result = []
    for word, count in words:
        spelled = []
        for item in word:
            if spelled and (spelled[-1], item) == pair:
                spelled[-1] = symbol
            else:
                spelled.append(item)
        result.append((spelled, count))
    return result


def log_likelihood(words):
    counts = Counter()
    for word, count in words:
        for symbol in word:
            counts[symbol] += count
    del counts[NONE]
    return math.fsum(count * math.log(count / counts.total()) for count in counts.values())


def reference_merges(words, alphabet, limit, likelihood):
    """Count every pair afresh, and try every merge on the whole corpus."""
    merges = []
    for symbol in range(alphabet, alphabet + limit):
        scores = Counter()
        for word, count in words:
            for pair in pairwise(word):
                scores[pair] += count * (NONE not in pair)
        scores = +scores
        if likelihood:
            before = log_likelihood(words)
            scores = {
                p: round(log_likelihood(merged(words, p, symbol)) - before, 6) for p in scores
            }
        best = min(scores, key=lambda pair: (-scores[pair], pair), default=None)
        if best is None or scores[best] <= 0:
            break
        merges.append(best)
        words = merged(words, best, symbol)
    return merges


@pytest.mark.parametrize("likelihood", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_merges_equal_the_naive_trainers(seed, likelihood):
    rng = random.Random(seed)
    alphabet = rng.choice([1, 2, 3, 5, 9])
    weights = [0.05, *(1 / (rank + 1) for rank in range(alphabet))]
    words = [
        (
            rng.choices(range(-1, alphabet), weights, k=rng.randint(1, 9)),
            rng.choice([1, 1, 2, 7, 300]),
        )
        for _ in range(rng.randint(1, 25))
    ]
    symbols = np.array([symbol for word, _ in words for symbol in word], np.int32)
    starts = np.cumsum([0, *(len(word) for word, _ in words)])
    counts = np.array([count for _, count in words])
    ours = learn_merges(symbols, starts, counts, alphabet, 40, likelihood)
    assert ours == reference_merges(words, alphabet, 40, likelihood)


def test_likelihood_and_frequency_choose_differently():
    # 가 and 나 are common and meet no more often than by chance; 뷁 and 똠 only occur together.
    # With f(x) = x ln x and N = 108 symbols:
    #   (가, 나), 10 times:  2 (f(40) - f(50)) + f(10) - f(98) + f(108) = -16.7
    #   (뷁, 똠),  4 times:  2 (f(0) - f(4)) + f(4) - f(104) + f(108)   = +17.1
    symbols, starts = np.array([0, 1, 0, 1, 2, 3], np.int32), np.array([0, 2, 3, 4, 6])
    counts = np.array([10, 40, 40, 4])
    assert learn_merges(symbols, starts, counts, 4, 1, likelihood=False) == [(0, 1)]
    assert learn_merges(symbols, starts, counts, 4, 1, likelihood=True) == [(2, 3)]

    texts = ["가나"] * 10 + ["가", "다나"] * 40 + ["다"] * 200 + ["뷁똠"] * 4
    wordpiece = train_tokenizer(texts=texts, kind="wordpiece", vocab_size=11)
    assert list(wordpiece.vocabulary())[-1] == "뷁똠"


def test_bpe_merges_equal_those_of_the_tokenizers_trainer(tmp_path):
    rng = random.Random(0)
    words = ["".join(rng.choices("가나다라마ab", k=rng.randint(1, 6))) for _ in range(300)]
    texts = [
        " ".join(rng.choices(words, k=10)) + rng.choice([".", " (a)", "?!"]) for _ in range(200)
    ]
    train_tokenizer(texts=texts, output=tmp_path / "t.json", vocab_size=200)
    peer = tokenizers.Tokenizer.from_file(str(tmp_path / "t.json"))
    ours = json.loads(peer.to_str())["model"]
    special = list(ours["vocab"])[:5]
    peer.train_from_iterator(
        texts, tokenizers.trainers.BpeTrainer(vocab_size=200, special_tokens=special)
    )
    assert json.loads(peer.to_str())["model"]["merges"] == ours["merges"]
