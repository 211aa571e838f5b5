import pytest

from dokhae.reading.settings import BUILT_IN, TOKENIZER, Settings
from dokhae.reading.windows import Windower


@pytest.fixture(scope="session")
def windower():
    """Small windows over the built-in tokenizer."""
    settings = Settings("char", segments=False, window=32, overlap=8)
    return Windower((BUILT_IN / TOKENIZER).read_text("utf-8"), settings)


@pytest.fixture(scope="session")
def windows_of():
    def make(windower, question, passage):
        pair = windower.question(question), windower.tokenize(passage)
        return [windower.window(*pair, *tokens) for tokens in windower.ranges(*pair)]

    return make
