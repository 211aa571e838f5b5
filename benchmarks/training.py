"""Memory and speed of `train` on a set the size of KorQuAD's, and what fine-tuning gains.

python benchmarks/training.py [size gain]
"""

import json
import lzma
import random
import re
import sys
import tempfile
from pathlib import Path

from measure import DOKHAE, data_folder, run

import dokhae
from dokhae.datasets import Dataset

QUESTIONS, EACH = 60_407, 6  # KorQuAD 1.0's training set has about six questions a passage


def cloze_questions():
    """Passages of KorQuAD's length from Wikipedia, each word to be found from those before it."""
    rng = random.Random(0)
    with lzma.open(data_folder() / "wikipedia" / "ko.jsonl.xz", "rt", encoding="utf-8") as lines:
        for line in lines:
            for context in re.findall(r"(?s).{400,700}?다\.", json.loads(line)["text"]):
                words = list(re.finditer(r"\S+", context))[10:]
                for word in rng.sample(words, min(EACH, len(words))):
                    question = context[: word.start()][-32:] + "무엇?"
                    yield {"question": question, "context": context, "answer": word[0]}


def size(scratch):
    dataset = scratch / "train.jsonl"
    rows = zip(range(QUESTIONS), cloze_questions(), strict=False)
    dataset.write_text("\n".join(json.dumps(row, ensure_ascii=False) for _, row in rows), "utf-8")
    train = [DOKHAE, "train", dataset, "-o", scratch / "size"]
    done = run("sh", "-c", 'timeout -s INT 100 "$@" 2>&1; true', "sh", *train)
    print(f"{done.out}peak memory in the first 100 s: {done.peak_mb:.0f} MB")


def gain(scratch):
    """Teach the built-in reader another convention: K-QuAD's answers keep their particles."""
    examples = list(dokhae.load_dataset(data_folder() / "kquad" / "train.json").examples)
    short = [example for example in examples if len(example.context) < 300]
    dev = Dataset("dev", tuple(short[-200:]), "korquad")
    seen = {example.context for example in dev.examples}
    train = Dataset("train", tuple(e for e in short if e.context not in seen)[:400], "korquad")
    dokhae.train(train, scratch / "gain", epochs=1)
    for label, model in (("before", None), ("after", scratch / "gain")):
        score = dokhae.evaluate(dev, model=model)
        print(f"{label}: EM {score.exact_match:.1f}, F1 {score.f1:.1f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or ["size", "gain"]:
            {"size": size, "gain": gain}[name](Path(folder))
