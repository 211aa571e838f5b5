import pytest

from dokhae import Document
from dokhae.documents.passages import split_passages
from dokhae.search.chains import find_chains
from dokhae.search.collection import Collection
from dokhae.search.facts import folded, mentions, split_facts
from dokhae.text.names import find_names


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (
            "In 1990 J. R. Ames left the Bank of Kent for Ann's farm.",
            ["J. R. Ames", "Bank of Kent", "Ann"],
        ),
        ("『겨울 등대』는 한서윤이 청림시에서 발표했다.", ["겨울 등대", "한서윤", "청림시"]),
    ],
)
def test_names(text, names):
    assert [text[name.start : name.end] for name in find_names(text)] == names


def test_a_mention_is_whole_words_and_a_particle():
    assert mentions(folded("Ann Lee, of York"), folded("ann lee"))
    assert mentions(folded("청림시에서 났다"), folded("청림시"))
    assert not mentions(folded("Yorkshire"), folded("York"))


@pytest.mark.parametrize(
    ("document", "titles"),
    [
        (Document("한서윤은 청림시에서 태어났다. 스승은 문경호이다."), ["한서윤", "한서윤"]),
        (Document("김도현은 재무팀 소속이다. 이수아는 인사팀 소속이다."), ["김도현", "이수아"]),
        (Document("Dusk is a novel by Ann Lee. Ann Lee sings."), ["Dusk", "Ann Lee"]),
        (
            Document("Dusk is a novel by Ann Lee. Ann Lee sings.", title="Dusk (novel)"),
            ["Dusk"] * 2,
        ),
    ],
)
def test_what_each_sentence_is_about(document, titles):
    assert [fact.topic.titles[0] for fact in split_facts(next(split_passages(document)))] == titles


def test_a_bridge_finds_a_passage_that_has_no_word_of_the_question():
    texts = [f"The author of book {n} died in a town of {n} houses." for n in range(300)]
    texts += ["Starlight is a novel by the author Ann Lee.", "Ann Lee (1901-1980) came from Leeds."]
    collection = Collection(list(map(Document, texts)))
    best = find_chains("When did the author of Starlight die?", collection, 2)[0]
    assert [fact.text for fact in best.facts] == texts[-2:]
    assert best.bridges == ("Ann Lee",)
