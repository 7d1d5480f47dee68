"""The pictures of a fit, against surfaces whose shape is known."""

from itertools import product

import numpy as np
import pytest

import xlregress
from tests.support import close
from xlregress.analyses.contours import contour_lines, round_levels
from xlregress.analyses.effects import contour_plot, effect_plots, group_plots

A, B = np.random.default_rng(8).uniform(1, 9, (2, 41))
KIND = np.array(["p", "q", "r"])[np.arange(41) % 3]


def analysis_of(y, **options):
    return xlregress.regress(data={"y": y, "a": A, "b": B, "kind": KIND.tolist()}, **options).analysis


def test_an_effect_follows_all_the_terms_of_its_x_with_the_others_typical():
    found = analysis_of(A - A**2 + 3 * B + 5 * (KIND == "r"), model="y ~ a + a^2 + b + kind")
    along_a, _, by_kind = effect_plots(found.design, found.fit)
    line = next(each for each in along_a.traces if each.look == "line")
    assert line.y == close(line.x - line.x**2 + 3 * np.median(B), 1e-9, 1e-9)
    at_medians = np.median(A) - np.median(A) ** 2 + 3 * np.median(B)
    assert (by_kind.categories, by_kind.traces[0].y.tolist()) == (["p", "q", "r"], [3, 2, 1])
    assert by_kind.traces[0].x == close(at_medians + np.array([0, 0, 5]), 1e-9)


def test_contours_lie_where_the_fit_has_their_height():
    found = analysis_of(2 * A + B + A * B, model="y ~ a*b")
    _, *traces = contour_plot(found.design, found.fit).traces
    labels = [each for each in traces if each.name]
    assert len(labels) > 2
    for name, a, b, *_ in traces:
        heights = 2 * a + b + a * b
        assert heights == close(float(name) if name else 20 * round(heights[0] / 20), 1e-3)


@pytest.mark.parametrize("y", [A + B, A - B, A + B / 99, B, (A - 5) ** 2 + (B - 5) ** 2], ids=range(5))
def test_no_contour_runs_through_a_label(y):
    found = analysis_of(1000 * y, model="y ~ a + b + a^2 + b^2")
    _, *traces = contour_plot(found.design, found.fit).traces
    labels, lines = [each for each in traces if each.name], [each for each in traces if not each.name]
    assert len(labels) > 2
    for label, line in product(labels, lines):
        a, b = (np.linspace(each[:-1], each[1:], 20) for each in (line.x, line.y))
        across, up = abs(a - label.x) / np.ptp(A), abs(b - label.y) / np.ptp(B)
        assert not ((across < 0.012 * len(label.name)) & (up < 0.05)).any()


def test_a_circle_is_one_closed_line():
    grid = np.linspace(-2, 2, 40)
    ((x, y),) = contour_lines(grid, grid, np.hypot(*np.meshgrid(grid, grid)), 1.0)
    assert (x[0], y[0]) == (x[-1], y[-1])
    assert np.hypot(x, y) == close(1, 0.01)


def test_each_group_has_its_own_line():
    slopes = {"p": 1, "q": -2, "r": 4}
    found = analysis_of(A * [slopes[each] for each in KIND], model="y ~ a", by="kind")
    (plot,) = group_plots(found.groups)
    assert {each.name: each.y[-1] / each.x[-1] for each in plot.traces if each.look == "line"} == close(slopes, 1e-9)


def test_contours_of_tiny_and_huge_heights_are_named_in_one_form():
    assert list(round_levels(1.2e-9, 3.1e-9).values()) == ["1.5E-09", "2.0E-09", "2.5E-09", "3.0E-09"]
    assert list(round_levels(0.7e6, 3.1e6).values()) == ["1.0 M", "1.5 M", "2.0 M", "2.5 M", "3.0 M"]
