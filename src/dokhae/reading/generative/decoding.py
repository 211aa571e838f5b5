"""How an answer is searched for, and what a search returns."""

from dataclasses import dataclass

from dokhae.errors import InputError, require_positive

LENGTH_PENALTY = 0.0  # answers are short, so plain probability ranks them well
BUDGET = 1000
MOST_BEAMS = 128


@dataclass(frozen=True)
class Decoding:
    """Sequences are ranked by `log P / length ** length_penalty`, with length in tokens."""

    beams: int = 1
    length_penalty: float = LENGTH_PENALTY
    exhaustive: bool = False
    spans_only: bool = False
    budget: int = BUDGET  # the most prefixes that exhaustive search may expand in one window

    def __post_init__(self) -> None:
        require_positive(beams=self.beams, search_budget=self.budget)
        if self.beams > MOST_BEAMS or self.beams % 1:
            raise InputError(f"beams is {self.beams}; give a whole number up to {MOST_BEAMS}")
        if not 0 <= self.length_penalty <= 10:
            raise InputError(f"length_penalty is {self.length_penalty}; give 0 to 10")
        if self.exhaustive and self.beams > 1:
            raise InputError("exhaustive search has no beams; give one of the two options")


@dataclass(frozen=True)
class Hypothesis:
    """A whole target, from its opening tokens to its end, and `log P` given the opening."""

    ids: tuple[int, ...]
    log_probability: float

    def rank(self, length_penalty: float) -> float:
        return float(self.log_probability / len(self.ids) ** length_penalty)
