"""One run of `grade`. All that can be refused is refused before any student's code runs."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from compmath.course.catalog import CourseClass
from compmath.errors import InputError, LabError
from compmath.files import write_text
from compmath.language import Lang
from compmath.practice.judge import judge_of
from compmath.practice.lines import as_text
from compmath.practice.marking.assignment import Assignment
from compmath.practice.marking.destination import Destination
from compmath.practice.marking.download import Download
from compmath.practice.marking.enrolment import enrol
from compmath.practice.marking.gradebook import Gradebook
from compmath.practice.marking.grading import Grader
from compmath.practice.marking.roster import read_roster
from compmath.practice.marking.sheets import write_sheet
from compmath.practice.marking.summary import Summary
from compmath.practice.marking.survey import exercises_set
from compmath.practice.marking.uploads import Upload
from compmath.practice.names import with_exercise
from compmath.practice.proof import flaws
from compmath.practice.sandbox import sandbox_command


@dataclass(frozen=True, kw_only=True)
class Batch:
    source: Path
    assignment: Assignment
    """With no points, the exercises are those that the group answered."""
    roster: Path | None
    destination: Destination
    lang: Lang
    seconds: float
    trust: bool
    workers: int | None
    delimiter: str | None
    gradescope: bool

    def run(self) -> tuple[Summary, list[Path]]:
        """Grade everyone and write the results. Gives the summary and what was written."""
        assignment, destination = self.assignment, self.destination
        roster = read_roster(self.roster) if self.roster else None
        skip = [*destination.paths, *filter(None, [self.roster]), *_folders(assignment.course)]
        listed = roster.people.values() if roster else ()
        download = Download(self.source, with_exercise(assignment.course), skip, listed)
        students = download.students()
        students = enrol(roster, students, list(download.unsigned)) if roster else students
        remarks = list(download.remarks)
        if not assignment.points:
            chosen, left_out = exercises_set(students, assignment.course, self.workers)
            remarks += left_out
            assignment.points = dict.fromkeys(chosen, Fraction(1))
        require_sound(assignment.classes, assignment.seed)
        gradebook = Gradebook(assignment, students, self.lang)
        imports = roster and roster.platform in ("moodle", "canvas")
        upload = Upload(roster, assignment) if roster and imports else None
        hidden = [self.source, destination.feedback, *(c.folder for c in assignment.course)]
        sandbox = () if self.trust else sandbox_command(hidden)
        grader = Grader(assignment, sandbox, self.seconds, self.lang)

        written = destination.paths[:3]
        results: Any = grader.grade_all(students, self.workers)
        with destination.drafting() as folder, closing(results):  # which stops the workers
            for graded, student in zip(results, students, strict=True):
                gradebook.add(student, graded, folder, self.gradescope)
            write_sheet(destination.gradebook, gradebook.rows, self.delimiter)
            for stale in destination.uploads:  # it would carry the earlier run's marks
                stale.unlink(missing_ok=True)
            if upload:
                written.append(destination.beside(f"{upload.roster.platform}.csv"))
                upload.write(written[-1], gradebook.totals)
                remarks += upload.notes
            returned = (s for s in gradebook.totals if s.feedback_name)
            if files := {s.feedback_name: folder / gradebook.feedback[s] for s in returned}:
                written.append(destination.beside("feedback.zip"))
                destination.zip_feedback(files)
        summary = gradebook.summary
        summary.remarks = remarks
        summary.notes += [f"{name}: {why.of(self.lang)}." for name, why in download.strays.items()]
        write_text(destination.beside("summary.txt"), as_text(summary.lines()))
        return summary, written


def require_sound(classes: Sequence[CourseClass], seed: int) -> None:
    """A broken exercise stops the run before anyone is marked by it."""
    for c in classes:
        c.title()
        if c.is_handout:
            raise InputError(f"{c.folder} is the students' copy. Give the class's own folder.")
        for cases in (0, seed):
            judge_of(c, cases)
        if c.is_own and (found := flaws(c, (0, seed), for_marking=True)):
            raise LabError(f"Class {c.id} would give wrong marks. {found[0]}")


def _folders(course: Sequence[CourseClass]) -> set[Path]:
    """Those of the instructor's own classes, which may lie beside the submissions."""
    return {c.folder.parents[c.part is not None] for c in course if c.is_own}
