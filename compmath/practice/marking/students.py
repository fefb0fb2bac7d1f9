"""A student, and telling whether two spellings of a name are the same person."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeVar
from unicodedata import normalize

from compmath.errors import InputError, nearest
from compmath.language import Text, fold
from compmath.practice.archives import Node
from compmath.practice.lines import printable
from compmath.practice.marking.rules import Timing

T = TypeVar("T")


@dataclass(eq=False)
class Student:
    name: str
    work: list[Node] = field(default_factory=list)
    """A folder, or files by name, for each place where the download has something of theirs."""
    platform: str = ""
    id: str = ""
    """The platform's own."""
    aliases: set[str] = field(default_factory=set)
    """What else identifies them: an address, a student number, a user name."""
    timing: Timing = field(default_factory=Timing)
    team: str = ""
    """The same for those who handed in one piece of work together."""
    folder: str = ""
    """Where in the download they were found. Namesakes in two sections are two people."""
    feedback_name: str = ""
    """What the platform wants their feedback file to be called."""
    notes: list[Text] = field(default_factory=list)
    is_expected: bool = False
    """The roster says that they handed in."""
    in_doubt: bool = False
    """They have no work here, and yet there is reason to think that they did some."""


def tidy(name: str) -> str:
    """One line, with accents composed: macOS writes them apart from their letters."""
    return " ".join(printable(normalize("NFC", name)).split()) or "_"


def words(name: str) -> tuple[str, ...]:
    return tuple(re.findall(r"[^\W_]+", fold(name)))


def squashed(name: str) -> str:
    return "".join(words(name))


def with_distinct_names(students: Iterable[Student]) -> list[Student]:
    """In order of name. Namesakes are told apart by their id, or else by a number."""
    students = sorted(students, key=lambda s: (fold(s.name), s.id))
    uses, taken = Counter(tidy(s.name).casefold() for s in students), Counter[str]()
    for student in students:
        student.name = tidy(student.name)
        if uses[student.name.casefold()] > 1 and student.id:
            student.aliases.add(student.name)
            student.name += f" ({student.id})"
        taken[key := student.name.casefold()] += 1
        if taken[key] > 1:
            student.name += f" ({taken[key]})"
    return students


def by_student(students: Sequence[Student], table: Mapping[str, T], where: str) -> dict[Student, T]:
    """A table of the assignment, whose keys are names, ids or addresses."""
    keys: dict[Student, str] = {}
    for key in table:
        if (first := keys.setdefault(_one_named(students, key, where), key)) != key:
            raise InputError(f"{where}: '{first}' and '{key}' are one student. Keep one line.")
    return {student: table[key] for student, key in keys.items()}


def _one_named(students: Sequence[Student], name: str, where: str) -> Student:
    wanted = sorted(words(name))
    found = [s for s in students if s.name == tidy(name)] or [
        s for s in students if wanted in [sorted(words(n)) for n in (s.name, s.id, *s.aliases) if n]
    ]
    if len(found) > 1:
        raise InputError(f"{where}: '{name}' could be {' or '.join(s.name for s in found[:5])}.")
    if not found:
        hint = nearest(name, (s.name for s in students))
        raise InputError(f"{where}: there is no student '{name}'.{hint}")
    return found[0]
