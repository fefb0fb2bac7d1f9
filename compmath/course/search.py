"""Finding the classes that teach a topic, named in either language."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import cache
from typing import Any, NamedTuple

from compmath.course.catalog import BUILT_IN, CourseClass
from compmath.course.lessons import has_lesson, read_lesson
from compmath.language import LANGUAGES, Lang, Text, fold

FEW = 5
"""Classes with the topic only in their lesson fill the list up to this length."""

_NOT_PROSE = r"(?s:```.*?```|\$\$.*?\$\$|<!--.*?-->)|(?m:^.*[←→].*\]\(.*)|\]\(.*?\)|[*`\[\\]"
_NOT_PROSE += r"|!\[.*|</?(details|summary)>"
"""Code, displayed formulas, comments, the links to the next class, addresses and emphasis."""


class Place(IntEnum):
    """Where a topic was found, from the best place to the worst."""

    TITLE = 0
    TERM = 1
    DEFINITION = 2
    HEADING = 3
    LESSON = 4


class Hit(NamedTuple):
    course_class: CourseClass
    place: Place
    words: str
    """The title, glossary entry, heading or phrase that matched, in the edition's language."""
    mentions: int
    """How many paragraphs of the lesson name the topic."""


def search(classes: Sequence[CourseClass], topic: str, lang: Lang) -> list[Hit]:
    """The best hit of each class, best first."""
    if not (pattern := _pattern(topic)):
        return []
    glossary, hits = _glossary(), []
    for course_class in classes:
        names = [(Place.TITLE, Text(*map(course_class.title, LANGUAGES)))]
        names += [] if course_class.is_own else glossary.get(course_class.id, [])
        found = [
            (place, name.of(lang)) for place, name in names if pattern.search(fold("\0".join(name)))
        ]
        mentions = _mentions(course_class, pattern, lang)
        if found := found or mentions:
            hits.append(Hit(course_class, *min(found, key=lambda hit: hit[0]), len(mentions)))
    # Titles stay in the order of the course, which is the order to read them in.
    hits.sort(key=lambda hit: (hit.place, 0 if hit.place == Place.TITLE else -hit.mentions))
    # Once some class is about the topic, a passing mention in another is noise.
    least = 1 if hits and hits[0].place == Place.LESSON else 3
    return [
        hit
        for rank, hit in enumerate(hits)
        if hit.place <= Place.TERM
        or (rank < FEW and (hit.place < Place.LESSON or hit.mentions >= least))
    ]


def passages(course_class: CourseClass, lang: Lang) -> list[tuple[Place, str, str]]:
    """What the site searches: each place, its words, and those of the other edition."""
    names = [(Place.TITLE, Text(*map(course_class.title, LANGUAGES)))]
    names += [] if course_class.is_own else _glossary().get(course_class.id, [])
    found = [
        (place, name.of(lang), name.of("es" if lang == "en" else "en")) for place, name in names
    ]
    lesson = read_lesson(course_class, lang) if has_lesson(course_class) else ""
    for line in filter(str.strip, _prose(lesson)[1:]):
        place = Place.HEADING if line.startswith("##") else Place.LESSON
        found.append((place, line.lstrip("#-| "), ""))
    return found


def _prose(lesson: str) -> list[str]:
    """The lines of a lesson. A bold sentence that opens a paragraph is a heading too."""
    lesson = re.sub(r"(?m)^\*\*([^*\n]+)\.\*\* ", r"## \1\n", lesson)
    return re.sub(r"\$[^$\n]*\$", "…", re.sub(_NOT_PROSE, "", lesson)).splitlines()


def _pattern(topic: str) -> re.Pattern[str] | None:
    """The words in order. Long ones may go on, be plural, or be spelled with s or z."""
    parts = []
    for word in re.findall(r"[^\W_]+", fold(topic)):
        stem = re.sub(r"(?<=\w{4})e?s$|(?<=\w{3})s$", "", word)
        parts.append(re.sub("(?<=[iy])[sz]", "[sz]", stem) + (r"\w*" if len(word) > 3 else "s?"))
    return re.compile(r"\b" + r"[\W_]{0,3}".join(parts) + r"\b") if parts else None


def glossary_terms() -> list[dict[str, Any]]:
    """Each has its `class`, and under `es` and `en` the term and its meaning."""
    return tomllib.loads((BUILT_IN / "glossary.toml").read_text(encoding="utf-8"))["terms"]


@cache
def _glossary() -> dict[str, list[tuple[Place, Text]]]:
    entries: dict[str, list[tuple[Place, Text]]] = {}
    for entry in glossary_terms():
        term = Text(entry["es"][0], entry["en"][0])
        definition = Text(": ".join(entry["es"]), ": ".join(entry["en"]))
        entries.setdefault(str(entry["class"]), []).extend(
            [(Place.TERM, term), (Place.DEFINITION, definition)]
        )
    return entries


def _mentions(
    course_class: CourseClass, pattern: re.Pattern[str], lang: Lang
) -> list[tuple[Place, str]]:
    """Where the edition's lesson names the topic, or else the other's, which is not quoted."""
    names = ("README.md", "README.en.md") if lang == "es" else ("README.en.md", "README.md")
    for name in names:
        path = course_class.folder / name
        if path.is_file() and (
            found := list(_in_lesson(path.read_text("utf-8-sig", "replace"), pattern))
        ):
            return found if name == names[0] else [(Place.LESSON, "")] * len(found)
    return []


@cache
def _folded(lesson: str) -> list[tuple[str, str]]:
    return [(line, fold(line)) for line in _prose(lesson)]


def _in_lesson(lesson: str, pattern: re.Pattern[str]) -> Iterator[tuple[Place, str]]:
    for line, folded in _folded(lesson):
        if found := pattern.search(folded):
            words, at = line.lstrip("#").split(), len(folded[: found.start()].split())
            if line.startswith("##"):
                yield Place.HEADING, " ".join(words)
            else:
                yield Place.LESSON, f"…{' '.join(words[max(at - 3, 0) : at + 6]).strip('…')}…"
