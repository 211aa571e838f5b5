"""Fit the weights with which `dokhae.reading.skim` ranks a passage's sentences.

    python recipes/fit_skim.py DATA

DATA is the folder of public data sets. Only training sets are used. Paste the output into skim.py.
"""

import random
import sys
from pathlib import Path

import numpy as np

from dokhae.datasets import load_dataset
from dokhae.reading.skim import features
from dokhae.text.sentences import sentence_spans

SETS = {  # and the most questions to take from each
    "kquad/train.json": 4000,
    "tydiqa_ko/train.json": 2000,
    "klue_mrc/train_part.json": 500,
    "squad/train-v1.1-subset.json": 2500,
}


def main(data: Path) -> None:
    questions = []
    for name, most in SETS.items():
        examples = list(load_dataset(data / name).examples)
        random.Random(0).shuffle(examples)
        for example in examples[:most]:
            spans = sentence_spans(example.context)
            if example.span and len(spans) > 2:
                gold = sum(start <= example.span[0] for start, _ in spans) - 1
                sentences = [example.context[start:end] for start, end in spans]
                questions.append((features(example.question, sentences), gold))

    # Newton's method on the log-likelihood of the gold sentences, with a light ridge.
    weights = np.zeros(questions[0][0].shape[1])
    for _ in range(8):
        gradient, hessian = 2 * weights, 2 * np.eye(len(weights))
        for x, gold in questions:
            p = np.exp(x @ weights - (x @ weights).max())
            p /= p.sum()
            centred = x - p @ x
            gradient -= centred[gold]
            hessian += centred.T @ (centred * p[:, None])
        weights -= np.linalg.solve(hessian, gradient)
    print(weights.round(2).tolist())


if __name__ == "__main__":
    main(Path(sys.argv[1]))
