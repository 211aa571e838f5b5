"""Every command, as a process and as its Python call, on a small and a large input.

    DOKHAE_DATA=... python benchmarks/commands.py [NAME ...]

Prints the table of docs/benchmarks.md, or the named rows of it. A process's time is the
whole of it; a call's is with its libraries already imported, and a `Reader` already open.
"""

import json
import logging
import shutil
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

from measure import DOKHAE, data_folder, run

import dokhae
from dokhae.recurrent import LanguageModel
from dokhae.text.corpus import read_corpus
from dokhae.tokenization import load_tokenizer, train_tokenizer
from dokhae.training.language_model import train_rnn
from dokhae.vectors import WordVectors, train_vectors

EXAMPLES = Path(__file__).parents[1] / "examples"
QUESTION, CHOICES = "LG전자의 전신은 무엇인가?", ["금성사", "삼성전자"]


def inputs(work):
    """For each kind of input, the small one and the large one."""
    data = data_folder()
    articles = list(islice(read_corpus(data / "wikipedia" / "ko.jsonl.xz"), 400))
    examples = dokhae.load_dataset(data / "kquad" / "train.json").examples
    rows = [{"question": e.question, "context": e.context, "answers": e.answers} for e in examples]

    def write(name, text):
        (work / name).write_text(text, "utf-8")
        return work / name

    text = "\n".join(articles)
    return {
        "document": [EXAMPLES / "notice.txt", data / "documents" / "kowiki_lg_electronics.html"],
        "corpus": [write(f"corpus{size}.txt", text[:size]) for size in (20_000, 2_000_000)],
        "text": [write(f"text{size}.txt", text[:size]) for size in (2000, 20_000)],
        "dataset": [write(f"set{size}.json", json.dumps(rows[:size])) for size in (10, 300)],
        "labels": [write(f"labels{size}.json", json.dumps(rows[:size])) for size in (2, 20)],
    }


def jobs(files, out):
    """Name, command line and call. Each writes to `out(name)`, which later ones read."""
    document, corpus, text, dataset, labels = files
    reader = dokhae.Reader()
    choices = [word for choice in CHOICES for word in ("--choice", choice)]

    def ask(path, **options):
        return reader.ask(QUESTION, dokhae.read_document(path), **options)

    yield "ask", ["ask", QUESTION, document], lambda: ask(document)
    yield (
        "ask --choice",
        ["ask", QUESTION, document, *choices],
        lambda: ask(document, choices=CHOICES),
    )
    yield "ask --hops 2", ["ask", QUESTION, document, "--hops", 2], lambda: ask(document, hops=2)
    yield (
        "index",
        ["index", corpus, "-o", out("index")],
        lambda: dokhae.Index.build([corpus], out("index2")),
    )
    yield (
        "ask, of that index",
        ["ask", QUESTION, out("index")],
        lambda: reader.ask(QUESTION, dokhae.Index.open(out("index"))),
    )
    yield (
        "predict",
        ["predict", dataset, "-o", out("p.json")],
        lambda: dokhae.predict(dataset, model=reader),
    )
    yield "score", ["score", dataset, out("p.json")], lambda: dokhae.score(dataset, out("p.json"))
    yield (
        "eval --report",
        ["eval", dataset, "--report", out("r.html")],
        lambda: dokhae.evaluate(dataset, model=reader, report=out("r.html")),
    )
    yield "stats", ["stats", dataset], lambda: dokhae.stats(dataset)
    yield (
        "synthesize",
        ["synthesize", text, "-o", out("m.jsonl")],
        lambda: dokhae.synthesize(text, out("m.jsonl")),
    )
    yield (
        "train",
        ["train", labels, "-o", out("t"), "--epochs", 1],
        lambda: dokhae.train(labels, out("t2"), epochs=1),
    )
    yield (
        "tokenizer train",
        ["tokenizer", "train", corpus, "--kind", "bpe", "--vocab-size", 3000, "-o", out("k.json")],
        lambda: train_tokenizer([corpus], out("k.json"), kind="bpe", vocab_size=3000),
    )
    yield (
        "tokenizer encode",
        ["tokenizer", "encode", out("k.json"), text.read_text("utf-8")],
        lambda: load_tokenizer(out("k.json")).encode(text.read_text("utf-8")),
    )
    yield (
        "pretrain",
        [
            "pretrain",
            text,
            "--tokenizer",
            out("k.json"),
            "--size",
            "tiny",
            "--epochs",
            1,
            "-o",
            out("b"),
        ],
        lambda: dokhae.pretrain(text, out("b2"), tokenizer=out("k.json"), size="tiny", epochs=1),
    )
    yield (
        "vectors train",
        ["vectors", "train", corpus, "-o", out("v.bin")],
        lambda: train_vectors(corpus, out("v.bin")),
    )
    yield (
        "vectors similar",
        ["vectors", "similar", out("v.bin"), "있다."],
        lambda: WordVectors.load(out("v.bin")).similar("있다."),
    )
    yield (
        "rnn train",
        ["rnn", "train", text, "--epochs", 1, "-o", out("n")],
        lambda: train_rnn(text, out("n2"), epochs=1),
    )
    yield (
        "rnn sample",
        ["rnn", "sample", out("n"), "대한민국은"],
        lambda: LanguageModel.load(out("n")).sample("대한민국은"),
    )


def main(words):
    logging.disable(logging.WARNING)
    table = {}
    with tempfile.TemporaryDirectory() as scratch:
        for size, files in enumerate(zip(*inputs(Path(scratch)).values(), strict=True)):
            for name, command, call in jobs(files, Path(scratch, str(size)).joinpath):
                if words and name not in words:
                    continue
                done = run(DOKHAE, *command)
                if size == 0:
                    call()  # imports its libraries
                    shutil.rmtree(Path(scratch, "0", "index2"), ignore_errors=True)
                began = time.perf_counter()
                call()
                cells = [f"{done.seconds:.2f}", f"{time.perf_counter() - began:.3f}"]
                table.setdefault(name, []).extend(cells + [f"{done.peak_mb:.0f}"] * size)
    for name, cells in table.items():
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main(sys.argv[1:])
