"""A whole training job: BatchNorm, dropout, AdamW, one cycle, clipping and a validation split."""

import numpy as np
from pydantic import Field

from compmath import dl
from compmath.dl import ops, optim
from compmath.lab import Check, Output, Params, Plotted, Seed, Texts, agree, limit, main
from compmath.lab.figures import Figure, HLine, Line, Plot

from . import idea, job

T = Texts(__file__)


class Inputs(Params):
    filas: int = Field(default=2000, ge=20, le=50_000)
    ancho: int = Field(default=64, ge=1, le=1024)
    dropout: float = Field(default=0.3, ge=0, le=0.95)
    epocas: int = Field(default=20, ge=1, le=500)
    lote: int = Field(default=64, ge=2, le=4096)
    tasa: float = Field(default=0.01, ge=1e-9, le=10)
    decaimiento: float = Field(default=1e-4, ge=0, le=0.1)
    recorte: float = Field(default=1.0, ge=1e-3, le=1e6)
    semilla: Seed = 0

    def constraints(self) -> None:
        limit("epocas × filas / lote", self.epocas * self.filas / self.lote, 15_000)
        limit("epocas × filas × ancho", self.epocas * self.filas * self.ancho, 100_000_000)
        limit(T("work"), self.epocas * self.filas / self.lote * self.ancho**2, 10**9)
        limit("filas × ancho", self.filas * self.ancho, 10_000_000)


class Results(Output):
    parametros: int
    pasos: int
    pasos_recortados: int
    perdida_base: float
    acierto_base: float
    perdida_logistica: float
    perdida_entrenamiento: float
    perdida_validacion: float
    acierto: float
    perdida_sin_eval: float
    mejor_epoca: int
    mejor_perdida: float
    historia: Plotted[list[job.Epoch]]
    la_tasa_sigue_el_ciclo: Check
    el_recorte_acota: Check
    el_modelo_exportado_coincide: Check


def run(p: Inputs) -> Results:
    x, y, x_val, y_val = split = job.load(p.filas, p.semilla)
    with dl.reproducible(p.semilla):
        net = idea.build(x.shape[1], p.ancho, 2, p.dropout)
        optimizer = optim.AdamW(net.parameters(), lr=p.tasa, weight_decay=p.decaimiento)
        history, log = job.train(net, split, optimizer, p.epocas, p.lote, p.recorte, p.semilla)
        with dl.evaluating(net):
            same_logits = agree(net(x_val).data, idea.exported(net, x_val), 1e-7)
        without_eval = ops.cross_entropy(net(x_val), y_val).item()

    shares = (np.bincount(y, minlength=2) + 1) / (len(y) + 2)
    (rates, before, after), best = log, min(history, key=lambda e: e.validacion)
    return Results(
        parametros=net.count_parameters(),
        pasos=len(rates),
        pasos_recortados=int((before > p.recorte).sum()),
        perdida_base=-np.log(shares[y_val]).mean(),
        acierto_base=np.mean(y_val == shares.argmax()),
        perdida_logistica=job.logistic_loss(split),
        perdida_entrenamiento=history[-1].entrenamiento,
        perdida_validacion=history[-1].validacion,
        acierto=history[-1].acierto,
        perdida_sin_eval=without_eval,
        mejor_epoca=best.epoca,
        mejor_perdida=best.validacion,
        historia=history,
        la_tasa_sigue_el_ciclo=agree(rates, idea.one_cycle(p.tasa, len(rates)), scale=0),
        el_recorte_acota=agree(after, np.minimum(before, p.recorte), 2e-6),
        el_modelo_exportado_coincide=same_logits,
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    epochs = [e.epoca for e in out.historia]
    losses = [
        Line(T("train"), epochs, [e.entrenamiento for e in out.historia]),
        Line(T("validation"), epochs, [e.validacion for e in out.historia]),
        HLine(T("blind"), out.perdida_base),
        HLine(T("logistic"), out.perdida_logistica),
    ]
    cycle = [Line("η", range(out.pasos), idea.one_cycle(p.tasa, out.pasos))]
    return {
        "losses": Plot(T("losses"), T("epoch"), T("loss"), losses),
        "cycle": Plot(T("cycle"), T("step"), T("rate"), cycle),
    }


if __name__ == "__main__":
    main(run)
