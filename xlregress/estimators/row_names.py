"""What a sentence or a table calls a row. In a panel that takes both the group and the period."""

from xlregress.data.time.future import time_names
from xlregress.design.matrix import Design
from xlregress.design.order import timeline_of
from xlregress.support.arrays import Ints
from xlregress.support.phrases import listed, numbered

MOST_LABELLED = 3


def row_labels(design: Design, places: Ints) -> list[str] | None:
    """From places among the used rows. Labels that the user chose, or that name each row already, stay."""
    rows, sample = design.used.nonzero()[0][places], design.sample
    own = sample.labels(rows)
    if not len(rows) or "label" in sample.variables or not (timeline := timeline_of(design)):
        return own
    if timeline.time and len(sample.variables.get("time", ())) > 1:  # the year alone would name several rows
        groups = timeline.panel.texts(rows) if timeline.panel else [""] * len(rows)
        return [f"{group} {time}".strip() for group, time in zip(groups, time_names(timeline, rows))]
    if not timeline.panel:
        return own
    parts = [each.texts(rows) for each in (timeline.panel, timeline.time) if each]
    return own if own and own not in parts else [" ".join(filter(None, each)) for each in zip(*parts)]


def named_rows(design: Design, places: Ints) -> str:
    """Such as "row 20 (General Motors 1954)"."""
    named = numbered(design.sample.noun, design.rows[places].tolist())
    labels = row_labels(design, places) if len(places) <= MOST_LABELLED else None
    if labels and all(labels):
        return f"{named} ({listed(labels)})"
    if (index := design.sample.index) is None:
        return named
    if len(places) > MOST_LABELLED:
        return f"{named} (counted from 1)"
    return f"{named} (index {listed(str(index[row - 1]) for row in design.rows[places].tolist())})"
