"""What can be called significant in a model: a whole term, or a variable with all the terms that it is in."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from xlregress.design.factor import Factor, variable
from xlregress.design.formula import Term
from xlregress.design.matrix import Design
from xlregress.design.operations import STEPS
from xlregress.estimators.robust_errors import in_one_cluster
from xlregress.stats.basis import Basis
from xlregress.stats.distributions import f_p_value
from xlregress.stats.fit import Inference
from xlregress.stats.hypothesis_tests import joint_test
from xlregress.support.arrays import Floats


class Claim(NamedTuple):
    name: str
    p_value: float
    terms: Sequence[int]  # the places of its coefficients
    factor: Factor | None = None  # where it is on all the terms of one X


def claims(design: Design, fit: Inference, columns: Sequence[int]) -> list[Claim]:
    """`columns` has the X column of each coefficient, or -1.

    A term below a higher power or an interaction makes no claim, since its test depends on where 0 lies. Nor does
    an X beside a function of it.
    """
    untestable = {design.columns[at].term for at in in_one_cluster(design)} | set(tangled_terms(design, fit))
    places: dict[Term, list[int]] = defaultdict(list)
    for place, at in enumerate(columns):
        if at >= 0 and not fit.dropped[place] and design.columns[at].term not in untestable:
            places[design.columns[at].term].append(place)
    sharing: dict[Factor, list[Term]] = defaultdict(list)
    for term in places:
        for source in dict.fromkeys(filter(None, map(_source, term))):
            sharing[source].append(term)
    tested: list[tuple[str, list[int], Factor | None]] = []
    lower: set[Term] = set()
    for source, terms in sharing.items():
        below = {term for term in terms if any(_is_below(term, other) for other in terms)}
        if not source.function and has_several_forms(design, int(source.number)):
            below.add((source,))
        if below:
            lower |= below
            together = [place for term in terms for place in places[term]]
            factor = next(base_and_power(each)[0] for each in terms[0] if _source(each) == source)
            tested.append((f"{source.name(design.frame.names)} (all its terms together)", together, factor))
    tested += [(design.term_name(term), own, None) for term, own in places.items() if term not in lower]
    return [
        Claim(name, _p_value(design, fit, own, {columns[place] for place in own}), own, factor)
        for name, own, factor in tested
    ]


def _source(factor: Factor) -> Factor | None:
    """The X that it is a function of. The trend and each lag are X of their own."""
    if factor.variable and not factor.uses("lag"):
        return variable(factor.variable)
    return next(iter(own_inputs(factor)), None)


def own_inputs(factor: Factor) -> list[Factor]:
    """The trend, lags and comparisons in it, which are read as if each were a column."""
    if factor.function in ("trend", "lag", *STEPS):
        return [factor]
    return list(dict.fromkeys(found for each in factor.arguments for found in own_inputs(each)))


def _p_value(design: Design, fit: Inference, own: list[int], columns: set[int]) -> float:
    """Where every level has its own coefficient, the claim is that they differ, and not that they are all 0."""
    if len(own) == 1:
        return float(fit.p_values[own[0]])
    terms = {design.columns[at].term for at in columns}
    if not any(
        terms == {(factor,)} and len(own) == len(columns) == len(codes) for factor, codes in design.levels.items()
    ):
        return joint_test(fit, own).p_value
    each = np.eye(len(fit.dropped))[own]
    return f_p_value(fit.wald(each[1:] - each[0], np.zeros(len(own) - 1)), len(own) - 1, fit.df_inference)


def lone_columns(design: Design) -> list[bool]:
    """Which columns belong to a term that can change while all the others stay as they are."""
    uses = Counter(at for factor in design.model.factors[1:] for at in set(factor.current_variables))
    inputs = Counter(each for factor in design.model.factors[1:] for each in own_inputs(factor))

    def is_lone(factor: Factor) -> bool:
        return all(uses[at] <= 1 for at in factor.variables) and all(inputs[each] <= 1 for each in own_inputs(factor))

    return [len(column.term) == 1 and is_lone(column.term[0]) for column in design.columns]


def has_several_forms(design: Design, place: int) -> bool:
    """Whether a number stands in several functions of its own row, as in a + ln(a). Powers count as one."""
    forms = {base_and_power(each)[0] for each in design.model.factors[1:] if place in each.variables}
    is_alone = all(each.variables == [place] for each in forms)
    is_number = not design.frame.variables[place].levels and forms.isdisjoint(design.levels)
    return len(forms) > 1 and is_alone and is_number and not any(each.uses("lag", "diff", "s") for each in forms)


def has_two_values(x: Floats) -> bool:
    return bool(((x == x.min()) | (x == x.max())).all())


def tangled_terms(design: Design, fit: Inference) -> list[Term]:
    """Those that stand in for a dropped column of another term, as a firm's size does beside a dummy for each firm."""
    tangled: dict[Term, None] = {}
    if isinstance(basis := getattr(fit, "basis", None), Basis):
        for dropped in basis.dropped.nonzero()[0].tolist():
            involved = [at - design.constant for at in sorted([dropped, *basis.causes(dropped)])]
            terms = dict.fromkeys(design.columns[at].term for at in involved if at >= 0)
            # With a 0/1 column for every level, the dropped one is just the base.
            is_base = involved[0] < 0 and all(_is_own_dummy(design, at) for at in involved[1:])
            if len(terms) > 1 and not is_base and not any(_is_below(a, b) for a in terms for b in terms):
                tangled |= terms
    return list(tangled)


def _is_own_dummy(design: Design, at: int) -> bool:
    return design.columns[at].source is not None and bool(np.isin(design.x_values[at], (0, 1)).all())


def base_and_power(factor: Factor) -> tuple[Factor, float]:
    return (factor.inner, factor.number) if factor.function == "power" and factor.inner else (factor, 1)


def _is_below(term: Term, other: Term) -> bool:
    powers = dict(map(base_and_power, other))
    return term != other and all(0 < power <= powers.get(base, 0) for base, power in map(base_and_power, term))
