"""What the name of a file or a folder tells of whose it is."""

import re
from collections.abc import Sequence

from compmath.course.catalog import CourseClass
from compmath.language import fold
from compmath.practice.marking.students import words
from compmath.practice.names import signature

_COUNTED = (
    r"v|ej|ex|p|t|hw|lab|ver(si[oó]n)?|intento|try|attempt|tareas?|ejercicios?|exercises?|clases?"
    r"|class|part[e]?|semana|week|entregas?|pr[aá]ctica|homework|assignment|untitled"
)
SECTION = re.compile(r"(seccion|section|paralelo|comision|turno)(?![a-z])")
ONE_PERSON = re.compile(r"(student|estudiante|alumn[oa])[-_ ]?\d*")
WHOLE_GROUP = re.compile(r"(curso|course|grupo|group)(?![a-z])")  # among others, it is a team
# Words that name a piece of work or a version of it, and not a person.
_IMPERSONAL = re.compile(
    rf"({_COUNTED})?\d{{0,3}}"
    r"|copia|copy|de|of|mis?|my|final|old|new|viej[oa]s?|nuev[oa]s?|antigu[oa]s?|backup|respaldo"
    r"|solucion(es)?|solutions?|sol|respuestas?|answers?|src|code|codigo|notebooks?|cuadernos?"
    r"|borrador(es)?|drafts?|pruebas?|tests?|utils|helpers?|main|pauta|profe(sora?)?|starter"
    r"|plantilla|template|corregid[oa]s?|definitiv[oa]s?|readme|leeme"
    r"|descargas?|downloads?|submissions?|alumnos|estudiantes|students"
)


def personal(name: str, classes: Sequence[CourseClass]) -> str:
    """`name` without the words that tell of the work; empty if nothing else is left."""
    if name.isdigit():
        return "" if any(c.id == name for c in classes) else name
    topics = {w for c in classes if c.id in name for w in words(c.folder.name)}
    topics |= {sign.name.replace("_", "") for c in classes if (sign := signature(c))}
    name = re.sub(rf"(?i)(?<![^\W_])({_COUNTED})[-_ ](?=\d\d?(?![\d.]))", r"\1", name)
    # A piece such as 19.305.456-K is somebody's number, though 305 is a class.
    pieces = re.findall(r"\d+(?:\.\d+)+(?:-\w\b|-\w(?=_))?|[^\W_]+", name)
    own = [p for p in pieces if fold(p) not in topics and not _IMPERSONAL.fullmatch(fold(p))]
    # These are words of the work in `copia de 321_sol`, and of a name in `Sol de la Cruz`.
    own += [p for p in pieces if p == "Sol"]
    is_copy = bool(re.search(r"\(\d+\)", name))
    kept = [
        p
        for before, p, after in zip(["", *pieces], pieces, [*pieces[1:], ""], strict=False)
        if p in own
        or (p.isdigit() and p not in topics and not is_copy)
        or (fold(p) == "de" and before in own and after in own)
    ]
    return "" if not own else name if len(kept) == len(pieces) else " ".join(kept)
