"""The student's lessons: an endless stream of varied questions, which only the teacher labels.

As no label has to survive it, a question can be changed in any way that a user's might differ.
"""

import random
import re
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise

import labelled
import numpy as np
import torch
from asker import PAD
from frames import Frames
from torch.nn.functional import pad

from dokhae.reading.skim import excerpt
from dokhae.synthesis import misses
from dokhae.synthesis.question import Phrase, Question
from dokhae.text.normalize import normalize
from dokhae.text.sentences import sentence_around
from dokhae.training.distill import DistilledTask
from dokhae.training.samples import Sample

_POOLED = 8  # batches that are drawn together, and then sorted by length
_FRAMES_SHARE = 0.07
_STATES_WEIGHT = 8.0
_KOREAN_PHRASE = re.compile(
    r"(?<![\w,.])(?:(?P<year>\d{3,4}년)|(?P<number>\d[\d,.]*[가-힣%])"
    r"|(?P<noun>[가-힣]{2,}?)(?<![하되있없키])(?=(?:[은는이가을를의와과]|에서?) ))"
)
_CASUAL = {
    r"무엇인가요?\?$": ["뭐야?", "뭔가요?", "무엇입니까?"],
    r"(?<=누구|언제|어디|얼마)인가요?\?$": ["야?", "예요?", "입니까?"],
    r"(?<=[했었았였])(?:는가|나요|나)\?$": ["어?", "어요?", "습니까?", "지?"],
}


class Stream(DistilledTask):
    """`sources` are (share, questions); neighbouring questions should be on one topic."""

    workers = 12

    def __init__(self, student, teachers, split, sources, names, steps, batch_size):
        super().__init__(student, student.settings("char"), split, batch_size, 0, teachers)
        self._sources, self._names, self._steps = sources, names, steps
        self.settings["steps"] = steps
        self._pool = lru_cache(self.workers)(self._draw)
        if torch.cuda.is_available():  # about half of a layer's time is not in its products
            for network in (self.network, *(teacher.network for teacher in self.teachers)):
                for layer in network.model.encoder.layer:
                    layer.forward = torch.compile(layer.forward, dynamic=True)
            self.mismatch = torch.compile(self.mismatch, dynamic=True)

    def batches(self, epoch):
        return range(self._steps)

    def parts(self, step, device, processes):
        """Workers take the steps in turn, so each pool is drawn by only one."""
        turn, worker = divmod(step, self.workers)
        batch = self._pool(f"{worker} {turn // _POOLED}")[turn % _POOLED]
        whole = device.type == "cuda" and processes == 1
        return [(batch, 1.0)] if whole else super().parts(batch, device, processes)

    def collate(self, batch):
        """Always some padding, to a multiple of 8, so that one compiled graph serves."""
        collated = super().collate(batch)
        for arguments in (collated[0], *(lesson[0] for lesson in collated[-1])):
            more = (0, 8 - arguments[0].shape[1] % 8)
            for n, value in ((0, PAD), (1, 0), (3, 0)):
                arguments[n] = pad(arguments[n], more, value=value)
        return collated

    def _read(self, examples):
        with torch.compiler.set_stance("force_eager"):
            return super()._read(examples)

    def trust(self, taught, fits):
        return 1.0, _STATES_WEIGHT

    def rate_scale(self, name):
        return 4.0 if "bridges" in name or "char_head" in name else 1.0

    def _draw(self, seed):
        """Batches with about as many tokens each."""
        rng = random.Random(seed)
        questions = Variations(self._sources, self._names, rng)
        samples = [self._sample(questions.draw(), rng) for _ in range(self._batch_size * _POOLED)]
        samples.sort(key=len)
        tokens = np.cumsum([len(sample) + 16 for sample in samples])
        cuts = tokens.searchsorted(np.linspace(0, tokens[-1], _POOLED + 1), "right")
        batches = [samples[a:b] or samples[:1] for a, b in pairwise(cuts)]
        return rng.sample(batches, _POOLED)

    def _sample(self, question, rng):
        asked = self.windower.question(normalize(question.text).text.strip())
        passage = self.windower.tokenize(normalize(question.context).text)
        ranges = list(self.windower.ranges(asked, passage))
        at = question.answer.start if question.answer else -1
        holding = [
            (a, b) for a, b in ranges if passage.offsets[a, 0] <= at < passage.offsets[b - 1, 1]
        ]
        return Sample(asked, passage, *rng.choice(holding or ranges), None)


class Variations:
    def __init__(self, sources, names, rng):
        self._shares, self._sources = zip(*sources, strict=True)
        self._rng, self._stock = rng, misses.Stock(rng)
        self._frames = Frames(names, rng).questions()

    def draw(self):
        rng = self._rng
        if rng.random() < _FRAMES_SHARE:
            question, neighbour = next(self._frames), next(self._frames)
        else:
            [source] = rng.choices(self._sources, self._shares)
            at = rng.randrange(len(source))
            question, neighbour = source[at], source[(at + rng.randint(-25, 25)) % len(source)]
            question = self._changed(question, neighbour) or question
        if len(question.context) < 300 and rng.random() < 0.3:
            question = self._among(question, neighbour)
        return replace(question, text=self._reworded(question.text))

    def _changed(self, question, neighbour):
        """Another passage, a near miss, or only some of the sentences."""
        draw = self._rng.random()
        if draw < 0.04:
            return misses.elsewhere(question, neighbour.context, "searched")
        if draw < 0.16:
            part = excerpt(question.text, question.context)
            return part and Question(question.text, part.text, "skimmed")
        if not question.answer:
            return None
        if draw < 0.21:
            return misses.remove_evidence(question)
        if draw < 0.22:
            return _cloze(question)
        if self._rng.random() < 0.2:
            question = labelled.shortened(question, self._rng)
        if draw < 0.4:
            pattern = labelled.ENGLISH_PHRASE if question.text.isascii() else _KOREAN_PHRASE
            phrases = labelled.matched(pattern, question.context)
            question = labelled.with_subject(question, phrases, self._stock)
            if draw < 0.28:
                return misses.add_twin(question, self._stock)
            return labelled.near_miss(question, self._stock)
        return question

    def _among(self, question, neighbour):
        """A short text inside a longer one."""
        [source] = self._rng.choices(self._sources, self._shares)
        other = self._rng.choice([neighbour, self._rng.choice(source)]).context
        if other == question.context:
            return question
        texts = self._rng.sample([question.context, other[: self._rng.randint(100, 500)]], 2)
        return Question(question.text, "\n".join(texts), question.kind)

    def _reworded(self, text):
        rng = self._rng
        if rng.random() < 0.1:
            for ending, others in _CASUAL.items():
                text = re.sub(ending, rng.choice(others), text)
        return (text.lower().rstrip("?") or text) if rng.random() < 0.07 else text


def _cloze(question):
    """The answer's sentence, with the word that `ask` puts in a blank."""
    context, answer = question.context, question.answer
    start, end = sentence_around(context, answer.start, answer.end, 60)
    blank = "what" if question.text.isascii() else "무엇"
    return replace(question, text=context[start : answer.start] + blank + context[answer.end : end])


def asked_questions(rows, rng):
    """The asker's rows as questions. Some passages stand under their title, as searched ones do."""
    for row in rows:
        titled = row["title"] + rng.choice([";\n", ";\n", "\n"]) + row["context"]
        for text, answer in row["questions"].items():
            context = titled if row["title"] and rng.random() < 0.25 else row["context"]
            start = context.index(answer, len(context) - len(row["context"]))
            phrase = (
                Phrase(start, start + len(answer), labelled.category(answer)) if answer else None
            )
            yield Question(text, context, "asked", phrase)
