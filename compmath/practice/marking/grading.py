"""Grading each student's answers, in a sandbox of their own."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from compmath.course.catalog import CourseClass
from compmath.course.workers import parallel_map
from compmath.language import Lang, Text
from compmath.practice.answers import MAX_VERSIONS, Version, best_answer, find_versions
from compmath.practice.documents import is_page
from compmath.practice.judge import Verdict, judge_of
from compmath.practice.lines import Line, as_text
from compmath.practice.marking.assignment import Assignment, Item
from compmath.practice.marking.inventory import Inventory
from compmath.practice.marking.likeness import Fingerprint, fingerprint
from compmath.practice.marking.students import Student
from compmath.practice.names import with_exercise
from compmath.practice.report import verdict_lines
from compmath.practice.runner import Runner, StartError
from compmath.practice.submissions import Submission
from compmath.project import marking as project

CAUSES = {
    "missing": Text("No entregado.", "Not handed in."),
    "not-written": Text("Sin empezar.", "Not begun."),
    "no-function": Text("El archivo no define la función.", "The file lacks the function."),
    "unknown": Text("Sin calificar: hay que mirarlo.", "Not graded: it needs a look."),
    "forbidden-import": Text(
        "Usa un paquete no permitido, o un archivo que no entregó.",
        "Uses a package that is not allowed, or a file that was not handed in.",
    ),
    "exception": Text("Lanza una excepción.", "Raises an exception."),
    "timeout": Text("Se agota el tiempo.", "Runs out of time."),
    "taken": project.TAKEN,
    "wrong-values": Text("Otros resultados incorrectos.", "Other wrong results."),
}
_NOTHING = Text("No entregó nada.", "Handed in nothing.")
_NOT_GRADED = Text("SIN CALIFICAR: {}", "NOT GRADED: {}")
_NO_ANSWER = Text("Ningún archivo tiene una respuesta.", "No file holds an answer.")
_MAY_BE_IN = Text(
    "{}: sin calificar; la respuesta puede estar en {}.", "{}: not graded; the answer may be in {}."
)
_ABOUT = Text("{}: {}", "{}: {}")
_NOT_READ = Text("{}: sin empezar; no se ha leído {}.", "{}: not begun, and {} has not been read.")
_LACKS = Text("{}: {} no define la función {}.", "{}: {} does not define the function {}.")


class Mark(NamedTuple):
    """One student's result in one exercise."""

    share: Fraction | None
    """Of the exercise's points; None where the grader cannot know."""
    cause: str
    """The id of the diagnosis or of the failure; empty for a pass."""
    feedback: str
    code: Fingerprint | None = None


class Graded(NamedTuple):
    marks: Sequence[Mark]
    """One per class."""
    notes: Sequence[str]
    """What the instructor should look at."""
    unused: Sequence[str] = ()
    """The files that were not graded, by reason."""


@dataclass(frozen=True)
class Grader:
    assignment: Assignment
    sandbox: Sequence[str]
    seconds: float
    lang: Lang

    def grade_all(self, students: Sequence[Student], workers: int | None) -> Iterator[Graded]:
        return parallel_map(
            self.grade, students, died=self.not_graded, label="students", workers=workers
        )

    def grade(self, student: Student) -> Graded:
        items, classes = list(self.assignment.points), self.assignment.classes
        if not student.work:
            marks = [self._no_mark(c, "unknown" if student.in_doubt else "missing") for c in items]
            return Graded(marks, [] if student.in_doubt else [_NOTHING.of(self.lang)])
        try:
            with Runner(self.sandbox, self.seconds) as runner:  # it starts while we read
                work, course = Submission(student.work), with_exercise(self.assignment.course)
                files = Inventory(work, course, find_versions(work.scripts(), course))
                notes: list[Text] = []
                found = {c: self._mark(c, files, runner, notes) for c in classes}
                found = {**found, **self._stages(files, runner, notes)}
                marks = [found[item] for item in items]
        except (StartError, OSError) as error:
            return self.not_graded(student, str(error))
        notes += [_MAY_BE_IN.format(", ".join(ids), name) for name, ids in files.hiding.items()]
        if not files.used and not files.hiding:
            notes.append(_NO_ANSWER)
        idle = [c.id for c in classes if found[c].cause == "not-written"]
        if idle and (document := files.document()):
            notes.append(_NOT_READ.format(", ".join(idle), document))
        notes += [Text("{}: {}.", "{}: {}.").format(name, why) for name, why in files.unread()]
        unused = list(files.unused(classes, self.lang))
        return Graded(marks, [note.of(self.lang) for note in notes], unused)

    def not_graded(self, _: Student, reason: str) -> Graded:
        """The grader's own failure, which must not pass for a student's zero."""
        marks = [self._no_mark(c, "unknown") for c in self.assignment.points]
        return Graded(marks, [_NOT_GRADED.format(reason).of(self.lang)])

    def _mark(self, c: CourseClass, files: Inventory, runner: Runner, notes: list[Text]) -> Mark:
        public, unseen = judge_of(c), judge_of(c, self.assignment.seed)
        answer = best_answer(
            files.versions.get(c, []),
            files.work,
            lambda program: public.check(program, runner, unseen),
            lambda verdict: float(self._share(c, verdict)),
        )
        if not answer:
            return self._unanswered(c, files, notes)
        version, verdict = answer.version, answer.verdict
        files.used |= {version.script.name, *answer.helpers}
        share, cause = self._share(c, verdict), _cause(verdict)
        if answer.rivals > 1:
            notes.append(_ABOUT.format(c.id, verdict.notes[0]))
        is_unsure = answer.rivals > MAX_VERSIONS or _was_retyped(version, verdict)
        if not verdict.passed and (
            hiding := version.script.name if is_unsure else files.unread_for(c)
        ):
            files.hiding.setdefault(hiding, []).append(c.id)
            share, cause = None, "unknown"
        if cause == "forbidden-import":
            notes.append(_ABOUT.format(c.id, CAUSES[cause]))
        lines = [*verdict_lines(c, verdict, self.lang)]
        if answer.rivals == 1:
            lines.insert(1, Line(version.place.of(self.lang)))
        return Mark(share, cause, as_text(lines), fingerprint(version.statements(as_written=True)))

    def _stages(self, files: Inventory, runner: Runner, notes: list[Text]) -> dict[Item, Mark]:
        if not (stages := self.assignment.stages):
            return {}
        marked = project.mark(files.work, stages, runner, self.assignment.seed, self.lang)
        notes += marked.notes
        files.used.update(marked.used)
        if marked.marks:
            return {stage: Mark(*marked.marks[stage]) for stage in stages}
        if hiding := next(iter(files.work.unread), None) or files.document():
            files.hiding.setdefault(hiding, []).extend(stage.id for stage in stages)
        return {stage: self._no_mark(stage, "unknown" if hiding else "missing") for stage in stages}

    def _share(self, c: CourseClass, verdict: Verdict) -> Fraction:
        """All for a right answer; for a wrong one, only what its mistake is granted.

        The share of the cases would reward a function that does nothing, and vary with the seed.
        """
        mistake = verdict.diagnosis.id if verdict.diagnosis else ""
        return Fraction(verdict.passed) or self.assignment.credit.get((c, mistake), Fraction(0))

    def _unanswered(self, c: CourseClass, files: Inventory, notes: list[Text]) -> Mark:
        if hiding := files.may_hide(c):
            files.hiding.setdefault(hiding, []).append(c.id)
            return self._no_mark(c, "unknown")
        if script := files.lacking(c):
            notes.append(_LACKS.format(c.id, script, judge_of(c).exercise.name))
            return self._no_mark(c, "no-function")
        return self._no_mark(c, "not-written" if files.has_starter(c) else "missing")

    def _no_mark(self, c: Item, cause: str) -> Mark:
        sign, share = ("?", None) if cause == "unknown" else ("✗", Fraction(0))
        line = Line(f"{sign} {c.id} {c.title(self.lang)}: {CAUSES[cause].of(self.lang)}")
        return Mark(share, cause, as_text([line]))


def _was_retyped(version: Version, verdict: Verdict) -> bool:
    """Whether a web page or a text box may have spoilt the code, by losing its indentation."""
    failure = verdict.cases[0].outcome.failure
    return is_page(version.script.name) and bool(
        failure and re.match("Syntax|Indentation|Tab", failure.detail)
    )


def _cause(verdict: Verdict) -> str:
    if verdict.diagnosis:
        return verdict.diagnosis.id
    failures = (case.outcome.failure.kind for case in verdict.cases if case.outcome.failure)
    return next(failures, "" if verdict.passed else "wrong-values")
