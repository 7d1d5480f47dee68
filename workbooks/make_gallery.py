"""Write docs/gallery.md and its pictures. Run it from the project's root: python workbooks/make_gallery.py

It needs LibreOffice, Poppler's pdftoppm and Pillow, and the font Calibri or Carlito.
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageOps

ROOT = Path(__file__).parents[1]
IMAGES = ROOT / "docs" / "images"
DOTS_PER_INCH, COLOURS, BORDER = 84, 48, 10
PRICES = "fit workbooks/real-estate.xlsx -y Price -x Area -x Rating"
STALL = "workbooks/stall.xlsx -y Sales"


class Picture(NamedTuple):
    name: str
    title: str
    about: str
    command: str
    page_with: str = ""  # a text on the page to show; by default it is the first
    beside: str = ""  # a text on a second page, to show beside it


TOOLPAK = Picture("toolpak", "", "", PRICES)
SUMMARY = Picture("summary", "", "", f"{PRICES} --summary")
PICTURES = [
    Picture(
        "one-x",
        "One X",
        "The line comes with limits for the mean and for a single value.",
        "fit workbooks/plastic-hardness.xlsx -y Hardness -x Hours --summary",
    ),
    Picture(
        "counts",
        "Another estimator",
        "Every estimator but least squares writes this page unasked.",
        f"fit {STALL} -x Price -x Advertising -x District --estimator negative-binomial",
    ),
    Picture(
        "logit",
        "A yes or no",
        "A logit's page also has the average effects on the probability, and how well it classifies.",
        "fit workbooks/customers.xlsx -y Left -x Months -x Fee -x Plan --estimator logit",
    ),
    Picture(
        "forecast",
        "A forecast",
        "The fitted line goes on beyond the data, with its limits.",
        'fit workbooks/ferry.csv --model "ln(Passengers) ~ trend() + month(Month)" --ahead 12 --summary',
    ),
    Picture(
        "effects",
        "Each X with the others held fixed",
        "A category has one chart, with a line for each of its levels.",
        f"fit {STALL} -x Price -x Advertising -x District --diagnostics",
        "Effect of District",
    ),
    Picture(
        "groups",
        "A line for each group",
        "The findings say whether the groups need lines of their own.",
        f"fit {STALL} -x Price --by District --summary",
    ),
    Picture(
        "what-if",
        "What if",
        "The shaded cells take your values, and District has a drop-down.",
        f"fit {STALL} -x Price -x District --what-if",
    ),
    Picture(
        "by-hand",
        "Hand calculations",
        "With one X, the diagnostics include the textbook's table.",
        'fit workbooks/seven-regions.xlsx -y "Food share" -x Wage --diagnostics',
        "HAND CALCULATIONS",
    ),
    Picture("curves", "Curves", "The best curve is named first.", f"curves {STALL} -x Advertising", beside="(best)"),
    Picture(
        "describe", "A description", "Dates show as dates, and levels are counted.", "describe workbooks/stall.xlsx"
    ),
]
INTRODUCTION = """# Gallery

These are printed pages of the workbooks that the commands write, as LibreOffice draws them. The data are the
examples in `workbooks/`. [The summary](summary.md) and [How a sheet looks](sheets.md) explain them, and
`python workbooks/make_gallery.py` makes this page again.

## The ToolPak's report, and the summary
"""


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, cwd=ROOT).stdout


def print_all(pictures, folder):
    books = [folder / f"{each.name}.xlsx" for each in pictures]
    for picture, book in zip(pictures, books):
        output_of(sys.executable, "-m", "xlregress", *shlex.split(picture.command), "-o", book)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    output_of("soffice", profile, "--headless", "--convert-to", "pdf", "--outdir", folder, *books)


def page_of(picture, folder):
    """Without the paper's margins."""
    pdf = folder / f"{picture.name}.pdf"
    pages = output_of("pdftotext", pdf, "-").decode().split("\f")
    number = next(str(number) for number, text in enumerate(pages, 1) if picture.page_with in text)
    output_of("pdftoppm", "-png", "-singlefile", "-r", str(DOTS_PER_INCH), "-f", number, pdf, folder / picture.name)
    image = Image.open(pdf.with_suffix(".png")).convert("RGB")
    return ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), BORDER, "white")


def side_by_side(left, right):
    image = Image.new("RGB", (left.width + right.width + BORDER, max(left.height, right.height)), "white")
    image.paste(left, (0, 0))
    image.paste(right, (left.width + BORDER, 0))
    return image


def save(image, name):
    image.quantize(COLOURS, Image.Quantize.FASTOCTREE).save(IMAGES / f"{name}.png", optimize=True)


def commands(*pictures):
    return "```sh\n" + "".join(f"xlregress {each.command} -o {each.name}.xlsx\n" for each in pictures) + "```\n"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        print_all([TOOLPAK, SUMMARY, *PICTURES], folder)
        save(side_by_side(page_of(TOOLPAK, folder), page_of(SUMMARY, folder)), "toolpak-and-summary")
        parts = [
            INTRODUCTION,
            commands(TOOLPAK, SUMMARY),
            "![Both reports of one fit](images/toolpak-and-summary.png)\n",
        ]
        for each in PICTURES:
            image = page_of(each, folder)
            if each.beside:
                image = side_by_side(image, page_of(each._replace(page_with=each.beside), folder))
            save(image, each.name)
            parts += [
                f"## {each.title}\n",
                f"{each.about}\n",
                commands(each),
                f"![{each.title}](images/{each.name}.png)\n",
            ]
    (ROOT / "docs" / "gallery.md").write_text("\n".join(parts), encoding="utf-8")
