"""What an estimator is: a frozen dataclass whose fields are its options, and which fits a design."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Generic, Literal, TypeVar

import numpy as np

from xlregress.data.sample import Sample
from xlregress.design.equation import equation
from xlregress.design.matrix import Design
from xlregress.estimators import remarks
from xlregress.estimators.section import Columns, Plot, Section
from xlregress.estimators.sizes import Subjects, subject_of
from xlregress.estimators.slopes import Slopes
from xlregress.estimators.unusual_rows import unusual_rows
from xlregress.options.roles import Role
from xlregress.sheet.values import CellError
from xlregress.stats.fit import Coefficients, Fit, Unfittable
from xlregress.stats.scoring import prediction_errors
from xlregress.support.arrays import Floats, Ints
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed

F = TypeVar("F", bound=Fit)
StatisticKey = tuple[str, int | None]  # a statistic's JSON key, and the term's place if it belongs to one
EQUATION_DIGITS = 10


@dataclass(frozen=True)
class Estimator(ABC, Generic[F]):
    title: ClassVar[str]
    fit_type: ClassVar[type[Fit]]  # what it is a subclass of decides which analyses there are
    roles: ClassVar[Sequence[Role]] = ()  # further columns, such as trials
    declines: ClassVar[Sequence[str]] = ()  # general options that it cannot honour, such as weights
    uses_folds: ClassVar[bool] = False  # whether it chooses a setting by cross-validation over --folds
    is_random: ClassVar[bool] = False  # whether --seed decides anything in it
    y_holds: ClassVar[Literal["numbers", "categories", "either"]] = "numbers"
    needs_rows_for_each_term: ClassVar[bool] = True
    fits_curves: ClassVar[bool] = False  # whether it takes s() terms
    absorbs: ClassVar[bool] = False  # whether the largest category comes as a column of codes, and not as dummies

    @abstractmethod
    def estimate(self, design: Design) -> F:
        """It raises `Unfittable` if the data have no estimate."""

    def fit(self, design: Design) -> F:
        if design.has_curves and not self.fits_curves:
            raise InputError(
                f"{self.title} has no way to choose the smoothness of s() terms. Write the model without s(), or say "
                "--estimator ols, logit, probit, poisson, negative-binomial, gamma or location-scale."
            )
        try:
            return self.estimate(design)
        except Unfittable as error:
            terms = dict.fromkeys(design.term_name(design.columns[at].term) for at in error.columns)
            rows = "" if error.rows is None else design.name_rows(error.rows.nonzero()[0])
            raise InputError(str(error).replace("{rows}", rows).replace("{x}", listed(terms))) from error

    def settings(self) -> dict[str, Any]:
        """Its own options that differ from their defaults."""
        return {name: value for name, value in asdict(self).items() if value != getattr(type(self), name)}

    def x_names(self) -> list[str]:
        """The names in its own settings that may be columns. They are the X if no others are given."""
        return []

    def check(self, fit: F) -> None:
        """Refuse settings that do not suit the run's main fit. The fits of groups and folds are not asked."""
        return

    @property
    def as_named(self) -> "AnyEstimator":
        """The one that the user named, where the model has turned that into another."""
        return self

    def coded(self, sample: Sample) -> Sample:
        """With Y as the numbers that are fitted."""
        return sample

    def term_labels(self, design: Design, fit: F) -> Columns:
        """The first columns of the table of terms."""
        return {"name": design.coefficient_names if isinstance(fit, Coefficients) else []}

    def term_columns(self, design: Design, fit: F) -> Ints:
        """The X column of each term, or -1."""
        return np.arange(len(self.term_labels(design, fit)["name"])) - design.constant

    def term_names(self, design: Design, fit: F) -> list[str]:
        """As hypotheses and notes name the terms."""
        return [":".join(parts) for parts in zip(*self.term_labels(design, fit).values())]

    def equation(self, design: Design, fit: F) -> str | None:
        return equation(design.y_name, design, fit, EQUATION_DIGITS) if isinstance(fit, Coefficients) else None

    def notes(self, design: Design, fit: F) -> list[str]:
        """Sentences on what is unusual. A clean fit has none."""
        return [*remarks.design_notes(design), *remarks.pivotal_notes(design, fit, self.term_names(design, fit))]

    @abstractmethod
    def reading(self, design: Design, fit: F) -> list[str]:
        """The result in plain sentences, which claim no cause and do not take "not significant" for "no effect"."""

    def slope_subjects(self, design: Design, fit: F) -> Subjects | None:
        """What the sentences on the slopes are about; None if the coefficients have no reading of their own."""
        return subject_of(design)

    def slope_sentences(self, design: Design, fit: Any) -> list[str]:
        """On the significant slopes of a fit that has tests."""
        subjects = self.slope_subjects(design, fit)
        return Slopes(design, fit, self.term_columns(design, fit).tolist(), subjects).significant() if subjects else []

    def findings(self, design: Design, fit: Any) -> list[str]:
        """The slopes and which terms are significant, unless Wald's test of them all finds nothing."""
        columns = self.term_columns(design, fit).tolist()
        overall = remarks.wald_overall(fit, columns)
        return remarks.findings(design, fit, columns, overall, self.slope_sentences(design, fit))

    def sections(self, design: Design, fit: F) -> list[Section]:
        return []

    def further_results(self, design: Design, fit: F) -> dict[str, Any]:
        """Keys of the JSON, and attributes in Python, that are no tables."""
        return {}

    def unusual_rows(self, design: Design, fit: F) -> Columns:
        return unusual_rows(design, fit)

    def plots(self, design: Design, fit: F) -> list[Plot]:
        return []

    def replaced_values(self, design: Design, fit: F) -> Mapping[StatisticKey, float | CellError]:
        """What is to be shown in place of the fit's own values."""
        return {}

    def result_notes(self, design: Design, fit: F) -> list[str]:
        """On values that the whole report shows, where `notes` are for any table that the fit appears in."""
        return []

    def score(self, design: Design, expected: Floats) -> dict[str, float]:
        """The errors of these predictions for the design's rows, "rmse" among them."""
        y = design.explained_values
        return prediction_errors(y, y - expected, design.weights)

    def simulate(self, index: Floats, random: "np.random.RandomState") -> Floats | None:
        """Y for an assignment, if the index alone says how to draw it."""
        return None


AnyEstimator = Estimator[Any]
