"""Identical files and near-identical written answers. This is for the instructor alone, and changes no mark."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from xlregress.data.cells.name_keys import name_key
from xlregress.grading.assignment.keys import Assignment
from xlregress.grading.marking.outcome import Outcome, Review
from xlregress.support.phrases import MOST_LISTED, listed

SHORTEST_TEXT = 50  # letters and spaces; honest students do write the same short sentence
PIECE, LEAST_SHARED = 4, 0.8


def alike(outcomes: Sequence[Outcome], assignment: Assignment) -> Iterator[Review]:
    handed_in = [each for each in outcomes if each.digest]
    by_file: dict[str, list[Outcome]] = {}
    for each in handed_in:
        by_file.setdefault(each.digest, []).append(each)
    for same in by_file.values():
        yield from _reviews(same, same, "The file is identical to that of")
    for index, question in enumerate(assignment.questions):
        by_text: dict[str, list[Outcome]] = {}
        for each in handed_in if question.ask == "written" else ():
            text = " ".join(re.findall(r"\w+", name_key(each.marks[index].given))) if each.marks else ""
            if len(text) >= SHORTEST_TEXT:
                by_text.setdefault(text, []).append(each)
        for text, near in _near_texts(by_text).items():
            others = [each for other in near for each in by_text[other]]
            yield from _reviews(by_text[text], others, f"{question.id}: The answer is nearly identical to that of")


def _reviews(outcomes: Sequence[Outcome], others: Sequence[Outcome], words: str) -> Iterator[Review]:
    for each in outcomes:
        # The members of a group share one file.
        if names := [other.student for other in others if other.file != each.file]:
            shown = listed(names) if len(names) <= MOST_LISTED else f"{len(names)} others, such as {names[0]}"
            yield Review(each.student, each.file, f"{words} {shown}. No penalty was applied.")


def _near_texts(texts: Mapping[str, object]) -> dict[str, list[str]]:
    """For each text, itself and those that share most of its short pieces."""
    places: dict[str, int] = {}
    pieces = {}  # as the bits of a number, since every pair is compared
    for text in texts:
        own = {places.setdefault(text[at : at + PIECE], len(places)) for at in range(len(text) - PIECE + 1)}
        pieces[text] = sum(1 << place for place in own), len(own)
    near = {text: [text] for text in texts}
    for (one, (bits, count)), (other, (other_bits, other_count)) in combinations(pieces.items(), 2):
        if 2 * (bits & other_bits).bit_count() >= LEAST_SHARED * (count + other_count):
            near[one].append(other)
            near[other].append(one)
    return near
