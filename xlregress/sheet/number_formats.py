"""How a cell shows its number. The cell keeps every digit."""

import datetime
import math
from typing import Literal, NamedTuple

# A little room after the number. By this mark Refresh tells our formats from the user's.
PAD = "_|"
_UNITS = {"millions": (1e6, ",,", "M"), "billions": (1e9, ",,,", "bn")}
_DAY_0, _DAY_0_OF_1904 = datetime.datetime(1899, 12, 30), datetime.datetime(1904, 1, 1)

Kind = Literal["fixed", "plain", "scientific", "millions", "billions", "percent", "p-value", "date"]


class NumberFormat(NamedTuple):
    """A "fixed" number has separators between its thousands, and a "plain" one, such as a year, has none."""

    kind: Kind = "fixed"
    decimals: int = 0  # of a date, any number adds the time of day

    @property
    def code(self) -> str:
        """As Excel writes it."""
        digits = f"0.{'0' * self.decimals}".rstrip(".")
        if self.kind in _UNITS:
            _, commas, unit = _UNITS[self.kind]
            return f'#,##{digits}{commas}" {unit}"{PAD}'
        return {
            "fixed": f"#,##{digits}",
            "plain": digits,
            "scientific": f"{digits}E+00",
            "percent": f"{digits}%",
            "p-value": f'[<{self._least}]"<{self._least}"{PAD};{digits}',
            "date": "yyyy-mm-dd hh:mm" if self.decimals else "yyyy-mm-dd",
        }[self.kind] + PAD

    def text(self, value: float, date_1904: bool = False) -> str:
        """As an English Excel shows it."""
        if not math.isfinite(value):
            return "#N/A"
        if self.kind in _UNITS:
            size, _, unit = _UNITS[self.kind]
            return f"{value / size:,.{self.decimals}f} {unit}"
        if self.kind == "date":
            moment = (_DAY_0_OF_1904 if date_1904 else _DAY_0) + datetime.timedelta(value)
            return f"{moment:%Y-%m-%d %H:%M}"[: 16 if self.decimals else 10]
        if self.kind == "p-value" and value < float(self._least):
            return f"<{self._least}"
        template = {"fixed": ",.{}f", "scientific": ".{}E", "percent": ".{}%"}.get(self.kind, ".{}f")
        return format(value, template.format(self.decimals))

    @property
    def _least(self) -> str:
        return f"{10**-self.decimals:.{self.decimals}f}"
