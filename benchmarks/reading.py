"""Reading, beside the transformers 5.2.0 question-answering pipeline.

    python benchmarks/reading.py --peer PEER_VENV/bin/python [korquad start distilbert scores]

docs/benchmarks.md gives the set-up and the results.
"""

import argparse
import json
import os
import random
import statistics
import tempfile
from dataclasses import replace
from pathlib import Path

from measure import DOKHAE, data_folder, run

import dokhae

# This one has no trained answer head, which changes its answers and not its speed.
MBERT = "google-bert/bert-base-multilingual-cased"
DISTILBERT = "distilbert/distilbert-base-cased-distilled-squad"
ELECTRA_SMALL = """
import sys, transformers
folder = sys.argv[1]
config = transformers.ElectraConfig(vocab_size=35000)  # by default 12 layers of width 256
transformers.ElectraForQuestionAnswering(config).save_pretrained(folder)
transformers.PreTrainedTokenizerFast(
    tokenizer_file=f"{folder}/tokenizer.json", cls_token="[CLS]", pad_token="[PAD]"
).save_pretrained(folder)
"""


def pipeline(peer, model, pairs):
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(pairs, file)
        file.flush()
        return run(peer, Path(__file__).with_name("peer_pipeline.py"), model, file.name)


def electra_small(peer, folder):
    """Random weights in KoELECTRA-small-v3's shape, and a Korean vocabulary of its size."""
    corpus, file = data_folder() / "wikipedia" / "ko.jsonl.xz", folder / "tokenizer.json"
    run(DOKHAE, "tokenizer", "train", corpus, "--kind", "bpe", "--vocab-size", 35000, "-o", file)
    run(peer, "-c", ELECTRA_SMALL, folder)
    return folder


def evaluate(label, dataset, *options):
    """Run and time the whole `eval` process; return its questions a second."""
    done = run(DOKHAE, "eval", dataset, "--json", *options)
    result = json.loads(done.out)
    rate = result["total"] / done.seconds
    print(
        f"{label}: EM {result['exact_match']:.1f}, F1 {result['f1']:.1f}, "
        f"{rate:.1f} questions a second, {done.peak_mb:.0f} MB"
    )
    return rate


def korquad(peer):
    dataset = data_folder() / "korquad1" / "dev_half.json"
    ours = evaluate("dokhae, KorQuAD dev half", dataset)
    sample = random.Random(0).sample(dokhae.load_dataset(dataset).examples, 80)
    pairs = [(example.question, example.context) for example in sample]
    with tempfile.TemporaryDirectory() as folder:
        peers = {"multilingual BERT": MBERT, "ELECTRA-small": electra_small(peer, Path(folder))}
        for label, model in peers.items():
            theirs = len(sample) / json.loads(pipeline(peer, model, pairs).out)["seconds"]
            print(f"pipeline, {label}: {theirs:.2f} a second; dokhae is {ours / theirs:.1f}x")


def scores(peer):
    """The built-in reader on every dev set, and what skimming changes."""
    data = data_folder()
    evaluate("KorQuAD dev half, --no-skim", data / "korquad1" / "dev_half.json", "--no-skim")
    for name in ("klue_mrc/dev_part.json", "squad/xquad.en.json"):
        evaluate(name, data / name)
        evaluate(f"{name}, --no-skim", data / name, "--no-skim")
    whole = dokhae.load_dataset(data / "squad" / "dev-v2.0-half.json")
    print(dokhae.evaluate(replace(whole, examples=whole.examples[::3])).to_dict())


def start(peer):
    question, text = "When did the tower open?", "The tower opened in 1889."
    pipeline(peer, DISTILBERT, [(question, text)])  # downloads it
    os.environ["HF_HUB_OFFLINE"] = "1"  # so that the pipeline does not wait for the hub
    rounds = [
        (
            run(DOKHAE, "ask", question, "--text", text),
            pipeline(peer, DISTILBERT, [(question, text)]),
        )
        for _ in range(5)
    ]
    del os.environ["HF_HUB_OFFLINE"]
    medians = []
    for label, runs in zip(("dokhae", "pipeline"), zip(*rounds, strict=True), strict=True):
        medians.append(statistics.median(each.seconds for each in runs))
        print(f"{label}, start to first answer: {medians[-1]:.2f} s, {runs[-1].peak_mb:.0f} MB")
    print(f"dokhae is {medians[1] / medians[0]:.1f}x")


def distilbert(peer):
    path = data_folder() / "squad" / "xquad.en.json"
    dataset = dokhae.load_dataset(path)
    dokhae.Reader(DISTILBERT)  # converts it
    ours = evaluate("dokhae, DistilBERT, XQuAD", path, "--model", DISTILBERT)
    skimmed = evaluate("The same with --skim", path, "--model", DISTILBERT, "--skim")
    dataset = replace(dataset, examples=dataset.examples[::4])
    pairs = [(example.question, example.context) for example in dataset.examples]
    result = json.loads(pipeline(peer, DISTILBERT, pairs).out)
    ids = (example.id for example in dataset.examples)
    score = dokhae.score(dataset, dict(zip(ids, result["answers"], strict=True)))
    theirs = len(pairs) / result["seconds"]
    print(
        f"pipeline, every fourth: EM {score.exact_match:.1f}, F1 {score.f1:.1f}, "
        f"{theirs:.1f} a second; dokhae is {ours / theirs:.1f}x, or {skimmed / theirs:.1f}x"
    )


def main():
    parts = {part.__name__: part for part in (korquad, start, distilbert, scores)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--peer", required=True)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.peer)


if __name__ == "__main__":
    main()
