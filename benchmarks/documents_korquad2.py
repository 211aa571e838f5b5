"""Time and memory of KorQuAD 2 as the set grows, on copies of its sample pages in a zip file.

DOKHAE_DATA=... python benchmarks/documents_korquad2.py
"""

import json
import sys
import tempfile
import zipfile
from pathlib import Path

from measure import DOKHAE, data_folder, run

PREPARE = """
import sys, dokhae
from dokhae.training.examples import split_examples
split_examples([dokhae.load_dataset(sys.argv[1])], None, 0.1, 0)
"""


def write_set(path, copies):
    files = sorted((data_folder() / "korquad2").glob("*.json"))
    pages = [page for file in files for page in json.loads(file.read_bytes())["data"]]
    data = [
        {**page, "qas": [{**q, "id": f"{q['id']}-{n}"} for q in page["qas"]]}
        for n in range(copies)
        for page in pages
    ]
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("set.json", json.dumps({"data": data}))
        return sum(len(page["qas"]) for page in data), archive.getinfo("set.json").file_size


with tempfile.TemporaryDirectory() as scratch:
    for copies in (20, 200):
        questions, size = write_set(Path(scratch, "set.zip"), copies)
        for name, command in (
            ("eval", (DOKHAE, "eval")),
            ("choosing training passages", (sys.executable, "-c", PREPARE)),
        ):
            done = run(*command, Path(scratch, "set.zip"))
            print(f"{questions} questions, {size / 1e6:.0f} MB, {name}: ", end="")
            print(f"{done.seconds:.1f} s, {done.peak_mb:.0f} MB")
