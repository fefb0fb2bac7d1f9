"""A learner's verdict on a file or a zip. Nothing is recorded."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from compmath.course.catalog import CourseClass
from compmath.errors import InputError, quoted
from compmath.files import read_bytes
from compmath.language import Text
from compmath.practice.answers import Version, best_answer, find_versions, unanswered
from compmath.practice.documents import MAX_NOTEBOOK_BYTES
from compmath.practice.names import named_in, starter_name
from compmath.practice.runner import Runner
from compmath.practice.script import Script
from compmath.practice.submissions import Submission

if TYPE_CHECKING:
    from compmath.practice.judge import Judge, Verdict


def open_file(path: Path) -> tuple[Submission, Script]:
    """A file to check, among the files beside it."""
    work = Submission.of_learner(path.parent)
    if not (script := work.script(path.name, path)):
        read_bytes(path, MAX_NOTEBOOK_BYTES)  # says why in the system's words, if it can
        raise InputError(f"{path}: {work.unread[path.name]}.")
    return work, script


def class_of(file: Path, classes: Sequence[CourseClass]) -> CourseClass:
    """The one exercise that a file answers, by its functions or else by its name."""
    named, defined = named_in(file.name, classes), find_versions([open_file(file)[1]], classes)
    meant = [c for c, versions in defined.items() if any(v.is_meant for v in versions)]
    if len(found := [c for c in meant if c in named] or meant or named) == 1:
        return found[0]
    raise InputError(
        Text(
            f"Indica a qué ejercicio responde {file}: compmath check CLASE --file {quoted(file)}",
            f"Say which exercise {file} answers: compmath check CLASS --file {quoted(file)}",
        )
    )


def check_file(
    course_class: CourseClass, classes: Sequence[CourseClass], path: Path, runner: Runner
) -> "Verdict":
    work, script = open_file(path)
    versions = find_versions([script], classes, course_class).get(course_class, [])
    return best_verdict(course_class, versions, work, script, runner)[0]


def check_zip(
    only: CourseClass | None, classes: Sequence[CourseClass], path: Path, runner: Runner
) -> dict[CourseClass, "Verdict"]:
    """Every exercise that a zip answers, such as the site's export, or `only` that one."""
    work = Submission([path])
    scripts = work.scripts()
    found = find_versions(scripts, classes, only)
    # A file that defines nothing yet is checked too, to tell its author why.
    homes = {c: s for c in classes for s in scripts if Path(s.name).name == starter_name(c)}
    homes |= {c: versions[0].script for c, versions in found.items()}
    if not (chosen := [c for c in classes if c in homes and only in (None, c)]):
        nothing = Text("no hay ninguna respuesta que corregir", "there is no answer to check")
        raise InputError(f"{path}: {work.unread.get('.', nothing)}.")
    return {c: best_verdict(c, found.get(c, []), work, homes[c], runner)[0] for c in chosen}


def judge(course_class: CourseClass) -> "Judge":
    from compmath.practice.judge import judge_of  # loads NumPy, which `progress` may never need

    return judge_of(course_class)


def best_verdict(
    c: CourseClass,
    versions: Sequence[Version],
    work: Submission,
    own: Script,
    runner: Runner,
    *,
    tutor: bool = True,
) -> tuple["Verdict", Script]:
    """That of the best version, and its file. With none, that of the exercise's `own` file."""
    if answer := best_answer(versions, work, lambda program: judge(c).check(program, runner)):
        if tutor and answer.verdict.state == "failing":
            from compmath.practice.tutor.consulting import tutored_answer

            return tutored_answer(judge(c), answer, runner), answer.version.script
        return answer.verdict, answer.version.script
    return judge(c).check(unanswered(own, judge(c).exercise.name, work), runner), own
