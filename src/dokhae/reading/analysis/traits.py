"""What sort of question and answer an example has, and what makes it hard. All are rules."""

import re
from functools import lru_cache

from dokhae.datasets import Example
from dokhae.reading.kinds.detect import BLANK, is_yes_no
from dokhae.reading.kinds.words import WORD, content_words, stem
from dokhae.text.normalize import nfc
from dokhae.text.sentences import sentence_around, sentence_spans

Span = tuple[int, int]

HARD = LOW_OVERLAP, PRONOUN, UNANSWERABLE, MULTI_HOP = (
    "low word overlap",
    "pronoun in the evidence",
    "unanswerable",
    "multi-hop",
)
NO_ANSWER = "no answer"
LENGTHS = {1: "1 word", 2: "2 words", 5: "3–5 words", 10: "6–10 words", 0: "11 words or more"}

_LOW_SHARE = 1 / 3
_MULTI_HOP_KINDS = ("bridge", "comparison", "multi-hop", "multi-sentence")
_PRONOUN = re.compile(
    r"\b(?:[Ss]he|[Hh](?:e|ers?|im|is)|[Tt]he(?:y|m|irs?))\b"
    r"|(?<!\w)(?:그녀|그들|이들|그(?:[는가의를와도]|에게)(?!\w))"
)
# A Korean question often has no question word, and ends in the noun that it asks for.
_END = r"(?:[은는](?: 무엇\w*| 뭐\w*)?)?\W*$"
_QUESTION = re.compile(
    "|".join(
        f"(?P<{name}>{pattern})"
        for name, pattern in {
            "when": r"\bwhen\b|\b(?:what|which) (?:year|date|day|month|century|decade|time)\b|언제"
            rf"|몇 ?(?:년도|년에|월|세기)|(?:[년연]도|\b해|날짜?|시기|시점|\b때|시대|일자){_END}",
            "how_many": r"\bhow (?:many|much|long|old|far|large|big|tall|high|often)\b|몇|얼마|며칠"
            rf"|\bwhat percent|(?:\b수|개수|인원|금액|가격|비율|나이|기간|길이|면적|인구){_END}",
            "who": rf"\bwho(?:m|se)?\b|누구|누가"
            rf"|(?:사람|인물|\b자|\b왕|감독|작가)(?:의 이름)?{_END}",
            "where": rf"\bwhere\b|어디|(?:곳|장소|지역|도시|나라|국가|위치)(?:의 이름)?{_END}",
            "why": rf"\bwhy\b|\b왜\b|어째서|(?:이유|원인|까닭|목적|계기){_END}",
            "how": rf"\bhow\b|어떻게|(?:방법|방식){_END}",
            "which": r"\bwhich\b|어느|어떤|어떠한",
            "what": r"\bwhat\b|무엇|무슨|[뭐뭘뭔]|[은는]\W*$",
        }.items()
    )
)
_ANSWERS = {
    name: re.compile(pattern, re.IGNORECASE)
    for name, pattern in {
        "yes or no": r"^(?:yes|no|true|false|예|네|아니[오요])\W*$",
        "date": r"\d{3,4} ?년|\d ?(?:월|세기|년대)|^\D{0,9}\b(?:1\d|20)\d\ds?\W*$|th century"
        r"|\b(?:january|february|march|april|may|june|july|august|\w+[eo]m?ber),? \d"
        r"|\d (?:january|february|march|april|may|june|july|august|\w+[eo]m?ber|bc|ad)\b",
        "number": r"^(?:\W|약 |about |over )*(?:\d|(?:one|two|three|four|five|six|seven|eight|nine"
        r"|ten|twelve|twenty)\b|(?:한|두|세|네|다섯|여섯|일곱|여덟|아홉|열) [명개번차가달])",
    }.items()
}
_LONGEST_PHRASE = 5  # words

_stem = lru_cache(1 << 17)(stem)


def question_type(question: str) -> str:
    if BLANK.search(question):
        return "cloze"
    if is_yes_no(question):
        return "yes or no"
    found = [match.lastgroup or "" for match in _QUESTION.finditer(nfc(question).lower())]
    # English asks with its first such word. One that only opens a clause gives way to the next.
    if len(found) > 1 and found[0] == "when" and "," in question:
        del found[0]
    return found[0].replace("_", " ") if found else "other"


def asked_type(example: Example) -> str:
    """`question_type`, where a statement to be judged true or false is a yes/no question too."""
    verdicts = example.choices and all(map(_ANSWERS["yes or no"].search, example.choices))
    return "yes or no" if verdicts else question_type(example.question)


def answer_type(example: Example) -> str:
    if not example.answers:
        return NO_ANSWER
    if example.parts:
        return "several spans"
    answer = nfc(example.answers[0]).strip()
    if len(answer.split()) > _LONGEST_PHRASE:
        return "clause or sentence"
    return next((name for name, rule in _ANSWERS.items() if rule.search(answer)), "name or phrase")


def answer_length(example: Example) -> str:
    if not example.answers:
        return NO_ANSWER
    words = len(example.answers[0].split())
    return next((name for most, name in LENGTHS.items() if words <= most), LENGTHS[0])


def hard_kinds(example: Example) -> list[str]:
    kinds = [MULTI_HOP] if example.kind.lower() in _MULTI_HOP_KINDS else []
    if not example.answers:
        return [UNANSWERABLE, *kinds]
    if evidence := nfc(" ".join(example.context[a:b] for a, b in evidence_spans(example))):
        if _share(content_words(nfc(example.question)), evidence) <= _LOW_SHARE:
            kinds.append(LOW_OVERLAP)
        if _PRONOUN.search(evidence):
            kinds.append(PRONOUN)
    return kinds


def evidence_spans(example: Example) -> list[Span]:
    """The supporting facts; else the answer's sentence; else the one likest question and answer."""
    if example.span and not (example.support or example.choices):
        return [sentence_around(example.context, *example.span)]
    if support := example.support_spans():
        return support
    words = content_words(nfc(" ".join([example.question, *example.answers[:1]])))
    sentences = sentence_spans(example.context)
    shares = [_share(words, nfc(example.context[start:end])) for start, end in sentences]
    return [sentences[shares.index(max(shares))]] if sentences else []


def _share(stems: list[str], text: str) -> float:
    """How many of `stems` the text has, alone or in a compound; all, if there are none."""
    lower, own = text.lower(), set(map(_stem, WORD.findall(text)))
    found = [each in own or (len(each.encode()) > 3 and each in lower) for each in stems]
    return sum(found) / len(found) if found else 1.0
