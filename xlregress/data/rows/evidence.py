"""How unlikely it is that a row equals the sum or the mean of other rows by chance."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from xlregress.support.arrays import Floats, Ints, Mask, quantile
from xlregress.support.limits import LARGEST_NUMBER

MOST_SEARCHED_ROWS = 2000  # the largest, since a subtotal is larger than what it sums up
DENSE = 3.5  # a row of a series that doubles is nearly the sum of those before it, which count as about 3


class Spans(NamedTuple):
    """Claims that a row sums up the rows from `start` to before `stop`."""

    rows: Ints
    starts: Ints
    stops: Ints
    tries: Floats  # among how many such claims each was found

    @classmethod
    def of(cls, rows: Ints, starts: Ints | int, stops: Ints | int, tries: Floats | float = 1.0) -> "Spans":
        parts = np.broadcast_arrays(rows, starts, stops, tries)
        return cls(*(part[parts[1] < parts[2]] for part in parts))

    @classmethod
    def joined(cls, several: Sequence["Spans"]) -> "Spans":
        return cls(*map(np.concatenate, zip(*several)))


class Evidence(NamedTuple):
    chance: Floats  # for each claim, of so good a match in ordinary data
    fits_picked: Mask  # whether every picked number in the row is the sum or the mean
    best_column: Ints
    is_sum: Mask  # in that column


def adjoining_sums(values: Floats, labelled: Ints) -> list[Spans]:
    """For the large and the labelled rows, the runs just above and below whose sums come nearest to them."""
    values, count = np.where(np.abs(values) < LARGEST_NUMBER, values, 0.0), len(values)
    if values.min() < 0:
        return []
    rows = np.arange(count)
    if count > MOST_SEARCHED_ROWS:
        is_searched = np.zeros(count, bool)
        is_searched[np.argpartition(values, -MOST_SEARCHED_ROWS)[-MOST_SEARCHED_ROWS:]] = is_searched[labelled] = True
        rows = rows[is_searched]
    sums = np.append(0.0, values.cumsum())
    starts, stops = _nearest(sums, sums[rows] - values[rows]), _nearest(sums, sums[rows + 1] + values[rows])
    # The longer the run, the more ends it has to choose from.
    above, below = 2.0 * count * (rows - starts), 2.0 * count * (stops - rows - 1)
    return [Spans.of(rows, starts, rows, above), Spans.of(rows, rows + 1, stops, below)]


def weigh(columns: Sequence[Floats], picked: int, spans: Spans) -> Evidence:
    """The first `picked` columns are those of the fit. Means count only if all of them fit, as one may be imputed."""
    sums, means, given = (np.array(each) for each in zip(*(_chances(values, spans) for values in columns)))
    fits = (sums <= 1) | (means <= 1)
    fits_picked = (fits | ~given)[:picked].all(axis=0) & fits[:picked].any(axis=0)
    chances = np.minimum(np.where(fits_picked, np.minimum(sums, means), sums), 1)
    # Of many columns, some fit by chance.
    matches, others = fits.sum(axis=0), (given & ~fits).sum(axis=0)
    choices = (matches + others) ** np.minimum(matches, others).astype(float)
    best = chances.argmin(axis=0)
    is_sum = np.take_along_axis(sums <= means, best[None], axis=0)[0]
    joint = (np.sort(chances, axis=0) ** np.sort(_independence(columns))[::-1, None]).prod(axis=0)
    return Evidence(joint * choices, fits_picked, best, is_sum)


def with_neighbours(spans: Spans, chances: Floats) -> Floats:
    """Where one claim's rows begin as another's end, as those of subtotals do, each speaks for the other."""
    likely = (chances < 0.05).nonzero()[0]
    rows, starts, stops, _ = (each[likely] for each in spans)
    tops, bottoms = np.minimum(rows, starts).tolist(), np.maximum(rows + 1, stops).tolist()
    from_top, to_bottom = (dict(sorted(zip(ends, chances[likely]), reverse=True)) for ends in (tops, bottoms))
    joint = chances.copy()
    joint[likely] *= [min(to_bottom.get(top, 1), from_top.get(bottom, 1)) for top, bottom in zip(tops, bottoms)]
    return joint


def last_place(values: Floats) -> Floats:
    """The unit of each number's last decimal, or a billionth of one that has many."""
    places = 10.0 ** -np.arange(7.0)[:, None]
    is_round = np.abs(np.round(values / places) * places - values) <= 1e-13 * np.abs(values)
    return np.where(is_round.any(axis=0), places[is_round.argmax(axis=0), 0], 1e-9 * np.abs(values))


def _usual_place(values: Floats) -> float:
    """It is 1000 for a column that was rounded to thousands."""
    if not len(values):
        return 1.0
    tens = (10.0**power for power in range(6, 0, -1) if len(values) > 4 and not (values % 10.0**power).any())
    return next(tens, quantile(last_place(values), 0.2))


def _grain(values: Floats) -> float:
    """The step between a column's values, if they are evenly spaced, or repeat as the logarithms of counts do."""
    steps = np.diff(np.sort(values))
    if not len(steps := steps[steps > 0]):
        return 0.0
    usual = quantile(steps, 0.5)
    is_even = len(steps) > 2 and (np.abs(steps - usual) < 1e-6 * usual).mean() > 0.6
    return usual if is_even or len(steps) + 1 < 0.8 * len(values) else 0.0


def _independence(columns: Sequence[Floats]) -> Floats:
    """How much each column adds to the evidence. One in proportion to another has its sums by the same chance."""
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log([values[:200] for values in columns])
    logs = logs[:, np.isfinite(logs).all(axis=0)]
    shares = np.ones(len(columns))
    for index in range(1, len(columns) if logs.shape[1] > 2 else 0):
        if (logs[:index] - logs[index]).std(axis=1).min() < 0.3 * logs[index].std():
            shares[index] = 0.3
    return shares


def _nearest(sums: Floats, targets: Floats) -> Ints:
    after = np.searchsorted(sums, targets).clip(1, len(sums) - 1)
    return np.where(targets - sums[after - 1] <= sums[after] - targets, after - 1, after)


def _chances(values: Floats, spans: Spans) -> tuple[Floats, Floats, Mask]:
    """That each row is the sum by chance, and the mean; infinite where it is not. And whether it has a number."""
    known = np.abs(values) < LARGEST_NUMBER
    numbers = np.where(known, values, 0.0)
    total, squares, count = (_over(each, spans) for each in (numbers, numbers * numbers, known))
    value, size = numbers[spans.rows], np.abs(numbers[spans.rows])
    first_known, own_place = numbers[known.nonzero()[0][:200]], last_place(value)
    place = _usual_place(first_known)
    unit = np.maximum(np.minimum(place, own_place) if place <= 1 else place, 1e-9 * size)
    with np.errstate(divide="ignore", invalid="ignore"):
        # A sum of many like values stands out. One of a large value and a few small ones does not.
        weight = np.where(squares > 1e-12 * (numbers @ numbers), total * total / squares, 1.0)  # or lost in rounding
        miss = np.abs(value - total)
        rounding = np.where(weight >= 25, np.inf, unit * (0.5 + 0.75 * np.sqrt(count)))
        is_sum = (miss <= 1e-9 * size) | ((miss <= np.minimum(rounding, 0.02 * size)) & (weight > DENSE))
        as_sum = (2 * miss + np.maximum(unit, _grain(first_known))) / size / np.maximum(weight - 1, 1) ** 2
        as_sum = np.where(np.abs(weight - 1) < 1e-6, 1.0, np.minimum(as_sum, 1))  # a repeated value proves nothing

        tolerance = np.minimum(0.51 * own_place, 0.01 * size) + 1e-9 * size
        spread = np.sqrt(np.maximum(squares / count - (total / count) ** 2, 0))
        is_mean = (np.abs(value - total / count) <= tolerance) & (count > 1)
        as_mean = np.where((spread > 1e-6 * size) & (count > 2), np.minimum(10 * tolerance / spread, 1), 1.0)
    is_given = known[spans.rows] & (value != 0)
    return np.where(is_sum & is_given, as_sum, np.inf), np.where(is_mean & is_given, as_mean, np.inf), is_given


def _over(values: NDArray[np.generic], spans: Spans) -> Floats:
    sums = np.zeros(len(values) + 1)
    np.cumsum(values, out=sums[1:])
    return sums[spans.stops] - sums[spans.starts]
