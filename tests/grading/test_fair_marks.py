"""Right work gets its marks, wrong work does not, and what is in doubt is held: from workbook to mark."""

import math
import shutil
from pathlib import Path

import numpy as np
import pytest
import statsmodels.api as sm
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.comments import Comment

import xlregress
from tests.support.classroom import (
    SPEC,
    X,
    assign,
    data_of,
    edited_spec,
    editing,
    fill_in,
    graded,
    hand_in,
    ols,
    points,
    sheet_rows,
)

AT = [1, 100, 7]
HELD = None


def asking(*questions):
    """The example's data, with only these questions."""
    head = SPEC.read_text().partition("[[question]]")[0]
    Path("spec.toml").write_text(head + "".join(f"[[question]]\n{each}\n" for each in questions))
    return "spec.toml"


def forecast(more=""):
    return f'ask = "forecast"\nat = {{ Area = 100, Rating = 7 }}\n{more}'


def marks_for(spec, answers, ids="a"):
    """Each student's points, for the answers that this function makes of their fit."""
    for id_, path in assign(ids, spec).items():
        fill_in(path, f"in/{id_}.xlsx", {f"Q{n}": each for n, each in enumerate(answers(ols(path)), 1)})
    return [points(each) for each in graded()[0].values()]


def test_forecasts_from_rounded_coefficients_count_and_one_percent_out_does_not():
    def answers(fit):
        exact = fit.params @ AT
        by_hand = [fit.params.round(places) @ AT for places in (4, 3, 2)]
        cut_off = np.trunc(fit.params * 100) / 100 @ AT
        return [*by_hand, round(by_hand[2], 1), cut_off, math.floor(exact), exact * 1.01, round(exact * 0.99, 1)]

    assert marks_for(asking(*[forecast()] * 8), answers, range(40)) == [[1, 1, 1, 1, 1, 1, 0, 0]] * 40


def test_a_rounding_of_the_right_answer_is_not_taken_for_another_mistake():
    spec = asking('ask = "R Square"', 'ask = "p_value"\nterm = "Area"')
    assert marks_for(spec, lambda fit: [round(fit.rsquared, 2), 0], range(30))
    assert {mistake for each in graded()[0].values() for mistake in each.mistakes} == {"too few digits"}


def test_tolerance():
    spec = asking(*[forecast("tolerance = 5")] * 2, *[forecast('tolerance = "0.01%"')] * 2)

    def answers(fit):
        exact = fit.params @ AT
        return [exact + 4.9, exact - 5.1, exact * 1.00009, exact * 1.0002]

    assert marks_for(spec, answers) == [[1, 0, 1, 0]]


def test_each_forecast_limit_is_its_own():
    parts = ["mean_lower", "mean_upper", "lower", "upper"]

    def answers(fit):
        limits = fit.get_prediction([AT]).summary_frame().iloc[0]
        return [limits[each] for each in ("mean_ci_lower", "mean_ci_upper", "obs_ci_lower", "obs_ci_upper")] * 4

    spec = asking(*(forecast(f'part = "{part}"') for part in parts for _ in parts))
    assert marks_for(spec, answers) == [np.eye(4).ravel().tolist()]


def test_a_bound_counts_only_if_p_is_below_it():
    spec = Path(asking(*(f'ask = "p_value"\nterm = "{term}"' for term in ("Area", "Floor", "Area", "Area"))))
    spec.write_text(spec.read_text().replace('x = ["Area", "Rating"] ', 'x = ["Area", "Rating", "Floor"] '))
    path = assign("a", spec)["a"]
    p_values = ols(path, [*X, "Floor"]).pvalues
    assert p_values.Area < 0.001 < p_values.Floor
    power = f"{p_values.Area:.2e}".replace("e", " x 10^")
    fill_in(path, "in/a.xlsx", {"Q1": "p < 0.001", "Q2": "p < 0.001", "Q3": "p > 0.001", "Q4": power})
    assert points(graded()[0]["a"]) == [1, 0, HELD, 1]


def test_words_are_read_or_their_question_alone_is_held():
    given = assign("abc")
    assert all(ols(path).pvalues.Rating < 0.05 for path in (given["a"], given["b"]))
    both = {"Q5": "It isn't significant"}
    hand_in(given["a"], "in/a.xlsx", answers=lambda g: both | {"Q2": f"{g['Q2']:.4f} ({g['Q2']:.2%})"})
    hand_in(given["b"], "in/b.xlsx", answers=lambda g: {"Q4": f"{g['Q4']} when Rating = 7", "Q5": "Non-significant"})
    hand_in(given["c"], "in/c.xlsx", answers=lambda g: {"Q2": "1e999", "Q4": "see row 18"})
    Path("export.csv").write_text("Student,ID,House prices\n" + "".join(f"Student {n},{n},\n" for n in "abc"))
    outcomes, reasons = graded(gradebook="export.csv")
    assert [points(each)[:5] for each in outcomes.values()] == [
        [4, 1, 1, 1, 0],
        [4, 1, 1, HELD, 0],
        [4, HELD, 1, HELD, 1],
    ]
    assert (outcomes["b"].status, outcomes["b"].total, set(reasons)) == ("marked", 7, {"b", "c"})
    assert Path("marks/upload.csv").read_text().splitlines()[1:] == ["Student a,a,8"]
    row = next(row for row in sheet_rows("To mark") if row[0] == "b")
    assert "when Rating = 7" in row[6] and "prediction of Price" in row[7]


def test_answers_outside_their_boxes_are_held():
    given = assign(["empty", "beside", "copy", "both", "untouched"])
    for name in ("empty", "beside", "copy", "both"):
        with editing(hand_in(given[name], f"in/{name}.xlsx", answers=lambda _: {"Q7": "Flat."})) as book:
            sheet = book["Answers"]
            if name in ("copy", "both"):
                book.copy_worksheet(sheet)
            for box in sheet["D"][1:] if name != "both" else ():
                sheet.cell(box.row, 5, box.value if name == "beside" else None)
                box.value = None
            sheet["D5"] = 0.1 if name == "both" else None
    shutil.copy(given["untouched"], "in")
    outcomes, reasons = graded()
    for name in ("empty", "beside", "copy"):
        assert (points(outcomes[name])[:5], outcomes[name].total) == ([4, HELD, HELD, HELD, HELD], None), name
    assert points(outcomes["both"])[:5] == [4, HELD, 1, 1, 1]
    assert outcomes["untouched"].total == 0 and "wrong file" in reasons["untouched"]


def test_an_essay_does_not_vouch_for_empty_boxes_and_may_be_in_a_note():
    given = assign(["essay", "note"])
    hand_in(given["essay"], "in/essay.xlsx", answers=lambda _: dict.fromkeys(["Q2", "Q3", "Q4", "Q5"]))
    with editing(hand_in(given["note"], "in/note.xlsx", answers=lambda _: {"Q7": None})) as book:
        book["Answers"]["D15"].comment = Comment("No pattern.", "me")
    assert [points(each) for each in graded()[0].values()] == [[4, *[HELD] * 4, 1, None], [4, 1, 1, 1, 1, 1, HELD]]


def test_follow_through_goes_by_the_attempt_that_the_answers_follow():
    given = assign(["two", "extra", "mean", "other"])
    path = hand_in(given["two"], "in/two.xlsx", report=False, constant_zero=True)
    for sheet, x, zero in (("First", ["Area"], False), ("Second", X, True)):
        xlregress.regress("Price", x, data=given["two"], constant_zero=zero).to_excel(
            workbook=path, new_sheet=sheet, in_place=True
        )
    for name, floor in (("extra", 0), ("mean", data_of(given["mean"]).Floor.mean()), ("other", 1e4)):
        value = ols(given[name], [*X, "Floor"]).params.round(4) @ [*AT, floor]
        hand_in(given[name], f"in/{name}.xlsx", x=[*X, "Floor"], answers=lambda _, value=value: {"Q4": value})
    outcomes, _ = graded()
    assert [points(each)[:4] for each in outcomes.values()] == [[2, 1, 1, 1]] * 3 + [[2, 1, 1, 0]]
    assert outcomes["two"].mistakes[0] == "Constant is Zero"


def test_working_under_a_report_and_typed_numbers():
    given = assign(["working", "typed"])
    with editing(hand_in(given["working"], "in/working.xlsx")) as book:
        for row, values in ((20, ["Forecast", 100, 7, 223.1]), (21, ["R Square", 0.95])):
            for column, value in enumerate(values, 1):
                book["Sheet2"].cell(row, column, value)
    with editing(hand_in(given["typed"], "in/typed.xlsx", report=False)) as book:
        sheet = book.create_sheet("Mine")
        for row in ([None, "Coefficients"], *zip(["Intercept", *X], ols(given["typed"]).params)):
            sheet.append(row)
    assert [points(each)[0] for each in graded()[0].values()] == [4, 0]


@pytest.mark.parametrize(
    ("plotted", "title", "report", "chart"),
    [
        ("residuals", "Chart 1", 4, 1),
        ("Price", "Area  Residual Plot", 2, 0),
        ("noise", "Area  Residual Plot", 2, HELD),
    ],
)
def test_a_chart_is_known_by_what_it_plots(plotted, title, report, chart):
    path = assign("a")["a"]
    data = data_of(path)
    by_hand = data.Price - sm.add_constant(data[X]) @ ols(path).params.round(2)
    columns = {"residuals": by_hand, "Price": data.Price, "noise": np.sin(data.Area) * 18}
    with editing(hand_in(path, "in/a.xlsx", residuals=False)) as book:
        sheet, plot = book["Data"], ScatterChart()
        for row, value in enumerate(columns[plotted], 2):
            sheet.cell(row, 7, value)
        plot.title = title
        plot.series.append(Series(Reference(sheet, 7, 2, 7, 31), Reference(sheet, 2, 2, 2, 31)))
        sheet.add_chart(plot)
    marks = points(graded()[0]["a"])
    assert (marks[0], marks[5]) == (report, chart)


@pytest.mark.parametrize("option", ["residual_plots", "line_fit_plots", "normal_probability_plots"])
def test_each_kind_of_chart_is_told_from_the_others(option):
    kinds = {
        "residual_plots": "residual",
        "line_fit_plots": "line fit",
        "normal_probability_plots": "normal probability",
    }
    path = assign("a", asking(*(f'ask = "chart"\nkind = "{kind}"' for kind in kinds.values())))["a"]
    Path("in").mkdir()
    xlregress.regress("Price", X, data=path, **{option: True}).to_excel("in/a.xlsx", new_sheet="R")
    assert points(graded()[0]["a"]) == [each == option for each in kinds]


def test_what_is_more_than_a_slip_is_held():
    given = assign(["y", "few", "apart"])
    hand_in(given["y"], "in/y.xlsx", y="Floor")
    hand_in(given["few"], "in/few.xlsx", rows=slice(6))
    hand_in(given["apart"], "in/apart.xlsx", change=lambda data: data.assign(Price=np.sort(data.Price)))
    with editing("in/apart.xlsx") as book:
        for row, value in enumerate(np.sort(data_of(given["apart"]).Price), 2):
            book["Data"].cell(row, 1, value)
    outcomes, reasons = graded()
    assert [points(each)[:2] for each in outcomes.values()] == [[HELD, HELD]] * 3
    assert "Y is Floor" in reasons["y"] and "6 of the 30 rows" in reasons["few"] and "sorted" in reasons["apart"]


def test_several_models():
    head = SPEC.read_text().partition("\n[regression]")[0]
    Path("spec.toml").write_text(
        f'{head}\n[[regression]]\nname = "simple"\nx = "Area"\n[[regression]]\nname = "multiple"\nx = {X}\n'
        + "".join(
            f'[[question]]\nask = "{ask}"\nmodel = "{model}"\n'
            for ask in ("report", "R Square")
            for model in ("simple", "multiple")
        )
        + '[[question]]\nask = "best"\n'
        + "".join(
            f'[[question]]\nask = "coefficient"\nterm = "Area"\nmodel = "{each}"\n' for each in ("multiple", "simple")
        )
    )
    does = {
        "right": [(X, False), (["Area"], False)],
        "one": [(["Area"], False)] * 2,
        "slip": [(["Area"], False), (X, True)],
        "none": [(["Area"], False)],
        "column": [(["Rating"], False), (X, False)],
    }
    for name, path in assign(does, "spec.toml").items():
        data, simple, multiple = data_of(path), ols(path, ["Area"]), ols(path)
        assert multiple.rsquared_adj > simple.rsquared_adj
        theirs = {"right": multiple, "one": simple, "slip": sm.OLS(data.Price, data[X]).fit()}.get(name)
        theirs = theirs or (simple if name == "none" else multiple)
        first = ols(path, ["Rating"]) if name == "column" else simple
        choice = "simple" if name == "one" else "Multiple"
        fill_in(
            path,
            f"in/{name}.xlsx",
            {
                "Q3": first.rsquared,
                "Q4": theirs.rsquared,
                "Q5": choice,
                "Q6": theirs.params.Area,
                "Q7": first.params.iloc[1],
            },
        )
        for sheet, (x, zero) in enumerate(does[name]):
            fit = xlregress.regress("Price", x, data=f"in/{name}.xlsx", sheet="Data", constant_zero=zero)
            fit.to_excel(new_sheet=f"R{sheet}", in_place=True)
    assert [points(each) for each in graded()[0].values()] == [
        [1, 1, 1, 1, 1, 1, 1],
        [1, 0, 1, 0, 0, 0, 1],
        [1, 0.5, 1, 1, 1, 1, 1],
        [1, 0, 1, 0, 1, 0, 1],
        [0.5, 1, 1, 1, 1, 1, 1],
    ]


def test_reports_that_are_placed_or_made_unusually():
    given = assign(["under", "trimmed", "edited", "robust", "summary"])
    fill_in(given["under"], "in/under.xlsx", {"Q7": "No pattern."})
    fit = xlregress.regress("Price", X, data="in/under.xlsx", sheet="Data", residuals=True)
    fit.to_excel(output_range="Answers!A21", in_place=True)
    hand_in(given["trimmed"], "in/trimmed.xlsx", change=lambda data: data.drop([3, 9]))
    with editing("in/trimmed.xlsx") as book:
        del book["Sheet2 data"]
    hand_in(
        given["edited"], "in/edited.xlsx", change=lambda data: data.assign(Price=data.Price + 9 * (data.index == 3))
    )
    hand_in(given["robust"], "in/robust.xlsx", robust_errors="hc3")
    hand_in(given["summary"], "in/summary.xlsx", summary=True, residuals=False, match_toolpak=False)
    outcomes, _ = graded()
    assert outcomes["under"].marks[6].given == "No pattern."
    assert points(outcomes["trimmed"])[:3] == [None] * 3
    assert "lacks row 5" in outcomes["edited"].marks[0].comment
    assert points(outcomes["robust"])[:4] == points(outcomes["summary"])[:4] == [None, 1, 1, 1]


def test_likeness_is_for_the_instructor_alone():
    text = "The residuals scatter evenly about zero with no curve, so a straight line with constant variance suits."
    essays = {
        "a": text,
        "b": text.replace("evenly", "randomly").upper(),
        "c": "There is no pattern in the residuals and their spread is constant, so the linear model is fine.",
    }
    given = assign("abcd")
    for name, essay in essays.items():
        hand_in(given[name], f"in/{name}.xlsx", answers=lambda _, essay=essay: {"Q7": essay})
    shutil.copy("in/c.xlsx", "in/d.xlsx")
    outcomes, reasons = graded()
    assert "nearly identical to that of Student b" in reasons["a"] and "Student c" not in reasons["a"]
    assert "file is identical to that of Student d" in reasons["c"]
    assert [outcomes[each].total for each in "abc"] == [9, 9, 9]
    assert not any("identical" in each.read_text() for each in Path("marks/feedback").iterdir())


def test_marking_again_under_new_rules():
    hand_in(assign("a")["a"], "in/a.xlsx", constant_zero=True)
    keys = Path("class/instructor/keys.jsonl").read_bytes()
    assert graded()[0]["a"].total == 7
    assert graded(spec=edited_spec("slip_credit = 0.5", "slip_credit = 0.75"))[0]["a"].total == 8
    assert Path("class/instructor/keys.jsonl").read_bytes() == keys
    with pytest.raises(xlregress.InputError, match=r"question\[4\] is not what was asked"):
        graded(spec=edited_spec('"Area" = 100', "Area = 120"))
