"""Which search terms find the right passage, and how fast, beside bm25s.

The passages of K-QuAD and the KLUE-MRC training part are hidden among Wikipedia's. A question
counts when its own passage is ranked first, or in the first five.

    DOKHAE_DATA=... python benchmarks/search.py
"""

import json
import lzma
import random
import re
import time
from itertools import islice
from zlib import crc32

import bm25s
import numpy as np
from measure import data_folder
from tokenizers import Tokenizer

from dokhae.datasets import load_dataset
from dokhae.reading.settings import BUILT_IN, TOKENIZER
from dokhae.search.bm25 import K1, B, Postings, score_passages
from dokhae.search.terms import question_terms, terms

DISTRACTORS, QUESTIONS = 10_000, 1_000
WORD = re.compile(r"[가-힣]+|[a-z]+|\d+")


def ngrams(*sizes, first=False):
    def split(text):
        found = []
        for word in WORD.findall(text.lower()):
            if word.isascii():
                found.append(word)
                continue
            grams = [word[i : i + n] for n in sizes for i in range(len(word) - n + 1)]
            found += [*grams, word[0]] if first else grams or [word]
        return found

    return split


def hashed(split):
    def to_terms(texts):
        lists = [split(text) for text in texts]
        keys = np.array([crc32(term.encode()) for each in lists for term in each], np.uint32)
        return keys, np.arange(len(texts)).repeat([len(each) for each in lists])

    return to_terms


def top_five(postings, keys):
    scores = score_passages([postings], np.unique(keys))[0][0]
    best = np.flatnonzero(scores >= np.partition(scores, -5)[-5])
    return best[np.argsort(-scores[best])][:5].tolist()


def report(name, ranked, right, build, search):
    first = np.mean([each[0] == n for each, n in zip(ranked, right, strict=True)])
    five = np.mean([n in each for each, n in zip(ranked, right, strict=True)])
    print(f"{name:42} {first:6.1%} {five:6.1%} {build:7.2f} s {1e3 * search / len(right):6.2f} ms")


def main():
    data = data_folder()
    sets = ("kquad/train.json", "klue_mrc/train_part.json")
    examples = [e for name in sets for e in load_dataset(data / name).examples if e.answers]
    texts = list(dict.fromkeys(e.context for e in examples))
    with lzma.open(data / "wikipedia/ko.jsonl.xz", "rt", encoding="utf-8") as file:
        lines = (line for record in file for line in json.loads(record)["text"].split("\n"))
        texts += islice((line for line in lines if len(line) > 250), DISTRACTORS)
    examples = random.Random(0).sample(examples, QUESTIONS)
    right = [texts.index(e.context) for e in examples]
    subwords = Tokenizer.from_file(str(BUILT_IN / TOKENIZER))
    subwords.no_truncation()
    kinds = {
        "words": hashed(lambda text: WORD.findall(text.lower())),
        "the reader's subwords": hashed(lambda t: subwords.encode(t, None, False, False).tokens),
        "syllables": hashed(ngrams(1)),
        "syllable pairs": hashed(ngrams(2)),
        "syllable triples": hashed(ngrams(3)),
        "syllables and pairs": hashed(ngrams(1, 2)),
        "pairs and first syllables": terms,
    }
    print(f"{len(texts):,} passages, {QUESTIONS:,} questions")
    print(f"{'terms':42} {'first':>6} {'top 5':>6} {'indexing':>9} {'search':>9}")
    for name, to_terms in kinds.items():
        began = time.perf_counter()
        postings = Postings.build(*to_terms(texts), len(texts))
        built = time.perf_counter()
        ranked = [top_five(postings, to_terms([e.question])[0]) for e in examples]
        report(name, ranked, right, built - began, time.perf_counter() - built)
    indexing, built = built - began, time.perf_counter()
    ranked = [top_five(postings, question_terms(e.question)) for e in examples]
    report("  less question words (dokhae)", ranked, right, indexing, time.perf_counter() - built)

    split = ngrams(2, first=True)
    began = time.perf_counter()
    peer = bm25s.BM25(k1=K1, b=B)
    peer.index([split(text) for text in texts], show_progress=False)
    built = time.perf_counter()
    ranked = [
        peer.retrieve([list(set(split(e.question)))], k=5, show_progress=False)[0][0].tolist()
        for e in examples
    ]
    report(
        "pairs and first syllables (bm25s)",
        ranked,
        right,
        built - began,
        time.perf_counter() - built,
    )


if __name__ == "__main__":
    main()
