"""A multilayer perceptron on a table, for classification or regression."""

import csv
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional as F

from compmath import data, holdout
from compmath.errors import InputError
from compmath.files import read_text
from compmath.language import text_of
from compmath.scale.checkpoint import write_tensors
from compmath.scale.config import TableJob
from compmath.scale.folder import BUNDLED_ROWS, PREPROCESSING, WEIGHTS
from compmath.scale.predict import Request, Row
from compmath.scale.spool import table_examples
from compmath.scale.tasks.base import Batch, Phase, Rows, Task, best_classes, class_baseline, digest


class Dropout(nn.Dropout):
    """`nn.Dropout` with p rounded to a multiple of 1/65,536 on a CPU.

    There, one draw per unit is a fifth of a whole step. This cuts each 64-bit draw in four.
    """

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and self.p and input.is_cpu):
            return super().forward(input)
        dropped = min(round(self.p * 2**16), 2**16 - 1)
        draws = torch.empty(-(-input.numel() // 4), dtype=torch.int64).random_(-(2**63), None)
        kept = draws.view(torch.int16).resize_(input.shape).ge_(dropped - 2**15)
        return input * kept.to(input.dtype).mul_(2**16 / (2**16 - dropped))


def mlp(job: TableJob, inputs: int, outputs: int) -> nn.Sequential:
    """Twice linear → BatchNorm → ReLU → dropout, then a linear output."""
    layers: list[nn.Module] = []
    for width in (inputs, job.hidden):
        norm = nn.BatchNorm1d(job.hidden) if job.batch_norm else nn.Identity()
        layers += [nn.Linear(width, job.hidden), norm, nn.ReLU(inplace=True), Dropout(job.dropout)]
    return nn.Sequential(*layers, nn.Linear(job.hidden, outputs))


class Tabular(Task):
    """The encoded table lives on the device, so a batch is a slice and never a transfer."""

    fixed_shapes = True
    tiny_steps = True

    def __init__(self, job: TableJob, device: torch.device, examples: holdout.Examples) -> None:
        self.job, table = job, examples.table
        self.train, self.val = examples.train, examples.held
        self.encoder = examples.fit(self.train, None if job.kind == "auto" else job.kind)
        self.classes = self.encoder.classes
        self.notes = [*table.notes, *self.encoder.notes, *self.encoder.unseen(table)]
        self.bundled_rows = table.take(self.val[:20]) if job.data is None else None
        self.regression = self.encoder.task == "regression"

        x, y = self.encoder.features(table, np.float32), self.encoder.targets(table)
        if self.regression:  # standardised, so answering the training mean is answering 0
            loss = float(np.mean(y[self.val] ** 2))
            self.baseline = {"baseline_loss": loss, "baseline_rmse": self._rmse(loss)}
            y = y.astype(np.float32)[:, None]
        else:
            self.baseline = class_baseline(y, self.train, self.val)
        self.fingerprint = digest([x, y, repr(self.encoder.classes).encode()])
        self.x, self.y = torch.from_numpy(x).to(device), torch.from_numpy(y).to(device)
        self.min_rows = 2 if job.batch_norm else 1
        self.model = mlp(job, x.shape[1], len(self.encoder.classes) or 1).to(device)

    def load(self, rows: Rows) -> Batch:
        index = torch.from_numpy(rows).to(self.x.device)
        return self.x[index], self.y[index]

    def batches(self, order: Rows, epoch: int) -> Iterator[Batch]:
        """Gather about 16,000 rows at a time, and hand out views of them."""
        steps = math.ceil(2**14 / order.shape[1])
        for start in range(0, len(order), steps):
            x, y = self.load(order[start : start + steps])
            yield from zip(x, y, strict=True)

    def phases(self) -> list[Phase]:
        group = {"params": list(self.model.parameters()), "lr": self.job.lr}
        return [Phase(self.job.epochs, [group])]

    def loss(self, outputs: Tensor, targets: Tensor) -> Tensor:
        return (F.mse_loss if self.regression else F.cross_entropy)(outputs, targets)

    def scores(self, loss: float, accuracy: float) -> dict[str, float]:
        if self.regression:
            return {"val_loss": loss, "val_rmse": self._rmse(loss)}
        return super().scores(loss, accuracy)

    def _rmse(self, loss: float) -> float:
        """The root of the mean squared error, in the target's own units."""
        return math.sqrt(loss) * self.encoder.target_scale

    def export(self, folder: Path) -> None:
        weights = {name: tensor.cpu() for name, tensor in self.model.state_dict().items()}
        write_tensors(folder / WEIGHTS, weights, {})
        (folder / PREPROCESSING).write_text(self.encoder.to_json(), encoding="utf-8")
        if (rows := self.bundled_rows) is not None:  # something to try `compmath predict` on
            with (folder / BUNDLED_ROWS).open("w", encoding="utf-8", newline="") as file:
                columns = [map(_cell, rows[name].tolist()) for name in rows.names]
                csv.writer(file).writerows([rows.names, *zip(*columns, strict=True)])


def _cell(value: str | float) -> str:
    return value if isinstance(value, str) else "" if math.isnan(value) else f"{value:.15g}"


def build(job: TableJob, device: torch.device) -> Tabular:
    return Tabular(job, device, table_examples(job))


@torch.no_grad()
def predict(job: TableJob, request: Request) -> Iterator[Row]:
    encoder = data.Preprocessor.from_json(read_text(request.folder / PREPROCESSING, 100_000_000))
    stated = request.reading
    table = encoder.read(request.path, stated.decimal, stated.date_order, stated.columns)
    for note in (*table.notes, *encoder.unseen(table)):
        request.say(str(text_of(note)))
    x = torch.from_numpy(encoder.features(table, np.float32))
    model = mlp(job, x.shape[1], len(encoder.classes) or 1).eval()
    try:
        model.load_state_dict(load_file(request.folder / WEIGHTS))
    except (OSError, SafetensorError, RuntimeError) as error:
        raise InputError(
            f"{request.folder / WEIGHTS} is missing or damaged. Train again."
        ) from error
    for start in range(0, len(x), 4096):
        # In float32, the rounding of a matrix product depends on how many rows it has.
        outputs = model.double()(x[start : start + 4096].double()).float()
        lines = table.lines[start : start + 4096]
        if len(wild := lines[~outputs.isfinite().all(-1).numpy()]):
            raise InputError(
                f"{request.path}, line {wild[0]}: a value is too far from those of training to "
                "give a finite answer. Correct it."
            )
        if encoder.task == "regression":
            values = encoder.decode(outputs[:, 0].numpy()).tolist()
            answers = ({"prediction": value} for value in values)
        else:
            answers = best_classes(outputs, encoder.classes)
        for line, answer in zip(lines.tolist(), answers, strict=True):
            yield {"line": line, **answer}
