import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from dokhae import InputError
from dokhae.vectors import WordVectors

WORDS = ["서울", "Seoul", "3", "#", "😀"]
MATRIX = np.random.default_rng(0).normal(size=(5, 7)).astype(np.float32)
TEXT = "2 2\n서울 1 2.5\n부산 -3e-2 4\n"
FLOATS = st.floats(allow_nan=False, allow_infinity=False, width=32)


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "v.vec.gz", "v.bin.gz"])
def test_gensim_opens_ours_and_we_open_its(tmp_path, name):
    keyed = pytest.importorskip("gensim.models").KeyedVectors
    path, binary = tmp_path / name, ".bin" in name
    WordVectors(WORDS, MATRIX).save(path)
    theirs = keyed.load_word2vec_format(path, binary=binary)
    assert theirs.index_to_key == WORDS
    assert np.array_equal(theirs.vectors, MATRIX)
    theirs.save_word2vec_format(str(path), binary=binary)
    assert WordVectors.load(path).words == WORDS
    assert np.array_equal(WordVectors.load(path).matrix, MATRIX)
    assert np.array_equal(WordVectors.load(path, limit=2).matrix, MATRIX[:2])


@given(arrays(np.float32, st.tuples(st.just(5), st.integers(1, 4)), elements=FLOATS))
def test_every_float_survives(tmp_path_factory, matrix):
    for name in ("v.txt", "v.bin"):
        WordVectors(WORDS, matrix).save(path := tmp_path_factory.getbasetemp() / name)
        assert np.array_equal(WordVectors.load(path).matrix, matrix)


def test_a_binary_file_longer_than_the_buffer(tmp_path):
    matrix = np.random.default_rng(1).normal(size=(4000, 200)).astype(np.float32)
    WordVectors([f"w{i}" for i in range(4000)], matrix).save(tmp_path / "v.bin")
    (tmp_path / "v.bin").rename(tmp_path / "renamed.txt")
    assert np.array_equal(WordVectors.load(tmp_path / "renamed.txt").matrix, matrix)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("cp949"),
        TEXT.encode("utf-8-sig"),
        TEXT.replace("\n", " \r\n\r\n").encode(),
        TEXT.replace(" ", "\t").encode(),
        TEXT[4:].encode("utf-8-sig"),
        unicodedata.normalize("NFD", TEXT).encode(),
    ],
)
def test_text_as_people_save_it(tmp_path, data):
    (path := tmp_path / "v.txt").write_bytes(data)
    vectors = WordVectors.load(path)
    assert vectors.words == ["서울", "부산"]
    assert np.array_equal(vectors.matrix, np.float32([[1, 2.5], [-0.03, 4]]))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "does not start"),
        (TEXT.encode("utf-16"), "in UTF-8"),
        (b"some prose\n", "does not start"),
        (b"0 5\n", "one row a word"),
        (b"3 2\na 1 2\nb 3 4\n", "promises 3 words and 2 follow"),
        (b"2 2\na 1 2\nb 3\n", "word 2 is not followed by 2 numbers"),
        (b"1 3\na 1 2 3 4\n", "promises 3 numbers"),
        (b"1 2\na 1 nan\n", "NaN"),
        (b"999999999999 300\na \x00\x00", "and 0 follow"),
    ],
)
def test_damaged_files(tmp_path, data, message):
    (path := tmp_path / "v.txt").write_bytes(data)
    with pytest.raises(InputError, match=rf"v\.txt: .*{message}"):
        WordVectors.load(path)


def test_a_word_with_a_space_cannot_be_saved(tmp_path):
    with pytest.raises(InputError, match="white space"):
        WordVectors(["New York"], [[1]]).save(tmp_path / "v.txt")
