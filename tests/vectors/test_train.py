import math
import random
import unicodedata

import numpy as np
import pytest

from dokhae import InputError
from dokhae.tokenization import train_tokenizer
from dokhae.vectors import WordVectors, train, train_vectors

TOPICS = ["서울 부산 대구 광주 인천 대전".split(), "사과 포도 수박 참외 딸기 자두".split()]  # noqa: SIM905


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    choose = random.Random(0).choices
    path = tmp_path_factory.mktemp("corpus") / "topics.txt"
    path.write_text("\n".join(" ".join(choose(TOPICS[i % 2], k=8)) for i in range(4000)), "utf-8")
    return path


@pytest.mark.parametrize("objective", ["negative", "softmax"])
@pytest.mark.parametrize(
    ("method", "context"), [("skipgram", "mean"), ("cbow", "mean"), ("cbow", "sum")]
)
def test_learns_which_words_belong_together(corpus, method, context, objective):
    vectors = train_vectors(
        corpus, method=method, context=context, objective=objective, dim=10, sample=0, threads=2
    )
    for topic in TOPICS:
        assert {n.word for n in vectors.similar(topic[0], 5)} == set(topic[1:])
    assert len(vectors.losses) == 5
    if objective == "softmax":  # a word is one of six, whatever its neighbours
        assert vectors.losses[-1] == pytest.approx(math.log(6), abs=0.03)


def test_loss_is_per_pair(corpus):
    # Output vectors start at zero, so each term costs log 2; 1 negative in 12 is the true word.
    [loss] = train_vectors(corpus, epochs=1, learning_rate=1e-9, sample=0).losses
    assert loss == pytest.approx((1 + 5 * 11 / 12) * math.log(2), abs=0.01)


def test_one_seed_and_one_thread_repeat(corpus):
    first, again, other = (train_vectors(corpus, threads=1, seed=s).matrix for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_the_tail_of_a_long_line_is_trained(tmp_path):
    filler = " ".join(f"w{i}" for i in range(10_000))
    (path := tmp_path / "line.txt").write_text(filler + " 서울 부산" * 50, "utf-8")
    trained, idle = (
        train_vectors(path, min_count=1, threads=1, learning_rate=rate) for rate in (0.025, 1e-12)
    )
    assert np.linalg.norm(trained["서울"] - idle["서울"]) > np.linalg.norm(idle["서울"])


def test_a_wide_window_stays_stable(tmp_path):
    words = random.Random(0).choices(TOPICS[0] + TOPICS[1], k=3000)
    (path := tmp_path / "line.txt").write_text(" ".join(words), "utf-8")
    assert train_vectors(path, window=200, sample=0).losses[-1] < 6 * math.log(2)


@pytest.mark.parametrize(("encoding", "form"), [("cp949", "NFC"), ("utf-16", "NFD")])
def test_other_savings_give_the_same_vectors(corpus, tmp_path, encoding, form):
    text = unicodedata.normalize(form, corpus.read_text("utf-8"))
    (path := tmp_path / "other.txt").write_text(text, encoding, newline="\r\n")
    clean, other = (train_vectors(file, threads=1, epochs=1) for file in (corpus, path))
    assert clean.words == other.words
    assert np.array_equal(clean.matrix, other.matrix)


def test_sources_of_words(tmp_path):
    (path := tmp_path / "a.txt").write_text("서울에 KTX\n" * 9, "utf-8")
    train_tokenizer(path, tokenizer := tmp_path / "t.json", kind="char")

    def words(**options):
        return set(train_vectors(path, sample=0, **options).words)

    assert words() == {"서울에", "KTX"}
    assert words(lowercase=True) == {"서울에", "ktx"}
    assert words(morphemes=True) == {"서울", "에", "KTX"}
    assert words(tokenizer=tokenizer) >= set("서울에KTX")


def test_output_is_what_was_trained(corpus, tmp_path):
    vectors = train_vectors(corpus, tmp_path / "v.txt", epochs=1)
    assert np.array_equal(WordVectors.load(tmp_path / "v.txt").matrix, vectors.matrix)
    with pytest.raises(InputError, match="also an input"):
        train_vectors(corpus, corpus)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"dim": 0}, "dim is 0"),
        ({"dim": 10**6}, "at most"),
        ({"method": "glove"}, "give skipgram"),
        ({"context": "sum"}, "give skipgram"),
        ({"sample": -1}, "sample is -1"),
        ({"min_count": 10**6}, "lower min_count"),
        ({"learning_rate": 50, "sample": 0}, "diverged"),
        ({"morphemes": True, "tokenizer": "t.json"}, "choose one"),
    ],
)
def test_a_refused_run_keeps_the_old_output(corpus, tmp_path, options, message):
    (output := tmp_path / "v.txt").write_text("old")
    with pytest.raises(InputError, match=message):
        train_vectors(corpus, output, **options)
    assert output.read_text() == "old"


def test_softmax_refuses_a_large_vocabulary(corpus, monkeypatch):
    monkeypatch.setattr(train, "MAX_SOFTMAX_WORDS", 5)
    with pytest.raises(InputError, match="use negative sampling"):
        train_vectors(corpus, objective="softmax")


def test_one_word_a_line_is_refused(tmp_path):
    (path := tmp_path / "list.txt").write_text("서울\n부산\n" * 9, "utf-8")
    with pytest.raises(InputError, match="no line has two words"):
        train_vectors(path, sample=0)
