from xlregress.grading.marking.outcome import held


def test_the_instructor_is_not_spoken_to_as_the_student():
    mark = held("Q1", "This may follow from your own fit, which has a mistake.")
    assert mark.comment_for_instructor == "This may follow from the student's own fit, which has a mistake."
