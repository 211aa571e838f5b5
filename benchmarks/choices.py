"""Accuracy on multiple choice and cloze, beside baselines that do not read the question.

    python benchmarks/choices.py [--model M] [--limit N] [SET...]

Chance is a random choice. "Trivial" is the commonest answer where all questions have the same
choices (BoolQ), and otherwise the choice whose words occur most often in the passage.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from measure import data_folder

import dokhae
from dokhae.datasets import Example

SETS = {
    "mc500": "mctest/mc500.test.tsv",
    "copa": "kobest/copa_dev.jsonl",
    "boolq": "kobest/boolq_dev.jsonl",
    "cbt": "cbt/cbtest_*.txt",
    "books": "cbt/cbt_valid.txt",
}
MADE = 240


def load(name: str) -> list[Example]:
    files = sorted(data_folder().glob(SETS[name]))
    if name != "books":
        return [example for file in files for example in dokhae.load_dataset(file).examples]
    with tempfile.TemporaryDirectory() as folder:
        recipe, made = Path(__file__).parents[1] / "recipes/make_cloze.py", Path(folder, "a.jsonl")
        subprocess.run([sys.executable, recipe, files[0], made, str(MADE)], check=True)
        return list(dokhae.load_dataset(made).examples)


def trivial(examples: Sequence[Example]) -> list[str]:
    if len({example.choices for example in examples}) == 1:
        return [Counter(e.answers[0] for e in examples).most_common(1)[0][0]] * len(examples)
    return list(map(_most_frequent, examples))


def _most_frequent(example: Example) -> str:
    counts = Counter(re.findall(r"\w+", example.context.lower()))

    def frequency(choice: str) -> float:
        return mean([counts[word] for word in re.findall(r"\w+", choice.lower())] or [0])

    return max(example.choices, key=frequency)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=list(SETS), help=", ".join(SETS))
    parser.add_argument("--model")
    parser.add_argument("--limit", type=int, help="questions of each set")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    reader = dokhae.Reader(options.model, threads=options.threads)
    print(
        "| Set | Questions | Chance | Trivial | Accuracy | Mean confidence |\n" + "|---" * 6 + "|"
    )
    for name in options.sets:
        examples = load(name)[: options.limit]
        found = reader.ask_many((e.question, e.context, e.choices) for e in examples)
        rows = defaultdict(list)
        for e, guess, (best, *_) in zip(examples, trivial(examples), found, strict=True):
            row = 1 / len(e.choices), guess in e.answers, best.text in e.answers, best.score
            rows[name].append(row)
            if name == "books":
                rows[f"books: {e.id.partition('-')[0]}"].append(row)
        for title, each in rows.items():
            shares = (f"{100 * mean(column):.1f}" for column in zip(*each, strict=True))
            print(f"| {title} | {len(each)} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
