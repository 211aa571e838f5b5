"""Fine-tune BART-base on a part of SQuAD that a CPU can finish, and score it on XQuAD English.

python benchmarks/finetune_bart.py FOLDER [questions]
"""

import logging
import random
import sys
from dataclasses import replace
from pathlib import Path

import torch
from measure import data_folder

import dokhae

LONGEST_PASSAGE = 750  # characters; short passages give more questions for the same work


def main(folder: Path, questions: int) -> None:
    squad = data_folder() / "squad"
    dataset = dokhae.load_dataset(squad / "train-v1.1-subset.json")
    short = [example for example in dataset.examples if len(example.context) <= LONGEST_PASSAGE]
    dokhae.train(
        replace(dataset, examples=tuple(random.Random(0).sample(short, questions))),
        folder,
        model="facebook/bart-base",
        epochs=1,
        batch_size=8,
        unanswerable=0,
        resume=(folder / "checkpoint.safetensors").exists(),
    )
    score = dokhae.evaluate(squad / "xquad.en.json", model=folder, threads=torch.get_num_threads())
    print(score.to_dict())


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dokhae").setLevel(logging.INFO)
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 3000)
