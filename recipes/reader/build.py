"""Build the built-in reader. Run it again to go on after a stop: finished steps are kept.

    python recipes/reader/build.py DATA WORK --size full|small|cpu [--student M]

`full` needs a GPU; `small` takes the same steps on a few questions. `cpu` only teaches a reader
the labelled questions. The result is WORK/reader. docs/recipe.md describes the steps.
"""

import argparse
import json
import logging
import random
import tempfile
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import islice
from pathlib import Path

import corpus
import labelled
import mixture
import vocabulary
from asker import AskingTask
from package import blend, package
from stream import Stream, asked_questions

import dokhae
from dokhae.reading import settings
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.storage import claim_folder, is_finished
from dokhae.training.examples import Split
from dokhae.training.loop import fit
from dokhae.training.schedule import Schedule

STUDENT = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
TEACHER = "FacebookAI/xlm-roberta-large"
SQUAD = "squad/train-v1.1-subset.json"
HELD_OUT = 12  # every so-manyth model-labelled text is never trained on
_SELF_TAUGHT = 0.8  # of the way to the new weights; the whole way costs English
_COPIES = 8  # times that the asker is given each made-up document


@dataclass(frozen=True)
class Size:
    """Numbers of things; None is all. Pairs are for Korean and English."""

    labelled: int | None
    made: int
    frames: int
    missed: tuple[int, int]
    passages: tuple[int, int]
    asked: int
    steps: int
    batch: int
    probes: int


SIZES = {
    "full": Size(None, 60_000, 4000, (3000, 3000), (27_000, 6000), 12, 14_000, 48, 3000),
    "small": Size(4, 8, 8, (2, 2), (2, 1), 2, 3, 2, 4),
}


class Recipe:
    def __init__(self, data, work, size, student=STUDENT, teacher=TEACHER):
        self.data, self.work, self.size = data, work, size
        self._student, self._teacher = None if student == "built-in" else student, teacher
        self.labelled = cache(self._labelled)
        work.mkdir(parents=True, exist_ok=True)

    def reader(self, trained):
        def fill(out):
            rng, count = random.Random(0), self.size.probes
            korean, english = (rng.sample(each, len(each)) for each in self.questions())
            package(trained, korean[:count] + english[: count // 3], out)

        return self.folder("reader", fill)

    def self_taught(self):
        """What a CPU can do. The reader is its own teacher, so it changes only where it errs."""

        def drawn(questions, count, rng):
            return rng.sample(questions, min(count, len(questions)))

        def written(contrasts, rng):
            return [
                labelled.shortened(question, rng)
                if "title" in row and question.answer and rng.random() < 0.3
                else question
                for row, each in self.model_labelled[0]
                if (row.get("style") == "contrast") == contrasts
                for question in each
            ]

        def general(rng):
            missed = labelled.load(self.near_misses(1))[: self.size.frames]
            found = written(False, rng) + drawn(self.labelled(SQUAD), 1000, rng)
            return found + drawn(missed, 1000, rng)

        def contrasts(rng):
            found = drawn(written(True, rng), 6000, rng) + drawn(self.labelled(SQUAD), 400, rng)
            return found + drawn(written(False, rng), 1500, rng)

        model = self._student or "built-in"
        for lessons, rate in ((general, 7e-5), (contrasts, 6e-5)):
            name = f"self-{lessons.__name__}"
            file = self.written(name, partial(lessons, random.Random(0)))
            options = {"teacher": model, "batch_size": self.size.batch // 2}
            taught = self.trained(name, [file], model, rate, 1, **options)
            model = self.folder(f"{name}-blended", partial(blend, model, taught, _SELF_TAUGHT))
        return model

    def student(self):
        """It learns the teacher's logits and states, on every kind of question."""
        out = self.work / "student"
        if not is_finished(out):
            teacher, start = self.teacher(), self._student and self.pruned("student", self._student)
            split = Split(self._examples("korean")[:4], self._examples("held-out"), [], "korquad")
            task = Stream(
                open_checkpoint(start, needs_head=False),
                [open_checkpoint(teacher)],
                split,
                self.sources(),
                mixture.names(self.questions()[0]),
                self.size.steps,
                5 * self.size.batch // 2,
            )
            schedule = Schedule(1, 3.5e-4, warmup=0.03, validate_steps=3000)
            fit(task, schedule, claim_folder(out, settings.KIND, settings.FORMAT), resume=True)
        return out

    def sources(self):
        rng = random.Random(0)
        rows = list(map(json.loads, self.asked().read_text("utf-8").splitlines()))
        shares = {"ko": 0.5, "en": 0.13, "document": 0.13}
        sources = [
            (share, list(asked_questions((row for row in rows if row["kind"] == kind), rng)))
            for kind, share in shares.items()
        ]
        sources += zip((0.08, 0.04), self.questions(), strict=True)
        sources.append((0.05, labelled.load(self.made())))
        return [source for source in sources if source[1]]

    def teacher(self):
        """It learns from questions made by rule, and then from the labelled ones."""

        def lessons():
            made = labelled.load(self.made())
            return random.Random(0).sample(made, len(made) // 4)

        first = [self.written("lessons", lessons), self.file("english"), self.near_misses(2)]
        second = [self.file("korean"), self.near_misses(1)]
        taught = self.trained("teacher-made", first, self.pruned("teacher", self._teacher), 2e-5, 1)
        return self.trained("teacher", second, taught, 1.5e-5, 2)

    def asked(self):
        """The teacher's checkpoint learns to ask as the labellers did, and asks about the rest."""

        def make(out):
            korean, english = self.questions()
            start = self.pruned("teacher", self._teacher)
            # TyDi has one question a passage, and there are English ones to spare.
            tydi = {question.context for question in self.labelled("tydiqa_ko/train.json")}
            questions = [q for q in korean if q.context not in tydi] + english[-len(korean) // 2 :]
            batch, count = self.size.batch // 2, self.size.asked
            task = AskingTask(start, questions, batch, self.passages(), count, out)
            (self.work / "asker").mkdir(exist_ok=True)
            fit(task, Schedule(5, 7e-5), self.work / "asker", resume=True)

        return self.step("asked.jsonl", make)

    def passages(self):
        found = [
            (language, title, text)
            for language, count in zip(("ko", "en"), self.size.passages, strict=True)
            for title, text in islice(corpus.passages(self.data, language, 16), count)
        ]
        documents = [row["context"] for row, _ in self.model_labelled[0] if "context" in row]
        documents *= _COPIES
        documents += {q.context: None for q in self.labelled("klue_mrc/train_part.json")}
        found += [("document", "", text) for text in documents]
        return [dict(zip(("kind", "title", "context"), each, strict=True)) for each in found]

    def made(self):
        articles = corpus.articles(self.data, "ko")
        korean = self.step("articles.jsonl", lambda out: corpus.write_articles(articles, out))
        options = {"per_passage": 4, "limit": self.size.made}
        return self.step("made.jsonl", lambda out: dokhae.synthesize(korean, out, **options))

    def near_misses(self, scale):
        counts = scale * self.size.frames, [scale * count for count in self.size.missed]
        return self.written(
            f"misses-{scale}", lambda: mixture.near_misses(*self.questions(), *counts, scale)
        )

    def pruned(self, name, model):
        """With the vocabulary of the built-in reader if that is the student, or with a new one."""

        def tokenizer(out):
            if self._student:
                texts = {t for each in self.questions() for q in each for t in (q.text, q.context)}
                texts.update(text for _, text in corpus.articles(self.data, "ko"))
                text = vocabulary.pruned_tokenizer(self._teacher, texts)
            else:
                text = open_checkpoint(None).tokenizer_json()
            (out / settings.TOKENIZER).write_text(text, "utf-8")

        def fill(out):
            text = (self.folder("vocabulary", tokenizer) / settings.TOKENIZER).read_text("utf-8")
            vocabulary.prune(model, text, out, mask=name == "teacher")

        return self.folder(f"pruned-{name}", fill)

    def questions(self):
        """The labelled questions to learn from: Korean, and English."""
        return labelled.load(self.file("korean")), labelled.load(self.file("english"))

    def file(self, name):
        def questions():
            if name == "held-out":
                return [question for _, each in self.model_labelled[1] for question in each]
            korean = ["kquad/train.json", "tydiqa_ko/train.json", "klue_mrc/train_part.json"]
            sets = korean if name == "korean" else [SQUAD]
            found = [question for each in sets for question in self.labelled(each)]
            written = (each for row, each in self.model_labelled[0] if row["language"] == name[:2])
            return found + [question for each in written for question in each]

        return self.written(name, questions)

    @cached_property
    def model_labelled(self):
        """The rows to learn from, and those held out."""
        rows = list(islice(labelled.model_labelled(self.data), self.size.labelled))
        return [row for n, row in enumerate(rows) if n % HELD_OUT], rows[::HELD_OUT]

    def _labelled(self, name):
        return labelled.load(self.data / name, self.size.labelled, trim=name.startswith("kquad"))

    def _examples(self, name):
        return list(dokhae.load_dataset(self.file(name)).examples)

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
        return self.step(f"{name}.jsonl", lambda out: mixture.write(questions(), out))

    def trained(self, name, files, model, rate, epochs, **options):
        out = self.work / name
        if not is_finished(out):
            options = {"batch_size": self.size.batch, "validation": self.file("held-out")} | options
            options |= {"epochs": epochs, "learning_rate": rate, "resume": out.exists()}
            dokhae.train(files, out, model=model, **options)
        return out


def main(arguments=None):
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--size", choices=[*SIZES, "cpu"], required=True)
    parser.add_argument("--student", "--start", help="a checkpoint, or built-in")
    parser.add_argument("--teacher", default=TEACHER, help="a masked language model like XLM-R")
    options = parser.parse_args(arguments)
    cpu = options.size == "cpu"
    student = options.student or ("built-in" if cpu else STUDENT)
    size = SIZES["full" if cpu else options.size]
    recipe = Recipe(options.data, options.work, size, student, options.teacher)
    print(recipe.reader(recipe.self_taught() if cpu else recipe.student()))


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("dokhae").setLevel(logging.INFO)
    main()
