"""The parser of arithmetic, as R, Python and Excel users type it. The text is never evaluated."""

import math
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import ClassVar

import numpy as np

from xlregress.design.factor import COMPARISONS, Factor, constant, power, variable
from xlregress.design.operations import OPERATIONS
from xlregress.options import HIGHEST_DEGREE
from xlregress.support.errors import InputError
from xlregress.support.patterns import compiled
from xlregress.support.phrases import listed, quote, suggestion

DEEPEST, MOST_OPERATIONS = 20, 150
ROW_FUNCTIONS = tuple(name for name in OPERATIONS if name[0].isalpha() and name != "negative")
WORD = compiled(r"[^-~+*:^/(),`]+")
_NUMBER = compiled(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?=\s*(?:$|[-~+*:^/),<>=!&|]))")
_TEXT = compiled(r""""([^"]*)"|'([^']*)'|([0-9]{4}-[0-9]{2}-[0-9]{2})\b""")
_LOGICAL = compiled(r"[<>=&|]|!=")  # a heading may hold these, as R&D does
_PI = Factor("number", number=math.pi, text="pi")
_SYNONYMS = {
    **{"log": "ln", "arctan": "atan", "pmin": "min", "pmax": "max", "minimum": "min", "maximum": "max"},
    **{"i": "I", "c": "C", "factor": "C", "as.factor": "C", "relevel": "C", "pow": "power"},
    **{"**": "^", "=": "==", "<>": "!=", "&&": "&", "||": "|"},
}


class ExpressionParser:
    """`place` gives the number of the variable with a name, and `is_name` says whether there is one."""

    subject: ClassVar[str]  # of its messages
    advice: ClassVar[str]
    functions: ClassVar[Sequence[str]] = ROW_FUNCTIONS

    def __init__(self, text: str, place: Callable[[str], int], is_name: Callable[[str], bool]) -> None:
        self.text, self.place, self.is_name = text, place, is_name
        self._source = text.translate(str.maketrans("“”", '""')).rstrip()
        self.at = self._depth = self.operations = 0
        self.numbers_are_names = False
        if text.count("`") % 2:
            raise self.error("a backquote is not closed")

    def expression(self) -> Factor:
        with self.nested():
            return self._chain(("||", "|"), lambda: self._chain(("&&", "&"), self._comparison))

    def _comparison(self) -> Factor:
        left = self._text() or self._sum()
        if not (sign := self.take("<>", *COMPARISONS, "=")):
            if left.function == "text":
                raise self.error(f"{quote(left.text)} is text, and only a comparison can use that")
            return left
        right = self._text() or self._sum()
        if left.function == "text":
            raise self.error("in a comparison, write the column first and the text after it")
        return self.combined(sign, left, right)

    def _sum(self) -> Factor:
        return self._chain(("+", "-"), lambda: self._chain(("*", "/"), self._signed))

    def _chain(self, signs: tuple[str, ...], operand: Callable[[], Factor]) -> Factor:
        result = operand()
        while sign := self.take(*signs):
            result = self.combined(sign, result, operand())
        return result

    def _signed(self) -> Factor:
        """As in mathematics, and unlike in Excel, -a^2 is -(a^2)."""
        if sign := self.take("-", "+"):
            with self.nested():
                return self.combined("negative", self._signed()) if sign == "-" else self._signed()
        base = self.atom()
        return self.combined("^", base, self.setting()) if self.take("**", "^") else base

    def setting(self) -> Factor:
        """An exponent or a lag, where a number is never a heading."""
        were_names, self.numbers_are_names = self.numbers_are_names, False
        with self.nested():
            found = self._signed()
        self.numbers_are_names = were_names
        return found

    def atom(self) -> Factor:
        if self.take("("):
            inner = self.expression()
            self.expect(")")
            return inner
        if quoted := self.match(re.compile(r"`([^`]+)`")):
            return variable(self.place(quoted[1]))
        if (not self.numbers_are_names or self.sees(r"1\s*/")) and (number := self.match(_NUMBER)):
            return self._finite(float(number[0]))
        word = self._word()
        if self.take("("):
            found = self._call(word)
            self.expect(")")
            return found
        if word.lower() in ("pi", "np.pi", "math.pi") and not self.is_name(word):
            return _PI
        return variable(self.place(word))

    def _word(self) -> str:
        """Up to the next operator. One such as > or & ends it only if no heading goes on past that."""
        start = self._skip_spaces()
        word = found[0] if (found := WORD.match(self._source, start)) else ""
        if ends := [sign.start() for sign in _LOGICAL.finditer(word)][:DEEPEST]:
            longer = (word[:end] for end in [len(word), *ends[:0:-1]])
            word = next((each for each in longer if self.is_name(each.strip())), word[: ends[0]])
        if not word:
            raise self.unexpected("a column's name")
        self.at = start + len(word)
        return word.strip()

    def _text(self) -> Factor | None:
        """Quotation marks that a heading starts with are part of it."""
        word = WORD.match(self._source, self._skip_spaces())
        if not _TEXT.match(self._source, self.at) or (word and word[0][0] in "\"'" and self.is_name(word[0].strip())):
            return None
        return Factor("text", text=self.quoted_text())

    def quoted_text(self) -> str:
        if not (found := self.match(_TEXT)):
            raise self.unexpected("text in quotation marks")
        return found[found.lastindex or 0]

    def _call(self, word: str) -> Factor:
        function = re.sub(r"^(?:np|numpy|math)\.", "", word.lower())
        function = _SYNONYMS.get(function, function)
        if function == "q":
            return variable(self.place(self.quoted_text()))
        if function == "pi":
            return _PI
        if function not in (*self.functions, "power", "log1p", "I"):
            hint = suggestion(function, self.functions) or " Write * to multiply, and `backquotes` around odd names."
            raise self.error(f"{quote(word)} is none of the functions {listed(self.functions, most=30)}", hint)
        return self.called(function)

    def called(self, function: str) -> Factor:
        """It reads the arguments."""
        argument = self.expression()
        if function in ("min", "max", "power"):
            self.expect(",")
            return self.combined("^" if function == "power" else function, argument, self.expression())
        if function == "log1p":
            return self.combined("ln", self.combined("+", argument, constant(1.0)))
        if function == "ln" and self.take(","):
            self.match(re.compile(r"base\s*="))
            base = self.setting()
            if base in (constant(2), constant(10)):
                return self.combined(f"log{base.number:.0f}", argument)
            return self.combined("/", self.combined("ln", argument), self.combined("ln", base))
        return argument if function == "I" else self.combined(function, argument)

    def combined(self, function: str, *arguments: Factor) -> Factor:
        """Arithmetic on numbers alone is done at once."""
        function, first, last = _SYNONYMS.get(function, function), arguments[0], arguments[-1]
        self.operations += 1
        if self.operations > MOST_OPERATIONS:
            raise self.error(f"one expression has more than {MOST_OPERATIONS} operations")
        if all(each.function == "number" and each != _PI for each in arguments):
            with np.errstate(all="ignore"):
                return self._finite(float(OPERATIONS[function].apply(*(np.float64(each.number) for each in arguments))))
        if function == "/" and first == constant(1):
            return power(last, -1)
        if function == "^" and last.function == "number":
            if not 0 < abs(last.number) <= HIGHEST_DEGREE:
                raise self.error(f"a power must lie between -{HIGHEST_DEGREE} and {HIGHEST_DEGREE}, and not be 0")
            return power(first, last.number)
        return Factor(function, first, second=last if len(arguments) > 1 else None)

    def _finite(self, value: float) -> Factor:
        if not math.isfinite(value):
            raise self.error("a number in it is undefined or too large")
        return constant(value)

    @contextmanager
    def nested(self) -> Iterator[None]:
        self._depth += 1
        if self._depth > DEEPEST:
            raise self.error("it is nested too deeply")
        yield
        self._depth -= 1

    @property
    def is_at_end(self) -> bool:
        return self._skip_spaces() == len(self._source)

    def sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self._source, self._skip_spaces())

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self._source, self._skip_spaces()):
            self.at = found.end()
        return found

    def take(self, *signs: str) -> str:
        """The first of them that comes next, or ""."""
        start = self._skip_spaces()
        sign = next((each for each in signs if self._source.startswith(each, start)), "")
        self.at += len(sign)
        return sign

    def expect(self, sign: str) -> None:
        if not self.take(sign):
            raise self.unexpected(quote(sign))

    def _skip_spaces(self) -> int:
        while self._source[self.at : self.at + 1].isspace():
            self.at += 1
        return self.at

    def unexpected(self, wanted: str) -> InputError:
        where = "at its end" if self.is_at_end else f"before {quote(self._source[self.at :])}"
        return self.error(f"{wanted} is needed {where}")

    def error(self, problem: str, hint: str = "") -> InputError:
        return InputError(f"The {self.subject} {quote(self.text)} cannot be read: {problem}.{hint or self.advice}")
