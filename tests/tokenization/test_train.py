import itertools
import subprocess
import sys
import tracemalloc
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dokhae import InputError
from dokhae.tokenization import train_tokenizer
from dokhae.tokenization.options import Options
from dokhae.tokenization.pipeline import Vocabulary, assemble
from dokhae.tokenization.words import count_words


def tokens(tokenizer, text):
    return tokenizer.encode(text, special_tokens=False).tokens


def test_word_keeps_the_most_frequent_and_the_rest_are_unknown():
    tokenizer = train_tokenizer(texts=["서울 부산 서울, 대구 부산 서울"], kind="word", vocab_size=7)
    assert tokens(tokenizer, "부산 대구 서울") == ["부산", "[UNK]", "서울"]


def test_char_keeps_spaces(trained):
    assert tokens(trained(kind="char"), "서울  뷁") == ["서", "울", " ", " ", "[UNK]"]


def test_merge_order_and_longest_match_differ():
    # The merges are (b, c), (▁, a), (▁a, b), in that order, and then the vocabulary is full.
    texts = ["ab"] * 5 + ["xbc", "ybc", "zbc"] * 3 + ["a"]
    by_order = train_tokenizer(texts=texts, vocab_size=15)
    by_length = train_tokenizer(texts=texts, vocab_size=15, encoding="longest-match")
    assert by_order.vocabulary() == by_length.vocabulary()
    assert tokens(by_order, "abc") == ["▁a", "bc"]
    assert tokens(by_length, "abc") == ["▁ab", "c"]
    assert tokens(by_length, "ab뷁bc") == ["▁ab", "[UNK]", "bc"]
    assert "[UNK]" not in tokens(by_length, "abc" * 200)


def test_wordpiece_continues_words_and_knows_a_letter_in_both_places(trained):
    assert tokens(trained(kind="wordpiece"), "울서 뷁") == ["울", "##서", "[UNK]"]


@pytest.mark.parametrize("algorithm", ["unigram", "bpe"])
@given(
    text=st.lists(
        st.sampled_from(
            ["ㅋㅋ", "㎞ ①", "  ", " ", "▁", "\ufdd0", "_", "=", "<0x41>", "[SEP]", "서울", "\n"]
        )
        | st.text(max_size=3)
    ).map("".join)
)
def test_sentencepiece_decodes_to_the_input_exactly(trained, algorithm, text):
    tokenizer = trained(kind="sentencepiece", algorithm=algorithm)
    assert tokenizer.decode(tokenizer.encode(text).ids) == text


def test_lowercasing_keeps_syllables_whole(trained, options):
    tokenizer = trained(**options, lowercase=True)
    encoding = tokenizer.encode("SEOUL 서울에 산다")
    assert tokenizer.decode(encoding.ids) == "seoul 서울에 산다"
    if not options.get("jamo"):
        assert not any("\u1100" <= c <= "\u11ff" for c in "".join(encoding.tokens))


@pytest.mark.parametrize("kind", ["char", "bpe", "wordpiece", "sentencepiece"])
def test_jamo_spell_unseen_syllables_and_decode_to_them(trained, kind):
    tokenizer, text = trained(kind=kind, jamo=True), "뷁똠은 서울에 산다"
    encoding = tokenizer.encode(text)
    assert not any("가" <= c <= "힣" for token in tokenizer.vocabulary() for c in token)
    assert "[UNK]" not in encoding.tokens
    assert tokenizer.decode(encoding.ids) == text


@pytest.mark.parametrize(
    ("kind", "expected", "decoded"),
    [
        ("word", ["세종", "이", "서울", "에서"], "세종 이 서울 에서"),
        ("bpe", ["▁세종", "이", "▁서울", "에서"], "세종이 서울에서"),
        ("wordpiece", ["세종", "##이", "서울", "##에서"], "세종이 서울에서"),
    ],
)
def test_no_token_crosses_a_morpheme_boundary(trained, kind, expected, decoded):
    tokenizer = trained(kind=kind, morphemes=True)
    encoding = tokenizer.encode("세종이 서울에서", special_tokens=False)
    assert encoding.tokens == expected
    assert encoding.offsets == [(0, 2), (2, 3), (4, 6), (6, 8)]
    assert tokenizer.decode(encoding.ids) == decoded
    assert not any("세종이" in token for token in tokenizer.vocabulary())


@pytest.mark.parametrize("kind", ["word", "bpe"])
@given(texts=st.lists(st.text("가힣ㅋaΣÉ1 \t\n\u3000\x1f\u200b.$「_①😀", max_size=30)))
def test_training_counts_the_words_that_encoding_sees(kind, texts):
    options = Options(kind, 100, lowercase=True)
    pipeline = assemble(Vocabulary([]), options)
    normalized = map(pipeline.normalizer.normalize_str, texts)
    split = map(pipeline.pre_tokenizer.pre_tokenize_str, normalized)
    words = count_words(texts, options)
    assert dict(zip(words.strings(), words.counts, strict=True)) == Counter(
        word for pieces in split for word, _ in pieces
    )


def test_counts_survive_the_growth_of_the_table():
    words = count_words(map(str, [*range(100_000), *range(100_000)]), Options("word", 100))
    assert list(words.strings()) == list(map(str, range(100_000)))
    assert set(words.counts.tolist()) == {2}


@pytest.mark.parametrize("kind", ["bpe", "wordpiece"])
def test_memory_does_not_follow_the_length_of_the_stream(trained, kind):
    def peak(lines):
        tracemalloc.start()
        train_tokenizer(
            texts=itertools.repeat("훈민정음은 세종이 1443년에 만들었다고 한다.", lines), kind=kind
        )
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used

    trained(kind=kind)  # Loading the compiled code is not part of either peak.
    assert peak(10**6) < 1.1 * peak(10**4)


def test_rare_characters_give_way_to_merges():
    texts = ["서울에서 부산까지"] * 10_000 + [chr(0x4E00 + i) for i in range(20)]
    assert tokens(train_tokenizer(texts=texts, vocab_size=25), "서울에서") == ["▁서울에서"]


def test_another_process_writes_the_same_bytes(tmp_path, sentences):
    (tmp_path / "a.txt").write_text("\n".join(sentences), "utf-8")
    kinds = ["word", "char", "bpe", "wordpiece", "sentencepiece"]
    script = f"for k in {kinds}: train_tokenizer('a.txt', k, kind=k)"
    script = f"from dokhae.tokenization import train_tokenizer\n{script}"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    for kind in kinds:
        train_tokenizer(tmp_path / "a.txt", tmp_path / "here.json", kind=kind)
        assert (tmp_path / "here.json").read_bytes() == (tmp_path / kind).read_bytes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"kind": "bytes"}, "give one of word, char"),
        ({"vocab_size": 0}, "give a number from 1"),
        ({"vocab_size": 5}, "5 tokens are reserved"),
        ({"vocab_size": 7}, "characters take 10"),
        ({"kind": "word", "encoding": "longest-match"}, "is for the bpe kind"),
        ({"algorithm": "bpe"}, "is for the sentencepiece kind"),
        ({"kind": "char", "morphemes": True}, "does not change"),
        ({"kind": "word", "jamo": True}, "does not change"),
        ({"texts": [" "]}, "holds no words"),
        ({"texts": [], "kind": "char"}, "holds no words"),
        ({"texts": "서울"}, "either corpus"),
        ({"corpus": "a.txt"}, "either corpus"),
    ],
)
def test_bad_options_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        train_tokenizer(**{"texts": ["서울 부산"], **arguments})
