"""Standard output that survives consoles which are not UTF-8."""

import codecs
import io
import os
import sys
from contextlib import suppress
from stat import S_ISREG

_LOOKALIKES = dict(zip("✓✗●▲■◆★✚○░▒▓█─│┤└┬╌−→←≡…", "+xo^#*%+o.:*#-|+++--><E~", strict=True))
_LOOKALIKES |= dict(zip("┌┐┘├┴┼╭╮╰╯╎┈┊►◄▲▼", "++++++++++:.:><^v", strict=True))
_CONTROLS = {code: repr(chr(code))[1:-1] for code in [*range(32), *range(127, 160)]}


def literal(text: str) -> str:
    """`text` with its control characters spelled out, so that none acts on the terminal."""
    return text.translate(_CONTROLS)


def _lookalike(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeEncodeError):
        raise error
    char = error.object[error.start]
    is_braille = "\u2800" <= char <= "\u28ff"
    return _LOOKALIKES.get(char, "." if is_braille else "?"), error.start + 1


def prepare_streams() -> None:
    """A file gets UTF-8. A console or a pipe gets a look-alike for what it cannot encode."""
    codecs.register_error("lookalike", _lookalike)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            with suppress(OSError):  # a stream in memory has no descriptor
                if S_ISREG(os.fstat(stream.fileno()).st_mode):  # Windows would give it cp1252
                    stream.reconfigure(encoding="utf-8")
            stream.reconfigure(errors="lookalike")


def stdout_is_unicode() -> bool:
    """When it is not, JSON must use escapes so that no character is lost."""
    return (sys.stdout.encoding or "").lower().startswith("utf")
