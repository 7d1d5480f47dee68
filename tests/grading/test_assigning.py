"""From a spec and a roster to the students' workbooks and the keys."""

import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pytest
import statsmodels.api as sm

import xlregress
from tests.support import (
    EXAMPLES,
    audit,
    close,
    parts,
    refusal,
)
from tests.support.classroom import SPEC, X, assign, data_of, edited_spec, fill_in


def refusal_of_spec(spec):
    message = refusal("assign", spec, "--roster", EXAMPLES / "assignment/roster.csv", "-o", "class")
    assert not Path("class").exists()
    return message


def test_what_assign_writes():
    given = assign(["007", "b", "../../up", "CON"])
    assert sorted(path.name for path in Path("class/students").iterdir()) == [
        "007.xlsx",
        "_.._up.xlsx",
        "_CON.xlsx",
        "b.xlsx",
    ]
    answers = {row[0]: row[3:] for row in openpyxl.load_workbook("class/instructor/answers.xlsx").active.values}
    for name, path in given.items():
        data = data_of(path)
        theirs = sm.OLS(data.Price, sm.add_constant(data[X])).fit()
        expected = [theirs.rsquared, theirs.params.Area, theirs.params @ [1, 100, 7]]
        assert (answers[name][:3], answers[name][3]) == (
            close(expected, 1e-9),
            "yes" if theirs.pvalues.Rating < 0.05 else "no",
        )
        assert (data.Price.round(1) == data.Price).all() and (data.Area % 1 == 0).all()
        everything = b"".join(parts(path).values()).decode()
        assert not any(secret in everything for secret in ("no secret", *(f"{value:.12g}"[:7] for value in expected)))
    report = openpyxl.load_workbook("class/instructor/reports/007.xlsx").active
    assert (report["B5"].value, len(report._charts)) == (answers["007"][0], 2)
    assert not audit(given["b"])
    assert not data_of(given["007"]).equals(data_of(given["b"]))
    assert assign(["new", "b"], folder="again")["b"].read_bytes() == given["b"].read_bytes()
    assert not data_of(assign(["b"], edited_spec("no secret", "secret"), "other")["b"]).equals(data_of(given["b"]))
    assert "--force" in refusal("assign", SPEC, "--roster", "roster.csv", "-o", "class")


def test_borderline_conclusions_are_drawn_again():
    given = assign(range(40), edited_spec("coefficient = 4", "coefficient = 2.6"))
    p_values = np.array(
        [sm.OLS(d.Price, sm.add_constant(d[X])).fit().pvalues.Rating for d in map(data_of, given.values())]
    )
    assert min((p_values < 0.05 / 1.5).sum(), (p_values > 0.075).sum()) > 5
    assert not ((p_values > 0.05 / 1.5) & (p_values < 0.075)).any()


def test_sampling_a_data_set_and_the_toolpaks_values():
    shutil.copy(EXAMPLES / "real-estate.xlsx", "houses.xlsx")
    Path("spec.toml").write_text(
        'title = "t"\nseed = 1\nrows = 12\n[sample]\nfile = "houses.xlsx"\ny = "price"\nx = ["Area"]\n'
        '[regression]\nconstant_zero = true\n[[question]]\nask = "Adjusted R Square"\n'
    )
    given = assign(["right", "toolpak", "wrong"], "spec.toml")
    for name, path in given.items():
        data = data_of(path)
        assert len(data.merge(data_of("houses.xlsx"))) == len(data.drop_duplicates()) == 12
        theirs = sm.OLS(data.Price, data.Area).fit()
        fill_in(
            path,
            f"in/{name}.xlsx",
            {"Q1": theirs.rsquared_adj - {"right": 0, "toolpak": theirs.rsquared / 11, "wrong": 0.05}[name]},
        )
    assert [each.total for each in xlregress.grade("class", "in", "marks").outcomes] == [1, 1, 0]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("rows = 30", "rwos = 30", 'rwos is not a key here. Did you mean "rows"'),
        ("rows = 30", "rows = 3", "rows must be at least 5"),
        ("rows = 30", "rows = ", "not TOML"),
        ('"Area" = 100', "Ad spend = 100", "small letters. That line is: at = { Ad spend = 100"),
        ("late_penalty = 0.0", "late_penalty = 10", "late_penalty must be a share from 0 to 1, such as 0.1 for 10%"),
        ('ask = "R Square"', 'ask = "slope"', 'Did you mean "coefficient"'),
        ('ask = "R Square"', 'ask = "R^2"', 'Did you mean "r_square"'),
        ("format = 2", "format = 3", "format must be at most 2"),
        ('ask = "R Square"', 'ask = "R Square"\ntolerance = "wide"', "question[2].tolerance must be a number"),
        ('ask = "R Square"', 'ask = "best"', "two or more [[regression]]"),
        ('"after_due_date"', '"later"', "marking.visibility"),
        ("noise = 18", 'noise = "18"', "simulate.noise must be a number"),
        ("high = 190", "high = 4", "simulate.x[1].high"),
        ('name = "Floor"', 'name = "area"', "different names"),
        ('x = ["Area", "Rating"] ', 'x = ["Area", "Age"] ', "regression.x"),
        ("confidence = 95", "confidence = 100", "regression.confidence"),
        ('ask = "R Square"', 'ask = "R Squared"', "question[2].ask must be a statistic"),
        ('term = "Area"', 'term = "Floor"', "question[3].term"),
        ('term = "Area"', "", "question[3].term is missing"),
        ('"Area" = 100, "Rating" = 7', "Area = 100", "question[4].at.Rating is missing"),
    ],
)
def test_a_mistake_in_the_spec_is_named(old, new, words):
    assert words in refusal_of_spec(edited_spec(old, new))


def test_a_question_that_no_draw_can_answer_is_named():
    spec = Path(edited_spec('ask = "R Square"', 'ask = "lack_of_fit"\n#'))
    spec.write_text(spec.read_text().replace("decimals = 0", "decimals = 6"))  # so that no X repeats
    assert "question[2].ask has no answer" in refusal_of_spec(spec)


@pytest.mark.parametrize(
    ("text", "words"),
    [("id\n1\n1", "Rows 2 and 3"), ("a,b\n1,2", "no column"), ("id,name\n,Ann", "no ID"), ("id,name", "0 students")],
)
def test_a_mistake_in_the_roster_is_named(text, words):
    Path("roster.csv").write_text(text)
    assert words in refusal("assign", SPEC, "--roster", "roster.csv", "-o", "class")


def test_assigning_again_keeps_keys_that_would_be_lost():
    assign(["a"]), Path("roster.csv").write_text(Path("roster.csv").read_text() + "b,,\n")
    assert not xlregress.assign(SPEC, "roster.csv", "class", force=True).notes
    before = Path("class/instructor/keys.jsonl").read_bytes()
    assert xlregress.assign(edited_spec("no secret", "secret"), "roster.csv", "class", force=True).notes
    assert Path("class/instructor/earlier-keys.jsonl").read_bytes() == before
