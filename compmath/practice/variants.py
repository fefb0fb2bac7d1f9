"""Choosing each student's numbers, so that neighbours have different problems."""

from collections import Counter
from collections.abc import Iterator
from heapq import heappush, heapreplace

import numpy as np

from compmath.course.catalog import CourseClass
from compmath.course.problems import questions

Numbers = tuple[str, ...]
"""What tells one draw of a class from another: the text of each problem."""


def spread_seeds(course_class: CourseClass, seed: int) -> Iterator[int]:
    """A seed of `quiz` for each student in turn: the one that repeats the fewest earlier problems.

    No student depends on later ones, so a name added at the end changes nobody else's sheet.
    """
    rng = np.random.RandomState([seed, int(course_class.id)])
    lesson = numbers(course_class, 0)  # its answers are printed, so it counts as handed out
    sheets, problems = Counter([lesson]), Counter(lesson)
    pool: dict[Numbers, int] = {}
    queue: list[tuple[tuple[int, int], int, Numbers]] = []  # the pool, by repeats when last counted

    def repeats(candidate: Numbers) -> tuple[int, int]:
        return sheets[candidate], sum(map(problems.__getitem__, candidate))

    tried = 0
    while True:
        # Repeats only grow, so the first is the best once its count is up to date.
        while queue and (now := repeats(queue[0][2])) > queue[0][0]:
            heapreplace(queue, (now, *queue[0][1:]))
        best = queue[0][2] if queue else lesson
        for _ in range(300 if tried < 1500 else 2):
            if repeats(best) == (0, 0):
                break
            tried, drawn = tried + 1, int(rng.randint(10**8, 2**31 - 1))
            if (candidate := numbers(course_class, drawn)) not in pool:
                pool[candidate] = drawn
                heappush(queue, (repeats(candidate), tried, candidate))
            best = min(candidate, best, key=repeats)
        sheets[best] += 1
        problems.update(best)
        yield pool[best]


def numbers(course_class: CourseClass, seed: int) -> Numbers:
    """In one language, so that both editions give a student the same numbers."""
    return tuple(
        "\n".join([question.title, question.statement, *(step.ask for step in question.steps)])
        for question in questions(course_class, seed, "es", brief=True)
    )
