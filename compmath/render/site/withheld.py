"""What a site holds of each class. An instructor's solution stays out, unless they publish it."""

import re
from functools import cache
from pathlib import Path

from compmath.course.catalog import CourseClass
from compmath.practice.judge import judge_of

_IMPORTS_A_SIBLING = re.compile(rb"^\s*from\s+\.", re.MULTILINE)
_IMPORTS_THE_EXERCISE = re.compile(rb"\bfrom\s+\.(\s+import\s+\(?(\s*\w+,)*\s*)?exercise\b")


def hides_solution(course_class: CourseClass) -> bool:
    has_exercise = (course_class.folder / "exercise.py").is_file()
    return has_exercise and course_class.is_own and not course_class.publishes_solution


@cache
def is_live(course_class: CourseClass) -> bool:
    """Whether its page runs the lab, for which the browser needs the class's code."""
    if not hides_solution(course_class):
        return True
    folder, solution = course_class.folder, judge_of(course_class).exercise.solution
    return solution.__module__.endswith(".exercise") and not (
        _IMPORTS_A_SIBLING.search((folder / "exercise.py").read_bytes())
        or any(_IMPORTS_THE_EXERCISE.search(file.read_bytes()) for file in folder.rglob("*.py"))
    )


def is_published(course_class: CourseClass, name: str | Path) -> bool:
    """Whether the site may hold that file of the class. Copies such as exercise.py~ stay out."""
    is_exercise = "exercise" in str(name).lower()
    return is_live(course_class) and not (is_exercise and hides_solution(course_class))
