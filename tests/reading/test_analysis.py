import json
import re
import shutil
from html.parser import HTMLParser

import pytest

from dokhae import Answer
from dokhae.datasets import Dataset, Example, Paragraph
from dokhae.metrics.predictions import read_predictions
from dokhae.metrics.scorers import find_metric
from dokhae.metrics.scoring import mark
from dokhae.reading.analysis import traits
from dokhae.reading.analysis.calibration import calibrate, calibration_error
from dokhae.reading.analysis.report import render

CONTEXT = "Mina Cho built the bridge. She later moved to Lyon."
WHO = Example("who", "Who built the bridge?", CONTEXT, ("Mina Cho",), (0, 8))
WHERE = Example("where", "Where did the engineer settle?", CONTEXT, ("Lyon",), (46, 50))


def page(examples, answers, metric="squad", name="dev.json"):
    dataset = Dataset(name, tuple(examples), metric)
    given = {e.id: a.text if a else "" for e, a in zip(examples, answers, strict=True)}
    marks = mark(dataset, read_predictions(given, ""), find_metric(dataset))
    return render(dataset, answers, marks, {"model": name})


@pytest.mark.parametrize(
    ("question", "kind"),
    [
        ("훈민정음을 만든 사람은?", "who"),
        ("훈민정음은 몇 년도에 나왔나?", "when"),
        ("글자는 몇 개인가?", "how many"),
        ("반포된 곳은 어디인가?", "where"),
        ("만든 이유는 무엇인가?", "why"),
        ("책의 제목은?", "what"),
        ("환불이 가능한가?", "yes or no"),
        ("___이 만들었다.", "cloze"),
        ("In what year did it open?", "when"),
        ("When it opened, who spoke?", "who"),
        ("What did the man who spoke wear?", "what"),
        ("Name the bridge.", "other"),
    ],
)
def test_question_types(question, kind):
    assert traits.question_type(question) == kind


def test_answer_types_and_hard_kinds():
    answers = ["1443년", "3 May 1990", "세 명", "$20", "세종", "No", "it was too far for them all"]
    assert [traits.answer_type(Example("", "", "", (each,))) for each in answers] == [
        *("date", "date", "number", "number", "name or phrase", "yes or no", "clause or sentence")
    ]
    assert traits.hard_kinds(WHO) == []
    assert traits.hard_kinds(WHERE) == ["low word overlap", "pronoun in the evidence"]
    assert traits.hard_kinds(Example("", "?", "", kind="bridge")) == ["unanswerable", "multi-hop"]


def test_stats_counts_and_lists_every_faulty_row(cli, tmp_path):
    row = {"id": "a", "question": "Who built it?", "context": CONTEXT, "answer": "Mina"}
    rows = [
        row | {"machine_made": True, "kind": "name"},
        row | {"question": "Where?", "answer": "Lyon", "answer_start": 3},
        {"id": "b", "context": CONTEXT},
        row | {"id": "\x1b[2J", "answer": "Joon"},
        row | {"id": "d", "question": "Why?", "answer": ""},
    ]
    (file := tmp_path / "dev.jsonl").write_text("\n".join(map(json.dumps, rows)))
    found = json.loads(cli("stats", file, "--json").out)
    assert [(each["where"], each["fault"]) for each in found["faults"]] == [
        ("line 3", "malformed"),
        ("line 2", "wrong offset"),
        ("line 2", "duplicate id"),
        ("line 4", "answer not in passage"),
        ("line 4", "conflicting answers"),
    ]
    counts = [found["counts"][n] for n in ("questions", "passages", "unanswerable", "machine_made")]
    assert (counts, found["kinds"]) == ([4, 1, 1, 1], {"name": 1})
    assert found["question_types"] == {"who": 2, "where": 1, "why": 1}
    bins = [tuple(each.values()) for each in found["lengths"]["question"]["histogram"]]
    assert bins == [(3, 5, 1), (6, 10, 1), (11, 20, 2)]
    text = cli("stats", file).out
    assert re.search(r"machine-made +1\n", text)
    assert "\x1b" not in text


def test_calibration():
    bins = calibrate([(1.0, True), (0.9, False), (0.92, True), (0.2, False)])
    # One answer is off by 0.2; three have confidence 0.94, and 2/3 of them are right.
    assert calibration_error(bins) == pytest.approx((0.2 + 3 * (0.94 - 2 / 3)) / 4)
    assert bins[0].interval() == pytest.approx((0, 3.8416 / 4.8416))  # z² / (n + z²)


def test_overlapping_spans_are_both_marked_and_right_answers_are_not_listed():
    html = page([WHO, WHERE], [Answer("Cho built", 0.7, 5, 14), Answer("Lyon", 0.9, 46, 50)])
    assert (
        '<mark class="gold">Mina </mark><mark class="gold predicted">Cho</mark>'
        '<mark class="predicted"> built</mark> the bridge.'
    ) in html
    assert html.count("<article") == 1
    assert "<span>F1</span><b>75.0</b><small>50.0–100.0</small>" in html


def test_a_span_is_marked_in_its_own_paragraph_and_a_generated_answer_nowhere():
    paragraphs = (Paragraph("A", ("One two.",)), Paragraph("B", ("Three four.",)))
    example = Example("q", "?", "One two.\n\nThree four.", ("five",), paragraphs=paragraphs)
    html = page([example], [Answer("four", 0.5, 6, 10, "B")], "msmarco")
    assert 'Three <mark class="predicted">four</mark>.' in html
    assert "BLEU-4" in html
    html = page([example], [Answer("six", 0.5, None, None)])
    assert "<blockquote>One two.  Three four.</blockquote>" in html


def test_users_text_stays_text():
    markup = '"></title></script><img src=x><!--'
    example = Example(*[markup] * 3, (markup,), choices=(markup, markup * 2), kind=markup)
    tags = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.feed(page([example], [Answer(markup * 2, 0.5, 0, 9)], "choice", '"><img src=x>'))
    assert ("img" in tags, tags.count("script"), tags.count("article")) == (False, 1, 1)


def test_many_errors_are_sampled_and_a_rare_slice_is_kept():
    long = CONTEXT + " More." * 2000
    examples = [Example(str(n), WHO.question, long, WHO.answers, WHO.span) for n in range(1500)]
    html = page([*examples, WHERE], [None] * 1501)
    assert 500 <= html.count("<article") < 520
    assert WHERE.question in html
    assert len(html) < 1_500_000


def test_eval_writes_the_report_but_over_no_input(cli, tmp_path):
    (file := tmp_path / "dev.csv").write_text(
        f"question,context,answer\n{WHO.question},{CONTEXT},x"
    )
    assert cli("eval", file, "--report", tmp_path / "a.html").status == 0
    assert '<mark class="predicted">Mina Cho</mark>' in (tmp_path / "a.html").read_text("utf-8")
    assert cli("eval", file, "--report", file).status == 2
    assert cli("eval", file, "--report", tmp_path / "b", "-o", tmp_path / "b").status == 2


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_page_filters_its_errors_in_a_browser(tmp_path):
    from playwright.sync_api import sync_playwright

    (tmp_path / "a.html").write_text(page([WHO, WHERE], [None, None]), "utf-8")
    quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=quiet)
        tab = browser.new_page(viewport={"width": 360, "height": 700})
        tab.goto((tmp_path / "a.html").as_uri())
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        tab.get_by_role("link", name="low word overlap").click()
        assert tab.locator("article:visible h3").all_inner_texts() == [WHERE.question]
        tab.get_by_role("searchbox").fill("no such words")
        assert tab.locator("output").inner_text() == "0 of 2"
