"""What the grader has to say on each sheet of the gradebook."""

from collections import Counter
from collections.abc import Iterator, Sequence

from xlregress.grading.assignment.keys import Assignment
from xlregress.grading.gradebook.hand_marks import HandMarks
from xlregress.grading.gradebook.layout import (
    BY_MISTAKE,
    BY_QUESTION,
    CHANGED,
    HEADINGS,
    MARKS,
    REVIEW,
    SET_TOTAL,
    TO_MARK,
    TOTAL,
    Place,
    row_key,
)
from xlregress.grading.marking.outcome import Outcome, Review

OurRow = dict[str, float | str | None]  # a row, by heading


def tables(outcomes: Sequence[Outcome], reviews: Sequence[Review], by_hand: HandMarks) -> dict[str, list[OurRow]]:
    mistakes = Counter(mistake for each in outcomes for mistake in each.mistakes).most_common()
    return {
        MARKS: [_marks(each, by_hand) for each in outcomes],
        BY_QUESTION: list(_by_question(by_hand.assignment, outcomes)),
        BY_MISTAKE: [{"Mistake": mistake, "Students": count} for mistake, count in mistakes],
        REVIEW: list(map(_review, reviews)),
        TO_MARK: list(_to_mark(outcomes, by_hand)),
    }


def _who(outcome: Outcome) -> OurRow:
    return {"ID": outcome.student.id, "Name": outcome.student.name, "File": outcome.file}


def _marks(outcome: Outcome, by_hand: HandMarks) -> OurRow:
    needs_total = outcome.status == "review" and (outcome.is_draft or not outcome.waiting)
    return {
        **_who(outcome),
        **{mark.question: mark.points for mark in outcome.marks},
        "Status": outcome.status,
        "Late": None if outcome.late_penalty is None else "late",
        TOTAL: outcome.total,
        "Mistakes": ", ".join(outcome.mistakes),
        "Waiting": SET_TOTAL if needs_total else ", ".join(mark.question for mark in outcome.waiting),
        CHANGED: by_hand.changed.get(Place(MARKS, row_key(outcome.student.id), SET_TOTAL)),
    }


def _review(review: Review) -> OurRow:
    who: OurRow = {"ID": review.student.id, "Name": review.student.name} if review.student else {}
    return who | {"File": review.file, "Reason": review.reason}


def _by_question(assignment: Assignment, outcomes: Sequence[Outcome]) -> Iterator[OurRow]:
    for index, question in enumerate(assignment.questions):
        given = [points for each in outcomes if each.marks and (points := each.marks[index].points) is not None]
        mean = round(sum(given) / len(given), 2) if given else None
        values = question.id, question.points, len(given), mean, given.count(question.points), question.text
        yield dict(zip(HEADINGS[BY_QUESTION], values))


def _to_mark(outcomes: Sequence[Outcome], by_hand: HandMarks) -> Iterator[OurRow]:
    """Question by question, which is how they are best marked."""
    typed_in = {place.row for place in by_hand.typed.entries if place.sheet == TO_MARK}
    for index, question in enumerate(by_hand.assignment.questions):
        for each in (each for each in outcomes if each.marks):
            mark, key = each.marks[index], row_key(each.student.id, question.id)
            if key in typed_in or mark.points is None or mark.needs_review:
                why = [mark.comment_for_instructor] if mark.needs_review else []
                if mark.needs_review and mark.points is not None:
                    why.append(f"It gets {mark.points:g} unless you type a mark.")
                if mark.right:
                    why.append(f"The right answer: {mark.right}")
                yield _who(each) | {
                    "Question": question.id,
                    "Out Of": question.points,
                    "Answer": mark.given,
                    "Asked": question.text,
                    "Why": " ".join(why),
                    CHANGED: by_hand.changed.get(Place(TO_MARK, key, "Mark")),
                }
