"""Accounting for every file of a submission: it was graded, or there is a reason why not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from compmath.course.catalog import CourseClass
from compmath.language import Lang, Text
from compmath.practice.answers import Version, find_versions
from compmath.practice.documents import is_page, is_python, may_hold_code
from compmath.practice.marking.students import squashed
from compmath.practice.names import is_named_for, named_in, signature
from compmath.practice.script import Script
from compmath.practice.submissions import Submission

_DOCUMENT = re.compile(
    r"\.(pdf|docx?|odt|rtf|pages|png|jpe?g|heic|url|webloc|lnk|gdoc|(py|ipynb)(~|\.\w+))$", re.I
)
_NOT_CODE = Text("no es código", "not code")
_STARTER = Text("sin empezar", "not begun")
_OTHER_VERSION = Text("se calificó otra versión", "another version was graded")
_NOT_SET = Text("responde a un ejercicio que no se pidió", "answers an exercise that was not set")
_NO_FUNCTION = Text("no define ninguna función pedida", "defines none of the functions set")


@dataclass
class Inventory:
    work: Submission
    course: Sequence[CourseClass]
    versions: dict[CourseClass, list[Version]]
    used: set[str] = field(default_factory=set)
    hiding: dict[str, list[str]] = field(default_factory=dict)
    """For each file that a person must look at, the classes that wait on it."""

    def unread(self) -> list[tuple[str, Text]]:
        return list(self.work.unread.items())[:20]

    def unread_for(self, c: CourseClass) -> str | None:
        """A file that could not be read and may hold an answer to `c`."""
        for name in self.work.unread:
            others = named_in(name.rpartition("/")[2], self.course) if is_python(name) else []
            # A damaged 313_rnn.py says nothing of 321, unless 313 is answered elsewhere.
            is_elsewhere = set(others) <= self.versions.keys() and c not in self.versions
            is_prose = may_hold_code(name) and not is_python(name) and c in self.versions
            if not is_prose and (not others or c in others or is_elsewhere):
                return name
        return None

    def may_hide(self, c: CourseClass) -> str | None:
        """A file in which a person might find the answer that the grader does not."""
        scripts = {script.name: script for script in self.work.scripts()}
        is_untouched = self.has_starter(c)  # and then the files beside it came with it
        for name in (name for name in self.work.files if name not in self.work.unread):
            script = scripts.get(name)
            is_link = script and not is_python(name) and "://" in script.text
            is_other = not script and (_DOCUMENT.search(name) or not is_untouched)
            is_opaque = is_other or is_link or (script and is_page(name))
            if is_opaque and (not self.versions or is_named_for(name, c)):
                return name
            if script and self._has_it_misnamed(script, c):
                return name
        if saved := self._checkpointed.get(c):
            return saved[0].script.name.removeprefix("/")
        # An untouched starter shows that the exercise was not done. With none, nothing does.
        return self.unread_for(c) or (None if is_untouched else self.document())

    def document(self) -> str | None:
        """A PDF, a photo or the like whose name does not say which exercise it is about."""
        documents = filter(_DOCUMENT.search, self.work.files)
        names = {name: name.rpartition("/")[2] for name in documents}
        general = (n for n in names if not any(is_named_for(names[n], c) for c in self.course))
        return next(general, None)

    @cached_property
    def _checkpointed(self) -> dict[CourseClass, list[Version]]:
        folders = {f"/{path}": node for path, node in self.work.checkpoints.items()}  # not hidden
        found = find_versions(Submission([folders]).scripts(), self.course)
        return {c: [v for v in versions if v.is_meant] for c, versions in found.items()}

    def _has_it_misnamed(self, script: Script, c: CourseClass) -> bool:
        """Whether it may define the function under another name, or inside something else."""
        if not (sign := signature(c)) or script.name.lower().endswith(".md"):
            return False
        known = {other.name for k in self.course if (other := signature(k))}
        is_named = named_in(script.name, [c]) and script not in self._answering()
        for indent, name, inside in re.findall(r"(?m)^([ \t>]*)def (\w+)\(([^()]*)", script.text):
            parameters = tuple(re.findall(r"(?:^|,)\s*(\w+)", inside))
            if name in known and not (indent and name == sign.name):
                continue
            is_alike = squashed(sign.name) in squashed(name) or (is_named and parameters)
            if is_alike or (len(parameters) > 1 and parameters == sign.parameters):
                return True
        return False

    def _answering(self) -> set[Script]:
        return {version.script for versions in self.versions.values() for version in versions}

    def has_starter(self, c: CourseClass) -> bool:
        return any(_starts(script, c) for script in self.work.scripts())

    def lacking(self, c: CourseClass) -> str | None:
        """A file that is named for the exercise, answers no other, and has not its function."""
        for script in (s for s in self.work.scripts() if s not in self._answering()):
            if is_python(script.name) and named_in(script.name, [c]) and not _starts(script, c):
                return script.name
        return None

    def unused(self, graded: Sequence[CourseClass], lang: Lang) -> Iterator[str]:
        """A line for each reason, with its files."""
        answers: dict[str, set[CourseClass]] = {}
        for c, versions in self.versions.items():
            for version in versions:
                answers.setdefault(version.script.name, set()).add(c)
        scripts = {script.name: script for script in self.work.scripts()}
        reasons: dict[Text, list[str]] = {}
        for name in sorted({*self.work.files, *self.work.unread} - self.used):
            if name in self.work.unread:
                why = self.work.unread[name]
            elif name in answers:
                why = _OTHER_VERSION if answers[name] & set(graded) else _NOT_SET
            elif name in scripts:
                is_starter = any(_starts(scripts[name], c) for c in self.course)
                why = _STARTER if is_starter else _NO_FUNCTION
            else:
                why = _NOT_CODE
            reasons.setdefault(why, []).append(name)
        for why, names in reasons.items():
            more = f" (+{len(names) - 200})" * (len(names) > 200)
            yield f"{why.of(lang)}: {', '.join(names[:200])}{more}"


def _starts(script: Script, c: CourseClass) -> bool:
    sign = signature(c)
    return bool(sign) and any(s.is_starter for s in script.binding(sign.name))
