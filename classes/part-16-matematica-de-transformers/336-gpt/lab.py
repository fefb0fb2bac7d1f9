"""A GPT learns to predict the next token, and writes. The same code runs the published GPT-2."""

from collections.abc import Sized
from pathlib import Path

import numpy as np
from pydantic import Field

from compmath import data, dl
from compmath.dl import models
from compmath.dl.tokenizer import BytePairTokenizer, Tokenizer
from compmath.lab import Check, Output, Plotted, Seed, Texts, Verbatim, limit, main, require
from compmath.lab.figures import Figure, Gallery, Heatmap, HLine, Line, Plot
from compmath.tasks import language_models as lm
from compmath.tasks import small_transformers as small
from compmath.tasks.attention_maps import only_past

from . import reading, training

T = Texts(__file__)

PROMPT = "las gatas del bosque están muy"


class Inputs(small.TrainOrLoad):
    texto: str | None = Field(default=None, min_length=1, max_length=100_000)
    nuevos: int = Field(default=30, ge=1, le=500)
    temperatura: float = Field(default=0.0, ge=0, le=10)
    capa: int = Field(default=1, ge=1, le=100)
    cabeza: int | None = Field(default=None, ge=1, le=256)
    mapa: int = Field(default=16, ge=1, le=256)
    corpus: Path | None = None
    fusiones: int | None = Field(default=None, ge=0, le=2000)
    pasos: small.Steps | None = None
    lote: int = Field(default=12, ge=1, le=1024)
    contexto: int = Field(default=32, ge=2, le=320)
    ancho: small.Width = 32
    capas: small.Layers = 1
    tasa: small.Rate = 0.015
    semilla: Seed = 0

    def constraints(self) -> None:
        self.check_source(
            "corpus", "fusiones", "pasos", "lote", "contexto", "ancho", "capas", "tasa"
        )
        limit("lote × contexto", self.lote * self.contexto, 4096)

    def check_fit(self, ids: Sized, context: int, layers: int, heads: int) -> None:
        too_long = "long_text" if self.modelo else "short_context"
        require(len(ids) <= context, T(too_long, n=len(ids), context=context))
        require(self.capa <= layers, T("no_such", name="capa", n=self.capa, most=layers))
        require((self.cabeza or 1) <= heads, T("no_such", name="cabeza", n=self.cabeza, most=heads))


class Results(Output):
    texto: Verbatim
    continuacion: Verbatim
    siguiente: list[small.Candidate]
    perdida_del_texto: float | None
    prueba: training.Exam | None = None
    parametros: int
    curva: Plotted[small.Curve] | None = None
    validacion: Plotted[small.Curve] | None = None
    tokens: Plotted[list[Verbatim]]
    atencion: Plotted[list[list[list[float]]]]
    tokens_fuera_del_mapa: int | None
    distinto_de_gpt2: list[Verbatim] | None
    el_futuro_no_influye: Check
    cuenta_de_parametros: Check | None
    coincide_con_la_biblioteca: Check | None


def continued(p: Inputs, gpt: models.GPT, tokenizer: Tokenizer, text: str) -> Results:
    """What any GPT, trained here or published, makes of the prompt."""
    c, weights, ids = gpt.config, gpt.count_parameters(), np.array(lm.encoded(text, tokenizer))
    p.check_fit(ids, c.context_length, c.num_layers, c.nhead)
    slide = weights * c.context_length * p.nuevos < 1e11  # only a small model can reread its window
    rng = np.random.RandomState(p.semilla)
    longer = gpt.generate([ids], p.nuevos, p.temperatura, rng=rng, slide=slide)
    read, counted = reading.read(gpt, ids), reading.parameters_by_formula(gpt)
    return Results(
        texto=text,
        continuacion=tokenizer.decode(longer[0, len(ids) :]),
        siguiente=small.likeliest(read.next_logits, tokenizer),
        perdida_del_texto=read.loss,
        parametros=weights,
        tokens=tokenizer.tokens(ids[: p.mapa]),
        atencion=gpt.attention_maps([ids[: p.mapa]])[p.capa - 1, 0].tolist(),
        tokens_fuera_del_mapa=len(ids[p.mapa :]) or None,
        distinto_de_gpt2=read.other_settings or None,
        el_futuro_no_influye=read.is_causal,
        cuenta_de_parametros=None if counted is None else counted == weights,
        coincide_con_la_biblioteca=read.matches_library,
    )


def run(p: Inputs) -> Results:
    if p.modelo is not None:
        return continued(p, *small.load(p.modelo, models.GPT), p.texto or PROMPT)

    text = data.read_corpus(p.corpus, 1000, 10_000_000) if p.corpus else data.default_corpus(1000)
    steps = p.pasos or (1000 if p.corpus else 350)
    merges = (0 if p.corpus else 300) if p.fusiones is None else p.fusiones
    tenth = len(text) // 10
    parts = text[: -2 * tenth], text[-2 * tenth : -tenth], text[-tenth:]
    tokenizer = BytePairTokenizer.train(parts[0], merges)
    v = tokenizer.vocab_size
    small.limit_training(steps, p.lote * p.contexto, p.contexto, p.ancho, p.capas, v)
    train, validation, test = (np.array(tokenizer.encode(part)) for part in parts)
    validation = training.spread_windows(validation, p.contexto, 1024)
    test = training.spread_windows(test, p.contexto, 4096)
    opening = tokenizer.decode(test[0, : min(12, p.contexto)]).replace("\ufffd", "")
    prompt = p.texto or (opening if p.corpus else PROMPT)
    p.check_fit(lm.encoded(prompt, tokenizer), p.contexto, p.capas, small.HEADS)  # early

    with dl.reproducible(p.semilla) as rng:
        gpt = models.GPT(v, p.contexto, p.ancho, small.HEADS, p.capas)
    starts = rng.randint(len(train) - p.contexto, size=(steps, p.lote))
    losses, scores = training.pretrain(gpt, train, validation, starts, p.tasa)
    whole_words = p.corpus is None and merges >= 300
    grammatical = training.grammatical_share(gpt, tokenizer, rng) if whole_words else None
    learned = {
        "prueba": training.examine(gpt, train, validation, test, scores, grammatical),
        "curva": small.curve(losses),
        "validacion": small.Curve(pasos=list(scores), perdida=list(scores.values())),
    }
    out = continued(p, gpt, tokenizer, prompt)
    if p.guardar is not None:
        gpt.save_pretrained(p.guardar, tokenizer)
    return out.model_copy(update=learned)


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    shown: dict[str, Figure] = {}
    if out.prueba and out.curva and out.validacion:
        series = [
            Line(T("training"), out.curva.pasos, out.curva.perdida),
            Line(T("validation"), out.validacion.pasos, out.validacion.perdida),
            HLine(T("bigram"), out.prueba.perdida_bigrama),
            HLine(T("ngram", n=out.prueba.mejor_n), out.prueba.perdida_ngrama),
        ]
        shown["learning"] = Plot(T("learning"), T("step"), T("nats"), series)
    names = [token.strip() or repr(token)[1:-1] for token in out.tokens]
    left_out, x, y = out.tokens_fuera_del_mapa, T("seen"), T("seeing")
    cut = T("cut", n=len(names), total=len(names) + left_out) if left_out else ""
    if p.cabeza:
        title, weights = T("one_head", layer=p.capa, head=p.cabeza), out.atencion[p.cabeza - 1]
    else:
        title, weights = T("mean", layer=p.capa), np.mean(out.atencion, axis=0)
    shown["attention"] = Heatmap(title + cut, x, y, only_past(weights), columns=names, rows=names)
    if not p.cabeza:
        heads = {T("head", head=h): only_past(A) for h, A in enumerate(out.atencion, start=1)}
        shown["heads"] = Gallery(T("heads") + cut, heads, x=x, y=y, columns=names, rows=names)
    return shown


if __name__ == "__main__":
    main(run)
