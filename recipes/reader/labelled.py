"""Questions that people or models labelled, and near misses made from them."""

import json
import re
from pathlib import Path

import corpus

import dokhae
from dokhae.synthesis import misses
from dokhae.synthesis.phrases import Names, find_phrases, value_category
from dokhae.synthesis.question import Phrase, Question
from dokhae.synthesis.words import analyse
from dokhae.text.morphemes import load_kiwi
from dokhae.text.sentences import sentence_around, sentence_spans

LABELS = Path(__file__).with_name("labels")
ENGLISH_PHRASE = re.compile(
    r"(?P<year>\b(?:1\d|20)\d\d\b)|(?P<count>\b\d[\d,.]*\d\b)"
    r"|(?P<name>(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]+)*)"
    r"|(?:(?<=\bthe )|(?<=\bof )|(?<=\ba ))(?P<noun>[a-z]{5,})(?= (?:of|in|is|was|and|to)\b|[,.])"
)
_OPPOSITES = """first/last most/least largest/smallest before/after early/late high/low more/less
highest/lowest increase/decrease increased/decreased began/ended begin/end start/stop win/lose
won/lost north/south east/west northern/southern eastern/western major/minor new/old large/small
oldest/newest best/worst public/private male/female men/women allowed/banned support/oppose
supported/opposed include/exclude included/excluded common/rare modern/ancient higher/lower
longest/shortest open/close opened/closed born/buried accepted/rejected always/never long/short
majority/minority maximum/minimum positive/negative built/destroyed created/destroyed"""
_OPPOSITE = {
    a: b for pair in _OPPOSITES.split() for a, b in (pair.split("/"), pair.split("/")[::-1])
}
_AUXILIARY = re.compile(r"\b(?:is|was|are|were|did|does|do|can|has|have)\b")
_LONGEST_TRIMMED = 25


def load(path, limit=None, trim=False):
    """A dataset's questions. `trim` takes particles off answers, as K-QuAD needs."""
    questions = []
    for example in dokhae.load_dataset(path).examples[:limit]:
        span = _trimmed(example) if trim and example.span else example.span
        if span or not example.answers:
            answer = span and Phrase(*span, category(example.context[slice(*span)]))
            questions.append(Question(example.question, example.context, "labelled", answer))
    return questions


def model_labelled(data):
    """The rows of labels/, each with its questions. Those on Wikipedia hold only offsets."""
    # Rows are held out by their number, so a new file goes last.
    for file in (LABELS / f"{name}.jsonl" for name in ("documents", "wikipedia", "contrasts")):
        for row in map(json.loads, file.read_text("utf-8").splitlines()):
            context = row.get("context")
            if not context:
                texts = (
                    t
                    for title, t in corpus.articles(data, row["language"])
                    if title == row["title"]
                )
                context = next(texts, "")[slice(*row["passage"])]
            questions = [
                Question(
                    text,
                    context,
                    "written",
                    span and Phrase(*span, category(context[slice(*span)])),
                )
                for text, span in row["questions"].items()
                if context
            ]
            yield from [(row, questions)] * bool(questions)


def shortened(question, rng):
    """The answer's sentence, and at times one beside it."""
    spans = sentence_spans(question.context)
    start, end = sentence_around(question.context, question.answer.start, question.answer.end)
    draw = rng.random()
    if draw < 0.35:
        start = max((a for a, _ in spans if a < start), default=start)
    elif draw < 0.55:
        end = min((b for _, b in spans if b > end), default=end)
    return misses.crop(question, start, end)


def with_subjects(questions, stock):
    """`with_subject` for each, with Korean phrases from a morphological analysis."""
    korean = list({q.context: None for q in questions if not q.text.isascii()})
    analysed = dict(zip(korean, analyse(korean), strict=True))
    names = Names(sentence for sentences in analysed.values() for sentence in sentences)
    for question in questions:
        context = question.context
        if context in analysed:
            phrases = [p for each in analysed[context] for p in find_phrases(context, each, names)]
        else:
            phrases = matched(ENGLISH_PHRASE, context)
        yield with_subject(question, phrases, stock)


def matched(pattern, context):
    language = "en " * (pattern is ENGLISH_PHRASE)
    return [
        Phrase(*found.span(), language + found.lastgroup) for found in pattern.finditer(context)
    ]


def with_subject(question, phrases, stock):
    """Mark a phrase that the question shares with the answer's sentence, and fill `stock`."""
    context, answer = question.context, question.answer
    stock.add(context, [*phrases, answer])
    start, end = sentence_around(context, answer.start, answer.end)
    shared = [
        phrase
        for phrase in phrases
        if start <= phrase.start < end
        and question.words(phrase) in question.text
        and (phrase.end <= answer.start or answer.end <= phrase.start)
    ]
    named = [phrase for phrase in shared if phrase.category not in ("thing", "en noun")]
    pool = named if named and stock.rng.random() < 0.8 else shared
    subject = stock.rng.choice(pool) if pool else None
    return Question(question.text, context, question.kind, answer, subject)


def near_miss(question, stock):
    opposite = question.text.isascii() and contradicted(question, stock.rng)
    return opposite or misses.swap_subject(question, stock) or misses.remove_evidence(question)


def contradicted(question, rng):
    """An English question with a word of its evidence turned to the opposite, or negated."""
    evidence = set(re.findall(r"\w+", question.context.lower()))
    words = [w for w in re.findall(r"\w+", question.text) if w in _OPPOSITE and w in evidence]
    words = [word for word in words if _OPPOSITE[word] not in evidence]
    if words:
        word = rng.choice(words)
        text = re.sub(rf"\b{word}\b", _OPPOSITE[word], question.text, count=1)
    elif rng.random() < 0.15 and not evidence & {"not", "no", "never", "t"}:
        negation = rng.choice([" not", "n't", " never"])
        text = _AUXILIARY.sub(lambda verb: verb[0] + negation, question.text, count=1)
    else:
        return None
    return Question(text, question.context, "contradicted") if text != question.text else None


def category(answer):
    if not answer.isascii():
        return f"answer {value_category(answer)}"
    return f"en answer {any(map(str.isdigit, answer))} {answer[0].isupper()}"


def _trimmed(example):
    start, end = example.span
    low = max(0, start - 30)
    tokens = load_kiwi().tokenize(example.context[low : end + 30])
    inside = [token for token in tokens if start <= low + token.start < end]
    while inside and (inside[-1].tag[0] in "JE" or inside[-1].tag in ("SF", "SP", "VCP")):
        inside.pop()
    if inside and inside[-1].tag[0] not in "VX" and end - start <= _LONGEST_TRIMMED:
        return start, min(end, low + inside[-1].end)
    return None
