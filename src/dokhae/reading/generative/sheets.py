"""What a generative model is given to read: a short text whole, or a search's best passages.

Passages are packed together, as many as fill a window, so that the model itself weighs one
against another and can draw on several.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from dokhae.documents import Document
from dokhae.documents.passage import Passage
from dokhae.reading.answer import Answer
from dokhae.reading.contents import Readable, answer_at
from dokhae.reading.generative.locate import occurrences
from dokhae.reading.generative.prompts import Prompt, Prompter

_SEARCHED = 12
_MOST_SHEETS = 3
_LEAST_WEIGHT = 0.4  # a passage with less of the best one's BM25 score is not read
_GAP = "\n\n"


@dataclass(frozen=True)
class Sheet:
    """A text in windows. `weight` is its best passage's search score, as a share of the best."""

    question: str
    origin: Document | Sequence[Passage]
    text: str
    prompts: list[Prompt]
    weight: float = 1.0

    def place(self, written: str, prompt: Prompt) -> Answer:
        """`written` as an answer: the document's own words and offsets, if they occur there."""
        for span in occurrences(written, self.text[prompt.start : prompt.end], self.question):
            start, end = (prompt.start + at for at in span)
            if isinstance(self.origin, Document):
                return answer_at(self.origin, start, end)
            starts = [0, *accumulate(len(each.text) + len(_GAP) for each in self.origin)]
            n = bisect_right(starts, start) - 1
            if q := self.origin[n].quote(start - starts[n], end - starts[n]):
                return Answer(q.text, 0, q.start, q.end, self.origin[n].source, q.page, q.evidence)
        read = [self.origin] if isinstance(self.origin, Document) else self.origin
        sources = {each.source for each in read}
        return Answer(written, 0, None, None, sources.pop() if len(sources) == 1 else None)


def make_sheets(prompter: Prompter, question: str, contents: Readable) -> list[Sheet]:
    """The sheets to read, likeliest first."""
    if isinstance(contents, Document):
        return [Sheet(question, contents, contents.text, prompter.prompts(question, contents.text))]

    def packed(passages: Sequence[Passage], weight: float) -> Sheet:
        text = _GAP.join(passage.text for passage in passages)
        return Sheet(question, passages, text, prompter.prompts(question, text), weight)

    prompter.prompts(question, "")  # refuses an empty question, though nothing be found
    results = contents.search(question, _SEARCHED)
    sheets: list[Sheet] = []
    group: list[Passage] = []
    seen: set[str] = set()
    for hit in results.hits:
        if hit.passage.text in seen:
            continue
        seen.add(hit.passage.text)
        weight = hit.score / (results.hits[0].score or 1.0)
        if not results.short and weight < _LEAST_WEIGHT:
            break
        if group and len((fuller := packed([*group, hit.passage], sheets[-1].weight)).prompts) == 1:
            group, sheets[-1] = [*group, hit.passage], fuller
        elif results.short or len(sheets) < _MOST_SHEETS:
            group = [hit.passage]
            sheets.append(packed(group, max(weight, _LEAST_WEIGHT)))
        else:
            break
    return sheets
