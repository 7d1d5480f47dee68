"""The errors that a run asks for, for any estimator whose fit `AllowsSandwich`."""

import numpy as np

from xlregress.design.matrix import Design
from xlregress.design.order import check_lags, row_order
from xlregress.stats.sandwich import CLUSTERED, NEWEY_WEST, Sandwich
from xlregress.support.arrays import Floats, Ints, any_of
from xlregress.support.errors import InputError
from xlregress.support.phrases import counted, listed

FEW_CLUSTERS = 30
FEWEST_CLUSTERS = 10  # for which clustering is advised


def sandwich_of(design: Design) -> Sandwich | None:
    """From `--robust-errors`, `--lags` and `--cluster`; None for the estimator's classical errors."""
    kind, lags = design.options.robust_errors, design.options.lags
    if cluster := design.sample.optional("cluster"):
        if kind:
            raise InputError(
                "--cluster allows for unequal variance already, and for any likeness within a cluster. "
                "Leave out --robust-errors."
            )
        if not (groups := _numbered(cluster.values[design.used])).any():
            raise InputError(
                f"Clustered errors need at least 2 clusters, and better {FEW_CLUSTERS}, but {cluster.name} "
                f"({cluster.line.origin}) has one value in these rows. Choose another column."
            )
        if (lone := in_one_cluster(design)) and _are_alike(groups[~any_of([design.x_values[at] != 0 for at in lone])]):
            lone.append(-1)
        return Sandwich(CLUSTERED, groups, lone_columns=lone)
    if kind != NEWEY_WEST:
        return Sandwich.of(kind)
    order = row_order(design, design.sample.timeline)
    check_lags(order, lags or 0)
    return Sandwich(kind, order=order, lags=order.usual_lags if lags is None else lags)


def _numbered(codes: Floats) -> Ints:
    """From 0 without gaps. Most codes are small whole numbers, which need no sorting."""
    if codes.min() >= 0 and codes.max() < 10 * len(codes) and ((whole := codes.astype(np.int64)) == codes).all():
        return ((np.bincount(whole) > 0).cumsum() - 1)[whole]
    return np.unique(codes, return_inverse=True)[1]


def robust_notes(design: Design, what: str = "Standard errors, limits and p-values") -> list[str]:
    if not (errors := sandwich_of(design)):
        return []
    if errors.lags is not None:
        timeline = design.sample.timeline
        order = timeline.time.name if timeline and timeline.time else f"the {design.sample.noun}s"
        return [
            f"{what} allow for unequal variance and for autocorrelation (Newey-West, {counted(errors.lags, 'lag')}, "
            f"in the order of {order})."
        ]
    if not errors.clusters:
        return [f"{what} are robust to unequal variance ({errors.kind.upper()})."]
    name, count = design.sample.variables["cluster"][0].name, errors.clusters
    notes = [f"{what} allow for likeness within the {count:,} clusters of {name}, and t has {count - 1:,} df."]
    if count < FEW_CLUSTERS:
        notes.append(f"With fewer than {FEW_CLUSTERS} clusters, such errors tend to be too small.")
    if lone := dict.fromkeys(design.term_name(design.columns[at].term) for at in errors.lone_columns if at >= 0):
        notes.append(
            f"A dummy of {listed(lone)} marks a single cluster, whose own variation cannot be measured, so it has no "
            "standard error or p-value. Those of the other terms hold, but the limits of a mean Y are too narrow."
        )
    return notes


def in_one_cluster(design: Design) -> list[int]:
    """The X columns that are 0 outside one cluster, or that set one cluster against the rest."""
    if (clusters := design.of_role("cluster")) is None:
        return []
    # Such a column has the same value in two of any three clusters, which rules out most columns at a glance.
    rows = np.unique(clusters[:: len(clusters) // 100 + 1], return_index=True)[1][:3] * (len(clusters) // 100 + 1)
    return [
        at
        for at, (column, x) in enumerate(zip(design.columns, design.x_values))
        if len(set(x[rows].tolist())) < 3
        and column.term != (design.absorbed,)
        and x.any()
        and (_are_alike(clusters[x != 0]) or _are_alike(clusters[x != x.max()]))
    ]


def _are_alike(codes: Floats | Ints) -> bool:
    return len(codes) > 0 and not np.ptp(codes)
