"""Transfer learning: a pre-trained ResNet, a new head, and a folder of labelled images."""

import json
import math
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from torch import Tensor
from transformers import ResNetForImageClassification
from transformers.utils.hub import cached_file

from compmath import data, leaks
from compmath.dl.models.images import FILENAME as PREPROCESSOR
from compmath.dl.models.images import ImageProcessor, load_image_processor
from compmath.errors import InputError
from compmath.progress import track
from compmath.scale.config import ImagesJob
from compmath.scale.predict import Request, Row
from compmath.scale.tasks.base import (
    Batch,
    Phase,
    Rows,
    Task,
    best_classes,
    class_baseline,
    digest,
    split_by_class,
)
from compmath.scale.tasks.pretrained import Classifier
from compmath.scale.world import pick_device

Pixels = NDArray[np.uint8]


def published_processor(model: str | Path) -> ImageProcessor | None:
    """A job takes its size, mean and std, and shows the network each image's central square."""
    try:
        path = cached_file(model, PREPROCESSOR)
    except OSError:
        return None
    return load_image_processor(Path(path).parent) if path else None


def save_processor(processor: ImageProcessor, folder: Path) -> None:
    """In the form in which transformers and compmath.dl take the central square too."""
    settings = {
        "image_processor_type": "BitImageProcessor",
        "size": {"shortest_edge": processor.size},
        "crop_size": {"height": processor.size, "width": processor.size},
        "resample": int(Image.Resampling.BICUBIC),
        "image_mean": processor.mean,
        "image_std": processor.std,
    }
    (folder / PREPROCESSOR).write_text(json.dumps(settings, indent=2), encoding="utf-8")


def normalise(images: list[Pixels], processor: ImageProcessor, device: torch.device) -> Tensor:
    """Bytes travel to the device, which scales them."""
    pixels = torch.from_numpy(np.stack(images)).to(device, memory_format=torch.channels_last)
    mean, std = torch.tensor([processor.mean, processor.std], device=device)[..., None, None]
    return (pixels / 255.0 - mean) / std


def augment(path: Path, size: int, job: ImagesJob, random: np.random.RandomState) -> Pixels:
    """As asked: a crop of 60 to 100 % of the largest square, lit at random; mirrored at random."""
    if job.augment:
        image = data.open_image(path, at_least=2 * size)
        side = min(image.size) * math.sqrt(random.uniform(0.6, 1.0))
        left, top = random.uniform(0, image.width - side), random.uniform(0, image.height - side)
        box = (left, top, left + side, top + side)
        image = image.resize((size, size), Image.Resampling.BICUBIC, box)
    else:
        image = Image.fromarray(data.load_image(path, size).transpose(1, 2, 0))
    if job.flip and random.rand() < 0.5:
        image = image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)
    pixels = np.asarray(image).transpose(2, 0, 1)
    if job.augment:  # Pillow's ImageEnhance rounds by release, which would change a resumed job
        light = np.float32(random.uniform(0.8, 1.2))
        pixels = np.minimum(light * pixels, 255).astype(np.uint8)
    return pixels


class Images(Task):
    """Only file names stay in memory; a few threads decode the next batch while this one trains."""

    def __init__(self, job: ImagesJob, device: torch.device) -> None:
        self.job = self.settings = job
        self.device = device
        self.paths, self.labels, classes, self.notes = data.list_labelled_images(job.source)
        self.classes, self.pool = classes, ThreadPoolExecutor(min(8, os.cpu_count() or 1))
        thumbnails = np.fromiter(self._scan(), np.dtype((np.uint8, (3, 16, 16))), len(self.paths))
        groups = leaks.look_alikes(thumbnails)
        self.train, self.val = split_by_class(self.labels, groups, job, self.notes)
        self.baseline = class_baseline(self.labels, self.train, self.val)
        self.fingerprint = digest(
            [self.labels, repr(classes).encode(), digest(thumbnails).encode()]
        )
        self.model = self.classifier = Classifier.with_new_head(
            ResNetForImageClassification, job.model, "resnet", classes
        ).to(device)
        published = published_processor(job.model) if job.version > 1 else ImageProcessor()
        if published is None:
            self.notes.append(f"'{job.model}' has no {PREPROCESSOR}: scaling pixels as ImageNet's.")
        published = published or ImageProcessor()
        self.processor = replace(published, size=job.image_size or published.size)

    def _scan(self) -> Iterator[Pixels]:
        """Decode every image once, so that a damaged one is found before the first step."""
        starts = range(0, len(self.paths), 256)
        for start in track(starts, "Checking images", len(starts)):
            paths = self.paths[start : start + 256]
            yield from self.pool.map(lambda path: data.load_image(path, 16), paths)

    def _batch(self, images: Iterator[Pixels], rows: Rows) -> Batch:
        labels = torch.from_numpy(self.labels[rows]).to(self.device)
        return normalise(list(images), self.processor, self.device), labels

    def load(self, rows: Rows) -> Batch:
        size = self.processor.size
        images = self.pool.map(lambda row: data.load_image(self.paths[row], size), rows)
        return self._batch(images, rows)

    def batches(self, order: Rows, epoch: int) -> Iterator[Batch]:
        job = self.settings

        def augmented(row: int) -> Pixels:
            random = np.random.RandomState([job.seed, epoch, row])
            return augment(self.paths[row], self.processor.size, job, random)

        ahead = self.pool.map(augmented, order[0])
        for step, rows in enumerate(order):
            images = ahead
            if step + 1 < len(order):
                ahead = self.pool.map(augmented, order[step + 1])
            yield self._batch(images, rows)

    def phases(self) -> list[Phase]:
        """The head alone; then the head and, at a low rate, the last stage."""
        job, network = self.settings, self.classifier.network
        frozen = math.ceil(job.epochs / 2) if job.frozen_epochs is None else job.frozen_epochs
        head = {"params": list(network.classifier.parameters()), "lr": job.lr}
        stage = network.resnet.encoder.stages[-1]
        last = {"params": list(stage.parameters()), "lr": job.backbone_lr}
        return [Phase(frozen, [head]), Phase(job.epochs - frozen, [head, last])]

    def start_training(self) -> None:
        """`requires_grad = False` would not stop BatchNorm's running statistics; `eval` does."""
        self.model.eval()

    def export(self, folder: Path) -> None:
        self.classifier.save(folder)
        save_processor(self.processor, folder)


build = Images


@torch.no_grad()
def predict(job: ImagesJob, request: Request) -> Iterator[Row]:
    paths, device = data.list_images(request.path), pick_device(request.device, say=request.say)
    model = Classifier.trained(ResNetForImageClassification, request.folder).to(device)
    stored = published_processor(request.folder)  # a job of version 1 may have none
    if job.version > 1 and stored is None:
        raise InputError(f"{request.folder / PREPROCESSOR} is missing. Train again.")
    processor = stored or ImageProcessor(job.image_size or ImageProcessor.size)
    for start in range(0, len(paths), 32):
        some = paths[start : start + 32]
        pixels = [data.load_image(path, processor.size) for path in some]
        logits = model(normalise(pixels, processor, device))
        for path, answer in zip(some, best_classes(logits, model.classes), strict=True):
            yield {"file": str(path), **answer}
