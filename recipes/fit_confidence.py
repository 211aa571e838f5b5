"""Fit the built-in reader's confidence curve, and check a reader's calibration.

    python recipes/fit_confidence.py DATA [MODEL]

Half of a seeded sample of each dev set fits the curve; the other half, on other passages, checks
it. With MODEL nothing is fitted, and only the English sets are read.
"""

import random
import sys
import zlib
from dataclasses import replace
from pathlib import Path

import numpy as np

import dokhae
from dokhae.metrics import METRICS
from dokhae.reading.confidence import RIGHT_F1, Curve, fit_curve
from dokhae.reading.contents import checked
from dokhae.reading.settings import BUILT_IN, Settings
from dokhae.training.examples import make_unanswerable

SETS = {  # and the questions to take from each
    "korquad1/dev_half.json": 800,
    "klue_mrc/dev_part.json": 200,
    "squad/xquad.en.json": 300,
    "squad/dev-v2.0-half.json": 200,
}


def main(data: Path, model: str | None) -> None:
    reader = dokhae.Reader(model)
    rng = random.Random(0)
    fitting, checking = [], []
    for name, count in SETS.items():
        dataset = dokhae.load_dataset(data / name)
        if model and dataset.metric != "squad":
            continue
        everything = list(dataset.examples)
        examples = rng.sample(everything, count)
        examples += make_unanswerable(everything, 0.25 * count / len(everything), rng)
        read = reader._rank([checked((e.question, e.context)) for e in examples], 1, 100)
        for example, (answers, margins) in zip(examples, read, strict=True):
            best = answers[0].text
            right = METRICS[dataset.metric].measure(best, example.answers)["f1"] >= RIGHT_F1
            half = checking if model or zlib.crc32(example.context.encode()) % 2 else fitting
            half.append((name, margins, right))

    curve = reader._curve
    if not model:
        curve = fit_curve([row[1] for row in fitting], [row[2] for row in fitting], Curve(0, 0, 0))
        replace(Settings.load(BUILT_IN), curve=curve).save(BUILT_IN)
    print(curve)
    given = [
        (name, curve(margins)[0], right) for name, margins, right in checking if margins[0] > 0
    ]
    names, scores, right = map(np.array, zip(*given, strict=True))
    error = 0.0
    for low, high in [(0, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.01)]:
        if (inside := (scores >= low) & (scores < high)).any():
            said, was = scores[inside].mean(), right[inside].mean()
            error += inside.mean() * abs(said - was)
            print(f"from {low}: {inside.sum()} answers, confidence {said:.2f}, right {was:.2f}")
    print(f"expected calibration error {error:.3f}")
    for name in dict.fromkeys(names):
        inside = names == name
        print(f"{name}: confidence {scores[inside].mean():.2f}, right {right[inside].mean():.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2] if sys.argv[2:] else None)
