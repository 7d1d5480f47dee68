"""Least squares for many Y at once, each on its own rows of one X, in plain doubles.

On most subsets of the rows an orthonormal basis of X is still nearly orthogonal, so its normal equations lose next
to no digits. A Y for which they would, or whose fit calls for a remark, is not `is_ordinary`: fit it alone.
"""

import numpy as np

from xlregress.stats import distributions
from xlregress.stats.basis import Basis, complement_of_leverage
from xlregress.stats.exact.solution import PLAIN_CANCELLATION
from xlregress.stats.pivotal_rows import SEVERAL
from xlregress.support.arrays import Floats, Mask

WORST_CONDITION = 100


class ManyY:
    """`y` is [Y, row], with NaN where a value is missing. The basis has a constant and no redundant column."""

    @np.errstate(all="ignore")
    def __init__(self, basis: Basis, y: Floats) -> None:
        vectors, rank, has = basis.vectors, basis.rank, ~np.isnan(y)
        is_binary = ((y == 0) | (y == 1) | ~has).all(axis=1)
        y = np.where(has, y if basis.weights is None else y * np.sqrt(basis.weights), 0)
        products = (vectors[:, None] * vectors).reshape(rank * rank, -1)
        grams = (has @ products.T).reshape(-1, rank, rank)
        eigenvalues = np.linalg.eigvalsh(grams)
        is_steady = WORST_CONDITION * eigenvalues[:, 0] > eigenvalues[:, -1]
        grams[~is_steady] = np.eye(rank)
        roots = np.linalg.inv(np.linalg.cholesky(grams))
        inverses = roots.swapaxes(1, 2) @ roots
        effects = np.einsum("yij,yj->yi", roots, y @ vectors.T)
        coordinates = np.einsum("yji,yj->yi", roots, effects)
        residuals = (y - coordinates @ vectors) * has

        self.observations = has.sum(axis=1)
        self.df_regression, self.df_residual = rank - 1, self.observations - rank
        self.ss_regression, self.ss_residual = (effects[:, 1:] ** 2).sum(axis=1), (residuals**2).sum(axis=1)
        self.coefficients = coordinates @ basis.to_terms.T
        self._unit_errors = np.linalg.norm(basis.to_terms @ roots.swapaxes(1, 2), axis=2)

        keeps_digits = is_steady & ((y**2).sum(axis=1) < PLAIN_CANCELLATION**2 * self.ss_residual)
        leverage = inverses.reshape(len(y), -1) @ products * has
        may_pivot = self._may_rest_on_a_row(residuals, leverage, basis.to_terms @ inverses, vectors)
        self.is_ordinary: Mask = keeps_digits & (self.df_residual > 1) & ~is_binary & ~may_pivot

    def _may_rest_on_a_row(self, residuals: Floats, leverage: Floats, to_pulls: Floats, vectors: Floats) -> Mask:
        """No row moves a coefficient by more errors than its DFFITS, so this misses nothing of `find_pivotal`."""
        deleted = residuals / complement_of_leverage(leverage)
        variances = (self.ss_residual[:, None] - deleted * residuals) / (self.df_residual[:, None] - 1)
        dffits = np.abs(deleted) * np.sqrt(leverage / variances)
        found = ~(dffits < SEVERAL).all(axis=1)
        fits, rows = (dffits > 1).nonzero()
        changes = np.einsum("nij,jn->ni", to_pulls[fits], vectors[:, rows]) * deleted[fits, rows, None]
        reverses = self.coefficients[fits] * (self.coefficients[fits] - changes) < 0
        found[fits[reverses[:, 1:].any(axis=1)]] = True
        return found

    @np.errstate(all="ignore")
    def tables(self, confidence: float) -> tuple[dict[str, Floats], dict[str, Floats]]:
        """Those of `LeastSquares`, under its keys: the model's as [Y], and the terms' as [Y, term]."""
        special, df = distributions.special(), self.df_residual.clip(min=1)
        ss_total = self.ss_regression + self.ss_residual
        ms_regression, ms_residual = self.ss_regression / self.df_regression, self.ss_residual / df
        model = {
            "observations": self.observations,
            "df_regression": np.full(len(df), self.df_regression),
            "df_residual": df,
            "df_total": self.observations - 1,
            "multiple_r": np.sqrt(self.ss_regression / ss_total),
            "r_square": self.ss_regression / ss_total,
            "adjusted_r_square": (self.ss_regression - self.df_regression * ms_residual) / ss_total,
            "standard_error": np.sqrt(ms_residual),
            "ss_regression": self.ss_regression,
            "ss_residual": self.ss_residual,
            "ss_total": ss_total,
            "ms_regression": ms_regression,
            "ms_residual": ms_residual,
            "f": ms_regression / ms_residual,
            "significance_f": special.fdtrc(self.df_regression, df, ms_regression / ms_residual),
        }
        errors = self._unit_errors * model["standard_error"][:, None]
        margins = errors * np.array([[distributions.t_critical(confidence, each)] for each in df.tolist()])
        terms = {
            "coefficient": self.coefficients,
            "standard_error": errors,
            "t_stat": self.coefficients / errors,
            "p_value": 2 * special.stdtr(df[:, None], -abs(self.coefficients / errors)),
            "lower": self.coefficients - margins,
            "upper": self.coefficients + margins,
        }
        return model, terms
