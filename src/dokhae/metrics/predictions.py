"""Predictions, and their file in the layout that each official scorer takes."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dokhae.errors import InputError
from dokhae.metrics.facts import Fact
from dokhae.storage import StrPath
from dokhae.text.files import parse_json, read_text


class Predictions(dict[str, str]):
    """`{id: answer}`, with what two benchmarks add.

    Attributes:
        support: HotpotQA's supporting facts, by id.
        parts: The spans of those Quoref answers that were given as a list, by id.
    """

    def __init__(self) -> None:
        super().__init__()
        self.support: dict[str, list[Fact]] = {}
        self.parts: dict[str, list[str]] = {}

    def write(self, file: Path) -> None:
        content = {"answer": self, "sp": self.support} if self.support else self
        text = json.dumps(content, ensure_ascii=False, indent=0)
        file.write_text(text + "\n", "utf-8", "backslashreplace")


def read_predictions(source: StrPath | Mapping[str, Any], name: str) -> Predictions:
    """From `{id: answer}` or `{"answer": {id: answer}, "sp": {id: facts}}`, or a file of either."""
    if isinstance(source, Predictions):
        return source
    content = source if isinstance(source, Mapping) else parse_json(read_text(source), source)
    predictions = Predictions()
    if isinstance(content, Mapping) and isinstance(content.get("answer"), Mapping):
        try:
            predictions.support = {
                key: [(str(title), int(index)) for title, index in facts]
                for key, facts in content.get("sp", {}).items()
            }
        except (AttributeError, TypeError, ValueError, OverflowError):
            raise InputError(
                f'{name}: its "sp" is malformed; expected {{"id": [["title", 0], ...], ...}}'
            ) from None
        content = content["answer"]
    for key, answer in content.items() if isinstance(content, Mapping) else [("", None)]:
        if isinstance(answer, list) and all(isinstance(span, str) for span in answer):
            predictions.parts[key], answer = answer, ", ".join(answer)
        if not isinstance(answer, str):
            raise InputError(f'{name}: is not an object of texts; expected {{"id": "answer", ...}}')
        predictions[key] = answer
    return predictions
