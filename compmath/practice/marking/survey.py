"""Which exercises were set, when nobody says: those that the group answered."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial

from compmath.course.catalog import CourseClass
from compmath.course.workers import parallel_map
from compmath.errors import InputError
from compmath.language import Text
from compmath.practice.answers import find_versions
from compmath.practice.marking.assignment import Item
from compmath.practice.marking.students import Student
from compmath.practice.names import with_exercise
from compmath.practice.submissions import Submission
from compmath.project.marking import begun, project_paths
from compmath.project.stage import STAGES

_LEFT_OUT = Text(
    "La clase {} no cuenta: solo la responden {}. Para elegir las clases, usa --labs.",
    "Class {} does not count: only {} answered it. To choose the classes, use --labs.",
)
_OUR_HEADING = re.compile(r"compmath(?: check |\.check\()(\d+)")
_NUMBERED = re.compile(r"(?:^|/)(\d{3})[_-][^/]*\.(?:py|ipynb)$")


def exercises_set(
    students: Sequence[Student], course: Sequence[CourseClass], workers: int | None
) -> tuple[list[Item], list[Text]]:
    """Those with at least a quarter as many answers as the commonest, and a note on each other.

    So one student who works ahead does not lower everyone else's total.
    """
    handed = [student for student in students if student.work]
    exercises, known = with_exercise(course), {c.id for c in (*course, *STAGES)}
    read = partial(_answered, exercises, known)
    surveyed = parallel_map(read, handed, died=lambda *_: set(), label="reading", workers=workers)
    counts = Counter(number for numbers in surveyed for number in numbers)
    if not counts:
        raise InputError(
            "No submission defines the function of an exercise, other than as an untouched "
            "starter. To grade them all the same, name the classes with --labs."
        )
    chosen = {number for number, count in counts.items() if 4 * count >= max(counts.values())}
    if unknown := sorted(chosen - known):
        raise InputError(
            f"The submissions answer class {unknown[0]}, which is not one of compmath's. Give the "
            "folder of your classes with --classes DIR, or choose what to grade with --labs."
        )
    notes = [_LEFT_OUT.format(number, counts[number]) for number in sorted(counts.keys() - chosen)]
    return [c for c in (*exercises, *STAGES) if c.id in chosen], notes


def _answered(exercises: Sequence[CourseClass], known: set[str], student: Student) -> set[str]:
    work = Submission(student.work)
    project = project_paths(work)  # its softmax is no answer to an exercise
    scripts = [script for script in work.scripts() if script.name not in project]
    found = find_versions(scripts, exercises)
    numbers = {c.id for c, versions in found.items() if any(v.is_meant for v in versions)}
    answering = {version.script for versions in found.values() for version in versions}
    for script in scripts:
        hinted = _OUR_HEADING.findall(script.text)
        if script not in answering and "def " in script.text:
            hinted += _NUMBERED.findall(script.name)
        if set(hinted) - known and (
            script in answering or not any(s.is_starter for s in script.statements)
        ):
            numbers |= set(hinted) - known
    return numbers | {stage.id for stage in begun(work, project)}
