"""The tests that have settings: their tables, the notes on what they were set to, and the autocorrelation chart."""

import math

import numpy as np

from xlregress.data.time.future import time_names
from xlregress.design.matrix import Design
from xlregress.design.order import is_shuffled, rows_from
from xlregress.estimators.ols.fit import OlsFit
from xlregress.estimators.section import Plot, Section, Trace, from_records
from xlregress.stats.distributions import t_critical
from xlregress.support.phrases import counted


def sections(design: Design, fit: OlsFit) -> list[Section]:
    """A setting shows its test, with or without `--diagnostics`."""
    options, found = design.options, []
    if options.lags is not None and fit.newey_west_lags is None:
        tests = {
            "Breusch-Godfrey": fit.breusch_godfrey_test,
            "Ljung-Box": fit.ljung_box_test,
            "ARCH-LM": fit.arch_lm_test,
        }
        records = [{"name": name, **test._asdict()} for name, test in tests.items()]
        found.append(Section("order_tests", f"TESTS OF ORDER, WITH {_lags(fit).upper()}", from_records(records)))
    if fit.is_sorting_chosen:
        record = {"order_by": _sorter(design), "rows_omitted": fit.middle_rows, **fit.goldfeld_quandt_test._asdict()}
        found.append(Section("goldfeld_quandt", "GOLDFELD-QUANDT TEST", from_records([record])))
    if options.break_at is not None and fit.break_test:
        later = int(rows_from(design, options.break_at).sum())
        record = {"break_at": break_name(design), "rows_before": fit.observations - later, "rows_after": later}
        found.append(Section("chow", "CHOW'S TEST OF A BREAK", from_records([record | fit.break_test._asdict()])))
    return found


def break_name(design: Design) -> str:
    """The first row of the second period, with its time."""
    timeline, rows = design.sample.timeline, design.used.nonzero()[0][rows_from(design, design.options.break_at or "")]
    if not timeline or not timeline.time:
        return design.sample.name_rows(rows[:1])
    first = rows[[np.nanargmin(timeline.periods[rows])]]
    return (
        f"{timeline.time.name} {time_names(timeline, first)[0]}, in {design.sample.noun} {design.sample.rows[first[0]]}"
    )


def notes(design: Design, fit: OlsFit) -> list[str]:
    found = []
    if fit.break_test and math.isnan(fit.break_test.f):
        found.append("Chow's test is undefined: separate fits of the two periods leave no error, or add nothing.")
    elif fit.break_test and fit.robust_errors:
        found.append("Chow's test is the classical one, which assumes independent errors of equal variance.")
    if not design.options.diagnostics or fit.exact:
        return found
    timeline, noun = fit.timeline, design.sample.noun
    if not timeline:
        order = f"take the {noun}s as they lie, which means something only if that is their order in time"
    else:
        order = f"follow {timeline.time.name}" if timeline.time else f"follow the {noun}s"
        order += f" within each {timeline.panel.name}" if timeline.panel else ""
        order += f", not the order of the {noun}s" if timeline.time and is_shuffled(fit.order) else ""
    found.append(f"The tests of order {order}. Breusch-Godfrey, Ljung-Box and ARCH-LM have {_lags(fit)}.")
    if not math.isnan(fit.goldfeld_quandt):
        omitted = counted(fit.middle_rows, f"middle {noun}")
        found.append(f"Goldfeld-Quandt sorts by {_sorter(design)}, omits {omitted}, and looks for a rising spread.")
        if fit.goldfeld_quandt_p < fit.significance_level and not fit.is_sorting_chosen:
            found.append("It counts towards the verdict on equal spread only if you choose its order (--order-by).")
    if not math.isnan(fit.white) and fit.white_test is not fit.full_white_test:
        found.append("The X have too many products for White's full test, so it uses the fitted values and squares.")
    return found


def autocorrelation_plots(fit: OlsFit) -> list[Plot]:
    count = min(max(round(10 * math.log10(fit.observations)), min(fit.lags, 100)), fit.order.longest // 2)
    if fit.exact or count < 2 or np.isnan(heights := fit.autocorrelations(count)).any():
        return []
    # One line goes up and back for each lag, and another turns round at the left for both limits.
    lags, spikes = np.arange(1.0, count + 1).repeat(3), np.outer(heights, [0, 1, 0]).ravel()
    limit = t_critical(fit.confidence, math.inf) / math.sqrt(fit.observations)
    limits = np.array([count, 0.0, 0.0, count]), limit * np.array([1, 1, -1, -1])
    traces = [Trace("Autocorrelation", lags, spikes, "line"), Trace(f"{fit.confidence:g}% limits", *limits, "dashes")]
    return [Plot("Autocorrelations of the Residuals", "Lag", "Autocorrelation", traces)]


def _lags(fit: OlsFit) -> str:
    return counted(fit.lags, "lag")


def _sorter(design: Design) -> str:
    return design.options.order_by or (design.names[0] if len(design.x) == 1 else "the fitted values")
