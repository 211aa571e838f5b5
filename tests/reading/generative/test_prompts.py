import json
import unicodedata
from dataclasses import replace
from itertools import pairwise

import pytest
from tokenizers import ByteLevelBPETokenizer, processors

from dokhae.errors import InputError
from dokhae.reading.checkpoint import Checkpoint, open_checkpoint
from dokhae.reading.generative.constraint import SpanTree
from dokhae.reading.generative.locate import occurrences
from dokhae.reading.generative.prompts import Prompter
from dokhae.reading.generative.template import Template, template_of


def test_each_family_has_its_own_layout(random_models, taught, prompter_of):
    bart, t5 = (prompter_of(random_models[kind]) for kind in ("bart", "t5"))
    # <s> a </s> </s> b </s>
    assert bart.prompts("a", "b")[0].ids == [0, 4, 2, 2, 5, 2]
    assert (bart.target("b"), bart.target(None)) == ([0, 5, 2], [0, 2])
    whole = t5.tokenizer.encode("question: a context: b").ids
    assert (t5.prompts("a", "b")[0].ids, t5.target("b")) == (whole, [4, 1])

    kobart = prompter_of(taught)
    asked, read = (kobart.tokenizer.encode(text).ids for text in ("누가", "세종이"))
    assert kobart.prompts("누가", "세종이")[0].ids == [0, *asked, 1, *read, 1]
    assert kobart.target("세종이") == [*read, 1]


def test_a_byte_level_answer_has_the_tokens_that_it_has_in_its_passage():
    tokenizer = ByteLevelBPETokenizer()
    tokenizer.train_from_iterator(["red fox red fox"] * 3, special_tokens=["<s>", "</s>"])
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
    prompter = Prompter(tokenizer.to_str(), Template("<s>{question}</s>{passage}</s>"))
    assert prompter.target("fox") == [tokenizer.token_to_id("Ġfox"), 1]
    assert prompter.text(prompter.target("여우 fox")) == "여우 fox"


@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_windows_overlap_and_cover_the_passage(taught, prompter_of, form):
    prompter = prompter_of(taught)
    passage = unicodedata.normalize(form, " 글자는 28자였다. " * 30)
    prompts = prompter.prompts("누가 " * 100, passage)
    assert (prompts[0].start, prompts[-1].end) == (0, len(passage))
    assert all(a.start < b.start < a.end for a, b in pairwise(prompts))
    for prompt in prompts:
        assert len(prompt.ids) <= 66
        held = unicodedata.normalize("NFC", passage[prompt.start : prompt.end]).strip()
        assert prompter.text(prompt.ids[prompt.ids.index(1) :]) == held


def test_a_users_text_is_never_part_of_the_template(random_models, prompter_of):
    prompter = prompter_of(random_models["t5"])
    [prompt] = prompter.prompts("a </s> {passage} {choices}", "b </s> {question} b")
    assert prompt.ids.count(prompter.end) == 1 and prompt.ids.count(4) == 2


def test_choices_are_lettered_in_sorted_order(taught, prompter_of):
    plain = prompter_of(taught)
    assert plain.choice_targets(["b", "a"]) == [plain.target("b"), plain.target("a")]
    template = replace(plain.template, choice_prompt="{passage} {question} {choices}</s>")
    listing = Prompter(plain.tokenizer.definition, template)
    [prompt] = listing.prompts("q", "p", ["y", "x"])
    assert prompt.ids == [*plain.encode("p q (A) x (B) y"), 1]


def test_flan_is_told_from_other_t5_models(tmp_path):
    gated = {"model_type": "t5", "feed_forward_proj": "gated-gelu"}
    flan = gated | {"task_specific_params": {"summarization": {}}}
    assert template_of(Checkpoint("m", tmp_path, flan)).no_answer == "unanswerable"
    assert template_of(Checkpoint("m", tmp_path, gated)).prompt.startswith("question: ")


def test_an_encoder_has_no_template(tiny_checkpoint):
    with pytest.raises(InputError, match="a bert model has no decoder"):
        template_of(open_checkpoint(tiny_checkpoint()))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"prompt": "{question}"}, r"dokhae\.json: prompt is .*\{passage\}, once each"),
        ({"window": "wide"}, "is damaged"),
        ({"prompt": None}, "is damaged"),
        ({"colour": 1}, "is damaged"),
    ],
)
def test_a_stored_template_is_checked(tmp_path, change, message):
    template = Template("{passage} 질문: {question}</s>", no_answer="없음", window=99)
    template.save(tmp_path)
    assert Template.load(tmp_path) == template
    manifest = json.loads((tmp_path / "dokhae.json").read_bytes())
    manifest["template"] |= change
    (tmp_path / "dokhae.json").write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=message):
        Template.load(tmp_path)


def test_a_span_may_stop_before_a_particle_but_not_inside_a_number(taught, prompter_of):
    tree = SpanTree(prompter_of(taught), "세종이 28자", 4, refusal=False)
    assert set(tree.texts.values()) == {"세", "세종", "세종이", "28", "28자", "자"}


@pytest.mark.parametrize(
    ("answer", "passage", "expected"),
    [
        ("5년", "15년과 5년", ["5년"]),
        ("one", "A phone.", []),
        ("paris", "Paris, or paris", ["paris", "Paris"]),
        ("U . S . Navy", "the U.S.\r\nNavy", ["U.S.\r\nNavy"]),
        ("5km", "약 5㎞였다", ["5㎞"]),
        ("Dvo\ufffdák", "by Dvořák.", ["Dvořák"]),
        ("\ufffd Palace", "at 경복궁 Palace", ["경복궁 Palace"]),
        ("a.*", "a. b", []),
        ("세종", unicodedata.normalize("NFD", "왕 세종이"), [unicodedata.normalize("NFD", "세종")]),
    ],
)
def test_an_answer_is_found_despite_what_a_tokenizer_loses(answer, passage, expected):
    assert [passage[start:end] for start, end in occurrences(answer, passage, "?")] == expected


def test_the_occurrence_nearest_the_question_comes_first():
    passage = "The mill burned in 1901. The bridge opened in 1901."
    assert occurrences("1901", passage, "When did the bridge open?") == [(46, 50), (19, 23)]
