"""What runs for one function: the statements, helper files and data that it needs, and no more."""

import ast
import builtins
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from posixpath import basename, dirname

from compmath.practice.archives import bytes_of
from compmath.practice.documents import COPY_MARK
from compmath.practice.script import DEFINITIONS, IMPORTS, Script, Statement, bound_by
from compmath.practice.submissions import Submission

MAX_DATA_BYTES = 500_000
_INSTALLED = {"numpy", *sys.stdlib_module_names}
_FILE_NAME = re.compile(r"""['"/\\]([^'"/\\\n]{1,100}\.[A-Za-z]\w{0,4})['"]""")
_IMPORTED_BY_NAME = re.compile(r"""(?:import_module|__import__)\(\s*['"]([^'"\n]+)""")


@dataclass
class Program:
    source: str
    """The script's own lines in their places, with the others blank."""
    filename: str
    modules: dict[str, str] = field(default_factory=dict)
    """The same of each helper file, by the name that imports it."""
    data: dict[str, bytes] = field(default_factory=dict)
    """The files that the code names, by their path."""
    helpers: set[str] = field(default_factory=set)
    """The paths of `modules` and `data`."""


def needed(script: Script, names: Iterable[str], end: Statement | None = None) -> list[Statement]:
    """The statements that give `names` their values, with all that those need in turn.

    With `end`, a name that has a value by that statement keeps it, whatever comes later.
    """
    kept: set[Statement] = set()
    queue = [*names, "*"]
    seen = set(queue)
    for name in queue:
        setters = script.setting(name)
        earlier = [s for s in setters if end and s.line <= end.line]
        setters = earlier if earlier or (end and hasattr(builtins, name)) else setters
        if len(setters) > 1 and not script.is_kept_aside(name):
            last = max(setters, key=lambda statement: statement.line)
            setters = [last] if isinstance(last.node, ast.FunctionDef) else setters
        for statement in setters:
            kept.add(statement)
            queue += statement.uses - seen
            seen |= statement.uses
    return sorted(kept, key=lambda statement: statement.line)


@lru_cache(maxsize=16)
def needed_by(script: Script, name: str, start: Statement, *, as_written: bool) -> list[Statement]:
    """What the version of the function `name` that `start` defines needs.

    Its names have the values that the whole file gives them or, `as_written`, that they had then.
    """
    own = [start]
    for later in (s for s in script.binding(name) if s.line > start.line):
        if not isinstance(later.node, ast.Assign) or re.match(
            rf"{name}\s*=\s*{name}\(", later.text
        ):
            break
        own.append(later)  # such as f = np.vectorize(f)
    uses = {used for statement in own for used in statement.uses} - {name}
    others = needed(script, uses, start if as_written else None)
    # Other versions stay out, unless this one is built on an earlier one: `old = f`.
    wraps = any(
        name in s.uses and s.line < start.line and isinstance(s.node, ast.Assign) for s in others
    )
    others = [s for s in others if name not in s.binds or (wraps and s.line < start.line)]
    return sorted({*own, *others}, key=lambda statement: statement.line)


def assemble(script: Script, statements: list[Statement], work: Submission) -> Program:
    """`statements` as a program, with whatever they import or open among the files of `work`."""
    program = Program(_source([*_plain_prints(script), *statements]), script.name)
    wanted: dict[str, set[str]] = {}
    queue = [(script, statements)]
    for importer, kept in queue:
        text = "\n".join(statement.text for statement in kept)
        for module in _imports(kept, text):
            words = wanted.get(module, set()) | set(re.findall(r"\w+", text))
            if words != wanted.get(module) and (helper := _helper(module, importer, work)):
                wanted[module] = words
                queue.append((helper, needed(helper, words)))
                program.modules[module] = _source(queue[-1][1])
                program.helpers.add(helper.name)
        if named := set(_FILE_NAME.findall(text)):
            _add_data(program, named, work)
    return program


def _plain_prints(script: Script) -> list[Statement]:
    """A script's `print("…")` can do no harm, and learners use it to see that their file ran."""
    plain = re.compile(r"""print\((?:'[^'\n]*'|"[^"\n]*")\)""")
    is_script = "print(" in script.text and not script.place(1)[0]
    return [s for s in script.statements if plain.fullmatch(s.text)] if is_script else []


def _source(statements: list[Statement]) -> str:
    lines = [""] * max((s.line + s.text.count("\n") for s in statements), default=0)
    used = set().union(*(s.uses for s in statements))
    for statement in statements:
        own = _without_idle_imports(statement, used).split("\n")
        lines[statement.line - 1 : statement.line - 1 + len(own)] = own
    return "\n".join(lines) + "\n"


def _without_idle_imports(statement: Statement, used: set[str]) -> str:
    """A function's text, less the imports inside it that nothing uses."""
    if not isinstance(statement.node, DEFINITIONS) or "import " not in statement.text:
        return statement.text
    lines, nodes = statement.text.split("\n"), list(ast.walk(statement.node))
    used = used | {node.id for node in nodes if isinstance(node, ast.Name)}
    top = (statement.node.end_lineno or 0) - len(lines) + 1
    for node in nodes:
        if isinstance(node, IMPORTS) and not used & set(map(bound_by, node.names)):
            line = lines[node.lineno - top]
            if node.end_lineno == node.lineno and re.fullmatch(r"\s+(import|from) [^;]*", line):
                lines[node.lineno - top] = line[: node.col_offset] + "pass"
    return "\n".join(lines)


def _imports(statements: list[Statement], text: str) -> list[str]:
    """The modules that may be the student's own."""
    names = _IMPORTED_BY_NAME.findall(text)
    for root in (s.node for s in statements if s.node and "import " in s.text):
        for node in ast.walk(root):
            if isinstance(node, ast.Import):
                names += [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                names += [node.module or ""]
                names += [f"{node.module or ''}.{alias.name}".strip(".") for alias in node.names]
    return [name for name in names if name and name.partition(".")[0] not in _INSTALLED]


def _helper(module: str, importer: Script, work: Submission) -> Script | None:
    """The file that `module` means: the nearest to the importer that has its name."""
    if written := importer.written_file(f"{module}.py"):
        return written
    wanted, here = "/" + module.replace(".", "/").lower(), dirname(importer.name)
    found = []
    for path, file in work.files.items():
        if parts := re.fullmatch(r"(.*?)(?:/__init__)?\.(py|py\.txt|ipynb)", f"/{path.lower()}"):
            stem, kind = parts.groups()
            exact = stem.endswith(wanted)
            if (exact or COPY_MARK.sub("", stem).endswith(wanted)) and path != importer.name:
                distance = (dirname(path) != here, not path.startswith(here))
                found.append((distance, not exact, kind != "py", path, file))
    return work.script(*min(found)[-2:]) if found else None


def _add_data(program: Program, names: set[str], work: Submission) -> None:
    for path, file in work.files.items():
        room = MAX_DATA_BYTES - sum(map(len, program.data.values()))
        is_new = basename(path) in names and path not in program.data
        if is_new and (content := bytes_of(file, room)) is not None:
            program.data[path] = content
            program.helpers.add(path)
