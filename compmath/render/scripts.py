"""Subscripts and superscripts, as far as Unicode has them."""

import re

RAISED = dict(
    zip(
        "0123456789+−=()abcdefghijkℓlmnoprstuvwxyzABDEGHIJKLMNOPRTUVW⊤βγδθ′″*∗",
        "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵀᵝᵞᵟᶿ′″**",
        strict=True,
    )
)
LOWERED = dict(
    zip("0123456789+−=()aehijkℓlmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₕᵢⱼₖₗₗₘₙₒₚᵣₛₜᵤᵥₓ", strict=True)
)
EXPONENTS = {char: RAISED[char] for char in "0123456789−"}

_SCRIPT = re.compile(
    r"""(?<=\S)([_^])
        (?: \{([^{}]+)\}                                # anything in braces,
          | ([0-9]+ | (?<![a-z]{3}_)[^\W_](?![a-z]) | ⊤)  # a number, or a letter unless as in top_k
        )""",
    re.VERBOSE,
)


def runs(text: str) -> list[tuple[str, str]]:
    """The pieces of `h_{t−1} x^2`, each with its mark: "_", "^", or "" on the line."""
    pieces, done = [], 0
    for found in _SCRIPT.finditer(text):
        script = (found[2] or found[3]).replace("-", "−")
        pieces += [(text[done : found.start()], ""), (script, found[1])]
        done = found.end()
    return [piece for piece in [*pieces, (text[done:], "")] if piece[0]]


def with_scripts(text: str) -> str:
    """`h_{t−1} x^2` as hₜ₋₁ x². A script that lacks a character keeps its mark: W_f."""

    def written(piece: str, mark: str) -> str:
        glyphs = {"_": LOWERED, "^": RAISED}.get(mark, {})
        if all(char in glyphs for char in piece):
            return "".join(glyphs[char] for char in piece)
        return mark + (f"({piece})" if mark and not piece.isalnum() else piece)

    return "".join(written(*run) for run in runs(text))
