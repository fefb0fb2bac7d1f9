"""Placing each piece of work with the person on the roster who wrote it."""

from collections.abc import Callable, Iterable, Sequence

from compmath.errors import InputError
from compmath.language import Text
from compmath.practice.marking.roster import Roster
from compmath.practice.marking.students import Student, squashed, with_distinct_names, words
from compmath.practice.submissions import Submission

_NOT_LISTED = Text("No está en la lista.", "Not on the roster.")
_IN_DOUBT = Text(
    "No hay entrega a su nombre, pero puede ser suya: {}.",
    "Nothing is handed in under this name, but this may be theirs: {}.",
)
_NOT_DOWNLOADED = Text(
    "Según la hoja entregó, pero no está en la descarga.",
    "The worksheet says that they handed in, but the download lacks it.",
)


def enrol(roster: Roster, handed: list[Student], unsigned: Sequence[str] = ()) -> list[Student]:
    """Everyone listed, with their work; and whoever handed in without being listed.

    `unsigned` are the files that hold answers and bear nobody's name.
    """
    people, left = list(roster.people.values()), list(handed)
    for keys_of_work, keys_of_person in _WAYS_TO_MATCH:
        index: dict[object, list[Student]] = {}
        for person in people:
            for key in set(keys_of_person(person)):
                index.setdefault(key, []).append(person)
        left = [work for work in left if not _place(work, keys_of_work(work), index)]
    parts = {p: (set(words(p.name)), [*map(squashed, p.aliases)]) for p in people}
    left = [work for work in left if not _place_by_part(work, parts)]
    if len(left) == len(handed):
        raise InputError(
            f"None of the submissions ({handed[0].name}, …) is by anyone in {roster.path} "
            f"({people[0].name}, …). Is it this group's?"
        )
    for work in left:
        work.notes.append(_NOT_LISTED)
    absent = [person for person in people if not person.work]
    unclaimed = [w for w in left if (files := Submission(w.work)).files or files.unread]
    for person in absent:
        if unsure := [*(work.name for work in unclaimed if _may_be(work, person)), *unsigned]:
            person.notes.append(_IN_DOUBT.format("; ".join(unsure[:5])))
        elif person.is_expected:
            person.notes.append(_NOT_DOWNLOADED)
        person.in_doubt = bool(unsure) or person.is_expected
    return with_distinct_names([*people, *left])


def _spellings(person: Student) -> Iterable[object]:
    """A name in any order, and run together from any of its words on, as Canvas writes it."""
    for name in (person.name, *person.aliases, *(a.partition("@")[0] for a in person.aliases)):
        parts = words(name)
        yield tuple(sorted(parts))
        yield from ("".join(parts[n:] + parts[:n]) for n in range(len(parts)))


Keys = Callable[[Student], Iterable[object]]
_WAYS_TO_MATCH: list[tuple[Keys, Keys]] = [  # what to look up of the work, and of each person
    (
        lambda work: [(work.platform, work.id.lower())] * bool(work.id),
        lambda person: [(person.platform, person.id.lower())],
    ),
    (lambda work: map(squashed, work.aliases), lambda person: map(squashed, person.aliases)),
    (lambda work: [tuple(sorted(words(work.name))), squashed(work.name)], _spellings),
    (lambda work: [("team", squashed(work.name))], lambda p: [("team", squashed(p.team))]),
]


def _place(work: Student, keys: Iterable[object], index: dict[object, list[Student]]) -> bool:
    for key in filter(None, keys):
        found = index.get(key, [])
        is_team = isinstance(key, tuple) and key[0] == "team" and bool(key[1])
        found = found if is_team else [person for person in found if _may_be(work, person)]
        if len(found) == 1 or (found and is_team):
            for person in found:
                _hand_over(work, person, f"team {work.name}" if is_team else work.team)
            return True
    return False


def _place_by_part(work: Student, parts: dict[Student, tuple[set[str], list[str]]]) -> bool:
    """`Perez_Ana_tarea1` is Ana Pérez Soto's, if it fits nobody else's words or ids."""
    own, whole = set(words(work.name)), squashed(work.name)
    found = []
    for person, (name, ids) in parts.items():
        fits = (own and own <= name) or (len(name) > 1 and name <= own)
        if (fits or any(len(i) > 5 and i in whole for i in ids)) and _may_be(work, person):
            found.append(person)
    if len(found) != 1 or found[0].work:
        return False
    _hand_over(work, found[0], work.team)
    found[0].notes.append(Text(f"Se le asigna {work.name}.", f"Taken to be {work.name}."))
    return True


def _may_be(work: Student, person: Student) -> bool:
    if work.platform != person.platform or not work.id or not person.id:
        return True
    if work.platform == "moodle" and person.team and squashed(work.name) != squashed(person.name):
        return bool(set(words(work.name)) & set(words(person.name)))  # not a group's own number
    return work.id.lower() == person.id.lower()


def _hand_over(work: Student, person: Student, team: str) -> None:
    person.work += work.work
    person.aliases |= {work.name, *work.aliases}
    person.team = team
    person.feedback_name = person.feedback_name or work.feedback_name
    person.timing = work.timing if any(x is not None for x in work.timing) else person.timing
