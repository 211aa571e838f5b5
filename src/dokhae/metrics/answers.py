"""One prediction against one gold answer, by the rules of each benchmark's official scorer.

Each function returns its measures on 0-1. The rules differ in small ways that move scores, so
none is shared that the official scorers do not share.
"""

import re
import string
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from html.parser import HTMLParser

Measures = dict[str, float]

_PUNCTUATION = str.maketrans("", "", string.punctuation)
_QUOTES = str.maketrans(dict.fromkeys("'\"《》<>〈〉()‘’", " "))
_ARTICLES = re.compile(r"\b(a|an|the)\b")


def korquad(prediction: str, gold: str) -> Measures:
    """KorQuAD 1.0: quotes and brackets are spaces, and F1 counts characters."""
    ours, theirs = (_words(text.translate(_QUOTES)) for text in (prediction, gold))
    return {"exact_match": float(ours == theirs), "f1": _bag_f1("".join(ours), "".join(theirs))}


def korquad2(prediction: str, gold: str) -> Measures:
    """KorQuAD 2.0: as 1.0, without HTML tags, and white space never counts."""
    ours, theirs = (
        "".join(_words(without_tags(text).translate(_QUOTES))) for text in (prediction, gold)
    )
    return {"exact_match": float(ours == theirs), "f1": _bag_f1(ours, theirs)}


def klue(prediction: str, gold: str) -> Measures:
    """KLUE-MRC: "ROUGE-W" is the F1 of the longest common substring, spaces counted.

    KLUE has no F1 of its own; the one given is KorQuAD's, for comparing across benchmarks.
    """
    ours, theirs = (" ".join(_words(text)) for text in (prediction, gold))
    common = SequenceMatcher(None, ours, theirs, autojunk=False).find_longest_match().size
    return {
        "exact_match": float(ours == theirs),
        "f1": korquad(prediction, gold)["f1"],
        "rouge_w": 1.0 if ours == theirs else 2 * common / (len(ours) + len(theirs)),
    }


def squad(prediction: str, gold: str) -> Measures:
    """SQuAD 1.1: articles are deleted, and F1 counts words."""
    ours, theirs = squad_words(prediction), squad_words(gold)
    return {"exact_match": float(ours == theirs), "f1": _bag_f1(ours, theirs)}


def choice(prediction: str, gold: str) -> Measures:
    """Accuracy: a choice is right or wrong as a whole."""
    return dict.fromkeys(("exact_match", "f1"), float(prediction.strip() == gold.strip()))


def squad_words(text: str) -> list[str]:
    return _ARTICLES.sub(" ", " ".join(_words(text))).split()


def _words(text: str) -> list[str]:
    return text.lower().translate(_PUNCTUATION).split()


def _bag_f1(ours: Sequence[str], theirs: Sequence[str]) -> float:
    """F1 = 2PR / (P + R) = 2 |shared| / (|ours| + |theirs|), and 0 when nothing is shared."""
    shared = (Counter(ours) & Counter(theirs)).total()
    return 2 * shared / (len(ours) + len(theirs)) if shared else 0.0


class _Text(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []

    def handle_data(self, data: str) -> None:
        self.pieces.append(data)


def without_tags(html: str) -> str:
    parser = _Text()
    parser.feed(html)
    parser.close()
    return "".join(parser.pieces)
