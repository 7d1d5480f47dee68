"""The usual slips on a command line are answered with their remedy."""

import pytest
from click.testing import CliRunner

from tests.estimators.table import TABLE
from xlregress.cli import main


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (["b"], "its own -x"),
        (["-x", "b", "--predict", "3, 4"], "Name the X of each number"),
        (["-o", "data.xlsx"], "--new-sheet NAME --in-place"),
        (["-o", "report.docx"], ".html, which Word opens"),
        (["--what-if"], "only in a workbook"),
    ],
)
def test_a_slip_gets_its_remedy(words, remedy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TABLE.head(20).to_excel("data.xlsx", index=False)
    assert remedy in CliRunner().invoke(main, ["fit", "data.xlsx", "-y", "y", "-x", "a", *words]).output
