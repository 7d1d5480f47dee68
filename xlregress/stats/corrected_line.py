"""What the fits share that are least squares after a correction, as by instruments or by the means of groups."""

import math
from functools import cached_property

from xlregress.stats.fit import statistic
from xlregress.stats.hypothesis_tests import FTest, joint_test
from xlregress.stats.linear_index import LinearIndex
from xlregress.stats.sandwich import AllowsSandwich
from xlregress.support.arrays import Floats, ratio


class CorrectedLine(AllowsSandwich, LinearIndex):
    @cached_property
    def ss_total(self) -> float:
        raise NotImplementedError

    @statistic("model", "Residual df")
    def df_residual(self) -> int:
        raise NotImplementedError

    @statistic("model", "Residual SS")
    def ss_residual(self) -> float:
        raise NotImplementedError

    @statistic("model", "R Square")
    def r_square(self) -> float:
        return 1 - ratio(self.ss_residual, self.ss_total)

    @statistic("model", "Standard Error")
    def standard_error(self) -> float:
        return math.sqrt(self.ss_residual / self.df_residual)

    @statistic("model", "F")
    def f(self) -> float:
        return self._slopes_test.f

    @statistic("model", "Significance F")
    def significance_f(self) -> float:
        return self._slopes_test.p_value

    @statistic("rows", "Predicted")
    def predicted(self) -> Floats:
        return self.y.high - self.residuals

    @statistic("rows", "Residuals", key="residual")
    def residuals(self) -> Floats:
        raise NotImplementedError

    @property
    def df_classical(self) -> float:
        return self.df_residual

    @property
    def scatter(self) -> float:
        return self.standard_error

    @cached_property
    def _slopes_test(self) -> FTest:
        return joint_test(self, range(self.constant, len(self.dropped)))
