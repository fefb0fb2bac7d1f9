import json

import pytest

from compmath.course.catalog import discover
from compmath.course.search import Place, search
from compmath.course.selection import select_one
from tests.course.own_class import write_class
from tests.support import CLASSES, called

COURSE = list(CLASSES.values())


@pytest.mark.parametrize("lang", ["es", "en"])
@pytest.mark.parametrize(
    ("topic", "first"),
    [
        ("sobreajuste", "309"),
        ("OVERFITTING", "309"),
        ("top-p", "331"),
        ("top p", "331"),
        ("regla de la cadena", "305"),
        ("chain rule", "305"),
        ("gradient", "297"),
        ("initialization", "307"),
        ("inicializacion", "307"),
        ("learning rates", "319"),
    ],
)
def test_a_topic_gives_a_few_classes_best_first(topic, first, lang):
    hits = search(COURSE, topic, lang)
    assert hits[0].course_class.id == first
    assert len(hits) <= 5


def test_a_lesson_is_quoted_only_in_the_editions_language(tmp_path):
    folder = write_class(tmp_path)
    (folder / "README.md").write_text("## Ñandúes\n\nUn tucán $x$ canta.", encoding="utf-8")
    (folder / "README.en.md").write_text("A toucan sings.", encoding="utf-8")
    course = discover([tmp_path])
    found = [search(course, topic, "es")[0][1:3] for topic in ("nandu", "tucan", "toucan")]
    quoted = (Place.LESSON, "…Un tucán … canta.…")
    assert found == [(Place.HEADING, "Ñandúes"), quoted, (Place.LESSON, "")]


def test_the_command_says_what_matched_or_that_nothing_did():
    assert "glosario: Sobreajuste" in called("catalog", "overfitting").stdout
    assert [row["id"] for row in json.loads(called("catalog", 313, "--json").stdout)] == ["313"]
    for topic, says in (("dropuot", "Did you mean 'dropout'"), ("(*", "No class covers '(*'")):
        done = called("catalog", topic)
        assert (done.returncode, done.stdout) == (2, "")
        assert says in done.stderr


@pytest.mark.parametrize(
    ("word", "number"),
    [("backprop", "305"), ("loss", "304"), ("learning rate", "319"), ("initialization", "307")],
)
def test_an_english_word_names_a_class(word, number):
    assert select_one(COURSE, word).id == number


@pytest.mark.parametrize(("topic", "lang"), [("chain rule", "en"), ("regla de la cadena", "es")])
def test_a_paragraph_that_opens_with_the_topic_in_bold_is_a_section(topic, lang):
    places = {hit.course_class.id: hit.place for hit in search(COURSE, topic, lang)}
    assert places["297"] <= Place.HEADING
