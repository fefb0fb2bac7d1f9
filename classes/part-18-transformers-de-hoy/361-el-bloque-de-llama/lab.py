"""From GPT's block to Llama's, one part at a time. The same code runs a published Llama."""

import unicodedata
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from compmath.dl import models, ops
from compmath.dl.tokenizer import Tokenizer
from compmath.lab import Check, Number, Output, Seed, Texts, Verbatim, main, require
from compmath.lab.figures import Bars, Figure, Line, Plot
from compmath.tasks import small_transformers as small

from . import idea, reading, swaps

T = Texts(__file__)

PROMPT, QUESTION = "las gatas del bosque están muy", "What is the capital of Spain?"
EPS, MOST_TOKENS = 1e-5, 1024


class Inputs(small.TrainOrLoad):
    x: Annotated[list[Number], Field(min_length=2, max_length=64)] = [1, 1, 3, 5]
    grupos: Literal[1, 2, 4] = 2
    ancho: small.Width = 24
    pasos: small.Steps = 150
    tasa: small.Rate = 0.03
    texto: str | None = Field(default=None, min_length=1, max_length=100_000)
    nuevos: int | None = Field(default=None, ge=1, le=500)
    chat: bool = True
    semilla: Seed = 0

    def constraints(self) -> None:
        self.check_source("grupos", "ancho", "pasos", "tasa")


class Results(Output):
    rmsnorm: list[float] | None = None
    layernorm: list[float] | None = None
    variantes: list[swaps.Variant] | None = None
    perdida_bigrama: float | None = None
    llama: reading.Anatomy
    texto: Verbatim
    continuacion: Verbatim
    siguiente: list[small.Candidate]
    agrupar_es_repetir: Check
    cuenta_de_la_cache: Check
    coincide_con_la_biblioteca: Check


def prompt(p: Inputs, text: str, tokenizer: Tokenizer, context: int) -> tuple[list[int], int]:
    """The ids that the model reads, and how many more it may write."""
    text = unicodedata.normalize("NFC", text)
    has_template = p.chat and getattr(tokenizer, "chat_template", None)
    ids = tokenizer.chat(text) if has_template else tokenizer.encode(text)  # type: ignore[attr-defined]
    new = p.nuevos or max(1, min(60, context - len(ids)))
    require(ids, T("no_tokens"))
    require(len(ids) + new <= context, T("long_text", n=len(ids), new=new, context=context))
    require(len(ids) <= MOST_TOKENS, T("slow_text", n=len(ids), most=MOST_TOKENS))
    return ids, new


def answer(
    p: Inputs, llama: models.Llama, tokenizer: Tokenizer, ids: list[int], new: int
) -> Results:
    end = llama.special_ids.get("eos_token_id")
    end = end[-1] if isinstance(end, list) else end
    written = llama.generate([ids], new, eos_token_id=end)[0, len(ids) :]
    read, size = reading.read(llama, ids), reading.anatomy(llama)
    rng = np.random.RandomState(p.semilla)
    return Results(
        llama=size,
        texto=tokenizer.decode(ids),
        continuacion=tokenizer.decode(written[written != end]),
        siguiente=small.likeliest(read.next_logits, tokenizer),
        agrupar_es_repetir=reading.equals_repeating(size.cabezas, size.grupos, rng),
        cuenta_de_la_cache=read.cache_matches,
        coincide_con_la_biblioteca=read.matches_library,
    )


def run(p: Inputs) -> Results:
    x = np.array(p.x, dtype=float)
    norms = {
        "rmsnorm": idea.rms_norm(x, np.ones(len(x)), EPS).tolist(),
        "layernorm": ops.layer_norm(x, len(x), eps=EPS).tolist(),
    }
    if p.modelo is not None:
        config = models.load_config(p.modelo, models.Llama)
        for key, usual in reading.DESIGN.items():
            require(getattr(config, key) == usual, T("other_design", key=key))
        ids, new = prompt(
            p, p.texto or QUESTION, models.load_tokenizer(p.modelo), config.context_length
        )
        out = answer(p, *small.load(p.modelo, models.Llama), ids, new)
        return out.model_copy(update=norms if "x" in p.model_fields_set else {})

    text, tokenizer = swaps.corpus()
    V, tokens = tokenizer.vocab_size, swaps.BATCH * swaps.CONTEXT
    small.limit_training(5 * p.pasos, tokens, swaps.CONTEXT, p.ancho, 1, V)
    ids, new = prompt(p, p.texto or PROMPT, tokenizer, swaps.CONTEXT)
    corpus = np.array(tokenizer.encode(text))
    found = swaps.compare(corpus, V, p.ancho, p.grupos, p.pasos, p.tasa, p.semilla)
    if p.guardar is not None:
        found.llama.save_pretrained(p.guardar, tokenizer)
    learned = {"variantes": found.variants, "perdida_bigrama": float(found.bigram)}
    return answer(p, found.llama, tokenizer, ids, new).model_copy(update=norms | learned)


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    if not out.variantes or out.perdida_bigrama is None:
        sizes = [out.llama.cache_sin_grupos, out.llama.cache_por_token]
        names = [f"G = {out.llama.cabezas}", f"G = {out.llama.grupos} ({T('this_model')})"]
        return {"cache": Bars(T("cache"), T("numbers"), names, {T("numbers"): sizes})}
    a = np.linspace(-3, 3, 61)
    gated = [Line(f"b = {b}", a, idea.silu(a) * b) for b in (2, 1, -1)]
    names = [T.value(v.bloque) for v in out.variantes] + [T("bigram")]
    losses = [v.perdida for v in out.variantes] + [out.perdida_bigrama]
    return {
        "gate": Plot(T("gate"), "a", "SiLU(a)·b", gated),
        "losses": Bars(T("losses"), T("nats"), names, {T("nats"): losses}),
    }


if __name__ == "__main__":
    main(run)
