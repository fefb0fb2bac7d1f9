"""From each student's marks to their total, their feedback and their row."""

import json
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from compmath.errors import InputError
from compmath.files import write_text
from compmath.language import Lang, Text
from compmath.practice.lines import Line, as_text
from compmath.practice.marking.assignment import Assignment
from compmath.practice.marking.destination import file_stem
from compmath.practice.marking.grading import Graded, Mark
from compmath.practice.marking.rules import Scale, rounded, shortest
from compmath.practice.marking.sheets import Row
from compmath.practice.marking.students import Student, by_student
from compmath.practice.marking.summary import Summary
from compmath.practice.marking.uploads import Total

_BY_HAND = Text("{}: nota puesta a mano, {}.", "{}: mark set by hand, {}.")
_LATE = Text("Días de retraso: {}. Se descuenta el {} %.", "Days late: {}. {} % is taken off.")
_UNPENALISED = Text("Entregó con retraso.", "Handed in late.")
_HOW_LATE = Text(
    "Sin total: no se sabe cuántos días de retraso lleva. Ponlos en [late.days].",
    "No total: how many days late this is cannot be known. Give them in [late.days].",
)
_GRANTED = Text(
    "Este error conserva el {} % del ejercicio.", "This mistake keeps {} % of the exercise."
)


class Gradebook:
    """Takes students one by one. It writes their feedback at once and keeps only their marks."""

    def __init__(self, assignment: Assignment, students: Sequence[Student], lang: Lang) -> None:
        self.assignment = assignment
        self.lang: Lang = lang
        self.summary = Summary(assignment, lang)
        first = Text("estudiante", "student").of(lang)
        self.rows: list[Row] = [[first, *(c.id for c in assignment.points), "total"]]
        self.totals: dict[Student, Total] = {}
        self.feedback: dict[Student, str] = {}
        """The name of each one's file."""
        self._stems: set[str] = set()
        late = assignment.late
        self._overrides = by_student(students, assignment.overrides, "[overrides]")
        self._days = by_student(students, late.days if late else {}, "[late.days]")
        self._is_timed = any(
            late and (s.timing.is_late is not None or (late.due and s.timing.at)) for s in students
        )
        if late and not self._is_timed and not self._days:
            raise InputError(
                "The assignment has [late], but nothing tells who was late. Give Moodle's "
                "worksheet with --roster, `due` for Gradescope, or students' days in [late.days]."
            )

    def add(self, student: Student, graded: Graded, folder: Path, gradescope: bool) -> None:
        notes = [*(note.of(self.lang) for note in student.notes), *graded.notes]
        marks, override = list(graded.marks), self._overrides.get(student)
        for place, c in enumerate(self.assignment.points):
            if isinstance(override, dict) and c in override:
                marks[place] = marks[place]._replace(share=override[c])
                notes.append(
                    _BY_HAND.format(c.id, f"{shortest(100 * override[c])} %").of(self.lang)
                )
            elif (share := marks[place].share) and share < 1:
                granted = _GRANTED.format(shortest(100 * share)).of(self.lang)
                marks[place] = marks[place]._replace(feedback=f"{marks[place].feedback}{granted}\n")
        scale, earned = self.assignment.scale, None
        if isinstance(override, Fraction):
            total = shortest(override)
            notes.append(_BY_HAND.format("total", total).of(self.lang))
        else:
            earned = self._earned(student, marks, notes)
            total = None if earned is None else scale.mark(earned)
        cells = [None if m.share is None else int(rounded(100 * m.share, 0)) for m in marks]
        self.rows.append([student.name, *cells, total])
        if total is not None:
            each = zip(self.assignment.points, cells, strict=True)
            comment = " · ".join(f"{c.id}: {'?' if n is None else n} %" for c, n in each)
            # A whole percentage is nobody's mark: 2 points of 3 must not go back as 2.01.
            exact = 100 * earned if earned and scale == Scale() else None
            self.totals[student] = Total(total, comment, exact)
        self.summary.add(student, graded, notes, total is not None)

        stem = file_stem(student.name)
        while stem.casefold() in self._stems:
            stem += "~"
        self._stems.add(stem.casefold())
        self.feedback[student] = f"{stem}.txt"
        # The student's own notes name other people's work, so they are for the instructor alone.
        told = notes[len(student.notes) :]
        head = f"{student.name}: {'?' if total is None else total}"
        parts = [as_text(map(Line, [f"{head}/{shortest(scale.high)}", *told]))]
        parts += [mark.feedback for mark in marks]
        if graded.unused:
            title = Text("Archivos no calificados", "Files not graded").of(self.lang)
            parts.append(as_text(map(Line, [title, *(f"  {line}" for line in graded.unused)])))
        write_text(folder / f"{stem}.txt", "\n".join(parts))
        if gradescope and total is not None:
            write_text(folder / stem / "results.json", self._results(marks, total, told))

    def _earned(self, student: Student, marks: Sequence[Mark], notes: list[str]) -> Fraction | None:
        """The share of the points, less the penalty."""
        points, late = self.assignment.points.values(), self.assignment.late
        pairs = [(weight, mark.share) for weight, mark in zip(points, marks, strict=True) if weight]
        if any(share is None for _, share in pairs):
            return None
        share = sum(weight * (share or 0) for weight, share in pairs) / Fraction(sum(points))
        if late and share:
            days = late.days_late(student.timing) if self._is_timed else 0
            if (days := self._days.get(student, days)) is None:
                notes.append(_HOW_LATE.of(self.lang))
                return None
            if lost := late.lost(days):
                shown = days if late.per_day or student in self._days else "≥ 1"
                notes.append(_LATE.format(shown, shortest(100 * lost)).of(self.lang))
                share *= 1 - lost
        elif student.timing.is_late and share:
            notes.append(_UNPENALISED.of(self.lang))
        return share

    def _results(self, marks: Sequence[Mark], total: Decimal, notes: Sequence[str]) -> str:
        """Gradescope's results.json. Its score is the points earned, or the mark on a scale."""
        tests = [
            {
                "name": f"{c.id} {c.title(self.lang)}",
                "score": float(points * (mark.share or 0)),
                "max_score": float(points),
                "status": "passed" if mark.share == 1 else "failed",
                "output": mark.feedback,
                "output_format": "text",
            }
            for (c, points), mark in zip(self.assignment.points.items(), marks, strict=True)
        ]
        score = float(total) if self.assignment.title else sum(test["score"] for test in tests)
        output = as_text(map(Line, notes))
        return json.dumps(
            {"score": score, "output": output, "output_format": "text", "tests": tests}, indent=1
        )
