"""What goes on paper: a sheet of problems for each student, and the key to them all."""

from collections.abc import Iterator, Sequence
from hashlib import sha256
from typing import Literal, NamedTuple

from compmath import __version__
from compmath.course.catalog import CourseClass
from compmath.course.problems import Question, questions
from compmath.lab.problems import written
from compmath.language import Text, spoken
from compmath.practice.quiz import lettered, replay, wanted
from compmath.practice.variants import spread_seeds

_NAME = Text("Nombre: {}", "Name: {}")
_VARIANT = Text("Variante {}", "Variant {}")
_KEY = Text("Soluciones: {}", "Key: {}")
_HOW = Text(
    "Escribe tus cálculos, y cada resultado en su casilla con tres cifras significativas. "
    "Los recuentos, exactos.",
    "Show your working, and write each result in its box to three significant figures. "
    "Counts must be exact.",
)
_KEEP = Text(
    "No repartas este archivo. Salvo en los recuentos, admite un error del 2 % o el que venga "
    "de redondear a tres cifras. Para hacer otra vez las mismas hojas, con compmath {}:",
    "Do not hand out this file. Except in counts, allow an error of 2 % or one that comes from "
    "rounding to three figures. To make the same sheets again, with compmath {}:",
)
_LETTERS = "BCDFGHJKLMNPRSTVWXZ"  # no vowels, so no words


class Block(NamedTuple):
    kind: Literal["class", "problem", "text", "box", "answer", "note", "command"]
    text: str
    lines: int = 0
    """Of a box: how many lines of handwriting to leave room for."""


class Page(NamedTuple):
    """Starts on new paper. The three texts head each side, and a group stays on one."""

    title: str
    name: str
    code: str
    groups: list[list[Block]]


class Variant(NamedTuple):
    name: str
    code: str
    seeds: dict[CourseClass, int]


def variants(classes: Sequence[CourseClass], names: Sequence[str], seed: int) -> list[Variant]:
    """A code's letters tell this run's sheets from another's, and are too few to hold a seed."""
    spreads, found = {c: spread_seeds(c, seed) for c in classes}, []
    for number, name in enumerate(names, start=1):
        seeds = {course_class: next(spread) for course_class, spread in spreads.items()}
        digest = sha256(repr(list(seeds.values())).encode()).digest()
        letters = "".join(_LETTERS[byte % len(_LETTERS)] for byte in digest[:2])
        found.append(Variant(name, f"{number:02}-{letters}", seeds))
    return found


def sheet(title: str, variant: Variant) -> Page:
    name = _NAME.format(variant.name or "_" * 44)
    groups = [[Block("note", str(_HOW))], *_groups(variant, solved=False)]
    return Page(title, str(name), str(_VARIANT.format(variant.code)), groups)


def key(title: str, drawn: Sequence[Variant], command: str) -> list[Page]:
    pages = [
        Page(str(_KEY.format(title)), v.name, str(_VARIANT.format(v.code)), list(_groups(v, True)))
        for v in drawn
    ]
    how = [Block("note", str(_KEEP.format(__version__))), Block("command", command)]
    pages[0].groups.insert(0, how)
    return pages


def _groups(variant: Variant, solved: bool) -> Iterator[list[Block]]:
    """A group for each step. Headings and the statement go with the step that follows them."""
    number = 0
    for course_class, seed in variant.seeds.items():
        before = [Block("class", f"{course_class.id}. {course_class.title(spoken())}")]
        before += [Block("command", replay(course_class, seed, {}))] * solved
        for question in questions(course_class, seed, spoken(), unsolved=not solved):
            number += 1
            before += [Block("problem", f"{number}. {question.title}")]
            before += [Block("text", question.statement)]
            for index in range(len(question.steps)):
                yield [*before, *_step(question, index, solved)]
                before = []


def _step(question: Question, index: int, solved: bool) -> list[Block]:
    step, ask = question.steps[index], Block("text", lettered(question, index))
    if solved:
        return [ask, Block("answer", f"→ {written(step.answer)}"), Block("note", step.working)]
    lines = min(12, 3 + step.working.count("\n") + step.answer.size // 2)
    return [ask, Block("box", str(wanted(step.answer)), lines)]


def shared_problems(drawn: Sequence[Variant]) -> list[str]:
    """The problems with too few numbers to draw from for each student to have their own."""
    shared = []
    for course_class in drawn[0].seeds:
        each = [questions(course_class, v.seeds[course_class], spoken(), brief=True) for v in drawn]
        for problem in zip(*each, strict=True):
            kinds = len({(q.statement, *(step.ask for step in q.steps)) for q in problem})
            shared += [f"{course_class.id} {problem[0].title} ({kinds})"] * (kinds < len(drawn))
    return shared
