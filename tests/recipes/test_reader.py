"""The recipe's small size, on made-up data and tiny stand-ins for the public checkpoints."""

import json
import lzma
from pathlib import Path

import pytest
import torch
import transformers

import dokhae
from dokhae.reading.settings import BUILT_IN

KOREAN = (
    "김민수는 1998년에 한빛회를 만들었다. 이영희는 2005년에 장학회를 세웠다. "
    "회장의 임기는 2년으로 한다."
)
ENGLISH = (
    "The old harbour was rebuilt by Anna Keller in 1921 after a long storm. "
    "The first ferry from the harbour sailed to Norway in 1925 with 120 people on board. "
    "A museum of the harbour was opened by Peter Lund in 1980 near the water."
)


@pytest.fixture
def build(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "recipes" / "reader")
    import build

    return build


@pytest.fixture
def data(tmp_path):
    korean = {
        "김민수는 언제 한빛회를 만들었나?": "1998년",
        "누가 장학회를 세웠나?": "이영희",
        "누가 한빛회를 만들었나?": "김민수",
        "이영희가 세운 것은?": "장학회",
        "김민수가 만든 것은?": "한빛회",
    }
    english = {
        "When did Anna Keller rebuild it?": "1921",
        "Where did the first ferry sail?": "Norway",
    }
    labelled = ["kquad/train.json", "tydiqa_ko/train.json", "klue_mrc/train_part.json"]
    files = dict.fromkeys(labelled, (KOREAN, korean))
    files["squad/train-v1.1-subset.json"] = ENGLISH, english
    for name, (context, questions) in files.items():
        rows = [{"question": q, "context": context, "answer": a} for q, a in questions.items()]
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(json.dumps(rows))
    (tmp_path / "wikipedia").mkdir()
    for name, text in (("ko", KOREAN), ("en", ENGLISH)):
        line = json.dumps({"title": "한빛회", "text": text}) + "\n"
        (tmp_path / "wikipedia" / f"{name}.jsonl.xz").write_bytes(lzma.compress(line.encode() * 3))
    return tmp_path


def stand_in(folder, kind, width, layers=6):
    """A random encoder under an XLM-R-like tokenizer."""
    sizes = {"num_hidden_layers": layers, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.AutoConfig.for_model(kind, vocab_size=27059, hidden_size=width, **sizes)
    torch.manual_seed(0)
    auto = transformers.AutoModel if kind == "bert" else transformers.AutoModelForMaskedLM
    auto.from_config(config).save_pretrained(folder)
    (folder / "tokenizer.json").write_bytes((BUILT_IN / "tokenizer.json").read_bytes())
    return folder


def test_the_small_size_builds_a_reader_and_resumes(build, data, tmp_path):
    student = stand_in(tmp_path / "student", "bert", 16)
    teacher = stand_in(tmp_path / "teacher", "xlm-roberta", 24)
    work = tmp_path / "work"
    arguments = [data, work, "--size", "small", "--student", student, "--teacher", teacher]
    build.main(list(map(str, arguments)))

    reader = dokhae.Reader(work / "reader")
    [answer] = reader.ask("누가?", KOREAN * 5, always_answer=True)
    assert answer.text == (KOREAN * 5)[answer.start : answer.end]
    assert json.loads((work / "reader" / "config.json").read_text())["vocab_size"] < 27059

    stamps = {file: file.stat().st_mtime_ns for file in work.rglob("*")}
    build.main(list(map(str, arguments)))
    assert stamps == {file: file.stat().st_mtime_ns for file in work.rglob("*")}


def test_a_reader_teaches_itself_on_a_cpu(build, data, tmp_path, tiny_checkpoint):
    start = tiny_checkpoint()
    taught = build.Recipe(data, tmp_path / "work", build.SIZES["small"], start).self_taught()
    assert dokhae.Reader(taught).ask("누가?", KOREAN, always_answer=True)


def test_the_asker_writes_what_it_learnt_for_each_passage(build, tmp_path):
    """Training sees all tokens at once and writing uses a cache, so their masks must agree."""
    from asker import AskingTask

    from dokhae.synthesis.question import Phrase, Question

    known = {
        "세종이 한글을 만들었다.": {"누가 만들었나?": "세종", "무엇을 만들었나?": "한글"},
        "회의는 다음 주에 부산에서 열린다.": {"장소는?": "부산", "회비는 얼마인가?": ""},
    }
    questions = [
        Question(text, context, "", Phrase(at, at + len(answer), "") if answer else None)
        for context, answers in known.items()
        for text, answer in answers.items()
        for at in [context.index(answer)]
    ]
    tokenizer = build.vocabulary.pruned_tokenizer(None, [])
    build.vocabulary.prune(
        stand_in(tmp_path / "lm", "xlm-roberta", 64, 2), tokenizer, tmp_path, mask=True
    )
    passages = [{"context": context} for context in known]
    task = AskingTask(tmp_path, questions, 2, passages, 12, tmp_path / "asked.jsonl")
    build.fit(task, build.Schedule(200, 5e-3), tmp_path)
    rows = map(json.loads, (tmp_path / "asked.jsonl").read_text("utf-8").splitlines())
    assert {row["context"]: row["questions"] for row in rows} == known


def test_frames_share_no_subject_with_the_near_miss_test(build):
    import lexicon

    lines = build.mixture.TEST.read_text("utf-8").splitlines()
    tested = {subject for line in lines for subject in json.loads(line)["subjects"]}
    trained = {word for rows, _ in lexicon.DOMAINS for row in rows for word in row}
    assert tested
    assert not tested & trained


def test_no_training_document_has_a_held_out_subject(build):
    tests = map(json.loads, build.mixture.TEST.read_text("utf-8").splitlines())
    subjects = [each for test in tests if test["part"] == "held out" for each in test["subjects"]]
    files = (build.labelled.LABELS / f"{name}.jsonl" for name in ("documents", "contrasts"))
    trained = "".join(file.read_text("utf-8") for file in files)
    assert subjects
    assert not [subject for subject in subjects if subject in trained]
