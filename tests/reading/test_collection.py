from pathlib import Path
from unicodedata import normalize

import pytest

from dokhae import Document, Index, InputError, Reader, read_document
from dokhae.reading.extractor import Extractor

FILLER = "".join(f"{n}번 창고에는 상자가 {n * 7}개 쌓여 있다.\n" for n in range(2000))
FACT = "훈민정음은 세종이 만들었다."
WHO = "훈민정음은 누가 만들었나?"
RULES = (
    "학칙\n\n제1조 학장은 총장이 임명하고, 그 임기는 2년으로 한다.\n"
    "제2조 총장의 임기는 4년으로 하며, 중임할 수 없다.\n제3조 감사의 임기는 3년으로 한다.\n"
)


@pytest.fixture(scope="module")
def reader():
    return Reader()


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_long_text_is_searched_and_little_of_it_read(reader, monkeypatch, form):
    read, original = [], Extractor.read

    def spy(self, pairs, *options):
        read.extend(pairs := list(pairs))
        return original(self, pairs, *options)

    monkeypatch.setattr(Extractor, "read", spy)
    text = normalize(form, FILLER + FACT)
    (answer,) = reader.ask(WHO, text)
    assert answer.text == text[answer.start : answer.end] == normalize(form, "세종")
    assert (answer.evidence, answer.source) == (normalize(form, FACT), None)
    assert 0 < len(read) <= 8


def test_the_subject_outweighs_the_frame(reader):
    assert reader.ask("총장의 임기는 몇 년인가?", RULES + FILLER)[0].text == "4년"


def test_no_answer(reader):
    assert reader.ask("목성의 위성은 몇 개인가?", FILLER) == []
    assert reader.ask("목성의 위성은?", FILLER, always_answer=True)
    assert reader.ask(WHO, []) == reader.ask(WHO, [Document(""), Document(" ")]) == []


def test_the_title_gives_a_pronoun_its_referent(reader):
    documents = [
        Document("그는 1397년에 태어났다.", "세종.txt"),
        Document("그는 1545년에 태어났다.", "이순신.txt"),
    ]
    (answer,) = reader.ask("이순신은 언제 태어났나?", documents)
    assert (answer.text, answer.source) == ("1545년", "이순신.txt")


def test_a_cell_answers_and_its_row_is_the_evidence(reader, tmp_path):
    rows = "".join(f"직원{n},총무부,{n % 40 + 20}세\n" for n in range(300))
    (tmp_path / "a.csv").write_text(f"이름,부서,나이\n{rows}홍길동,영업부,33세\n", "utf-8")
    document = read_document(tmp_path / "a.csv")
    (answer,) = reader.ask("홍길동의 부서는?", document)
    assert answer.text == document.text[answer.start : answer.end] == "영업부"
    assert answer.evidence == "이름: 홍길동 | 부서: 영업부 | 나이: 33세"


def test_documents_an_index_and_a_batch_agree(reader, tmp_path):
    for name, text in (("a.txt", FILLER), ("b.txt", RULES), ("c.md", FACT)):
        (tmp_path / name).write_text(text, "utf-8")
    documents = [read_document(path) for path in sorted(tmp_path.iterdir())]
    index = Index.build(tmp_path, tmp_path / "index")
    three = reader.ask(WHO, documents, top_k=3)
    assert len({answer.text for answer in three}) == 3
    assert 1 >= three[0].score >= three[1].score >= three[2].score >= 0
    assert reader.ask(WHO, index, top_k=2) == three[:2]
    batch = reader.ask_many([(WHO, FACT), (WHO, index), (WHO, ""), (WHO, documents)])
    assert batch == [reader.ask(WHO, FACT), three[:1], [], three[:1]]


def test_bad_arguments(reader):
    with pytest.raises(InputError, match="read_document"):
        reader.ask(WHO, Path("a.txt"))
    with pytest.raises(InputError, match="question is empty"):
        reader.ask(" ", FILLER)
