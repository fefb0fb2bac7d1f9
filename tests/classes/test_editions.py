"""Nothing that a class shows is missing from either edition."""

import ast
import re
from dataclasses import is_dataclass

import pytest

from compmath.course.golden import read_golden
from compmath.course.illustrations import illustrations
from compmath.course.running import load_lab
from compmath.lab.layout import entries, layout_of
from compmath.lab.texts import read_tables
from compmath.lab.types import Role
from compmath.language import LANGUAGES, Text, speaking
from tests.support import CLASSES, ROOT, every_class

_NOTATION = """
adam adamw argmax argmin bert cos diag dropout elu exp gelu gpt gru llama log logit logits lstm
max min mlp mod nats relu resnet rmsprop rnn sgd sin softmax softplus sqrt svm swish tanh token
tokens top transformer var xavier xor
"""
NOTATION = set(_NOTATION.split())
TASKS = ROOT / "compmath/tasks"
WORDINGS = [
    *TASKS.glob("*.toml"),
    *(f for c in CLASSES.values() for f in c.folder.glob("text.toml")),
]
CODE = [*TASKS.glob("*.py"), *(f for c in CLASSES.values() for f in c.folder.glob("*.py"))]
by_folder = {"ids": lambda path: f"{path.parent.name[:5]}-{path.name}"}


def words(text):
    """Those of three letters or more. Wxh, ReLU and d_model are symbols; {name} is a place."""
    text = re.sub(r"\{\w+(:[^{}]*)?\}|\w*[_\d]\w*", " ", text)
    found = re.findall(r"\b(?:[a-záéíóúüñ]{3,}|[A-ZÁÉÍÓÚ][a-záéíóúüñ]{3,})\b", text)
    return {word.lower() for word in found} - NOTATION


def pairs(table):
    """Every entry of a TOML file, as its two sides."""
    match table:
        case [str(), str()]:
            yield table
        case str():
            yield table, table
        case dict() | list():
            yield from (pair for _, inner in entries(table) for pair in pairs(inner))


def strings(value):
    if isinstance(value, str):
        yield value
    elif is_dataclass(value):
        yield from strings([v for k, v in vars(value).items() if k != "surface"])
    elif isinstance(value, dict):
        yield from strings(list(value.items()))
    elif isinstance(value, list | tuple):
        yield from (text for item in value for text in strings(item))


def texts_of(value, layout):
    """Each string of an output, map keys included, with its role."""
    if isinstance(value, str) and layout.kind == "text":
        yield value, layout.role
    for key, item in entries(value) if isinstance(value, list | dict) else ():
        if layout.kind == "map":
            yield key, layout.role
        yield from texts_of(item, layout.child(key))


@pytest.mark.parametrize("file", WORDINGS, **by_folder)
def test_each_entry_has_both_languages(file):
    for es, en in pairs(read_tables(file)):
        assert es.strip() and en.strip()
        assert es != en or len(words(es)) < 3, f"not translated: {es}"
        assert not re.search("[¿¡«]", en), en
        places = (set(re.findall(r"(?<![_^])\{(\w+)[:}]", side)) for side in (es, en))
        assert next(places) == next(places), es


@every_class
def test_a_lone_string_is_notation(course_class):
    def lone(table):
        if isinstance(table, dict):
            yield from (text for inner in table.values() for text in lone(inner))
        elif isinstance(table, str):
            yield table

    keys = {key.lower() for key in load_lab(course_class).params.model_fields}
    for text in lone(read_tables(course_class.folder / "text.toml")):
        assert words(text) <= keys, f"write it as a pair: {text}"


@every_class
def test_every_field_has_its_gloss(course_class):
    def check(layout, name, needed):
        assert isinstance(layout.gloss, Text) or not needed, f"{name} needs a gloss in text.toml"
        if layout.kind == "text" and name.startswith("out"):
            assert layout.role, f"{name}: say whether it is a Label or Verbatim"
        if layout.kind == "map":
            assert layout.role, f"{name}: say whether its keys are a Label or Verbatim"
        if layout.role is not Role.PLOTTED and layout.items:
            check(layout.items, name, False)
        for key, field in layout.fields.items() if layout.role is not Role.PLOTTED else ():
            is_word = words(key.replace("_", " ")) and field.role is not Role.PLOTTED
            check(field, f"{name}.{key}", "." not in name or is_word)

    lab = load_lab(course_class)
    check(layout_of(lab.params), "params", False)
    check(layout_of(lab.output), "output", False)


@every_class
@pytest.mark.parametrize("lang", LANGUAGES)
def test_labels_and_figures_use_only_words_of_their_edition(course_class, lang):
    lab, side = load_lab(course_class), LANGUAGES.index(lang)
    with speaking(lang):
        layout = layout_of(lab.output)
        golden = read_golden(course_class)
        golden.pop("avisos", None)  # notes get their Spanish from a run; test_language.py has them
        shown = list(texts_of(layout.shown(golden), layout))
    files = [*TASKS.glob("*.toml"), course_class.folder / "text.toml"]
    tables = [read_tables(file).get(name, {}) for file in files for name in ("labels", "values")]
    known = [pair[side] for pair in pairs(tables)] + list(lab.params.model_fields)
    known += [text for text, role in shown if role is Role.VERBATIM]
    known += strings(lab.params().model_dump(mode="json", exclude=_choices(lab)))
    drawn = illustrations(course_class, lang)
    diagrams = read_tables(course_class.folder / "diagrams.toml")
    used = [text for text, role in shown if role is Role.LABEL]
    used += strings([figure for name, figure in drawn.items() if name not in diagrams])
    assert words(" ".join(used)) - words(" ".join(known)) == set()


def _choices(lab):
    fields = layout_of(lab.params).fields
    return {name for name, field in fields.items() if field.holds(Role.LABEL)}


@pytest.mark.parametrize("file", CODE, **by_folder)
def test_no_refusal_is_written_in_the_code(file):
    positions = {"require": 1, "limit": 0, "InputError": 0}
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in positions:
            message = node.args[positions[name]]
            if isinstance(message, ast.Constant | ast.JoinedStr | ast.BinOp):
                literal = [n.value for n in ast.walk(message) if isinstance(n, ast.Constant)]
                prose = words(" ".join(map(str, literal)))
                assert name == "limit" and prose <= _parameter_names(file), ast.unparse(message)


def _parameter_names(file):
    """A product such as "capas × ancho" has only key names, which no edition translates."""
    return set(re.findall(r"(?m)^    (\w+):", file.read_text(encoding="utf-8").lower()))
