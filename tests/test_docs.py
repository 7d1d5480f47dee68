"""The manual's examples run and give the output that it quotes, and its links lead somewhere."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support import EXAMPLES, ROOT, run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def examples(page):
    """Python blocks whole, and the commands of shell blocks but for those that change the user's Excel."""
    for kind, text in re.findall(r"```(sh|python)\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL):
        if kind == "python":
            yield text
        else:
            commands = re.findall(r"(?:^|&& )xlregress (?!addin (?:install|uninstall|doctor))(.*)", text, re.MULTILINE)
            yield from (shlex.split(command, comments=True) for command in commands)


def quoted_output(page):
    """The lines of text blocks, but for worksheet formulas."""
    blocks = re.findall(r"```text\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
    return [line for block in blocks for line in block.splitlines() if line and not line.startswith("=")]


@pytest.mark.parametrize("page", [page for page in PAGES if any(examples(page))], ids=lambda page: page.name)
def test_examples_run_and_give_what_is_quoted(page, capsys):
    shutil.copytree(EXAMPLES, "workbooks")
    names, outputs = {}, []
    for example in examples(page):
        if isinstance(example, str):
            exec(example, names)
        else:
            outputs.append(run(*example).output)
    assert all(outputs)
    feedback = [path.read_text(encoding="utf-8") for path in Path().glob("*/feedback/*.txt")]
    printed = "\n".join([*outputs, capsys.readouterr().out, *feedback]).splitlines()
    assert [line for line in quoted_output(page) if line not in printed] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in (re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings)


def test_the_readme_lists_every_page():
    readme, *pages = PAGES
    text = readme.read_text(encoding="utf-8")
    assert [page.name for page in pages if f"(docs/{page.name})" not in text] == []


def test_the_reference_is_that_of_the_declarations():
    for path, page in runpy.run_path(ROOT / "docs/make_reference.py")["PAGES"].items():
        assert path.read_text(encoding="utf-8") == page(), "Run python docs/make_reference.py."
