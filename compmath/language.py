"""The two languages. Whatever a person reads is a `Text`, which prints in the language spoken.

Commands speak the system's language. The course speaks its edition, inside `speaking(lang)`.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import filterfalse
from typing import Literal, NamedTuple

Lang = Literal["es", "en"]
LANGUAGES: tuple[Lang, Lang] = ("es", "en")

_spoken: ContextVar[Lang | None] = ContextVar("language", default=None)


class Text(NamedTuple):
    """One text in Spanish and in English."""

    es: str
    en: str

    def __str__(self) -> str:
        return self.of(spoken())

    def of(self, lang: Lang) -> str:
        return self.en if lang == "en" else self.es

    def format(self, *values: object, **named: object) -> "Text":
        """Fill both sides. A value that is itself a `Text` gives each side its own language."""
        with speaking("es"):
            es = self.es.format(*values, **named)
        with speaking("en"):
            return Text(es, self.en.format(*values, **named))


SWITCH = Text("In English: add --lang en", "En español: añade --lang es")
"""The last line of a screen, for a reader of the other language."""
NOTE = Text("nota: {}", "note: {}")


def chosen() -> Lang | None:
    """The language that the user asked for, with --lang or COMPMATH_LANG."""
    named = os.environ.get("COMPMATH_LANG", "").lower()
    return named if named in LANGUAGES else None


def preferred() -> Lang:
    """The language of the commands, whatever the edition."""
    return chosen() or _of_the_system()


def spoken() -> Lang:
    return _spoken.get() or preferred()


@contextmanager
def speaking(lang: Lang) -> Iterator[None]:
    token = _spoken.set(lang)
    try:
        yield
    finally:
        _spoken.reset(token)


NOTES: dict[str, Text] = {}
"""Every note that this process has made, by its English: the labels that no `text.toml` has."""


def noted(text: Text) -> str:
    """A note that may end up in JSON, so it is English. `text_of` gives both sides back."""
    NOTES[text.en] = text
    return text.en


def text_of(note: str) -> Text:
    return NOTES.get(note) or Text(note, note)


def _of_the_system() -> Lang:
    name = next(filter(None, map(os.getenv, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))), "")
    if not name and sys.platform == "win32":
        from ctypes import windll
        from locale import windows_locale

        name = windows_locale.get(windll.kernel32.GetUserDefaultUILanguage(), "")
    return "es" if name.lower().replace("-", "_")[:3].rstrip("_.:@") == "es" else "en"


def fold(text: str) -> str:
    """`text` without case or accents, to compare names as people type them."""
    from unicodedata import combining, normalize

    if text.isascii():
        return text.lower()
    return "".join(filterfalse(combining, normalize("NFKD", text.casefold())))
