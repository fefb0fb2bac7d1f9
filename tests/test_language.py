"""No message lacks a language: a walk over the source, then the commands as a user meets them."""

import ast
import json
import re
from string import Formatter

import pytest

from tests.support import CLASSES, ROOT, called, cli, python

PACKAGE = ROOT / "compmath"
BILINGUAL = """api errors files holdout/* leaks cli/* course/* lab/* data/**/* written/*
    render/console render/practice render/verdicts dl/models/hub dl/models/loading dl/models/saving
    practice/workspace practice/ledger practice/settings practice/starters practice/watching
    practice/checking practice/guidance practice/in_notebook practice/proof render/site/build"""
ONLY_HELP = {"train", "predict", "azure", "grade", "assign"}  # their errors are English
FOR_AUTHORS = {"diagrams", "texts", "models"}  # they refuse a class's own text.toml
SPEAKERS = (
    r"\w*(Input|Lab|Format)Error|_?note|print_(note|error)|.*tell|.*notes\.append|noted|track"
)
ENGLISH = re.compile(
    r"(?<![\w<|-])(the|of|and|or|to|for|with|is|not|your|this|default|required|usage|options"
    r"|arguments|commands|show this|missing|invalid|file|dir|int|str|path|float)(?![\w-])",
    re.IGNORECASE,
)


def calls(source):
    return [
        (ast.unparse(n.func), n) for n in ast.walk(ast.parse(source)) if isinstance(n, ast.Call)
    ]


def prose(node):
    """The words that an expression spells out itself, outside any call."""
    if isinstance(node, ast.Constant):
        return node.value if isinstance(node.value, str) else ""
    if isinstance(node, ast.JoinedStr | ast.BinOp | ast.IfExp | ast.BoolOp):
        return " ".join(map(prose, ast.iter_child_nodes(node)))
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") == "format":
        return prose(node.func.value)
    return ""


def words(text):
    """Without placeholders, options and commands, which are the same in both languages."""
    return re.findall(r"[^\W\d_]{2,}", re.sub(r"\{.*?\}|--[\w-]+|compmath \w+", "", text))


def bare_literals(source, only_help=False):
    for name, call in calls(source):
        said = [k.value for k in call.keywords if k.arg == "help"]
        if re.fullmatch(SPEAKERS, name) and not only_help:
            said += call.args[1:2] if name == "track" else call.args[:1]
        yield from (node.lineno for node in said if words(prose(node)))


def places(node):
    if isinstance(node, ast.JoinedStr):
        holes = (v.value for v in node.values if isinstance(v, ast.FormattedValue))
        names = {n.id for hole in holes for n in ast.walk(hole) if isinstance(n, ast.Name)}
        return sorted({"es" if name == "en" else name for name in names})
    fields = Formatter().parse(node.value.replace("{{", "").replace("}}", ""))
    return sorted(field for _, field, _, _ in fields if field is not None)


def lopsided(source):
    for name, call in calls(source):
        sides = [a for a in call.args if isinstance(a, ast.Constant | ast.JoinedStr)]
        if name not in ("Text", "language.Text", "say", "about") or len(sides) != 2:
            continue
        if name == "Text" and "from rich.text import Text" in source:
            continue
        es, en = (words(prose(side)) for side in sides)
        if places(sides[0]) != places(sides[1]) or (es == en and es[2:]) or (en[2:] and not es):
            yield call.lineno


def faults(find, paths):
    return [f"{p.relative_to(ROOT)}:{n}" for p in paths for n in find(p, p.read_text("utf-8"))]


def test_no_message_is_a_bare_literal():
    paths = [path for pattern in BILINGUAL.split() for path in PACKAGE.glob(f"{pattern}.py")]
    paths = [path for path in paths if path.stem not in FOR_AUTHORS]
    assert len(paths) > 60
    assert not faults(lambda path, source: bare_literals(source, path.stem in ONLY_HELP), paths)


def test_every_text_has_two_sides_with_the_same_places():
    assert not faults(lambda _, source: lopsided(source), PACKAGE.rglob("*.py"))


@pytest.mark.parametrize(
    ("find", "source"),
    [
        (bare_literals, 'raise InputError(f"No {x} here." + hint)'),
        (bare_literals, 'self.notes.append("Left out {}.".format(n))'),
        (bare_literals, 'typer.Option(help="Print it.")'),
        (bare_literals, 'track(steps, "Training", 3)'),
        (lopsided, 'Text("Falta {}.", "{} lacks {}.")'),
        (lopsided, 'Text(f"Falta {a}.", f"{b} is missing.")'),
        (lopsided, 'say("Print it now.", "Print it now.")'),
    ],
)
def test_the_walk_finds_a_planted_fault(find, source):
    assert list(find(source)) == [1]


EVERY_HELP = """
import json, typer
from typer.testing import CliRunner
from compmath.cli.app import app

def paths(command, path):
    yield path
    for name in command.list_commands(None) if hasattr(command, "list_commands") else ():
        yield from paths(command.get_command(None, name), [*path, name])

every = paths(typer.main.get_command(app), [])
print(json.dumps({" ".join(p): CliRunner().invoke(app, [*p, "--help"]).output for p in every}))
"""


def test_each_commands_help_is_in_one_language():
    es, en = (
        json.loads(python("-c", EVERY_HELP, env={"LANGUAGE": system}).stdout)
        for system in ("es_MX", "en_GB")
    )
    assert {"", "run", "azure submit gpt"} <= es.keys()
    assert all(text.startswith("Uso: ") for text in es.values())
    assert not {name: found for name, text in es.items() if (found := ENGLISH.findall(text))}
    assert not [name for name, text in en.items() if re.search(r"[áéíóúñ¿]|\b(de|la|el)\b", text)]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("313", "No existe la orden '313'. ¿Quisiste decir 'run 313'?"),
        ("show", "Falta el argumento 'CLASE'"),
        ("run --jsno", "No existe la opción"),
        ("run --part", "necesita un valor"),
        ("run --part x", "no es un número entero"),
        ("run --all=1", "no lleva valor"),
        ("run --lang fr", "no es ninguno de"),
        ("hint --level 9", "fuera del intervalo"),
        ("schema 313 314", "Sobran argumentos"),
        ("run 313 --params nada.json", "no existe ese archivo"),
        ("run 313 --set Whh=1e9", "debe ser menor o igual que 1000000"),
    ],
)
def test_a_mistake_is_explained_in_the_systems_spanish(line, says):
    done = cli(*line.split(), env={"LANGUAGE": "es"})
    assert (done.returncode, ENGLISH.findall(done.stderr)) == (2, [])
    assert says in done.stderr


def test_lang_counts_wherever_it_stands_and_wins_over_the_environment():
    assert cli("verify", "--help", "--lang", "ES").stdout.startswith("Uso:")
    assert cli("--lang=en", "run", "--help", env={"COMPMATH_LANG": "es"}).stdout.startswith("Usage")
    script = CLASSES["313"].folder / "lab.py"
    assert python(script, "--help", "--lang", "es").stdout.startswith("Uso:")
    assert "no se entiende --sett" in python(script, "--sett", env={"LANGUAGE": "es"}).stderr


def test_a_workspace_sets_the_edition_but_not_the_language_of_commands(tmp_path):
    there = {"cwd": tmp_path, "env": {"LANGUAGE": "es"}}
    assert cli("init", ".", 321, "--lang", "en", **there).stdout.endswith("añade --lang es\n")
    for command in ("catalog", "check", "hint", "progress"):
        assert cli(command, **there).stdout.endswith("\nEn español: añade --lang es\n")
    assert json.loads(cli("progress", "--json", **there).stdout)
    assert "No existe la clase 999" in cli("run", 999, **there).stderr
    refusal = cli("run", 313, "--set", "Whh=x", **there).stderr
    assert refusal.endswith("is not a number. (En español: añade --lang es)\n")


def test_a_note_is_spanish_on_screen_and_the_same_in_json(tmp_path):
    rows = [f"{i % 40},5;{i % 7}%;{'sí' if i % 40 > 17 else 'no'}" for i in range(120)]
    table = tmp_path / "t.csv"
    table.write_text("\n".join(["Clientes;;", ";;", "edad;tasa;compra", *rows]), encoding="utf-8")
    given = [f"datos={table}", "objetivo=compra", "filas=[90]", "arboles=5", "pasos=5"]
    run = ["run", 347, *(f"--set={value}" for value in given)]
    es, en = (json.loads(called(*run, "--json", "--lang", lang).stdout) for lang in ("es", "en"))
    assert es == en
    assert "Column 'tasa' has values such as '0%' (line 4): read as fractions" in es["avisos"]
    screen = " ".join(called(*run).stdout.split())
    assert "La columna 'tasa' tiene valores como '0%' (línea 4): se leen como fracciones" in screen
    assert "Left out" not in screen
