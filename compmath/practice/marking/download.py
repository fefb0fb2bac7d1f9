"""Telling who handed in what, from a folder or from a platform's zip."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from compmath.course.catalog import CourseClass
from compmath.errors import InputError
from compmath.language import Text, fold
from compmath.practice.answers import find_versions
from compmath.practice.archives import (
    MAX_DOWNLOAD_BYTES,
    Member,
    Node,
    UnreadableError,
    children,
    forget_zips,
    is_clutter,
    is_folder,
    is_zip,
)
from compmath.practice.documents import is_python
from compmath.practice.marking.assignment import Item
from compmath.practice.marking.file_names import ONE_PERSON, SECTION, WHOLE_GROUP, personal
from compmath.practice.marking.platforms import READERS, Entries
from compmath.practice.marking.students import Student, with_distinct_names, words
from compmath.practice.names import signature
from compmath.practice.submissions import OTHER_ARCHIVES, Submission
from compmath.project.marking import begun, is_project, project_paths

MAX_WRAPPERS = 6
CERTAIN = 8  # so many people in a folder make it a group, whatever lies beside it
_NOBODYS = Text("no es la entrega de nadie", "is nobody's submission")
_AMBIGUOUS = (
    "{0}: {1} has no folder beside it, and holds {2}. Is it a group or one student? For a group, "
    "rename it to 'submissions', or add --roster. For one student, rename it to 'student'."
)
_AS_GROUP = Text(
    "Se toma {} por un grupo. Si es un solo estudiante, cámbiale el nombre a 'student'.",
    "{} is taken for a group. If it is one student, rename it to 'student'.",
)


class Group(NamedTuple):
    entries: Entries
    size: int
    """How many people it seems to hold, or `CERTAIN`."""


@dataclass
class Download:
    """`skip` are the grader's own files, which may lie among the submissions."""

    source: Path
    classes: Sequence[CourseClass]
    skip: Sequence[Path] = ()
    listed: Collection[Student] = ()
    """The roster's people, if there is one."""
    remarks: set[Text] = field(default_factory=set)
    strays: dict[str, Text] = field(default_factory=dict)
    """The files that belong to no student, and why."""
    unsigned: dict[str, list[Item]] = field(default_factory=dict)
    """Those of them that hold answers, and to what."""

    def students(self) -> list[Student]:
        forget_zips()
        self.skip = [path.resolve() for path in self.skip]
        if not self.source.exists():
            raise InputError(f"There is no folder or zip {self.source}.")
        if not self.source.is_dir() and not is_zip(self.source.name, self.source):
            raise InputError(f"{self.source} is neither a folder nor a zip.")
        try:
            found = self._within(self.source.resolve().name, self._entries(self.source, True), 0)
        except UnreadableError as error:
            raise InputError(f"Cannot read {self.source}: {error.why.en}.") from None
        if not found and self._answered(self.source):  # one person's own folder
            answered = [c for classes in self.unsigned.values() for c in classes]
            if len(set(answered)) < len(answered):
                raise InputError(
                    f"{self.source}: several files answer the same exercise and bear nobody's name "
                    f"({', '.join(list(self.unsigned)[:3])}). Put each student's in a folder."
                )
            found = [Student(self.source.resolve().stem, [self.source])]
            self.strays, self.unsigned = {}, {}
        if not found:
            raise InputError(
                f"{self.source} holds no submissions. It needs a platform's download, or a "
                "folder, zip or file per student."
            )
        forget_zips()  # each worker reads the index for itself
        return with_distinct_names(_merged(found))

    def _entries(self, node: Node, is_download: bool) -> Entries:
        found = children(node, MAX_DOWNLOAD_BYTES if is_download else None)
        earlier = {name.removesuffix("-summary.txt") for name in found if "-summary." in name}
        ours = {f"{stem}-feedback{end}" for stem in earlier for end in ("", ".zip")}
        ours |= {f"{stem}-summary.txt" for stem in earlier}
        ours |= {p.name for p in self.skip if isinstance(node, Path) and p.parent == node.resolve()}
        return {name: n for name, n in found.items() if not is_clutter(name) and name not in ours}

    def _within(self, path: str, entries: Entries, depth: int) -> list[Student]:
        """The students in a folder or zip that holds several."""
        if is_project(entries):
            return []
        students = [student for read in READERS for student in read(path, entries)]
        boxes = {n: node for n, node in entries.items() if is_folder(node) or is_zip(n, node)}
        loose = {n: self._owner(n, node) for n, node in entries.items() if n not in boxes}
        stems = {name.removesuffix(".zip") for name in boxes}
        alone = len(stems) == 1 and not students and not any(loose.values())
        groups = {n: self._group(f"{path}/{n}", node, alone, depth) for n, node in boxes.items()}
        # Among single students, a folder that only looks like a small group is a student too.
        sizes = [group.size for group in groups.values() if group]
        are_sections = 2 * len(sizes) > len(boxes) and (alone or max(sizes) > 2)
        for name, node in boxes.items():
            if (group := groups[name]) and (group.size >= CERTAIN or are_sections):
                students += self._within(f"{path}/{name}", group.entries, depth + 1)
            elif is_folder(node):
                students.append(Student(name, [node]))
            else:
                students.append(Student(name[:-4], [{name: node}]))
        known = {words(student.name): student.name for student in students}
        known = {words(owner): owner for owner in loose.values()} | known
        for name, owner in loose.items():
            if owner:
                students.append(Student(known[words(owner)], [{name: entries[name]}]))
            else:
                self.strays[f"{path}/{name}".partition("/")[2]] = _NOBODYS
                if answered := self._answered({name: entries[name]}):
                    self.unsigned[name] = answered
        for student in (s for s in students if not s.platform and not s.folder):
            student.folder = "/".join(dict.fromkeys(path.replace(".zip", "").split("/")))
        return students

    def _group(
        self, path: str, node: Node, alone: bool, depth: int, owner: str = ""
    ) -> Group | None:
        """What a folder or zip holds, if that is several students' work and not one's.

        `owner` is the folder around it, if any, that may be named after a person.
        """
        title = path.rpartition("/")[2].removesuffix(".zip")
        if depth >= MAX_WRAPPERS or ONE_PERSON.fullmatch(fold(title)):
            return None
        try:
            # A large zip inside a zip is opened only if it may be the download itself.
            entries = self._entries(node, alone or not isinstance(node, Member))
        except UnreadableError as error:
            if alone and not is_folder(node):
                raise InputError(f"Cannot read {path}: {error.why.en}.") from None
            return None
        if is_project(entries):
            return None
        handed = [student for read in READERS for student in read(path, dict(entries))]
        # One student's ej_1_321_a.py and ej_2_313_b.py look like Canvas's, but have one name.
        is_section = not owner and bool(SECTION.match(fold(title)))
        is_nobodys = alone and bool(WHOLE_GROUP.match(fold(title)) or not self._personal(title))
        is_general = is_section or is_nobodys
        owner = owner or ("" if is_general else title)
        names = {s.name for s in handed if self._personal(s.name)}
        if any(s.platform != "canvas" for s in handed) or len(names) > (not is_general):
            return Group(entries, CERTAIN)
        boxes = {n: child for n, child in entries.items() if is_folder(child) or is_zip(n, child)}
        code = [n for n in entries if n not in boxes and is_python(n)]
        if len(boxes) == 1 and not code:
            ((name, child),) = boxes.items()
            if inner := self._group(f"{path}/{name}", child, alone, depth + 1, owner):
                return Group(entries, inner.size)
        # Several people answer the same exercise; one person's folders differ by work or version.
        people = {self._personal(n.removesuffix(".zip")): {n: boxes[n]} for n in boxes}
        if is_general or (alone and len(code) > 5):
            people |= {self._personal(n.rpartition(".")[0]): {n: entries[n]} for n in code}
        people.pop("", None)
        if not owner and not code and any(map(self._answered, people.values())):
            return Group(entries, CERTAIN)  # its name is nobody's, and theirs are
        least = 2 if is_general or not code else 3
        if alone and owner and len(people) < CERTAIN:
            return Group(entries, len(people)) if self._holds_several(owner, people) else None
        if len({words(name)[0] for name in people}) < least and len(people) < 2 * least:
            return None
        counts = Counter[Item]()
        for work in people.values():
            counts.update(self._answered(work))
            if max(counts.values(), default=0) >= least:
                return Group(entries, len(people))
        return None

    def _holds_several(self, folder: str, people: dict[str, Entries]) -> bool:
        """For a folder that is alone. `ana/{bien,mal}` and `mat1/{ana,luis}` have one shape."""
        answers = {name: found for name, work in people.items() if (found := self._answered(work))}
        most = max(Counter(c for found in answers.values() for c in found).values(), default=0)
        folders = [name for name in answers if not any(map(is_python, people[name]))]
        enrolled = sum(map(self._is_listed, people))  # some may have handed in no code
        if max(most, len(folders), enrolled) < 2 or self._is_listed(folder):
            return False
        is_source = folder == self.source.resolve().name.removesuffix(".zip")  # zipped whole
        if not is_source and enrolled < 2 and not any(map(self._is_listed, answers)):
            if most < 3:
                raise InputError(_AMBIGUOUS.format(self.source, folder, ", ".join(answers)))
            self.remarks.add(_AS_GROUP.format(folder))
        return True

    def _is_listed(self, name: str) -> bool:
        known = (known for person in self.listed for known in (person.name, *person.aliases))
        return any(set(words(self._personal(name) or name)) <= set(words(k)) for k in known)

    def _owner(self, name: str, file: Node) -> str:
        """Whose a loose file is, from its name: `ana_321.py` is ana's, and `321.py` nobody's."""
        work = Submission([{name: file}])
        functions = {sign.name for c in self.classes if (sign := signature(c))}
        is_work = any(script.binding(f) for script in work.scripts() for f in functions)
        if not is_work and not (work.unread and (is_python(name) or OTHER_ARCHIVES.search(name))):
            return ""
        return self._personal(re.sub(r"(?i)(\.(py|ipynb|tar))?\.\w+$", "", name))

    def _personal(self, name: str) -> str:
        return personal(name, self.classes)

    def _answered(self, node: Node) -> list[Item]:
        work = Submission([node])
        return [*find_versions(work.scripts(), self.classes), *begun(work, project_paths(work))]


def _merged(found: list[Student]) -> list[Student]:
    """One for each person, whose work may be in a zip, its unzipped copy and a loose file."""
    merged: dict[tuple[str, ...], Student] = {}
    for student in found:
        first = merged.setdefault((student.folder, student.id, student.name), student)
        if first is not student:
            first.work += student.work
            first.feedback_name = first.feedback_name or student.feedback_name
            first.timing = student.timing if student.timing.is_late else first.timing
    # A folder added by hand to a platform's download, for someone who also has work there.
    counts = Counter(s.name for s in merged.values() if s.platform)
    enrolled = {s.name: s for s in merged.values() if s.platform and counts[s.name] == 1}
    for key, extra in list(merged.items()):
        if not extra.platform and extra.name in enrolled:
            enrolled[extra.name].work += merged.pop(key).work
    return list(merged.values())
