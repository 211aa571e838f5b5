import json
import random
import sys

import pytest
import torch

import dokhae
from dokhae.datasets import Example
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.windows import Windower
from dokhae.training.distill import DistilledTask, Teacher, fitting
from dokhae.training.examples import Split
from dokhae.training.samples import make_samples
from dokhae.training.stepper import Stepper

CPU = torch.device("cpu")
QUESTION, TEXT = "훈민정음은 누가 만들었나?", "훈민정음은 세종이 만들었다."
RIGHT = Example("1", QUESTION, TEXT, ("세종",), (6, 8))


def lesson(student, head, examples):
    """What the built-in reader teaches `student`: (log-probabilities, windows, labels)."""
    windower = Windower(student.tokenizer_json(), student.settings(head))
    batch = make_samples(examples, windower, 0)
    windows = [windower.window(s.question, s.passage, s.start, s.stop) for s in batch]
    labels = torch.tensor([w.label(s.span) for w, s in zip(windows, batch, strict=True)])
    teacher, rows = Teacher(open_checkpoint(None), windower), max(len(w.rows) for w in windows)
    return teacher.teach(teacher.collate(batch, windows), rows)[0], windows, labels


@pytest.mark.parametrize("head", ["char", "token"])
def test_a_teacher_with_other_tokens_points_at_the_same_characters(tiny_checkpoint, head):
    logits, [window], _ = lesson(open_checkpoint(tiny_checkpoint()), head, [RIGHT])
    first, last = logits[0].argmax(0).tolist()
    assert TEXT[window.offsets[first - 1, 0] : window.offsets[last - 1, 1]] == "세종"


def test_a_teacher_is_trusted_only_where_it_agrees_with_the_label():
    examples = [RIGHT, Example("2", QUESTION, TEXT)]
    taught, windows, labels = lesson(open_checkpoint(None), "char", examples)
    trust = (taught.softmax(1) * fitting(windows, labels)).sum(1).amin(1)
    assert trust[0] > 0.9
    assert trust[1] < 0.1


def test_a_reader_that_teaches_itself_is_pulled_only_by_what_it_gets_wrong():
    checkpoint = open_checkpoint(None)
    split = Split([RIGHT, Example("2", QUESTION, TEXT)], [], [], "korquad")
    task = DistilledTask(checkpoint, checkpoint.settings(), split, 1, 0, [checkpoint])
    pulls = {}
    for [sample] in task.batches(0):
        task.model.zero_grad()
        task.loss(task.model.train(), task.collate([sample]), CPU).backward()
        pulls[bool(sample.span)] = torch.nn.utils.clip_grad_norm_(task.model.parameters(), 1e9)
    assert pulls[False] > 20 * pulls[True]


def test_a_narrow_student_learns_from_two_teachers(cli, tiny_checkpoint, tmp_path):
    rng, data = random.Random(0), tmp_path / "data.jsonl"
    rows = [
        {"question": "어디?", "context": f"{'1 ' * rng.randrange(9)}{city}에서 2", "answer": city}
        for city in rng.choices(["서울", "부산", "대구"], k=48)
    ]
    data.write_text("\n".join(map(json.dumps, rows)))
    options = {"epochs": 5, "learning_rate": 3e-3, "unanswerable": 0}
    wide = tiny_checkpoint("roberta", hidden_size=48)
    dokhae.train(data, tmp_path / "teacher", model=wide, **options)
    teachers = ["--teacher", tmp_path / "teacher"] * 2
    settings = ["--epochs", 5, "--learning-rate", 3e-3, "--unanswerable", 0]
    student = tmp_path / "student"
    assert (
        cli("train", data, "-o", student, "--model", tiny_checkpoint(), *teachers, *settings).status
        == 0
    )
    assert dokhae.evaluate(data, model=student).exact_match > 90


@pytest.mark.skipif(sys.platform != "linux", reason="workers are forked")
def test_batches_from_workers_teach_the_same(tiny_checkpoint, tmp_path, monkeypatch):
    data, model = tmp_path / "data.jsonl", tiny_checkpoint()
    rows = [{"question": QUESTION, "context": "1 " * n + TEXT, "answer": "세종"} for n in range(8)]
    data.write_text("\n".join(map(json.dumps, rows)))
    losses = []
    for spare in (0, 2):
        monkeypatch.setattr(Stepper, "_spare_cores", lambda self, spare=spare: spare)
        options = {"model": model, "teacher": model, "epochs": 2, "batch_size": 3}
        losses.append([e["loss"] for e in dokhae.train(data, tmp_path / str(spare), **options)])
    assert losses[0] == pytest.approx(losses[1])
