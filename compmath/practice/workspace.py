"""A learner's folder: one file per exercise, and the progress that those files have earned."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING, Self

from compmath.course.catalog import CourseClass
from compmath.errors import InputError, LabError, quoted
from compmath.files import write_text
from compmath.language import Lang, Text
from compmath.practice.answers import Version, find_versions
from compmath.practice.checking import best_verdict, judge, open_file
from compmath.practice.documents import is_python
from compmath.practice.keeping import back_up
from compmath.practice.ledger import Entries, Entry, Ledger
from compmath.practice.names import named_in, signature, starter_name, with_exercise
from compmath.practice.runner import Runner
from compmath.practice.script import Script
from compmath.practice.settings import HIDDEN, is_marked, workspace_root
from compmath.practice.submissions import Submission

if TYPE_CHECKING:
    from compmath.practice.judge import Verdict

Tell = Callable[[str], None]


class Workspace:
    """`tell` receives notes for the learner, such as that a damaged file was set aside."""

    def __init__(self, root: Path, classes: Sequence[CourseClass], tell: Tell) -> None:
        self.root, self.classes, self.tell = root, with_exercise(classes), tell
        self.ledger = Ledger(root / HIDDEN, tell)
        self.look_again()

    @classmethod
    def find(cls, start: Path, classes: Sequence[CourseClass], tell: Tell) -> Self | None:
        """The workspace that `start` is, or is inside."""
        if not start.is_dir():
            raise InputError(
                Text(
                    f"No existe la carpeta {start}. Créala con: compmath init {quoted(start)}",
                    f"There is no folder {start}. Create it with: compmath init {quoted(start)}",
                )
            )
        if any((start / starter_name(c, s)).is_file() for c in classes for s in (".py", ".ipynb")):
            return cls(start, classes, tell)
        root = workspace_root(start)
        return cls(root, classes, tell) if is_marked(root) else None

    def look_again(self) -> None:
        """Forget what was read, because the files may have changed."""
        self._work = Submission.of_learner(self.root)
        self._scripts: list[Script] | None = None
        self._files: dict[CourseClass, Path] | None = None
        self._versions: dict[CourseClass, list[Version]] = {}

    def scripts(self) -> list[Script]:
        if self._scripts is None:
            self._scripts = self._work.scripts(dict(self._work.walk(depth=2)))
        return self._scripts

    def versions(self, course_class: CourseClass) -> list[Version]:
        if course_class not in self._versions:
            found = find_versions(self.scripts(), self.classes, course_class)
            self._versions[course_class] = found.get(course_class, [])
        return self._versions[course_class]

    def files(self) -> dict[CourseClass, Path]:
        """Each exercise's own file: the one with its number, or else one with its function."""
        if self._files is None:
            self._files = self._find_files()
        return self._files

    def _find_files(self) -> dict[CourseClass, Path]:
        names = [p.name for p in self.root.glob("[!.]*.*") if is_python(p.name) and p.is_file()]
        found: dict[CourseClass, Path] = {}
        for name in sorted(names, key=lambda name: (".py" not in name.lower(), len(name), name)):
            for c in named_in(name, self.classes)[-1:]:
                if c not in found or name == starter_name(c):
                    found[c] = self.root / name
        if absent := [c for c in self.classes if c not in found]:
            answered = find_versions(self.scripts(), self.classes)
            for c in (c for c in absent if c in answered and answered[c][0].is_meant):
                found[c] = self.root / answered[c][0].script.name
        return {c: found[c] for c in self.classes if c in found}

    def file(self, course_class: CourseClass) -> Path:
        if path := self.files().get(course_class):
            return path
        raise InputError(
            Text(
                f"Falta {self.root / starter_name(course_class)}. Créalo con: compmath init "
                f"{quoted(self.root)} {course_class.id}",
                f"{self.root / starter_name(course_class)} is missing. Write it with: compmath "
                f"init {quoted(self.root)} {course_class.id}",
            )
        )

    def add_missing(
        self, classes: Sequence[CourseClass], lang: Lang, suffix: str = ".py"
    ) -> tuple[list[Path], bool]:
        """Write the starters that are not there. Gives their paths, and whether all went well."""
        present, written, complete = self.files(), [], True
        for c in with_exercise(classes):
            path = self.root / starter_name(c, suffix)
            if path.exists() or (c in present and _suffix(present[c]) == suffix):
                continue
            try:
                write_text(path, _starter(c, lang, suffix))
                written.append(path)
            except LabError as error:
                self.tell(str(error))
                complete = False
        with self.ledger.editing() as entries:  # a new starter has all its hints to come
            entries |= {c.id: Entry() for c in with_exercise(classes) if c not in present}
        self.look_again()
        return written, complete

    def reset(self, course_class: CourseClass, lang: Lang) -> tuple[Path, Path | None]:
        """Put the starter back. Gives the file, and the backup of what it held."""
        path = self.files().get(course_class, self.root / starter_name(course_class))
        if not named_in(path.name, [course_class]):
            raise InputError(
                Text(
                    f"{path} puede contener más trabajo tuyo, así que no se toca. Edítalo a mano.",
                    f"{path} may hold other work too, so it is left alone. Edit it by hand.",
                )
            )
        text, backup = _starter(course_class, lang, _suffix(path)), None
        with self.ledger.editing() as entries:
            if path.exists() and (old := path.read_bytes()) != text.encode():
                backup = back_up(old, self.root / HIDDEN / "backups" / path.name)
            write_text(path, text)
            entries[course_class.id] = Entry()
        self.look_again()
        return path, backup

    def check(self, course_class: CourseClass, runner: Runner, *, tutor: bool = True) -> "Verdict":
        """Judge the learner's answer, in whichever file it is, and record the result."""
        versions = self.versions(course_class)
        if any(version.is_meant for version in versions):
            own = versions[0].script
        else:
            own = open_file(self.file(course_class))[1]
        verdict, script = best_verdict(course_class, versions, self._work, own, runner, tutor=tutor)
        if not verdict.notes and script.name != starter_name(course_class):
            verdict = replace(verdict, notes=[Text(script.name, script.name)])
        with self.ledger.editing() as entries:
            entry = entries.setdefault(course_class.id, Entry())
            entry.state, entry.digest = verdict.state, self._digest(course_class)
        return verdict

    def states(self, only: CourseClass | None = None) -> dict[CourseClass, str]:
        """Each exercise's state, after checking the answers that changed (or `only` one)."""
        if changed := [
            c for c, s in self.recorded().items() if s == "changed" and only in (None, c)
        ]:
            with Runner(fenced=True) as runner:
                for course_class in changed:
                    try:
                        self.check(course_class, runner, tutor=False)
                    except (InputError, LabError) as error:
                        self.tell(str(error))
        return {c: "failing" if s == "changed" else s for c, s in self.recorded().items()}

    def recorded(self) -> dict[CourseClass, str]:
        """Each exercise's state without running anything. "changed" means not checked since."""
        entries = self.ledger.read()
        return {c: self._recorded(c, entries) for c in self.files()}

    def upcoming(self, after: CourseClass) -> CourseClass | None:
        """The next exercise that is not known to pass, going round to the first after the last."""
        entries = self.ledger.read()
        order = sorted(
            self.files().keys() - {after}, key=lambda c: (int(c.id) < int(after.id), int(c.id))
        )
        return next((c for c in order if self._recorded(c, entries) != "passed"), None)

    def current(self) -> CourseClass:
        """The unfinished exercise that was saved last, or else the next one to start."""
        if not (files := self.files()):
            raise InputError(
                Text(
                    f"{self.root} no tiene ejercicios. Ejecuta: compmath init {quoted(self.root)}",
                    f"{self.root} has no exercises. Run: compmath init {quoted(self.root)}",
                )
            )
        states = self.recorded()
        begun = [c for c in files if states[c] != "todo"]
        if not begun:
            return next(iter(files))

        def saved(c: CourseClass) -> tuple[int, bool]:
            paths = [self.root / v.script.name for v in self.versions(c) if not v.is_helper]
            return max(p.stat().st_mtime_ns for p in paths or [files[c]]), states[c] != "passed"

        last = max(begun, key=saved)
        return last if states[last] != "passed" else self.upcoming(last) or last

    def take_hint(self, course_class: CourseClass) -> int:
        """Count one more hint as seen, and give how many that makes."""
        most = len(judge(course_class).exercise.hints)
        with self.ledger.editing() as entries:
            entry = entries.setdefault(course_class.id, Entry())
            entry.hints = min(entry.hints + 1, most)
        return entry.hints

    def _recorded(self, c: CourseClass, entries: Entries) -> str:
        if not self.versions(c) and self._has_starter(c, self.files()[c]):
            return "todo"
        holds = c.id in entries and entries[c.id].digest == self._digest(c)
        return entries[c.id].state if holds else "changed"

    def _has_starter(self, course_class: CourseClass, path: Path) -> bool:
        script = self._work.script(path.relative_to(self.root).as_posix(), path)
        sign = signature(course_class)
        return bool(script and sign and script.binding(sign.name))

    def _digest(self, course_class: CourseClass) -> str:
        """Of the exercise and of all the code that would run for it."""
        programs = (p for v in self.versions(course_class) for p in v.programs(self._work))
        text = repr([(p.source, p.modules, p.data) for p in programs])
        files = [course_class.exercise_file, course_class.folder / "idea.py"]
        exercise = b"".join(file.read_bytes() for file in files if file.is_file())
        return sha256(exercise + text.encode()).hexdigest()


def _suffix(path: Path) -> str:
    return ".ipynb" if ".ipynb" in path.name.lower() else ".py"


def _starter(course_class: CourseClass, lang: Lang, suffix: str) -> str:
    from compmath.practice.starters import notebook, starter_file

    if suffix == ".py":
        return starter_file(course_class, lang)
    return notebook(course_class.title(lang), [course_class], lang)
