"""`dokhae serve` on loopback, beside `predict` and `Reader.ask` on the same questions.

    python benchmarks/serve.py [--questions 300] [--rounds 2] [--clients 16] [--short]

docs/server.md gives the results.
"""

import argparse
import json
import random
import re
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from http.client import HTTPConnection

import numpy as np
import psutil
from measure import DOKHAE, data_folder

import dokhae
from dokhae.reading.asking import as_json_object
from dokhae.text.sentences import sentence_around


def post(connection, body):
    """Return the seconds that one request took, and its reply if the status was 200."""
    began = time.perf_counter()
    connection.request("POST", "/ask", body, {"Content-Type": "application/json"})
    response = connection.getresponse()
    reply = response.read()
    return time.perf_counter() - began, reply if response.status == 200 else b"null"


def load(port, bodies, clients):
    """Send each body once, from clients that each keep a connection and never pause."""
    results, jobs = [None] * len(bodies), enumerate(bodies)

    def client(_):
        connection = HTTPConnection("127.0.0.1", port, timeout=30)
        for n, body in jobs:
            results[n] = post(connection, body)
        connection.close()

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return results


def one_client(port, reader, pairs, bodies):
    connection = HTTPConnection("127.0.0.1", port, timeout=30)
    direct, served = [], []
    for pair, body in zip(pairs, bodies, strict=True):
        direct.append(seconds(reader.ask, *pair)[0])
        served.append(post(connection, body)[0])
    direct, served = 1000 * np.array([direct, served])
    print(
        f"1 client, {len(pairs)} questions: median {np.median(direct):.1f} ms in Python, "
        f"{np.median(served):.1f} ms over HTTP; added, median {np.median(served - direct):.1f} ms"
        f" and mean {np.mean(served - direct):.1f} ms"
    )


def seconds(function, *arguments, **keywords):
    began = time.perf_counter()
    result = function(*arguments, **keywords)
    return time.perf_counter() - began, result


def shorten(example):
    at = max(example.context.find(example.answers[0]), 0)
    start, end = sentence_around(example.context, at, at + 1)
    return replace(example, context=example.context[start:end])


def measure(server, port, options):
    dataset = dokhae.load_dataset(data_folder() / "korquad1" / "dev_half.json")
    chosen = sorted(random.Random(0).sample(range(len(dataset.examples)), options.questions))
    examples = [dataset.examples[n] for n in chosen]
    dataset = replace(dataset, examples=list(map(shorten, examples)) if options.short else examples)
    pairs = [(example.question, example.context) for example in dataset.examples]
    bodies = [json.dumps({"question": q, "context": c}).encode() for q, c in pairs]
    reader = dokhae.Reader()
    expected = [
        {"question": question, "answers": list(map(as_json_object, answers))}
        for (question, _), answers in zip(pairs, reader.ask_many(pairs), strict=True)
    ]

    # `predict` gets its model and dataset ready loaded, and is timed before, amid and after.
    predicting, serving, latencies, memory, wrong = [], [], [], [], 0
    for number in range(options.rounds):
        if number in (0, options.rounds // 2):
            predicting.append(seconds(dokhae.predict, dataset, model=reader)[0])
        took, results = seconds(load, port, bodies, options.clients)
        serving.append(took)
        latencies += [1000 * each for each, _ in results]
        wrong += sum(json.loads(r) != e for (_, r), e in zip(results, expected, strict=True))
        memory.append(round(psutil.Process(server.pid).memory_info().rss / 1e6))
    predicting.append(seconds(dokhae.predict, dataset, model=reader)[0])

    theirs, ours = len(pairs) / np.mean(predicting), len(pairs) / np.mean(serving)
    median, p99 = np.percentile(latencies, [50, 99])
    print(f"predict: {theirs:.1f} questions a second")
    print(f"{options.clients} clients: {ours:.1f} a second, {ours / theirs:.0%} of predict")
    print(f"latency: median {median:.0f} ms, p99 {p99:.0f} ms ({p99 / median:.2f}x)")
    print(f"wrong or failed: {wrong} of {len(latencies):,}")
    print(f"server's memory after each {len(pairs):,} requests, MB: {memory}")
    one_client(port, reader, pairs[::4], bodies[::4])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--questions", type=int, default=300)
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--short", action="store_true", help="ask each answer's sentence only")
    options = parser.parse_args()
    command = [DOKHAE, "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            port = re.search(r"127\.0\.0\.1:(\d+)", server.stderr.readline())[1]
            measure(server, int(port), options)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
