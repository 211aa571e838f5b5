"""Short texts in which a sentence with the right frame has the wrong subject or attribute.

    python benchmarks/near_misses.py [MODEL]

The questions of near_misses.jsonl are model-labelled. Its subjects and sentence frames are not in
the recipe's lexicon. Runs and thresholds were compared on its "tuning" parts, and not the other.
A reply is right if it holds the answer and at most 8 characters more.
"""

import json
import sys
from collections import defaultdict
from pathlib import Path

import dokhae


def load(file=None):
    """(part, question, context, answer); the answer is "" if the text has none."""
    lines = (file or Path(__file__).with_suffix(".jsonl")).read_text("utf-8").splitlines()
    return [
        (row["part"], question, row["context"], answer)
        for row in map(json.loads, lines)
        for question, answer in row["questions"].items()
    ]


def is_right(reply, answer):
    return answer in reply and len(reply) <= len(answer) + 8 if answer else not reply


def main(model):
    rows, marks = load(), defaultdict(list)
    found = dokhae.Reader(model).ask_many(row[1:3] for row in rows)
    for (part, question, _, answer), answers in zip(rows, found, strict=True):
        reply = answers[0].text if answers else ""
        for group in ("all", part, f"{part}, {'answerable' if answer else 'unanswerable'}"):
            marks[group].append(is_right(reply, answer))
        if not is_right(reply, answer):
            print(f"  {question}  {reply or '(no answer)'}  {reply and answers[0].score}")
    for group, right in marks.items():
        print(f"{group}: {sum(right)} of {len(right)}, {sum(right) / len(right):.1%}")


if __name__ == "__main__":
    main(sys.argv[1] if sys.argv[1:] else None)
