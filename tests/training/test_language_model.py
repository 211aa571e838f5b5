import copy
import math
import random

import numpy as np
import pytest
import torch

from dokhae import InputError
from dokhae.recurrent import LanguageModel
from dokhae.recurrent.network import Network, Shape
from dokhae.recurrent.streams import Streams, perplexity
from dokhae.tokenization import train_tokenizer
from dokhae.training import language_model
from dokhae.training.language_model import LanguageModelTask, train_rnn
from dokhae.training.schedule import Schedule

CPU = torch.device("cpu")
CELLS = ["rnn", "lstm", "gru"]
SMALL = {"embedding_size": 8, "hidden_size": 24, "batch_size": 4, "chunk": 16}
IDS = np.arange(13, dtype=np.int32)  # each token once, so its embedding's gradient is its step's


def make_task(cell, chunk):
    torch.manual_seed(0)
    network = Network(Shape(cell, 4, 5, layers=2), len(IDS)).double()
    tokenizer = train_tokenizer(texts=["가"], kind="char")
    return network, LanguageModelTask(network, tokenizer, IDS, IDS, chunk, 1)


def full_bptt(network):
    """Each step's loss over the whole sequence, from PyTorch's own modules."""
    ids = torch.tensor(IDS).long()
    outputs, _ = network.recurrence.cells(network.embedding(ids[:-1]))
    return torch.nn.functional.cross_entropy(network.output(outputs), ids[1:], reduction="none")


@pytest.mark.parametrize("cell", CELLS)
def test_one_chunk_has_the_gradients_of_full_bptt(cell):
    network, task = make_task(cell, chunk=12)
    reference = copy.deepcopy(network)
    full_bptt(reference).mean().backward()
    [batch] = task.batches(0)
    task.loss(task.model, batch, CPU).backward()
    for ours, theirs in zip(network.parameters(), reference.parameters(), strict=True):
        torch.testing.assert_close(ours.grad, theirs.grad)


@pytest.mark.parametrize("cell", CELLS)
def test_the_state_crosses_a_chunks_edge_and_no_gradient_does(cell):
    network, task = make_task(cell, chunk=5)
    whole = full_bptt(network)
    [across] = torch.autograd.grad(whole[5:10].mean(), network.embedding.weight)
    assert across[4].any()
    for epoch in range(2):  # each starts from a zero state
        for start in task.batches(epoch):
            network.zero_grad()
            loss = task.loss(task.model, start, CPU)
            torch.testing.assert_close(loss, whole[start : start + 5].mean())
            loss.backward()
            reached = network.embedding.weight.grad.any(1).nonzero().flatten().tolist()
            assert reached == list(range(start, min(start + 5, 12)))


def test_streams_share_their_edges():
    chunk = Streams(np.arange(11, dtype=np.int32), 3).chunk(0, 99, CPU)
    assert chunk.T.tolist() == [[0, 1, 2, 3], [3, 4, 5, 6], [6, 7, 8, 9]]


def test_perplexity_is_the_exponent_of_the_mean_loss(monkeypatch):
    monkeypatch.setattr("dokhae.recurrent.streams._SCORING_CHUNK", 5)
    network, _ = make_task("lstm", 5)
    assert perplexity(network, IDS) == pytest.approx(full_bptt(network).mean().exp().item())


@pytest.fixture
def corpus(tmp_path):
    """The last letter of a line follows from the first, which a bigram cannot see."""
    lines = random.Random(0).choices(["가는 길로", "나는 길을"], k=1500)
    (path := tmp_path / "corpus.txt").write_text("\n".join(lines), "utf-8")
    return path


@pytest.mark.parametrize("cell", CELLS)
def test_learns_what_a_bigram_cannot(corpus, tmp_path, cell):
    model = train_rnn(corpus, tmp_path / "m", cell=cell, learning_rate=0.02, epochs=5, **SMALL)
    # Six tokens a line: one coin toss for a perfect model, two for a bigram.
    assert model.history[-1]["perplexity"] == pytest.approx(2 ** (1 / 6), abs=0.03)
    loaded = LanguageModel.load(tmp_path / "m")
    assert loaded.history == model.history
    assert loaded.perplexity(corpus) == pytest.approx(2 ** (1 / 6), abs=0.03)
    assert loaded.sample("가는 길로\n나는", length=4, temperature=0) == "가는 길로\n나는 길을\n"
    assert loaded.sample("나는 길을\n가", length=4, top_k=1) == "나는 길을\n가는 길로"
    assert loaded.sample("뷁 가", length=3).startswith("뷁 가")
    text = loaded.sample(length=600, seed=1)
    assert text == loaded.sample(length=600, seed=1) != loaded.sample(length=600, seed=2)
    assert 35 < text.count("가") < 65


def test_a_resumed_run_equals_an_unbroken_one(corpus, tmp_path, monkeypatch):
    options = SMALL | {"dropout": 0.2, "chunk": 200}
    whole = train_rnn(corpus, tmp_path / "whole", **options)
    loss = LanguageModelTask.loss

    def interrupted(self, model, batch, device):
        if batch == 1000:
            raise KeyboardInterrupt
        return loss(self, model, batch, device)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(LanguageModelTask, "loss", interrupted)
        patch.setattr(
            language_model, "Schedule", lambda *a, **k: Schedule(*a, **k, checkpoint_seconds=0)
        )
        train_rnn(corpus, tmp_path / "m", **options)
    with pytest.raises(InputError, match="--resume"):
        LanguageModel.load(tmp_path / "m")
    with pytest.raises(InputError, match="chunk 200, not 16"):
        train_rnn(corpus, tmp_path / "m", resume=True, **options | {"chunk": 16})
    resumed = train_rnn(corpus, tmp_path / "m", resume=True, **options)
    torch.testing.assert_close(resumed.network.state_dict(), whole.network.state_dict())


def test_a_named_tokenizer_and_validation_text(corpus, tmp_path):
    train_tokenizer(corpus, tokenizer := tmp_path / "t.json", kind="word")
    (held := tmp_path / "held.txt").write_text("가는 길을\n", "utf-8")
    model = train_rnn(corpus, tmp_path / "m", tokenizer=tokenizer, validation=held, **SMALL)
    assert model.history[-1]["perplexity"] == pytest.approx(model.perplexity(held), rel=1e-4)
    assert model.sample("가는", length=1, temperature=0) == "가는 길로"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cell": "mamba"}, "give rnn, lstm or gru"),
        ({"chunk": 0}, "chunk is 0"),
        ({"dropout": 1}, "dropout is 1"),
        ({"clip": math.nan}, "clip is nan"),
        ({"hidden_size": 10**6}, "too large"),
        ({"batch_size": 10**6}, "lower batch_size"),
    ],
)
def test_refusals(corpus, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        train_rnn(corpus, tmp_path / "m", **options)
