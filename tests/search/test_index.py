import json
import os
import shutil
import subprocess
import sys

import pytest
from filelock import FileLock

from dokhae import Index, InputError
from dokhae.documents import files, read_documents
from dokhae.search import collection
from dokhae.search import index as index_module
from dokhae.search.collection import Collection

FACTS = {"a.txt": "사과는 빨갛다.", "b.md": "# 바나나\n\n노랗다.", "c.csv": "과일,색\n포도,보라"}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "docs").mkdir()
    for name, text in FACTS.items():
        (tmp_path / "docs" / name).write_text(text, "utf-8")
    return tmp_path / "docs"


@pytest.fixture
def output(tmp_path):
    return tmp_path / "index"


@pytest.fixture(params=[10, 3_000_000], ids=["many shards", "one shard"])
def shard_size(request, monkeypatch):
    monkeypatch.setattr(collection, "PART_CHARACTERS", request.param)


def found(index, question="사과 바나나 포도"):
    return {hit.passage: pytest.approx(hit.score) for hit in index.search(question, 9).hits}


def best(index, question):
    return index.search(question, 1).hits[0].passage.text


def test_an_update_reads_only_what_changed(folder, output, shard_size, monkeypatch):
    (folder / "long.txt").write_text("참외는 달다. " * 200, "utf-8")
    assert found(Index.build(folder, output)) == found(Collection(read_documents(folder)))
    (folder / "a.txt").write_text("사과는 푸르다.", "utf-8")
    (folder / "b.md").unlink()
    (folder / "long.txt").touch()
    (folder / "d.txt").write_text("수박은 크다.", "utf-8")
    expected = found(Collection(read_documents(folder)))
    read, original = [], files.read_document
    monkeypatch.setattr(files, "read_document", lambda path: read.append(path) or original(path))
    assert found(Index.build([folder], output)) == expected
    assert read == [str(folder / "a.txt"), str(folder / "d.txt")]
    names = json.loads((output / "dokhae.json").read_bytes())["shards"]
    assert {shard.name for shard in output.glob("*.shard")} == set(names)


@pytest.mark.parametrize("check_all", [0, 500])
def test_nothing_stale_is_found(folder, output, caplog, monkeypatch, check_all):
    monkeypatch.setattr(index_module, "_CHECK_ALL", check_all)
    index = Index.build(folder, output)
    for colour in ("푸르다", "노랗다"):
        before = (folder / "a.txt").stat()
        (folder / "a.txt").write_text(f"사과는 {colour}.", "utf-8")
        os.utime(folder / "a.txt", ns=(before.st_atime_ns, before.st_mtime_ns))
        assert colour in best(index, "사과")
    (folder / "c.csv").unlink()
    assert "포도" not in best(index, "포도")
    assert "a.txt: has changed" in caplog.text
    assert "c.csv: is gone" in caplog.text


def test_an_index_far_out_of_date_is_refused(folder, output, monkeypatch):
    monkeypatch.setattr(index_module, "_MOST_CHANGED", 2)
    index = Index.build(folder, output)
    shutil.rmtree(folder)
    with pytest.raises(InputError, match="run dokhae index again"):
        index.search("사과", 1)


KILLED = """
import os, sys
from dokhae import Index
left = int(sys.argv[3])
def die(event, arguments):
    global left
    if event in ("os.rename", "os.remove") and (left := left - 1) == 0:
        os._exit(9)
sys.addaudithook(die)
Index.build(sys.argv[1], sys.argv[2])
"""


def test_killed_at_each_step_it_leaves_a_whole_index(folder, output):
    Index.build(folder, output)
    for step in range(1, 20):
        (folder / f"new{step}.txt").write_text("수박은 크다.", "utf-8")
        status = subprocess.run(
            [sys.executable, "-c", KILLED, folder, output, str(step)]
        ).returncode
        assert "빨갛다" in best(Index.open(output), "사과")
        if status == 0:
            break
    assert 3 < step < 19
    assert "수박" in best(Index.open(output), "수박")
    assert len([file for file in output.iterdir() if file.name != ".lock"]) == 2


def test_a_damaged_index_is_refused_then_rebuilt(folder, output):
    Index.build(folder, output)
    (shard,) = output.glob("*.shard")
    shard.write_bytes(shard.read_bytes()[:-20])
    with pytest.raises(InputError, match="damaged"):
        Index.open(output)
    assert "빨갛다" in best(Index.build(folder, output), "사과")


def test_refusals(cli, folder, output, tmp_path):
    assert "not ours" in cli("index", folder, "-o", folder).err
    assert cli("index", tmp_path / "missing", "-o", output).status == 2
    assert "3 files read" in cli("index", folder, "-o", output).err
    with FileLock(output / ".lock"):
        assert "another process" in cli("index", folder, "-o", output).err
    (output / "dokhae.json").write_text('{"kind": "index", "format": 2}')
    with pytest.raises(InputError, match="upgrade"):
        Index.open(output)


def test_a_wrong_path_does_not_empty_the_index(cli, folder, output, tmp_path):
    Index.build(folder, output)
    (tmp_path / "empty").mkdir()
    assert cli("index", tmp_path / "empty", "-o", output).status == 2
    assert "빨갛다" in best(Index.open(output), "사과")


def test_an_index_inside_its_folder_and_a_bad_file(cli, folder):
    (folder / "bad.pdf").write_bytes(b"%PDF-1.4")
    cli("index", folder, "-o", folder / "index")
    result = cli("index", folder, "-o", folder / "index")
    assert result.status == 0
    assert "bad.pdf: is truncated" in result.err
    assert "0 files read, 3 unchanged, 0 removed, 1 unreadable" in result.err
