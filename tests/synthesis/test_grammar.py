import pytest

from dokhae.synthesis.grammar import attach, substitute


@pytest.mark.parametrize(
    ("word", "particle", "expected"),
    [
        ("책", "는", "책은"),
        ("사과", "을", "사과를"),
        ("서울", "으로", "서울로"),
        ("부산", "로", "부산으로"),
        ("누구", "이", "누가"),
        ("3", "가", "3이"),  # 삼
        ("2", "이", "2가"),  # 이
        ("7", "으로", "7로"),  # 칠
        ("《토지》", "은", "《토지》는"),
        ("학교", "에서", "학교에서"),
    ],
)
def test_a_particle_fits_its_word(word, particle, expected):
    assert attach(word, particle) == expected


def test_substitution_refits_particles_and_leaves_longer_words():
    text = "회장은 부회장과 회장의 방에 간다."
    assert substitute(text, "회장", "이사") == "이사는 부회장과 이사의 방에 간다."
