"""Machine reading comprehension for Korean and English."""

from importlib import import_module
from typing import TYPE_CHECKING

from dokhae.errors import InputError

if TYPE_CHECKING:
    from dokhae.datasets import load_dataset
    from dokhae.documents import Document, read_document, read_documents
    from dokhae.metrics import Score, score
    from dokhae.reading.analysis.stats import Stats, stats
    from dokhae.reading.answer import Answer, Support
    from dokhae.reading.evaluation import evaluate, predict
    from dokhae.reading.reader import Reader
    from dokhae.reading.tuning import Tuning, tune
    from dokhae.search import Index
    from dokhae.synthesis import synthesize
    from dokhae.training.api import train
    from dokhae.training.noise import DenoisingCollator, Noise
    from dokhae.training.pretrain import pretrain

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "DenoisingCollator",
    "Document",
    "Index",
    "InputError",
    "Noise",
    "Reader",
    "Score",
    "Stats",
    "Support",
    "Tuning",
    "evaluate",
    "load_dataset",
    "predict",
    "pretrain",
    "read_document",
    "read_documents",
    "score",
    "stats",
    "synthesize",
    "train",
    "tune",
]

# Each name is imported on first use, so that a command loads only the libraries it needs.
_MODULES = {
    "Answer": "reading.answer",
    "DenoisingCollator": "training.noise",
    "Document": "documents",
    "Index": "search",
    "Noise": "training.noise",
    "Reader": "reading.reader",
    "Score": "metrics",
    "Stats": "reading.analysis.stats",
    "Support": "reading.answer",
    "Tuning": "reading.tuning",
    "evaluate": "reading.evaluation",
    "load_dataset": "datasets",
    "predict": "reading.evaluation",
    "pretrain": "training.pretrain",
    "read_document": "documents",
    "read_documents": "documents",
    "score": "metrics",
    "stats": "reading.analysis.stats",
    "synthesize": "synthesis",
    "train": "training.api",
    "tune": "reading.tuning",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'dokhae' has no attribute {name!r}")
        return getattr(import_module(f"dokhae.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
