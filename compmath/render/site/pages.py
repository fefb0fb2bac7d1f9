"""The pages of one edition of the site, as file names and their contents."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from compmath.course.catalog import CourseClass
from compmath.course.lessons import has_lesson, neighbours, read_lesson
from compmath.course.problems import has_problems
from compmath.course.search import glossary_terms, passages
from compmath.errors import LabError
from compmath.lab.texts import Texts
from compmath.language import Lang, Text, fold, speaking
from compmath.practice.judge import judge_of
from compmath.practice.source import shown_solution, starter
from compmath.render.html.markup import Html
from compmath.render.site.lesson import Lesson, python_html
from compmath.render.site.runs import Run
from compmath.render.site.withheld import hides_solution, is_live, is_published

T = Texts(__file__)

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_LAB_GOES_BEFORE = re.compile(r"^(?=## Experiment(?:os?|s?)$)", re.MULTILINE)
_PRACTICE_GOES_BEFORE = re.compile(r"^(?=## (?:Errores comunes|Common mistakes)$)", re.MULTILINE)
_NO_FIGURE = Text("La lección {} pide la figura '{}'.", "Lesson {} asks for the figure '{}'.")


@dataclass
class Edition:
    lang: Lang
    classes: Sequence[CourseClass]
    root: str
    """The way from its pages to the top of the site: "" or "../"."""
    other: str | None
    """The way to the other edition, if there is one."""
    runtime: dict[str, str] | None
    """Where the pages find Python, from the top of the site."""
    wheel: str
    files: dict[str, str | bytes] = field(default_factory=dict)

    def write(self, runs: Mapping[CourseClass, Mapping[str, Run]]) -> dict[str, str | bytes]:
        with speaking(self.lang):
            parts = groupby(self.classes, key=lambda c: c.part_title(self.lang))
            self._page("index", "index", parts=[(title, list(group)) for title, group in parts])
            self._page("glosario", "glossary", terms=self._terms())
            self._page("search", "search")
            found = [[c.id, c.title(self.lang), passages(c, self.lang)] for c in self.classes]
            self.files["search-index.js"] = (
                f"var searchIndex = {json.dumps(found, ensure_ascii=False)};"
            )
            for course_class in self.classes:
                self._class_page(course_class, runs[course_class][self.lang])
        is_kept = re.compile(r"\.html$|^figures/|^search-index").search
        self.files["offline.json"] = json.dumps(sorted(filter(is_kept, self.files)))
        return self.files

    def _page(self, name: str, template: str, data: Any = None, **values: Any) -> None:
        words = {key: str(text) for key, text in T.table("script").items()}
        common = {"lang": self.lang, "root": self.root, "runtime": self.runtime, "words": words}
        self.files[f"{name}.html"] = _TEMPLATES.get_template(f"{template}.html").render(
            T=T, site=self, name=name, data=common | (data or {}), **values
        )

    def _terms(self) -> list[tuple[str, str, str]]:
        terms = glossary_terms()
        known = {c.id for c in self.classes if not c.is_own}
        entries = [(*t[self.lang], str(t["class"])) for t in terms if str(t["class"]) in known]
        return sorted(entries, key=lambda entry: fold(entry[0]))

    def _class_page(self, course_class: CourseClass, run: Run) -> None:
        number, drawn = course_class.id, run["figures"]
        draw = _TEMPLATES.get_template("figure.html").render

        def figure(name: str, caption: str = "") -> Html:
            if name not in drawn:
                raise LabError(_NO_FIGURE.format(number, name))
            sizes = {}
            for size, svg in drawn[name]["svg"].items():
                file = f"figures/{number}-{name}-{size}.svg"
                self.files[file] = svg
                sizes[size] = [file, *re.findall(r'viewBox="0 0 (\d+) (\d+)"', svg)[0]]
            return Html(draw(T=T, name=name, figure=drawn[name], sizes=sizes, caption=caption))

        lesson = Lesson(course_class, self.classes, figure)
        text = read_lesson(course_class, self.lang) if has_lesson(course_class) else ""
        text = re.sub(r"\A# .*\n", "", text)
        first, middle = [*_LAB_GOES_BEFORE.split(text, 1), ""][:2]
        middle, last = [*_PRACTICE_GOES_BEFORE.split(middle, 1), ""][:2]
        exercise = self._exercise(course_class)
        sources = _sources(course_class)
        has_quiz = bool(self.runtime and is_live(course_class) and has_problems(course_class))
        practice = ["quiz"] * has_quiz + ["exercise"] * bool(exercise)
        inserted = [["lab"], practice, ["source"] * bool(sources)]
        stretches = []
        for piece, sections in zip((first, middle, last), inserted, strict=True):
            stretches.append(lesson.html(piece))
            lesson.headings |= {section: Html(T(section)) for section in sections}
        self._page(
            number,
            "class",
            {
                "number": number,
                "key": course_class.folder.name,
                "quick": course_class.budget == "quick",
                "starter": exercise and exercise["starter"],
            },
            c=course_class,
            stretches=stretches,
            headings=lesson.headings,
            controls=Html(run["controls"]),
            output=Html(run["output"]),
            figures=[figure(name) for name in drawn if not drawn[name]["is_diagram"]],
            has_quiz=has_quiz,
            exercise=exercise,
            is_live=is_live(course_class),
            sources=sources,
            neighbours=neighbours(self.classes, course_class),
        )
        self.files |= {name: path.read_bytes() for name, path in lesson.files.items()}
        if self.runtime:
            specs = {name: one["spec"] for name, one in drawn.items()}
            self.files[f"figures/{number}.json"] = json.dumps(specs, separators=(",", ":"))

    def _exercise(self, course_class: CourseClass) -> dict[str, Any] | None:
        if not (course_class.folder / "exercise.py").exists():
            return None
        exercise, title = judge_of(course_class).exercise, course_class.title(self.lang)
        head = f"# {course_class.id} {' '.join(title.split())}\n"
        head += f"# compmath check {course_class.id}{T('lang_option')}\n\n"
        text = head + starter(exercise, self.lang)
        return {
            "starter": text,
            "shown": python_html(text),
            "hints": list(map(str, exercise.hints)),
            "solution": not hides_solution(course_class) and python_html(shown_solution(exercise)),
        }


def _sources(course_class: CourseClass) -> dict[str, Html]:
    files = sorted(course_class.folder.glob("*.py"), key=lambda f: (f.stem != "idea", f))
    return {
        file.name: python_html(file.read_text(encoding="utf-8-sig"))
        for file in files
        if is_published(course_class, file.name) and file.stem not in ("exercise", "problems")
    }
