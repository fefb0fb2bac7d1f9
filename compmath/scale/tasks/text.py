"""Fine-tuning BERT to classify the texts in one column of a table."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import torch
from transformers import AutoTokenizer, BertForSequenceClassification

from compmath import data
from compmath.data.readers.rows import Rows
from compmath.errors import InputError
from compmath.holdout import Options
from compmath.language import fold, text_of
from compmath.scale.config import TextJob
from compmath.scale.predict import Request, Row
from compmath.scale.spool import LabelledTexts
from compmath.scale.tasks import base
from compmath.scale.tasks.base import (
    Batch,
    Task,
    best_classes,
    class_baseline,
    digest,
)
from compmath.scale.tasks.pretrained import Classifier, loading
from compmath.scale.world import pick_device


def load_tokenizer(name: str | Path) -> Any:
    with loading(name):
        tokenizer: Any = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_ids):  # transformers made up an empty one
        raise InputError(f"'{name}' has no tokenizer. Put its tokenizer.json beside its weights.")
    return tokenizer


def encode(tokenizer: Any, texts: list[str], max_length: int, device: torch.device) -> Batch:
    """Token ids and their mask, padded only to the longest text of this batch."""
    tokens = tokenizer(
        texts, padding=True, truncation=True, max_length=max_length, return_tensors="pt"
    )
    return tokens["input_ids"].to(device), tokens["attention_mask"].to(device)


class Texts(Task):
    """Texts stay on disk, and are tokenized one batch at a time."""

    def __init__(self, job: TextJob, device: torch.device) -> None:
        self.job, self.device, self.max_length = job, device, job.max_length
        self.texts = texts = LabelledTexts(job)
        self.labels, self.classes, self.notes = texts.labels, texts.classes, texts.notes
        self.train, self.val = texts.train, texts.val
        self.baseline = class_baseline(self.labels, self.train, self.val)
        classes = repr(texts.classes).encode()
        self.fingerprint = digest([texts.spool.digest, texts.offsets, self.labels, classes])

        self.model = self.classifier = Classifier.with_new_head(
            BertForSequenceClassification, job.model, "bert", texts.classes
        ).to(device)
        self.tokenizer = load_tokenizer(job.model)
        if job.max_length > (limit := self.classifier.network.config.max_position_embeddings):
            raise InputError(f"'{job.model}' reads at most {limit} tokens. Lower --max-length.")
        self._note_truncation()

    def _note_truncation(self) -> None:
        sample = range(0, len(self.texts), max(1, len(self.texts) // 1000))
        cut = 0
        for start in range(0, len(sample), 32):
            texts = self.texts.read(sample[start : start + 32])
            ids = self.tokenizer(texts, truncation=True, max_length=self.max_length + 1)
            cut += sum(len(row) > self.max_length for row in ids["input_ids"])
        if cut:
            self.notes.append(
                f"{cut:,} of {len(sample):,} texts sampled are longer than --max-length "
                f"{self.max_length} tokens, and lose their end."
            )

    def load(self, rows: base.Rows) -> Batch:
        inputs = encode(self.tokenizer, self.texts.read(rows), self.max_length, self.device)
        return *inputs, torch.from_numpy(self.labels[rows]).to(self.device)

    def export(self, folder: Path) -> None:
        self.classifier.save(folder)
        self.tokenizer.save_pretrained(folder)


build = Texts


@torch.no_grad()
def predict(job: TextJob, request: Request) -> Iterator[Row]:
    given = request.reading.columns or Options.typed(job.columns).columns
    layouts = [given, [name for name in given if fold(name) != fold(job.target)]]
    rows = Rows(request.path, layouts, [job.text], lambda name, _: fold(name) == fold(job.text))
    tables = data.stream_table(rows, [job.text], rows=32)
    first, device = next(tables), pick_device(request.device, say=request.say)
    model = Classifier.trained(BertForSequenceClassification, request.folder).to(device)
    tokenizer = load_tokenizer(request.folder)
    for some in chain([first], tables):
        logits = model(*encode(tokenizer, some[job.text].tolist(), job.max_length, device))
        answers = best_classes(logits, model.classes)
        for line, answer in zip(some.lines.tolist(), answers, strict=True):
            yield {"line": line, **answer}
    for note in rows.notes:
        request.say(str(text_of(note)))
