"""The commands that no other benchmark times. Those with an input also get ten times its size.

python -m benchmarks.other_commands
"""

import sys
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import duration, machine, once, process, ratio, table
from benchmarks.tables import plain_csv
from compmath.course.catalog import discover
from compmath.course.lessons import read_lesson
from compmath.language import LANGUAGES
from compmath.practice.names import with_exercise

# In order, since later commands use what earlier ones wrote. Each has its usual size.
SIZED = {
    "run 322 --set corpus=libro.txt": (90_000, "characters"),
    "run 317 --set corpus=libro.txt": (90_000, "characters"),
    "run 336 --set corpus=libro.txt": (90_000, "characters"),
    "run 347 --set datos=tabla.csv --set objetivo=y": (10_000, "rows"),
    "sheet 313 352 --out control.html --students {n}": (30, "students"),
    "sheet 313 352 --out control.pdf --students {n}": (30, "students"),
    "assign tarea.toml --out tarea": (5, "exercises"),
    "train table tabla.csv --target y --epochs 2 --out run": (10_000, "rows"),
    "predict run tabla.csv --out respuestas.csv": (10_000, "rows"),
    "azure plan table tabla.csv --target y": (10_000, "rows"),
}
UNSIZED = (
    "show 313 --no-pager",
    "schema 313",
    "catalog overfitting",
    "init ejercicios",
    "hint 313 --dir ejercicios",
    "solution 313 --yes --dir ejercicios",
    "reset 313 --dir ejercicios",
    "project init mi-gpt",
    "new 353 Prueba --classes mias",
    "refresh 353 --classes mias",
    "verify 353 --classes mias --update",
)


def seconds(command: str) -> float:
    return once(process(sys.executable, "-m", "compmath", *command.split()))[0]


def sized(times: int) -> list[float]:
    sizes = {unit: times * usual for usual, unit in SIZED.values()}
    points = "".join(f"{c.id} = 1\n" for c in with_exercise(discover())[: sizes["exercises"]])
    lessons = "".join(read_lesson(c, lang) for lang in LANGUAGES for c in discover())
    assert len(lessons) >= sizes["characters"]
    with TemporaryDirectory() as folder, chdir(folder):
        Path("libro.txt").write_text(lessons[: sizes["characters"]], encoding="utf-8")
        Path("tabla.csv").write_text(plain_csv(sizes["rows"]), encoding="utf-8")
        Path("tarea.toml").write_text(f'title = "Tarea"\n[points]\n{points}', encoding="utf-8")
        return [seconds(command.format(n=sizes["students"])) for command in SIZED]


def main() -> None:
    rows = [
        [f"`{command}`", f"{usual:,} {unit}", duration(small), duration(big), ratio(big / small)]
        for (command, (usual, unit)), small, big in zip(
            SIZED.items(), sized(1), sized(10), strict=True
        )
    ]
    with TemporaryDirectory() as folder, chdir(folder):
        rows += [[f"`{command}`", "", duration(seconds(command)), "", ""] for command in UNSIZED]
    print(table(["Command", "Size", "Time", "At ten times", "Growth"], rows), machine(), sep="\n\n")


if __name__ == "__main__":
    main()
