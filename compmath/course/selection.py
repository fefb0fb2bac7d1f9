"""Which classes a number, a range, a word or a part names."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from compmath.course.catalog import CourseClass, note_once
from compmath.errors import InputError, nearest
from compmath.language import Text, fold, spoken


def select(
    classes: Sequence[CourseClass], names: Sequence[str] | None, part: int | None = None
) -> list[CourseClass]:
    """The classes named by number, range or word, within `part`. No names selects them all."""
    parts = sorted({c.part for c in classes if c.part is not None})
    if part is not None and part not in parts:
        raise InputError(
            Text(
                f"No existe la parte {part}. Las partes son: {', '.join(map(str, parts))}.",
                f"There is no part {part}. The parts are: {', '.join(map(str, parts))}.",
            )
        )
    chosen = [] if names else list(classes) if part is None else _part(classes, part)
    for name in names or ():
        for match in _matches(classes, name):
            if part not in (None, match.part):
                raise InputError(
                    Text(
                        f"La clase {match.id} está en la parte {match.part}, no en la {part}. "
                        "Quita --part.",
                        f"Class {match.id} is in part {match.part}, not in part {part}. Drop "
                        "--part.",
                    )
                )
            chosen.append(match)
    return list(dict.fromkeys(chosen))


def select_one(classes: Sequence[CourseClass], name: str) -> CourseClass:
    chosen = select(classes, [name])
    if len(chosen) > 1:
        raise InputError(
            Text(
                f"'{name}' abarca {len(chosen)} clases. Indica un solo número.",
                f"'{name}' names {len(chosen)} classes. Give one number.",
            )
        )
    return chosen[0]


def _part(classes: Sequence[CourseClass], part: int) -> list[CourseClass]:
    """An own part wins over the built-in one, unless it adds to it by having its folder's name."""
    members = [c for c in classes if c.part == part]
    built_in = {c.folder.parent.name for c in members if not c.is_own}
    own = [c for c in members if c.is_own and c.folder.parent.name not in built_in]
    if own and built_in:
        note_once(
            Text(
                f"Tu parte {part} ({own[0].folder.parent}) ocupa el lugar de la del curso.",
                f"Your part {part} ({own[0].folder.parent}) takes the place of the built-in one.",
            )
        )
    return own or members


def _matches(classes: Sequence[CourseClass], name: str) -> list[CourseClass]:
    if numbers := re.fullmatch(r"(\d{1,9})(?:[-–](\d{1,9}))?", name.strip()):
        first, last = int(numbers[1]), int(numbers[2] or numbers[1])
        for end in (first, last):
            closest = min(classes, key=lambda c, end=end: abs(int(c.id) - end))
            if int(closest.id) != end:
                raise InputError(
                    Text(
                        f"No existe la clase {end}. La más cercana es {_name(closest)}; "
                        "`compmath catalog` las muestra todas.",
                        f"There is no class {end}. The nearest is {_name(closest)}; "
                        "`compmath catalog` lists them all.",
                    )
                )
        if first > last:
            raise InputError(
                Text(
                    f"El intervalo {name} va al revés. Escribe {last}-{first}.",
                    f"The range {name} runs backwards. Write {last}-{first}.",
                )
            )
        return [c for c in classes if first <= int(c.id) <= last]
    word = "-".join(fold(Path(name).name).replace("_", " ").split())
    matches = (
        [c for c in classes if word in (c.slug, c.folder.name)]
        or [c for c in classes if f"-{word}-" in f"-{c.folder.name}-"]
        or [c for c in classes if word and f"-{word}" in c.folder.name]
        or _by_english_title(classes, word)
    )
    if len(matches) > 1:
        listing = ", ".join(map(_name, matches))
        raise InputError(
            Text(
                f"'{name}' puede ser cualquiera de estas: {listing}. Indica su número.",
                f"'{name}' could be any of: {listing}. Give its number.",
            )
        )
    if not matches:
        words = [w for c in classes for w in (c.slug, *f"{c.slug}{_title_words(c)}".split("-"))]
        raise InputError(
            Text(
                f"No existe la clase '{name}'.{nearest(word, words)} Busca un tema con: compmath "
                "catalog TEMA",
                f"There is no class '{name}'.{nearest(word, words)} To find a topic: compmath "
                "catalog TOPIC",
            )
        )
    return matches


def _by_english_title(classes: Sequence[CourseClass], word: str) -> list[CourseClass]:
    word = word.replace("z", "s")  # initialization, initialisation
    titles = {c: _title_words(c).replace("z", "s") for c in classes if word}
    whole = [c for c, title in titles.items() if f"-{word}-" in title]
    return whole or [c for c, title in titles.items() if f"-{word}" in title]


def _title_words(course_class: CourseClass) -> str:
    """The English title, spelled as a folder's name is: -loss-functions-."""
    with suppress(InputError):  # a malformed class is reported when it is used
        return re.sub(r"\W+", "-", fold(f" {course_class.title('en')} "))
    return ""


def _name(course_class: CourseClass) -> str:
    with suppress(InputError):
        return f"{course_class.id} ({course_class.title(spoken())})"
    return course_class.folder.name
