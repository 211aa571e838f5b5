from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from dokhae.reading.settings import Settings
from dokhae.reading.windows import Windower

WORDS = st.sampled_from(
    ["세종이", "만들었다.", "1443년", "tower", "뷁똠", "😀", "㎞", "\n", "(", "  "]
)


@given(st.lists(WORDS, min_size=1, max_size=80), st.lists(WORDS, max_size=40))
def test_windows_fit_overlap_and_cover_the_passage(windower, windows_of, words, question):
    passage = " ".join(words)
    windows = windows_of(windower, " ".join(question), passage)
    assert all(len(window.ids) <= 32 for window in windows)
    covered = {int(start) for window in windows for start, _ in window.offsets}
    assert covered >= {index for index, character in enumerate(passage) if not character.isspace()}
    for one, other in pairwise(windows):
        assert one.ids[-9:-1].tolist() == other.ids[other.first : other.first + 8].tolist()


def test_a_window_with_half_the_answer_is_labelled_no_answer(windower, windows_of):
    passage = "하나 둘 셋 넷 " * 12
    first, second, *_ = windows_of(windower, "몇?", passage)
    edge = int(first.offsets[-1, 1])
    start, end = passage.rfind("하나", 0, edge - 1), passage.find("넷", edge) + 1
    assert first.label((start, end)) == first.label(None) == (0, 0)
    i, j = second.label((start, end))
    assert (second.offsets[i - 1, 0], second.offsets[j - 1, 1]) == (start, end)


def test_the_token_head_labels_the_tokens_that_the_answer_touches(tiny_checkpoint, windows_of):
    tokenizer = (tiny_checkpoint() / "tokenizer.json").read_text("utf-8")
    [window] = windows_of(Windower(tokenizer, Settings("token", True)), "누가", "훈민정음은 세종이")
    assert window.label((6, 8)) == (6, 7)
    # [CLS] 누 ##가 [SEP], then eight syllables and [SEP]
    assert window.segments.tolist() == [0] * 4 + [1] * 9
    assert window.rows[:, 0].tolist() == [0, *range(4, 12)]


def test_literal_special_tokens_are_ordinary_text(windower, tiny_checkpoint):
    assert not {0, 1, 2} & set(windower.tokenize("<s> a</s>b <pad> ＜s＞").ids)
    wordpiece = Windower(
        (tiny_checkpoint() / "tokenizer.json").read_text("utf-8"), Settings("token", True)
    )
    assert not {1, 2, 3, 4} & set(wordpiece.tokenize("[SEP] a[CLS] [PAD] [MASK]").ids)


def test_long_text_is_tokenized_as_if_whole(windower):
    once = windower.tokenize("훈민정음은 세종이 만들었다.")
    many = windower.tokenize("훈민정음은 세종이 만들었다. " * 3000)
    assert many.ids.tolist() == once.ids.tolist() * 3000
    assert many.offsets[-1, 1] == len(many.text) - 1
