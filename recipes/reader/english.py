"""English questions by rule: a sentence's words around a name or number, after a question word.

They are not grammatical. They only give teachers English text to show a student their logits on.
"""

import re

from labelled import ENGLISH_PHRASE

from dokhae.synthesis.question import Phrase, Question
from dokhae.text.corpus import read_corpus
from dokhae.text.sentences import sentence_around

_OPENINGS = {
    "year": ["When did", "In what year was", "What year did"],
    "count": ["How many", "How much"],
    "name": ["Who", "Who was", "What is the name of", "Which"],
    "place": ["Where was", "Where did"],
    "noun": ["What is", "What did", "What type of"],
}
_PER_PARAGRAPH = 4


def english_questions(corpus, rng):
    for text in read_corpus(corpus):
        for paragraph in re.findall(r"(?m)^.{200,1300}$", text):
            found = list(ENGLISH_PHRASE.finditer(paragraph))
            for phrase in rng.sample(found, min(len(found), _PER_PARAGRAPH)):
                start, end = sentence_around(paragraph, *phrase.span())
                before = re.findall(r"[\w'-]+", paragraph[start : phrase.start()])
                after = re.findall(r"[\w'-]+", paragraph[phrase.end() : end])
                kind = phrase.lastgroup
                if kind == "name" and before[-1:] in (["in"], ["at"], ["from"]):
                    kind = "place"
                before, after = before[-rng.randint(3, 9) :], after[: rng.randint(1, 6)]
                words = after + before if kind == "count" else before + after
                words = [word for word in words if rng.random() > 0.15]
                if len(words) > 3:
                    text = f"{rng.choice(_OPENINGS[kind])} {' '.join(words)}?"
                    yield Question(text, paragraph, "english", Phrase(*phrase.span(), kind))
