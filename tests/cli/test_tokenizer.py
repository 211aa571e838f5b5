import io
import json

import pytest

TEXT = "세종이 한글을 만들었다"


@pytest.fixture
def train(cli, tmp_path):
    def call(kind):
        (tmp_path / "corpus.txt").write_text(f"{TEXT}\n" * 3, "utf-8")
        file = tmp_path / f"{kind}.json"
        assert (
            cli("tokenizer", "train", tmp_path / "corpus.txt", "--kind", kind, "-o", file).status
            == 0
        )
        return file

    return call


def pipe(monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))


def test_encode_prints_a_line_a_text_with_controls_escaped(cli, train):
    assert cli("tokenizer", "encode", train("word"), TEXT, "뷁").out == f"{TEXT}\n[UNK]\n"
    assert cli("tokenizer", "encode", train("char"), "세 종\n").out == "세 ␣ 종 \\n\n"
    assert "\x1b" not in cli("tokenizer", "encode", train("char"), "\x1b[2J", "--explain").out


@pytest.mark.parametrize("form", ["--ids", "--json"])
def test_encode_pipes_into_decode(cli, train, monkeypatch, form):
    file, lines = train("sentencepiece"), " ㅋㅋ  ㎞ ①\t\n\n세종이\n"
    pipe(monkeypatch, lines.encode("cp949"))
    pipe(monkeypatch, cli("tokenizer", "encode", file, form).out.encode())
    assert cli("tokenizer", "decode", file).out == lines


def test_explain_shows_offsets_code_points_and_bytes(cli, train):
    out = cli("tokenizer", "encode", train("char"), "😀한", "--explain").out
    rows = [line.split() for line in out.splitlines()[1:]]
    assert rows[0] == ["[UNK]", "1", "0-1", "😀", "U+1F600", "F0", "9F", "98", "80"]
    assert rows[1][2:] == ["1-2", "한", "U+D55C", "ED", "95", "9C"]


def test_a_pair_is_explained_from_both_texts(cli, train):
    arguments = ("세종이", "--pair", "한글을", "--json", "--explain")
    record = json.loads(cli("tokenizer", "encode", train("word"), *arguments).out)
    assert record["type_ids"] == [0, 0, 0, 1, 1]
    assert [detail["text"] for detail in record["explain"]] == ["", "세종이", "", "한글을", ""]


def test_compare_measures_texts_and_answers(cli, train, tmp_path):
    passage = "세종이 한글을 뷁"
    questions = [
        {"id": text, "question": "?", "answers": [{"text": text, "answer_start": start}]}
        for text, start in [("세종", 0), ("한글을", 4)]
    ]
    dataset = {"data": [{"paragraphs": [{"context": passage, "qas": questions}]}]}
    (tmp_path / "qa.json").write_text(json.dumps(dataset))
    files = [train(kind) for kind in ("word", "char", "sentencepiece")]
    command = ("tokenizer", "compare", *files, "--dataset", tmp_path / "qa.json")

    word, char, sentencepiece = json.loads(cli(*command, "--json").out)
    names = ("tokens_per_word", "unknown_rate", "round_trip_rate", "boundary_rate")
    assert [word[name] for name in names] == [3 / 3, 1 / 3, 0, 1 / 2]
    assert [char[name] for name in names] == [9 / 3, 1 / 9, 0, 2 / 2]
    assert [sentencepiece[name] for name in names[1:3]] == [0, 1]

    table = cli(*command, "--corpus", tmp_path / "corpus.txt").out.splitlines()
    row = table[1].split()
    assert (len(table), row[1:5], row[6]) == (4, ["8", "1.000", "0.00%", "100.0%"], "50.0%")


def test_bad_input_is_one_line_and_nothing_is_overwritten(cli, train, tmp_path):
    file, corpus = train("bpe"), tmp_path / "corpus.txt"
    before = file.read_bytes(), corpus.read_bytes()
    for arguments, message in [
        (("train", corpus, "-o", corpus), "is also an input"),
        (("train", corpus, "-o", file, "--vocab-size", 6), "raise it"),
        (("encode", corpus, "가"), "is not a tokenizer.json"),
        (("decode", file, "가"), "is not a list of ids"),
        (("compare", file), "nothing to measure on"),
    ]:
        result = cli("tokenizer", *arguments)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
        assert message in result.err
    assert (file.read_bytes(), corpus.read_bytes()) == before
