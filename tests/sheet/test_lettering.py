"""Cutting and wrapping text."""

import pytest

from xlregress.sheet.lettering import equation_lines, shortened, text_width, wrapped


def test_a_name_is_cut_between_words_and_keeps_both_ends():
    name = "St Bartholomew's Comprehensive School and Sixth Form College no. 94"
    assert shortened(name, 33) == "St Bartholomew's … College no. 94"


def test_one_long_word_is_cut_within():
    short = shortened("monthly_revenue_before_tax_2024", 16)
    assert short.startswith("monthly") and short.endswith("2024") and "…" in short


def test_no_line_breaks_within_a_number():
    for room in range(16, 30):
        assert any("3.24 × 10^-10" in line for line in wrapped("It typically misses by 3.24 × 10^-10 or so.", room))


def test_a_word_that_is_too_long_breaks_at_its_hyphen_as_in_a_cell():
    assert wrapped("Cross-Validation MSE", 10.5, "") == ["Cross-", "Validation", "MSE"]


@pytest.mark.parametrize("room", range(22, 45, 2))
def test_an_equation_breaks_at_its_outermost_signs(room):
    equation = "y = 1 / (1 + exp(3.1 + 2.5 × ln(x + 1) - 0.4 × g[a - b] + 7 × max(0, z - 3) + 12 × w))"
    lines = equation_lines(equation, room)
    assert " ".join(map(str.strip, lines)) == equation
    assert max(map(text_width, lines)) <= room
    for term in ("2.5 × ln(x + 1)", "0.4 × g[a - b]", "7 × max(0, z - 3)"):
        assert any(term in line for line in lines)
