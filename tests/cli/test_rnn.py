import json

import pytest


@pytest.mark.parametrize("cell", ["rnn", "gru"])
def test_train_sample_and_analyse(cli, tmp_path, cell):
    (corpus := tmp_path / "a.txt").write_text("가나다라\n" * 900, "utf-8")
    model, plot = tmp_path / "m", tmp_path / "g.png"
    options = ["--cell", cell, "--hidden-size", 16, "--layers", 2, "--batch-size", 2, "--epochs", 2]
    done = cli("rnn", "train", corpus, "-o", model, *options)
    assert done.out.startswith("validation perplexity 1.")
    assert cli("rnn", "sample", model, "가", "--length", 3, "--temperature", 0).out == "가나다라\n"

    for source in ([], ["--corpus", corpus, "--layer", 1]):
        report = json.loads(cli("rnn", "gradients", model, "--lags", 20, "-o", plot, *source).out)
        assert len(report["measured"]) == 21
        assert (report["spectrum"] is None) == (cell == "gru")
        assert plot.read_bytes().startswith(b"\x89PNG")
    assert "the model has 2" in cli("rnn", "gradients", model, "--layer", 3).err

    (model / "model.safetensors").write_bytes(b"cut")
    assert "is damaged" in cli("rnn", "sample", model).err


def test_a_random_model(cli):
    done = cli("rnn", "gradients", "--spectral-radius", 0.5, "--hidden-size", 4, "--eigenvectors")
    report = json.loads(done.out)
    assert report["verdict"] == "vanishes"
    assert report["spectrum"]["spectral_radius"] == pytest.approx(0.5)
    assert len(report["spectrum"]["eigenvalues"]) == len(report["spectrum"]["eigenvectors"]) == 4


def test_someone_elses_folder_is_left_alone(cli, tmp_path):
    (corpus := tmp_path / "a.txt").write_text("가나다라\n" * 90, "utf-8")
    assert cli("rnn", "train", corpus, "-o", tmp_path).status == 2
    assert list(tmp_path.iterdir()) == [corpus]
