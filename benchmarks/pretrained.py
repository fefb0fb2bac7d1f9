"""GPT-2, SmolLM2, BERT, ResNet-50 and ViT in float32, beside transformers on the same cores.

    python -m benchmarks.pretrained [--only BERT] [--seed N] [--cpu-time]

A ratio above 1 means that compmath is faster. The first run downloads 1.7 GB.
"""

import argparse
import os
import secrets
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
import transformers

from benchmarks import harness
from compmath.dl import models, no_grad

GPT2, BERT, RESNET = "openai-community/gpt2", "google-bert/bert-base-uncased", "microsoft/resnet-50"
SMOLLM2, VIT = "HuggingFaceTB/SmolLM2-135M-Instruct", "google/vit-base-patch16-224"
PROMPT = "The derivative of the sigmoid function is"

Case = tuple[str, Callable[[], Any], Callable[[], Any]]  # its name, our work, their work

FIRST_TOKEN = {
    "compmath": """
from compmath.dl import models
model, tokenizer = models.from_pretrained({name!r}), models.load_tokenizer({name!r})
print(tokenizer.decode(model.generate([tokenizer.encode({prompt!r})], 1)[0]))
""",
    "transformers": """
from transformers import AutoModelForCausalLM as Model, AutoTokenizer as Tokenizer
model = Model.from_pretrained({name!r}, dtype="float32")
tokenizer = Tokenizer.from_pretrained({name!r})
ids = model.generate(**tokenizer({prompt!r}, return_tensors="pt"), max_new_tokens=1)
print(tokenizer.decode(ids[0]))
""",
}
# Linux only. getrusage would report this parent's peak, which a child inherits.
PEAK_KB = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"


def gpt2_cases(rng: np.random.RandomState) -> Iterator[Case]:
    ours = models.from_pretrained(GPT2)
    theirs: Any = transformers.AutoModelForCausalLM.from_pretrained(GPT2)
    tokenizer = models.load_tokenizer(GPT2)
    drawn = rng.randint(50_000, size=(1, rng.randint(2, 100))), rng.randint(20, 60)
    for ids, new in (np.array([tokenizer.encode(PROMPT)]), 50), drawn:
        yield (
            f"GPT-2, {new} greedy tokens after {ids.shape[1]}",
            lambda ids=ids, new=new: ours.generate(ids, new),
            lambda ids=ids, new=new: theirs.generate(
                torch.from_numpy(ids), max_new_tokens=new, eos_token_id=None
            ),
        )


def smollm2_cases(rng: np.random.RandomState) -> Iterator[Case]:
    ours = models.from_pretrained(SMOLLM2)
    prompt = np.array([models.load_tokenizer(SMOLLM2).encode(PROMPT)])
    drawn = rng.randint(49_000, size=(1, rng.randint(2, 100))), rng.randint(20, 60)
    for dtype, texts in ("bfloat16", [(prompt, 50)]), ("float32", [(prompt, 50), drawn]):
        theirs: Any = transformers.AutoModelForCausalLM.from_pretrained(SMOLLM2, dtype=dtype)
        for ids, new in texts:
            # bfloat16 rounds its way to another text, so there only the lengths are compared.
            kept = np.shape if dtype == "bfloat16" else np.asarray
            yield (
                f"SmolLM2, {new} greedy tokens after {ids.shape[1]}, transformers in {dtype}",
                lambda ids=ids, new=new, kept=kept: kept(ours.generate(ids, new)),
                lambda ids=ids, new=new, kept=kept, theirs=theirs: kept(
                    theirs.generate(torch.from_numpy(ids), max_new_tokens=new, eos_token_id=None)
                ),
            )


def forward_cases(name: str, kind: Any, inputs: list[np.ndarray]) -> Iterator[Case]:
    ours, theirs = models.from_pretrained(name), kind.from_pretrained(name)
    for x in inputs:
        yield (
            f"{type(ours).__name__} forward, {' × '.join(map(str, x.shape))}",
            lambda x=x: ours(x),
            lambda x=x: theirs(torch.from_numpy(x)).logits,
        )


def bert_cases(rng: np.random.RandomState) -> Iterator[Case]:
    shapes = (1, 16), (1, 128), (8, 64), (rng.randint(1, 5), rng.randint(8, 200))
    inputs = [rng.randint(1000, 30_000, size=shape) for shape in shapes]
    return forward_cases(BERT, transformers.AutoModelForMaskedLM, inputs)


def resnet_cases(rng: np.random.RandomState) -> Iterator[Case]:
    shapes = (1, 3, 224, 224), (8, 3, 224, 224), (rng.randint(1, 6), 3, *rng.randint(96, 300, 2))
    inputs = [rng.standard_normal(shape).astype(np.float32) for shape in shapes]
    return forward_cases(RESNET, transformers.AutoModelForImageClassification, inputs)


def vit_cases(rng: np.random.RandomState) -> Iterator[Case]:
    inputs = [
        rng.uniform(-1, 1, (n, 3, 224, 224)).astype(np.float32) for n in (1, rng.randint(2, 6))
    ]
    return forward_cases(VIT, transformers.AutoModelForImageClassification, inputs)


def row(name: str, times: dict[str, float]) -> list[str]:
    ours, theirs = times.values()
    return [name, harness.duration(ours), harness.duration(theirs), harness.ratio(theirs / ours)]


def timed(case: Case, cpu_time: bool) -> list[str]:
    name, ours, theirs = case
    with no_grad(), torch.inference_mode():
        np.testing.assert_allclose(np.asarray(ours()), theirs(), rtol=0, atol=1e-3, err_msg=name)
        clock, warm_up = (time.process_time, 0.0) if cpu_time else (time.perf_counter, 0.2)
        sides = {"compmath": ours, "transformers": theirs}
        return row(name, harness.race(sides, rounds=5, clock=clock, warm_up=warm_up))


def start_up(label: str, name: str) -> list[list[str]]:
    """Whole processes, with the files already downloaded and neither side using the network."""
    weights = sum(w.data.nbytes for w in models.from_pretrained(name).parameters())
    os.environ["HF_HUB_OFFLINE"] = "1"
    programs = {k: c.format(name=name, prompt=PROMPT) for k, c in FIRST_TOKEN.items()}
    sides = {k: harness.process(sys.executable, "-c", c + PEAK_KB) for k, c in programs.items()}
    texts, peaks = zip(*(str(side()).splitlines() for side in sides.values()), strict=True)
    np.testing.assert_equal(*texts)
    ours, theirs = (1024 * int(peak) for peak in peaks)
    sizes = [
        f"{peak / 1e6:.0f} MB ({peak / weights:.2f} of the weights)" for peak in (ours, theirs)
    ]
    return [
        row(f"{label}, process start to first token", harness.race(sides, rounds=3)),
        [f"{label}, peak memory of that process", *sizes, harness.ratio(theirs / ours)],
    ]


def main() -> None:
    groups = {
        "GPT-2": gpt2_cases,
        "SmolLM2": smollm2_cases,
        "BERT": bert_cases,
        "ResNet": resnet_cases,
        "ViT": vit_cases,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[*groups, "start-up"])
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10**6), help="of the shapes")
    parser.add_argument("--cpu-time", action="store_true", help="for one thread on a busy machine")
    arguments = parser.parse_args()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    for name in GPT2, SMOLLM2:  # fetched now, for the offline start-up
        transformers.AutoTokenizer.from_pretrained(name)

    rng, rows = np.random.RandomState(arguments.seed), []
    for name, cases in groups.items():
        if arguments.only in (None, name):
            rows += [timed(case, arguments.cpu_time) for case in cases(rng)]
    if arguments.only in (None, "start-up"):
        rows += start_up("GPT-2", GPT2) + start_up("SmolLM2", SMOLLM2)
    print(
        f"{harness.machine()}; transformers {transformers.__version__}, PyTorch {torch.__version__}"
        f" (threads: {torch.get_num_threads()}). Each model's last shape is random"
        f" (seed {arguments.seed}).\n"
    )
    print(harness.table(["Published weights", "compmath", "transformers", "Ratio"], rows))


if __name__ == "__main__":
    main()
