"""The files that `compmath site` writes."""

import re
import shlex
import shutil
import signal
import subprocess
import sys
import zipfile
from html import unescape
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from urllib.request import urlopen

import pytest

from compmath.course.lessons import read_lesson
from tests.course.own_class import write_class
from tests.support import CLASSES, ROOT, cli


class Links(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.loaded, self.followed, self.tries, self.ids = [], [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.ids += [attrs["id"]] if "id" in attrs else []
        if target := attrs.get("href") or attrs.get("src") or attrs.get("srcset"):
            (self.followed if tag == "a" else self.loaded).append(target)
            self.tries += [target] * (attrs.get("class") == "button try")


def test_no_link_is_broken_and_nothing_comes_from_other_hosts(site):
    pages = {p.resolve(): Links(p.read_text(encoding="utf-8")) for p in site.rglob("*.html")}
    assert len(pages) > 2 * len(CLASSES)
    for path, page in pages.items():
        assert len(page.ids) == len(set(page.ids)), path
        assert not [url for url in page.loaded if urlsplit(url).netloc or url.startswith("/")]
        for url in map(urlsplit, page.loaded + page.followed):
            if not url.scheme:
                target = (path.parent / unquote(url.path)).resolve() if url.path else path
                assert target.exists(), (path, url)
                assert not url.fragment or url.fragment in pages[target].ids, (path, url)
    own_code = [*site.glob("static/**/*.js"), *site.glob("static/*.css"), site / "sw.js"]
    hosts = {
        h for file in own_code for h in re.findall(r"https?://([^/]+)", file.read_text("utf-8"))
    }
    assert hosts == {"www.w3.org"}  # the name of SVG's elements


def test_no_latex_is_left_raw(site):
    for path in site.rglob("*.html"):
        whole = path.read_text("utf-8")
        text = re.sub(r"<(pre|code|script|textarea)\b.*?</\1>", "", whole, flags=re.S)
        assert not re.findall(r".{0,20}(?:\$|\\(?!x[\da-f]{2})[a-z]{2,}).{0,20}", text), path
        assert "bad-formula" not in whole, path


@pytest.mark.parametrize(("lang", "folder"), [("es", ""), ("en", "en")])
def test_each_run_in_a_lesson_has_a_button_with_its_values(site, lang, folder):
    for number, course_class in CLASSES.items():
        blocks = re.findall(r"^```sh\n(.*?)^```", read_lesson(course_class, lang), re.S | re.M)
        lines = "".join(blocks).replace("\\\n", "").splitlines()
        runs = [shlex.split(line, True) for line in lines if line.startswith("compmath run ")]
        tries = Links((site / folder / f"{number}.html").read_text("utf-8")).tries
        assert len(tries) == len(runs) > 0, number
        for words, url in zip(runs, map(urlsplit, tries), strict=True):
            pairs = parse_qsl(url.query, keep_blank_values=True)
            again = [
                w for k, v in pairs for w in ([k, v] if k[0] == "-" else ["--set", f"{k}={v}"])
            ]
            again += ["compmath", "run", url.path.removesuffix(".html")]
            assert sorted(again + ["--lang", "en"] * (lang == "en")) == sorted(words), number


def test_an_own_class_stays_text_and_keeps_its_solution(site):
    for page in ("901.html", "index.html"):
        assert not re.search("<script>alert|<img src=x", (site / page).read_text("utf-8"))
    for file in (f for f in site.rglob("*") if f.is_file() and "runtime-" not in str(f)):
        contents = [file.read_bytes()]
        if file.suffix in (".zip", ".whl"):
            with zipfile.ZipFile(file) as archive:
                contents = list(map(archive.read, archive.namelist()))
        assert not any(b"# the secret" in content for content in contents), file


def test_the_install_instructions_work_as_written(site, tmp_path):
    """NumPy and the rest are lent by this environment, so that nothing is downloaded."""
    home = (site / "en/index.html").read_text("utf-8")
    install, run = unescape(re.findall("<pre><code>(.*?)</code>", home, re.S)[0]).splitlines()
    wheel = site / "en" / re.findall('<a download href="(.*?)"', home)[0]
    (tmp_path / wheel.name).write_bytes(wheel.read_bytes())
    there = {"cwd": tmp_path, "capture_output": True, "encoding": "utf-8", "check": True}
    apart = ["--no-deps", "--no-compile", "--target", "."]
    subprocess.run([sys.executable, *install.split()[1:], *apart], **there)
    where = subprocess.run(
        [sys.executable, "-c", "import compmath as c; print(c.__file__)"], **there
    )
    assert where.stdout.startswith(str(tmp_path.resolve()))
    assert "0.856183" in subprocess.run([sys.executable, *run.split()[1:]], **there).stdout


def test_a_rebuild_runs_and_replaces_only_what_changed(tmp_path):
    site, own = tmp_path / "site", write_class(tmp_path / "own")

    def build(number):
        return cli("site", site, number, "--edition", "en", "--classes", own.parent).stdout

    assert " 1 labs run" in build(901)
    assert '<html lang="en">' in (site / "901.html").read_text("utf-8")
    assert sorted(p.stem for p in site.rglob("*.html")) == ["901", "glosario", "index", "search"]
    (site / "CNAME").write_text("mine")
    (own / "README.md").write_text("# 901\n\nLección corregida.\n", encoding="utf-8")
    assert " 0 labs run" in build(901)
    assert "Lección corregida" in (site / "901.html").read_text(encoding="utf-8")
    own.rename(own.with_name("902-prueba"))
    assert " 1 labs run" in build(902)
    assert {p.name for p in site.iterdir()} & {"901.html", "902.html", "CNAME"} == {
        "902.html",
        "CNAME",
    }


def test_a_site_of_release_0_1_0_becomes_what_a_new_one_is(tmp_path):
    def build(site):
        assert " 1 labs run" in cli("site", site, 313).stdout
        return {file.relative_to(site) for file in site.rglob("*") if file.is_file()}

    shutil.unpack_archive(ROOT / "tests/stored/0.1.0.zip", tmp_path)
    (tmp_path / "site/CNAME").write_text("mine")
    assert build(tmp_path / "site") == build(tmp_path / "new") | {Path("CNAME")}
    assert "0.856183" in (tmp_path / "site/en/313.html").read_text("utf-8")


def test_without_npm_it_builds_the_reading_site_and_says_so(tmp_path):
    bare = {"PATH": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    done = cli("site", tmp_path / "site", 313, "--edition", "es", env=bare)
    assert done.returncode == 0
    assert "npm, which comes with Node.js, is missing" in done.stderr
    assert "0.856183" in (tmp_path / "site/313.html").read_text("utf-8")
    assert not list((tmp_path / "site").glob("runtime-*"))


def test_serve_opens_the_site_on_loopback(tmp_path, monkeypatch):
    (opener := tmp_path / "open.py").write_text("import sys; print('opened', sys.argv[1])")
    monkeypatch.setenv("BROWSER", f"{sys.executable} {opener} %s")
    site = ["site", tmp_path / "site", "901", "--classes", write_class(tmp_path / "own").parent]
    command = [sys.executable, "-m", "compmath", *site, "--serve", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = next(line for line in server.stdout if "opened" in line).split()[1]
            assert address.startswith("http://127.0.0.1:")
            with urlopen(f"{address}sw.js", timeout=30) as response:
                assert response.headers["Content-Type"] == "text/javascript"
            taken = cli(*site, "--serve", "--port", urlsplit(address).port)
            assert (taken.returncode, "--port" in taken.stderr) == (2, True)
        finally:
            server.send_signal(signal.SIGTERM)


@pytest.mark.parametrize("name", ["notes.txt", "index.html"])
def test_a_folder_that_is_not_ours_is_left_alone(tmp_path, name):
    (tmp_path / name).write_text("mine")
    assert cli("site", tmp_path).returncode == 2
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [(name, "mine")]
