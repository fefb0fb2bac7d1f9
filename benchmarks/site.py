"""The site in Chromium: its weight, how soon and how fast it runs, and its build.

    python -m benchmarks.site [CLASS ...] [--rounds 3] [--every 3] [--jupyterlite]

The first result races a page that only starts Pyodide, as npm has it, and imports NumPy and
pydantic from their wheels. Each visit is a first one, with empty caches, over loopback.
"""

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import threading
import timeit
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks import harness, jupyterlite
from compmath.course.catalog import CourseClass, discover
from compmath.course.selection import select
from compmath.render.site.runtime import BROWSER, TOOLS, runtime_folder

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
TENFOLD = {"304": ("pasos", "3000"), "313": ("secuencia", str([1.0, 0.5, -0.3, 0.2, 0.9] * 10))}
IDLE = "#lab[aria-busy=false]"
BARE = """<script>
new Worker("bare.js", {type: "module"}).onmessage = () => document.body.append(new Image(9, 9))
</script><body>"""
BARE_WORKER = """import { loadPyodide } from "./node_modules/pyodide/pyodide.mjs";
const wheels = WHEELS.map(async (name) => (await fetch(name)).arrayBuffer());
const python = await loadPyodide();
for (const wheel of wheels) python.unpackArchive(await wheel, "zip");
python.runPython("import numpy; from pydantic import BaseModel");
postMessage("");"""
# Each step of the first slider, from its event to the frame that shows the new figures.
SLIDE = """async () => {
  const lab = document.querySelector("#lab"), slider = lab.querySelector("[type=range]");
  const times = [];
  const way = slider?.value === slider?.max ? -1 : 1;
  for (let turn = 0; slider && turn < 8; turn++) {
    slider.stepUp(turn % 2 ? -way : way);
    const start = performance.now();
    slider.dispatchEvent(new Event("input", {bubbles: true}));
    await new Promise((done) => new MutationObserver(done).observe(lab, {attributes: true}));
    await new Promise(requestAnimationFrame);
    if (!lab.querySelector(".stale")) times.push((performance.now() - start) / 1000);
  }
  return times;
}"""
WATCH_KEYS = """() => {
  window.waits = [];
  addEventListener("keydown", ({timeStamp}) => requestAnimationFrame(() =>
    setTimeout(() => waits.push((performance.now() - timeStamp) / 1000))), true);
}"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@contextmanager
def visit(browser: Browser, address: str, ready: str) -> Iterator[Page]:
    with closing(browser.new_context()) as context:
        page = context.new_page()
        page.set_default_timeout(300_000)
        page.goto(address)
        page.wait_for_selector(ready)
        yield page


def write_bare_page(folder: Path) -> None:
    version = json.loads((TOOLS / "package.json").read_bytes())["dependencies"]["pyodide"]
    folder.mkdir()
    npm = [shutil.which("npm") or "npm", "install", "--prefix", ".", "--ignore-scripts"]
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:", *BROWSER]
    for command in ([*npm, f"pyodide@{version}"], [*pip, "-r", TOOLS / "requirements.txt"]):
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
    wheels = [wheel.name for wheel in folder.glob("*.whl") if "charset" not in wheel.name]
    (folder / "index.html").write_text(BARE)
    (folder / "bare.js").write_text(BARE_WORKER.replace("WHEELS", json.dumps(wheels)))


def weights(browser: Browser, host: str, classes: Sequence[CourseClass]) -> dict[str, float]:
    """The bytes of each page and all that it loads, with no compression."""
    entries = "['navigation', 'resource'].flatMap(type => performance.getEntriesByType(type))"
    found = {}
    for c in classes:
        with visit(browser, f"{host}/site/{c.id}.html", ".ready") as page:
            page.evaluate("document.fonts.ready.then(() => {})")
            found[c.id] = sum(page.evaluate(f"{entries}.map(entry => entry.decodedBodySize)"))
    return found


def first_result(browser: Browser, host: str, rounds: int, lite: str) -> dict[str, float]:
    def load(address: str, ready: str) -> None:
        with visit(browser, f"{host}/{address}", ready):
            pass

    sides = {
        "site": partial(load, "site/313.html?Whh=1.5", f"{IDLE} figure svg"),
        "bare": partial(load, "bare/", "img"),
    }
    sides |= {"lite": partial(load, lite, jupyterlite.READY)} if lite else {}
    return harness.race(sides, rounds, 0)


def slider_times(browser: Browser, host: str, classes: Sequence[CourseClass]) -> dict[str, float]:
    found = {}
    for c in classes:
        with visit(browser, f"{host}/site/{c.id}.html", ".ready") as page:
            page.click("#lab .main")
            page.wait_for_selector(IDLE)
            if times := page.evaluate(SLIDE):
                found[c.id] = statistics.median(times)
    return found


def tenfold_times(browser: Browser, host: str, number: str) -> list[float]:
    """A slider at the lab's usual size, and with ten times the steps."""
    name, value = TENFOLD[number]
    with visit(browser, f"{host}/site/{number}.html", ".ready") as page:
        times = []
        for text in (page.input_value(f"#set-{name}"), value):
            page.fill(f"#set-{name}", text)
            page.click("#lab .main")
            page.wait_for_selector(IDLE)
            times.append(statistics.median(page.evaluate(SLIDE)))
        return times


def typing_times(browser: Browser, host: str) -> list[float]:
    """From each key to the frame after it, while class 336 trains."""
    with visit(browser, f"{host}/site/336.html", ".ready") as page:
        page.click("#lab .main")
        page.wait_for_selector("progress[value]")
        page.locator("#exercise").scroll_into_view_if_needed()
        page.click(".cm-content")
        page.evaluate(WATCH_KEYS)
        page.keyboard.type("x = np.exp(z) / np.exp(z).sum()", delay=50)
        assert not page.query_selector(IDLE), "the lab ended before the typing did"
        return page.evaluate("waits")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "classes", nargs="*", help="by default, all; 304, 313 and 336 are always built"
    )
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--every", type=int, default=3, help="slide one quick lab in so many")
    parser.add_argument("--jupyterlite", action="store_true", help="install it, and race it too")
    options = parser.parse_args()
    names = sorted({*TENFOLD, "336", *options.classes}) if options.classes else []
    classes, took = select(discover(), names, None), harness.duration
    runtime_folder()
    with TemporaryDirectory() as folder, served(Path(folder)) as host, sync_playwright() as driver:
        build = harness.process(sys.executable, "-m", "compmath", "site", f"{folder}/site", *names)
        cold, warm = timeit.repeat(build, number=1, repeat=2)
        write_bare_page(Path(folder, "bare"))
        pyodide, lite = Path(folder, "bare/node_modules/pyodide"), ""
        if options.jupyterlite:
            [course] = Path(folder, "site").glob("course-*.zip")
            lite = jupyterlite.build(Path(folder, "lite"), pyodide, f"/site/{course.name}")
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        sizes = weights(browser, host, classes)
        first = first_result(browser, host, options.rounds, lite)
        quick = [c for c in classes if c.budget == "quick"]
        slides = slider_times(browser, host, quick[:: options.every])
        sized = {number: tenfold_times(browser, host, number) for number in TENFOLD}
        keys = typing_times(browser, host)
        print(f"Chromium {browser.version}, {harness.machine()}\n")
    heaviest = max(sizes, key=sizes.__getitem__)
    slow = ", ".join(f"{n} ({took(t)})" for n, t in slides.items() if t > 0.1)
    rows = {
        "Page weight, median": f"{statistics.median(sizes.values()) / 1000:.0f} kB",
        f"Page weight, heaviest ({heaviest})": f"{sizes[heaviest] / 1000:.0f} kB",
        "First live result of 313": took(first["site"]),
        "Only starting Pyodide, NumPy and pydantic": took(first["bare"]),
        "The first over the second": harness.ratio(first["site"] / first["bare"]),
        "The same lab in JupyterLite": took(first["lite"]) if lite else "not run",
        f"A slider, median of {len(slides)} quick labs": took(statistics.median(slides.values())),
        "Quick labs over 100 ms": slow or "none",
        **{f"A slider of {n}: usual size; 10×": "; ".join(map(took, t)) for n, t in sized.items()},
        "A key while 336 trains, median": took(statistics.median(keys)),
        "A key while 336 trains, worst": took(max(keys)),
        f"Build of {len(classes)} classes, every lab run": took(cold),
        "Build, cache warm": took(warm),
    }
    print(harness.table(["Measure", "Result"], rows.items()))


if __name__ == "__main__":
    main()
