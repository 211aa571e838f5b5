from functools import cache

import pytest

from dokhae.tokenization import train_tokenizer

SENTENCES = [
    "훈민정음은 세종이 만들었다.",
    "나는 서울에 산다. 동생은 부산에서 학교에 다닌다!",
    "서울에서 부산까지 기차로 (약) 3시간이 걸린다?",
    "세종은 1443년에 한글을 만들었고, 누가 읽어도 쉽다.",
    "The quick brown fox jumps over the lazy dog [SEP] in Seoul.",
]


@pytest.fixture(scope="session")
def sentences():
    return SENTENCES


@pytest.fixture(scope="session")
def trained():
    """Return the tokenizer of `SENTENCES` with the given options."""

    @cache
    def train(**options):
        if options.get("morphemes"):
            pytest.importorskip("kiwipiepy")
        return train_tokenizer(texts=SENTENCES * 3, vocab_size=700, **options)

    return train


@pytest.fixture(
    params=[
        {"kind": "word"},
        {"kind": "char"},
        {"kind": "bpe"},
        {"kind": "bpe", "encoding": "longest-match"},
        {"kind": "wordpiece"},
        {"kind": "sentencepiece"},
        {"kind": "sentencepiece", "algorithm": "bpe"},
        {"kind": "bpe", "jamo": True},
        {"kind": "wordpiece", "morphemes": True},
    ],
    ids=lambda options: "-".join(k if v is True else v for k, v in options.items()),
)
def options(request):
    return request.param
