"""Finding classes from their folders. Nothing here imports NumPy or a lab until asked to."""

import os
import re
import sys
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from compmath.errors import InputError, nearest, why
from compmath.language import NOTE, Lang, Text
from compmath.packages import package_of
from compmath.streams import literal

_PACKAGE = Path(__file__).resolve().parents[1]
BUILT_IN = _PACKAGE / "classes" if (_PACKAGE / "classes").is_dir() else _PACKAGE.parent / "classes"
"""Inside the package in a wheel; beside it in a clone."""

BUDGET_SECONDS = {"quick": 1, "training": 10, "capstone": 20}
_KEYS = {"title": str, "title_en": str, "requires": list, "budget": str, "publish_solution": bool}
_LACKS = Text("La carpeta de clase {} no tiene {}.py.", "The class folder {} has no {}.py.")
_SAME_NUMBER = Text(
    "Dos clases tienen el número {}: {} y {}. Cambia el de una.",
    "Two classes have the number {}: {} and {}. Renumber one.",
)
_REPLACES = Text(
    "Tu clase {} ({}) ocupa el lugar de {}.", "Your class {} ({}) takes the place of {}."
)


@dataclass(frozen=True)
class CourseClass:
    """A folder such as `part-15-…/313-rnn-y-recurrencia`."""

    folder: Path

    @cached_property
    def id(self) -> str:
        return self.folder.name.partition("-")[0]

    @property
    def slug(self) -> str:
        return self.folder.name.partition("-")[2]

    @property
    def part(self) -> int | None:
        return _part_number(self.folder.parent)

    def title(self, lang: Lang = "es") -> str:
        return _title(self._facts).of(lang)

    def part_title(self, lang: Lang = "es") -> str:
        file = self.folder.parent / "part.toml"
        if self.part is None:
            return Text("Clases propias", "Own classes").of(lang)
        name = f"{Text('Parte', 'Part').of(lang)} {self.part}"
        return f"{name}: {_title(_read_facts(file)).of(lang)}" if file.exists() else name

    @property
    def requires(self) -> list[str]:
        """The classes to take first."""
        return [str(number) for number in self._facts.get("requires", [])]

    @property
    def budget(self) -> str:
        """A key of `BUDGET_SECONDS`."""
        return self._facts.get("budget", "quick")

    @property
    def publishes_solution(self) -> bool:
        """Whether its author lets a site hold the solution of its exercise."""
        return self._facts.get("publish_solution", False)

    @cached_property
    def is_handout(self) -> bool:
        """Whether this is only an exercise's public cases, as `assign` gives them to students."""
        return (self.folder / "exercise.json").is_file()

    @cached_property
    def exercise_file(self) -> Path:
        return self.folder / ("exercise.json" if self.is_handout else "exercise.py")

    @cached_property
    def is_own(self) -> bool:
        return BUILT_IN not in self.folder.parents

    @cached_property
    def _facts(self) -> dict[str, Any]:
        if not (self.folder / "lab.py").is_file() and not self.is_handout:
            raise InputError(_LACKS.format(self.folder, "lab"))
        return _read_facts(self.folder / "class.toml")

    def load(self, name: str) -> ModuleType:
        """Import one of this class's modules, such as `lab`, `idea` or `exercise`."""
        if not (self.folder / f"{name}.py").is_file():
            raise InputError(_LACKS.format(self.folder, name))
        return import_module(f"{package_of(self.folder)}.{name}")


def discover(
    extra: Sequence[Path] | None = (), remembered: Sequence[Path] = ()
) -> list[CourseClass]:
    """The built-in classes, a workspace's `remembered` ones, and those that the user names.

    The user names them in `extra` and in COMPMATH_CLASSES. Each of the three wins over the former.
    """
    found = dict(_built_in())
    for roots in (remembered, named_folders(extra)):
        for number, new in _by_number(roots).items():
            if (old := found.get(number, new)) != new and not old.is_own:
                note_once(_REPLACES.format(new.id, new.folder, old.slug))
            found[number] = new
    return [found[number] for number in sorted(found)]


@cache
def _built_in() -> dict[int, CourseClass]:
    """Listed once, since listing them takes longer than running a quick lab."""
    return _by_number([BUILT_IN])


def _by_number(roots: Sequence[Path]) -> dict[int, CourseClass]:
    found: dict[int, CourseClass] = {}
    for root in dict.fromkeys(p.expanduser().resolve() for p in roots):
        for new in map(CourseClass, _class_folders(root)):
            if (old := found.setdefault(int(new.id), new)) != new:
                raise InputError(_SAME_NUMBER.format(new.id, old.folder, new.folder))
    return found


def named_folders(extra: Sequence[Path] | None = ()) -> list[Path]:
    """The folders of own classes: those in COMPMATH_CLASSES, then `extra`."""
    named = os.environ.get("COMPMATH_CLASSES", "").split(os.pathsep)
    return [*(Path(folder) for folder in named if folder), *(extra or ())]


@cache
def note_once(message: Text) -> None:
    print(NOTE.format(literal(str(message))), file=sys.stderr)


def _class_folders(root: Path) -> Iterator[Path]:
    if not root.is_dir():
        raise InputError(
            Text(
                f"La carpeta de clases {root} no existe.",
                f"The classes folder {root} does not exist.",
            )
        )
    if (root / "class.toml").exists():
        raise InputError(
            Text(
                f"{root} es una sola clase. Indica la carpeta que la contiene: {root.parent}",
                f"{root} is one class. Name the folder that holds it: {root.parent}",
            )
        )
    for folder in sorted(root.iterdir()):
        if not folder.is_dir() or folder.name.startswith((".", "_")):
            continue
        if re.fullmatch(r"[1-9]\d{0,8}-.+", folder.name):
            yield folder
        elif _part_number(folder) is not None:
            yield from _class_folders(folder)
        elif (folder / "lab.py").exists() or (folder / "class.toml").exists():
            raise InputError(
                Text(
                    f"La carpeta de clase {folder} necesita un nombre como 353-mi-clase.",
                    f"The class folder {folder} needs a name like 353-mi-clase.",
                )
            )


def _part_number(folder: Path) -> int | None:
    match = re.fullmatch(r"part-(\d+)(-.*)?", folder.name)
    return int(match[1]) if match else None


def _read_facts(path: Path) -> dict[str, Any]:
    try:
        facts = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(
            Text(
                f"No se puede leer {path}: {why(error)}.",
                f"Cannot read {path}: {why(error)}.",
            )
        ) from None
    for key, value in facts.items():
        if key not in _KEYS:
            raise InputError(
                Text(
                    f"{path}: no existe la clave '{key}'.{nearest(key, _KEYS)}",
                    f"{path}: there is no key '{key}'.{nearest(key, _KEYS)}",
                )
            )
        if not isinstance(value, _KEYS[key]):
            raise InputError(
                Text(
                    f"{path}: {key} debe ser de tipo {_KEYS[key].__name__}.",
                    f"{path}: {key} must be a {_KEYS[key].__name__}.",
                )
            )
    if "title" not in facts:
        raise InputError(
            Text(
                f'{path} necesita una línea como: title = "Mi clase"',
                f'{path} needs a line such as: title = "Mi clase"',
            )
        )
    if facts.get("budget", "quick") not in BUDGET_SECONDS:
        raise InputError(
            Text(
                f"{path}: budget debe ser uno de estos: {', '.join(BUDGET_SECONDS)}.",
                f"{path}: budget must be one of {', '.join(BUDGET_SECONDS)}.",
            )
        )
    return facts


def _title(facts: dict[str, Any]) -> Text:
    return Text(facts["title"], facts.get("title_en", facts["title"]))
