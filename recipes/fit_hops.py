"""Fit the weights in search/chains.py, or then those in reading/hop_spans.py, and print them.

Both are softmax models. The data is the HotpotQA training sample and, for spans, the questions in
benchmarks/hops_questions.json.

    python recipes/fit_hops.py chains|spans hotpot_train.json
"""

import json
import sys
from pathlib import Path

import numpy as np

from dokhae import Document, Reader
from dokhae.metrics.answers import squad
from dokhae.reading import hop_spans
from dokhae.reading.comparison import compare
from dokhae.search import chains
from dokhae.search.collection import Collection

OWN = Path(__file__).parents[1] / "benchmarks/hops_questions.json"


def fit(groups, ridge):
    """Maximise the probability of each group's wanted rows. A group is (features, wanted)."""
    groups = [(np.array(rows), np.array(wanted, float)) for rows, wanted in groups if any(wanted)]
    size = groups[0][0].shape[1]
    weights = np.zeros(size)
    for _ in range(60):  # Newton steps, halved because the wanted rows' shares move too
        slope, curvature = -ridge * weights, ridge * np.eye(size)
        for rows, wanted in groups:
            p = np.exp(rows @ weights - max(rows @ weights))
            p /= p.sum()
            slope += (p * wanted / (p @ wanted) - p) @ rows
            curvature += (rows.T * p) @ rows - np.outer(p @ rows, p @ rows)
        weights += np.linalg.solve(curvature, slope) / 2
    return weights


def collection_of(record):
    return Collection([Document("".join(text), title, title) for title, text in record["context"]])


def chain_groups(records):
    """A chain is wanted if it joins supporting sentences of two paragraphs, one with the answer."""
    for record in records:
        paragraphs = dict(record["context"])
        gold = [
            (t, s.strip()) for t, n in record["supporting_facts"] for s in paragraphs[t][n:][:1]
        ]
        found = chains.find_chains(record["question"], collection_of(record), 2)
        found = [chain for chain in found if len(chain.facts) == 2]
        right, answering = np.zeros((2, len(found)), bool)
        for n, chain in enumerate(found):
            said = [(fact.passage.source, fact.text.rstrip(";")) for fact in chain.facts]
            met = {t for t, s in gold for u, text in said if t == u and (text in s or s in text)}
            right[n], answering[n] = len(met) == 2, any(record["answer"] in s for _, s in said)
        yield [c.features for c in found], right & answering if any(right & answering) else right


def span_groups(records, extractor):
    own = json.loads(OWN.read_text("utf-8"))
    texts = Collection([Document(text) for text in own["documents"]])
    items = [(r["question"], collection_of(r), 2, r["answer"]) for r in records]
    items += [(question, texts, max(n, 2), gold) for n, question, gold in own["questions"]]
    for question, collection, hops, gold in items:
        found = chains.find_chains(question, collection, hops)
        if gold not in ("", "yes", "no") and not compare(extractor, question, found):
            spans = hop_spans.read_chains(extractor, question, found, 100)
            f1 = np.array([squad(span.answer.text, gold)["f1"] for span in spans])
            yield [span.features for span in spans], f1**2 * (f1 > 0.5)


def main():
    records = json.loads(Path(sys.argv[2]).read_text("utf-8"))
    if sys.argv[1] == "chains":
        names, weights = chains.FEATURES, fit(chain_groups(records), 0.1)
    else:
        groups = span_groups(records, Reader(skim=False)._extractor)
        names, weights = hop_spans.FEATURES, fit(groups, 0.5)
    for name, weight in zip(names, weights, strict=True):
        print(f'    "{name}": {weight:.2f},')


if __name__ == "__main__":
    main()
