"""Whether word vectors help search, and whether naming a pronoun's antecedent helps on Quoref.

    DOKHAE_DATA=... python benchmarks/paraphrase.py ko|en [VECTORS]
    DOKHAE_DATA=... python benchmarks/paraphrase.py quoref [QUESTIONS]

Without VECTORS, they are trained on Wikipedia with the defaults. The dev sets' passages are hidden
among Wikipedia's. A question counts when a passage from its own text is ranked that high.
"""

import random
import sys
import time
from collections import Counter
from dataclasses import replace
from itertools import islice
from unittest.mock import patch

import numpy as np
from measure import data_folder

from dokhae import Document, Reader
from dokhae.datasets import load_dataset
from dokhae.metrics import score
from dokhae.reading.coreference import resolved
from dokhae.search.collection import Collection
from dokhae.search.widening import Thesaurus
from dokhae.text.corpus import read_corpus
from dokhae.text.names import find_names
from dokhae.vectors import train_vectors

SETS = {
    "ko": ["korquad1/dev_half.json", "klue_mrc/dev_part.json"],
    "en": ["squad/dev-v2.0-half.json", "squad/xquad.en.json"],
}
DISTRACTORS, RANKS, OTHERS = 10_000, (1, 5, 24), 600


def hidden(language, sets):
    """The collection, the tenth of the questions that share least with their text, and others."""
    data = data_folder()
    examples = [e for name in sets for e in load_dataset(data / name).examples if e.answers]
    sources = {text: str(n) for n, text in enumerate(dict.fromkeys(e.context for e in examples))}
    corpus = read_corpus(data / f"wikipedia/{language}.jsonl.xz")
    lines = (line for text in corpus for line in text.split("\n") if len(line) > 250)
    # A source of "12/ " has no name for search to match.
    documents = [Document(text, f"{n}/ ") for text, n in sources.items()]
    collection = Collection([*documents, *map(Document, islice(lines, DISTRACTORS))])
    examples.sort(key=lambda e: collection.search(e.question, 1).coverage([e.context])[0])
    pairs = [(e.question, f"{sources[e.context]}/ ") for e in examples]
    tenth = len(pairs) // 10
    return collection, pairs[:tenth], random.Random(0).sample(pairs[tenth:], OTHERS)


def ranks(collection, pairs):
    """The place of each question's own text among the hits, from 1."""
    found = ([h.passage.source for h in collection.search(q, RANKS[-1]).hits] for q, _ in pairs)
    return np.array(
        [[*hits, own].index(own) + 1 for hits, (_, own) in zip(found, pairs, strict=True)]
    )


def recall(language, vectors):
    vectors = vectors or train_vectors(data_folder() / f"wikipedia/{language}.jsonl.xz", threads=1)
    collection, *groups = hidden(language, SETS[language])
    for group, pairs in zip(("fewest shared words", "others"), groups, strict=True):
        for name, thesaurus in (("plain", None), ("widened", Thesaurus(vectors))):
            began = time.perf_counter()
            places = ranks(collection.widened(thesaurus), pairs)
            each = 1e3 * (time.perf_counter() - began) / len(pairs)
            figures = "  ".join(f"top {k} {np.mean(places <= k):.1%}" for k in RANKS)
            print(f"{group:20} {len(pairs):4} {name:8} {figures}  {each:.1f} ms")


def commonest_name(example):
    names = [name.text for name in find_names(example.context) if name.text not in example.question]
    return Counter(names or [""]).most_common(1)[0][0]


def quoref(count):
    dataset = load_dataset(data_folder() / "quoref/quoref-dev-v0.1.json")
    examples = random.Random(0).sample(dataset.examples, int(count or len(dataset.examples)))
    with patch("dokhae.reading.ranking.resolved", lambda answer, _: answer):
        asked = [(e.question, e.context) for e in examples]
        spans = [answers[0] for answers in Reader().ask_many(asked, always_answer=True)]
    named = [resolved(a, Document(e.context)) for a, e in zip(spans, examples, strict=True)]
    changed = [n for n in range(len(examples)) if spans[n] != named[n]]
    systems = {
        "the commonest name not in the question": list(map(commonest_name, examples)),
        "the reader": [answer.text for answer in spans],
        "the reader, with antecedents": [answer.text for answer in named],
    }
    for numbers in filter(None, (range(len(examples)), changed)):
        part = replace(dataset, examples=tuple(examples[n] for n in numbers))
        for name, texts in systems.items():
            result = score(part, {examples[n].id: texts[n] for n in numbers})
            print(f"{len(numbers):5} {name:40} EM {result.exact_match:.1f}  F1 {result.f1:.1f}")


if __name__ == "__main__":
    what, argument = [*sys.argv[1:], None][:2]
    if what == "quoref":
        quoref(argument)
    else:
        recall(what, argument)
