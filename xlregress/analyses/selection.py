"""Choosing among a design's terms: stepwise, by best subsets, or by removing collinear ones."""

from functools import cached_property
from typing import Any

import numpy as np

from xlregress.analyses.candidates import Candidates, LeastSquaresCandidates, RefittedCandidates, Score, Terms
from xlregress.design.matrix import Design
from xlregress.estimators.base import AnyEstimator
from xlregress.estimators.section import Columns, Section, from_records
from xlregress.stats.least_squares import LeastSquares
from xlregress.stats.subsets import reduce_fit
from xlregress.support.errors import InputError


class Selection:
    """Terms are numbered as in the design."""

    def __init__(self, estimator: AnyEstimator, design: Design) -> None:
        if not design.constant and sum(term[0] in design.levels for term in design.model.terms if len(term) == 1) > 1:
            raise InputError("With several categories, selection needs the constant. Leave out --constant-zero.")
        self._design, self._names, options = design, design.term_names, design.options
        is_linear = issubclass(estimator.fit_type, LeastSquares)
        if options.criterion == "adjusted-r2" and not is_linear:
            raise InputError(f"{estimator.title} has no adjusted R Square. Say --criterion aic or bic.")
        self._candidates: Candidates = self._linear if is_linear else RefittedCandidates(estimator, design)
        factors = [set(term) for term in design.model.terms]
        self._needs = [
            {other for other, part in enumerate(factors) if part < whole} if len(whole) > 1 else set()
            for whole in factors
        ]
        self.criterion = options.criterion or ("aic" if options.select == "best" else "p")
        self.steps: list[dict[str, Any]] = []
        self.collinear: list[dict[str, Any]] = []
        self.best_subsets: Columns = {}

        chosen = frozenset(range(len(factors)))
        if options.max_correlation is not None:
            chosen = self._thinned_by_correlation(chosen, options.max_correlation)
        if options.max_vif is not None:
            chosen = self._thinned_by_vif(chosen, options.max_vif)
        if options.select == "best":
            chosen = self._best(sorted(chosen))
        elif options.select:
            chosen = self._stepwise(chosen, options.select)
        self.terms = [design.model.terms[term] for term in sorted(chosen)]
        self.names = [self._names[term] for term in sorted(chosen)]

    def sections(self) -> list[Section]:
        return [
            Section("collinear", "TERMS REMOVED AS COLLINEAR", from_records(self.collinear)),
            Section("steps", "SELECTION STEPS", from_records(self.steps)),
            Section("best_subsets", "BEST MODEL OF EACH SIZE", self.best_subsets),
        ]

    @cached_property
    def _linear(self) -> LeastSquaresCandidates:
        """Collinearity is a matter of the X, and so is judged on these whatever the estimator."""
        return LeastSquaresCandidates(self._design)

    def _removable(self, chosen: Terms) -> list[int]:
        return sorted(chosen.difference(*(self._needs[term] for term in chosen)))

    def _cost(self, score: Score) -> Any:
        """Lower is better. A model with no residual df cannot be judged."""
        measures = self._candidates.measures(score)
        cost = -measures["adjusted_r_square"] if self.criterion == "adjusted-r2" else measures[self.criterion]
        return np.where(score.size < self._candidates.largest_size, cost, np.inf)

    def _stepwise(self, pool: Terms, method: str) -> Terms:
        chosen = pool if method == "backward" else frozenset()
        if self._candidates.score(chosen).size >= self._candidates.largest_size:
            raise InputError("Backward selection needs more rows than terms. Use --select forward.")
        self._record("start", "", chosen, (None, None))
        seen = {chosen}
        while move := self._next_move(chosen, pool, method):
            term, test = move
            if chosen ^ {term} in seen:
                break
            seen.add(chosen := chosen ^ {term})
            self._record("add" if term in chosen else "remove", self._names[term], chosen, test)
        return chosen

    def _next_move(self, chosen: Terms, pool: Terms, method: str) -> tuple[int, tuple[float, float]] | None:
        """The term to add or remove, with its test's statistic and p-value."""
        leaving = self._removable(chosen) if method != "forward" else []
        entering = [term for term in sorted(pool - chosen) if self._needs[term] <= chosen and method != "backward"]
        current, options = self._candidates.score(chosen), self._design.options
        outcomes = {term: self._candidates.moved(chosen, term) for term in (*leaving, *entering)}

        def test(term: int) -> tuple[float, float]:
            return self._candidates.test(*((outcomes[term], current) if term in chosen else (current, outcomes[term])))

        if idle := [term for term in leaving if outcomes[term].size == current.size]:
            return idle[-1], test(idle[-1])
        if self.criterion == "p":
            statistics, p_values = {}, {}
            for term in outcomes:
                statistics[term], p_values[term] = test(term)
            if weak := [term for term in leaving if p_values[term] > options.p_remove]:
                return (term := max(weak, key=p_values.__getitem__)), test(term)
            if strong := [term for term in entering if p_values[term] < options.p_enter]:
                term = min(strong, key=lambda term: (p_values[term], -statistics[term]))  # tiny ones all underflow
                return term, test(term)
            return None
        costs = self._cost(Score(*map(np.array, zip(current, *outcomes.values()))))
        best = int(costs.argmin())
        if costs[best] >= costs[0] - 1e-12 * abs(costs[0]):
            return None
        return (term := list(outcomes)[best - 1]), test(term)

    def _record(self, action: str, name: str, chosen: Terms, test: tuple[float | None, float | None]) -> None:
        candidates = self._candidates
        measures = {key: float(value) for key, value in candidates.measures(candidates.score(chosen)).items()}
        tested = dict(zip((candidates.test_statistic, "p_value"), test))
        self.steps.append({"step": len(self.steps), "action": action, "term": name, **tested, **measures})

    def _best(self, pool: list[int]) -> Terms:
        candidates = self._candidates
        if len(pool) > candidates.most_terms:
            raise InputError(
                f"--select best tries every subset, and takes up to {candidates.most_terms} terms; there are "
                f"{len(pool)}. Use --select stepwise."
            )
        bits = {term: 1 << place for place, term in enumerate(pool)}
        best: dict[int, tuple[float, int]] = {}
        for masks, misfits, ranks in candidates.every(pool):
            costs, sizes = self._cost(Score(misfits, ranks)), np.bitwise_count(masks)
            for term in pool:
                if needed := sum(bits[other] for other in self._needs[term]):
                    costs[(masks & bits[term] > 0) & (masks & needed != needed)] = np.inf
            for size in range(sizes.min(), sizes.max() + 1):
                at = np.where(sizes == size, costs, np.inf).argmin()
                if sizes[at] == size and (costs[at], masks[at]) < best.get(size, (np.inf, -1)):
                    best[size] = costs[at], masks[at]
        models = [frozenset(term for term in pool if best[size][1] & bits[term]) for size in sorted(best)]
        scores = Score(*map(np.array, zip(*map(candidates.score, models))))
        self.best_subsets = {
            "size": list(map(len, models)),
            **candidates.measures(scores),
            **candidates.against_whole(scores, candidates.score(frozenset(pool))),
            "terms": [[self._names[term] for term in sorted(model)] for model in models],
        }
        return models[int(self._cost(scores).argmin())]

    def _unexplained_by(self, term: int) -> float:
        return self._linear.score(frozenset([term])).misfit

    def _thinned_by_vif(self, chosen: Terms, limit: float) -> Terms:
        while len(chosen) > 1:
            subset, groups = self._linear.subset(chosen), self._linear.groups
            factors = {term: float(f"{subset.inflation(groups[term]):.10g}") for term in self._removable(chosen)}
            worst = max(factors, key=lambda term: (factors[term], self._unexplained_by(term)))
            if factors[worst] <= limit:
                break
            chosen -= {worst}
            self.collinear.append({"term": self._names[worst], "by": "VIF", "value": factors[worst], "kept": ""})
        return chosen

    def _thinned_by_correlation(self, chosen: Terms, limit: float) -> Terms:
        design = self._design
        centred = (
            self._linear.space
            if design.constant
            else reduce_fit(LeastSquares(design.y, design.x, True, design.weights))
        )
        correlations = np.abs(centred.columns.T @ centred.columns)
        owners = [term for term, group in enumerate(self._linear.groups) for _ in group]
        close = [
            (correlations[a, b], owners[a], owners[b])
            for a, b in np.argwhere(np.triu(correlations[:-1, :-1] > limit, 1))
        ]
        for correlation, one, other in sorted(close, key=lambda pair: -pair[0]):
            if one != other and {one, other} <= chosen:
                kept, weaker = sorted((one, other), key=self._unexplained_by)
                kept, weaker = (kept, weaker) if weaker in self._removable(chosen) else (weaker, kept)
                if weaker in self._removable(chosen):
                    chosen -= {weaker}
                    row = {"term": self._names[weaker], "by": "correlation", "value": float(correlation)}
                    self.collinear.append(row | {"kept": self._names[kept]})
        return chosen
