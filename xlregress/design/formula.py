"""A model's terms, and the parser of `--model`. The text is never evaluated."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import reduce
from itertools import combinations
from typing import NamedTuple

from xlregress.data.cells.name_keys import name_key
from xlregress.data.sample import find_name
from xlregress.design.expression import ROW_FUNCTIONS, WORD, ExpressionParser
from xlregress.design.factor import Factor, power, variable
from xlregress.options import HIGHEST_DEGREE, Options
from xlregress.support.errors import InputError
from xlregress.support.phrases import quote

FUNCTIONS = (*ROW_FUNCTIONS, "lag", "diff", "trend", "month", "quarter", "s", "C", "I")
MOST_TERMS = 1000
_CATEGORIES = ("month", "quarter", "C")
_TERM_END = r"(?=\s*(?:$|[-+]))"

Term = tuple[Factor, ...]  # their product


class Model(NamedTuple):
    response: Factor
    terms: Sequence[Term]
    constant: bool = True

    @property
    def factors(self) -> list[Factor]:
        return [self.response, *(factor for term in self.terms for factor in term)]

    def text(self, variables: Sequence[str]) -> str:
        """With every term written out. The parser reads it back as the same model."""
        names = [name if name.isidentifier() and name.lower() != "pi" else f"`{name}`" for name in variables]
        terms = " + ".join(":".join(factor.name(names, is_exact=True) for factor in term) for term in self.terms)
        return f"{self.response.name(names, is_exact=True)} ~ {terms or 1}{'' if self.constant else ' - 1'}"


class Names(NamedTuple):
    """How a model finds its variables."""

    place: Callable[[str], int]  # the number of the one with this name
    is_name: Callable[[str], bool]
    rest: Callable[[], Iterable[int]]  # the numbers of those that a dot may stand for

    @classmethod
    def of(cls, variables: Sequence[str]) -> "Names":
        """Those of Y and the X."""
        keys = set(map(name_key, variables))
        return cls(
            lambda name: find_name(name, variables), lambda name: name_key(name) in keys, lambda: range(len(variables))
        )


def parse_model(text: str, names: Names) -> Model:
    return _ModelParser(text, names).model()


def parse_factor(text: str, names: Names) -> Factor:
    """One that the text starts with."""
    return _ModelParser(text, names).factor()


def models_of(options: Options) -> Sequence[str]:
    return [options.model] if options.model else options.models


def needs_order(options: Options) -> bool:
    """Whether a model has a lag, a difference or the trend."""
    texts = (re.sub("`[^`]*`", "name", text) for text in models_of(options))
    return any(re.search(r"(?<![\w.])(?:lag|diff|trend)\s*\(", text, re.IGNORECASE) for text in texts)


def compares_y_with_text(options: Options) -> bool:
    """Whether Y may hold text, as in I(Left == "Yes") ~ Fee."""
    sides = [re.sub("`[^`]*`", "name", text).partition("~")[0] for text in models_of(options)]
    return bool(sides) and all(re.search(r"(?:=|<>)\s*[\"'“]", side) for side in sides)


def with_categories(options: Options) -> Options:
    """A column that the models use only in C() is read as categories, whatever its cells hold."""
    if not (text := "+".join(models_of(options))):
        return options
    name = rf"`[^`]+`|{WORD.pattern}"
    words = [word.strip().strip("`").casefold() for word in re.findall(name, text)]
    calls = rf"(?<![\w.])(?:C|factor|as\.factor)\s*\(\s*({name})\s*[,)]"
    right = "+".join(each.partition("~")[2] for each in models_of(options))
    named = [each.strip().strip("`") for each in re.findall(calls, right)]
    only = [
        each for each in named if words.count(each.casefold()) == named.count(each) and not re.search("[<>=]", each)
    ]
    return replace(options, categorical=(*options.categorical, *only)) if only and "." not in words else options


class _ModelParser(ExpressionParser):
    """After the ~, the signs + - * : join terms, as in R. Everywhere else they are arithmetic."""

    subject, functions = "model", FUNCTIONS
    advice = ' Write it like "ln(y) ~ a + a^2 + a:b + I(a/b)", with `backquotes` around odd names.'

    def __init__(self, text: str, names: Names) -> None:
        self._names, self._constant, self._explained = names, True, list[int]()
        super().__init__(text, self._place, names.is_name)

    def _place(self, name: str) -> int:
        if name.lower() == "trend" and not self.is_name(name):
            raise self.error(f"no column is called {quote(name)}", " For the number of the period, write trend().")
        return self._names.place(name)

    def model(self) -> Model:
        if "~" not in self.text:
            raise self.error('it has no "~"', ' Write "~" in place of "=".' if "=" in self.text else "")
        response = self._with_variables(self.expression)
        if response.function == "C" and response.inner and not response.text:
            response = response.inner
        if response.variable is None or response.uses(*_CATEGORIES, "s"):
            raise self.error("Y must be a column of numbers, or a function of one")
        self.expect("~")
        self._explained = response.variables
        terms = self._terms(is_outermost=True)
        if not self.is_at_end:
            raise self._left_over()
        if not (terms or self._constant):
            raise self.error(f"it needs from 1 to {MOST_TERMS:,} terms after ~")
        current = {place for term in terms for factor in term for place in factor.current_variables}
        if current >= set(response.current_variables or response.variables):
            raise self.error("Y may stand after ~ only inside lag()")
        return Model(response, terms, self._constant)

    def _terms(self, is_outermost: bool = False) -> list[Term]:
        terms: list[Term] = []
        sign = self.take("-", "+") or "+"
        while sign:
            if is_outermost and (digit := self.match(re.compile(f"[01]{_TERM_END}"))):
                self._constant = (digit[0] == "1") == (sign == "+")
            elif sign == "+":
                terms = self._distinct([*terms, *self._crossed()])
            else:
                terms = self._without(terms)
            sign = self.take("-", "+")
        return terms

    def _without(self, terms: list[Term]) -> list[Term]:
        start = self.at
        removed = set(map(frozenset, self._crossed()))
        kept = [term for term in terms if frozenset(term) not in removed]
        if len(kept) == len(terms) and not re.search(r"(?<![\w.])\.(?![\w.])", self.text[:start]):
            raise self.error(
                f"after ~ a minus sign removes a term, and {quote(self.text[start : self.at])} is not in the model",
                " To subtract, write I(a - b). Put `backquotes` around a name that has a hyphen.",
            )
        return kept

    def _crossed(self) -> list[Term]:
        """As in R, a*b is a + b + a:b."""
        parts = [self._interaction()]
        while self.take("*"):
            parts.append(self._interaction())
            self._check_count(2 ** len(parts) - 1)
        groups = (group for size in range(1, len(parts) + 1) for group in combinations(parts, size))
        return self._distinct(term for group in groups for term in reduce(self._products, group))

    def _interaction(self) -> list[Term]:
        terms = self._group()
        while self.take(":"):
            others = self._group()
            if len(terms) == len(others) == 1 and set(terms[0]) & set(others[0]):
                raise self.error("write a square as a^2, not a:a")
            terms = self._products(terms, others)
        return terms

    def _products(self, left: list[Term], right: list[Term]) -> list[Term]:
        self._check_count(len(left) * len(right) // 2)
        return self._distinct(tuple(dict.fromkeys(one + other)) for one in left for other in right)

    def _distinct(self, terms: Iterable[Term]) -> list[Term]:
        distinct: dict[frozenset[Factor], Term] = {}
        for term in terms:
            distinct.setdefault(frozenset(term), term)
        self._check_count(len(distinct))
        return list(distinct.values())

    def _check_count(self, count: int) -> None:
        if count > MOST_TERMS:
            raise self.error(f"it needs from 1 to {MOST_TERMS:,} terms after ~", " Cross fewer terms.")

    def _group(self) -> list[Term]:
        """A factor, or several terms that count as one. A power of several is their interactions up to that order."""
        if (number := self.sees(r"([0-9]+\.?[0-9]*)\s*\*(?!\*)")) and not self.is_name(number[1]):
            raise self.error("after ~, * crosses terms", " To multiply by a number, write I(2*a).")
        if self.match(re.compile(r"poly\s*\(")):
            return self._polynomial()
        if self.match(re.compile(r"\.(?=\s*(?:$|[-+*:^)]))")):
            terms: list[Term] = [(variable(place),) for place in self._names.rest() if place not in self._explained]
            if not terms:
                raise self.error("the dot stands for the other columns, and there are none")
        elif self.take("("):
            with self.nested():
                terms = self._bracketed()
            if len(terms) == len(terms[0]) == 1:
                return [(self._raised(terms[0][0]),)]
        else:
            return [(self.factor(),)]
        crossed = terms
        for _ in range(self._whole("the power of several terms") - 1 if self.take("**", "^") else 0):
            crossed = self._distinct([*crossed, *self._products(crossed, terms)])
        return crossed

    def _bracketed(self) -> list[Term]:
        start = self.at
        terms = self._terms()
        if self.sees(r"[<>=&|]|!="):
            self.at = start
            terms = [(_protected(self.expression()),)]
        if not terms:
            raise self.error("a pair of brackets leaves no term")
        if not self.take(")"):
            raise self.unexpected('")"') if self.is_at_end else self._left_over()
        return terms

    def _polynomial(self) -> list[Term]:
        base = _protected(self._with_variables(self.expression))
        self.expect(",")
        self.match(re.compile(r"degree\s*="))
        degree = self._whole("the degree of poly()")
        self.match(re.compile(r",\s*raw\s*=\s*(?:TRUE|True|T)"))
        self.expect(")")
        return [(power(base, float(exponent)),) for exponent in range(1, degree + 1)]

    def factor(self) -> Factor:
        if self.match(re.compile(r"1\s*/")):
            with self.nested():
                return power(self.factor(), -1)
        factor = self._raised(_protected(self._with_variables(self.atom)))
        if any(each.uses("s") for each in factor.arguments):
            raise self.error("s() must enclose the whole of its term")
        return factor

    def _raised(self, base: Factor) -> Factor:
        if not self.take("**", "^"):
            return base
        if (exponent := self.setting()).function != "number":
            raise self.error("a number is needed after ^", " For any other power, write I(a^b).")
        return self.combined("^", base, exponent)

    def _with_variables(self, read: Callable[[], Factor]) -> Factor:
        """What has only numbers must mean the columns that they head, such as 2023."""
        start, self.operations = self.at, 0
        if (found := read()).function == "number":
            self.at, self.numbers_are_names = start, True
            found, self.numbers_are_names = read(), False
        if found.function == "number":
            raise self.error("a term must have a column in it")
        return found

    def called(self, function: str) -> Factor:
        if function == "trend":
            return Factor(function)
        if function not in ("lag", "diff", "s", *_CATEGORIES):
            return super().called(function)
        operations, argument = self.operations, self._with_variables(self.expression)
        self.operations += operations
        if function == "lag":
            return Factor(function, argument, self._whole("a lag", 10**7) if self.take(",") else 1)
        if function == "C":
            base = self._base_level() if self.take(",") else ""
            is_category = argument.function in _CATEGORIES and not base
            return argument if is_category else Factor(function, _protected(argument), text=base)
        return Factor(function, argument)

    def _base_level(self) -> str:
        is_call = self.match(re.compile(r"Treatment\s*\("))
        self.match(re.compile(r"(?:reference|ref)\s*="))
        number = self.match(re.compile(r"-?[0-9.]+(?=\s*\))"))
        level = number[0] if number else self.quoted_text()
        if is_call:
            self.expect(")")
        return level

    def _whole(self, what: str, most: int = HIGHEST_DEGREE) -> int:
        found = self.setting()
        if found.function != "number" or not (1 <= found.number <= most and found.number.is_integer()):
            raise self.error(f"{what} is a whole number from 1 to {most:,}")
        return int(found.number)

    def _left_over(self) -> InputError:
        if self.sees(r"[/<>=&|]|!="):
            return self.error(
                "after ~, a ratio or a comparison needs I()",
                " Write I(a/b) or I(a > 5), or put `backquotes` around a name that has such a sign.",
            )
        return self.unexpected('"+"')


def _protected(factor: Factor) -> Factor:
    """As a term, arithmetic keeps its I(), without which its name would read as several terms."""
    return Factor("I", factor) if factor.is_operator else factor
