"""Build the built-in reader. Run it again to go on after a stop: finished steps are kept.

    python recipes/reader/build.py DATA WORK --size full|small|cpu

`full` starts from public checkpoints and needs a GPU; `small` takes the same steps on a few
questions. `cpu` takes only the last two steps, from the present reader. The result is WORK/reader.
docs/recipe.md describes the steps.
"""

import argparse
import json
import logging
import random
import tempfile
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import labelled
import mixture
import torch
import vocabulary
from english import english_questions
from package import blend, package

import dokhae
from dokhae.storage import is_finished, replacing
from dokhae.text.corpus import read_articles, read_corpus
from dokhae.vectors import train_vectors

STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEACHERS = ["FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"]


@dataclass(frozen=True)
class Size:
    """Numbers of articles and questions; None is all. Pairs are for Korean and English."""

    articles: int | None
    labelled: int | None
    made: int
    frames: int
    short: tuple[int, int]
    whole: tuple[int, int]
    leads: int
    probes: int
    batch: int


SIZES = {
    "full": Size(None, None, 400_000, 20_000, (15_000, 24_000), (5000, 6000), 30_000, 3000, 96),
    "cpu": Size(1500, None, 0, 4500, (2200, 1700), (140, 60), 1800, 700, 24),
    "small": Size(8, 4, 8, 8, (2, 2), (1, 1), 4, 4, 4),
}


class Recipe:
    def __init__(self, data, work, size):
        self.data, self.work, self.size = data, work, size
        self.labelled = cache(self._labelled)
        work.mkdir(parents=True, exist_ok=True)

    def from_checkpoints(self, student, teachers):
        """Teachers learn from made questions and then from people's; a student learns from them."""
        size, rng = self.size, random.Random(0)
        korean = self.step("korean.jsonl", lambda out: self.corpus(out, None))
        vectors = self.step("vectors.txt", lambda out: self.vectors(korean, out))
        made = self.synthesized("made.jsonl", korean, vectors=vectors, limit=size.made // 4)
        people = self.written("people.jsonl", lambda: [q for each in self.labelled() for q in each])
        misses = self.near_misses()
        wikipedia = self.data / "wikipedia" / "en.jsonl.xz"
        english = self.written(
            "english.jsonl", lambda: islice(english_questions(wikipedia, rng), size.made // 4)
        )
        student, teachers[0] = self.pruned([student, teachers[0]], korean)

        for n, teacher in enumerate(teachers):
            first = self.trained(f"teacher-{n}-made", [made], teacher, 6e-5)
            teachers[n] = self.trained(f"teacher-{n}", [people, misses], first, 3e-5, epochs=2)
        # Self-training: new questions, less those that the first teacher finds senseless.
        options = {"vectors": vectors, "per_passage": 18, "limit": size.made, "seed": 1}
        kept = self.synthesized("kept.jsonl", korean, teacher=self.judge(teachers[0]), **options)
        first = self.trained("student-made", [made, kept], student, 2.5e-4)
        files = [kept, english, people, misses]
        return self.trained("student", files, first, 3e-4, epochs=3, teacher=teachers)

    def against_near_misses(self, model):
        """The reader is its own teacher, so that it changes only where it was wrong."""
        leads = self.step("leads.jsonl", lambda out: self.corpus(out, 900))
        teacher = model or "built-in"
        options = {"sentences": 2, "per_passage": 1, "unanswerable": 0.33, "limit": self.size.leads}
        short = self.synthesized("short.jsonl", leads, teacher=self.judge(teacher), **options)
        tuned = self.trained("tuned", [self.near_misses(), short], model, 7e-5, teacher=teacher)
        return self.folder("blended", lambda out: blend(model, tuned, 0.65, out))

    def packaged(self, model):
        rng = random.Random(0)
        korean, english = (rng.sample(each, len(each)) for each in self.labelled())
        questions = korean[: self.size.probes] + english[: self.size.probes // 3]
        return self.folder("reader", lambda out: package(model, questions, out))

    def judge(self, teacher):
        """A teacher trained on a few questions answers none, and would filter out them all."""
        return "built-in" if self.size.labelled else teacher

    def step(self, name, make):
        """`make` must write its output atomically, so that one that exists is whole."""
        if not (self.work / name).exists():
            logging.getLogger("dokhae").info("making %s", name)
            make(self.work / name)
        return self.work / name

    def folder(self, name, fill):
        def make(out):
            with tempfile.TemporaryDirectory(dir=self.work) as scratch:
                Path(scratch, name).mkdir()
                fill(Path(scratch, name))
                Path(scratch, name).rename(out)

        return self.step(name, make)

    def written(self, name, questions):
        return self.step(name, lambda out: mixture.write(questions(), out))

    def synthesized(self, name, corpus, **options):
        device = "cuda" if torch.cuda.is_available() else "cpu"
        return self.step(name, lambda out: dokhae.synthesize(corpus, out, device=device, **options))

    def trained(self, name, files, model, rate, epochs=1, teacher=None):
        out = self.work / name
        if not is_finished(out):
            options = {"epochs": epochs, "batch_size": self.size.batch, "learning_rate": rate}
            dokhae.train(files, out, model=model, teacher=teacher, resume=out.exists(), **options)
        return out

    def near_misses(self):
        counts = {name: getattr(self.size, name) for name in ("frames", "short", "whole")}
        return self.written("misses.jsonl", lambda: mixture.near_misses(*self.labelled(), **counts))

    def corpus(self, out, length):
        """Korean articles in a seeded order, each cut to `length` characters."""
        articles = list(read_articles(self.data / "wikipedia" / "ko.jsonl.xz"))
        random.Random(0).shuffle(articles)
        with replacing(out) as file, file.open("w", encoding="utf-8") as lines:
            for title, text in articles[: self.size.articles]:
                whole = "".join(text[:length].rpartition("다.")[:2])
                print(json.dumps({"title": title, "text": whole}, ensure_ascii=False), file=lines)

    def vectors(self, corpus, out):
        train_vectors(corpus, out, morphemes=True, min_count=1 if self.size.labelled else 8)

    def pruned(self, models, corpus):
        @cache
        def tokenizer():
            questions = [question for each in self.labelled() for question in each]
            texts = {text for question in questions for text in (question.text, question.context)}
            return vocabulary.pruned_tokenizer(models[1], [*texts, *read_corpus(corpus)])

        return [
            self.folder(f"pruned-{n}", lambda out, m=model: vocabulary.prune(m, *tokenizer(), out))
            for n, model in enumerate(models)
        ]

    def _labelled(self):
        korean = [
            *labelled.load(self.data / "kquad" / "train.json", self.size.labelled, trim=True),
            *labelled.load(self.data / "tydiqa_ko" / "train.json", self.size.labelled),
            *labelled.load(self.data / "klue_mrc" / "train_part.json", self.size.labelled),
        ]
        return korean, labelled.load(self.data / "squad/train-v1.1-subset.json", self.size.labelled)


def main(arguments=None):
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--size", choices=SIZES, required=True)
    parser.add_argument("--student", default=STUDENT)
    parser.add_argument("--teachers", nargs="+", default=TEACHERS)
    parser.add_argument("--start", help="for --size cpu; by default the built-in reader")
    options = parser.parse_args(arguments)
    recipe = Recipe(options.data, options.work, SIZES[options.size])
    model = options.start
    if options.size != "cpu":
        model = recipe.from_checkpoints(options.student, list(options.teachers))
    print(recipe.packaged(recipe.against_near_misses(model)))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dokhae").setLevel(logging.INFO)
    main()
