import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from dokhae.text.normalize import nfc, normalize

LETTERS = "가각힣a é\n😀樂\uf914\u1100\u1161\u11a8\u0301\u0323\u0344"


@given(st.text(LETTERS, max_size=20))
def test_the_text_is_nfc_and_every_character_maps_to_its_source(original):
    normalized = normalize(original)
    assert normalized.text == unicodedata.normalize("NFC", original)
    for index, character in enumerate(normalized.text):
        start, end = normalized.to_original(index, index + 1)
        assert character in unicodedata.normalize("NFC", original[start:end])
        first, last = normalized.from_original(start, end)
        assert first <= index < last


def test_line_ends_and_invisible_characters():
    normalized = normalize("\u200b가\r\n나\u00ad다\r")
    assert normalized.text == "가\n나다\n"
    assert normalized.to_original(2, 4) == (4, 7)
    assert normalized.from_original(0, 2) == (0, 1)


@given(st.text(LETTERS + "-", max_size=30))
def test_nfc_is_pythons_on_ordinary_text(text):
    assert nfc(text * 3 + "-" * 70 + text) == unicodedata.normalize(
        "NFC", text * 3 + "-" * 70 + text
    )


def test_nfc_sorts_a_long_run_of_marks_thirty_at_a_time():
    above, below = "\u0301", "\u0316"  # NFC puts marks below first
    assert nfc((above + below) * 30_000) == (below * 15 + above * 15) * 2000
