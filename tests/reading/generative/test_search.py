"""Each search beside brute force, or beside transformers, on models with seven tokens."""

import math
from functools import cache
from itertools import product

import numpy as np
import pytest
import torch
import transformers

from dokhae.errors import InputError
from dokhae.reading.cache import translator_folder
from dokhae.reading.checkpoint import open_generative
from dokhae.reading.generative.constraint import SpanTree
from dokhae.reading.generative.decoding import Decoding
from dokhae.reading.generative.exhaustive import search_exhaustively
from dokhae.reading.generative.stepper import Stepper
from dokhae.reading.generative.translator import Translator

PASSAGES = ["a b", "bc a a", "ac bc b", "b b ac", "a", "bcc acc"]
LIMIT = 5


class Bench:
    def __init__(self, folder, prompter):
        self.prompter = prompter
        self.model = transformers.AutoModelForSeq2SeqLM.from_pretrained(folder).eval()
        self.stepper = Stepper(open_generative(folder), prompter, "cpu", None)
        converted, ends = translator_folder(folder, "fp32"), (prompter.opening, prompter.end)
        self.translator = Translator(converted, *ends, precision="fp32", device="cpu", threads=1)
        self.everything = cache(self._everything)

    def source(self, passage):
        return self.prompter.prompts("a", passage)[0].ids

    @torch.no_grad()
    def score(self, passage, targets):
        """Teacher forcing of targets of one length."""
        labels, sources = torch.tensor(targets), torch.tensor([self.source(passage)] * len(targets))
        logits = self.model(input_ids=sources, labels=labels).logits.log_softmax(-1)
        chosen = logits.gather(2, labels[..., None])[:, len(self.prompter.opening) :, 0]
        return dict(zip(targets, chosen.sum(1).tolist(), strict=True))

    def _everything(self, passage):
        opening, end = self.prompter.opening, self.prompter.end
        scores = {}
        for length in range(LIMIT - len(opening)):
            bodies = product(set(range(7)) - {end}, repeat=length)
            scores |= self.score(passage, [(*opening, *body, end) for body in bodies])
        return scores

    @torch.no_grad()
    def greedy(self, passage, allowed=lambda ids: range(7), limit=LIMIT):
        ids, source = list(self.prompter.opening), torch.tensor([self.source(passage)])
        while len(ids) < limit and ids[-1:] != [self.prompter.end]:
            logits = self.model(input_ids=source, labels=torch.tensor([[*ids, 0]])).logits[0, -1]
            ids.append(max(allowed(ids), key=logits.__getitem__))
        return tuple(ids)


@pytest.fixture(scope="module", params=["bart", "t5", "mt5"])
def bench(request, random_models, prompter_of):
    return Bench(random_models[request.param], prompter_of(random_models[request.param]))


def best(scores, count, penalty=0.0):
    return sorted(scores, key=lambda ids: -scores[ids] / len(ids) ** penalty)[:count]


@pytest.mark.parametrize("penalty", [0.0, 1.0])
def test_exhaustive_search_equals_brute_force(bench, penalty):
    decoding = Decoding(exhaustive=True, length_penalty=penalty, budget=2000)
    for passage in PASSAGES[:2]:
        scores, source = bench.everything(passage), bench.source(passage)
        found = bench.stepper.exhaust(source, decoding, limit=LIMIT, wanted=5, tree=None)
        assert [each.ids for each in found] == best(scores, 5, penalty)
        for each in found:
            assert each.log_probability == pytest.approx(scores[each.ids], abs=1e-4)


def test_beam_width_one_equals_greedy(bench):
    found = bench.translator.write(list(map(bench.source, PASSAGES)), Decoding(beams=1), LIMIT)
    for passage, [only] in zip(PASSAGES, found, strict=True):
        assert only.ids == bench.greedy(passage)
        expected = bench.score(passage, [only.ids])[only.ids]
        assert only.log_probability == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize("penalty", [0.0, 2.0])
def test_beams_come_in_order_with_their_true_probabilities(bench, penalty):
    decoding = Decoding(beams=4, length_penalty=penalty)
    [found] = bench.translator.write([bench.source("a b")], decoding, LIMIT)
    scores = {h.ids: bench.score("a b", [h.ids])[h.ids] for h in found}
    assert [h.ids for h in found] == best(scores, 4, penalty) and len(scores) == 4
    assert [h.log_probability for h in found] == pytest.approx(list(scores.values()), abs=2e-3)


def test_searches_among_spans(bench):
    passage, target = "ac bc b", bench.prompter.target
    spans = [tuple(target(text)) for text in ["ac", "bc", "b", "ac bc", "bc b", "ac bc b"]]
    scores = {ids: bench.score(passage, [ids])[ids] for ids in spans}
    tree, source = SpanTree(bench.prompter, passage, 100, refusal=False), bench.source(passage)
    assert set(tree.texts) == set(spans)

    exact = bench.stepper.exhaust(source, Decoding(exhaustive=True), limit=9, wanted=9, tree=tree)
    assert [each.ids for each in exact] == best(scores, 6)
    wide = bench.stepper.follow(source, Decoding(beams=8), limit=9, tree=tree)
    assert [each.ids for each in wide] == best(scores, 6)
    assert wide[0].log_probability == pytest.approx(max(scores.values()), abs=1e-4)
    [greedy] = bench.stepper.follow(source, Decoding(), limit=9, tree=tree)
    assert greedy.ids == bench.greedy(passage, tree.following, 9)


@pytest.mark.parametrize("choices", [["a", "b c", "ac ac"], ["a a b", "a b b"], ["a", "b"]])
def test_choices_are_scored_as_by_teacher_forcing(bench, choices):
    targets = [tuple(ids) for ids in bench.prompter.choice_targets(choices)]
    [found] = bench.translator.score([(bench.source("a b"), targets)], letters=False)
    assert found == pytest.approx([bench.score("a b", [t])[t] for t in targets], abs=2e-3)


def test_letters_are_scored_up_to_where_they_differ(bench):
    stems = [(*bench.prompter.opening, 4, letter) for letter in (5, 6)]
    targets = [(*stem, 4, bench.prompter.end) for stem in stems]
    [[first, second]] = bench.translator.score([(bench.source("a b"), targets)], letters=True)
    one, other = bench.score("a b", stems).values()
    assert first - second == pytest.approx(one - other, abs=2e-3)


def table(rows, calls):
    def step(prefixes):
        calls.extend(prefixes)
        return np.log([rows.get(prefix, [0.98, 0.01, 0.01]) for prefix in prefixes])

    return step


def test_a_worked_example_is_found_in_three_expansions():
    # Token 0 ends. Greedy takes 1 (0.5), and then at best 0.4; 2 then the end is 0.4 * 0.9.
    rows, calls = {(): [0.1, 0.5, 0.4], (1,): [0.4, 0.3, 0.3], (2,): [0.9, 0.05, 0.05]}, []
    [found] = search_exhaustively(
        table(rows, calls), (), 0, limit=50, wanted=1, decoding=Decoding(budget=3)
    )
    assert found.ids == (2, 0) and math.exp(found.log_probability) == pytest.approx(0.36)
    assert calls == [(), (1,), (2,)]


def test_the_budget_is_never_exceeded():
    calls = []
    rows = {ids: [1e-6, 0.5, 0.5] for n in range(9) for ids in product((1, 2), repeat=n)}
    with pytest.raises(InputError, match=r"budget of 20 prefixes; give .* search_budget"):
        search_exhaustively(
            table(rows, calls), (), 0, limit=50, wanted=1, decoding=Decoding(budget=20)
        )
    assert len(calls) == 20


@pytest.mark.parametrize(
    "options",
    [
        {"beams": 0},
        {"beams": 1000},
        {"beams": 2, "exhaustive": True},
        {"length_penalty": -1},
        {"length_penalty": math.nan},
        {"budget": 0},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(InputError, match="; give"):
        Decoding(**options)
