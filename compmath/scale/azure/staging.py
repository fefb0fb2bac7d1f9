"""All that leaves this machine: compmath's own source and the named data, copied by allow-list.

The SDK uploads whole folders, so it is only ever shown the two that are built here.
"""

import re
import shutil
from collections.abc import Callable
from pathlib import Path

import compmath
from compmath.errors import InputError
from compmath.language import text_of
from compmath.progress import track
from compmath.scale.config import ImagesJob, Job, TableJob, TextJob, check_data

SETTINGS = "job.json"
DATA, MODEL = "data", "model"

_SOURCE = (
    *("__init__.py", "errors.py", "files.py", "progress.py", "language.py", "written/*.py"),
    *("holdout/*.py", "leaks.py"),
    *("data/**/*.py", "data/sets/uci_digits.npz", "dl/**/*.py", "scale/**/*.py"),
)
_MODEL_FILES = (
    *("config.json", "preprocessor_config.json", "*.safetensors", "*.safetensors.index.json"),
    *("tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "vocab.txt"),
)

Files = dict[Path, Path]
"""Each staged path, relative to its folder, and the file that it copies."""


def _matching(folder: Path, patterns: tuple[str, ...]) -> Files:
    found = {path.relative_to(folder): path for p in patterns for path in folder.glob(p)}
    return {name: p for name, p in found.items() if not any(n[0] == "." for n in name.parts)}


def source_files() -> Files:
    package = _matching(Path(compmath.__file__).parent, _SOURCE)
    return {"compmath" / name: path for name, path in package.items()}


def input_files(job: Job, say: Callable[[str], None]) -> Files:
    """The job's data, read through first so that a mistake costs no cluster time; its model."""
    from compmath import data
    from compmath.scale.spool import LabelledTexts, table_examples

    check_data(job)
    files: Files = {}
    notes: list[str] = []
    if isinstance(job, ImagesJob):
        images = data.list_labelled_images(job.source)
        for path in track(images.paths, "Checking images", len(images.paths)):
            data.open_image(path, at_least=1)
            files[DATA / path.relative_to(job.source)] = path
        notes += images.notes
    elif job.data is not None:
        files[Path(DATA, job.data.name)] = job.data
        if isinstance(job, TableJob):
            examples = table_examples(job)
            encoder = examples.fit(examples.train, None if job.kind == "auto" else job.kind)
            notes += [*examples.table.notes, *encoder.notes]
        elif isinstance(job, TextJob):
            notes += LabelledTexts(job).notes
        else:
            for _ in data.stream_corpus(job.data):
                pass
    if folder := _local_model(job):
        model = _matching(folder, _MODEL_FILES)
        if Path("config.json") not in model or all(n.suffix != ".safetensors" for n in model):
            raise InputError(f"The model in {folder} needs config.json and .safetensors weights.")
        files |= {MODEL / name: path for name, path in model.items()}
    for name, path in files.items():
        if any(re.search(r"[\\\x00-\x1f\ud800-\udfff]|\.$", part) for part in name.parts):
            raise InputError(
                f"Azure Storage cannot keep the name {str(path)!r}. Rename it, without "
                "backslashes, control characters or a final dot."
            )
    for note in notes:
        say(str(text_of(note)))
    return files


def _local_model(job: Job) -> Path | None:
    if not isinstance(job, ImagesJob | TextJob):
        return None
    if Path(job.model).is_dir():
        return Path(job.model)
    if not re.fullmatch(r"(?a)\w[\w.-]*(/\w[\w.-]*)?", job.model):
        raise InputError(f"--model '{job.model}' is neither a folder nor a Hugging Face name.")
    return None


def staged_job(job: Job, has_gpu: bool) -> Job:
    """`job` with paths relative to the staged inputs; `node.py` makes them whole again."""
    if job.device == "cuda" and not has_gpu:
        raise InputError("--device cuda needs a --vm-size with GPUs (one that starts Standard_N).")
    changes: dict[str, object] = {"out": None, "resume": False, "overwrite": False}
    if has_gpu and job.device == "auto":
        changes["device"] = "cuda"  # a GPU that fails to start must not become a paid CPU run
    if job.data is not None:
        changes["data"] = Path(DATA) if isinstance(job, ImagesJob) else f"{DATA}/{job.data.name}"
    if _local_model(job):
        changes["model"] = f"./{MODEL}"
    return job.model_validate(job.model_dump() | changes)


def copy(files: Files, folder: Path) -> None:
    for name, path in track(files.items(), "Staging", len(files)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, folder / name)
