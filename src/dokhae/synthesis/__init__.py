"""Training questions made by rule from unlabelled Korean documents."""

from dokhae.synthesis.api import synthesize

__all__ = ["synthesize"]
