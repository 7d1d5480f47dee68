"""Whichever reader takes a stretch of rows, the cells are those that the csv module gives."""

import csv
import io
import random
import re

import numpy as np
import pytest

from xlregress import InputError
from xlregress.data import vocabulary
from xlregress.data.block import Block
from xlregress.data.cells.distinct import Texts
from xlregress.data.ranges.headings import LOOK_AHEAD, find_text
from xlregress.data.sources import text_fields

ODD_FIELDS = ["", " ", "NA", "nan", "inf", "1_0", " 7 ", "1e3", ".5", "-", "#x", '"8"', '""', '"a,b"', '"a""b"', '5" x']
ODD_FIELDS += ['"two\nlines"', ' "a"', "é", "\x0c", "a\u2028b", "0x10", "1,2", "\n", "  b", "1d3", "+2."]


@pytest.fixture(autouse=True)
def small_chunks(monkeypatch):
    monkeypatch.setattr(text_fields, "CHUNK_CELLS", 20)
    monkeypatch.setattr(text_fields, "CHUNK_LETTERS", 50)
    monkeypatch.setattr(vocabulary, "MANY_VALUES", 30)


def read(text):
    return text_fields.read_cells(text, ",", "in.csv", {}, ".")


def expected(field):
    is_number = re.fullmatch(r" *[-+]?(\d+\.?\d*|\.\d+)(e\d+)? *", field)
    return float(field) if is_number else field or None


@pytest.mark.parametrize("seed", range(40))
def test_cells_are_those_of_the_csv_module(seed):
    draw = random.Random(seed)
    rows = [[f"name {row}", str(draw.random()), draw.choice(["N", '"S"']), str(row)] for row in range(120)]
    for _ in range(8):
        draw.choice(rows)[draw.randrange(4)] = draw.choice(ODD_FIELDS)
    text = draw.choice(["\n", "\r\n", "\r"]).join(map(",".join, rows))
    right = list(csv.reader(io.StringIO(text, newline=""), skipinitialspace=True))
    block, counts = read(text)
    assert counts.tolist() == list(map(len, right))
    for row, fields in enumerate(right):
        cells = [line.value(row) for line in block.lines()]
        assert cells == [*map(expected, fields), *[None] * (len(cells) - len(fields))]


@pytest.mark.parametrize("field", ['"a"b', '"a'])
def test_a_broken_quote_far_down_names_its_row(field):
    rows = ['"two\nlines",1', *["a,1"] * 80, f"{field},1", "a,1"]
    with pytest.raises(InputError, match=r"Row 82 of in\.csv has a quote"):
        read("\n".join(rows))


def test_a_text_is_one_value_even_if_it_was_taken_for_a_name():
    names = [f"n{row}" for row in range(100)]
    block, _ = read("".join(f"{name},1\n" for name in [*names, *names]))
    texts = Texts.at(block.line(0).others, np.arange(200))
    assert (texts.values, texts.codes.tolist()) == (names, [*range(100)] * 2)
    assert find_text(block, ["N70"]) == [[(0, 70), (0, 170)]]


def test_a_heading_that_recurs_among_names_is_found_only_a_few_times():
    others = vocabulary.Others(np.arange(1, 201, dtype=np.int32)[None], vocabulary.Vocabulary())
    others.vocabulary.values += ["Total" for _ in range(200)]
    assert find_text(Block(np.full((1, 200), np.nan), others), ["total"]) == [[(0, row) for row in range(LOOK_AHEAD)]]
