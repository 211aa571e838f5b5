"""Local tables in the schemas of the hub's squad_kor_v1 and KLUE mrc."""

import datasets
import pytest

import dokhae

ROW = {
    "title": "훈민정음",
    "context": "훈민정음은 세종이 만들었다.",
    "question": "훈민정음은 누가 만들었나?",
    "answers": {"text": ["세종"], "answer_start": [6]},
}
KORQUAD = datasets.Dataset.from_list([ROW | {"id": "1-0-0"}])
KLUE = datasets.Dataset.from_list(
    [
        ROW | {"guid": "klue-1", "question_type": 1, "is_impossible": False},
        ROW | {"guid": "klue-2", "question_type": 3, "is_impossible": True},
    ]
)


def test_objects(reader):
    assert dokhae.predict(KORQUAD, model=reader) == {"1-0-0": "세종"}
    splits = datasets.DatasetDict(train=KORQUAD, validation=KLUE)
    klue = dokhae.load_dataset(splits)
    assert (klue.metric, [e.span for e in klue.examples]) == ("klue", [(6, 8), None])
    assert dokhae.load_dataset(splits, split="train").metric == "korquad"
    with pytest.raises(dokhae.InputError, match='no "test" split; give one of train, validation'):
        dokhae.load_dataset(splits, split="test")


def test_parquet(cli, tmp_path):
    KORQUAD.to_parquet(tmp_path / "dev.parquet")
    assert "exact_match  100.00" in cli("eval", tmp_path / "dev.parquet").out
    (tmp_path / "cut.parquet").write_bytes(b"PAR1")
    assert cli("eval", tmp_path / "cut.parquet").status == 2


def test_hub_names_and_mistyped_paths(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data").mkdir()
    asked = []
    monkeypatch.setattr(
        datasets, "load_dataset", lambda *a, split: asked.append((*a, split)) or KLUE
    )
    for name in ("squad_kor_v1", "mrc@train", "someone/set:part"):
        assert len(dokhae.load_dataset(name).examples) == 2
    for name in ("dev", "data/dev", "other/dev.json"):
        with pytest.raises(dokhae.InputError, match="No such file"):
            dokhae.load_dataset(name)
    assert asked == [
        ("KorQuAD/squad_kor_v1", None, "validation"),
        ("klue/klue", "mrc", "train"),
        ("someone/set", "part", "validation"),
    ]
