import bz2
import gzip
import json
import lzma
import tracemalloc
import unicodedata

import pytest

from dokhae import InputError
from dokhae.text import corpus
from dokhae.text.corpus import corpus_files, read_corpus

TEXTS = ["훈민정음은 세종이 만들었다.", "Seoul is large.", "부산은 항구 도시다."]
PLAIN = "\n".join(TEXTS) + "\n"
RECORDS = "".join(json.dumps({"id": 1, "text": t}, ensure_ascii=False) + "\n" for t in TEXTS)


def read(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    return list(read_corpus(tmp_path / name))


@pytest.mark.parametrize(("suffix", "content"), [(".txt", PLAIN), (".JSONL", RECORDS)])
@pytest.mark.parametrize("block", [64, 1 << 20])
@pytest.mark.parametrize(
    ("packing", "save"),
    [
        ("", lambda text: text.encode()),
        ("", lambda text: text.encode("utf-8-sig")),
        ("", lambda text: text.encode("utf-16")),
        ("", lambda text: ("\ufeff" + text).encode("utf-16-be")),
        ("", lambda text: text.encode("cp949")),
        ("", lambda text: text.replace("\n", "\r\n \r\n").encode()),
        ("", lambda text: text.replace("\n", "\r").encode()),
        ("", lambda text: text.rstrip().encode()),
        ("", lambda text: unicodedata.normalize("NFD", text).encode()),
        (".gz", lambda text: gzip.compress(text.encode())),
        (".bz2", lambda text: bz2.compress(text.encode("cp949"))),
        (".xz", lambda text: lzma.compress(text.encode("utf-16"))),
    ],
)
def test_every_way_of_saving_reads_alike(
    tmp_path, monkeypatch, suffix, content, block, packing, save
):
    monkeypatch.setattr(corpus, "BLOCK_BYTES", block)
    texts = read(tmp_path, f"a{suffix}{packing}", save(content * 5))
    assert " ".join(texts).split() == (PLAIN * 5).split()
    if block > 64 or suffix != ".txt":
        assert texts == TEXTS * 5


def test_records_keep_their_line_breaks_and_lose_half_emoji(tmp_path):
    content = '{"text": "가\\n나\u2028다"}\n"라\\ud83d"\n{"Text": "마"}\n'.encode()
    assert read(tmp_path, "wiki_00", content) == ["가\n나\u2028다", "라\ufffd", "마"]


def test_one_huge_line_is_read_in_bounded_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(corpus, "BLOCK_BYTES", 1 << 14)
    (tmp_path / "a.txt").write_bytes("서울 부산 ".encode() * 300_000)
    tracemalloc.start()
    found = sum(text.split().count("부산") for text in read_corpus(tmp_path / "a.txt"))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert found == 300_000
    assert peak < (tmp_path / "a.txt").stat().st_size / 2


def test_a_folder_gives_its_text_files_in_order(tmp_path, caplog):
    for name in ["b.txt", "a/c.jsonl.gz", "a/d.json.gz", ".git/e", "tokenizer.json", "f.pdf"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [file.name for file in corpus_files([tmp_path])] == ["c.jsonl.gz", "d.json.gz", "b.txt"]
    assert "skipped 2" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b" \n\n", "holds no text"),
        ("a.txt", b"\x89PNG\0\0\xff\xff", "is not UTF-8"),
        ("a.txt", "가나".encode("utf-16")[:-1], "broken UTF-16"),
        ("a.txt.gz", gzip.compress(PLAIN.encode())[:-9], "cannot read"),
        ("a.txt.xz", b"plain", "cannot read"),
        ("a.jsonl", b'{"text": "a"}\n\n{"text"\n', "line 3 is not JSON"),
        ("a.jsonl", b"[" * 100_000, "line 1 is not JSON"),
        ("a.jsonl", b'{"body": "a"}\n', 'line 1 has no "text"'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=f"{name}: .*{message}"):
        read(tmp_path, name, content)


def test_missing_empty_and_endless_inputs_are_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="does not exist"):
        corpus_files([tmp_path / "none.txt"])
    with pytest.raises(InputError, match="holds no"):
        corpus_files(tmp_path)
    monkeypatch.setattr(corpus, "MAX_RECORD_BYTES", 100)
    with pytest.raises(InputError, match="has a line over"):
        read(tmp_path, "a.txt", b"a" * 200)
