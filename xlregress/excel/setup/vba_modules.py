"""The add-in's VBA modules: those in addin/, and the two that are generated."""

import hashlib
import inspect
import re
from collections.abc import Callable
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from xlregress import __version__
from xlregress.estimators import ESTIMATORS
from xlregress.excel.dialog_fields import description
from xlregress.excel.functions import ARGUMENT_HELP, FORMULAS, regress_notes
from xlregress.excel.live_workbook import MOST_CELLS
from xlregress.excel.setup import form
from xlregress.excel.setup.sources import FOLDER, read_source
from xlregress.options import OPTIONS
from xlregress.options.roles import ROLES


def modules() -> dict[str, str]:
    """The source of each by its name."""
    found = _modules(build_id())
    return found | {form.NAME: found[form.NAME] + form.picker_code()}


@cache
def build_id() -> str:
    """The add-in sends this with every call, so that Python notices one that another version built.

    The names stand for the dialog's fields, as a formula should not have to load every estimator.
    """
    sources = [__version__, read_source("dialog.toml"), *OPTIONS, *ROLES, *ESTIMATORS, *_modules("").values()]
    return hashlib.sha256("".join(sources).encode()).hexdigest()[:16]


def _modules(identity: str) -> dict[str, str]:
    names = sorted(path.name for path in FOLDER.iterdir() if path.suffix in (".bas", ".cls", ".frm"))
    written = {Path(name).stem: read_source(name) for name in names}
    return written | {"Generated": _generated(identity), "WorksheetFormulas": _worksheet_formulas()}


def _generated(identity: str) -> str:
    """Constants, the dll as the installed xlwings declares it, and the Function Wizard's help."""
    theirs = Path(str(distribution("xlwings").locate_file("xlwings/xlwings_custom_addin.bas"))).read_text("latin-1")
    licence = theirs[theirs.index("'xlwings is distributed") : theirs.index("SUCH DAMAGE.")] + "SUCH DAMAGE."
    declarations = re.findall(r'(Declare PtrSafe Function XLPyDLLActivateAuto Lib ("[^"]+").*)', theirs)
    for_64_bits, for_32_bits = (
        f"Public {line}\nPublic Const XLWINGS_DLL As String = {dll}" for line, dll in declarations
    )
    descriptions = "\n".join(_description(name, function) for name, function in FORMULAS.items())
    return f"""Attribute VB_Name = "Generated"
Option Explicit
Option Private Module

Public Const BUILD_ID As String = "{identity}"
Public Const MOST_CELLS As Double = {MOST_CELLS}
Public Const FIRST_WIDTH As Double = {description()["first_width"]}
Public Const MORE_WIDTH As Double = {description()["more_width"]}
Public Const FORM_HEIGHT As Double = {description()["height"]}

' The declarations below are from xlwings.
{licence}
#If Mac Then
#ElseIf Win64 Then
{for_64_bits}
#Else
{for_32_bits}
#End If

Public Sub DescribeFormulas()
#If Mac Then
#Else
{descriptions}
#End If
End Sub
"""


def _description(name: str, function: Callable[..., object]) -> str:
    helps = ", _\n        ".join(_literal(ARGUMENT_HELP[each]) for each in inspect.signature(function).parameters)
    return (
        f'    Application.MacroOptions Macro:="\'" & ThisWorkbook.Name & "\'!{name}", Category:="xlregress", _\n'
        f"        Description:={_literal(inspect.getdoc(function) or '')}, _\n"
        f"        ArgumentDescriptions:=Array({helps})"
    )


def _worksheet_formulas() -> str:
    wrappers = (_wrapper(name, function) for name, function in FORMULAS.items())
    return "\n".join(['Attribute VB_Name = "WorksheetFormulas"\nOption Explicit\n', *wrappers])


def _wrapper(name: str, function: Callable[..., object]) -> str:
    parameters = inspect.signature(function).parameters
    optional = [each for each, parameter in parameters.items() if parameter.default is not parameter.empty]
    declared = ", ".join(f"{'Optional ' if each in optional else ''}ByVal {each} As Variant" for each in parameters)
    return "".join(
        [
            f"Public Function {name}({declared}) As Variant\n",
            *(f"    If IsMissing({each}) Then {each} = Empty\n" for each in optional),
            f'    {name} = FormulaResult("{name}", Array({", ".join(parameters)}), {function is regress_notes})\n',
            "End Function\n",
        ]
    )


def _literal(text: str) -> str:
    return '"' + " ".join(text.split()).replace('"', '""') + '"'
