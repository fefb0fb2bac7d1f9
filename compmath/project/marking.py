"""The project in `grade`: its stages in an assignment, and their marks in what was handed in."""

import re
from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from posixpath import split
from typing import NamedTuple

from compmath.errors import InputError
from compmath.language import Lang, Text
from compmath.practice.archives import File, bytes_of
from compmath.practice.documents import COPY_MARK
from compmath.practice.lines import Line, as_text
from compmath.practice.runner import Runner
from compmath.practice.submissions import Submission
from compmath.project import STATE, sources
from compmath.project.folder import State, read_library, taken_in
from compmath.project.guidance import GUIDE
from compmath.project.judge import Judge
from compmath.project.report import cause, verdict_lines
from compmath.project.stage import STAGES, Stage

TAKEN = Text("Tomada de la referencia.", "Taken from the reference.")
_SEVERAL = Text(
    "Hay varios proyectos. Se calificó el de {}.", "There are several projects. {} was graded."
)
_BACKUP = re.compile(rf"({'|'.join(s.name for s in STAGES)})\.backup\.\d+\.py")  # left by `take`
_CAUSES = {"no-file": "missing"}


class Marked(NamedTuple):
    marks: dict[Stage, tuple[Fraction | None, str, str]]
    """Each stage's share, cause and feedback. It is empty if there is no project."""
    notes: list[Text]
    used: Collection[str] = ()


def is_project(names: Iterable[str]) -> bool:
    """Whether a folder with these entries is one person's project."""
    plain = {COPY_MARK.sub("", name).lower() for name in names}
    return STATE in plain or {STAGES[0].file, STAGES[1].file} <= plain


def _folders(work: Submission) -> dict[str, dict[str, str]]:
    """For each folder, the shallowest first, its files' paths by their plain names."""
    folders: dict[str, dict[str, str]] = {}
    for path in work.files:
        folder, name = split(path)
        names, plain = folders.setdefault(folder, {}), COPY_MARK.sub("", name)
        names[plain] = path if name == plain else names.get(plain, path)
    return folders


def project_paths(work: Submission) -> set[str]:
    """The stages' files in each project that `work` holds."""
    projects = filter(is_project, _folders(work).values())
    return {names[s.file] for names in projects for s in STAGES if s.file in names}


def begun(work: Submission, paths: Iterable[str]) -> set[Stage]:
    """The stages that have, among `paths`, a file that is not their starter."""
    found = {(COPY_MARK.sub("", split(path)[1]).lower(), path) for path in paths}
    return {s for s in STAGES for n, p in found if n == s.file and _is_begun(s, work.files[p])}


def _is_begun(stage: Stage, file: File) -> bool:
    words = (bytes_of(file, 1_000_000) or b"").decode("utf-8-sig", "replace").split()
    return words != sources.starter(stage.name).split()


def mark(
    work: Submission, stages: Sequence[Stage], runner: Runner, seed: int, lang: Lang
) -> Marked:
    """The verdicts of `project check`, on its cases and on those that `seed` draws."""
    folders = _folders(work)
    progress = {folder: len(begun(work, names.values())) for folder, names in folders.items()}
    candidates = [folder for folder in folders if progress[folder] or is_project(folders[folder])]
    if not candidates:
        return Marked({}, [])
    paths = folders[best := max(candidates, key=progress.__getitem__)]
    notes = [_SEVERAL.format(f"{best or '.'}/")] * (sum(map(bool, progress.values())) > 1)
    files = {name: work.files[path] for name, path in paths.items()}
    try:
        library = read_library(files)
        state = State()
        if STATE in files:
            state = State.parse(bytes_of(files[STATE], 100_000) or b"", STATE)
    except InputError as error:  # a person must look at it
        unknown = (None, "unknown", as_text([Line(f"? {error}")]))
        return Marked(dict.fromkeys(stages, unknown), [Text(str(error), str(error))])
    judge = Judge(library, runner, taken_in(library, state), list(dict.fromkeys([0, seed])))
    marks: dict[Stage, tuple[Fraction | None, str, str]] = {}
    for verdict in judge.all(stages):
        why = "taken" if verdict.taken else _CAUSES.get(cause(verdict), cause(verdict))
        lines = [*verdict_lines(verdict, lang)]
        lines += [Line(TAKEN.of(lang))] * (verdict.taken and not verdict.passed)
        share = None if why == "missing" and work.unread else Fraction(not why)
        marks[verdict.stage] = (share, "unknown" if share is None else why, as_text(lines))
    ours = {STATE, *GUIDE, *(f"{name}.py" for name in library)}
    used = [path for name, path in paths.items() if name in ours or _BACKUP.fullmatch(name)]
    return Marked(marks, notes, used)
