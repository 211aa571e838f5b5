"""Questions on real files: how many are answered rightly, and how fast beside transformers.

    DOKHAE_DATA=... python benchmarks/documents.py [QUESTIONS.jsonl ...] [--peer PYTHON]

Each line of a question file has a "document" in DOKHAE_DATA/documents, a "question" and its
"answers". A reply is right if it holds one of them and at most 25 characters more; with no
answers, "no answer" is right. PYTHON is an interpreter with transformers 5.2.0.
"""

import argparse
import json
import statistics
import time
from functools import cache
from pathlib import Path

from measure import data_folder, run

import dokhae

PAGE = "kowiki_lg_electronics.html"
ASKED = [
    "LG전자의 전신은 무엇인가?",
    "첫 해외 생산공장은 어디에 세워졌나?",
    "LG전자의 주가는 얼마인가?",
]
# The checkpoint has no trained answer head, which changes its answers and not its speed.
PEER = """
import sys, time
from transformers import pipeline
ask = pipeline("question-answering", "google-bert/bert-base-multilingual-cased", device="cpu")
ask(question="무엇?", context="준비 운동")
began = time.perf_counter()
for question in sys.argv[2:]:
    ask(question=question, context=sys.argv[1])
print((time.perf_counter() - began) / len(sys.argv[2:]))
"""


def accuracy(reader, file):
    rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    read = cache(lambda name: dokhae.read_document(data_folder() / "documents" / name))
    found = reader.ask_many([(row["question"], read(row["document"])) for row in rows])
    right, sure = 0, []
    for row, answers in zip(rows, found, strict=True):
        reply = answers[0].text if answers else ""
        holds = any(a in reply and len(reply) <= len(a) + 25 for a in row["answers"])
        sure += [holds] * (bool(answers) and answers[0].score >= 0.9)
        if holds or not (reply or row["answers"]):
            right += 1
        else:
            print(f"  {row['question']}  {reply or '(no answer)'}  {reply and answers[0].score}")
    print(f"{file.name}: {right} of {len(rows)} right, {right / len(rows):.1%}")
    print(f"  with a confidence of 0.9 or more: {sum(sure)} of {len(sure)} right")


def timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - began


def page_speed(reader, peer):
    path = data_folder() / "documents" / PAGE

    def from_the_file(question):
        reader.ask(question, ["다른 글", "또 다른 글"])  # so that the page's index is not kept
        return timed(lambda: reader.ask(question, dokhae.read_document(path)))

    ours = statistics.mean(statistics.median(map(from_the_file, [q] * 5)) for q in ASKED)
    print(f"{PAGE}, parsed, indexed and asked: {ours:.3f} s a question")
    if peer:
        # The pipeline gets the text already parsed and without menus, which is to its advantage.
        theirs = float(run(peer, "-c", PEER, dokhae.read_document(path).text, *ASKED).out)
        print(f"transformers pipeline on its text: {theirs:.2f} s, {theirs / ours:.0f}x as long")


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("questions", type=Path, nargs="*")
    parser.add_argument("--peer")
    arguments = parser.parse_args()
    reader = dokhae.Reader()
    for file in [Path(__file__).with_name("documents_tuning.jsonl"), *arguments.questions]:
        accuracy(reader, file)
    for path in sorted((data_folder() / "documents").iterdir()):
        if path.stat().st_size > 40_000:
            seconds = min(timed(dokhae.read_document, path) for _ in range(2))
            print(f"{path.name:42} {path.stat().st_size / 1e3:6.0f} kB {1e3 * seconds:5.0f} ms")
    page_speed(reader, arguments.peer)


if __name__ == "__main__":
    main()
