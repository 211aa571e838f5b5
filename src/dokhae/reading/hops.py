"""Answering from several documents in turn, with the sentences that lead to the answer.

search/chains.py finds chains of sentences, and hop_spans.py has them read. A question that
compares two things takes another way, through comparison.py.
"""

from collections.abc import Callable
from dataclasses import replace

from dokhae.errors import InputError
from dokhae.reading.answer import Answer
from dokhae.reading.comparison import Side, compare
from dokhae.reading.extractor import Extractor
from dokhae.reading.hop_spans import WEIGHTS, Candidate, read_chains
from dokhae.reading.joined import Joined, support
from dokhae.search.chains import Chain, find_chains
from dokhae.search.collection import Searchable
from dokhae.search.facts import Fact, folded, title_share
from dokhae.text.names import find_names
from dokhae.text.normalize import nfc

MOST_HOPS = 8
_LONGEST_QUESTION = 2000  # characters
_SCALE, _ASTRAY = 4.0, 20.0  # in margins: a point of score, and a chain that lacks every name
_DOUBT = 1.0  # of margin, that a reader takes off because no one sentence fits the whole question
_LEAST_GAIN = 0.05  # of the question's terms


def follow(
    extractor: Extractor, question: str, collection: Searchable, hops: int, max_length: int
) -> tuple[list[Answer], list[float]]:
    """Return different answers with their support, best first, and the margin of each."""
    chains = _chains(question, collection, hops)
    extractor = replace(extractor, skim=False, brief=False)  # skimming would leave out the titles
    if sides := compare(extractor, question, chains):
        both = support(side.fact for side in sides)
        return [replace(_named(s), support=both) for s in sides], [s.margin for s in sides]
    found = read_chains(extractor, question, chains, max_length)
    if not found:
        return [], []
    best = found[0]
    margin = best.margin + _DOUBT - _ASTRAY * _unmet(question, best.chain)
    return (
        [replace(each.answer, support=support(_needed(each))) for each in found],
        [margin + _SCALE * float((each.features - best.features) @ WEIGHTS) for each in found],
    )


def across(
    ask: Callable[[str], list[Answer]], question: str, collection: Searchable, hops: int
) -> list[Answer]:
    """Have `ask` read the best chain's topics as one text, and trace its answers back."""
    chains = _chains(question, collection, hops) or [Chain()]
    joined, answers = Joined.of(chains[0].facts), []
    for answer in ask(joined.text):
        chain, placed = chains[0], None
        if answer.start is not None and answer.end is not None:
            placed = joined.place(answer.start, answer.end)
        if placed:
            chain = next((c for c in chains if any(map(placed.is_in, c.facts))), chain)
            answer = replace(answer, source=placed.answer.source, page=placed.answer.page)
        if placed and placed.answer.text == answer.text:
            answer = replace(placed.answer, score=answer.score)
        else:
            answer = replace(answer, start=None, end=None)
        answers.append(replace(answer, support=support(chain.facts)))
    return answers


def _named(side: Side) -> Answer:
    """A side of a comparison as an answer, with offsets if its topic has the same words."""
    joined = Joined.of([side.fact])
    start = joined.text.find(side.name)
    if start >= 0 and (placed := joined.place(start, start + len(side.name))):
        return placed.answer
    return Answer(side.name, 0, None, None, side.fact.passage.source, None, side.fact.text)


def _needed(candidate: Candidate) -> tuple[Fact, ...]:
    """The chain towards the answer, less any last facts that add nothing of the question."""
    facts, gains = candidate.chain.facts, candidate.chain.gains
    last = max(n for n, f in enumerate(facts) if gains[n] >= _LEAST_GAIN or f is candidate.fact)
    return facts[last::-1] if facts[0] is candidate.fact else facts[: last + 1]


def _unmet(question: str, chain: Chain) -> float:
    """How much of the question's names a chain lacks, from 0 to 1: it may be about another thing.

    Korean has no capitals, so there the names are what is quoted, or else the first noun.
    """
    question = nfc(question)
    names = list(find_names(question))
    proper = [name for name in names if name.is_proper] or names[:1]
    text = folded(" ".join(fact.topic.searched for fact in chain.facts))
    met = [title_share([name.text], text) > 0 for name in proper]
    return 1 - sum(met) / len(met) if met else 0.0


def _chains(question: str, collection: Searchable, hops: int) -> list[Chain]:
    if not isinstance(hops, int) or hops > MOST_HOPS:
        raise InputError(f"hops is {hops}; give a whole number from 1 to {MOST_HOPS}")
    if len(question) > _LONGEST_QUESTION:
        raise InputError(f"the question is over {_LONGEST_QUESTION:,} characters; shorten it")
    if not question.strip():
        raise InputError("the question is empty; write one")
    return find_chains(question, collection, hops)
