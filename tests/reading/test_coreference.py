import unicodedata
from dataclasses import replace

import pytest

from dokhae import Answer, Document
from dokhae.documents.passages import split_passages
from dokhae.reading.coreference import antecedent, resolved
from dokhae.reading.spans import Span


def marked(text):
    """The text without its brackets, and the span that they held."""
    return text.replace("[", "").replace("]", ""), text.index("["), text.index("]") - 1


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Marie Curie was born in Warsaw. Curie met Pierre. [She] found radium.", "Marie Curie"),
        ("Tom met Mary in London. [She] was a doctor.", "Mary"),
        ("Tom met Mary in London. [He] was a doctor.", "Tom"),
        ("Okonkwo visited Bertrand and thanked [him].", "Bertrand"),
        ("In 1901, Ivo Maric wrote to Dan Holt. Later [he] left.", "Ivo Maric"),
        ("이순신은 조선의 장군이다. [그]는 거북선을 만들었다.", "이순신"),
        (
            "물리학자 마리 퀴리는 폴란드에서 자랐다. 연구는 힘들었다. [그녀]는 상을 받았다.",
            "마리 퀴리",
        ),
        ("김철수는 이영희를 만났다. [그녀]는 의사였다.", "이영희"),
        ("김철수는 이영희를 만났다. [그가] 밥을 샀다.", "김철수"),
        ("세종(1397~1450)은 조선의 왕이다. [그]는 한글을 만들었다.", "세종"),
        ("어제 박서준 교수는 서울에서 강의했다. [그]의 책은 유명하다.", "박서준"),
        ("박서준은 강의했다. [그] 해에 비가 왔다.", None),
        ("Ramsay found helium, whose symbol is [He].", None),
        ("Tom was [here].", None),
        ("[He] left.", None),
    ],
)
def test_antecedents(text, expected, form):
    text, start, end = marked(unicodedata.normalize(form, text))
    span = antecedent(text, start, end)
    assert (span and unicodedata.normalize("NFC", text[slice(*span)])) == expected


def test_a_document_and_its_passage_give_the_same_offsets_and_both_sentences():
    text, start, end = marked("Notes\n\nIt rained. Ada Byron was tired. [She] wrote the program.")
    document = Document(text, "a.txt")
    pronoun = Answer("She", 0.5, start, end, "a.txt", None, "She wrote the program.")
    evidence = "Ada Byron was tired. … She wrote the program."
    expected = replace(pronoun, text="Ada Byron", start=18, end=27, evidence=evidence)
    assert resolved(pronoun, document) == expected
    assert resolved(pronoun, next(split_passages(document))) == expected
    assert resolved(expected, document) is expected


@pytest.mark.parametrize("others", [[], ["비가 왔다."]], ids=["read whole", "searched"])
def test_the_reader_answers_with_the_antecedent(reader, monkeypatch, others):
    def choose_the_pronoun(_, pairs, max_length):
        places = (text.find("그녀") for _, text in pairs)
        return ([Span(at, at + 2, 9.0)] if at >= 0 else [] for at in places)

    monkeypatch.setattr("dokhae.reading.extractor.Extractor.read", choose_the_pronoun)
    text = "어제 이영희는 학교에 갔다. 그녀는 상을 받았다."
    answer = reader.ask("누가 상을 받았나?", [text, *others])[0]
    assert (answer.text, answer.start, answer.end) == ("이영희", 3, 6)
