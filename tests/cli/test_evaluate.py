import json

import pytest

ROWS = [
    {
        "id": "a",
        "question": "훈민정음은 누가 만들었나?",
        "context": "훈민정음은 세종이 만들었다.",
        "answer": "세종",
    },
    {"id": "b", "question": "대통령은 누구인가?", "context": "사과는 빨갛다.", "answer": ""},
]


@pytest.fixture
def dataset(tmp_path):
    def write(rows=ROWS):
        (tmp_path / "dev.jsonl").write_text("\n".join(map(json.dumps, rows)))
        return tmp_path / "dev.jsonl"

    return write


def test_eval_is_predict_then_score(cli, dataset, tmp_path):
    output = tmp_path / "out.json"
    assert cli("predict", dataset(), "-o", output).status == 0
    assert json.loads(output.read_bytes()) == {"a": "세종", "b": ""}
    scored = json.loads(cli("score", dataset(), output, "--json").out)
    assert (scored["exact_match"], scored["f1"], scored["total"]) == (100, 100, 2)
    assert json.loads(cli("eval", dataset(), "--json").out) == scored


def test_options(cli, dataset):
    lines = cli("eval", dataset(), "--always-answer", "--no-skim").out.splitlines()
    assert ["f1", "50.00"] in map(str.split, lines)
    result = json.loads(cli("eval", dataset(), "--json", "--limit", 1, "--metric", "klue").out)
    assert (result["total"], result["rouge_w"]) == (1, 100)


def test_the_reader_always_answers_where_every_question_has_an_answer(cli, dataset, tmp_path):
    cli("predict", dataset([ROWS[1] | {"answer": "사과"}]), "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes())["b"]


def test_the_dataset_is_never_overwritten(cli, dataset):
    before = dataset().read_bytes()
    result = cli("predict", path := dataset(), "-o", path)
    assert (result.status, path.read_bytes()) == (2, before)


def test_choices_are_scored_by_accuracy(cli, dataset):
    rows = [ROWS[0] | {"id": a, "choices": ["장영실", "세종"], "answer": a} for a in "AB"]
    result = json.loads(cli("eval", dataset(rows), "--json").out)
    assert (result["exact_match"], result["total"]) == (50, 2)


def test_supporting_facts_pass_from_predict_to_score(cli, dataset, tmp_path):
    row = {
        "_id": "q",
        "question": "바다의 노래를 쓴 작가는 어디에서 태어났나?",
        "context": [
            ["바다의 노래", ["바다의 노래는 오진우가 쓴 소설이다."]],
            ["오진우", ["오진우는 작가이다.", " 오진우는 통영에서 태어났다."]],
        ],
        "answer": "통영",
        "supporting_facts": [["바다의 노래", 0], ["오진우", 1]],
    }
    output = tmp_path / "out.json"
    evaluated = cli("eval", dataset([row]), "--hops", 2, "-o", output, "--json").out
    written = json.loads(output.read_bytes())
    assert written["answer"] == {"q": "통영"}
    assert all(fact in written["sp"]["q"] for fact in row["supporting_facts"])
    assert json.loads(evaluated)["support_recall"] == 100
    assert cli("score", dataset([row]), output, "--json").out == evaluated
    cli("predict", dataset([row | {"question": "오진우는 작가인가?"}]), "-o", output)
    assert json.loads(output.read_bytes())["answer"] == {"q": "예"}
