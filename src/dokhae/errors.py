"""The one error that users are meant to see, and the check for optional dependencies."""

from importlib.util import find_spec
from numbers import Real

_EXTRAS = {
    "train": ("torch", "transformers", "accelerate", "onnxscript"),
    "generate": ("ctranslate2", "torch", "transformers"),
    "ray": ("ray", "pyarrow", "pandas"),
    "tokenizer": ("numba", "sentencepiece"),
    "vectors": ("numba", "orjson"),
    "plot": ("matplotlib", "koreanize_matplotlib"),
    "kiwi": ("kiwipiepy",),
    "datasets": ("datasets",),
    "serve": ("fastapi", "uvicorn", "python_multipart"),
}


class InputError(ValueError):
    """Bad input or usage. The message is one line: the file or value, the cause, the remedy."""


def require_extra(extra: str, purpose: str) -> None:
    """Stop with the install command unless the libraries of `extra` are present."""
    if not all(find_spec(module) for module in _EXTRAS[extra]):
        raise InputError(
            f'{purpose} needs the "{extra}" extra; '
            f'in the dokhae checkout, run: pip install ".[{extra}]"'
        )


def require_positive(**options: float | None) -> None:
    """Refuse an option that is zero, negative or NaN. None stands for its default."""
    for name, value in options.items():
        if value is not None and not (isinstance(value, Real) and value > 0):
            raise InputError(f"{name} is {value!r}; give a number above 0")
