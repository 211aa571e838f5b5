"""The weights of the linear models in this package. recipes/fit_choices.py writes their file."""

import json
from functools import cache
from pathlib import Path

import numpy as np

from dokhae.reading.kinds.words import Floats

FILE = Path(__file__).with_name("weights.json")


@cache
def weights(model: str) -> Floats:
    """`model` is "choice", "cloze", "settles" or "verdict"."""
    return np.array(json.loads(FILE.read_text("utf-8"))[model])
