"""The command line, as whole processes."""

import sys

from benchmarks import inputs
from benchmarks.measure import RIVAL, XLREGRESS, best_runs, heading, ratio, row, shown
from xlregress.sheet.address import column_letters

UNTIDY_MODEL = ["-y", "Sales", *(part for name in ("Day", "Region", *"abcd") for part in ("-x", name))]
# The summary alone, with pandas' fastest readers.
PANDAS_SCRIPT = """
import sys, pandas as pd, statsmodels.formula.api as smf
path = sys.argv[1]
if path.endswith("xlsx"):
    table = pd.read_excel(path, "Sales", skiprows=2, engine="calamine")
else:
    table = pd.read_csv(path, parse_dates=["Day"], **({"sep": ";", "decimal": ","} if "european" in path else {}))
table["Day"] = (table.Day - pd.Timestamp("1899-12-30")).dt.days
print(smf.ols("Sales ~ Day + Region + a + b + c + d", table).fit().summary())
"""


def _whole_report(path, columns):
    return [
        *XLREGRESS,
        "fit",
        path,
        "-y",
        "Y",
        "-x",
        f"B:{column_letters(columns)}",
        "--all",
        "-o",
        "out.xlsx",
        "--force",
    ]


def report(seed):
    heading(
        "Workbook in, `--all` report out", "Rows × X", "xlregress", "Memory", "Fastest script", "Ratio", "Usual script"
    )
    for rows, columns, repeats, scripts in ((50, 3, 15, 3), (10_000, 8, 9, 3), (100_000, 16, 3, 3), (999_000, 4, 1, 2)):
        path = inputs.plain_workbook(seed, rows, columns)
        peers = [[*RIVAL, way, path, "peer.xlsx"] for way in ("wolfxl", "xlsxwriter", "usual")]
        # On large inputs the slower scripts run once: they are far behind.
        often = 3 if rows < 100_000 else 1
        (ours, memory), *theirs = best_runs(_whole_report(path, columns), *peers[:often], repeats=max(repeats, 2))
        theirs += best_runs(*peers[often:scripts], repeats=1)
        fastest = min(theirs)[0]
        usual = f"{shown(theirs[2][0])}, {ratio(ours, theirs[2][0])}" if scripts == 3 else "not run"
        row(f"{rows:,} × {columns}", shown(ours), f"{memory:.0f} MB", shown(fastest), ratio(ours, fastest), usual)


def untidy(seed):
    heading(
        "Names, dates, categories and blanks in, the summary out",
        "Input",
        "xlregress",
        "Memory",
        "pandas and statsmodels",
        "Ratio",
    )
    small, large, huge = (inputs.untidy_table(seed, rows) for rows in (200, 100_000, 1_000_000))
    files = {
        "200 rows, .xlsx": inputs.untidy_workbook(small),
        "200 rows among 40 sheets": inputs.untidy_workbook(small, 40),
        "100,000 rows, .xlsx": inputs.untidy_workbook(large),
        "200 rows, CSV": inputs.csv_file(small),
        "100,000 rows, CSV": inputs.csv_file(large),
        "100,000 rows, CSV with decimal commas": inputs.csv_file(large, european=True),
        "100,000 rows, CSV, one name in 20 holding Total": inputs.csv_file(inputs.with_totals_in_names(large)),
        "1,000,000 rows, CSV": inputs.csv_file(huge),
        "1,000,000 rows, CSV with its text in quotes": inputs.csv_file(huge, quoted=True),
    }
    for name, path in files.items():
        (ours, memory), (theirs, _) = best_runs(
            [*XLREGRESS, "fit", path, *UNTIDY_MODEL], [sys.executable, "-c", PANDAS_SCRIPT, path]
        )
        row(name, shown(ours), f"{memory:.0f} MB", shown(theirs), ratio(ours, theirs))


def small_jobs(seed):
    heading("Small jobs", "Job", "Time", "Memory")
    path = inputs.plain_workbook(seed, 100_000, 16)
    add = "import xlregress; fit = xlregress.regress([2, 4, 5], [1, 2, 3]);"
    add += "fit.to_excel('out.xlsx', new_sheet='R', force=True, workbook=%r)"
    jobs = {
        "`xlregress --help`": [*XLREGRESS, "--help"],
        "Adding a small report to a 100,000 × 16 workbook": [sys.executable, "-c", add % path],
        "`check` of that workbook": [*XLREGRESS, "check", "out.xlsx"],
    }
    for name, (seconds, memory) in zip(jobs, best_runs(*jobs.values())):
        row(name, shown(seconds), f"{memory:.0f} MB")


SECTIONS = [report, untidy, small_jobs]
