"""The user's own function of the X and of some parameters, with its exact derivatives. It is parsed, never run."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np

from xlregress.data.cells.name_keys import name_key
from xlregress.design.expression import ExpressionParser
from xlregress.design.factor import Factor, constant
from xlregress.design.operations import OPERATIONS
from xlregress.support.arrays import Floats
from xlregress.support.errors import InputError
from xlregress.support.phrases import listed, quote

MOST_PARAMETERS = 30
NAMED_CURVES = {
    "exponential": "a*exp(b*x)",
    "power": "a*x^b",
    "asymptotic": "a + b*exp(-c*x)",
    "michaelis-menten": "a*x/(b + x)",
    "logistic": "a/(1 + exp((b - x)/c))",
    "gompertz": "a*exp(-exp((b - x)/c))",
    "dose-response": "a + (b - a)/(1 + (x/c)^d)",
    "peak": "a*exp(-((x - b)/c)^2/2)",
}


class _FunctionParser(ExpressionParser):
    subject = "function"
    advice = ' Write it like "a + b*exp(-c*x)", with `backquotes` around odd names.'


def names_in(text: str) -> list[str]:
    return _parsed(text, ())[1]


def _parsed(text: str, columns: Collection[str]) -> tuple[Factor, list[str]]:
    """Its variables are numbered by the list of names. A "y =" before it is passed over."""
    names: dict[str, int] = {}
    right = re.sub(r"^(?:[^=<>!~(]+|\w+\(\w+\)\s*)(?:=(?!=)|~)\s*", "", text) if text.count("`") != 1 else text
    if re.match(r"\s*(?:ln|log\w*|sqrt|exp)\(", text) and right != text:
        raise InputError('Give --function only the right side. To transform Y, add a --model such as "ln(y) ~ x".')
    parser = _FunctionParser(right, lambda name: names.setdefault(name, len(names)), columns.__contains__)
    tree = parser.expression()
    if not parser.is_at_end:
        raise parser.unexpected("an operator")
    if tree.uses("text"):
        raise parser.error("it holds text", " For a level of a category, name its column, such as group[B].")
    return tree, list(names)


class CurveFunction:
    """A name is an X if a column has it, and else a parameter. Those that are `declared` are always parameters."""

    def __init__(self, text: str, y: str, columns: Sequence[str], declared: Collection[str] = ()) -> None:
        named = NAMED_CURVES.get(text.strip().lower().replace(" ", "-"))
        if named and len(columns) != 1:
            raise InputError(f"The {text} curve takes one X. For more, write the function out.")
        self._tree, self._names = _parsed(named or text, columns)
        self._x_names = columns
        # Beside an x, a heading of one letter is a parameter's name by chance.
        is_x = named or ("x" in self._names and len(columns) == len(columns[0]) == 1)
        found = {name: _column(name, ["x"] if is_x else columns, self._names) for name in self._names}
        self._columns = {self._names.index(n): at for n, at in found.items() if at is not None and n not in declared}
        others = [name for place, name in enumerate(self._names) if place not in self._columns]
        self.parameters = _in_order(others, declared)
        self._parameters = {self._names.index(name): at for at, name in enumerate(self.parameters)}
        self._check(text, y, declared)
        self.has_corners = self._tree.uses("abs", "min", "max")
        self.linear: list[int] = []
        for place, at in self._parameters.items():
            together = {each for each, number in self._parameters.items() if number in self.linear} | {place}
            if _degree(self._tree, together) == 1:
                self.linear.append(at)

    def _check(self, text: str, y: str, declared: Collection[str]) -> None:
        if unknown := [name for name in declared if name not in self.parameters]:
            raise InputError(f"--start names {listed(unknown)}, but the function's are {listed(self.parameters)}.")
        if unused := [name for at, name in enumerate(self._x_names) if at not in self._columns.values()]:
            raise InputError(
                f"The function {quote(text)} does not use {listed(unused)}. Write the X's name in it, or x if there is "
                "only one, and give the parameters other names."
            )
        if {y, "y"} & ({*self.parameters} - {*declared}):
            raise InputError(f"The function {quote(text)} has Y in it. Write it with the X and the parameters only.")
        if odd := [name for name in self.parameters if not name.replace(".", "_").isidentifier()]:
            raise InputError(f"{quote(odd[0])} is neither an X nor a name for a parameter. To multiply, write *.")
        if not 1 <= len(self.parameters) <= MOST_PARAMETERS:
            raise InputError(f"The function needs 1 to {MOST_PARAMETERS} parameters: names that are no X, such as b1.")

    def evaluate(self, parameters: Floats, x: Sequence[Floats]) -> tuple[Floats, Floats]:
        """From parameters as [..., parameter], the values as [..., row] and the slopes as [..., parameter, row]."""

        def walk(factor: Factor) -> tuple[Any, dict[int, Any]]:
            if factor.function == "number":
                return np.float64(factor.number), {}
            if not factor.function:
                if (at := self._parameters.get(int(factor.number))) is None:
                    return x[self._columns[int(factor.number)]], {}
                return parameters[..., at, None], {at: 1.0}
            if factor.function == "power":
                factor = Factor("^", factor.inner, second=constant(factor.number))
            operation, (values, inner_slopes) = OPERATIONS[factor.function], zip(*map(walk, factor.arguments))
            slopes: dict[int, Any] = {}
            for slope, inner in zip(operation.slopes, inner_slopes):
                outer = slope(*values) if inner else 0.0
                for at, each in inner.items():
                    slopes[at] = slopes.get(at, 0.0) + outer * each
            return operation.apply(*values), slopes

        with np.errstate(all="ignore"):
            values, found = walk(self._tree)
        slopes = np.zeros((*parameters.shape, values.shape[-1]))
        for at, each in found.items():
            slopes[..., at, :] = each
        # 0 times infinity arises where the curve has reached its bound, as x^b has at 0. It is flat there.
        slopes[np.isnan(slopes)] = 0.0
        return values, slopes

    def formula(self, parameters: Floats, columns: Sequence[str]) -> str:
        texts = self._texts(columns, [f"({value!r})" for value in parameters.tolist()])
        return self._tree.formula(lambda factor: None if factor.function else texts[int(factor.number)])

    def text(self, parameters: Floats | None = None, digits: int = 10) -> str:
        """With the parameters' names, or with these values in their place."""
        if parameters is None:
            is_ambiguous = self._x_names[0] in self.parameters and len(self._x_names) == 1
            return self._tree.name(self._texts(["x"] if is_ambiguous else self._x_names, self.parameters))
        values = {place: float(parameters[at]) for place, at in self._parameters.items()}
        is_negative, tree = _without_signs(self._tree, values, digits)
        return _signed(is_negative, tree).name(self._texts(self._x_names, self.parameters))

    def _texts(self, columns: Sequence[str], parameters: Sequence[str]) -> list[str]:
        return [
            columns[self._columns[place]] if place in self._columns else parameters[self._parameters[place]]
            for place in range(len(self._names))
        ]


def _without_signs(factor: Factor, values: Mapping[int, float], digits: int) -> tuple[bool, Factor]:
    """With these values for its parameters, and their minus signs taken outwards, so that no two signs meet."""
    if factor.function == "number" or (not factor.function and int(factor.number) in values):
        value = factor.number if factor.function else values[int(factor.number)]
        text = factor.text if factor.function else f"{abs(value):.{digits}g}"
        return value < 0, constant(abs(value))._replace(text=text)
    parts = [_without_signs(each, values, digits) for each in factor.arguments]
    if factor.function == "negative":
        ((is_negative, negated),) = parts
        return not is_negative, negated
    if factor.function in ("*", "/", "+", "-"):
        (left_is_negative, left), (right_is_negative, right) = parts
        if factor.function in "*/":
            return left_is_negative != right_is_negative, factor._replace(inner=left, second=right)
        sign = "-" if (factor.function == "-") != right_is_negative else "+"
        return False, Factor(sign, _signed(left_is_negative, left), second=right)
    inner, second, *_ = *(_signed(*each) for each in parts), None, None
    return False, factor._replace(inner=inner, second=second)


def _signed(is_negative: bool, factor: Factor) -> Factor:
    """The sign goes before a product's first factor, where it needs no brackets."""
    if is_negative and factor.function in ("*", "/") and factor.inner:
        return factor._replace(inner=_signed(True, factor.inner))
    return Factor("negative", factor) if is_negative else factor


def _column(name: str, columns: Sequence[str], typed: Collection[str]) -> int | None:
    """By its heading, in another case if the function has it in no other, or else as x, or as x1, x2..."""
    if name in columns:
        return columns.index(name)
    for at, column in enumerate(columns):
        is_unnamed = column not in typed and not any(name_key(each) == name_key(column) for each in typed)
        is_alias = name.lower() == f"x{at + 1}" or (name.lower() == "x" and len(columns) == 1)
        if (name_key(name) == name_key(column) and column not in typed) or (is_alias and is_unnamed):
            return at
    return None


def _in_order(names: list[str], declared: Collection[str]) -> list[str]:
    """As they were all declared, or else a, b, c and b1, b2, b10 in their own order and words as they come."""
    if set(names) == set(declared):
        return list(declared)
    if all(re.fullmatch(r"[^\W\d][0-9]{0,3}", name) for name in names):
        return sorted(names, key=lambda name: (name[0].casefold(), int(name[1:] or 0)))
    return names


def _degree(factor: Factor, places: Collection[int]) -> int:
    """As a polynomial in these variables: 0, 1, or 2 for anything else."""
    if not factor.function:
        return int(factor.number in places)
    degrees = [_degree(each, places) for each in factor.arguments]
    if factor.function in ("+", "-", "negative"):
        return max(degrees)
    if factor.function == "*" or (factor.function == "/" and not degrees[1]):
        return min(sum(degrees), 2)
    return 2 if any(degrees) else 0
