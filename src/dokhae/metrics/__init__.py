"""Each benchmark's own scorer."""

from dokhae.metrics.scorers import METRICS
from dokhae.metrics.scoring import Score, score

__all__ = ["METRICS", "Score", "score"]
