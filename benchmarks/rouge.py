"""ROUGE-L on long answers: ours against rouge-score, which must give the same figures.

    python benchmarks/rouge.py [PAIRS]

Each pair is two passages that MS MARCO found for one query, or two halves of all of them.
"""

import sys
import time

from measure import data_folder
from rouge_score.rouge_scorer import RougeScorer

from dokhae import load_dataset
from dokhae.metrics.overlap import rouge_l


def timed(measure, pairs):
    """The scores, and the least processor time of three runs."""
    seconds = []
    for _ in range(3):
        began = time.process_time()
        scores = [measure(*pair) for pair in pairs]
        seconds.append(time.process_time() - began)
    return scores, min(seconds)


def main(count):
    examples = load_dataset(data_folder() / "msmarco" / "train_v1.1.sample200.json").examples
    # rouge-score drops every letter outside a-z, so only ASCII can be compared.
    texts = [[p.text.encode("ascii", "ignore").decode() for p in e.paragraphs] for e in examples]
    sets = {
        "one passage": [(each[0], each[-1]) for each in texts[:count]],
        "several passages": [(" ".join(each[::2]), " ".join(each[1::2])) for each in texts[:count]],
    }
    peer = RougeScorer(["rougeL"])
    for name, pairs in sets.items():
        ours, our_time = timed(lambda a, b: rouge_l(a, [b])["rouge_l"], pairs)
        theirs, their_time = timed(lambda a, b: peer.score(b, a)["rougeL"].fmeasure, pairs)
        if ours != theirs:
            sys.exit(f"{name}: the scores differ")
        words = sum(len(text.split()) for pair in pairs for text in pair) / (2 * len(pairs))
        print(
            f"{name}, {words:.0f} words: dokhae {len(pairs) / our_time:,.0f} pairs/s, "
            f"rouge-score {len(pairs) / their_time:,.0f} pairs/s, {their_time / our_time:.1f}x"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
