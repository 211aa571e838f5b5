"""The recurrent language model against a bigram, a bare PyTorch loop, full BPTT and arithmetic.

python benchmarks/rnn.py perplexity|throughput|memory|slopes
"""

import math
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from statistics import median

import numpy as np
import torch
from measure import data_folder, run
from torch import nn

from dokhae.recurrent import analyze_gradients
from dokhae.recurrent.network import Network, Shape
from dokhae.recurrent.streams import encode_texts
from dokhae.text.corpus import read_corpus
from dokhae.tokenization import train_tokenizer
from dokhae.training.language_model import LanguageModelTask, train_rnn
from dokhae.training.loop import fit
from dokhae.training.schedule import Schedule


def kneser_ney_perplexity(train, held, size):
    """An interpolated Kneser-Ney bigram, at the discount that suits the held-out text best."""
    counts = np.zeros((size, size))
    np.add.at(counts, (train[:-1], train[1:]), 1)
    follows = (counts > 0).sum(0) + 1
    before, after = held[:-1], held[1:]
    total, kinds = counts.sum(1)[before], (counts > 0).sum(1)[before]

    def at(discount):
        seen = np.maximum(counts[before, after] - discount, 0) / np.maximum(total, 1)
        left = np.where(total > 0, discount * kinds / np.maximum(total, 1), 1)
        return math.exp(-np.log(seen + left * follows[after] / follows.sum()).mean())

    return min(map(at, np.arange(0.1, 1, 0.05)))


def perplexity(folder):
    articles = list(islice(read_corpus(data_folder() / "wikipedia" / "ko.jsonl.xz"), 400))
    held = articles[9::10]
    train = [text for number, text in enumerate(articles) if number % 10 != 9]
    (folder / "train.txt").write_text("\n".join(train), "utf-8")
    (folder / "held.txt").write_text("\n".join(held), "utf-8")
    began = time.perf_counter()
    model = train_rnn(folder / "train.txt", folder / "model", validation=folder / "held.txt")
    seconds = time.perf_counter() - began
    ids = [encode_texts(texts, model.tokenizer) for texts in (train, held)]
    print(f"{len(ids[0]):,} training and {len(ids[1]):,} held-out tokens")
    print(f"bigram {kneser_ney_perplexity(*ids, model.tokenizer.vocab_size + 1):.1f}")
    print(f"LSTM {model.history[-1]['perplexity']:.1f} in {seconds:.0f} s")
    print(analyze_gradients(model).summary)
    print(model.sample("대한민국은", length=80, temperature=0.7, seed=0))


def throughput(folder, vocabulary=2001, batch=16, chunk=32, steps=100):
    ids = np.random.default_rng(0).integers(vocabulary, size=batch * chunk * steps + 1, dtype="i4")
    tokenizer = train_tokenizer(texts=["a"], kind="char")

    def ours():  # with its validation call, checkpoint and saving
        network = Network(Shape("lstm", 128, 256), vocabulary)
        task = LanguageModelTask(network, tokenizer, ids, ids[:33], chunk, batch)
        fit(task, Schedule(1, 0.01), folder)

    def bare():
        embed, lstm = nn.Embedding(vocabulary, 128), nn.LSTM(128, 256)
        output = nn.Linear(256, vocabulary)
        parameters = [*embed.parameters(), *lstm.parameters(), *output.parameters()]
        optimizer, state = torch.optim.AdamW(parameters, 0.01, fused=True), None
        x, y = (torch.tensor(a).long().view(batch, -1).T.contiguous() for a in (ids[:-1], ids[1:]))
        for inputs, targets in zip(x.split(chunk), y.split(chunk), strict=True):
            hidden, state = lstm(embed(inputs), state)
            state = tuple(part.detach() for part in state)
            nn.functional.cross_entropy(output(hidden).flatten(0, 1), targets.flatten()).backward()
            nn.utils.clip_grad_norm_(parameters, 1.0)
            optimizer.step()
            optimizer.zero_grad()

    ours()  # the first run pays for imports
    rates = {ours: [], bare: []}
    for _ in range(5):
        for loop, found in rates.items():
            began = time.perf_counter()
            loop()
            found.append(len(ids) / (time.perf_counter() - began))
    for loop, found in rates.items():
        print(
            f"{loop.__name__}: {median(found):,.0f} tokens/s ({min(found):,.0f}-{max(found):,.0f})"
        )


TRAIN = """
import sys
from dokhae.training.language_model import train_rnn
corpus, held, output, chunk = sys.argv[1:]
train_rnn(corpus, output, validation=held, hidden_size=128, batch_size=1, chunk=int(chunk))
"""


def memory(folder):
    corpus, held, line = (
        folder / "corpus.txt",
        folder / "held.txt",
        "가나다라마바사아자" * 11 + "\n",
    )
    held.write_text(line, "utf-8")
    for steps in (1000, 10_000, 100_000):
        corpus.write_text(line * (steps // 100), "utf-8")
        truncated, full = (
            run(sys.executable, "-c", TRAIN, corpus, held, folder / "model", chunk).peak_mb
            for chunk in (32, steps)
        )
        print(f"{steps:7,} steps: chunk 32 {truncated:,.0f} MB, full BPTT {full:,.0f} MB")


def slopes(folder):
    for radius in (0.5, 1.0, 1.5):
        linear, tanh = (
            analyze_gradients(spectral_radius=radius, cell=cell, lags=1000)
            for cell in ("linear", "rnn")
        )
        print(
            f"{radius}: log {math.log(radius):.4f} linear {linear.slope:.4f} tanh {tanh.slope:.4f}"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (perplexity, throughput, memory, slopes)}
    if len(sys.argv) != 2 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        parts[sys.argv[1]](Path(scratch))
