"""A user's file of text pairs: an input and its output on each row."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from compmath.data.readers.cells import Cells
from compmath.data.readers.header import first_after_title
from compmath.errors import InputError
from compmath.language import Text, fold, noted

_INPUTS = "entrada|origen|fuente|pregunta|numero|input|source|src|question"
_OUTPUTS = "salida|destino|objetivo|respuesta|texto|output|target|tgt|answer"
_LANGUAGES = {"espanol", "ingles", "frances", "spanish", "english", "french", "es", "en", "fr"}
_CREDIT = r"(?i)cc.by|attribution|©|https?:|licen[cs]|cr[eé]dit|(autor|author|fuente|source):|#\d"

_TOP = Text(
    "Se omiten {} fila(s) del principio, por ser un título o un encabezado.",
    "Left out {} row(s) at the top, as a title or header.",
)
_CHOICE = Text(
    "De las {} columnas, la {} es la entrada y la {}, la salida.",
    "Of the {} columns, {} is the input and {} the output.",
)


def read_pairs(
    path: Path | str,
    min_pairs: int = 2,
    use: Sequence[int] = (),
    say: Callable[[str], None] = lambda note: None,
) -> list[tuple[str, str]]:
    """Two columns of a TSV, CSV or spreadsheet, as written: those numbered in `use`, from 1.

    Without it they are the first two, passing over row numbers, or those that a header such as
    "salida, entrada" names. Any other first row is a pair. `say` is told what is left out.
    """
    blocks = list(Cells(Path(path)).blocks)
    start = first_after_title(blocks[0]) if blocks else 0
    rows = [(line, row) for block in blocks for line, row in zip(*block, strict=True)][start:]
    rows = [(line, row) for line, row in rows if row != ["```"]]
    width = max((len(row) for _, row in rows), default=0)
    columns = [[row[j].strip() if j < len(row) else "" for _, row in rows] for j in range(width)]
    filled = [j for j in range(width) if any(columns[j])]
    if len(filled) < 2 or not all(1 <= j <= width for j in use):
        raise InputError(
            Text(
                f"{path} tiene {len(filled)} columna(s), y son pocas. Escribe un par por línea: "
                "la entrada, un tabulador y la salida.",
                f"{path} has {len(filled)} column(s), which is too few. Write one pair per line: "
                "the input, a tab, then the output.",
            )
        )
    kinds = (_INPUTS, _OUTPUTS)
    named = [j for kind in kinds for j in filled if re.fullmatch(kind, fold(columns[j][0]))]
    worded = [j for j in filled if not "".join(columns[j][1:]).isdecimal()]
    # Beside a number and its name, a column of credits is not the other half of a pair.
    worded = [j for j in worded if len(set(columns[j][1:])) > 1]
    worded = [j for j in worded if not re.search(_CREDIT, columns[j][-1])]
    left, right, *_ = [j - 1 for j in use] or next(c for c in (named, worded, filled) if c[1:])
    pairs = list(zip(columns[left], columns[right], strict=True))
    for (line, _), pair in zip(rows, pairs, strict=True):
        if not all(pair):
            raise InputError(
                Text(
                    f"{path}, línea {line}: '{''.join(pair)[:60]}' no tiene pareja. Completa el "
                    "par o borra la línea.",
                    f"{path}, line {line}: '{''.join(pair)[:60]}' has no partner. Complete the "
                    "pair or delete the line.",
                )
            )
    header = {left, right} <= set(named) or len(set(map(fold, pairs[0])) & _LANGUAGES) == 2
    if start + header:
        say(noted(_TOP.format(start + header)))
    if len(filled) > 2:
        say(noted(_CHOICE.format(len(filled), left + 1, right + 1)))
    if len(pairs := pairs[header:]) < min_pairs:
        raise InputError(
            Text(
                f"{path} tiene {len(pairs)} par(es); hacen falta al menos {min_pairs}.",
                f"{path} has {len(pairs)} pair(s); at least {min_pairs} are needed.",
            )
        )
    return pairs
