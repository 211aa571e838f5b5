import json
from pathlib import Path

import numpy as np
import pytest

import dokhae
from dokhae.reading.settings import BUILT_IN, Settings
from dokhae.reading.tuning import best_threshold, fit, tune

CONTEXT = "훈민정음은 세종이 만들었다."


@pytest.fixture
def dataset(tmp_path):
    """The reader answers all of these, but the labels want only the first kind answered."""
    rows = [{"question": "훈민정음은 누가 만들었나?", "context": CONTEXT, "answer": "세종"}] * 3
    rows += [{"question": "누가 만들었나?", "context": CONTEXT, "answer": ""}] * 3
    (tmp_path / "dev.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "dev.jsonl"


def test_the_best_threshold_is_that_of_brute_force():
    random = np.random.default_rng(0)
    for _ in range(50):
        margins = np.append(random.integers(-6, 6, 20), [np.inf, -np.inf])
        gains = random.uniform(-1, 1, 22)
        most = max(gains[margins > t].sum() for t in range(-7, 7))
        assert gains[margins > best_threshold(margins, gains, 0.0)].sum() == pytest.approx(most)


def test_it_lies_between_margins_and_moves_only_for_a_gain():
    assert best_threshold(np.array([2.0, 6.0]), np.array([-1.0, 1.0]), 0.0) == 4
    assert best_threshold(np.array([-2.0, 6.0]), np.array([-1.0, 1.0]), 0.0) == 0


def test_noise_shows_no_cross_validated_gain():
    random, gains = np.random.default_rng(0), []
    for _ in range(40):
        right = random.integers(0, 2, 50).astype(float)
        gains.append(fit(random.normal(size=50), right, 1 - right, np.arange(50) % 5, 0.0).gain)
    assert abs(np.mean(gains)) < 3  # scored on the questions that it was fitted to, it is near 8


def test_a_copy_of_the_built_in_reader_keeps_the_threshold(cli, dataset, tmp_path):
    before, folder = (BUILT_IN / "dokhae.json").read_bytes(), tmp_path / "tuned"
    result = json.loads(cli("tune", dataset, "-o", folder, "--json").out)
    assert Settings.load(folder).threshold == result["threshold"]
    assert dokhae.evaluate(dataset, model=folder).f1 == result["f1"] > result["f1_before"]
    assert (BUILT_IN / "dokhae.json").read_bytes() == before
    assert tune(dataset, folder, model=folder).threshold_before == result["threshold"]
    assert tune(dataset, folder).threshold == result["threshold"]  # over the earlier copy


def test_a_checkpoint_is_copied_and_left_as_it_was(dataset, tiny_checkpoint, tmp_path):
    model = tiny_checkpoint()
    names = sorted(model.iterdir())
    result = tune(dataset, tmp_path / "tuned", model=model)
    assert dokhae.Reader(tmp_path / "tuned")._threshold == result.threshold != 0
    assert sorted(model.iterdir()) == names
    with pytest.raises(dokhae.InputError, match="not ours"):
        tune(dataset, model, model=model)


def test_refusals(dataset, tmp_path, monkeypatch):
    with pytest.raises(dokhae.InputError, match="questions without"):
        tune(dataset, tmp_path / "tuned", limit=3)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    for inside in (Path(dokhae.__file__).parent / "cli", tmp_path / "hub" / "tuned"):
        with pytest.raises(dokhae.InputError, match="in the package or a cache"):
            tune(dataset, inside)
    Settings("token", True).save(trained := tmp_path / "trained")
    (trained / "model.safetensors").write_text("weights")
    with pytest.raises(dokhae.InputError, match="holds another model"):
        tune(dataset, trained)
