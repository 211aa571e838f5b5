"""Generative reading on XQuAD English, beside batched `transformers.generate`.

    python benchmarks/generative.py [--questions 100] [--threads N] [--batch 16] [--model M]

Both get the same prompts, decode greedily, and may say "no answer". Loading is not timed.
transformers is run twice: in the file's order, and sorted by length, which spares it padding.
"""

import argparse
import time
from dataclasses import replace

import torch
from measure import data_folder

import dokhae
from dokhae.cores import cores
from dokhae.reading.checkpoint import open_generative
from dokhae.reading.generative.network import load_model
from dokhae.reading.generative.prompts import Prompter
from dokhae.reading.generative.template import template_of


def ours(options):
    reader = dokhae.Reader(options.model, threads=options.threads)

    def read(pairs):
        return [answers[0].text if answers else "" for answers in reader.ask_many(pairs)]

    return read


def theirs(options, *, by_length):
    torch.set_num_threads(options.threads)
    checkpoint = open_generative(options.model)
    model, template = load_model(checkpoint).eval(), template_of(checkpoint)
    prompter = Prompter(checkpoint.tokenizer_json(), template)

    def read(pairs):
        # As with truncation, a passage that needs several windows gets only its first.
        sources = [torch.tensor(prompter.prompts(*pair)[0].ids) for pair in pairs]
        order = sorted(range(len(pairs)), key=lambda n: len(sources[n]) if by_length else n)
        texts = {}
        for at in range(0, len(order), options.batch):
            batch, pad = order[at : at + options.batch], model.config.pad_token_id
            ids = torch.nn.utils.rnn.pad_sequence([sources[n] for n in batch], True, pad)
            written = model.generate(ids, attention_mask=ids != pad, max_new_tokens=32, num_beams=1)
            texts.update(zip(batch, map(prompter.text, written.tolist()), strict=True))
        return ["" if texts[n] == template.no_answer else texts[n] for n in range(len(pairs))]

    return read


def report(label, read, dataset):
    pairs = [(example.question, example.context) for example in dataset.examples]
    read(pairs[:2])
    began, used = time.perf_counter(), time.process_time()
    texts = read(pairs)
    seconds, used = time.perf_counter() - began, time.process_time() - used
    names = [example.id for example in dataset.examples]
    f1 = dokhae.score(dataset, dict(zip(names, texts, strict=True))).f1
    print(f"{label}: F1 {f1:.1f}, {len(pairs) / seconds:.2f} questions a second, {used:.0f} CPU s")
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="google/flan-t5-base")
    parser.add_argument("--questions", type=int, default=100)
    parser.add_argument("--threads", type=int, default=cores())
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--order", choices=["file", "length"], action="append")
    options = parser.parse_args()
    dataset = dokhae.load_dataset(data_folder() / "squad" / "xquad.en.json")
    dataset = replace(dataset, examples=dataset.examples[: options.questions])

    seconds = report("dokhae, int8", ours(options), dataset)
    for order in options.order or ["file", "length"]:
        read = theirs(options, by_length=order == "length")
        taken = report(f"transformers, fp32, in {order} order", read, dataset)
        print(f"  dokhae is {taken / seconds:.1f}x as fast")


if __name__ == "__main__":
    main()
