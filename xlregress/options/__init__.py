"""One description of a run, whether it came from the dialog, the command line, Python, a formula or an assignment."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from xlregress.options.declaring import (
    EVERY_TOOL,
    MODELLING_TOOLS,
    ROWS,
    SWITCH,
    Takes,
    as_number,
    choice,
    declared_in,
    flag_of,
    number,
    option,
    pairs_of,
    text,
    texts,
    whole,
)
from xlregress.options.roles import ROLES
from xlregress.sheet.toolpak_labels import LABELS
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

TOOLPAK_OUTPUTS = (
    "residuals",
    "standardized_residuals",
    "residual_plots",
    "line_fit_plots",
    "normal_probability_plots",
)
HIGHEST_DEGREE = 20
GROUPS = ("Data", "ToolPak", "Method", "Model", "Time", "Output", "Forecasts", "Tests", "Selection", "Rows", "Reading")


def _confidence(_: str, value: object) -> float:
    typed = str(value).strip()
    level = as_number(typed.removesuffix("%"))
    if level <= 1 and not typed.endswith("%"):
        level = round(level * 100, 12)
    if not 50 <= level < 100:
        raise InputError(
            f"The confidence level must be from 50 to below 100, not {quote(value)}. For α = 0.05, give 95."
        )
    return level


@dataclass(frozen=True)
class Options:
    """Build it with `Options.of`, which checks the values."""

    labels: bool | None = option(
        None,
        SWITCH,
        "&Labels",
        "Whether the ranges start with names. By default, if they start with text.",
        "Data",
        EVERY_TOOL,
    )
    constant_zero: bool = option(
        False, SWITCH, "Constant is &Zero", "Force the line through the origin.", "ToolPak", MODELLING_TOOLS
    )
    confidence: float = option(
        95.0,
        Takes(_confidence, "LEVEL"),
        "Con&fidence Level",
        "For limits and tests: 99, 99% or 0.99. Default 95.",
        "ToolPak",
        EVERY_TOOL,
    )
    residuals: bool = option(False, SWITCH, "&Residuals", "The table of predictions and residuals.", "ToolPak")
    standardized_residuals: bool = option(
        False, SWITCH, "S&tandardized Residuals", "With Standard Residuals.", "ToolPak"
    )
    residual_plots: bool = option(False, SWITCH, "Resi&dual Plots", "Residuals against each X.", "ToolPak")
    line_fit_plots: bool = option(False, SWITCH, "L&ine Fit Plots", "Y and its prediction against each X.", "ToolPak")
    normal_probability_plots: bool = option(
        False, SWITCH, "&Normal Probability Plots", "Sorted Y against its percentiles.", "ToolPak"
    )
    summary: bool = option(
        False, SWITCH, "Summary page", "One page for a reader, in place of the ToolPak's layout.", "Output"
    )
    live: bool = option(False, SWITCH, "Live formulas", "The ToolPak's report as Excel's own formulas.", "Output")
    match_toolpak: bool = option(
        False,
        SWITCH,
        "Match the ToolPak where it is wrong",
        "Print the ToolPak's values also where they are wrong.",
        "Output",
    )
    language: str = option(
        "en",
        choice(*sorted(LABELS)),
        "Language of the labels",
        "Labels as that edition of Excel prints them.",
        "Output",
        EVERY_TOOL,
    )
    visible_only: bool = option(
        False, SWITCH, "&Visible rows only", "Leave out hidden and filtered rows.", "Rows", EVERY_TOOL
    )
    exclude: tuple[int, ...] = option(
        (), ROWS, "Exclude rows", "Leave out these sheet rows, such as 7,12 or 20-25.", "Rows", EVERY_TOOL
    )
    skip: tuple[int, ...] = option((), ROWS, "", "Rows inside a record's ranges that are no data.", "", EVERY_TOOL)
    missing: tuple[str, ...] = option(
        (),
        texts("MARK"),
        "Marks for missing",
        'Text or a number that means missing; "none" if there is none.',
        "Reading",
        EVERY_TOOL,
    )
    row_order: bool = option(
        False, SWITCH, "Time is the order of the rows", "Do not look for dates.", "Time", MODELLING_TOOLS, "--time rows"
    )
    decimal: str | None = option(
        None,
        choice(".", ","),
        "Decimal mark in text",
        "The decimal mark, where 1,234 leaves doubt.",
        "Reading",
        EVERY_TOOL,
    )
    date_order: str | None = option(
        None,
        choice("dmy", "mdy"),
        "Date order in text",
        "Day or month first, where 01/02/2024 leaves doubt.",
        "Reading",
        EVERY_TOOL,
    )
    diagnostics: bool = option(
        False, SWITCH, "Di&agnostics", "Tests of assumptions, influence, charts, and the result in words.", "Output"
    )
    ahead: int | None = option(None, whole(1, 10_000), "Periods ahead", "Forecast the next N periods.", "Forecasts")
    predict_blanks: bool = option(
        False, SWITCH, "Forecast blank Y", "Forecast the rows that have every X and no Y.", "Forecasts"
    )
    predict_rows: tuple[int, ...] = option(
        (), ROWS, "Forecast rows", "Forecast these sheet rows, such as 31 or 31-35.", "Forecasts"
    )
    repeats: int | None = option(
        None, whole(1, 1e9, "M"), "Mean of M values", "Add limits for the mean of M new values.", "Forecasts"
    )
    calibrate: tuple[str, ...] = option(
        (), texts("VALUE"), "X for this Y", "With one X: the X that gives this Y, with limits.", "Forecasts"
    )
    what_if: bool = option(
        False,
        SWITCH,
        "What-if block",
        "Add cells to type X into, with the prediction in plain Excel formulas.",
        "Forecasts",
    )
    tests: tuple[str, ...] = option(
        (),
        texts("HYPOTHESIS"),
        "Hypotheses",
        'A test of restrictions, such as "a = 0, b = 2*c".',
        "Tests",
        flag="--test",
    )
    robust_errors: str | None = option(
        None,
        choice("hc0", "hc1", "hc2", "hc3", "newey-west"),
        "Ro&bust errors",
        "Errors that allow for unequal variance, and with newey-west for autocorrelation.",
        "Tests",
        MODELLING_TOOLS,
    )
    lags: int | None = option(
        None, whole(0, 10_000, "L"), "Lags", "For Newey-West errors and the tests of order.", "Tests", MODELLING_TOOLS
    )
    order_by: str | None = option(
        None, text("NAME"), "Order by", "The X that sorts the rows for Goldfeld-Quandt.", "Tests"
    )
    omit_middle: int | None = option(None, whole(0, 1e9), "Middle rows to omit", "For Goldfeld-Quandt.", "Tests")
    break_at: str | None = option(
        None, text("WHEN"), "Break at", "Chow's test of a change at this date or row.", "Tests"
    )
    model: str | None = option(
        None,
        text("FORMULA"),
        "Mod&el formula",
        'Such as "ln(y) ~ a + a^2 + a:b + lag(c, 1)". It can stand for -y and -x.',
        "Model",
        "fit each_x each_y",
    )
    degree: int = option(
        1, whole(1, HIGHEST_DEGREE), "Degree", "Powers 1 to N of each X.", "Model", "fit each_x each_y"
    )
    categorical: tuple[str, ...] = option(
        (), texts("NAME"), "&Categories", "Take this X's values as categories.", "Model", f"{MODELLING_TOOLS} describe"
    )
    reference: tuple[str, ...] = option(
        (), texts("NAME=LEVEL"), "Base levels", "A category's base level, as NAME=LEVEL.", "Model", MODELLING_TOOLS
    )
    select: str | None = option(
        None,
        choice("forward", "backward", "stepwise", "best"),
        "&Select",
        "Choose among the terms, then report the chosen model.",
        "Selection",
    )
    criterion: str | None = option(
        None, choice("p", "aic", "bic", "adjusted-r2"), "Criterion", "By default p, and aic for best.", "Selection"
    )
    p_enter: float = option(
        0.05, number(0, 1, "P"), "P to enter", "A term enters below this p-value. Default 0.05.", "Selection"
    )
    p_remove: float = option(
        0.10, number(0, 1, "P"), "P to remove", "A term leaves above this p-value. Default 0.10.", "Selection"
    )
    max_vif: float | None = option(
        None,
        number(1, 1e15, "VIF"),
        "Largest VIF",
        "Remove the term with the highest VIF until none exceeds this.",
        "Selection",
    )
    max_correlation: float | None = option(
        None,
        number(0, 1, "R"),
        "Largest correlation",
        "Of two X correlated beyond this, keep the one more related to Y. A description only marks them.",
        "Selection",
        "fit describe",
    )
    suggest_powers: bool = option(
        False, SWITCH, "Suggest powers", "Box-Cox for Y, and Box-Tidwell for each X.", "Model"
    )
    holdout: tuple[int, ...] = option(
        (), ROWS, "Hold out rows", "Fit without these sheet rows, and measure the error on them.", "Rows"
    )
    impute: int | None = option(
        None, whole(2, 1000, "M"), "Imputations", "Fill missing values M times, and pool the fits.", "Rows"
    )
    nonlinear: bool = option(
        False, SWITCH, "Refine the curves", "Refine the power and exponential curves, as Solver would.", tools="curves"
    )
    models: tuple[str, ...] = option(
        (),
        texts("FORMULA"),
        "Models to compare",
        'Such as "y ~ a + b". Give two or more.',
        tools="compare",
        flag="--model",
    )
    folds: int = option(10, whole(2, 1000, "K"), "Folds", "For cross-validation. Default 10.", tools=MODELLING_TOOLS)
    seed: int = option(
        0, whole(0, 2**32), "Seed", "Decides whatever is random, such as the folds. Default 0.", tools=MODELLING_TOOLS
    )
    estimator: str = option(
        "ols",
        text("NAME"),
        "Estimator",
        "How to fit, such as logit or poisson. With --help it shows its own options.",
        tools=MODELLING_TOOLS,
    )
    against: tuple[str, ...] = option(
        (),
        texts("NAME"),
        "Against estimators",
        "Fit each model by this estimator too, as a second --estimator does.",
        tools="compare",
    )
    # All other settings, which the estimator reads or refuses.
    estimator_settings: tuple[tuple[str, Any], ...] = ()

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Options":
        """From settings as people type them. None stands for the default."""
        values = {name: value for name, value in settings.items() if value is not None}
        if not values:
            return _DEFAULT
        if SWITCH.read("--all", values.pop("all", False)):
            values.update(dict.fromkeys(TOOLPAK_OUTPUTS, True))
        known = {name: OPTIONS[name].takes.read(flag(name), value) for name, value in values.items() if name in OPTIONS}
        others = tuple((name, _frozen(value)) for name, value in values.items() if name not in OPTIONS)
        options = cls(**known, estimator_settings=others)
        options._check_selection(values.keys())
        return options

    def settings(self) -> dict[str, Any]:
        """The values that differ from the defaults, in a form that JSON stores and `of` reads back."""
        if self is _DEFAULT:
            return {}
        changed = {name: value for name, value in vars(self).items() if value != _DEFAULTS[name]}
        return changed | dict(changed.pop("estimator_settings", ()))

    def check_for(self, tool: str, roles: Iterable[str], needs_order: bool) -> None:
        """Refuse what the tool would otherwise pass over in silence."""
        given = {*self.settings(), *roles}
        if unused := [name for name in sorted(given) if not is_for(tool, name)]:
            command = {"each_x": "--each-x", "each_y": "several Y"}.get(tool, tool)
            raise InputError(f"{listed(map(flag, unused))} cannot be used with {command}. Leave it out.")
        if self.repeats and not given & {"predict", "predict_blanks", "predict_rows", "calibrate"}:
            raise InputError("--repeats is for forecasts. Add --predict or --predict-blanks.")
        if "lags" in given and tool != "fit" and self.robust_errors != "newey-west":
            raise InputError("--lags has no effect here without --robust-errors newey-west. Add that, or leave it out.")
        if "panel" in given and not needs_order and not self.diagnostics:
            raise InputError(
                "--panel has no effect without a lag, a difference or the trend in --model. Leave it out. "
                "For fixed effects, make the column of groups an X."
            )

    @property
    def has_residual_table(self) -> bool:
        return self.residuals or self.standardized_residuals or self.residual_plots or self.line_fit_plots

    def _check_selection(self, given: Collection[str]) -> None:
        by_p = self.select != "best" and self.criterion in (None, "p")
        for name, methods in (("p_enter", ("forward", "stepwise")), ("p_remove", ("backward", "stepwise"))):
            if name in given and not (self.select in methods and by_p):
                raise InputError(
                    f"{flag(name)} has an effect only with --select {' or '.join(methods)}, choosing by p-value. "
                    "Add that, or leave it out."
                )
        if self.p_enter > self.p_remove and self.select == "stepwise":
            raise InputError("--p-enter must not exceed --p-remove, or a term could enter and leave for ever.")
        if self.criterion and not self.select:
            raise InputError("--criterion says how --select chooses. Add --select forward, for example.")
        if self.select == "best" and self.criterion == "p":
            raise InputError("--select best has no steps to test. Use --criterion aic, bic or adjusted-r2.")


OPTIONS = declared_in(Options)
_DEFAULT = Options()
_DEFAULTS = vars(_DEFAULT)


def flag(name: str) -> str:
    return ROLES[name].flag if name in ROLES else flag_of(name, OPTIONS.get(name))


def is_for(tool: str, name: str) -> bool:
    """Whether the tool takes this option or role. An estimator's own go wherever an estimator does."""
    return tool in (OPTIONS.get(name) or ROLES.get(name) or OPTIONS["estimator"]).tools.split()


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return pairs_of(value)
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else value
