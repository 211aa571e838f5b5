import json
import random

import pytest
import torch
import transformers

import dokhae
from dokhae.datasets import Example
from dokhae.reading.checkpoint import open_checkpoint
from dokhae.reading.generative.prompts import Prompter
from dokhae.reading.generative.template import template_of
from dokhae.training.examples import Split
from dokhae.training.generative import GenerativeTask, make_lessons

CPU = torch.device("cpu")
FREE_FORM = {"서울": "s", "부산": "b u", "대구": "d a e"}


@pytest.fixture
def bart(tiny_checkpoint):
    options = {"init_std": 0.1, "bos_token_id": 2, "decoder_start_token_id": 3, "dropout": 0.0}
    return tiny_checkpoint("bart", "AutoModelForSeq2SeqLM", **options)


@pytest.fixture
def t5(bart, tmp_path):
    tokenizer = transformers.AutoTokenizer.from_pretrained(bart)
    tokenizer.add_special_tokens({"eos_token": "</s>"})
    sizes = {"d_model": 32, "d_ff": 64, "d_kv": 8, "num_layers": 1, "num_heads": 4}
    ids = {"eos_token_id": tokenizer.eos_token_id, "pad_token_id": 1, "decoder_start_token_id": 1}
    config = transformers.T5Config(vocab_size=len(tokenizer), dropout_rate=0, **sizes, **ids)
    torch.manual_seed(0)
    transformers.T5ForConditionalGeneration(config).save_pretrained(tmp_path / "t5")
    tokenizer.save_pretrained(tmp_path / "t5")
    return tmp_path / "t5"


@pytest.fixture
def cities(tmp_path):
    """No answer is in its context: it is a name for the city there."""
    rng = random.Random(0)
    rows = [
        {"question": "어디?", "context": f"{n % 10} {city} {n // 10}", "answer": FREE_FORM[city]}
        for n, city in enumerate(rng.choices(list(FREE_FORM), k=200))
    ]
    (tmp_path / "cities.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return tmp_path / "cities.jsonl"


@pytest.mark.parametrize("family", ["bart", "t5"])
def test_free_form_answers_are_learnt_and_read(cli, request, cities, tmp_path, family):
    options = ["--model", request.getfixturevalue(family), "--learning-rate", 0.01, "--epochs", 6]
    result = cli("train", cities, "-o", tmp_path / "out", *options, "--unanswerable", 0)
    assert (result.status, result.out) == (0, "")
    assert "exact_windows 100.0" in result.err.splitlines()[-1]
    [answer] = dokhae.Reader(tmp_path / "out", threads=1).ask("어디?", "7 부산 7")
    assert (answer.text, answer.start) == ("b u", None)


@pytest.mark.parametrize("family", ["bart", "t5"])
def test_the_loss_is_that_of_transformers_without_padding(request, family):
    checkpoint = open_checkpoint(request.getfixturevalue(family), needs_head=False)
    examples = [Example(str(n), "어디?", "1 " * (9 - n), ("a " * n,)) for n in (1, 2, 4, 7)]
    split = Split(examples, examples, [], "squad")
    task = GenerativeTask(checkpoint, template_of(checkpoint), split, 4, 0)
    [batch] = task.batches(0)

    summed = sum(
        len(one.target)
        * task.model(torch.tensor(one.source)[None], labels=torch.tensor([one.target])).loss.item()
        for one in batch
    )
    expected = pytest.approx(summed / sum(len(one.target) for one in batch), rel=1e-5)
    with torch.no_grad():
        parts = task.parts(batch, CPU, 1)
        assert sum(share * task.loss(task.model, p, CPU).item() for p, share in parts) == expected
        assert task.validate(CPU)["answer_loss"] == expected


def test_each_window_of_a_long_passage_gets_the_right_target(bart):
    checkpoint = open_checkpoint(bart, needs_head=False)
    prompter = Prompter(checkpoint.tokenizer_json(), template_of(checkpoint).resized(24, 0))
    context = "1 " * 90 + "서울 " + "2 " * 90

    def taught(*label):
        lessons = make_lessons([Example("1", "어디?", context, *label)], prompter, 0)
        texts = [
            (prompter.text(each.source.tolist()), prompter.text(each.target)) for each in lessons
        ]
        return [("서울" in source, target) for source, target in texts]

    assert taught(("서울",), (180, 182)) == [(True, "서울")] + [(False, "")] * 3
    assert taught(("a 서울",)) == [(True, "a 서울")]
    assert [target for _, target in taught()] == [""] * 3
    assert taught((context[:99],), (0, 99)) == []


def test_an_encoder_is_refused_with_the_reason(cli, tiny_checkpoint, cities, tmp_path):
    for model in (["--model", tiny_checkpoint()], []):
        result = cli("train", cities, "-o", tmp_path / "out", "--task", "generative", *model)
        assert result.status == 2
        assert "has no decoder" in result.err
        assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "other"}, "extractive, generative, choice"),
        ({"task": "choice"}, "has no choices"),
        ({"teacher": "built-in"}, "teacher is for the extractive task"),
        ({"window": 67}, "at most 66"),
    ],
)
def test_bad_requests_are_refused(bart, cities, tmp_path, options, message):
    with pytest.raises(dokhae.InputError, match=message):
        dokhae.train(cities, tmp_path / "out", model=bart, **options)
