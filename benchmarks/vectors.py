"""Word2Vec against gensim's corpus_file mode, as whole processes; and memory at ten times the text.

python benchmarks/vectors.py ko|en|memory
"""

import sys
import tempfile
from pathlib import Path

from measure import DOKHAE, data_folder, run

from dokhae.text.corpus import read_corpus
from dokhae.vectors import WordVectors, evaluate_vectors

EPOCHS = 5
TESTS = {
    "ko": ["kor_ws353.csv", "kor_analogy_semantic.txt", "kor_analogy_syntactic.txt"],
    "en": ["wordsim353.tsv", "questions-words.txt"],
}
# Its other defaults are ours: 100 dimensions, window 5, 5 negatives, min_count 5, sample 1e-3.
GENSIM = f"""
import sys
from gensim.models import Word2Vec
corpus, output, method = sys.argv[1:]
skipgram = method == "skipgram"
model = Word2Vec(corpus_file=corpus, sg=skipgram, alpha=0.025 if skipgram else 0.05,
                 epochs={EPOCHS}, workers=2)
model.wv.save_word2vec_format(output, binary=True)
"""


def write_corpus(language, path):
    """Write Wikipedia as the plain text that gensim needs; return its number of words."""
    words = 0
    with path.open("w", encoding="utf-8") as file:
        for text in read_corpus(data_folder() / "wikipedia" / f"{language}.jsonl.xz"):
            words += len(text.split())
            print(text, file=file)
    return words


def main(what, folder):
    corpus, output = folder / "corpus.txt", folder / "vectors.bin"
    words = write_corpus("ko" if what == "memory" else what, corpus)
    ours = [DOKHAE, "vectors", "train", corpus, "-o", output, "--threads", 2]
    run(*ours, "--dim", 8, "--epochs", 1, "--min-count", 5000)  # compiles, the first time
    print(f"{words:,} words, {corpus.stat().st_size / 1e6:.0f} MB")
    if what == "memory":
        for times in (1, 10):  # with the same vocabulary
            options = ["--method", "cbow", "--epochs", 1, "--min-count", 5 * times]
            done = run(*ours, *[corpus] * (times - 1), *options)
            print(f"{times} times the corpus: {done.seconds:.1f} s, {done.peak_mb:.0f} MB")
        return
    commands = {
        "dokhae skipgram": [*ours, "--epochs", EPOCHS],
        "gensim skipgram": [sys.executable, "-c", GENSIM, corpus, output, "skipgram"],
        "dokhae cbow mean": [*ours, "--epochs", EPOCHS, "--method", "cbow"],
        "gensim cbow mean": [sys.executable, "-c", GENSIM, corpus, output, "cbow"],
        "dokhae cbow sum": [*ours, "--epochs", EPOCHS, "--method", "cbow", "--context", "sum"],
    }
    for name, command in commands.items():
        done = run(*command)
        vectors = WordVectors.load(output)
        scores = [evaluate_vectors(vectors, data_folder() / "wordsim" / t) for t in TESTS[what]]
        print(
            f"{name:17}{done.seconds:6.1f} s{words * EPOCHS / done.seconds / 1e3:7,.0f}k words/s",
            f"{done.peak_mb:4.0f} MB",
            *(f"{s.metric} {s.value:.3f} ({s.covered}/{s.total})" for s in scores),
            sep="  ",
            flush=True,
        )


if __name__ == "__main__":
    if sys.argv[1:] not in (["ko"], ["en"], ["memory"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        main(sys.argv[1], Path(scratch))
