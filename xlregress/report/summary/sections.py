"""The further tables that a reader needs, cut to the width of the page. Each stands in full below it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from xlregress.analyses.forecast import Forecasts
from xlregress.analyses.groups import Groups
from xlregress.analyses.run import Analysis
from xlregress.estimators.section import Section, from_records, to_records
from xlregress.report.additions import with_changes_in_names
from xlregress.report.labels import limit_headings
from xlregress.report.page import Page, as_cells
from xlregress.report.precision import given_format, numbers_in
from xlregress.report.summary.coefficients import has_plain_ratios
from xlregress.report.summary.tables import FOR_EXPERTS, HEADINGS, SHORT_LABELS, with_blanks
from xlregress.sheet.layout import Formats, Table
from xlregress.sheet.lettering import shortened, text_width

# By their keys. The last are the first to give way.
ON_THE_PAGE = (
    *("calibration", "classification", "marginal_effects", "ratios", "first_stages", "imputed", "smooths"),
    *("spread_terms", "importance", "index_weights", "outliers"),
)
MOST_ROWS, MOST_OUTLIERS, MOST_GROUPS_IN_ORDER = 24, 5, 13
_TECHNICAL = ("df_numerator", "df_denominator", "test_df", "t_stat")
_IN_ORDER = ("lower", "upper", "p_value")


class Excerpt(NamedTuple):
    title: str
    table: Table
    rows: int  # of the whole table
    has_every_column: bool = False

    def title_for(self, shown: int) -> str:
        return self.title if shown == self.rows else f"{self.title}: {shown} OF {self.rows:,}"


def further_tables(page: Page, analysis: Analysis, columns: int, is_paged: bool) -> dict[str, Excerpt]:
    found, sections = {}, {each.key: each for each in analysis.sections}
    if "ratios" in sections and not has_plain_ratios(analysis):
        del sections["ratios"]
    for section in (sections[key] for key in ON_THE_PAGE if key in sections):
        if is_paged and section.key == "calibration" and not _fits(page, section.labels["x"]):
            section = section._replace(labels={**section.labels, "x": "X"})
        most = None if not is_paged else MOST_OUTLIERS if section.key == "outliers" else MOST_ROWS
        narrow = _narrowed(section, limit_headings(analysis.options.confidence), _TECHNICAL if is_paged else ())
        excerpt = _excerpt(page, narrow, most)
        if excerpt.rows and len(excerpt.table.columns) <= columns:
            is_whole = not is_paged or section.columns.keys().isdisjoint(_TECHNICAL)
            found[section.key] = excerpt._replace(has_every_column=is_whole)
    return found


def tables_asked_for(page: Page, analysis: Analysis) -> dict[str, Excerpt]:
    """Of forecasts, held-out rows and groups."""
    found = {}
    if analysis.forecasts and analysis.forecasts.results:
        found["forecasts"] = _forecasts(page, analysis, analysis.forecasts)
    if analysis.holdout:
        found["holdout"] = _holdout(page, analysis, analysis.holdout)
    if analysis.groups:
        found["groups"] = _groups(page, analysis, analysis.groups)
    return found


def _narrowed(section: Section, headings: Mapping[str, str], left_out: tuple[str, ...]) -> Section:
    """With the headings and the order of the coefficients' table, and a term and its change in one column."""
    labels = {key: text.replace("Predicted ", "As ", 1) for key, text in section.labels.items() if "predicted" in key}
    columns = {key: values for key, values in with_changes_in_names(section).columns.items() if key not in left_out}
    if "label" in columns:
        columns = {"name": columns.pop("label"), **columns}
    if columns.keys() >= set(_IN_ORDER):
        columns |= {key: columns.pop(key) for key in _IN_ORDER}
    return section._replace(columns=columns, labels={**section.labels, **HEADINGS, **headings, **labels})


def _excerpt(page: Page, section: Section, most: int | None, formats: Mapping[str, Formats] | None = None) -> Excerpt:
    rows = len(next(iter(section.columns.values())))
    first = section._replace(columns={key: values[:most] for key, values in section.columns.items()})
    return Excerpt(section.title, with_blanks(page.section_table(first, formats)), rows)


def _fits(page: Page, heading: str, values: Any = ()) -> bool:
    """Whether a column of the usual width shows them, under a heading of two lines."""
    words = [*heading.split(), *(each for each in values[:MOST_ROWS] if isinstance(each, str))]
    room = page.grid.other - 1
    return text_width(heading) <= 2 * room and all(text_width(each) <= room for each in words)


def _forecasts(page: Page, analysis: Analysis, forecasts: Forecasts) -> Excerpt:
    results, labels = forecasts.shown, limit_headings(analysis.options.confidence)
    leading = {key: results[key] for key in ("row", "group", "time") if key in results and any(results[key])}
    ends = ("lower", "upper") if "lower" in results else ("mean_lower", "mean_upper")
    keys = ["predicted"] if "probabilities" in results else ["predicted", *ends, "repeats_lower", "repeats_upper"]
    main = {key: results[key] for key in keys if key in results}
    labels |= {f"mean_{end}": text for end, text in labels.items()}
    labels |= {f"repeats_{end}": f"Mean of {analysis.options.repeats}, {end.title()}" for end in ("lower", "upper")}
    free = page.grid.columns - len(leading) - len(main)
    if "probabilities" in results and (levels := len(analysis.sample.y.outcomes)) <= free:
        main["probabilities"], free = results["probabilities"], free - levels
    if free and any(results["extrapolated"][:MOST_ROWS]):
        main["extrapolated"], free = results["extrapolated"], free - 1
    given = {}
    if len(forecasts.given) <= free and all(_fits(page, *each) for each in forecasts.given.items()):
        labels |= {f"x {at}": name for at, name in enumerate(forecasts.given)}
        given = {f"x {at}": values[:MOST_ROWS] for at, values in enumerate(forecasts.given.values())}
    formats = {key: given_format(numbers_in(as_cells(values))) for key, values in given.items()}
    limits = ", WITH LIMITS FOR " + ("A SINGLE VALUE" if "lower" in main else "THE MEAN") if ends[0] in main else ""
    section = Section("", f"FORECASTS{limits}", {**leading, **given, **main}, HEADINGS | labels)
    return _excerpt(page, section, MOST_ROWS, formats)._replace(rows=len(results["predicted"]))


def _holdout(page: Page, analysis: Analysis, errors: Mapping[str, Any]) -> Excerpt:
    """Beside the errors of forecasts that need no model, if those are for the same rows."""
    labels = {**SHORT_LABELS, "mean_approximation_error": "MAPE, %"}
    section = Section("", "", from_records([{"name": "Model", **errors}]), labels)
    for each in analysis.sections:
        if each.key == "holdout_benchmarks" and each.columns["observations"][0] == errors["observations"]:
            section = each
    return _excerpt(page, section._replace(title="ERROR ON THE ROWS HELD OUT"), MOST_ROWS)


def _groups(page: Page, analysis: Analysis, groups: Groups) -> Excerpt:
    """A lone slope with its limits, or the coefficients of a few terms, or else how well each group is fitted."""
    fit, names, grid = analysis.fit, analysis.fitted.term_names, page.grid
    slopes = [name for name, at in zip(names, analysis.estimator.term_columns(analysis.design, fit)) if at >= 0]
    r_square = [key for key in fit.headline if key.endswith("r_square")][:1]
    has_lone_slope = len(slopes) == 1
    has_terms = 0 < len(names) <= grid.columns - 3 and all(_fits(page, name) for name in names)
    labels = {f"term {at}": name for at, name in enumerate(names)} | {"coefficient": "Slope"}

    fits = groups.fits
    if is_long := len(fits) > MOST_GROUPS_IN_ORDER:  # the page may have room for only the first
        fits = {name: fits[name] for name in sorted(fits, key=lambda name: -fits[name].fit.observations)}

    def records() -> Iterator[dict[str, Any]]:
        for group, each in fits.items():
            terms = dict(zip(each.term_names, to_records(each.terms())))
            if has_lone_slope:
                slope = terms.get(slopes[0], {})
                values = {key: slope[key] for key in ("coefficient", "standard_error", *_IN_ORDER) if key in slope}
            elif has_terms:
                values = {f"term {at}": terms.get(name, {}).get("coefficient") for at, name in enumerate(names)}
            else:
                values = each.statistics(key for key in fit.headline[: grid.columns - 1] if key not in FOR_EXPERTS)
            name = shortened(group, grid.first - 1)
            yield {"name": name, "observations": each.fit.observations, **values, **each.statistics(r_square)}

    what = "THE SLOPE" if has_lone_slope else "COEFFICIENTS" if has_terms else "THE FIT"
    labels |= {**limit_headings(analysis.options.confidence), "name": shortened(groups.name, grid.first - 2)}
    labels |= {"standard_error": HEADINGS["standard_error"]} if has_lone_slope else {}
    title = f"{what} IN EACH GROUP" + (", THE LARGEST FIRST" if is_long else "")
    return _excerpt(page, Section("", title, from_records(list(records())), labels), MOST_ROWS)
