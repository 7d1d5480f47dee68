"""Pages, Markdown, LaTeX and figures, each read back by a parser that is not ours."""

import base64
import re
import shutil
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from markdown_it import MarkdownIt

import xlregress
from tests.support import BASE, REAL_ESTATE, YX, close, refusal, run, save
from xlregress.report.export import web_page
from xlregress.report.export.picture import tick_label

mpl.use("agg")

AWKWARD = [
    "<script>alert(1)</script>",
    r"a|b *c* _d_ `e` \| [f](g) ![h](i)",
    r"$x$ 50% R&D #1 {y} ~z^2 \input{none}",
    "[1] www.example.com &amp; α ≥ 2",
]
X, Y = np.array(BASE[1:], float).T


class Parsed(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.rows, self.text, self._is_in_cell = [], [], "", False
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")
            self._is_in_cell = True

    def handle_endtag(self, tag):
        self._is_in_cell = self._is_in_cell and tag not in ("td", "th")

    def handle_data(self, data):
        self.text += data
        if self._is_in_cell:
            self.rows[-1][-1] += data.lstrip("\xa0")

    def row(self, name, below=0):
        return self.rows[next(at for at, row in enumerate(self.rows) if row[0] == name) + below][1:]

    def images(self, kind):
        sources = (value for _, attributes in self.tags for value in attributes.values())
        return [base64.b64decode(each.partition(",")[2]) for each in sources if each.startswith(f"data:image/{kind}")]


def from_markdown(text):
    return Parsed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(5)
    data = pd.DataFrame(random.normal(size=(60, 2)), columns=["a", "b"])
    data["y"] = 1 + data["a"] + 0.2 * data["b"] + random.normal(size=60)
    return data.assign(won=(data["y"] > 1) * 1)


@pytest.fixture(scope="module")
def awkward():
    values = np.random.default_rng(2).normal(size=(5, 50))
    return xlregress.regress(pd.Series(values[0], name=AWKWARD[2]), dict(zip(AWKWARD[:2] + AWKWARD[3:], values[1:])))


def test_a_page_stands_alone_with_its_tables_and_charts():
    run("fit", save(BASE), *YX, "--line-fit-plots", "--residual-plots", "-o", "page.html")
    page = Parsed(Path("page.html").read_text(encoding="utf-8"))
    assert page.row("R Square") == ["0.6"] and page.row("x")[:2] == ["0.6", "0.282843"]
    links = [
        value for _, attributes in page.tags for key, value in attributes.items() if key in ("src", "srcset", "href")
    ]
    assert len(links) == 4 and all(link.startswith("data:") for link in links)
    assert [image[1:4] for image in page.images("png")] == [b"PNG"] * 2


def test_points_lie_where_the_axes_say():
    (image,) = Parsed(xlregress.regress(Y, X, line_fit_plots=True)._repr_html_()).images("svg")
    root = ElementTree.fromstring(image)
    dots = next(each.get("d") for each in root.iterfind(".//{*}g/{*}path"))
    across, down = np.array(re.findall(r"M([\d.]+) ([\d.]+)", dots), float).T
    labels = [each for each in root.iterfind("{*}text") if re.fullmatch(r"[\d.]+", each.text)]
    for anchor, key, pixels, values, drop in (("middle", "x", across, X, 0), ("end", "y", down, Y, 13 / 3)):
        ticks = [
            (float(each.get(key)) - drop, float(each.text)) for each in labels if each.get("text-anchor") == anchor
        ]
        assert np.polyval(np.polyfit(*zip(*ticks), 1), pixels) == close(values, atol=0.01)


def test_without_matplotlib_a_page_keeps_its_charts_and_plot_says_what_to_install(monkeypatch):
    monkeypatch.setattr(web_page, "find_spec", lambda _: None)
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "xlregress.report.export.figures", raising=False)
    assert "For Word" in run("fit", *REAL_ESTATE, "-o", "page.html").stderr
    page = Parsed(Path("page.html").read_text(encoding="utf-8"))
    assert page.images("svg") and not page.images("png")
    with pytest.raises(xlregress.InputError, match=r"xlregress\[plot\]"):
        xlregress.regress(Y, X).plot()


def test_plot_gives_real_axes():
    (axes,) = xlregress.regress(Y, X).plot(line_fit_plots=True).axes
    points, predicted, line = (each.get_xydata() for each in axes.lines)
    assert (points.tolist(), predicted[:, 1]) == (BASE[1:], close(2.2 + 0.6 * X))
    assert line.ravel() == close([1, 2.8, 5, 5.2])
    assert xlregress.regress(Y, X).plot().axes


@pytest.mark.parametrize("summary", [False, True])
def test_users_text_stays_text(awkward, summary, monkeypatch):
    monkeypatch.setattr(web_page, "find_spec", lambda _: None)
    page, notes = Parsed(awkward.to_html(summary=summary)), from_markdown(awkward.to_markdown(summary=summary))
    for each in (page, notes):
        assert {*AWKWARD[:2], AWKWARD[3]} <= {row[0] for row in each.rows}
        assert not {"script", "a", "em", "strong", "code", "s", "li"} & {tag for tag, _ in each.tags}
    assert not any(tag == "img" for tag, _ in notes.tags)
    texts = {each.text for image in page.images("svg") for each in ElementTree.fromstring(image).iterfind("{*}text")}
    assert any(text.startswith("$x$ 50% R&D #1") for text in texts)


def test_matplotlib_does_not_read_a_name_as_mathematics(awkward):
    figure = awkward.plot(normal_probability_plots=True)
    figure.savefig("figure.png")
    assert figure.axes[0].get_ylabel().split() == AWKWARD[2].split()


def test_latex_escapes_and_cuts_long_tables(awkward):
    text = awkward.to_latex(residuals=True)
    assert r"\$x\$ 50\% R\&D \#1 \{y\} \textasciitilde{}z\textasciicircum{}2 \textbackslash{}input\{none\}" in text
    assert text.count("Observation &") == 2 and "\n50 & " in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="LaTeX is not installed")
def test_latex_compiles_with_no_package_and_fits_the_page(awkward, frame):
    awkward.to_latex("one.tex", all=True, diagnostics=True)
    xlregress.regress("y ~ a", data=frame).to_latex("two.tex", diagnostics=True, summary=True)
    xlregress.compare("y ~ a", "y ~ a + b", data=frame).to_latex("three.tex")
    inputs = r"\input{one}\input{two}\input{three}"
    Path("paper.tex").write_text(rf"\documentclass{{article}}\begin{{document}}{inputs}\end{{document}}")
    done = subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], capture_output=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-600:]
    assert max(map(float, re.findall(rb"Overfull .hbox \(([\d.]+)pt", done.stdout)), default=0) < 60


@pytest.mark.parametrize(("estimator", "y", "peer"), [("ols", "y", smf.ols), ("logit", "won", smf.logit)])
def test_a_papers_table(frame, estimator, y, peer):
    frame.to_csv("in.csv", index=False)
    models = ["--model", f"{y} ~ a", "--model", f"{y} ~ a + b"]
    run("compare", "in.csv", *models, "--estimator", estimator, "-o", "table.md")
    table = from_markdown(Path("table.md").read_text(encoding="utf-8"))
    expected = peer(f"{y} ~ a + b", frame).fit()
    for term in ("Intercept", "a", "b"):
        stars = "*" * int((expected.pvalues[term] < np.array([0.1, 0.05, 0.01])).sum())
        assert table.row(term)[1] == f"{expected.params[term]:.3f}{stars}"
        assert table.row(term, below=1)[1] == f"({expected.bse[term]:.3f})"
    assert (table.row("b")[0], table.row("Observations")) == ("", ["60", "60"])
    assert "* p < 0.1, ** p < 0.05, *** p < 0.01" in table.text


def test_a_papers_table_keeps_the_digits_of_tiny_and_huge_coefficients(frame):
    data = frame.assign(a=frame["a"] * 1e5, b=frame["b"] * 1e-7)
    table = from_markdown(xlregress.compare("y ~ a", "y ~ a + b", data=data).to_markdown())
    expected = smf.ols("y ~ a + b", frame).fit().params * [1, 1e-5, 1e7]
    assert [float(table.row(term)[1].strip("*").replace(",", "")) for term in "ab"] == close(
        expected[1:].tolist(), 0.01
    )


def test_long_names_leave_a_papers_table_in_one_piece(frame):
    y, a = "Mean standardised score at the end of year eleven", "Weekly hours of instruction for each pupil, " * 2
    data = frame.rename(columns={"y": y, "a": a.strip()})
    text = xlregress.compare(f"`{y}` ~ b", f"`{y}` ~ `{a.strip()}`", f"`{y}` ~ won", data=data).to_latex()
    assert (text.count(y), text.count("Intercept"), text.count("(A) & (B) & (C)")) == (1, 1, 1)


def test_a_long_table_keeps_each_error_with_its_coefficient():
    data = pd.DataFrame(np.random.default_rng(0).normal(size=(99, 28))).add_prefix("x")
    text = xlregress.compare("x0 ~ x1", "x0 ~ .", data=data).to_latex()
    assert text.count("(A) & (B)") == 2 and "\\hline\n &  & (" not in text


@pytest.mark.parametrize("suffix", ["html", "md", "tex"])
@pytest.mark.parametrize(
    "command",
    [
        ["describe", REAL_ESTATE[0], "-x", "Price"],
        ["curves", *REAL_ESTATE[:5]],
        ["fit", *REAL_ESTATE, "--each-x"],
        ["fit", *REAL_ESTATE[:5], "--estimator", "kernel"],
        ["compare", REAL_ESTATE[0], "--model", "Price ~ Area", "--model", "Price ~ Rating", "--estimator", "kernel"],
    ],
    ids=lambda command: str(command[-1]),
)
def test_any_report_can_be_written(command, suffix, monkeypatch):
    monkeypatch.setattr(web_page, "find_spec", lambda _: None)
    run(*command, "-o", f"out.{suffix}")
    assert "Price" in Path(f"out.{suffix}").read_text(encoding="utf-8")


def test_a_table_that_a_sheet_prints_in_parts_is_whole(frame):
    text = xlregress.regress("won ~ a", data=frame, estimator="logit").to_markdown()
    assert "CONTINUED" not in text
    assert any({"Standard Error", "Odds Ratio, Upper"} <= set(row) for row in from_markdown(text).rows)


def test_refusals():
    Path("old.md").write_text("mine")
    assert "--force" in refusal("fit", *REAL_ESTATE, "-o", "old.md")
    assert "need a workbook" in refusal("fit", *REAL_ESTATE, "--what-if", "-o", "page.html")
    assert "need a workbook" in refusal("fit", *REAL_ESTATE, "--new-sheet", "Fit", "-o", "page.html")
    Path("data.md").write_text("x,y\n1,2\n2,4\n3,5\n")
    assert "is the input" in refusal("fit", "data.md", *YX, "-o", "data.md", "--force")
    assert Path("old.md").read_text() == "mine"


@pytest.mark.parametrize(
    ("value", "code", "shown"),
    [
        (-1234567, "#,##0", "-1,234,567"),
        (-1e-17, "0.00", "0.00"),
        (0.4, "0%", "40%"),
        (2.5e-7, "0.0E+00", "2.5E-07"),
        (2.5e6, '#,##0.0,," M"', "2.5 M"),
        (45292, "yyyy-mm", "2024-01"),
        (1, ";;;", ""),
    ],
)
def test_ticks_are_written_as_excel_writes_them(value, code, shown):
    assert tick_label(value, code) == shown
