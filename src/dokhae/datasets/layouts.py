"""Benchmarks with fields of their own, rewritten as the plain record, with their scorer's name."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from dokhae.datasets.example import PARAGRAPH_BREAK, Paragraph
from dokhae.datasets.fields import SCORER, TITLED, Fields, listed, named
from dokhae.errors import InputError
from dokhae.text.normalize import normalize

HANGUL = re.compile("[가-힣\u1100-\u11ff]")
YES_NO = {"ko": ("예", "아니오"), "en": ("yes", "no")}
# The headings under which a table holds its passage.
PASSAGE_COLUMNS = ("context", "text", "paragraph", "sentence", "premise")

_COPA_QUESTIONS = {
    "원인": "원인은 무엇인가?",
    "결과": "결과는 무엇인가?",
    "cause": "What was the cause?",
    "effect": "What was the effect?",
}
_KLUE_KINDS = {"1": "paraphrase", "2": "multi-sentence", "3": "unanswerable"}
_NO_ANSWER = "no answer present."


def to_plain(record: object, where: str) -> Fields:
    """Return the record with a "question" and a "context"."""
    if not isinstance(record, dict):
        raise InputError(f'{where} is not an object; expected "question", "context" and "answer"')
    fields = named(record)
    layout = "MS MARCO" if "passages" in fields and "query" in fields else "HotpotQA"
    try:
        if layout == "MS MARCO":
            return _msmarco(fields) | {SCORER: "msmarco"}
        if _has_titled_paragraphs(fields):
            return _hotpotqa(fields) | {SCORER: "hotpotqa"}
    except (KeyError, TypeError, ValueError, AttributeError):
        raise InputError(
            f"{where} has malformed paragraphs or supporting facts; expected {layout} layout"
        ) from None
    if "context" not in fields:
        passage = next((fields[name] for name in PASSAGE_COLUMNS if name in fields), None)
        asked = normalize(str(fields.get("question"))).text.strip().lower()
        question = _COPA_QUESTIONS.get(asked, fields.get("question"))
        fields |= {"context": passage, "question": question}
    if "guid" in record and "question_type" in record:
        fields |= {SCORER: "klue", "kind": _KLUE_KINDS.get(str(record["question_type"]))}
    return fields | {SCORER: "quoref"} if record.get(SCORER) == "quoref" else fields


def are_yes_no(records: Sequence[Fields]) -> bool:
    """Whether this is BoolQ: no record has choices, and each answer is true or false."""
    verdicts = {"" if "choices" in fields else _verdict(fields) for fields in records} - {None}
    return bool(verdicts) and verdicts <= {"true", "false"}


def _verdict(fields: Fields) -> str | None:
    if "paragraph" in fields and "label" in fields and "answer" not in fields:
        return {"0": "false", "1": "true"}.get(str(fields["label"]))
    answer = fields.get("answers", fields.get("answer"))
    return None if answer is None else str(answer).strip().lower() or None


def yes_and_no(question: str) -> tuple[str, str]:
    return YES_NO["ko" if HANGUL.search(question) else "en"]


def as_yes_no(fields: Fields) -> Fields:
    yes, no = yes_and_no(str(fields.get("question")))
    answer = {"true": yes, "false": no}.get(_verdict(fields) or "")
    return fields | {"choices": [yes, no], "answer": answer}


def _has_titled_paragraphs(fields: Fields) -> bool:
    match fields.get("context"):
        case {"sentences": _} | [[_, [*_]], *_]:
            return True
    return "supporting_facts" in fields


def _hotpotqa(fields: Fields) -> Fields:
    paragraphs = _paragraphs(_pairs(fields["context"], "title", "sentences"))
    facts = _pairs(fields.get("supporting_facts") or [], "title", "sent_id")
    support = tuple((str(title), int(index)) for title, index in facts)
    return fields | _asked_of(paragraphs, support) | {"kind": fields.get("type") or "multi-hop"}


def _msmarco(fields: Fields) -> Fields:
    passages = fields["passages"]
    if isinstance(passages, dict):
        passages = [
            dict(zip(passages, row, strict=True)) for row in zip(*passages.values(), strict=True)
        ]
    paragraphs = _paragraphs((p.get("url") or "passage", [p["passage_text"]]) for p in passages)
    chosen = zip(paragraphs, passages, strict=True)
    support = tuple((each.title, 0) for each, passage in chosen if passage.get("is_selected"))
    plain = {"question": fields["query"], "kind": str(fields.get("query_type") or "").lower()}
    if "answers" in fields:
        given = listed(fields["answers"])
        plain["answers"] = [each for each in given if str(each).strip().lower() != _NO_ANSWER]
    return fields | _asked_of(paragraphs, support) | plain


def _pairs(value: Any, first: str, second: str) -> Iterable[tuple[Any, Any]]:
    """A list of pairs, or the two columns in which the `datasets` library keeps one."""
    return zip(value[first], value[second], strict=True) if isinstance(value, dict) else value


def _paragraphs(titled: Iterable[tuple[str, list[str]]]) -> tuple[Paragraph, ...]:
    """Titles are made different, since supporting facts name a paragraph by its title."""
    paragraphs = []
    seen: Counter[str] = Counter()
    for title, sentences in titled:
        seen[title] += 1
        spaced = tuple(
            " " + each if n and each and not each[0].isspace() else "" + each
            for n, each in enumerate(listed(sentences))
        )
        name = str(title) if seen[title] == 1 else f"{title} ({seen[title]})"
        paragraphs.append(Paragraph(name, spaced))
    return tuple(paragraphs)


def _asked_of(paragraphs: tuple[Paragraph, ...], support: tuple[tuple[str, int], ...]) -> Fields:
    context = PARAGRAPH_BREAK.join(paragraph.text for paragraph in paragraphs)
    return {"context": context, TITLED: (paragraphs, support)}
