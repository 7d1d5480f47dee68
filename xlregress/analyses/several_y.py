"""The same model for each of several Y, each on the rows that it has."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from xlregress.analyses.fitted import Fitted, prepared
from xlregress.analyses.what_was_read import what_was_read
from xlregress.analyses.y_together import ordinary_fits
from xlregress.data.cells.name_keys import name_key
from xlregress.data.sample import Sample, find_name
from xlregress.design.building import model_of
from xlregress.design.formula import Model, Names, parse_model
from xlregress.estimators.base import AnyEstimator
from xlregress.estimators.section import plain, to_records
from xlregress.options import Options
from xlregress.stats.fit import Coefficients, Fit
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed

MOST_OWN_NOTES = 10


class OneY(NamedTuple):
    """A Y that cannot be fitted has only its note."""

    name: str
    model: dict[str, Any]
    terms: list[dict[str, Any]]
    notes: list[str]


class SeveralY:
    def __init__(self, estimator: AnyEstimator, sample: Sample, options: Options) -> None:
        self.sample, self.options, self.fits = sample, options, list[OneY]()
        model, variables = _model(sample, options), sample.variables["y"]
        used, fitted = np.zeros(len(sample.rows), bool), None
        ordinary, usual_notes = dict(ordinary_fits(estimator, sample, model, options)), None
        for at, y in enumerate(variables):
            # The first of the ordinary Y is fitted alone too, for the notes that they all share.
            if (found := ordinary.get(at)) and usual_notes is not None:
                used |= found.used
                self.fits.append(OneY(y.name, found.model, found.terms, list(usual_notes)))
                continue
            try:
                alone = replace(sample, variables={**sample.variables, "y": [y]})
                fitted = Fitted(*prepared(estimator, alone, model, options))
            except InputError as error:
                self.fits.append(OneY(y.name, {}, [], [f"There is no fit. {error}"]))
                continue
            used |= fitted.design.used
            self.fits.append(_summarised(y.name, fitted))
            usual_notes = self.fits[-1].notes if found else usual_notes
        if not fitted:
            raise InputError(f"{self.fits[0].name}: {self.fits[0].notes[0]}")
        self.fit: Fit = fitted.fit  # it gives the labels
        self.response = model.response.name(["each Y", *fitted.design.frame.names[1:]])
        self.notes = [*sample.notes, *self._notes(fitted)]
        self.read = what_was_read(sample, listed(each.name for each in variables), fitted.design.term_names, used)

    def to_dict(self) -> dict[str, Any]:
        fits = [{"y": each.name, "model": each.model, "terms": each.terms, "notes": each.notes} for each in self.fits]
        return {"each_y": fits, "notes": self.notes}

    def _notes(self, fitted: Fitted) -> Iterator[str]:
        if fitted.design.y_name != fitted.design.explained_name:
            yield f"The fits and their errors are on the scale of {self.response}."
        if len({each.model["observations"] for each in self.fits if each.model}) > 1:
            yield f"Each Y is fitted on the {self.sample.noun}s that it has, and these differ from one to another."
        if failed := [each.name for each in self.fits if not each.model]:
            yield f"There is no fit for {listed(failed)}."
        whose: dict[str, list[str]] = {}
        for each in sorted(self.fits, key=lambda each: bool(each.model)):
            for note in each.notes:
                whose.setdefault(note, []).append(each.name)
        shared = [note for note, names in whose.items() if len(names) == len(self.fits) - len(failed) > 1]
        own = [f"{listed(names)}: {note}" for note, names in whose.items() if note not in shared]
        yield from (*shared, *own[:MOST_OWN_NOTES])
        if len(own) > MOST_OWN_NOTES:
            yield f"There are {len(own) - MOST_OWN_NOTES:,} more such notes. Fit a Y alone to see its own."


def _model(sample: Sample, options: Options) -> Model:
    """In a formula, "y" or the name of any Y stands for each in turn."""
    if not options.model:
        return model_of(sample, options)
    x, y = [each.name for each in sample.x], {"y", *(name_key(each.name) for each in sample.variables["y"])}
    of_x = Names.of(x)

    def place(name: str) -> int:
        return 0 if name_key(name) in y and name not in x else 1 + find_name(name, x)

    names = Names(place, lambda name: of_x.is_name(name) or name_key(name) in y, lambda: range(1, len(x) + 1))
    return model_of(sample, options, parse_model(options.model, names).text([sample.y.name, *x]))


def _summarised(name: str, fitted: Fitted) -> OneY:
    """Only numbers are kept, as hundreds of whole fits would fill the memory."""
    fit = fitted.fit
    dropped = {"dropped": fit.dropped} if isinstance(fit, Coefficients) else {}
    # The table gives each Y's count of rows, and one note gives the scale of them all.
    known = ("Left out for", f"Y is {fitted.design.y_name},")
    notes = [note for note in (*fitted.design.notes, *fitted.notes) if not note.startswith(known)]
    return OneY(name, plain(fit.table("model")), to_records({**fitted.terms(), **dropped}), notes)
