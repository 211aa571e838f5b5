"""The Korean chain at a small size: tokenizer, `pretrain` on Wikipedia, `train`, `eval`.

The same model is also trained without pre-training. python benchmarks/korean_chain.py --help
"""

import argparse
import logging
import time
from pathlib import Path

import torch
from measure import data_folder

import dokhae
from dokhae.tokenization import train_tokenizer


def main(folder: Path, blocks: int, epochs: int, questions: int | None) -> None:
    data, tokenizer = data_folder(), folder / "tokenizer.json"
    corpus = data / "wikipedia" / "ko.jsonl.xz"
    labelled = [data / "kquad" / "train.json", data / "tydiqa_ko" / "train.json"]
    train_tokenizer(corpus, tokenizer, kind="bpe", vocab_size=4000)

    # One step too small to move a weight leaves the model as pre-training would have found it.
    starts = {"with": {"limit": blocks}, "without": {"limit": 1, "learning_rate": 1e-30}}
    for name, options in starts.items():
        bart, reader = folder / f"bart-{name}", folder / f"reader-{name}"
        shape = {"tokenizer": tokenizer, "size": "tiny", "window": 256, "batch_size": 4}
        measures = dokhae.pretrain(corpus, bart, **shape, **options)[-1]
        measures |= dokhae.train(labelled, reader, model=bart, epochs=epochs, unanswerable=0)[-1]
        del measures["loss"]
        dev, threads = data / "korquad1" / "dev_half.json", torch.get_num_threads()
        measures |= dokhae.evaluate(dev, model=reader, limit=questions, threads=threads).measures
        shown = "  ".join(f"{key} {value:.2f}" for key, value in measures.items())
        print(f"{name} pre-training: {shown}", flush=True)
    print(f"{time.process_time() / 60:.0f} minutes of CPU time")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--blocks", type=int, default=10_000, help="of 256 tokens, to pre-train on")
    parser.add_argument("--epochs", type=int, default=1, help="of train")
    parser.add_argument("--questions", type=int, help="of KorQuAD's to score; by default all")
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dokhae").setLevel(logging.INFO)
    main(**vars(parser.parse_args()))
