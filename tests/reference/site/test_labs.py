"""Labs, run by Python in the browser."""

import json
import re
import shlex
from urllib.parse import urlencode

from selenium.webdriver import ActionChains
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.keys import Keys

from tests.reference.site.browser import PHONE, in_both
from tests.support import cli

TIP = "#vg-tooltip-element.visible"
HOSTILE = "<img src=x onerror=document.title='taken'>"


def numbers(text):
    return {float(n) for n in re.findall(r"-?\d+\.\d+(?:e[-+]\d+)?", text.replace("−", "-"))}


@in_both
def test_the_address_and_the_controls_run_the_lab(page, host):
    page.open("en/313.html?utm_source=mail")
    assert "0.856183" in page.text(".output")
    assert not [path for path in host.served if "pyodide" in path]

    page.open("en/313.html?Whh=0")
    page.wait_for("0.646929", ".output")
    page.find("#lab figure svg")
    assert "_" not in page.text("#lab figure") + page.text(".control .gloss")
    page.find("[type=range]:has(+ #set-Whh)").send_keys(Keys.RIGHT)
    page.until("location.search == '?Whh=0.01'")
    page.done()
    expected = json.loads(cli("run", 313, "--set", "Whh=0.01", "--json").stdout)
    assert expected["estados"][-1]["h"] in numbers(page.text(".output"))

    page.fill("#set-bh", HOSTILE)
    page.wait_for("is not a number", "#refusal-bh")
    assert "<img" in page.text("#refusal-bh")
    page.click("[type=reset]")
    page.wait_for("0.856183", ".output")
    page.until("location.search == ''")
    assert page.text("#refusal-bh") == ""


@in_both
def test_a_figure_that_is_refilled_is_the_one_drawn_afresh(page):
    """Far values move its domain, its ticks and its margins."""
    drawing = """[...document.querySelectorAll('#lab figure svg, #lab figure svg *')]
        .map(node => node.cloneNode().outerHTML + (node.firstChild?.data ?? '')).sort()"""
    page.open("en/313.html?Whh=1")
    page.done()
    first = page.find("#lab figure svg")
    page.fill("#set-Wxh", "0.001" + Keys.ENTER)
    page.until("location.search.includes('0.001')")
    page.done()
    assert page.find("#lab figure svg") == first
    unseen = "#lab figure .mark-symbol [fill=transparent]"
    assert not page.all(unseen)
    ActionChains(page.driver).move_to_element(page.reach(first)).perform()
    ActionChains(page.driver).move_to_element(page.find(unseen)).perform()
    page.wait_for("(1, 1)", TIP)
    refilled = page.js(drawing)
    page.open("en/313.html?Whh=1&Wxh=0.001")
    page.done()
    assert page.js(drawing) == refilled


def test_text_in_the_address_stays_text(page):
    page.open(f"901.html?{urlencode({'texto': HOSTILE})}")
    page.wait_for(HOSTILE, ".output")
    page.open(f"901.html?{urlencode({HOSTILE: 1})}")
    page.wait_for("<img", "#refusal")
    assert not page.all("#lab img")
    assert page.driver.title != "taken"


def test_each_experiment_gives_what_its_command_gives(page):
    page.open("305.html")
    commands = page.all(".command:has(.try)")
    assert len(commands) > 2
    swept = 0
    for command in commands:
        words = shlex.split(page.js("arguments[0].firstChild.textContent", command))
        page.click(page.js("arguments[0].lastChild", command))
        page.done()
        lines = cli(*words[1:], "--json").stdout
        shown, given = numbers(page.text(".output")), numbers(lines + " ".join(words))
        assert len(shown) > 3
        assert {number for number in shown if abs(number) > 1e-7} <= given, words
        swept += "Barrido" in page.text("#lab .status")
    assert swept
    page.click(".back")
    page.until("Math.abs(arguments[0].getBoundingClientRect().top - 400) < 400", commands[-1])


def test_training_shows_progress_and_stops(page):
    page.open("en/336.html")
    before = page.text(".output")
    page.click("#lab .main")
    page.find("progress[value]")
    page.click(".stop")
    page.done()
    assert page.text("#lab .status").startswith("Stopped.")
    assert page.text(".output") == before
    page.click("#quiz button")  # Python starts again
    page.fill(".problems input", "9 9 9" + Keys.ENTER)
    page.wait_for("✗", ".problems")


def test_figures_give_values_and_enlarge_without_python(page, host):
    page.resize(PHONE)
    page.open("en/325.html")
    finger = ActionBuilder(page.driver, mouse=PointerInput("touch", "finger"))
    finger.pointer_action.move_to(page.reach("figure .shaded img")).pointer_down().pointer_up()
    finger.perform()
    assert page.until(lambda: numbers(page.text(TIP)))

    page.resize((1280, 800))
    page.open("en/325.html")
    ActionChains(page.driver).move_to_element(page.reach("figure .shaded img")).perform()
    drawing = page.find("figure .shaded svg")
    ActionChains(page.driver).move_by_offset(3, 3).perform()
    assert page.until(lambda: numbers(page.text(TIP)))
    page.find("figure:has(.shaded svg) .enlarge").send_keys(Keys.ENTER)
    page.until(lambda: drawing.rect["width"] > 0.9 * page.js("innerWidth"))
    ActionChains(page.driver).send_keys(Keys.ESCAPE).perform()
    page.until("!document.querySelector('.large')")
    assert not [path for path in host.served if "pyodide" in path]


def test_on_a_phone_a_slider_and_its_figure_are_seen_together(page):
    page.resize(PHONE)
    page.open("313.html#lab")
    figure, slider, dock = (
        page.js("document.querySelector(arguments[0]).getBoundingClientRect().toJSON()", selector)
        for selector in ("#lab figure img", "#lab [type=range]", "#lab form")
    )
    assert 0 < figure["top"] < figure["bottom"] < dock["top"] < slider["bottom"] < PHONE[1]


@in_both
def test_the_course_goes_on_with_no_network(page, host):
    page.open("en/index.html")
    page.click(".offline button")
    page.wait_for("now works offline", ".offline")
    host.close()
    page.open("en/313.html?Whh=0")
    page.wait_for("0.646929", ".output")
    page.find("#lab figure svg")
    assert page.js("[...document.images].every(image => image.naturalWidth)")


def test_a_page_that_has_run_opens_again_with_no_network(page, host):
    page.open("313.html?Whh=1.5")
    page.done()
    page.until("caches.match(performance.getEntriesByType('resource')[0].name).then(Boolean)")
    page.until(lambda: any("editor.js" in path for path in host.served))
    page.until("caches.match(arguments[0]).then(Boolean)", f"{host.address}313.html")
    host.close()
    page.open("313.html?Whh=0")
    page.wait_for("0.646929", ".output")


def test_python_that_cannot_be_fetched_is_reported(page, host):
    page.open("en/313.html")
    host.close()
    page.click("#lab .main")
    page.wait_for("could not be downloaded", "#refusal")
    page.errors.clear()
