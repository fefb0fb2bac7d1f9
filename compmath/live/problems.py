"""A class's problems, a step at a time."""

from typing import Any

from compmath.course.problems import questions
from compmath.course.selection import select_one
from compmath.language import spoken
from compmath.live import course
from compmath.practice import marks
from compmath.practice.lines import Line
from compmath.practice.quiz import feedback, lettered, wanted
from compmath.render.html.markup import lines_html


def ask(number: str, seed: int) -> dict[str, Any]:
    """The problems of that seed, without their answers."""
    asked = [
        {
            "title": question.title,
            "statement": question.statement,
            "steps": [
                {"ask": lettered(question, place), "wanted": str(wanted(step.answer))}
                for place, step in enumerate(question.steps)
            ],
        }
        for question in questions(select_one(course(), number), seed, spoken())
    ]
    return {"problems": asked}


def mark(number: str, seed: int, problem: int, step: int, text: str) -> dict[str, Any]:
    steps = questions(select_one(course(), number), seed, spoken())[problem].steps[: step + 1]
    right, why, is_typo = marks.mark(text[:1000], steps)
    lines = [Line(why, "key")] if is_typo else feedback(steps[-1], right, why)
    return {"right": right, "again": is_typo, "html": lines_html(lines)}
