"""Charts keep their data, their lines and their names in sight."""

import numpy as np
import pytest

import xlregress
from xlregress.report.axes import fitted_axis, free_axis
from xlregress.report.chart_text import on_lines, title_within, told_apart
from xlregress.report.export.picture import Picture
from xlregress.sheet.layout import Placement
from xlregress.sheet.lettering import text_width

X, NOISE = np.random.default_rng(4).normal(size=(2, 400))
SCORE, HOURS = "Mean standardised mathematics score at the end of year eleven", "Hours of instruction for each pupil"


def chart_of(result, title):
    return next(each for each in result.report(Placement()).charts if each.title.startswith(title))


@pytest.mark.parametrize(("by", "lines"), [(None, 5), ("g", 2)])
def test_lines_are_on_top_of_a_crowd_whichever_series_is_drawn_last(by, lines):
    data = {"y": X + NOISE, "x": X, "g": ["p", "q"] * 200}
    chart = chart_of(xlregress.regress("y ~ x", data=data, by=by, summary=True), "y by x")
    assert "markers" not in {each.look for each in (*chart.series[:lines], *chart.series[-lines:])}
    listed = [each.name for each in chart.series if each.name]
    assert listed == (["p", "q"] if by else ["95% confidence", "95% prediction"])
    assert sum(each.look != "markers" for each in Picture.of(chart).strokes if len(each.x) > 2) == lines


def test_a_runaway_polynomial_does_not_flatten_the_data():
    x, y = np.append(np.linspace(0, 1, 20), 9), NOISE[:21]
    chart = chart_of(xlregress.regress("y", "x", data={"y": y, "x": x}, degree=5, summary=True), "y by x")
    assert max(abs(each.y.values).max() for each in chart.series) > 100 * np.ptp(y)
    assert chart.y_axis.maximum - chart.y_axis.minimum < 6 * np.ptp(y)


def test_a_forecast_far_above_the_data_stays_in_the_chart():
    t = np.arange(1.0, 11)
    result = xlregress.regress("y ~ t", data={"y": t + NOISE[:10] / 9, "t": t}, time="t", ahead=60, summary=True)
    assert chart_of(result, "Forecast").y_axis.maximum > 65


def test_dates_up_the_side_have_few_ticks():
    axis = fitted_axis("", np.array([45_000.0, 46_000.0]), dates=True, room=1000, most_steps=6)
    assert (axis.maximum - axis.minimum) / axis.step <= 7


@pytest.mark.parametrize(("scale", "code"), [(1e-9, "0.0E+00"), (1, "General"), (1e8, "#,##0"), (1e12, "0.0E+00")])
def test_an_axis_that_the_spreadsheet_scales_has_one_form_for_extreme_values(scale, code):
    assert free_axis("", scale * X).number_format == code


def test_a_long_name_takes_two_lines():
    lines = on_lines(SCORE, 34).split("\n")
    assert " ".join(lines) == SCORE and len(lines) == 2 and max(map(text_width, lines)) <= 34


def test_a_long_title_leaves_y_to_its_axis_or_keeps_something_of_both_names():
    assert title_within(f"{SCORE} by {HOURS}", HOURS, SCORE, 70) == f"Fit by {HOURS}"
    title = title_within(f"{SCORE} against {HOURS}, for Each Group", HOURS, SCORE, 75)
    assert text_width(title) <= 75
    assert title.startswith("Mean st") and " against Hours of" in title and title.endswith(", for Each Group")


def test_levels_of_a_long_name_are_told_apart():
    assert told_apart([f"{HOURS}[North]", f"{HOURS}[South]", "Age[Young]"], 20) == ["North", "South", "Age[Young]"]


def test_names_that_differ_only_in_the_middle_lose_their_start():
    names = [f"How satisfied were you with the {what} that you got today (0-100)" for what in ("food", "wine")]
    assert [each[:5] for each in told_apart(names, 24)] == ["…food", "…wine"]


def test_away_from_its_table_one_term_gets_no_chart_of_effects():
    def page(model):
        return xlregress.regress(model, data={"y": X + NOISE, "x": X, "z": NOISE[::-1]}, summary=True)._repr_html_()

    assert ["Effects of the Terms" in page(model) for model in ("y ~ x", "y ~ x + z")] == [False, True]


def test_a_legend_with_little_room_keeps_whole_words():
    names = ["Maintained by the local authority", "Voluntary aided foundation"]
    assert told_apart(names, 17) == ["Maintained by the …", "Voluntary aided …"]


def test_describe_gives_charts_with_long_names_more_height_and_two_lines():
    charts = xlregress.describe(data={SCORE: X, HOURS: NOISE, "z": X * NOISE}).report(Placement()).charts
    assert max(text_width(line) for each in charts for line in each.y_axis.title.splitlines()) <= 22
    assert any("\n" in each.y_axis.title for each in charts)


def test_a_few_far_points_do_not_lay_the_lines_of_groups_flat():
    y = np.where(np.arange(400) == 7, 500, X + NOISE)
    chart = chart_of(xlregress.regress("y ~ x", data={"y": y, "x": X, "g": ["a", "b"] * 200}, by="g"), "y by x")
    assert chart.title.endswith("Far Points Cut Off") and chart.y_axis.maximum < 50


def test_a_running_number_gives_way_in_the_scatter_matrix():
    data = {"Count": np.arange(400)} | {name: np.roll(X, at) for at, name in enumerate("abcdef")}
    titles = [each.title for each in xlregress.describe(list(data), data=data).report(Placement()).charts]
    assert "f against a" in titles and "a against Count" not in titles
