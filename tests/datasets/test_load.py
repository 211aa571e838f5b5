import json
import unicodedata

import pytest

from dokhae import InputError, load_dataset

QUESTION, CONTEXT = "누가 만들었나?", "훈민정음은, 세종이 만들었다."
PANDAS_CELL = {"text": ["세종"], "answer_start": [7]}
FLAT = {"question": QUESTION, "context": CONTEXT}


def squad_layout(**fields):
    qas = [{"question": QUESTION, "answers": [{"text": "세종", "answer_start": 7}], **fields}]
    return json.dumps({"data": [{"paragraphs": [{"context": CONTEXT, "qas": qas}]}]}, indent=1)


@pytest.fixture
def load(tmp_path):
    def write_and_load(text, encoding="utf-8"):
        (tmp_path / "dev.txt").write_bytes(text.encode(encoding))
        return load_dataset(tmp_path / "dev.txt")

    return write_and_load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
@pytest.mark.parametrize(
    "text",
    [
        squad_layout(),
        json.dumps([FLAT | {"answer": "세종"}], ensure_ascii=False),
        json.dumps(FLAT | {"answers": ["세종"]}),
        (json.dumps(FLAT | {"answers": {"text": ["세종"], "answer_start": [7]}}) + "\r\n\r\n") * 2,
        f'question,context,answer\r\n{QUESTION},"{CONTEXT}",세종\r\n',
        f"제목\n\n Question ;CONTEXT;Answer;Answer Start\n;;;\n{QUESTION};{CONTEXT};세종;7.0\n",
        f"질문\t지문\t정답\n{QUESTION}\t{CONTEXT}\t세종\n",
        f'question,context,answers\n{QUESTION},"{CONTEXT}","{PANDAS_CELL}"\n',
    ],
    ids=range(8),
)
def test_every_layout_gives_the_same_example(load, text, encoding):
    dataset = load(text, encoding)
    example = dataset.examples[0]
    assert (example.question, example.context) == (QUESTION, CONTEXT)
    assert (example.answers, example.span, dataset.metric) == (("세종",), (7, 9), "korquad")


def test_klue_is_recognised_and_its_impossible_questions_have_no_answer(load):
    dataset = load(squad_layout(guid="klue-1", question_type=3, is_impossible=True))
    assert (dataset.metric, dataset.examples[0].id, dataset.examples[0].answers) == (
        "klue",
        "klue-1",
        (),
    )


@pytest.mark.parametrize(
    ("question", "answer", "metric"),
    [("언제?", 1443, "korquad"), ("When?", 1443, "squad"), ("누구?", "Sejong", "squad")],
)
def test_the_scorer_follows_the_answers_language(load, question, answer, metric):
    record = {"question": question, "context": "Sejong 1443", "answer": answer}
    assert load(json.dumps(record)).metric == metric


def test_an_empty_answer_is_unanswerable_and_an_absent_one_is_unlabelled(load):
    load(json.dumps(FLAT | {"answer": ""})).require_labels()
    with pytest.raises(InputError, match='question 1 has no "answer"'):
        load(json.dumps(FLAT)).require_labels()


@pytest.mark.parametrize(
    ("context", "answer", "start", "span", "placement"),
    [
        ("가 세종 나 세종", " 세종", 1, (2, 4), "given"),
        ("가 세종 나 세종", "세종", 6, (7, 9), "repaired"),
        ("가\r\n세종", "세종", 2, (3, 5), "repaired"),
        ("15년 그리고 5년", "5년", None, (8, 10), "found"),
        (unicodedata.normalize("NFD", "가 세종"), "세종", 2, (3, 8), "repaired"),
        ("세종" + " ." * 70 + " 세종이 만들었다", "세종", None, (143, 145), "guessed"),
        ("가 세종\n대왕", "세종 대왕", None, (2, 7), "found"),
        ("가 태종", "세종", 2, None, "missing"),
    ],
)
def test_offsets_are_checked(load, context, answer, start, span, placement):
    record = {"question": QUESTION, "context": context, "answer": answer, "answer_start": start}
    [example] = load(json.dumps(record)).examples
    assert (example.span, example.placement) == (span, placement)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"data": [\n{"paragraphs": ', "line 2, column 16 is not valid JSON"),
        (json.dumps(FLAT) + "\n{oops}", "line 2, column 2 is not valid JSON"),
        ("[" * 100_000, "nested too deeply"),
        ('{"data": []}', "has no questions"),
        ('{"data": [{"paragraphs": [{}]}]}', "expected KorQuAD or SQuAD layout"),
        ('{"question": "a"}', 'question 1 has no "context"'),
        (json.dumps(FLAT | {"answer": "세종", "answer_start": "x"}), "malformed answer"),
        ("", 'no "question" and "context" columns'),
        ("question,context,answer\na,b,c,d\ne,f,g", "line 2 has 4 cells under 3 headings"),
        ('question,context,answer\na,b,c\na,"b,c\n', "line 3 has an unbalanced quote"),
        ("question,context,answer\n,b,c\n", "line 2 has an empty question"),
        ("question,context,answer\na,b,c\n합계,,\n", 'line 3 has no "context"'),
    ],
    ids=range(12),
)
def test_bad_files_are_named_with_the_cause(load, text, message):
    with pytest.raises(InputError, match=f"dev.txt: .*{message}"):
        load(text)
