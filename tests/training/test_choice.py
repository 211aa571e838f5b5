import json
import random

import pytest

import dokhae


def write(file, count, seed):
    """The right choice is the city, among two or three; only training can teach that."""
    rng, lines = random.Random(seed), []
    for _ in range(count):
        choices = [
            city := rng.choice(["서울", "부산"]),
            *rng.sample("0123456789", rng.choice([1, 2])),
        ]
        rng.shuffle(choices)
        context = " ".join(rng.choices("abcdef", k=4))
        lines.append({"question": "어디?", "context": context, "choices": choices, "answer": city})
    file.write_text("\n".join(map(json.dumps, lines)))
    return file


def test_a_choice_head_learns_and_reads_through_onnx(cli, tiny_checkpoint, tmp_path):
    encoder = tiny_checkpoint(auto="AutoModelForMaskedLM", initializer_range=0.02)
    held_out, model = write(tmp_path / "dev.jsonl", 20, 1), tmp_path / "model"
    history = dokhae.train(
        write(tmp_path / "train.jsonl", 96, 0),
        model,
        task="choice",
        model=encoder,
        validation=held_out,
        epochs=4,
        learning_rate=3e-3,
    )
    assert history[-1]["exact_match"] == 100
    assert json.loads(cli("eval", held_out, "--model", model, "--json").out)["exact_match"] == 100

    reader = dokhae.Reader(model)
    for context in ("", "a b " * 200):  # none, and more than a window
        answers = reader.ask("어디?", context, choices=["7", "부산"])
        assert sum(answer.score for answer in answers) == pytest.approx(1, abs=1e-3)
    with pytest.raises(dokhae.InputError, match="give it choices"):
        reader.ask("어디?", "서울에서 산다.")
