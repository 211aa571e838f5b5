"""Chains of sentences that answer a question together, found by beam search with no reader.

A chain grows by a sentence that covers more of the question and is tied to the one before: by
a bridge, which is a name that both have and the question lacks, or by being about something that
the question names. A step's score is linear in `FEATURES`; recipes/fit_hops.py fits the weights.
"""

from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dokhae.documents.passage import Passage
from dokhae.search.collection import Searchable, searched_text
from dokhae.search.facts import Fact, Topic, folded, mentions, split_facts, title_share
from dokhae.search.terms import question_terms, stems

FEATURES = {
    "new terms in the sentence": 5.18,
    "new terms in its topic": 6.79,
    "terms in the first sentence of the chain": 1.67,
    "new phrases": 5.18,
    "the question names its title": 2.52,
    "words of its title in the question": -1.27,
    "opens its topic": 1.13,
    "a bridge is its title": 2.09,
    "words of its title in the sentence before": 2.47,
    "rarity of the bridge": 0.46,
    "it names the title before": 1.01,
    "both titles are in the question": 2.46,
    "same passage": -2.88,
}
WEIGHTS = np.array(list(FEATURES.values()))
_HOP = 3.0  # what a further sentence must be worth
_BEAM = 8
_SEARCHED, _SEARCHED_BY_NAME, _NAMES = 12, 4, 12
_COMMON_SHARE, _COMMON_COUNT = 0.005, 10  # of passages: a word in more is no name

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Chain:
    """`bridges[n]` leads from `facts[n]` to the next, unless it is None."""

    facts: tuple[Fact, ...] = ()
    bridges: tuple[str | None, ...] = ()
    gains: tuple[float, ...] = ()
    """The share of the question that each fact is the first to cover."""
    score: float = 0.0
    features: Floats = field(default_factory=lambda: np.zeros(len(FEATURES)), compare=False)


def find_chains(question: str, collection: Searchable, hops: int) -> list[Chain]:
    """Return chains of up to `hops` sentences, best first."""
    search = _Search(question, collection)
    found: list[Chain] = []
    beam = [Chain()]
    for _ in range(hops):
        grown = [longer for chain in beam for longer in search.extend(chain)]
        grown.sort(key=lambda chain: -chain.score)
        found += grown
        beam = grown[:_BEAM]
    return sorted(found, key=lambda chain: -chain.score)


class _Search:
    def __init__(self, question: str, collection: Searchable) -> None:
        self._collection, self._question = collection, folded(question)
        self._stems = stems(question)
        self._phrases = [one[-3:] + other[:2] for one, other in pairwise(self._stems)]
        self._results = collection.search(question, _SEARCHED)
        # Words that no passage has would only water down those that tell passages apart.
        shares = self._results.shares([searched_text(hit.passage) for hit in self._results.hits])
        self._within_reach = shares.max(0, initial=0).sum() or 1.0
        self._facts: dict[Passage, list[Fact]] = {}
        self._held: dict[Fact, Floats] = {}
        self._by_name = cache(self._search_name)
        self._titles = cache(self._telling_titles)
        self._found = self._split([hit.passage for hit in self._results.hits])

    def extend(self, chain: Chain) -> list[Chain]:
        """Each chain that is `chain` and one more sentence."""
        had = np.max([np.zeros(self._width), *(self._held[f] for f in chain.facts)], 0)
        last = chain.facts[-1] if chain.facts else None
        rarity = self._bridges(chain)
        facts = self._found + self._behind(rarity, had)
        seen = {fact.words for fact in chain.facts}
        grown = []
        for fact in dict.fromkeys(facts):
            if fact.words in seen:
                continue
            bridge, ties = self._ties(last, fact, rarity) if last else (None, [0.0] * 6)
            if last and (not any(ties[:-1]) or (bridge and bridge in chain.bridges)):
                continue
            features = np.array([*self._match(fact, had, first=last is None), *ties])
            grown.append(
                Chain(
                    (*chain.facts, fact),
                    (*chain.bridges, bridge) if last else (),
                    (*chain.gains, features[0]),
                    chain.score + float(features @ WEIGHTS) - _HOP,
                    chain.features + features,
                )
            )
        return grown

    @property
    def _width(self) -> int:
        return 2 * len(self._results.keys) + len(self._phrases)

    def _split(self, passages: list[Passage]) -> list[Fact]:
        """The facts of `passages`. Notes how much of the question each new one holds."""
        new = {p: split_facts(p) for p in passages if p not in self._facts}
        self._facts |= new
        if facts := [fact for each in new.values() for fact in each]:
            texts = [text for fact in facts for text in (fact.searched, fact.topic.searched)]
            shares = self._results.shares(texts).reshape(len(facts), -1) / self._within_reach
            for fact, held in zip(facts, shares, strict=True):
                joined = "".join(stems(fact.searched))
                phrases = [(phrase in joined) / len(self._phrases) for phrase in self._phrases]
                self._held[fact] = np.concatenate([held, phrases])
        return [fact for passage in passages for fact in self._facts[passage]]

    def _match(self, fact: Fact, had: Floats, first: bool) -> list[float]:
        count, held = len(self._results.keys), self._held[fact]
        new = np.maximum(held - had, 0)
        own = held[:count].sum()
        named = title_share(self._titles(fact.topic), self._question)
        return [
            *(new[:count].sum(), new[count : 2 * count].sum(), own * first),
            *(new[2 * count :].sum(), named == 1, named, fact.start == fact.topic.start),
        ]

    def _telling_titles(self, topic: Topic) -> tuple[str, ...]:
        """A topic's titles, less a subject such as 이름 that the question has by chance."""
        if len(topic.titles) < 2 or not mentions(self._question, folded(topic.titles[0])):
            return topic.titles
        results = self._results
        idf = results.idf[np.isin(results.keys, question_terms(topic.titles[0]))]
        common = idf.max(initial=0) < np.log(min(1 / _COMMON_SHARE, results.total / _COMMON_COUNT))
        return topic.titles[1:] if common else topic.titles

    def _bridges(self, chain: Chain) -> dict[str, float]:
        """The names by which `chain` may go on, and how rare each is, from 0 to 1."""
        if not chain.facts:
            return {}
        last, used = chain.facts[-1], folded(" ".join(filter(None, chain.bridges)))
        names = [
            name
            for name in dict.fromkeys([*last.names, *last.topic.titles])
            if not mentions(self._question + used, folded(name))
        ]
        rarity = {name: self._by_name(name)[0] for name in names[: 4 * _NAMES]}
        return dict(sorted(rarity.items(), key=lambda item: -item[1])[:_NAMES])

    def _search_name(self, name: str) -> tuple[float, list[Passage]]:
        results = self._collection.search(name, _SEARCHED_BY_NAME)
        rarest = np.log1p(max(results.total - 1.5, 1) / 2.5)  # the idf of a term in two passages
        rarity = min(results.idf.max(initial=0) / rarest, 1)
        return float(rarity), [hit.passage for hit in results.hits]

    def _behind(self, names: dict[str, float], had: Floats) -> list[Fact]:
        """The facts that search finds by each name, alone and with the rest of the question."""
        if self._results.short:
            return []
        missing = self._results.keys[had[: len(self._results.keys)] == 0]
        rest = " ".join(w for w in self._stems if np.isin(question_terms(w), missing).any())
        passages = []
        for name in names:
            hits = self._collection.search(f"{name} {rest}", 2 * _SEARCHED_BY_NAME).hits
            found = [*self._by_name(name)[1], *(hit.passage for hit in hits)]
            passages += [p for p in found if mentions(folded(searched_text(p)), folded(name))]
        return self._split(passages)

    def _ties(
        self, last: Fact, fact: Fact, rarity: dict[str, float]
    ) -> tuple[str | None, list[float]]:
        """The bridge from `last` to `fact`, and the features of that step."""
        same = fact.topic is last.topic or (fact.passage == last.passage and fact.passage.head > 0)
        titles = [t for t in self._titles(fact.topic) if t not in last.topic.titles]
        asked = title_share(titles, self._question) == 1
        titles = [t for t in titles if not mentions(self._question, folded(t))]
        titled = [t for t in titles if mentions(last.words, folded(t))]
        shared = [name for name in rarity if mentions(fact.words, folded(name))]
        opening = [name for name in shared if fact.words.startswith(folded(name)[:-1])]
        earlier = tuple(t for t in self._titles(last.topic) if t not in fact.topic.titles)
        return next(iter(titled + opening + shared), None), [
            bool(titled or opening),
            title_share(titles, last.words),
            max((rarity[name] for name in shared), default=0),
            title_share(earlier, fact.words) == 1,
            asked and title_share(earlier, self._question) == 1,
            same,
        ]
