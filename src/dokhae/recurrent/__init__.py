"""Recurrent language models: the network, sampling, and how gradients travel through time."""

from dokhae.errors import require_extra

require_extra("train", "a recurrent model")

from dokhae.recurrent.gradients import analyze_gradients  # noqa: E402
from dokhae.recurrent.language_model import LanguageModel  # noqa: E402
from dokhae.recurrent.report import GradientReport  # noqa: E402

__all__ = ["GradientReport", "LanguageModel", "analyze_gradients"]
