"""Each benchmark's own scorer."""

from dokhae.metrics.scoring import METRICS, Score, score

__all__ = ["METRICS", "Score", "score"]
