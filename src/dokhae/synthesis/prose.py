"""Questions from a sentence: the clause around a phrase, turned to ask for it.

세종은 1443년에 훈민정음을 만들었다.
  in place    세종은 언제 훈민정음을 만들었나?
  relative    세종이 훈민정음을 만든 해는?
  cloze       세종은 ___에 훈민정음을 만들었다.
대통령의 임기는 5년으로 한다.
  attribute   대통령의 임기는 몇 년인가?
"""

import random
from collections.abc import Callable, Iterator

from dokhae.synthesis.clauses import SUBJECT, TOPIC, Clause, clause_around
from dokhae.synthesis.grammar import ask_value, attach, copula
from dokhae.synthesis.phrases import asking
from dokhae.synthesis.question import Phrase, Question
from dokhae.synthesis.words import Sentence, Word
from dokhae.text.morphemes import load_kiwi

Synonym = Callable[[str], str]

_ENDINGS = {"는가": 6, "나": 4, "나요": 3, "습니까": 1, "어요": 1, "을까": 1}
_CLOZE_SHARE, _RELATIVE_SHARE, _TITLE_SHARE, _SYNONYM_SHARE = 0.05, 0.5, 0.7, 0.25


class Asker:
    """Makes the questions of one passage."""

    def __init__(self, context: str, title: str, synonym: Synonym, rng: random.Random) -> None:
        self._context, self._title, self._synonym, self._rng = context, title, synonym, rng

    def questions(self, sentence: Sentence, phrases: list[Phrase]) -> Iterator[Question]:
        for answer in phrases:
            clause = clause_around(sentence, answer)
            if clause is None:
                continue
            subject, attribute = clause.about(phrases)
            if self._rng.random() < _CLOZE_SHARE:
                kind, text = "cloze", self._cloze(sentence, answer)
            else:
                kind, text = self._ask(clause, answer, (subject, attribute))
            if text and self._context[answer.start : answer.end] not in text:
                about = attribute if kind == "attribute" else None
                yield Question(text, self._context, kind, answer, subject, about)

    def _cloze(self, sentence: Sentence, answer: Phrase) -> str:
        low, high = sentence[0].morphemes[0].start, sentence[-1].last.end
        text = f"{self._context[low : answer.start]}___{self._context[answer.end : high]}."
        return text if len(text) <= 120 else ""

    def _ask(
        self, clause: Clause, answer: Phrase, kept: tuple[Phrase | None, ...]
    ) -> tuple[str, str]:
        rng, ways = self._rng, asking(answer.category)
        before, after = (
            [self._reworded(word, kept) for word in words]
            for words in (clause.before, clause.after)
        )
        word = rng.choice(ways.words)
        has_subject = clause.particle in SUBJECT or any(
            each.particle in SUBJECT for each in clause.before + clause.after
        )
        if not has_subject:  # Korean leaves out a subject that is the text's own topic
            named = any(self._title in each for each in before + after)
            if named or rng.random() >= _TITLE_SHARE:
                return "in place", ""
            before.insert(0, attach(self._title, "은"))
        decrees = clause.particle in ("으로", "로") and [w.text for w in clause.after] == ["한다"]
        if decrees or not clause.after:
            if len(clause.before) < 2 or clause.before[-1].particle not in TOPIC:
                return "attribute", ""
            return "attribute", ask_value(" ".join(before)[:-1], word, rng)
        if len(before) + len(after) < 3:
            return "in place", ""

        heads = ways.heads if clause.movable else ()
        if heads and rng.random() < _RELATIVE_SHARE:
            # A topic cannot stand inside a relative clause; it becomes the subject.
            topics = {each.text for each in clause.before if each.particle in TOPIC}
            topics.add(attach(self._title or " ", "은"))
            words = [attach(w[:-1], "이") if w in topics else w for w in before + after[:-1]]
            verb = _conjugate(clause, "relative")
            head = " ".join([*words, verb, rng.choice(heads)])
            last = ways.words[0] if ways.words != ("왜",) else "무엇"
            return "relative", verb and ask_value(head, last, rng)
        particle = "이" if clause.particle in TOPIC else clause.particle
        if answer.category in ("year", "date"):
            particle = "에" if particle in ("", "에는") else particle
        bare = word == "왜" or (word == "언제" and particle == "에")
        [ending] = rng.choices(list(_ENDINGS), list(_ENDINGS.values()))
        asked, verb = word if bare else attach(word, particle), _conjugate(clause, ending)
        late = clause.movable and clause.after[-2:][0].last.tag[0] == "J" and rng.random() < 0.4
        middle = [*after[:-1], asked] if late else [asked, *after[:-1]]
        if clause.after[-1].morphemes[-2].tag == "VCP":
            verb = copula(_stem_text(clause.after[-1]), rng)
        return "in place", verb and " ".join([*before, *middle, verb]) + "?"

    def _reworded(self, word: Word, kept: tuple[Phrase | None, ...]) -> str:
        first, particle = word.morphemes[0], word.particle
        if (
            first.tag != "NNG"
            or word.text != first.form + particle
            or any(phrase and phrase.start <= first.start < phrase.end for phrase in kept)
            or self._rng.random() >= _SYNONYM_SHARE
        ):
            return word.text
        return attach(self._synonym(first.form), particle)


def _stem_text(word: Word) -> str:
    return "".join(m.form for m in word.morphemes[:-2])


def _conjugate(clause: Clause, ending: str) -> str:
    """The clause's predicate with a question ending, or as a modifier for "relative"."""
    morphemes = clause.after[-1].morphemes[:-1]
    stem = [(m.form, m.tag) for m in morphemes if m.tag != "EP"]
    if not stem or not stem[-1][1].startswith(("V", "XS")):
        return ""
    form, tag = stem[-1]
    state = tag.startswith(("VA", "XSA", "VC")) and form[-1] not in "있없"
    if ending == "relative":
        last = (
            "던" if clause.past and form[-1] in "있없" else "은" if state or clause.past else "는"
        )
        tail = [(last, "ETM")]
    elif clause.past:
        tail = [("었", "EP"), (ending, "EF")]
    else:
        plain = {"는가": "은가", "나": "은가", "나요": "은가요"}
        tail = [(plain.get(ending, ending) if state else ending, "EF")]
    return str(load_kiwi().join(stem + tail))
