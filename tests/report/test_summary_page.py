"""What the summary's one page holds, and what gives way when it is full."""

import re
from itertools import pairwise

import numpy as np
import pytest

import xlregress
from tests.support import close
from xlregress.report.summary.coefficients import clarities
from xlregress.report.summary.wording import in_plain_numbers, is_on_a_slope, least_needed
from xlregress.sheet.layout import Placement
from xlregress.sheet.printing import printing_of

RANDOM = np.random.default_rng(15)
A, B, NOISE = RANDOM.normal(10, 2, (3, 90))
DATA = {
    "y": 3 * A - B + NOISE,
    "a": A,
    "b": B,
    "gaps": np.where(np.arange(90) % 9 == 4, np.nan, B),
    "won": 1.0 * (A + NOISE > 20),
    "tier": ["low", "mid", "top"] * 30,
}


def report_of(model, data=DATA, **options):
    return xlregress.regress(model, data=data, summary=True, **options).report(Placement())


def on_the_page(report):
    return [table for table in report.tables if table.row < report.page_rows]


def table_under(report, title):
    """With its title, which stands above it or in its corner."""
    for table, following in pairwise(on_the_page(report)):
        if (found := str(table.header[0] if table.header else table.columns[0][0])).startswith(title):
            return found, table if table.header else following
    raise AssertionError(f"The page has no {title}.")


@pytest.mark.parametrize(
    ("model", "options", "title"),
    [
        ("y ~ a", {}, "Regression of y"),
        ("y ~ s(a)", {}, "Additive regression of y"),
        ("y ~ a", {"estimator": "mars"}, "Regression of y: MARS"),
        ("y ~ a + gaps", {"impute": 3}, "Regression of y, pooled over imputations"),
        ("won ~ gaps", {"impute": 3, "estimator": "logit"}, "Logistic regression of won, pooled over imputations"),
    ],
)
def test_the_title_names_y_and_the_method(model, options, title):
    assert report_of(model, **options).tables[0].columns[0][0] == title


def test_an_imputed_fit_shows_its_errors_and_a_logit_its_equation():
    report = report_of("won ~ a + gaps", impute=3, estimator="logit")
    assert table_under(report, "COEFFICIENTS")[1].header[1:3] == ["Coefficient", "Std. Error"]
    assert table_under(report, "WHAT WAS FILLED IN")[1].columns[1] == [10]
    assert any(str(table.columns[0][-1]).startswith("log-odds(won") for table in on_the_page(report))


@pytest.mark.parametrize(("unit", "heading"), [(1, "Odds Ratio"), (1e8, "Std. Error"), (1e-4, "Std. Error")])
def test_odds_ratios_show_only_if_they_can_be_read(unit, heading):
    report = report_of("won ~ a", DATA | {"a": A * unit}, estimator="logit")
    assert {"Odds Ratio", "Std. Error"} & set(table_under(report, "COEFFICIENTS")[1].header) == {heading}


@pytest.mark.parametrize(
    ("model", "options", "title"),
    [
        ("y ~ a + b + tier", {"predict_rows": "5-8"}, "FORECASTS, WITH LIMITS FOR A SINGLE VALUE"),
        ("tier ~ a + b", {"predict_rows": "5-8", "estimator": "multinomial-logit"}, "FORECASTS"),
        ("y ~ a + b", {"holdout": "80-89"}, "ERROR ON THE ROWS HELD OUT"),
        ("y ~ a + b", {"by": "tier"}, "COEFFICIENTS IN EACH GROUP"),
        ("y ~ a", {"by": "tier", "estimator": "loess"}, "THE FIT IN EACH GROUP"),
    ],
)
def test_what_was_asked_for_is_on_the_one_page(model, options, title):
    report = report_of(model, **options)
    assert table_under(report, title)[0] == title
    assert printing_of(report).is_one_page
    assert max(table.end_column for table in on_the_page(report)) <= report.printed.right + 1
    assert not [table for table in report.tables if str(table.columns[0][0]).endswith("CONTINUED")]


def test_each_groups_slope():
    _, table = table_under(report_of("y ~ a", by="tier"), "THE SLOPE IN EACH GROUP")
    slopes = [np.polyfit(A[at::3], DATA["y"][at::3], 1)[0] for at in range(3)]
    assert (table.columns[0], table.columns[table.header.index("Slope")]) == (["low", "mid", "top"], close(slopes))


def test_of_too_many_forecasts_the_first_stay_and_all_follow():
    report = report_of("y ~ trend()", ahead=60)
    title, table = table_under(report, "FORECASTS")
    assert title.endswith(f": {len(table.columns[0])} OF 60")
    assert [each for each in report.tables if each.row > report.page_rows and len(each.columns[0]) == 60]


def test_a_long_name_makes_only_its_own_row_tall_and_its_point_stays_on_the_last_line():
    name = "Share of the households in the district that live below the regional poverty line"
    report = report_of(f"y ~ a + `{name}`", DATA | {name: B})
    _, table = table_under(report, "COEFFICIENTS")
    intercept, short, long = (report.heights[table.row + at] for at in (1, 2, 3))
    assert intercept == short < long / 2
    (points,) = [each for each in report.charts[0].series if each.look == "markers"]
    assert points.y.values.tolist() == close([1 + long / short, 1])


def test_a_heading_that_would_touch_its_neighbour_is_broken():
    assert [each for each in report_of("y ~ a", estimator="deming").tables if "Least\nSquares" in each.header]


def test_computed_knots_are_shown_short():
    report = report_of("y ~ a", {"y": abs(A - 10) + NOISE / 50, "a": A}, estimator="mars")
    text = " ".join(str(each) for table in on_the_page(report) for each in table.columns[0])
    assert "MAX(0" in text
    assert not re.search(r"\d{9}", text)


def test_findings_on_slopes_give_way_before_cautions():
    slopes = ["Y is 2 higher where a is higher by 1.", "Y is 3 lower for B than for A."]
    assert least_needed(["It fits.", *slopes, "A curve.", "An outlier.", "Unequal spread.", "No cause."], {}) == 2


def test_the_least_clear_slope_gives_way_first():
    slopes = ["Y is 2 higher where age is higher by 1.", "Y is 3 lower for used cars than for A."]
    known = {("", "age"): 2.5, ("", "used cars"): 2.8, ("", "A"): 9}
    assert least_needed(["It fits.", *slopes, "No cause."], known) == 1


def test_each_level_of_y_has_its_own_clarity():
    tiers = np.array(["low", "mid", "top"])[np.digitize(A + NOISE / 2, [14, 16])]
    fit = xlregress.regress("tier ~ a", data={"tier": tiers, "a": A}, estimator="multinomial-logit")
    slopes = [each for each in fit.analysis.reading if is_on_a_slope(each)]
    assert "= mid against" in slopes[least_needed(slopes, clarities(fit.analysis))]


def test_an_unusual_row_shows_its_likeliest_level():
    tiers = np.where(A.max() == A, "low", np.array(["low", "mid", "top"])[np.digitize(A + NOISE / 2, [14, 16])])
    report = report_of("tier ~ a", {"tier": tiers, "a": A}, estimator="ordered-logit", levels="low,mid,top")
    _, table = table_under(report, "UNUSUAL ROWS")
    assert [values[0] for values in table.columns[:3]] == [f"Row {A.argmax() + 1}", "low", "top"]


def test_a_forecasts_year_has_no_comma():
    report = report_of("y ~ trend()", DATA | {"year": np.arange(1901, 1991)}, time="year", ahead=2)
    assert table_under(report, "FORECASTS")[1].shown(0, 0) == "1991"


def crowded(count):
    """With a note on each of so many columns, which do not vary."""
    random = np.random.default_rng(3)
    xs = {f"x{at}": random.normal(size=90) for at in range(20)}
    data = xs | {f"same{at}": np.ones(90) for at in range(count)} | {"y": sum(xs.values()) + NOISE / 4}
    return report_of("y ~ .", data)


def printed_text(report):
    printed = sorted((each for each in report.tables if each.row <= report.printed.bottom), key=lambda each: each.row)
    return " ".join(str(line).strip() for table in printed for line in table.columns[0])


@pytest.mark.parametrize(("count", "is_one_page"), [(8, True), (40, False)])
def test_every_note_is_printed_even_if_that_takes_another_page(count, is_one_page):
    report = crowded(count)
    text = printed_text(report)
    assert all(f"same{at} does not vary" in text for at in range(count))
    assert printing_of(report).is_one_page == is_one_page
    assert ("No caution is left out" in text, "follow on the next page" in text) == (is_one_page, not is_one_page)


def test_the_terminal_rounds_only_the_summary():
    slope, intercept = np.polyfit(A, DATA["y"], 1)
    rounded, full = (str(xlregress.regress("y ~ a", data=DATA, summary=each)) for each in (True, False))
    assert re.search(rf"\na +{slope:.2f} .* <0.001 ", rounded)
    assert f"y = {intercept:.4g} + {slope:.4g} × a" in rounded
    assert not re.search(r"\d{6}", rounded)
    assert f"{slope:.9g}" in full


def test_a_year_of_forecasts_stays_whole_beside_its_seasons():
    months = np.arange("2015-01", "2022-07", dtype="datetime64[M]").astype("datetime64[D]")
    steps = np.arange(90)
    sales = 100 + steps**2 / 30 + 30 * np.sin(steps * np.pi / 6) + NOISE.cumsum()
    report = report_of("Sales ~ trend() + month(Month)", {"Month": months, "Sales": sales}, ahead=12)
    assert len(table_under(report, "FORECASTS")[1].columns[0]) == 12


def test_a_lone_forecast_says_what_it_is_for():
    report = report_of("y ~ a + tier", predict={"a": [9.5], "tier": ["mid"]})
    assert "for a = 9.5 and tier = mid." in " ".join(map(str.strip, report.tables[1].columns[0]))


def test_a_quoted_number_stays_as_it_was_typed():
    sentences = ["The bandwidth is 1.76e+08.", "“4.5e+07” was read as a number."]
    assert in_plain_numbers(sentences) == ["The bandwidth is 176,000,000.", sentences[1]]


def test_a_web_page_has_the_forecasts_before_the_coefficients():
    text = xlregress.regress("y ~ trend()", data=DATA, summary=True, ahead=4).to_markdown()
    assert text.index("FORECASTS") < text.index("COEFFICIENTS")


def test_the_terminal_has_the_finding_on_held_out_rows():
    assert "rows held out, it typically" in str(xlregress.regress("y ~ a", data=DATA, summary=True, holdout="80-89"))
