"""Writes 0.1.0.zip. Run it as a script, with that release and its `site` extra installed."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import uses

from compmath import dl
from compmath.course.catalog import discover
from compmath.dl import models
from compmath.dl.tokenizer import BytePairTokenizer, Vocabulary
from compmath.practice.judge import judge_of
from compmath.practice.names import starter_name, with_exercise
from compmath.practice.source import shown_solution
from compmath.render.site.build import build_site


def compmath(*words):
    command = [sys.executable, "-m", "compmath", *words]
    return subprocess.run(command, capture_output=True, check=False).stdout


def unlike_new(module, inputs, rng):
    """With no weight or running statistic at the value that it starts from."""
    for parameter in module.parameters():
        parameter.data[...] = rng.normal(0, 0.7, parameter.shape)
    module(*inputs)
    return module


def write_library(rng):
    gave = {}
    for name, (build, inputs) in uses.LAYERS.items():
        layer = unlike_new(build(), inputs, rng)
        dl.save(layer.state_dict(), f"weights/{name}.safetensors")
        gave[name] = uses.output(layer, inputs)
    tokenizers = {
        "gpt2": BytePairTokenizer.train(uses.TEXT, 20, ["<fin>"]),
        "bert": Vocabulary.train(uses.TEXT, "word", ["<fin>"]),
        "translator": Vocabulary.train(uses.TEXT, "character"),
    }
    for name, (build, inputs) in uses.MODELS.items():
        model = unlike_new(build(), inputs, rng)
        model.save_pretrained(f"models/{name}", tokenizers.get(name))
        gave[name] = uses.output(model, inputs)
    gave["read"] = {n: uses.reading(models.load_tokenizer(f"models/{n}")) for n in tokenizers}
    Path("gave.json").write_text(json.dumps(gave), encoding="utf-8")


def write_workspaces():
    """One just begun, and one with the solution that the release showed for every exercise."""
    compmath("init", "solved")
    for c in with_exercise(discover()):
        Path("solved", starter_name(c)).write_text(shown_solution(judge_of(c).exercise), "utf-8")
    compmath("init", "begun")
    Path("begun/313_rnn_y_recurrencia.py").write_text("def rnn(xs, *weights):\n    return xs\n")
    Path("begun/321_softmax.py").write_text("def softmax(z):\n    return z\n")
    compmath("reset", "321", "--dir", "begun")
    shutil.copy("solved/321_softmax.py", "begun")
    for number in ("313", "313", "325"):
        compmath("hint", number, "--dir", "begun")
    for name in ("begun", "solved"):
        Path(f"{name}.json").write_bytes(compmath("progress", "--json", "--dir", name))


def write_site():
    """Of the pages, fonts and scripts, only the names matter to a later build."""
    build_site([c for c in discover() if c.id == "313"], Path("site"))
    for name in json.loads(Path("site/.compmath-site/files.json").read_bytes())["files"]:
        Path("site", name).write_bytes(b"")


if __name__ == "__main__":
    archive = Path(__file__).resolve().with_name("0.1.0")
    with TemporaryDirectory() as scratch:
        os.chdir(scratch)
        with dl.reproducible(0) as rng:
            write_library(rng)
        write_workspaces()
        write_site()
        shutil.make_archive(str(archive), "zip")
