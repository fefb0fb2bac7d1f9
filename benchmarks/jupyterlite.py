"""The same lab in JupyterLite's console, served from this machine, for `benchmarks.site`.

Pyodide's own builds of IPython and the rest are on a CDN. Here its lock file is pointed at the same
packages from PyPI. The lab prints its result and draws nothing, which favours JupyterLite.
"""

import json
import shutil
import subprocess
import sys
import venv
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlencode

from compmath.render.site.runtime import BROWSER, TOOLS

PACKAGES = ["jupyterlite-core==0.8.8", "jupyterlite-pyodide-kernel==0.8.8"]
READY = ".jp-OutputArea-output:has-text('0.646929')"
_NEEDED = ["micropip", "comm", "ipython", "jedi", "numpy", "pydantic"]
_CODE = """import numpy, pydantic, pyodide.http
await (await pyodide.http.pyfetch("{course}")).unpack_archive(extract_dir="/site", format="zip")
import sys; sys.path.append("/site")
from compmath.course.catalog import discover
from compmath.course.selection import select_one
from compmath.course.running import Job, run_job
print(run_job(Job(select_one(discover(), "313"), {{"Whh": "0"}})).output)"""


def build(folder: Path, pyodide: Path, course: str) -> str:
    """Write it in `folder`, at the top of a host. Gives the address that runs the lab."""
    venv.create(tools := folder.with_name("jupyter"), with_pip=True)
    _run(tools / "bin/pip", "install", *PACKAGES)
    _run(tools / "bin/jupyter-lite", "build", "--apps", "repl", "--output-dir", folder, cwd=tools)
    _add_packages(shutil.copytree(pyodide, folder / "pyodide"))
    settings = json.loads((file := folder / "jupyter-lite.json").read_bytes())
    plugins = settings["jupyter-config-data"].setdefault("litePluginSettings", {})
    plugins.setdefault("@jupyterlite/pyodide-kernel-extension:kernel", {}).update(
        pyodideUrl=f"/{folder.name}/pyodide/pyodide.mjs", disablePyPIFallback=True
    )
    file.write_text(json.dumps(settings))
    query = urlencode({"kernel": "python", "code": _CODE.format(course=course)})
    return f"{folder.name}/repl/index.html?{query}"


def _add_packages(pyodide: Path) -> None:
    lock = json.loads((pyodide / "pyodide-lock.json").read_bytes())
    comm = {"name": "comm", "version": "0.2.3", "imports": ["comm"]}  # the kernel asks PyPI for it
    lock["packages"]["comm"] = lock["packages"]["decorator"] | comm
    names, ours = _NEEDED[:], (TOOLS / "requirements.txt").read_text().split()
    for name in names:
        depends = (_plain(other) for other in lock["packages"][name]["depends"])
        names += [other for other in depends if other not in names]
    pins = {name: f"{name}=={lock['packages'][name]['version']}" for name in names}
    pins |= {pin.partition("==")[0]: pin for pin in ours if pin.partition("==")[0] in names}
    download = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    _run(*download, *BROWSER, *pins.values(), cwd=pyodide)
    for wheel in pyodide.glob("*.whl"):
        name, version, *_ = wheel.name.split("-")
        digest = sha256(wheel.read_bytes()).hexdigest()
        lock["packages"][_plain(name)].update(file_name=wheel.name, version=version, sha256=digest)
    lock["packages"] = {name: lock["packages"][name] for name in names}
    (pyodide / "pyodide-lock.json").write_text(json.dumps(lock))


def _plain(name: str) -> str:
    return name.lower().replace("_", "-")


def _run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)
