import json

import pytest

from dokhae import Document, Index
from dokhae.search.collection import Collection
from dokhae.search.widening import WEIGHT, Thesaurus
from dokhae.vectors import WordVectors

# The cosine of (1, 0) and (0.8, 0.6) is 0.8.
VECTORS = WordVectors(
    ["doctor", "medic", "직원", "종업원은", "cloud"],
    [[1, 0, 0, 0], [0.8, 0.6, 0, 0], [0, 0, 1, 0], [0, 0, 0.8, 0.6], [-1, 0, 0, 0]],
)
TEXTS = ["a cloud came", "a medic came", "a doctor came", "종업원은 340명이다."]


def scores(collection, question):
    return {hit.passage.text.strip(";\n"): hit.score for hit in collection.search(question, 9).hits}


def test_a_neighbour_counts_for_part_of_the_word():
    collection = Collection(list(map(Document, TEXTS)))
    plain, wide = (scores(collection.widened(t), "doctor") for t in (None, Thesaurus(VECTORS)))
    assert plain["a medic came"] == wide["a cloud came"] == 0
    assert wide["a doctor came"] == plain["a doctor came"]
    # The two words are equally rare, in passages of one length.
    assert wide["a medic came"] == pytest.approx(WEIGHT * 0.8 * plain["a doctor came"])
    assert scores(collection, "doctor") == plain


def test_coverage_counts_a_neighbour_by_its_similarity():
    results = Collection(list(map(Document, TEXTS))).widened(Thesaurus(VECTORS)).search("doctor", 1)
    assert results.coverage(TEXTS).tolist() == pytest.approx([0, 0.8, 1, 0])


def test_a_stored_index_and_a_word_with_its_particle(tmp_path):
    (tmp_path / "texts").mkdir()
    for name, text in zip("abcd", TEXTS, strict=True):
        (tmp_path / "texts" / f"{name}.txt").write_text(text, "utf-8")
    index = Index.build(tmp_path / "texts", tmp_path / "index")
    assert index.search("직원은 몇이지?", 1).hits[0].score == 0
    assert (
        TEXTS[3]
        in index.widened(Thesaurus(VECTORS)).search("직원은 몇이지?", 1).hits[0].passage.text
    )


def test_the_option_finds_an_answer_that_plain_search_misses(cli, tmp_path):
    lines = [f"제{n}회 관객 {n} 명." for n in range(1500)]
    (tmp_path / "a.txt").write_text("\n\n".join(lines), "utf-8")
    (tmp_path / "b.txt").write_text("종업원은 340명이다.", "utf-8")
    VECTORS.save(tmp_path / "v.bin")
    asking = "ask", "직원은 몇 명인가?", tmp_path / "a.txt", tmp_path / "b.txt", "--json"
    assert "340명" not in cli(*asking).out
    found = json.loads(cli(*asking, "--vectors", tmp_path / "v.bin").out)["answers"]
    assert found[0]["text"] == "340명"
    refused = cli(*asking, "--vectors", tmp_path / "b.txt")
    assert refused.status == 2
    assert "word2vec" in refused.err
