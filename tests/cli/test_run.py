import json
import os
import signal
import subprocess
import sys
import time
from types import ModuleType, SimpleNamespace

import pytest

import compmath
from compmath.errors import InputError
from compmath.practice.settings import Settings, write_settings
from tests.course.own_class import write_class
from tests.support import CLASSES, called, cli, python


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_the_first_screen():
    done = cli("run", 313)
    assert (done.returncode, done.stderr) == (0, "")
    for text in ("0.691069", "0.790199", "0.47861", "0.565409", "0.856183", "✓", "paso t"):
        assert text in done.stdout
    assert "\x1b" not in done.stdout
    assert max(map(len, done.stdout.splitlines())) <= 80


def test_the_script_the_command_and_the_library_agree():
    changes = ["--set", "Whh=1,5", "--set", "secuencia=[2, -1, 0.5]"]
    script = python(CLASSES["313"].folder / "lab.py", *changes)
    assert script.stdout == cli("run", "rnn", "--json", *changes).stdout
    out = compmath.run(313, Whh=1.5, secuencia=(2, -1, 0.5))
    assert json.loads(script.stdout)["estado_final"] == round(out.estado_final, 6)
    assert "data:image/png" in out._repr_html_()
    with pytest.raises(InputError, match="¿Quisiste decir 'Whh'"):
        compmath.run(313, Whhh=1)


@pytest.mark.parametrize(
    "args",
    [
        ["run"],
        ["run", 999],
        ["run", 313, "--part", 16],
        ["run", 313, "--set", "secuencia=1,5"],
        ["run", 313, 321, "--set", "nada=1"],
        ["run", 313, 321, "--set", "Whh=1e9"],
        ["run", 313, "--params", "missing.toml"],
        ["run", 313, "--plot", "figure.gif"],
        ["run", 313, "--sweep", "Whh=1:2"],
        ["run", 313, "--sweep", "Whh=0:1:3:log"],
        ["run", 313, "--sweep", "Whh=0:1:3", "--set", "bh=x"],
        ["run", 313, "--set", "bh=0", "--set", "Whh=1e6", "--set", f"secuencia={[0] * 99}"],
        ["show", "301-302"],
    ],
    ids=lambda args: str(args)[:60],
)
def test_bad_input_exits_2_with_one_message(args):
    done = called(*args)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)


def test_broken_labs_are_reported_and_the_rest_run(tmp_path):
    changes = [
        "1 / 0",
        "out.update(valor='1')",
        "os._exit(3)",
        "sys.exit(0)",
        "out.update(bien=False)",
    ]
    for number, change in enumerate([*changes, "print('∂L/∂w')"], 901):
        write_class(tmp_path, number, change)
    done = cli("run", "901-906", "--json", "--lang", "en", env={"COMPMATH_CLASSES": str(tmp_path)})
    results = lines(done)
    assert (done.returncode, [r["ok"] for r in results]) == (1, [False] * 5 + [True])
    causes = ["ZeroDivisionError", "breaks its schema", "exit code 3", "SystemExit"]
    assert all(cause in result["error"] for cause, result in zip(causes, results, strict=False))
    assert list(results[-1]) == ["lab", "ok", "params", "output"]
    assert "Traceback" not in done.stderr
    assert python(tmp_path / "905-prueba" / "lab.py").returncode == 1


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_display_never_alters_data(tmp_path, encoding):
    write_class(tmp_path)
    options = {"env": {"PYTHONIOENCODING": encoding}, "encoding": encoding}
    text = "∂L/∂w ñ \x1b[2J " + "x" * 120
    run = ["--classes", tmp_path, "run", 901]
    done = cli(*run, "--json", "--set", f"texto={text}", **options)
    assert json.loads(done.stdout)["texto"] == text
    assert "\x1b" not in cli(*run, "--set", f"texto={text}", **options).stdout
    screen = cli(*run, 313, **options).stdout
    assert all(text in screen for text in ("dW[i] = x[t] [bold]", "Prueba [red]", "0.856183"))


@pytest.mark.parametrize("args", [["catalog"], ["run", "313"], ["run", "313", "321", "--json"]])
def test_a_closed_pipe_is_no_error(args):
    command = [sys.executable, "-m", "compmath", *args]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("args", [["catalog"], ["--help"], ["--version"]])
def test_looking_around_imports_neither_numpy_nor_a_lab(args):
    done = python("-X", "importtime", "-m", "compmath", *args)
    assert (done.returncode, "numpy" in done.stderr, "compmath.lab" in done.stderr) == (
        0,
        False,
        False,
    )


def test_catalog_schema_show_and_completion():
    rows = json.loads(cli("catalog", "--part", 15, "--json", "--lang", "en").stdout)
    assert {"id": "313", "part": 15, "title": "RNNs and recurrence"}.items() <= next(
        row for row in rows if row["id"] == "313"
    ).items()
    output = json.loads(cli("schema", 313).stdout)
    assert (len(output["required"]), output["additionalProperties"]) == (9, False)
    assert json.loads(cli("schema", 313, "--input").stdout)["properties"]["Whh"]["default"] == 0.9
    lesson = cli("show", 313, env={"COMPMATH_LANG": "en"}).stdout
    assert ("hₜ = tanh(zₜ)" in lesson, "Worked example" in lesson, "\\" in lesson) == (
        True,
        True,
        False,
    )
    shell = {
        "_COMPMATH_COMPLETE": "complete_bash",
        "COMP_WORDS": "compmath run 31",
        "COMP_CWORD": "2",
    }
    assert "313" in cli(env=shell).stdout.split()


@pytest.mark.parametrize(("name", "start"), [("f.png", b"\x89PNG"), ("f.PDF", b"%PDF")])
def test_plot(tmp_path, name, start):
    assert cli("run", 313, "--json", "--plot", tmp_path / name).returncode == 0
    assert [file.read_bytes()[:4] for file in tmp_path.iterdir()] == [start]


@pytest.mark.parametrize(
    ("spec", "values"),
    [("0,5:1,5:3", [0.5, 1, 1.5]), ("0.01:1:3:log", [0.01, 0.1, 1]), ("[0,5; 2]", [0.5, 2])],
)
def test_sweep_values(spec, values):
    results = lines(called("run", 313, "--sweep", f"Whh={spec}", "--set", "bh=0", "--json"))
    assert [(r["params"]["Whh"], r["params"]["bh"]) for r in results] == [(v, 0) for v in values]
    assert results[-1]["output"]["estado_final"] == pytest.approx(
        compmath.run(313, Whh=values[-1], bh=0).estado_final, abs=1e-6
    )


@pytest.mark.parametrize("spec", ["Whh=0.5:1.5:3", "Whh=0:1:4"])
def test_a_sweep_leaves_out_an_output_that_repeats_its_parameter(spec):
    shown = called("run", 313, "--sweep", spec).stdout
    assert "parametros.Whh" not in shown and "gradientes.Whh" in shown


def test_a_run_from_python_takes_the_edition():
    with pytest.raises(InputError, match="is not a number"):
        compmath.run(313, lang="en", Whh="x")


def test_a_failed_point_does_not_stop_a_sweep():
    done = called("run", 313, "--sweep", "Whh=[0, 1e9, 0.9]")
    assert (done.returncode, "Whh=1000000000" in done.stderr) == (1, True)
    assert all(text in done.stdout for text in ("0.646929", "0.856183", "┤"))


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
@pytest.mark.parametrize("command", [["run"], ["verify", "--update"]])
def test_ctrl_c_leaves_no_worker_and_no_file(tmp_path, command):
    marks, classes = tmp_path / "pids", tmp_path / "classes"
    marks.mkdir()
    for number in (901, 902):
        write_class(classes, number, f"open(f'{marks}/{{os.getpid()}}', 'w'); time.sleep(60)")
    args = [
        sys.executable,
        "-B",
        "-m",
        "compmath",
        *command,
        "901-902",
        "-j2",
        "--classes",
        classes,
    ]
    with subprocess.Popen(
        args,
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while len(list(marks.iterdir())) < 2 and process.poll() is None:
            time.sleep(0.02)
        os.killpg(process.pid, signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (130, b"")
    for mark in marks.iterdir():
        with pytest.raises(ProcessLookupError):
            os.kill(int(mark.name), 0)
    assert {file.name for file in classes.glob("*/*")} == {"lab.py", "class.toml"}


def test_a_script_runs_again_in_one_process_as_in_a_notebook(capsys, monkeypatch):
    script, main = CLASSES["313"].folder / "lab.py", ModuleType("__main__")
    monkeypatch.setattr(sys, "argv", [str(script)])
    monkeypatch.setitem(sys.modules, "__main__", main)
    for _ in range(2):
        vars(main).clear()  # as IPython's %run does
        vars(main).update(__name__="__main__", __file__=str(script))
        exec(script.read_text("utf-8"), vars(main))
        assert json.loads(capsys.readouterr().out)["estado_final"] == 0.856183


def test_a_notebook_saves_only_the_start_of_a_long_list():
    printed = []
    compmath.run(313, secuencia=[0.5] * 2000)._repr_pretty_(
        SimpleNamespace(text=printed.append), False
    )
    assert "longitud_de_secuencia=2000" in printed[0]
    assert len(printed[0]) < 3000


def test_python_finds_the_classes_of_its_workspace(tmp_path, monkeypatch):
    write_class(tmp_path / "own")
    write_settings(tmp_path, Settings("es", (tmp_path / "own",)))
    monkeypatch.chdir(tmp_path)
    assert compmath.run(901, x=2).valor == 2


def test_plot_says_when_there_is_nothing_to_draw(tmp_path):
    write_class(tmp_path)
    done = cli("run", 901, "--classes", tmp_path, "--plot", tmp_path / "f.png", "--lang", "en")
    assert (done.returncode, done.stderr) == (0, "note: class 901 has no figures to save.\n")


def test_a_parameter_without_its_set_is_not_taken_for_a_class():
    done = cli("run", 313, "--set", "Whh=1", "Wxh=2", "--lang", "en")
    assert (done.returncode, "its own --set" in done.stderr) == (2, True)
