import json

import pytest


@pytest.fixture
def vectors(tmp_path):
    rows = ["남자 1 0 0", "여자 1 1 0", "왕 0 0 1", "여왕 0 1 2", "大韓 -1 0 0", "$\\x$\x1b 0 -1 0"]
    (path := tmp_path / "v.txt").write_text("\n".join(["6 3", *rows]), "utf-8")
    return path


def test_train(cli, tmp_path):
    (corpus := tmp_path / "a.txt").write_text("서울 부산 대구\n" * 200, "utf-8")
    options = ["--method", "cbow", "--dim", 3, "--epochs", 2, "--window", 2, "--negative", 2]
    done = cli("vectors", "train", corpus, "-o", tmp_path / "v.txt", *options, "--sample", 0)
    assert (done.status, done.out) == (0, "")
    assert "epoch 2/2: loss" in done.err
    assert (tmp_path / "v.txt").read_text("utf-8").startswith("3 3\n서울 ")


def test_similar_and_analogy(cli, vectors):
    assert cli("vectors", "similar", vectors, "남자", "--top-k", 1).out == "여자\t0.7071\n"
    assert "\x1b" not in cli("vectors", "similar", vectors, "남자").out
    done = cli("vectors", "analogy", vectors, "남자", "여자", "왕", "--json")
    assert json.loads(done.out)["neighbors"][0]["word"] == "여왕"
    assert cli("vectors", "similar", vectors, "없음").status == 2


def test_eval(cli, vectors, tmp_path):
    (path := tmp_path / "q.txt").write_text("남자 여자 왕 여왕\n남자 여자 아들 딸\n", "utf-8")
    assert "accuracy 1.0000, coverage 50.0% (1 of 2)" in cli("vectors", "eval", vectors, path).out
    [score] = json.loads(cli("vectors", "eval", vectors, path, "--json").out)["scores"]
    assert (score["value"], score["coverage"]) == (1, 0.5)


@pytest.mark.filterwarnings("error:Glyph")
def test_plot_has_a_glyph_for_every_hangul_label(cli, vectors, tmp_path):
    words = ["남자", "왕", "$\\x$\x1b"]
    assert cli("vectors", "plot", vectors, *words, "-o", tmp_path / "p.svg").status == 0
    assert "NanumGothic" in (tmp_path / "p.svg").read_text("utf-8")
    done = cli("vectors", "plot", vectors, "왕", "--neighbors", 1, "-o", tmp_path / "p.png")
    assert done.status == 0
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


def test_plot_refusals(cli, vectors, tmp_path):
    assert "two words" in cli("vectors", "plot", vectors, "왕", "-o", tmp_path / "p.png").err
    assert "end it in .png" in cli("vectors", "plot", vectors, "-o", vectors).err
