"""A lesson's Markdown as HTML."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlencode

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments.formatters.html import HtmlFormatter
from pygments.lexers.python import PythonLexer

from compmath.course.catalog import CourseClass
from compmath.course.lessons import FIGURE, FOLD
from compmath.lab.texts import Texts
from compmath.language import fold
from compmath.render.html.markup import Html, joined, tag
from compmath.render.site.mathml import mathml
from compmath.render.site.withheld import is_live, is_published

T = Texts(__file__)

_CAPTIONED = re.compile(FIGURE.pattern + r"(?:\n\n\*(?P<caption>[^*\n].*)\*$)?", re.MULTILINE)


@dataclass
class Lesson:
    """Renders one class's text, and keeps note of what its page then needs."""

    course_class: CourseClass
    classes: Sequence[CourseClass]
    figure: Callable[[str, Html], Html]
    """The markup of a figure, from its name and its caption."""
    headings: dict[str, Html] = field(default_factory=dict)
    """The sections, by their anchors."""
    files: dict[str, Path] = field(default_factory=dict)
    """The class's own files that it links to, by their names in the site."""

    def html(self, text: str) -> Html:
        if found := FOLD.search(text):
            summary = tag("summary", self._inline(found["summary"]))
            block = tag("details", summary, self.html(found["body"]))
        elif found := _CAPTIONED.search(text):
            block = self.figure(found["name"], self._inline(found["caption"] or ""))
        else:
            return Html(_MARKDOWN.render(text, {"lesson": self}))
        return joined([self.html(text[: found.start()]), block, self.html(text[found.end() :])])

    def address(self, link: str) -> str | None:
        """Where a link leads on the site, if its class or file is there."""
        if re.match(r"\w+:|#", link):
            return link
        folder = self.course_class.folder
        target = (folder / unquote(link).partition("#")[0]).resolve()
        if target.is_file() and target.is_relative_to(folder) and target.suffix != ".md":
            inside = target.relative_to(folder)
            if target.suffix == ".py" and not is_published(self.course_class, inside):
                return None
            name = "-".join([self.course_class.id, *inside.parts])
            self.files[name] = target
            return quote(name)
        pages = (c for c in self.classes if c.id == link or c.folder in (target, target.parent))
        return next((f"{c.id}.html" for c in pages), None)

    def experiment(self, command: str) -> str | None:
        """The address that runs a `compmath run` command in the page, if it needs no file."""
        live = [c.id for c in self.classes if is_live(c)]
        with suppress(ValueError):
            match shlex.split(command.removeprefix("$ "), comments=True):
                case ["compmath", "run", number, *words] if number in live:
                    words = [w for word in words for w in word.split("=", word.startswith("--"))]
                    options = list(zip(words[::2], words[1::2], strict=True))
                    sets = (v.split("=", 1) for k, v in options if k == "--set")
                    query = [(key, value) for key, value in sets]
                    query += [(k, v) for k, v in options if k in ("--sweep", "--show")]
                    if {k for k, _ in options} <= {"--set", "--sweep", "--show", "--lang"}:
                        return f"{number}.html?{urlencode(query)}#lab"
        return None

    def _inline(self, text: str) -> Html:
        return Html(_MARKDOWN.renderInline(text, {"lesson": self}))


def python_html(source: str) -> Html:
    code = pygments.highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
    lines = []
    for line in code.rstrip().split("\n"):  # what wraps on a phone hangs by its indentation
        depth = min(len(text := re.sub("<.*?>", "", line)) - len(text.lstrip()), 12)
        lines.append(tag("span.line", Html(f"{line}\n"), style=f"--in:{depth}" if depth else None))
    return tag("pre.python", tag("code", *lines))


def _words(text: str) -> Html:
    """Code that wraps between its words, and not at the hyphens of `--set`."""
    pieces = re.split(r"(\s+)", text)
    return joined(tag("span.word", p) if "-" in p and len(p) < 25 else p for p in pieces)


def _fence(_: Any, tokens: list[Token], at: int, __: Any, env: dict[str, Any]) -> str:
    kind, text = [*tokens[at].info.split(), ""][0], tokens[at].content
    if kind == "python":
        quoted = re.findall(r"(\w+)=", tokens[at].info)  # as in idea=descend
        if all(is_published(env["lesson"].course_class, f"{name}.py") for name in quoted):
            return python_html(text)
        return tag("p.dim", T("code_withheld"))
    if kind not in ("sh", "bash"):
        return tag("pre", tag("code", text.rstrip()))
    blocks = []
    for command in filter(str.strip, text.replace("\\\n", "").splitlines()):
        address = env["lesson"].experiment(command)
        button = [tag("a.button.try", T("try"), href=address)] if address else []
        blocks.append(tag("div.command", tag("pre", tag("code", _words(command))), *button))
    return joined(blocks)


def _heading(self: Any, tokens: list[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    headings, words = env["lesson"].headings, tokens[at + 1]
    if tokens[at].tag == "h2":
        anchor = "-".join(re.findall(r"\w+", fold(words.content)))
        anchor += f"-{len(headings)}" * (anchor in (*headings, "lab", "quiz", "exercise", "source"))
        headings[anchor] = Html(self.renderInline(words.children, options, env))
        tokens[at].attrSet("id", anchor)
    return self.renderToken(tokens, at, options, env)


def _link(self: Any, tokens: list[Token], at: int, options: Any, env: dict[str, Any]) -> str:
    is_image = tokens[at].type == "image"
    key = "src" if is_image else "href"
    if address := env["lesson"].address(tokens[at].attrs.pop(key)):
        tokens[at].attrSet(key, address)
    return (self.image if is_image else self.renderToken)(tokens, at, options, env)


def _text(_: Any, tokens: list[Token], at: int, *__: Any) -> str:
    text = re.sub(r"(?<=\d) (?=\d{3}\b|%)", "\xa0", _shared(tokens, at)[1])  # 32 768
    text = re.sub(r"\([−\d][−\d., ]{0,18}\)", lambda found: found[0].replace(" ", "\xa0"), text)
    return joined([re.sub(r"(?<=\w) = (?=−?\d)", "\xa0=\xa0", text)])


def _shared(tokens: list[Token], at: int) -> tuple[str, str, str]:
    """A text's start that clings to a formula before it, its middle, and an end that clings."""
    text = tokens[at].content if 0 <= at < len(tokens) and tokens[at].type == "text" else ""
    follows, precedes = (
        0 <= near < len(tokens) and tokens[near].type == "math_inline" for near in (at - 1, at + 1)
    )
    start = re.findall(r"^[^\s(¿¡«“]{0,12}", text)[0] * follows
    end = text[len(text.rstrip("(¿¡«“")) :] * precedes
    return start, text[len(start) : len(text) - len(end)], end


def _formula(_: Any, tokens: list[Token], at: int, *__: Any) -> str:
    if tokens[at].type != "math_inline":
        return mathml(tokens[at].content, display=True)
    before, after = _shared(tokens, at - 1)[2], _shared(tokens, at + 1)[0]
    return mathml(tokens[at].content, display=False, before=before, after=after)


_MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")  # a lesson's < stays text
_MARKDOWN.use(dollarmath_plugin, double_inline=True, allow_labels=False, allow_space=False)
for _name, _rule in {
    "fence": _fence,
    "heading_open": _heading,
    "link_open": _link,
    "image": _link,
    "text": _text,
    "code_inline": lambda _, tokens, at, *__: tag("code", _words(tokens[at].content)),
    "table_open": lambda *_: '<div class="table"><table>',
    "table_close": lambda *_: "</table></div>",
    **dict.fromkeys(["math_inline", "math_inline_double", "math_block"], _formula),
}.items():
    _MARKDOWN.add_render_rule(_name, _rule)
