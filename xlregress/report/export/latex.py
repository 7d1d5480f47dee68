"""A document in LaTeX, for a paper to take in with \\input. It needs no package."""

import math
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import starmap

from xlregress.report.export.document import Block, Cell, Document, Heading, Starred, TextTable
from xlregress.support.patterns import compiled

PAGE_LINES, PAGE_LETTERS = 46, 78  # what the text of the class article holds, in small type
WIDEST_COLUMN, NARROWEST_HEADING = 24, 12  # letters; longer text wraps, unless the page has room to spare
LETTER = 0.52  # em
_NUMBER = compiled(r"(\(?<?-?[\d,]+\.?\d*)(?:E([-+])0*(\d+))?(%?\)?)")
_RAGGED = {"left": r"\raggedright", "center": r"\centering", "right": r"\raggedleft"}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
_MATHEMATICS = {
    **{each: each for each in "<>|"},
    **{"×": r"\times", "−": "-", "≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "±": r"\pm"},
    **{"√": r"\surd", "∞": r"\infty", "·": r"\cdot", "→": r"\to", "²": "^2", "³": "^3", "ŷ": r"\hat y"},
}


def _greek(letter: str) -> str:
    name = unicodedata.name(letter).split()[-1].replace("LAMDA", "LAMBDA")
    return "\\" + (name.title() if letter.isupper() else name.lower())


_ESCAPES = str.maketrans(
    {each: "\\" + each for each in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", '"': "''", "`": r"\`{}"}
    | {each: f"{{{each}}}" for each in "[]*"}  # after \\ these would be read as its arguments
    | {each: f"${code}$" for each, code in _MATHEMATICS.items()}
    | {each: f"${_greek(each)}$" for each in _GREEK}
)


def as_latex(document: Document) -> str:
    return "\n\n".join(map(_block, (*document.blocks, *document.appendix))) + "\n"


def _escaped(text: str) -> str:
    return re.sub("-(?=-)", "-{}", text.translate(_ESCAPES))


def _block(block: Block) -> str:
    if isinstance(block, TextTable):
        return "\n\n".join(_tables(block))
    text = _escaped(block.text)
    if isinstance(block, Heading):
        return rf"\subsubsection*{{{text}}}"
    size = r"\footnotesize" if block.is_small else ""
    return rf"{{\raggedright\noindent{size} {text}\par\smallskip}}"


def _tables(table: TextTable) -> Iterator[str]:
    """A tabular does not break, so one that is too long or too wide for a page is cut into several."""
    lengths = [max(map(_length, column)) for column in zip(table.header, *table.rows)]
    least = list(map(_least_width, zip(table.header, *table.rows)))
    for columns in _side_by_side([each + 2 for each in least]):
        widths, spare = {}, PAGE_LETTERS - sum(least[at] + 2 for at in columns)
        for at in columns:
            widths[at] = min(lengths[at], least[at] + max(spare, 0))
            spare -= widths[at] - least[at]
        opening = rf"\begin{{tabular}}{{{''.join(table.aligns[at][0] for at in columns)}}}"
        gap = 3 + min(max(2 * spare // len(columns), 0), 5)
        style = rf"\footnotesize\setlength{{\tabcolsep}}{{{gap}pt}}\renewcommand{{\arraystretch}}{{1.1}}"
        for part in _pages(table, widths):
            lines = [opening, r"\hline\hline", _row(table.header, table.aligns, widths, "b"), r"\hline"]
            for index in part:
                lines += [r"\hline"] if index == table.rule_before and index != part[0] else []
                # In a paper's table, a long name ends beside its coefficient, so that the error is just below.
                lines.append(_row(table.rows[index], table.aligns, widths, "t" if table.rule_before is None else "b"))
            yield "\n".join([rf"\begin{{center}}{style}", *lines, r"\hline\hline", r"\end{tabular}", r"\end{center}"])


def _least_width(column: Sequence[Cell]) -> int:
    """With its heading, which comes first, on several lines."""
    heading, *cells = column
    longest_word = max(map(len, "".join(heading).split()), default=0)
    lengths = [min(_length(heading), max(longest_word, NARROWEST_HEADING)), *map(_length, cells)]
    return min(max(lengths), WIDEST_COLUMN) or 1


def _pages(table: TextTable, widths: Mapping[int, int]) -> Iterator[range]:
    """Parts of about one length. A row with no name, such as that of the errors, stays with the one before."""
    heights = [max(math.ceil(_length(row[at]) / width) or 1 for at, width in widths.items()) for row in table.rows]
    share = sum(heights) / (math.ceil(sum(heights) / PAGE_LINES) or 1)
    start = filled = 0
    for index, height in enumerate(heights):
        if filled >= share + (0 if table.rows[index][0] else 1):
            yield range(start, index)
            start, filled = index, 0
        filled += height
    yield range(start, len(heights))


def _length(cell: Cell) -> int:
    """A power of ten is longer in print than its E, and a minus sign is wider than a digit."""
    text = "".join(cell)
    number = _NUMBER.fullmatch(text)
    return len(text) + (1 + text.count("-") + bool(number[3]) if number else 0)


def _side_by_side(widths: Sequence[int]) -> list[list[int]]:
    """Groups of columns that fit a page. The first column, which names the rows, is in each."""
    groups = [[0]]
    for column in range(1, len(widths)):
        if len(groups[-1]) > 1 and sum(widths[at] for at in groups[-1]) + widths[column] > PAGE_LETTERS:
            groups.append([0])
        groups[-1].append(column)
    return groups


def _row(cells: Sequence[Cell], aligns: Sequence[str], widths: Mapping[int, int], baseline: str) -> str:
    def boxed(at: int, width: int) -> str:
        text = _cell(cells[at], is_name=not at)
        if _length(cells[at]) <= width:
            return text
        box = rf"\parbox[{baseline}]{{{width * LETTER:.1f}em}}"
        return rf"{box}{{{_RAGGED[aligns[at]]}\strut\hspace{{0pt}}{text}\strut}}"

    return " & ".join(starmap(boxed, widths.items())) + r" \\"


def _cell(cell: Cell, is_name: bool) -> str:
    text, stars = cell if isinstance(cell, Starred) else (cell, "")
    if is_name or not (number := _NUMBER.fullmatch(text)):
        return _escaped(text)
    digits, sign, exponent, ending = number.groups()
    power = rf"$\times 10^{{{sign.strip('+')}{exponent}}}$" if exponent else ""
    return _escaped(digits).replace("-", "$-$") + power + _escaped(ending) + (f"$^{{{stars}}}$" if stars else "")
