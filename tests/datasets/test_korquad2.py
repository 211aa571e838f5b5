import copy
import json
import tracemalloc
import zipfile

import pytest

import dokhae
from dokhae import InputError
from dokhae.datasets.korquad2 import read_pages
from dokhae.reading.pages import MARKER, answer_page, page_examples
from dokhae.reading.spans import Span

TABLE = "<table><tr><th>연도</th><th>책</th></tr><tr><td>1445</td><td>용비어천가</td></tr></table>"
LIST = "<ul><li>측우기</li><li><a>자격루</a></li></ul>"
PARAGRAPH = f"<p>{'집현전 학자들과 오래 연구하였다. ' * 8}</p>"
HTML = (
    "<html><head><title>세종 - 위키백과</title></head><body><h1>세종</h1>"
    "<p>훈민정음은 <a>1443년</a>에 만들어졌다.<sup><a>[1]</a></sup></p>"
    f"<h2>편찬</h2>{TABLE}<h2>발명품</h2>{LIST}<h2>연구</h2>{PARAGRAPH}</body></html>"
)
ANSWERS = {
    "훈민정음은 언제 만들어졌나?": "<a>1443년</a>",
    "편찬 목록은?": TABLE,
    "발명품의 종류는?": LIST,
    "연구 과정은?": PARAGRAPH,
}


def content(pages=1, padding=""):
    def question(name, text, answer):
        label = {"text": answer, "answer_start": HTML.index(answer)}
        return {"id": name, "question": text, "answer": label}

    data = [
        {
            "context": HTML,
            "raw_html": padding,
            "qas": [question(f"{page}-{n}", *pair) for n, pair in enumerate(ANSWERS.items())],
        }
        for page in range(pages)
    ]
    return json.dumps({"version": "KorQuAD_2.0_dev", "data": data}).encode()


@pytest.fixture
def file(tmp_path):
    (tmp_path / "dev.json").write_bytes(content())
    return tmp_path / "dev.json"


def test_json_zip_and_folder_give_the_same_questions(file, tmp_path):
    with zipfile.ZipFile(tmp_path / "dev.zip", "w") as archive:
        archive.writestr("dev.json", b"\xef\xbb\xbf" + content())
        archive.writestr("__MACOSX/._dev.json", b"\0")
    (tmp_path / "predictions.json").write_text("{}")
    for path in (file, tmp_path / "dev.zip", tmp_path):
        dataset = dokhae.load_dataset(path)
        assert dataset.metric == "korquad2"
        assert {e.question: e.answers[0] for e in dataset.examples} == ANSWERS
        assert len(dataset.examples) == 4


def test_memory_does_not_follow_the_size_of_the_file(file):
    file.write_bytes(content(100, "x" * 200_000))
    tracemalloc.start()
    total = len(dokhae.load_dataset(file).examples)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 400
    assert peak < file.stat().st_size / 8


def test_labels_lead_back_to_the_gold_answers(file, reader):
    (page,) = read_pages(file)
    examples = list(page_examples(page))
    labelled = {(e.question, e.context): e.span for e in examples if e.span}
    assert [e.answers[0] for e in examples if e.span] == ["1443년", *[MARKER.strip()] * 3]
    assert any(not e.answers for e in examples)

    class Oracle(dokhae.reading.extractor.Extractor):
        def read(self, pairs, max_length):
            return [[Span(*labelled[pair], 9.0)] if pair in labelled else [] for pair in pairs]

    oracle = copy.copy(reader)
    oracle._extractor = Oracle(None, None)
    predicted = [answer.text for answer in answer_page(oracle, page, 1, 100)]
    assert predicted == ["1443년", TABLE, LIST, PARAGRAPH]


def test_predict_score_and_eval(cli, file, tmp_path):
    assert cli("predict", file, "-o", tmp_path / "out.json").status == 0
    assert json.loads((tmp_path / "out.json").read_bytes())["0-0"] == "1443년"
    scored = cli("score", file, tmp_path / "out.json", "--json").out
    assert scored == cli("eval", file, "--json").out
    first = json.loads(cli("eval", tmp_path, "--limit", 1, "--json").out)
    assert (first["exact_match"], first["total"]) == (100, 1)
    assert "korquad-2.0" in first["signature"]
    assert "also an input" in cli("predict", tmp_path, "-o", file).err


def test_train(file, tmp_path):
    pytest.importorskip("accelerate")
    (epoch,) = dokhae.train(file, tmp_path / "model", validation=file, epochs=1)
    assert epoch["loss"] > 0
    assert epoch["exact_match"] > 0


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (content(2)[:-200], "truncated or not valid JSON after page 1"),
        (b"PK\x03\x04 cut", "truncated"),
        (content().replace(b'"question"', b'"q"'), 'no "question"'),
        (content().replace(b'"text"', b'"t"'), 'no "text"'),
        (content(200)[:-2] + b"," + b"[" * 100_000, "nested too deeply"),
    ],
    ids=["cut", "cut zip", "question", "text", "deep"],
)
def test_bad_files(file, data, cause):
    file.write_bytes(data)
    with pytest.raises(InputError, match=cause):
        dokhae.load_dataset(file)
