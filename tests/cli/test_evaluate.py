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
    assert "f1           50.00" in cli("eval", dataset(), "--always-answer", "--no-skim").out
    result = json.loads(cli("eval", dataset(), "--json", "--limit", 1, "--metric", "klue").out)
    assert (result["total"], result["rouge_w"]) == (1, 100)


def test_the_reader_always_answers_where_every_question_has_an_answer(cli, dataset, tmp_path):
    cli("predict", dataset([ROWS[1] | {"answer": "사과"}]), "-o", tmp_path / "out.json")
    assert json.loads((tmp_path / "out.json").read_bytes())["b"]


def test_the_dataset_is_never_overwritten(cli, dataset):
    before = dataset().read_bytes()
    result = cli("predict", path := dataset(), "-o", path)
    assert (result.status, path.read_bytes()) == (2, before)
