"""The assignment file: which exercises count, for how much, and on what scale."""

import math
import re
import tomllib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from fractions import Fraction
from pathlib import Path
from typing import Any

from compmath.course.catalog import CourseClass, discover
from compmath.course.selection import select
from compmath.errors import InputError, nearest
from compmath.files import read_text
from compmath.language import Lang
from compmath.practice.judge import judge_of
from compmath.practice.marking.rules import Late, Scale
from compmath.project.stage import STAGES, Stage, stage_named

_KEYS = ("title", "lang", "classes", "seed", "points", "scale", "credit", "late", "overrides")

Item = CourseClass | Stage
"""What earns points: a class's exercise, or a stage of the project."""


@dataclass
class Assignment:
    course: Sequence[CourseClass]
    points: dict[Item, Fraction]
    title: str = ""
    lang: Lang = "es"
    seed: int = 1
    scale: Scale = field(default_factory=Scale)
    credit: dict[tuple[CourseClass, str], Fraction] = field(default_factory=dict)
    """The share of an exercise that each named mistake still earns."""
    late: Late | None = None
    overrides: dict[str, Fraction | dict[Item, Fraction]] = field(default_factory=dict)
    """By student: a total on the scale, or shares of some exercises."""

    @property
    def is_private(self) -> bool:
        """Whether it has what students must not read: a seed of its own, or their names."""
        return self.seed != 1 or bool(self.overrides or (self.late and self.late.days))

    @property
    def classes(self) -> list[CourseClass]:
        return [item for item in self.points if isinstance(item, CourseClass)]

    @property
    def stages(self) -> list[Stage]:
        return [stage for stage in STAGES if stage in self.points]


def read_assignment(path: Path, classes: Sequence[Path] | None) -> Assignment:
    text = read_text(path, 1_000_000)
    try:
        return _assignment(tomllib.loads(text), path.parent, classes or [])
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        at = re.search(r"line (\d+)", str(error))
        line = f": {text.split(chr(10))[int(at[1]) - 1].strip()[:80]}" if at else ""
        raise InputError(
            f"{path} is not valid TOML. {error}{line}\n"
            'Write decimals with a point, and texts and students\' names in straight "quotes".'
        ) from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _assignment(facts: dict[str, Any], folder: Path, classes: Sequence[Path]) -> Assignment:
    _table(facts, "the file", _KEYS)
    named = facts.get("classes", [])
    folders = [
        folder / Path(str(p)).expanduser() for p in (named if type(named) is list else [named])
    ]
    course = discover(classes, folders)
    points: dict[Item, Fraction] = {}
    for key, value in _table(facts.get("points", {}), "[points]").items():
        if key.partition("-")[0] in ("project", "proyecto"):
            _add_stages(points, key, value)
            continue
        for course_class in _exercises(course, key, "[points]"):
            if course_class in points:
                raise InputError(f"[points] has class {course_class.id} twice.")
            points[course_class] = _number(value, f"[points] {key}")
    if not sum(points.values()):
        raise InputError("it needs a [points] table, with a line such as 313 = 2 per exercise.")
    title, lang, seed = facts.get("title"), facts.get("lang", "es"), facts.get("seed", 1)
    if not isinstance(title, str) or not title.strip():
        raise InputError('it needs a first line such as: title = "Tarea 1"')
    if lang not in ("es", "en"):
        raise InputError('lang must be "es" or "en".')
    if type(seed) is not int or not 0 <= seed < 2**32:
        raise InputError(f"seed must be a whole number from 0 to {2**32 - 1}.")
    scale = _scale(facts["scale"]) if "scale" in facts else Scale()
    classes_set = [item for item in points if isinstance(item, CourseClass)]
    return Assignment(
        course,
        points,
        " ".join(title.split()),
        lang,
        seed,
        scale,
        _credit(_table(facts.get("credit", {}), "[credit]"), classes_set),
        _late(facts["late"]) if "late" in facts else None,
        {
            student: _override(value, f"[overrides] {student}", list(points), scale)
            for student, value in _table(facts.get("overrides", {}), "[overrides]").items()
        },
    )


def _add_stages(points: dict[Item, Fraction], key: str, value: Any) -> None:
    """`project = 6` is shared among all the stages; `project-4` or `project.layers` names one."""
    if isinstance(value, dict):
        for name, own in value.items():
            _add_stages(points, f"{key}-{name}", own)
        return
    stages = [stage_named(key.partition("-")[2])] if "-" in key else STAGES
    for stage in stages:
        if stage in points:
            raise InputError(f"[points] has {stage.id} twice.")
        points[stage] = _number(value, f"[points] {key}") / len(stages)


def _exercises(course: Sequence[CourseClass], key: str, where: str) -> list[CourseClass]:
    if key in _KEYS:
        raise InputError(f"{key} is under {where}. Move it to the top of the file.")
    try:
        chosen = select(course, [key])
    except InputError as error:
        own = ' For a class of your own, add --classes DIR or classes = "DIR".' * key.isdigit()
        raise InputError(f"{where} {key}: {error}{own}") from None
    if idle := [c.id for c in chosen if not c.exercise_file.is_file()]:
        raise InputError(f"{where} {key}: class {idle[0]} has no exercise.")
    return chosen


def _among(classes: Sequence[Item], key: str, where: str) -> Item:
    for course_class in (c for c in classes if c.id == key):
        return course_class
    raise InputError(f"{where}: {key} is not one of the classes in [points].")


def _scale(value: Any) -> Scale:
    facts = value if isinstance(value, dict) else {"max": value}
    _table(facts, "[scale]", ("min", "max", "pass", "pass_at", "decimals"))
    low, high = (
        _number(facts.get("min", 0), "[scale] min"),
        _number(facts.get("max"), "[scale] max"),
    )
    decimals = facts.get("decimals", 0 if high >= 100 else 1)
    if type(decimals) is not int or not 0 <= decimals <= 4:
        raise InputError("[scale] decimals must be a whole number from 0 to 4.")
    if ("pass" in facts) != ("pass_at" in facts):
        raise InputError(
            '[scale] needs both pass and pass_at, or neither: pass = 4 and pass_at = "60%" give '
            "a 4 for 60 % of the points."
        )
    bend = None
    if "pass" in facts:
        bend = _share(facts["pass_at"], "[scale] pass_at"), _number(facts["pass"], "[scale] pass")
    if not low < high or (bend and not (0 < bend[0] < 1 and low < bend[1] < high)):
        raise InputError("[scale] needs min < pass < max, and pass_at between 0 % and 100 %.")
    return Scale(low, high, decimals, bend)


def _credit(
    facts: Mapping[str, Any], classes: Sequence[CourseClass]
) -> dict[tuple[CourseClass, str], Fraction]:
    credit = {}
    for course_class in classes:
        ids = [mistake.id for mistake in judge_of(course_class).exercise.mistakes]
        where = f"[credit.{course_class.id}]"
        given = _table(facts.get(course_class.id, {}), where, [*ids, "any"])
        for mistake in ids:
            share = given.get(mistake, given.get("any", facts.get("any", 0)))
            credit[course_class, mistake] = _share(share, f"{where} {mistake}")
    for key in facts.keys() - {"any"}:
        _among(classes, key, "[credit]")
    return credit


def _late(value: Any) -> Late:
    facts = _table(value, "[late]", ("penalty", "per_day", "due", "days"))
    due = facts.get("due")
    if type(due) is date:
        due = datetime.combine(due, time(23, 59, 59))
    if due is not None and not isinstance(due, datetime):
        raise InputError("[late] due must be a date with no quotes, such as 2027-03-14 23:59:00.")
    days = _table(facts.get("days", {}), "[late.days]")
    return Late(
        _share(facts.get("penalty", 0), "[late] penalty"),
        _share(facts.get("per_day", 0), "[late] per_day"),
        due,
        {name: math.ceil(_number(count, f"[late.days] {name}")) for name, count in days.items()},
    )


def _override(
    value: Any, where: str, classes: Sequence[Item], scale: Scale
) -> Fraction | dict[Item, Fraction]:
    if isinstance(value, dict):
        return {_among(classes, k, where): _share(v, f"{where}, {k}") for k, v in value.items()}
    if not scale.low <= (total := _number(value, where)) <= scale.high:
        raise InputError(f"{where}: {value} is not between {scale.low} and {scale.high}.")
    return total


def _table(value: Any, where: str, keys: Collection[str] | None = None) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise InputError(f"{where} must be a table: its name in brackets, then a line per key.")
    for key in (key for key in value if keys is not None and key not in keys):
        hint = nearest(key, keys or ()) or f" Its keys are: {', '.join(keys or ())}."
        raise InputError(f"{where} has no key '{key}'.{hint}")
    return value


def _number(value: Any, where: str) -> Fraction:
    """Exact, so that a mark of 3.95 is not rounded as 3.9499…"""
    text = str(value).strip().replace(",", ".")
    if not re.fullmatch(r"\d{1,9}(\.\d+)?", text):
        raise InputError(f"{where} must be a number, 0 or more.")
    return Fraction(text)


def _share(value: Any, where: str) -> Fraction:
    text = str(value).strip()
    share = _number(text.removesuffix("%"), where) / (100 if text.endswith("%") else 1)
    if share > 1:
        raise InputError(f'{where} must be a share, such as 0.5 or "50%".')
    return share
