"""Tokenizer training and encoding beside the `tokenizers` library, on the Korean Wikipedia corpus.

DOKHAE_DATA=... python benchmarks/tokenizer.py
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import tokenizers
from measure import DOKHAE, data_folder, run

from dokhae.text.corpus import read_corpus
from dokhae.tokenization import load_tokenizer

SIZE = 16_000
ROUNDS = 3

# Given one of our files, the peer keeps its word splitting, so that token counts compare.
# Otherwise it splits in its own usual, faster way, which does not record spaces.
PEER = f"""
import sys
from tokenizers import Tokenizer, models, pre_tokenizers, trainers
corpus, output, *ours = sys.argv[1:]
tokenizer = Tokenizer(models.BPE(unk_token="[UNK]"))
tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
if ours:
    like = Tokenizer.from_file(ours[0])
    tokenizer.normalizer, tokenizer.pre_tokenizer = like.normalizer, like.pre_tokenizer
special = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
trainer = trainers.BpeTrainer(vocab_size={SIZE}, special_tokens=special, show_progress=False)
tokenizer.train([corpus], trainer)
tokenizer.save(output)
"""


def training(corpus: Path, sample: list[str]) -> None:
    bpe, wordpiece, same, usual = (
        corpus.with_name(f"{name}.json") for name in ("bpe", "wordpiece", "same", "usual")
    )
    ours = (DOKHAE, "tokenizer", "train", corpus, "--vocab-size", SIZE, "--kind")
    peer = (sys.executable, "-c", PEER, corpus)
    commands = {
        ("dokhae bpe", bpe): (*ours, "bpe", "-o", bpe),
        ("dokhae wordpiece", wordpiece): (*ours, "wordpiece", "-o", wordpiece),
        ("tokenizers BPE, same words", same): (*peer, same, bpe),
        ("tokenizers BPE, Whitespace", usual): (*peer, usual),
    }
    run(*commands["dokhae bpe", bpe])  # The first run after installing compiles.
    rounds = [{key: run(*command) for key, command in commands.items()} for _ in range(ROUNDS)]
    print(f"{'training, whole process':28}{'seconds':>8}{'peak MB':>9}{'tokens':>11}")
    for name, file in commands:
        seconds = statistics.median(runs[name, file].seconds for runs in rounds)
        peak = max(runs[name, file].peak_mb for runs in rounds)
        tokens = sum(map(len, load_tokenizer(file).encode_batch(sample, special_tokens=False)))
        print(f"{name:28}{seconds:8.2f}{peak:9.0f}{tokens:11,}")


def encoding(file: Path, texts: list[str], label: str) -> None:
    encoders = [load_tokenizer(file), tokenizers.Tokenizer.from_file(str(file))]
    best = [float("inf")] * 2
    for _ in range(2 * ROUNDS):
        for i, encoder in enumerate(encoders):
            began = time.perf_counter()
            ids = [encoded.ids for encoded in encoder.encode_batch(texts)]
            best[i] = min(best[i], time.perf_counter() - began)
            del ids
    print(f"{f'{file.stem}, {label}':28}{best[0]:8.3f}{best[1]:9.3f}{best[0] / best[1]:11.2f}")


def main() -> None:
    articles = read_corpus(data_folder() / "wikipedia" / "ko.jsonl.xz")
    lines = [line for article in articles for line in article.splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        corpus = Path(folder) / "ko.txt"
        corpus.write_text("\n".join(lines) + "\n", "utf-8")
        training(corpus, lines[::10])
        print(f"\n{'encoding, seconds':28}{'dokhae':>8}{'library':>9}{'ratio':>11}")
        for kind in ("bpe", "wordpiece"):
            file = corpus.with_name(f"{kind}.json")
            encoding(file, lines[::30], "paragraphs")
            encoding(file, [line[:30] for line in lines[::5]], "30 characters")


if __name__ == "__main__":
    main()
