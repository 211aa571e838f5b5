import random

from dokhae.datasets import Dataset, Example
from dokhae.training.examples import split_examples
from dokhae.training.samples import length_grouped
from dokhae.training.schedule import Schedule


def test_length_grouping_keeps_every_sample_and_pads_little():
    rng = random.Random(0)
    samples = ["x" * rng.randrange(20, 384) for _ in range(2000)]
    batches = length_grouped(samples, 16, rng)
    assert sorted(sample for batch in batches for sample in batch) == sorted(samples)
    padded = sum(len(batch) * max(map(len, batch)) for batch in batches)
    assert padded < 1.05 * sum(map(len, samples))


def test_validation_shares_no_passage_and_made_questions_lack_their_answer():
    examples = [
        Example(str(n), f"q{n}", f"<{n // 4}> all", (f"<{n // 4}>" if n % 2 else "all",), (0, 3))
        for n in range(400)
    ]
    split = split_examples([Dataset("d", tuple(examples), "squad")], None, 0.5, seed=0)
    assert len(split.validation) == 20
    assert not {e.context for e in split.validation} & {e.context for e in split.training}
    made = [e for e in split.training if not e.answers]
    assert len(made) > 50
    assert all(examples[int(e.question[1:])].answers[0] not in e.context for e in made)


def test_the_rate_rises_then_falls():
    rates = [Schedule(1, 6.0, warmup=0.25).rate(step, 7) for step in range(7)]
    assert rates == [3, 6, 5, 4, 3, 2, 1]
