"""An encoder-decoder learns to spell numbers in Spanish, or to map the learner's own pairs."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from compmath import data, dl
from compmath.dl import models
from compmath.dl.tokenizer import Tokenizer
from compmath.lab import Check, Label, Output, Plotted, Record, Seed, Texts, Verbatim, main, require
from compmath.lab.figures import Figure, Heatmap, Line, Plot
from compmath.tasks import small_transformers as small
from compmath.tasks.attention_maps import cell_texts

from . import text_pairs, training
from .text_pairs import PAD, Examples

T = Texts(__file__)


class Inputs(small.TrainOrLoad):
    numero: int = Field(default=347, ge=0, le=data.MAX_NUMBER)
    cifras: int = Field(default=4, ge=2, le=6)
    pares: Path | None = None
    usar: list[Annotated[int, Field(ge=1, le=2000)]] | None = Field(
        default=None, min_length=2, max_length=2
    )
    texto: str | None = Field(default=None, min_length=1, max_length=1000)
    unidad: Literal["caracter", "palabra"] = "caracter"
    ancho: small.Width = 32
    capas: small.Layers = 1
    pasos: small.Steps = 600
    tasa: small.Rate = 0.004  # at 0.01 training is chaotic: rounding alone moves the sixth decimal
    semilla: Seed = 0

    def constraints(self) -> None:
        self.check_source("pares", "usar", "cifras", "unidad", "ancho", "capas", "pasos", "tasa")
        if self.pares is None and self.modelo is None:
            require(self.texto is None, T("text_alone"))
            require(self.usar is None, T("needs_pairs", name="usar"))
            require(self.unidad == "caracter", T("needs_pairs", name="unidad"))
        require(self.pares is None or self.cifras == 4, T("digits_with_pairs"))
        if self.pares is not None or self.texto is not None:
            require(self.numero == 347, T("number_with_text"))


class Exam(Record):
    pares_de_entrenamiento: int
    pares_de_prueba: int
    exactitud: float
    acierto_por_token: float
    alcanza_el_95: bool


class Results(Output):
    avisos: Label | None = None
    entrada: Verbatim
    salida: Verbatim
    esperado: Verbatim | None
    vista_al_entrenar: bool | None = None
    prueba: Exam | None = None
    fallos: list[training.Miss] | None = None
    parametros: int
    curva: Plotted[small.Curve] | None = None
    tokens_de_entrada: Plotted[list[Verbatim]]
    tokens_de_salida: Plotted[list[Verbatim]]
    atencion_cruzada: Plotted[list[list[float]]]
    relleno_no_influye: Check
    generar_equivale_a_corregir: Check | None = None
    coincide_con_numpy: Check | None = None


def answer(
    model: models.EncoderDecoder, tokenizer: Tokenizer, text: str, right: str | None
) -> Results:
    """The model's output for one input, and where it looked."""
    ids = text_pairs.question(text, tokenizer, model.config.context_length)
    written, cross, unmoved = training.look(model, ids)
    return Results(
        entrada=text,
        salida=training.spelled(written, tokenizer),
        esperado=right,
        parametros=model.count_parameters(),
        tokens_de_entrada=tokenizer.tokens(ids[::-1]),
        tokens_de_salida=tokenizer.tokens(written[1:]),
        atencion_cruzada=cross[:, ::-1].tolist(),
        relleno_no_influye=unmoved,
    )


def run(p: Inputs) -> Results:
    if p.modelo is not None:
        model, tokenizer = small.load(p.modelo, models.EncoderDecoder)
        right = None if p.texto else data.spell_number(p.numero)
        return answer(model, tokenizer, p.texto or str(p.numero), right)

    by_word, notes = p.pares is None or p.unidad == "palabra", list[str]()
    if p.pares is None:
        pairs = text_pairs.numbers(max(p.cifras, len(str(p.numero))), p.semilla)
    else:
        pairs = text_pairs.from_file(p.pares, p.usar or [], by_word, notes)
    tokenizer, examples = text_pairs.tokenize(pairs, by_word)
    (source, target), (train, test) = examples, text_pairs.split(pairs, p.semilla)
    text = p.texto or (pairs[test[0]][0] if p.pares else str(p.numero))
    right = dict(pairs).get(text) if p.pares else data.spell_number(p.numero)
    asked = text_pairs.question(text, tokenizer, text_pairs.MOST_TOKENS)  # refused before training
    context = max(source.shape[1], target.shape[1] - 1, len(asked))
    tokens = training.BATCH * (source.shape[1] + target.shape[1])
    small.limit_training(p.pasos, tokens, context, p.ancho, p.capas, tokenizer.vocab_size)

    with dl.reproducible(p.semilla) as rng:
        drawn, v = training.batches(source, train, p.pasos, rng), tokenizer.vocab_size
        model, losses = training.trained(examples, drawn, v, context, p.ancho, p.capas, p.tasa)

    held_out = Examples(source[test], target[test])
    exact, hits, misses = training.examine(model, tokenizer, [pairs[i] for i in test], held_out)
    real = held_out.target[:, 1:] != PAD
    exam = Exam(
        pares_de_entrenamiento=len(train),
        pares_de_prueba=len(test),
        exactitud=exact.mean(),
        acierto_por_token=hits[real].mean(),
        alcanza_el_95=exact.mean() >= 0.95,
    )
    out = answer(model, tokenizer, text, right)
    if p.guardar is not None:
        model.save_pretrained(p.guardar, tokenizer)
    return out.model_copy(
        update={
            "avisos": "\n".join(notes) or None,
            "vista_al_entrenar": any(pairs[row][0] == text for row in train),
            "prueba": exam,
            "fallos": misses or None,
            "curva": small.curve(losses),
            "generar_equivale_a_corregir": np.array_equal(exact, (hits | ~real).all(axis=1)),
            "coincide_con_numpy": training.matches_the_idea(model, *(a[:8] for a in held_out)),
        }
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    cross, read, written = out.atencion_cruzada, out.tokens_de_entrada, out.tokens_de_salida
    words, cells = (T("cross"), T("input"), T("output")), cell_texts(cross, 3)
    shown: dict[str, Figure] = {
        "cross": Heatmap(*words, cross, columns=read, rows=written, text=cells)
    }
    if out.curva is not None:
        line = Line(T("training"), out.curva.pasos, out.curva.perdida)
        shown["loss"] = Plot(T("loss"), T("step"), "nats", [line], log_y=True)
    return shown


if __name__ == "__main__":
    main(run)
