"""What a training job is: one validated, versioned description. Importable without torch.

Each field is also a command-line option, which `cli/train_help.py` describes.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from compmath.errors import InputError
from compmath.files import read_text

VERSION = 2
"""Version 1 split the data row by row, and always augmented images."""

CIRCUMSTANCES = frozenset(
    {"data", "out", "resume", "overwrite", "checkpoint_seconds", "device", "compile", "cuda_graph"}
)
"""Fields that say where and how a job runs, not what it learns. They may change on resuming."""


class Job(BaseModel):
    """The settings that every task shares."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    version: Literal[1, 2] = VERSION
    task: str
    data: Path | None = None
    out: Path | None = None
    epochs: int = Field(default=20, ge=1, le=100_000)
    batch_size: int = Field(default=64, ge=1, le=1_000_000)
    seed: int = Field(default=0, ge=0, lt=2**32)
    lr: float = Field(default=1e-3, gt=0, le=1e30)
    weight_decay: float = Field(default=0.01, ge=0, le=10)
    clip: float = Field(default=1.0, gt=0, le=1e9)
    val_fraction: float = Field(default=0.2, gt=0, le=0.9)
    device: Literal["auto", "cpu", "cuda"] = "auto"
    precision: Literal["auto", "fp32", "bf16", "fp16"] = "auto"
    compile: Literal["auto", "on", "off"] = "auto"
    cuda_graph: bool = True
    checkpoint_seconds: float = Field(default=60, ge=0, le=1e6)
    resume: bool = False
    overwrite: bool = False

    @model_validator(mode="after")
    def _resume_or_overwrite(self) -> Self:
        if self.resume and self.overwrite:
            raise ValueError("Choose --resume or --overwrite, not both")
        return self

    @property
    def folder(self) -> Path:
        """Where the result goes."""
        return self.out or Path("runs", self.task)

    @property
    def source(self) -> Path:
        """The data, for a task that cannot do without it."""
        if self.data is None:
            raise InputError(f"The {self.task} task needs data. Name its file or folder.")
        return self.data

    @property
    def how_to_resume(self) -> str:
        instead = " in place of --overwrite" if self.overwrite else ""
        return f"To continue, run the same command with --resume{instead}."

    def recipe(self) -> dict[str, Any]:
        """The settings that decide what is learned."""
        return self.model_dump(mode="json", exclude=set(CIRCUMSTANCES))


class FromTable(Job):
    """How to read and split a table."""

    columns: list[str] | None = None
    date_order: Literal["day", "month"] | None = None
    split: Literal["auto", "random"] = "auto"


class TableJob(FromTable):
    """A multilayer perceptron on a table; without `data`, on a generated one."""

    task: str = Field(default="table", pattern="^table$")
    target: str | None = None
    kind: Literal["auto", "classification", "regression"] = "auto"
    decimal: Literal["point", "comma"] | None = None
    keep: list[str] | None = None
    drop: list[str] | None = None
    hidden: int = Field(default=128, ge=1, le=16_384)
    dropout: float = Field(default=0.3, ge=0, lt=1)
    batch_norm: bool = True
    lr: float = Field(default=3e-3, gt=0, le=1e30)
    weight_decay: float = Field(default=1e-4, ge=0, le=10)


class ImagesJob(Job):
    """A pre-trained ResNet on a folder of images."""

    task: str = Field(default="images", pattern="^images$")
    model: str = Field(default="microsoft/resnet-50", min_length=1)
    image_size: int | None = Field(default=None, ge=16, le=2048)
    frozen_epochs: int | None = Field(default=None, ge=0)
    backbone_lr: float = Field(default=1e-4, gt=0, le=1e30)
    augment: bool = False
    flip: bool = False
    epochs: int = Field(default=6, ge=1, le=100_000)
    batch_size: int = Field(default=32, ge=1, le=65_536)
    lr: float = Field(default=3e-3, gt=0, le=1e30)

    @model_validator(mode="after")
    def _frozen_epochs_fit(self) -> Self:
        if (self.frozen_epochs or 0) > self.epochs:
            raise ValueError("--frozen-epochs cannot be more than --epochs")
        return self


class TextJob(FromTable):
    """BERT on the texts in one column of a table."""

    task: str = Field(default="text", pattern="^text$")
    text: str
    target: str
    model: str = Field(default="google-bert/bert-base-uncased", min_length=1)
    max_length: int = Field(default=128, ge=4, le=8192)
    epochs: int = Field(default=3, ge=1, le=100_000)
    batch_size: int = Field(default=16, ge=1, le=65_536)
    lr: float = Field(default=5e-5, gt=0, le=1e30)


class GptJob(Job):
    """A GPT, from scratch, on a text file."""

    task: str = Field(default="gpt", pattern="^gpt$")
    layers: int = Field(default=4, ge=1, le=96)
    width: int = Field(default=128, ge=4, le=8192)
    heads: int = Field(default=4, ge=1, le=128)
    context: int = Field(default=128, ge=2, le=8192)
    vocab_size: int = Field(default=512, ge=256, le=65_536)
    dropout: float = Field(default=0.1, ge=0, lt=1)
    epochs: int = Field(default=5, ge=1, le=100_000)
    batch_size: int = Field(default=16, ge=1, le=65_536)
    lr: float = Field(default=2e-3, gt=0, le=1e30)
    val_fraction: float = Field(default=0.1, gt=0, le=0.9)

    @model_validator(mode="after")
    def _sizes_fit(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"--heads {self.heads} must divide --width {self.width}")
        if 12 * self.layers * self.width**2 > 2e9:
            raise ValueError("That is past the limit of 2e9 weights. Lower --layers or --width")
        return self


JOBS: dict[str, type[Job]] = {
    "table": TableJob,
    "images": ImagesJob,
    "text": TextJob,
    "gpt": GptJob,
}


def option(field: str) -> str:
    """The command-line spelling of a field: batch_size is --batch-size."""
    return "--" + field.replace("_", "-")


def make_job(values: Mapping[str, Any]) -> Job:
    """Validate `values` as the job that their "task" names."""
    if values.get("version", VERSION) not in (1, VERSION):
        raise InputError(
            f"This job has format version {values['version']}, and this compmath reads up to "
            f"{VERSION}. Use the compmath release that wrote it."
        )
    kind = JOBS.get(str(values.get("task")))
    if kind is None:
        raise InputError(f'A job needs a "task", one of: {", ".join(JOBS)}.')
    if values.get("version") == 1 and kind is ImagesJob:
        values = {"augment": True, "flip": True, "image_size": 224, **values}
    try:
        return kind.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        where = "".join(f"{option(str(field))}: " for field in problem["loc"][:1])
        raise InputError(f"{where}{problem['msg'].removeprefix('Value error, ')}.") from error


def load_job(path: Path, **overrides: Any) -> Job:
    """Read what `job.model_dump_json()` wrote. Overrides that are None are left out."""
    try:
        values = json.loads(read_text(path, max_bytes=1_000_000))
    except json.JSONDecodeError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from error
    if not isinstance(values, dict):
        raise InputError(f'{path} must hold a JSON object, such as {{"task": "table"}}.')
    return make_job(values | {key: value for key, value in overrides.items() if value is not None})


def check_data(job: Job) -> None:
    """Refuse missing data at once, before anything slow is imported or uploaded."""
    if isinstance(job, TableJob):
        if job.data is None:
            return
        if job.target is None:
            raise InputError(f"Name the column of {job.data} to predict, with --target COLUMN.")
    if isinstance(job, ImagesJob):
        if not job.source.is_dir():
            raise InputError(f"{job.source} is not a folder. Name one with a sub-folder per class.")
    elif not job.source.is_file():
        raise InputError(f"There is no file {job.source}. Check its name and folder.")
