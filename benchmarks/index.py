"""The stored index: what it costs in accuracy, time and memory.

    DOKHAE_DATA=... python benchmarks/index.py accuracy [QUESTIONS]
    DOKHAE_DATA=... python benchmarks/index.py scale [COPIES]

`accuracy` asks a seeded sample of KorQuAD questions of an index of all their articles. `scale`
indexes Korean Wikipedia, one text file an article, COPIES times over.
"""

import json
import lzma
import os
import random
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from measure import DOKHAE, data_folder, run

import dokhae

KORQUAD = "korquad1/dev_half.json"


def write_article(path, title, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"{title.replace('_', ' ')}\n\n{text}\n", "utf-8")


def write_korquad(folder):
    articles = json.loads((data_folder() / KORQUAD).read_bytes())["data"]
    for n, article in enumerate(articles):
        text = "\n".join(paragraph["context"] for paragraph in article["paragraphs"])
        write_article(folder / f"{n}.txt", article["title"], text)


def sample(count):
    dataset = dokhae.load_dataset(data_folder() / KORQUAD)
    count = min(count, len(dataset.examples))
    return replace(dataset, examples=tuple(random.Random(0).sample(dataset.examples, count)))


def accuracy(scratch, count=1000):
    write_korquad(scratch / "articles")
    index = dokhae.Index.build(scratch / "articles", scratch / "index")
    reader, dataset = dokhae.Reader(), sample(count)
    for name, context, always in (
        ("given the passage", lambda example: example.context, True),
        ("from the index", lambda example: index, True),
        ('from the index, "no answer" allowed', lambda example: index, False),
    ):
        pairs = [(example.question, context(example)) for example in dataset.examples]
        found = zip(dataset.examples, reader.ask_many(pairs, always_answer=always), strict=True)
        score = dokhae.score(dataset, {e.id: each[0].text if each else "" for e, each in found})
        print(f"{name:36} EM {score.exact_match:.1f}  F1 {score.f1:.1f}  ({score.total} questions)")


def mean_seconds(reader, pairs):
    reader.ask(*pairs[0])
    began = time.perf_counter()
    for pair in pairs:
        reader.ask(*pair)
    return (time.perf_counter() - began) / len(pairs)


def scale(scratch, copies=1):
    articles, folder = scratch / "articles", scratch / "index"
    with lzma.open(data_folder() / "wikipedia/ko.jsonl.xz", "rt", encoding="utf-8") as file:
        for n, record in enumerate(map(json.loads, file)):
            for copy in range(copies):
                write_article(articles / f"{copy}" / f"{n}.txt", record["title"], record["text"])
    megabytes = sum(file.stat().st_size for file in articles.rglob("*.txt")) / 1e6
    os.sync()  # or writing the corpus out would be timed as indexing
    built = run(DOKHAE, "index", articles, "-o", folder)
    stored = sum(file.stat().st_size for file in folder.iterdir()) / 1e6
    print(f"{megabytes:.0f} MB: {built.seconds:.1f} s, {built.peak_mb:.0f} MB of memory")
    print(f"{stored:.0f} MB on disk")
    print(f"again, unchanged: {run(DOKHAE, 'index', articles, '-o', folder).seconds:.1f} s")
    write_article(articles / "0" / "0.txt", "고친 글", "파일 하나가 바뀌었다.")
    print(f"again, one file changed: {run(DOKHAE, 'index', articles, '-o', folder).seconds:.1f} s")

    # Their articles are not in this corpus. With no sure answer the most passages are read.
    examples = [e for e in sample(150).examples if len(e.context) <= 550][:60]
    reader, index = dokhae.Reader(), dokhae.Index.open(folder)
    warm = mean_seconds(reader, [(e.question, index) for e in examples])
    print(f"a warm question that the index cannot answer: {1e3 * warm:.0f} ms")
    for name, each in (("whole", dokhae.Reader(skim=False)), ("skimmed", reader)):
        window = mean_seconds(each, [(e.question, e.context) for e in examples])
        print(
            f"  one window, {name}: {1e3 * window:.0f} ms; the question costs {warm / window:.1f}"
        )

    colds = [
        [run(DOKHAE, "ask", e.question, *source) for source in ([folder], ["--text", e.context])]
        for e in examples[:9]
    ]
    indexed, plain = (
        statistics.median(r.seconds for r in runs) for runs in zip(*colds, strict=True)
    )
    peak = max(runs[0].peak_mb for runs in colds)
    print(f"cold ask: {indexed:.2f} s, {peak:.0f} MB; --text {plain:.2f} s; {indexed / plain:.2f}x")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        job = {"accuracy": accuracy, "scale": scale}[sys.argv[1]]
        job(Path(temporary), *map(int, sys.argv[2:]))
