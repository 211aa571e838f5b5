import json
import math
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import torch

import dokhae
from dokhae.documents import Document
from dokhae.errors import InputError
from dokhae.reading.cache import is_generative, translator_folder
from dokhae.reading.generative.generator import Generator

FACTS = "훈민정음은 세종이 만들었다. 글자는 28자였다."
SEARCHES = [
    {},
    {"precision": "fp32"},
    {"beams": 3},
    {"exhaustive": True},
    {"spans_only": True},
    {"spans_only": True, "beams": 3},
    {"spans_only": True, "exhaustive": True},
]


@pytest.fixture(scope="module")
def writer(taught):
    return dokhae.Reader(taught, threads=1)


@pytest.fixture
def copied(taught, tmp_path):
    return shutil.copytree(taught, tmp_path / "copy")


def edit_config(folder, **changes):
    file = folder / "config.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | changes))


@pytest.mark.parametrize("options", SEARCHES, ids=str)
def test_every_search_answers_refuses_and_can_be_made_to_answer(taught, options):
    reader = dokhae.Reader(taught, threads=1, **options)
    [answer] = reader.ask("누가 만들었나?", Document(FACTS, "a.txt"))
    assert (answer.text, answer.start, answer.end, answer.source) == ("세종", 6, 8, "a.txt")
    assert answer.evidence == "훈민정음은 세종이 만들었다." and answer.score > 0.8
    assert reader.ask("날씨는?", FACTS) == reader.ask("누가 만들었나?", " ") == []
    [forced] = reader.ask("날씨는?", FACTS, always_answer=True)
    assert forced.text and forced.score < 0.1


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("options", SEARCHES[1:], ids=str)
def test_every_search_runs_on_cuda(taught, options):
    [answer] = dokhae.Reader(taught, device="cuda", **options).ask("누가 만들었나?", FACTS)
    assert answer.text == "세종"


def test_exhaustive_search_finds_what_greedy_misses(taught, writer):
    # Greedy search takes a, at 3/5, and is then left with a third of that.
    [greedy] = writer.ask("which?", FACTS)
    [exact] = dokhae.Reader(taught, exhaustive=True).ask("which?", FACTS)
    assert greedy.text in ("ab", "ac", "ad") and greedy.score == pytest.approx(0.2, abs=0.08)
    assert exact.text == "z" and exact.score == pytest.approx(0.4, abs=0.08)
    assert dokhae.Reader(taught, beams=3).ask("which?", FACTS)[0].text == "z"


def test_an_answer_that_is_not_in_the_text_has_no_offsets(writer):
    [answer] = writer.ask("어느 나라?", Document(FACTS, "a.txt"))
    assert (answer.text, answer.start, answer.end, answer.source) == ("조선", None, None, "a.txt")


@pytest.mark.parametrize("options", SEARCHES[4:], ids=str)
def test_spans_only_makes_nothing_up(taught, options):
    reader = dokhae.Reader(taught, threads=1, **options)
    answers = reader.ask("어느 나라?", FACTS, top_k=3, always_answer=True, max_answer_length=5)
    assert len(answers) == 3
    assert all(a.text == FACTS[a.start : a.end] and len(a.text) <= 5 for a in answers)


def test_top_k_widens_the_beam(writer):
    answers = writer.ask("누가 만들었나?", FACTS, top_k=3)
    scores = [answer.score for answer in answers]
    assert answers[0].text == "세종" and len({answer.text for answer in answers}) > 1
    assert scores == sorted(scores, reverse=True) and sum(scores) <= 1


def test_a_long_answer_is_cut(writer):
    assert writer.ask("글자는 몇 자?", FACTS, max_answer_length=2)[0].text == "28"


def test_answers_are_the_same_together_as_alone(taught, writer):
    pairs = [(q, FACTS * n) for q in ("누가 만들었나?", "날씨는?", "어느 나라?") for n in (1, 5)]
    assert dokhae.Reader(taught, threads=2).ask_many(pairs) == [writer.ask(*p) for p in pairs]


def test_a_later_window_gives_offsets_into_the_whole_text(writer):
    text = "글자는 만들었다. " * 20 + FACTS
    [answer] = writer.ask("누가 만들었나?", text)
    assert (answer.text, answer.start) == ("세종", text.index("세종"))


def test_long_documents_and_an_index_are_searched(writer, tmp_path):
    filler = "\n\n".join(f"abc cab {n} bca." * 10 for n in range(150))
    (tmp_path / "long.txt").write_text(text := f"{filler}\n\n{FACTS}\n\n{filler}", "utf-8")
    (tmp_path / "other.txt").write_text("cab abc.", "utf-8")
    paths = [tmp_path / "other.txt", tmp_path / "long.txt"]
    index = dokhae.Index.build(paths, tmp_path / "index")
    for contents in ([dokhae.read_document(path) for path in paths], index):
        [answer] = writer.ask("글자는 몇 자?", contents)
        assert (answer.text, answer.start) == ("28자", text.index("28자"))
        assert answer.source.endswith("long.txt") and answer.evidence == "글자는 28자였다."
        assert writer.ask("어느 나라?", contents) == []


def test_the_threshold_moves_no_answer(taught):
    # A margin is -log(1 - P), so 15 asks for more than 0.999999.
    assert dokhae.Reader(taught, threshold=15).ask("누가 만들었나?", FACTS) == []
    assert dokhae.Reader(taught, threshold=-20).ask("날씨는?", FACTS)


def test_likelihoods_are_a_distribution_in_any_order(taught):
    choices = ["조선", "세종", "28자"]
    jobs = [("누가 만들었나?", FACTS * 5, each) for each in (choices, choices[::-1])]
    forward, backward = Generator(taught, threads=1).likelihoods(jobs)
    assert forward == pytest.approx(backward[::-1])
    assert sum(map(math.exp, forward)) == pytest.approx(1) and math.exp(forward[1]) > 0.9


def test_the_commands(taught, cli, tmp_path):
    model = "--model", taught, "--threads", 1
    asked = cli("ask", "어느 나라?", "--text", FACTS, "--json", "--beams", 2, *model)
    [answer] = json.loads(asked.out)["answers"]
    assert (answer["text"], answer["start"], answer["end"]) == ("조선", None, None)
    assert "조선" in cli("ask", "어느 나라?", "--text", FACTS, *model).out
    refused = cli(
        "ask", "어느 나라?", "--text", FACTS, "--exhaustive", "--search-budget", 1, *model
    )
    assert refused.status == 2 and "budget of 1 " in refused.err

    question = {"id": "q", "question": "누가 만들었나?"}
    question["answers"] = [{"text": "세종", "answer_start": 6}]
    data = {"data": [{"paragraphs": [{"context": FACTS, "qas": [question]}]}]}
    (dev := tmp_path / "dev.json").write_text(json.dumps(data))
    assert json.loads(cli("eval", dev, "--json", "--exhaustive", *model).out)["exact_match"] == 100
    assert cli("predict", dev, "-o", tmp_path / "out.json", "--spans-only", *model).status == 0
    assert json.loads((tmp_path / "out.json").read_bytes()) == {"q": "세종"}


def test_a_converted_model_needs_no_pytorch_and_can_be_copied(taught, tmp_path):
    folder = shutil.copytree(translator_folder(taught, "int8"), tmp_path / "int8")
    code = (
        "import sys, dokhae\n"
        "for model in sys.argv[1:]:\n"
        f"    assert dokhae.Reader(model).ask('누가 만들었나?', '{FACTS}')[0].start == 6\n"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code, taught, folder], check=True)
    with pytest.raises(InputError, match="holds only int8 weights"):
        dokhae.Reader(folder, precision="fp32")


def test_a_stored_template_is_used(copied, prompter_of):
    assert dokhae.Reader(copied).ask("어느 나라?", FACTS)
    replace(prompter_of(copied).template, no_answer="조선").save(copied)
    assert dokhae.Reader(copied).ask("어느 나라?", FACTS) == []


def test_the_config_says_which_kind_a_model_is(random_models, tiny_checkpoint):
    assert all(map(is_generative, random_models.values()))
    assert not any(map(is_generative, [None, tiny_checkpoint("bert"), tiny_checkpoint("bart")]))


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda f: (f / "model.safetensors").rename(f / "pytorch_model.bin"), "pickled weights"),
        (lambda f: (f / "model.safetensors").write_bytes(b"x"), "is damaged"),
        (lambda f: (f / "tokenizer.json").write_text("{}"), "is not a tokenizer.json"),
        (lambda f: edit_config(f, architectures=["BartModel"]), "--task generative"),
        (lambda f: edit_config(f, model_type="pegasus"), "pegasus model is not supported"),
        (lambda f: edit_config(f, decoder_layers=2), "has no weight"),
        (lambda f: edit_config(f, d_model=64), "cannot load it"),
    ],
)
def test_a_faulty_checkpoint_is_refused(copied, spoil, message):
    spoil(copied)
    with pytest.raises(InputError, match=message):
        dokhae.Reader(copied)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"window": 67}, "at most 66 tokens"),
        ({"window": 9}, "give a larger window"),
        ({"overlap": 60}, "give 0 to 33"),
        ({"precision": "fp16"}, "give int8 or fp32"),
        ({"device": "tpu"}, "give cpu, cuda"),
    ],
)
def test_bad_options_are_refused(taught, options, message):
    with pytest.raises(InputError, match=message):
        dokhae.Reader(taught, **options).ask("누가 만들었나?", FACTS)


def test_text_in_another_script_is_warned_of_once(random_models, caplog):
    dokhae.Reader(random_models["t5"]).ask_many([("누가?", FACTS)] * 2)
    assert caplog.text.count("vocabulary lacks") == 1
