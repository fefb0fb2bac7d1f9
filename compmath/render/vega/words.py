"""Labels made ready to draw, and the room that they take.

Widths come from a table and not from the installed fonts, so a layout is the same everywhere.
"""

import re
from functools import lru_cache
from unicodedata import combining, east_asian_width

from compmath.render.scripts import EXPONENTS, LOWERED

FONT = "Liberation Sans,Arial,Helvetica,sans-serif"  # the first comes with vl-convert; same widths
SYMBOL_FONT = "DejaVu Sans,Segoe UI Symbol,Apple Symbols,sans-serif"
SMALL, NORMAL, TITLE = 11, 12, 14
LEADING = 1.25

_EMS = {
    char: ems
    for chars, ems in (
        ("ijl'|", 0.23),
        (" !,./:;I[\\]ftí·", 0.28),
        ('()-`r{}"*¡²³¹', 0.36),
        ("Jcksvxyz^", 0.5),
        ("0123456789#$?_Labdeghnopquáéóúñü", 0.56),
        ("+<=>~−×FTZ", 0.61),
        ("&ABEKPSVXYÁÉ", 0.67),
        ("CDGHNOQRUwÓÚÑ", 0.76),
        ("Mm%", 0.86),
        ("W@…—→←", 1.0),
    )
    for char in chars
}
_SCRIPTS = "".join([*LOWERED.values(), *EXPONENTS.values()])
_EMS |= dict.fromkeys(_SCRIPTS, 0.42)
_IN_THE_FONT = _SCRIPTS + "−–—…→←↑↓≤≥≠≈√∂∑∏∞′″ᵀᵗⁿℓ“”‘’•€"
SUBSCRIPT = re.compile(r"(?<![^\W\d])([^\W\d_])_(?:\{([^{}]+)\}|(\d+|[a-zA-Z])(?![^\W⁰-ₜ²³¹]))")
_UNWRITABLE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def writable(label: str) -> str:
    """`label` with the characters that XML forbids spelled out."""
    return _UNWRITABLE.sub(lambda found: ascii(found[0])[1:-1], str(label))


def pretty(label: str) -> str:
    """`x_t` and `h_{t−1}` as xₜ and hₜ₋₁. A name such as `top_k` stays as it is."""

    def lowered(found: re.Match[str]) -> str:
        below = (found[2] or found[3]).replace("-", "−")
        possible = all(char in LOWERED for char in below)
        return found[1] + "".join(map(LOWERED.__getitem__, below)) if possible else found[0]

    return SUBSCRIPT.sub(lowered, writable(label))


def number(label: str) -> str:
    """A formatted number with a true minus sign, and 2×10⁻⁵ for 2e-05."""
    digits, _, exponent = label.partition("e")
    if exponent:
        power = "".join(EXPONENTS[char] for char in str(int(exponent)).replace("-", "−"))
        digits = f"{digits[:-1] if digits.lstrip('-') == '1' else digits + '×'}10{power}"
    return digits.replace("-", "−")


def measure(text: str, size: float = SMALL) -> float:
    """The width of its longest line, in pixels."""
    return size * max(map(_ems, text.split("\n")))


@lru_cache(maxsize=8192)  # a slider asks for the same labels again and again
def _ems(line: str) -> float:
    wide = (char for char in line if not combining(char))
    ems = sum(_EMS.get(char) or (1 if east_asian_width(char) in "WF" else 0.7) for char in wide)
    return ems * (1.16 if borrows_a_font(line) else 1)


def borrows_a_font(line: str) -> bool:
    """Whether it has a character that the font of vl-convert may lack."""
    return any(char > "\u04ff" and char not in _IN_THE_FONT for char in line)


def fitted(label: str, room: float, size: float = SMALL) -> str:
    """`label` on one line, ending in … if it had to be cut."""
    whole = label.replace("\n", r"\n")
    line = whole[: int(room)]
    if line == whole and measure(line, size) <= room:
        return line
    while line and measure(line + "…", size) > room:
        line = line[:-1]
    return line + "…"


def wrapped(label: str, room: float, size: float = SMALL, most: int = 6) -> list[str]:
    """`label` on at most `most` lines, ending in … if it had to be cut."""
    lines: list[str] = []
    for paragraph in label[:2000].split("\n") if label else ():
        line = ""
        for word in paragraph.split(" "):
            if line and measure(f"{line} {word}", size) > room:
                lines.append(line)
                line = ""
            line += " " if line else ""
            for piece in word if measure(line + word, size) > room else [word]:
                if line and measure(line + piece, size) > room:
                    lines.append(line)
                    line = ""
                line += piece
        lines.append(line)
    if len(lines) > most:
        lines[most - 1 :] = [fitted(lines[most - 1] + " " + lines[most] + "…", room, size)]
    return lines
