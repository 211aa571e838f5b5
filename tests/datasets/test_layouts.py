import json

import pytest

from dokhae import InputError, load_dataset
from dokhae.datasets import Paragraph

ASKED = {"question": "Who won?", "context": "Mina beat Joon and Ara."}
NAMES = ["Joon", "Mina", "Ara"]
STORY = "s.0\tAuthor: 1\tMina had a\\newlinecat.\\newline\\newlineIt slept." + "".join(
    f"\t{kind}: Which pet, {n}?\ta cat\ta dog\ta hen\ta fish"
    for n, kind in enumerate(["one", "multiple"] * 2)
)
PARAGRAPHS = [["Lyon", ["Lyon is no village."]], ["Ada", ["Ada paints.", " She lives in Lyon."]]]


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, name="dev.txt", encoding="utf-8"):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_dataset(tmp_path / name)

    return write_and_load


@pytest.mark.parametrize(
    "content",
    [
        [ASKED | {"choices": NAMES, "answer": "Mina"}],
        [ASKED | {"Options": NAMES, "answer": "B"}],
        [ASKED | {"보기": NAMES, "정답": "②"}],
        [ASKED | {"choices": NAMES, "label": 1}],
        [ASKED | {"choices": NAMES, "answer": n} for n in (1, 0)],
        [ASKED | {"choices": NAMES, "answer": n} for n in (2, 3)],
        [ASKED | {"choices": {"text": NAMES, "label": list("ABC")}, "answerKey": "B"}],
        "question,context,choices,answer\nWho won?,x,Joon | Mina | Ara,mina",
        f'question,context,choices,answer\nWho won?,x,"{NAMES}",(b)',
        "question;context;Choice 1;Choice 2;Choice 3;Choice 4;answer\nWho won?;x;Joon;Mina;Ara;;2",
        "question,context,A,B,C,answer\nWho won?,x,Joon,Mina,Ara,B",
    ],
    ids=range(11),
)
def test_every_way_to_write_choices(load, content):
    dataset = load(content)
    first = dataset.examples[0]
    assert (dataset.metric, first.choices, first.answers) == ("choice", tuple(NAMES), ("Mina",))


def test_numbers_are_texts_only_if_all_of_them_are(load):
    rows = [ASKED | {"choices": ["2", "4", "6"], "answer": n} for n in (2, 4)]
    assert load(rows).examples[0].answers == ("2",)
    assert load([rows[0], rows[1] | {"answer": 0}]).examples[0].answers == ("6",)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"choices": NAMES, "answer": 1}, "dev.txt: question 1: .* from 0 or from 1"),
        ({"choices": NAMES, "answer": "Bo"}, "none of its 3 choices"),
        ({"choices": NAMES, "answer": 7, "label": 7}, "from 0 or from 1|none of its"),
        ({"choices": ["Mina"]}, "one choice"),
        ({"choices": ["", "Mina", "Ara"]}, "an empty one"),
        ({"supporting_facts": [["Ada"]], "context": PARAGRAPHS}, "expected HotpotQA"),
        ({"query": "who", "passages": [{"url": "a"}]}, "expected MS MARCO"),
    ],
)
def test_refusals(load, fields, message):
    with pytest.raises(InputError, match=message):
        load([ASKED | fields])


@pytest.mark.parametrize(
    ("end", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")]
)
def test_mctest(load, tmp_path, end, encoding):
    assert not load(STORY + end, "mc.dev.tsv", encoding).examples[0].labelled
    (tmp_path / "mc.dev.ans").write_bytes(f"A\tD\tB\tA{end}".encode(encoding))
    examples = load(STORY + end, "mc.dev.tsv", encoding).examples
    assert [e.answers[0] for e in examples] == ["a cat", "a fish", "a dog", "a cat"]
    second = examples[1]
    assert (second.id, second.question, second.kind) == ("s.0.2", "Which pet, 1?", "multi-sentence")
    assert second.context == "Mina had a cat.\n\nIt slept."
    with pytest.raises(InputError, match=r"mc\.dev\.ans: does not answer"):
        load((STORY + end) * 2, "mc.dev.tsv")


@pytest.mark.parametrize(
    "content",
    [
        [{"ID": "1", "sentence": "비가 왔다.", "question": "결과 ", "1": "말랐다.", "2": "젖었다."}
         | {"Answer": "2"}],
        [{"premise": "비가 왔다.", "question": "결과", "label": 1}
         | {"alternative_1": "말랐다.", "alternative_2": "젖었다."}],
        "ID\tsentence\tquestion\t1\t2\tAnswer\n1\t비가 왔다.\t결과\t말랐다.\t젖었다.\t2\n",
    ],
    ids=range(3),
)  # fmt: skip
def test_copa(load, content):
    (example,) = load(content).examples
    assert (example.context, example.question) == ("비가 왔다.", "결과는 무엇인가?")
    assert (example.choices, example.answers) == (("말랐다.", "젖었다."), ("젖었다.",))


@pytest.mark.parametrize(
    ("record", "choices", "answer"),
    [
        (
            {"Text": "비가 왔다.", "Question": "맑았나?", "Answer": "FALSE"},
            ("예", "아니오"),
            "아니오",
        ),
        ({"paragraph": "비가 왔다.", "question": "비가 왔다.", "label": 1}, ("예", "아니오"), "예"),
        ({"passage": "It did not rain.", "question": "wet", "answer": False}, ("yes", "no"), "no"),
    ],
)
def test_boolq(load, record, choices, answer):
    example, blank = load([record, ASKED | {"answer": ""}]).examples
    assert not blank.labelled
    assert (example.choices, example.answers, example.span) == (choices, (answer,), None)


def test_childrens_book_test(load):
    text = "1 Tom ran .\r\n2 Ann sat .\r\n3 Then XXXXX stood .\tAnn\t\tAnn|Tom\r\n\r\n" * 2
    first, second = load(text).examples
    assert (first.context, first.question) == ("Tom ran .\nAnn sat .", "Then XXXXX stood .")
    assert (first.choices, first.answers, second.id) == (("Ann", "Tom"), ("Ann",), "2")
    with pytest.raises(InputError, match="ends in the middle"):
        load(text + "1 Tom ran .")


@pytest.mark.parametrize(
    "fields",
    [
        {"context": PARAGRAPHS, "supporting_facts": [["Ada", 1]]},
        {
            "context": {"title": ["Lyon", "Ada"], "sentences": [each for _, each in PARAGRAPHS]},
            "supporting_facts": {"title": ["Ada"], "sent_id": [1]},
        },
    ],
)
def test_hotpotqa_places_its_answer_in_a_supporting_fact(load, fields):
    rows = [{"_id": a, "question": "Where?", "answer": a} | fields for a in ("Lyon", "no")]
    dataset = load(rows)
    example, verdict = dataset.examples
    assert (dataset.metric, example.id, example.support) == ("hotpotqa", "Lyon", (("Ada", 1),))
    assert example.paragraphs[1] == Paragraph("Ada", ("Ada paints.", " She lives in Lyon."))
    assert example.context == "Lyon is no village.\n\nAda paints. She lives in Lyon."
    assert (example.span, verdict.span) == ((46, 50), None)


def test_quorefs_answers_are_parts_of_one(load):
    golds = [{"text": "Joon", "answer_start": 10}, {"text": "Ara", "answer_start": 18}]
    paragraph = ASKED | {"context_id": "c", "qas": [{"question": "Who lost?", "answers": golds}]}
    dataset = load([{"data": [{"url": "u", "paragraphs": [paragraph]}]}])
    (example,) = dataset.examples
    assert (dataset.metric, example.answers) == ("quoref", ("Joon, Ara",))
    assert (example.parts, example.misplaced) == (("Joon", "Ara"), (("Ara", 18),))


@pytest.mark.parametrize("by_column", [False, True])
def test_ms_marco(load, by_column):
    passages = [{"url": "u", "passage_text": t, "is_selected": n} for n, t in enumerate("AB")]
    rows = [
        {"query_id": n, "query": "why", "passages": passages, "answers": [answer]}
        for n, answer in enumerate(["In other words.", "No Answer Present."])
    ]
    columns = {name: {n: row[name] for n, row in enumerate(rows)} for name in rows[0]}
    dataset = load([columns] if by_column else rows)
    free, none = dataset.examples
    assert (dataset.metric, free.id, free.answers) == ("msmarco", "0", ("In other words.",))
    assert (free.context, free.support_spans()) == ("A\n\nB", [(3, 4)])
    assert (none.answers, none.labelled) == ((), True)
