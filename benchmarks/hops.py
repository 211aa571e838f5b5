"""One hop against two on HotpotQA, on Korean Wikipedia and on invented texts.

    DOKHAE_DATA=... python benchmarks/hops.py hotpotqa|pooled|invented|wikipedia [QUESTIONS]

`hotpotqa` asks each question of its own ten paragraphs. `pooled` asks it of all the sample's
paragraphs at once. `invented` asks hops_questions.json, on which the weights were tuned, and
`wikipedia` its other questions, of 7,787 Korean articles.
"""

import json
import lzma
import sys
import time
from dataclasses import replace
from pathlib import Path

from measure import data_folder

from dokhae import Document, Reader
from dokhae.datasets import load_dataset
from dokhae.metrics import score
from dokhae.reading.evaluation import context_of, predict

DEV = "hotpotqa/hotpot_dev_distractor_v1.sample500.json"


def report(hops, dataset, predictions, seconds):
    print(f"{hops} hops, {1e3 * seconds / len(dataset.examples):.0f} ms a question")
    for kind in ("", "bridge", "comparison"):
        if examples := tuple(e for e in dataset.examples if kind in e.kind):
            measures = score(replace(dataset, examples=examples), predictions).measures
            figures = "  ".join(f"{name} {value:.1f}" for name, value in measures.items())
            print(f"  {kind or 'all':10} {len(examples):4}  {figures}", flush=True)


def hotpotqa(reader, limit, pooled):
    whole = load_dataset(data_folder() / DEV)
    dataset = replace(whole, examples=whole.examples[:limit])
    pool = list({d.source: d for e in whole.examples for d in context_of(e)}.values())
    if pooled:
        print(f"{len(pool):,} paragraphs")
        reader.ask("When?", pool)  # indexes them
    for hops in (1, 2):
        began = time.perf_counter()
        if pooled:
            asked = [(e.question, pool) for e in dataset.examples]
            found = reader.ask_many(asked, hops=hops, always_answer=True)
            texts = [answers[0].text if answers else "" for answers in found]
            predictions = dict(zip((e.id for e in dataset.examples), texts, strict=True))
        else:
            predictions = predict(dataset, model=reader, hops=hops)
        report(hops, dataset, predictions, time.perf_counter() - began)


def count_right(reader, questions, context, most):
    for hops in range(1, most + 1):
        right = 0
        for _, question, gold in questions:
            answers = reader.ask(question, context, hops=hops)
            right += bool(gold) and gold in answers[0].text if answers else not gold
        print(f"{hops} hops: {right} of {len(questions)}", flush=True)


def wikipedia():
    with lzma.open(data_folder() / "wikipedia/ko.jsonl.xz", "rt", encoding="utf-8") as file:
        return [
            Document(each["text"], each["url"], each["title"]) for each in map(json.loads, file)
        ]


if __name__ == "__main__":
    what, *count = sys.argv[1:]
    own = json.loads(Path(__file__).with_name("hops_questions.json").read_text("utf-8"))
    if what == "invented":
        count_right(Reader(), own["questions"], own["documents"], 4)
    elif what == "wikipedia":
        count_right(Reader(), own["wikipedia"], wikipedia(), 2)
    else:
        hotpotqa(Reader(), int(count[0]) if count else None, pooled=what == "pooled")
