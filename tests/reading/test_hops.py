import json
import unicodedata
from pathlib import Path

import pytest

from dokhae import Document, Index, InputError
from dokhae.documents import read_documents
from dokhae.reading.rewriting import rewritten

EXAMPLE = Path(__file__).parents[2] / "examples/hops"
QUESTION = "『구름 우체국』을 쓴 작가가 태어난 곳의 특산물은?"
CHAIN = [
    ("books.txt", "동화 『구름 우체국』은 노을찬이 2020년에 펴냈다."),
    ("writers.txt", "노을찬은 1990년 솔매군에서 태어났다."),
    ("towns.txt", "특산물은 송이버섯이고, 인구는 3만 명이다."),
]
FIRMS = [
    "Acme Corp makes the Zephyr bicycle. It was founded in 1962 and has 1,200 workers.",
    "Bolt Works makes the Gale scooter. It was founded in 1931 and has 85 workers.",
    "Jane Roe is the president of Acme Corp.",
    "John Poe is the president of Bolt Works.",
]


def chain_of(answer):
    return [(Path(link.source).name, link.text) for link in answer.support]


def test_the_korean_example_from_the_command_line(cli):
    answer = json.loads(cli("ask", QUESTION, EXAMPLE, "--hops", 3, "--json").out)["answers"][0]
    assert answer["text"] == "송이버섯"
    assert [(Path(link["source"]).name, link["text"]) for link in answer["support"]] == CHAIN
    for each in (answer, *answer["support"]):
        assert Path(each["source"]).read_text("utf-8")[each["start"] : each["end"]] == each["text"]


def test_the_other_book_leads_to_the_other_town(reader):
    question = QUESTION.replace("구름 우체국", "소금 바람")
    assert reader.ask(question, read_documents([EXAMPLE]), hops=3)[0].text == "천일염"


def test_a_stored_index_too_large_to_be_read_whole(reader, tmp_path):
    towns = (
        f"제{n}지구의 특산물은 감자이고, 그곳에서 태어난 작가는 {n}명이다." for n in range(200)
    )
    (tmp_path / "others.txt").write_text("\n\n".join(towns) * 3, "utf-8")
    index = Index.build([EXAMPLE, tmp_path / "others.txt"], tmp_path / "index")
    assert not index.search(QUESTION, 1).short
    answer = reader.ask(QUESTION, index, hops=3)[0]
    assert (answer.text, chain_of(answer)) == ("송이버섯", CHAIN)


def test_spare_hops_add_nothing_to_the_chain(reader):
    answer = reader.ask(
        "구름 우체국의 작가는 어디에서 태어났나?", read_documents([EXAMPLE]), hops=4
    )[0]
    assert (answer.text, chain_of(answer)) == ("솔매군", CHAIN[:2])


def test_offsets_are_those_of_decomposed_text(reader):
    texts = {
        d.source: unicodedata.normalize("NFD", d.text).replace("\n", "\r\n")
        for d in read_documents([EXAMPLE])
    }
    answer = reader.ask(QUESTION, [Document(t, source) for source, t in texts.items()], hops=3)[0]
    assert unicodedata.normalize("NFC", answer.text) == "송이버섯"
    assert len(answer.support) == 3
    for each in (answer, *answer.support):
        assert texts[each.source][each.start : each.end] == each.text


@pytest.mark.parametrize("context", [FIRMS, "\n\n".join(FIRMS)], ids=["list", "one text"])
@pytest.mark.parametrize(("product", "person"), [("Zephyr", "Jane Roe"), ("Gale", "John Poe")])
def test_english_with_no_titles(reader, context, product, person):
    answer = reader.ask(f"Who is the president of the maker of the {product}?", context, hops=2)[0]
    assert answer.text == person
    assert product in answer.support[0].text
    assert person in answer.support[1].text


def test_from_a_row_to_a_section(reader, tmp_path):
    (tmp_path / "staff.csv").write_text("이름,부서\n김도현,보안팀\n이수아,인사팀\n", "utf-8")
    teams = "# 부서 안내\n\n## 보안팀\n\n팀장은 윤세라이다.\n\n## 인사팀\n\n팀장은 장민호이다.\n"
    (tmp_path / "teams.md").write_text(teams, "utf-8")
    answer = reader.ask(
        "이수아가 속한 부서의 팀장은 누구인가?", read_documents([tmp_path]), hops=2
    )[0]
    assert answer.text == "장민호"
    assert [Path(link.source).name for link in answer.support] == ["staff.csv", "teams.md"]
    assert "이수아" in answer.support[0].text


@pytest.mark.parametrize(
    ("question", "expected"),
    [
        ("Which was founded first, Acme Corp or Bolt Works?", "Bolt Works"),
        ("Which was founded later, Acme Corp or Bolt Works?", "Acme Corp"),
        ("Which has more workers, Bolt Works or Acme Corp?", "Acme Corp"),
        ("Between Acme Corp and Bolt Works, which makes a scooter?", "Bolt Works"),
        ("솔매군과 은포시 중 인구가 더 많은 곳은?", "은포시"),
        ("솔매군과 은포시 중 인구가 더 적은 곳은?", "솔매군"),
        ("노을찬과 서다인 중 누가 먼저 태어났나?", "서다인"),
    ],
)
def test_comparisons(reader, question, expected):
    answer = reader.ask(question, [*FIRMS, *read_documents([EXAMPLE])], hops=2)[0]
    assert answer.text == expected
    assert len(answer.support) == 2


def test_choices_are_weighed_on_the_chain(reader):
    best = reader.ask(QUESTION, read_documents([EXAMPLE]), hops=3, choices=["천일염", "송이버섯"])[
        0
    ]
    assert (best.text, chain_of(best)) == ("송이버섯", CHAIN)
    assert Path(best.source).read_text("utf-8")[best.start : best.end] == "송이버섯"


def test_a_chain_about_something_else_is_no_answer(reader):
    assert reader.ask("Who is the president of the maker of the Comet?", FIRMS, hops=2) == []
    assert reader.ask("누구인가?", [], hops=2) == reader.ask("누구인가?", "", hops=2) == []


@pytest.mark.parametrize(
    ("question", "hops", "message"),
    [("Who?", 9, "1 to 8"), ("Who?", 2.5, "whole"), (" ", 2, "empty"), ("a " * 1001, 2, "shorten")],
)
def test_refusals(reader, question, hops, message):
    with pytest.raises(InputError, match=message):
        reader.ask(question, FIRMS, hops=hops)


def test_the_bridge_replaces_what_is_settled():
    settled, remaining = "Starlight is a novel by Ann Lee.", "Ann Lee was born in Leeds."
    asked = rewritten(
        "In what town was the novel Starlight's author born?", settled, remaining, "X"
    )
    assert asked == "In what town was the X author born?"
    assert rewritten("Who was born?", settled, remaining, "X") == "Who was born?"
