"""One student's data, drawn until every question has a clear answer."""

import hmac

import numpy as np

from xlregress.api.regression import Regression
from xlregress.data.cells.name_keys import name_key
from xlregress.grading.assignment.keys import Key, Task
from xlregress.grading.assignment.questions import are_defined
from xlregress.grading.assignment.spec import Spec
from xlregress.grading.course.roster import Student
from xlregress.grading.fits import coefficients_of, is_degenerate
from xlregress.support.errors import InputError

MOST_DRAWS = 300


def draw(spec: Spec, student: Student) -> tuple[Key, list[Regression]]:
    """The data depend only on the spec and the student's ID. RandomState's stream is frozen across numpy versions."""
    digest = hmac.digest(spec.seed.encode(), name_key(student.id).encode(), "sha256")
    random, y = np.random.RandomState(np.frombuffer(digest, "<u4")), spec.source.names[0]
    for _ in range(MOST_DRAWS):
        # Excel keeps 15 digits of what is typed or saved again.
        data = {
            name: [float(f"{v:.15g}") for v in values]
            for name, values in zip(spec.source.names, spec.source.draw(random, spec.rows).tolist())
        }
        trouble = "Y did not vary, or the fit was exact or had a redundant X; check the noise, ranges and decimals"
        if len(set(data[y])) == 1:
            continue
        tasks = [Task(data, y, model.x, model.settings) for model in spec.models]
        try:
            fits = [task.fit() for task in tasks]
        except InputError as error:  # such as an X that parts the two outcomes
            trouble = str(error).rstrip(".")
            continue
        if any(map(is_degenerate, fits)):
            continue
        answers = {
            q.id: q.best_of(fits) if q.ask == "best" else q.answers(fits[q.fit], tasks[q.fit].x) for q in spec.questions
        }
        undefined = [q for q in spec.questions if q.is_computed and not are_defined(answers[q.id])]
        if unfit := undefined or [q for q in spec.questions if q.is_borderline(fits[q.fit], tasks[q.fit].x)]:
            trouble = f"the answer to question[{unfit[0].id[1:]}] was {'undefined' if undefined else 'borderline'}"
            continue
        return Key(student, tasks, answers, coefficients_of(fits[0]).tolist()), fits
    raise InputError(f"No usable data came of {MOST_DRAWS} draws for {student}: {trouble}. Change the spec.")
