"""Which columns of a design are curves, written s(x)."""

from xlregress.design.factor import Factor
from xlregress.design.matrix import Design
from xlregress.stats.additive_index import SmoothTerm
from xlregress.support.errors import InputError


def smooth_terms(design: Design) -> list[SmoothTerm]:
    if not design.constant:
        raise InputError('Each curve is centred on 0, so this fit needs its constant. Leave out the "- 1".')
    alone = {(each.term[0], each.levels[0]): at for at, each in enumerate(design.columns) if len(each.term) == 1}
    smooths = []
    for at, column in enumerate(design.columns):
        parts = sorted(zip(column.term, column.levels), key=lambda part: not _is_curve(part[0]))
        if not parts or not _is_curve(parts[0][0]):
            continue
        name = design.term_name(column.term)
        if len(parts) > 2 or any(_is_curve(factor) for factor, _ in parts[1:]):
            raise InputError(
                f"{name} cannot be fitted: a curve can be crossed with only one plain X. For a surface in several X, "
                "say --estimator loess or mars, without s()."
            )
        if not alone.keys() >= set(parts):
            raise InputError(f"{name} needs each of its parts as a term too. Write * in place of the colon.")
        smooths.append(SmoothTerm(at, *(alone[part] for part in parts)))
    return smooths


def _is_curve(factor: Factor) -> bool:
    return factor.function == "s"
