"""An assignment's TOML file, read and checked. Every message names the key."""

import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from xlregress.api.regression import Regression
from xlregress.api.result import PathLike
from xlregress.data.cells.name_keys import name_key
from xlregress.estimators import ESTIMATORS, own_settings, roles_for
from xlregress.grading.assignment.questions import (
    CHART_KINDS,
    CRITERIA,
    FORECAST_PARTS,
    OTHER_QUESTIONS,
    Question,
    are_defined,
    term_statistics,
    tests,
)
from xlregress.grading.assignment.sources import DataSet, Simulation, read_data_set, read_simulation
from xlregress.grading.assignment.spec_table import REQUIRED, SpecTable
from xlregress.grading.fits import TOOLPAK_SETTINGS, find_key, fit_table, is_toolpaks, statistics, x_names
from xlregress.options import OPTIONS, Options
from xlregress.options.roles import ASIDES
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote, suggestion
from xlregress.support.safe_files import check_target, write_bytes
from xlregress.xlsx.forms import LONGEST_PROMPT

FORMAT = 2
MOST_TRIALS, TRIALS_FOR_TERMS = 20, 3
MOST_ROWS, MOST_X = 10_000, 16  # the ToolPak takes no more X
VISIBILITIES = ("after_due_date", "after_published", "visible", "hidden")  # Gradescope's
_OTHER_COLUMNS = {"time": ("rows",)}
_EVERYDAY_NAMES = {
    **dict.fromkeys(("slope", "intercept", "beta", "b"), "coefficient"),
    **dict.fromkeys(("r2", "r²"), "r_square"),
    **dict.fromkeys(("prediction", "predict"), "forecast"),
    "se": "standard_error",
    "t": "t_stat",
    "p": "p_value",
}


@dataclass(frozen=True)
class Marking:
    digits: int = 3
    slip_credit: float = 0.5
    follow_through: float = 1.0
    late_penalty: float = 0.0
    visibility: str = VISIBILITIES[0]


@dataclass(frozen=True)
class SetModel:
    name: str
    x: list[str]  # those of the source's X that it uses
    options: Options
    roles: Mapping[str, list[str] | str]  # the columns of the weights and the like, and typed X to forecast for
    terms: Sequence[str] = ()  # as the report names them

    @property
    def settings(self) -> dict[str, Any]:
        return self.options.settings() | dict(self.roles)

    @property
    def is_toolpaks(self) -> bool:
        return is_toolpaks(self.settings)


@dataclass(frozen=True)
class Spec:
    title: str
    instructions: str
    seed: str
    rows: int
    source: Simulation | DataSet
    models: Sequence[SetModel]
    marking: Marking
    questions: Sequence[Question]


def new_spec(path: PathLike, *, force: bool = False) -> None:
    """Write a commented spec to edit, with a fresh secret seed."""
    check_target(Path(path), force)
    text = files("xlregress.grading.assignment").joinpath("starter.toml").read_text(encoding="utf-8")
    write_bytes(Path(path), text.replace("{seed}", secrets.token_hex(12)).encode())


def read_spec(path: Path) -> Spec:
    top = SpecTable.read(path)
    top.allow(
        "format", "title", "instructions", "seed", "rows", "marking", "simulate", "sample", "regression", "question"
    )
    top.number("format", 1, FORMAT, FORMAT)
    if ("simulate" in top.values) == ("sample" in top.values):
        raise top.error("simulate", "or sample must be given, but not both")
    tables = top.tables("regression") if isinstance(top.values.get("regression"), list) else [top.table("regression")]
    source = (
        read_simulation(top.table("simulate"), Options.of({"estimator": _estimator(tables[0])}))
        if "simulate" in top.values
        else read_data_set(top.table("sample"), path)
    )
    models = _models(top, tables, source.names[1:])
    most_rows = source.columns.shape[1] if isinstance(source, DataSet) else MOST_ROWS
    rows = top.whole("rows", max(len(each.x) for each in models) + 3, min(most_rows, MOST_ROWS))
    models = [_tried(table, each, source, rows) for table, each in zip(tables, models)]
    questions = [_question(each, f"Q{n}", source.names[0], models) for n, each in enumerate(top.tables("question"), 1)]
    for table, question in zip(top.tables("question"), questions):
        _check_answerable(table, question, models[question.fit], source, rows)
    title, instructions, seed = top.text("title"), top.text("instructions", ""), top.text("seed")
    return Spec(title, instructions, seed, rows, source, models, _marking(top.table("marking")), questions)


def _estimator(table: SpecTable) -> str:
    return table.choose("estimator", table.text("estimator", "ols"), ESTIMATORS)


def _models(top: SpecTable, tables: Sequence[SpecTable], choices: list[str]) -> list[SetModel]:
    models: list[SetModel] = []
    for table in tables:
        estimator = _estimator(table)
        known = [role for role in roles_for(estimator) if role not in ("y", "x", "predict")]
        table.allow("name", "x", "all", "predict", *OPTIONS, *known, *own_settings(estimator))
        roles: dict[str, list[str] | str] = {
            role: [table.choose(role, each, [*choices, *_OTHER_COLUMNS.get(role, ())]) for each in table.texts(role)]
            for role in known
            if role in table.values
        }
        free = [each for each in choices if not any(each in roles[role] for role in roles.keys() - ASIDES)]
        if "predict" in table.values:
            roles["predict"] = table.text("predict")
        name = table.text("name", REQUIRED if tables[1:] else "")
        if "," in name or name_key(name) in (name_key(each.name) for each in models):
            raise table.error("name", "must differ from the other models' names, and have no comma")
        x = [table.choose("x", each, choices) for each in table.texts("x", free)]
        if len(set(x)) < len(x) or len(x) > MOST_X:
            raise table.error("x", f"must name up to {MOST_X} different X")
        models.append(SetModel(name, x, table.options(["name", "x", *roles]), roles))
    if len(",".join(each.name for each in models)) > LONGEST_PROMPT:
        raise top.error("regression", f"must have names of under {LONGEST_PROMPT} letters in all, to fit a drop-down")
    return models


def _tried(table: SpecTable, model: SetModel, source: Simulation | DataSet, rows: int) -> SetModel:
    """Only a trial can tell the terms, the X that a formula uses, and whether the options suit the data."""
    if model.settings.keys() <= TOOLPAK_SETTINGS:
        return replace(model, terms=model.x if model.options.constant_zero else ["Intercept", *model.x])
    names_its_x = "x" not in table.values and model.settings.keys() & {"model", "function"}
    try:
        fits = list(islice(_trials(model, None if names_its_x else model.x, source, rows), TRIALS_FOR_TERMS))
    except InputError as error:
        raise table.whole_error("cannot be fitted to the data", error) from error
    terms = dict.fromkeys(name for fit in fits for name in fit.names)  # a selection or a category may vary
    return replace(model, x=x_names(fits[0]), terms=list(terms))


def _trials(model: SetModel, x: list[str] | None, source: Simulation | DataSet, rows: int) -> Iterator[Regression]:
    """Fits to data such as the students will get. If none can be made, it raises the reason."""
    troubles = []
    for seed in range(MOST_TRIALS):
        data = dict(zip(source.names, source.draw(np.random.RandomState(seed), rows).tolist()))
        try:
            yield fit_table(data, source.names[0], x, model.settings)
        except InputError as error:
            troubles.append(error)
    if len(troubles) == MOST_TRIALS:
        raise troubles[-1]


def _check_answerable(
    table: SpecTable, question: Question, model: SetModel, source: Simulation | DataSet, rows: int
) -> None:
    """A question with no answer would give every student 0."""
    if not question.is_computed or question.ask == "best":
        return
    try:
        for fit in _trials(model, model.x, source, rows):
            if question.ahead:
                fit.forecast(question.ahead)
            if are_defined(question.answers(fit, model.x)):
                return
    except InputError as error:
        raise table.whole_error("has no answer", error) from error
    hint = " Ask for something else, or give [regression] the option that it needs, such as break_at for chow."
    raise table.error("ask", "has no answer for this regression", hint)


def _marking(table: SpecTable) -> Marking:
    table.allow(*(each.name for each in fields(Marking)))
    return Marking(
        table.whole("digits", 1, 12, Marking.digits),
        table.share("slip_credit", Marking.slip_credit),
        table.share("follow_through", Marking.follow_through),
        table.share("late_penalty", Marking.late_penalty),
        table.choose("visibility", table.text("visibility", Marking.visibility), VISIBILITIES),
    )


def _question(table: SpecTable, name: str, y: str, models: Sequence[SetModel]) -> Question:
    names = [each.name for each in models]
    fit = names.index(table.choose("model", table.text("model"), names)) if "model" in table.values else 0
    model = models[fit]
    ask, needs_term = _ask(table, model.options)
    question = Question(name, ask, table.number("points", 0, 1e6, 1), fit=fit)
    keys = ["ask", "points", "text", "by" if ask == "best" else "model"]
    when, subject = "ahead" if "ahead" in table.values else "at", "test" if "test" in table.values else "term"
    keys += {"forecast": [when, "part"], "chart": ["kind"], "significant": [subject]}.get(ask, [])
    if needs_term:
        keys.append("term")
    if question.is_numeric:
        keys.append("tolerance")
    table.allow(*keys)
    is_of_one_model = ask not in ("best", "written")
    if names[1:] and is_of_one_model and "model" not in table.values:
        raise table.error("model", "is missing; it must be the name of a [[regression]] table")
    question = replace(question, **_details(table, ask, needs_term, model, names), **_tolerance(table))
    if text := table.text("text", REQUIRED if ask == "written" else ""):
        return replace(question, text=text)
    text = question.wording(y, model.x, model.options)
    return replace(question, text=f'Model "{model.name}": {text}' if names[1:] and is_of_one_model else text)


def _ask(table: SpecTable, options: Options) -> tuple[str, bool]:
    """What is asked for, and whether that is a statistic of a term."""
    asked = table.text("ask")
    of_terms, of_models = term_statistics(options), statistics(options, "model")
    of_term = find_key(asked, of_terms)
    of_model = find_key(asked, of_models | {kind: kind for kind in OTHER_QUESTIONS})
    ask = (of_term or of_model) if "term" in table.values else (of_model or of_term)
    if not ask:
        meant = _EVERYDAY_NAMES.get(asked.lower().replace("^", ""), asked)
        hint = (
            suggestion(meant, [*OTHER_QUESTIONS, *of_models, *of_terms])
            or f" There are {listed([*of_terms, *of_models], most=20)}."
        )
        raise table.error("ask", f"must be a statistic or {listed(OTHER_QUESTIONS, 'or')}, not {quote(asked)}", hint)
    return ask, ask == of_term and (ask != of_model or "term" in table.values)


def _details(table: SpecTable, ask: str, needs_term: bool, model: SetModel, names: list[str]) -> dict[str, Any]:
    if needs_term or "term" in table.values:
        is_of_slopes = ask != "significant" and ask not in statistics(model.options, "terms", diagnostics=False)
        terms = [each for each in model.terms if each != "Intercept" or not is_of_slopes]
        return {"term": table.choose("term", table.text("term"), terms)}
    if "test" in table.values:
        known = tests(model.options)
        return {"test": table.choose("test", find_key(table.text("test"), known) or table.text("test"), known)}
    if ask == "forecast":
        part = table.choose("part", table.text("part", "predicted"), FORECAST_PARTS)
        if "ahead" in table.values:
            return {"ahead": table.whole("ahead", 1, MOST_ROWS), "part": part}
        at = table.table("at")
        at.allow(*model.x)
        return {"at": {each: at.number(each) for each in model.x}, "part": part}
    if ask == "chart":
        if not model.is_toolpaks:
            raise table.error("ask", 'can be chart only for a regression that the ToolPak can do. Use "written"')
        return {"kind": table.choose("kind", table.text("kind", "any"), CHART_KINDS)}
    if ask == "best":
        if not names[1:]:
            raise table.error("ask", "can be best only with two or more [[regression]] tables")
        by = table.text("by", "adjusted_r_square")
        key = find_key(by, statistics(model.options, "model")) or by
        return {"by": table.choose("by", key, CRITERIA), "models": names}
    return {}


def _tolerance(table: SpecTable) -> dict[str, Any]:
    what = 'a number such as 0.5, or a share such as "2%"'
    given = table.get("tolerance", (int, float, str), what, None)
    if not isinstance(given, str):
        return {} if given is None else {"tolerance": table.number("tolerance", 0)}
    if not (share := re.fullmatch(r"(\d*\.?\d+) ?%", given.strip())):
        raise table.error("tolerance", f"must be {what}")
    return {"tolerance": float(share[1]) / 100, "is_relative": True}
