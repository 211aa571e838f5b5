"""Machine reading comprehension for Korean and English."""

from importlib import import_module
from typing import TYPE_CHECKING

from dokhae.errors import InputError

if TYPE_CHECKING:
    from dokhae.datasets import load_dataset
    from dokhae.documents import Document, read_document, read_documents
    from dokhae.metrics import Score, score
    from dokhae.reading.answer import Answer
    from dokhae.reading.evaluation import evaluate, predict
    from dokhae.reading.reader import Reader
    from dokhae.search import Index
    from dokhae.training.api import train

__version__ = "0.1.0"
__all__ = [
    "Answer",
    "Document",
    "Index",
    "InputError",
    "Reader",
    "Score",
    "evaluate",
    "load_dataset",
    "predict",
    "read_document",
    "read_documents",
    "score",
    "train",
]

# Each name is imported on first use, so that a command loads only the libraries it needs.
_MODULES = {
    "Answer": "reading.answer",
    "Document": "documents",
    "Index": "search",
    "Reader": "reading.reader",
    "Score": "metrics",
    "evaluate": "reading.evaluation",
    "load_dataset": "datasets",
    "predict": "reading.evaluation",
    "read_document": "documents",
    "read_documents": "documents",
    "score": "metrics",
    "train": "training.api",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'dokhae' has no attribute {name!r}")
        return getattr(import_module(f"dokhae.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
