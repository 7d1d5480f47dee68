"""Formulas at their places on a sheet."""

from xlregress.sheet.address import Area, cell
from xlregress.sheet.values import Formula, Moves


def test_only_the_edges_that_move_follow_a_formula_down():
    areas = Area("", 0, 0, 1, 0), cell("50% {it's}", 4, 1), cell("", 0, 2)
    moves = Moves(bottom=True), Moves(top=True, bottom=True), Moves()
    formula = Formula("SUM({0})*{1}*{2}*5%", areas, 0.0, moves, down=10)
    assert formula.at(cell("Report", 2, 1)) == "SUM($B$3:$B$14)*'50% {it''s}'!$B$15*$D$3*5%"
