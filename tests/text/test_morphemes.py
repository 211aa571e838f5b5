import pytest

from dokhae import InputError
from dokhae.text.corpus import read_corpus
from dokhae.text.morphemes import split_morphemes

pytest.importorskip("kiwipiepy")


def test_particles_part_from_nouns_and_fused_syllables_stay():
    texts = ["세종이 공부를 했다.", "", "😀 고양이"]
    assert list(split_morphemes(texts)) == [
        ["세종", "이", "공부", "를", "했", "다", "."],
        [],
        ["😀", "고양이"],
    ]


def test_the_pieces_are_the_text_without_its_white_space():
    text = "아름다운\t뷁똠이다\u200b  https://example.org/가 걸어왔더니\n3.5㎞였어요ㅋㅋ"
    (pieces,) = split_morphemes([text])
    assert "".join(pieces) == "".join(text.split())


def test_a_long_text_is_split_to_its_end():
    (pieces,) = split_morphemes(["세종이 공부를 했다. " * 1000])
    assert pieces == ["세종", "이", "공부", "를", "했", "다", "."] * 1000


def test_a_fault_in_the_corpus_passes_through_kiwi(tmp_path):
    (tmp_path / "a.jsonl").write_text('"서울에 산다"\n' * 3 + "{", "utf-8")
    with pytest.raises(InputError, match="line 4 is not JSON"):
        list(split_morphemes(read_corpus(tmp_path / "a.jsonl")))
