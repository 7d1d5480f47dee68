"""Box-Cox and Box-Tidwell, for those of a design's variables that allow them."""

import math

from xlregress.design.matrix import Design
from xlregress.estimators.claims import lone_columns
from xlregress.estimators.section import Columns, from_records
from xlregress.stats.least_squares import LeastSquares
from xlregress.support.phrases import listed

POWERS_TITLE = "SUGGESTED POWERS"
USUAL_POWERS = (1.0, 0.0, 0.5, -1.0, 2.0, -0.5, -2.0, 3.0)


def suggested_powers(design: Design) -> tuple[Columns, list[str]]:
    """The table and its notes. A power of 0 stands for the logarithm."""
    from xlregress.stats import box_cox as powers

    fit = LeastSquares(design.y, design.x, design.constant, design.weights, design.options.confidence)
    if not fit.constant or fit.exact or fit.df_residual < 2:
        return {}, ["No powers are suggested: that needs a constant, 2 residual df, and a fit that is not exact."]
    records, notes = [], []
    if has_positive_y := design.y_values.min() > 0:
        found = powers.box_cox(fit)
        inside = [power for power in USUAL_POWERS if not (power < found.lower or power > found.upper)]
        nearest = 1.0 if 1 in inside else min(inside, key=lambda power: abs(power - found.power), default=found.power)
        records.append(_record(design.y_name, "Box-Cox", found.power, nearest) | found._asdict())
    numeric = [index for index, is_lone in enumerate(lone_columns(design)) if is_lone and design.columns[index].source]
    numeric = [index for index in numeric if not fit.dropped[1 + index]]
    spans = {index: (design.x_values[index].min(), design.x_values[index].max()) for index in numeric}
    columns = [i for i, (low, high) in spans.items() if low > 0 and ((design.x_values[i] - low) % (high - low)).any()]
    if columns and fit.df_residual > len(columns):
        for column, power, p_value in zip(columns, *powers.box_tidwell(fit, columns)):
            usual = math.nan if math.isnan(power) else min(USUAL_POWERS, key=lambda each: abs(each - power))
            is_curved = p_value < fit.significance_level
            records.append(
                _record(design.names[column], "Box-Tidwell", power, usual if is_curved else 1) | {"p_value": p_value}
            )
    else:
        columns = []
    skipped = [] if has_positive_y else [design.y_name]
    if skipped := skipped + [design.names[i] for i in numeric if i not in columns]:
        notes.append(
            f"No power is suggested for {listed(skipped)}: that needs positive values, more than two different ones, "
            "and rows to spare."
        )
    if any(isinstance(value, float) and math.isnan(value) for record in records for value in record.values()):
        notes.append(f"A power or limit of #N/A is not settled between ±{powers.LARGEST_POWER:g}, the range searched.")
    return from_records(records), notes


def _record(name: str, method: str, power: float, usual: float) -> dict[str, object]:
    advice = {1: "leave as it is", 0: f"ln({name})", 0.5: f"sqrt({name})", -1: f"1/{name}"}
    suggestion = advice.get(usual, f"{name}^{usual:.2g}") if not math.isnan(power) or usual == 1 else ""
    return {
        "name": name,
        "method": method,
        "power": power,
        "lower": None,
        "upper": None,
        "p_value": None,
        "suggestion": suggestion,
    }
