"""Machine-made cloze questions in the manner of the Children's Book Test, as JSON Lines.

    python recipes/make_cloze.py BOOKS OUTPUT [QUESTIONS]

BOOKS is the test's cbt_valid.txt. A question is a sentence less one word, its passage the twenty
sentences before it, and its choices ten words of the same kind from that passage. With no tagger,
a word's kind is told from its neighbours. The first book is kept for fitting, and left out here.
"""

import json
import random
import re
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from dokhae.datasets import Example

CONTEXT, CHOICES = 20, 10
PREPOSITIONS = set(
    re.findall(
        r"\w+",
        "about across after against among as at before behind by for from in into of on over "
        "since than through till under until upon with without",
    )
)


def read_books(file: Path) -> list[list[str]]:
    return [book.splitlines()[1:] for book in file.read_text("utf-8").split("_BOOK_TITLE_")[1:]]


def word_kinds(sentences: list[str]) -> dict[str, set[str]]:
    text = "\n".join(sentences)
    counts = Counter(text.split())

    def mostly(pattern: str, share: float) -> set[str]:
        return {w for w, n in Counter(re.findall(pattern, text)).items() if n >= share * counts[w]}

    auxiliaries = {"had", "would", "could", "never", "should", "must", "might", "will", "shall"}
    return {
        "name": mostly(r"(?<=[a-z] )[A-Z][a-z]{2,}(?= )", 0.4),
        "noun": mostly(
            r"(?:(?<= the )|(?<= a )|(?<= his ))[a-z]{3,}(?= (?:[,.;]|of|and|was))", 0.1
        ),
        "verb": mostly(r"(?:(?<= he )|(?<= she )|(?<= they ))[a-z]{3,}(?<!ly)(?= )", 0.15)
        - auxiliaries,
        "preposition": PREPOSITIONS,
    }


def make(books: list[list[str]], count: int, seed: int = 0) -> list[Example]:
    """`count` questions, as many of each kind of word."""
    return list(islice(_questions(books, random.Random(seed)), count))


def _questions(books: list[list[str]], rng: random.Random) -> Iterator[Example]:
    kinds = word_kinds([sentence for book in books for sentence in book])
    places = [(book, n) for book in books for n in range(CONTEXT, len(book))]
    rng.shuffle(places)
    turns = cycle(kinds)
    kind = next(turns)
    for number, (book, n) in enumerate(places):
        passage, words = " ".join(book[n - CONTEXT : n]), book[n].split()
        seen = set(passage.split())
        own = sorted(seen & kinds[kind])
        others = sorted((seen & kinds["noun"]) - kinds[kind])
        blanks = [at for at, word in enumerate(words) if word in own]
        if not blanks or len(own) + len(others) < CHOICES:
            continue
        at = rng.choice(blanks)
        gold, words[at] = words[at], "XXXXX"
        own.remove(gold)
        rivals = rng.sample(own, len(own)) + rng.sample(others, len(others))
        choices = tuple(sorted([gold, *rivals[: CHOICES - 1]]))
        yield Example(f"{kind}-{number}", " ".join(words), passage, (gold,), choices=choices)
        kind = next(turns)


def main(books: str, output: str, count: str = "400") -> None:
    with Path(output).open("w", encoding="utf-8") as file:
        for e in make(read_books(Path(books))[1:], int(count)):
            fields = {"id": e.id, "question": e.question, "context": e.context}
            print(json.dumps(fields | {"choices": e.choices, "answer": e.answers[0]}), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
