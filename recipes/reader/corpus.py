"""Wikipedia as the recipe's steps read it."""

import json
import random
from functools import cache

from dokhae.storage import replacing
from dokhae.text.corpus import read_articles
from dokhae.text.sentences import sentence_spans

_PASSAGE = {"ko": (180, 700), "en": (400, 1200)}  # characters


@cache
def articles(data, language):
    """(title, text), in a seeded order."""
    found = list(read_articles(data / "wikipedia" / f"{language}.jsonl.xz"))
    return random.Random(0).sample(found, len(found))


def write_articles(found, out):
    with replacing(out) as file, file.open("w", encoding="utf-8") as lines:
        for title, text in found:
            whole = "".join(text.rpartition("다.")[:2])
            print(json.dumps({"title": title, "text": whole}, ensure_ascii=False), file=lines)


def passages(data, language, most):
    """(title, passage): runs of whole sentences, up to `most` from each article."""
    rng = random.Random(0)
    shortest, longest = _PASSAGE[language]
    for title, text in articles(data, language):
        found, run, size = [], "", rng.randint(shortest, longest)
        for line in text.split("\n"):
            sentences = [line[start:end] for start, end in sentence_spans(line)]
            for sentence in (each for each in sentences if each.endswith(".")):
                if len(run) + len(sentence) > size and len(run) >= shortest:
                    found.append(run)
                    run, size = "", rng.triangular(shortest, longest, longest)
                run = f"{run} {sentence}".strip()
        found += [run] * (len(run) >= shortest)
        start = rng.randint(0, max(len(found) - most, 0))
        yield from ((title, each) for each in found[start : start + most])
