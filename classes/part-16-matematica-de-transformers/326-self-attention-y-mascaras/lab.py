"""A sequence attends to itself: blind to order, limited by masks, at a cost that grows as T²."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.dl import ops
from compmath.lab import (
    Check,
    Output,
    Params,
    Plotted,
    Record,
    Residual,
    Seed,
    Shaded,
    Texts,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Figure, Gallery, Heatmap, Line, Plot
from compmath.tasks.attention_maps import only_past

from . import idea, probes

T = Texts(__file__)


class Inputs(Params):
    frase: str = Field(default="el perro muerde al cartero", max_length=1000)
    ancho: int = Field(default=16, ge=2, le=1024, multiple_of=2)
    relleno: int = Field(default=2, ge=0, le=64)
    longitudes: list[Annotated[int, Field(ge=1, le=5120)]] = Field(
        default=[8, 32, 128, 512], min_length=1, max_length=12
    )
    semilla: Seed = 0

    def constraints(self) -> None:
        n = len(self.frase.split())
        require(1 <= n <= 64, T("words", n=n))
        work = sum(length**2 for length in self.longitudes) * (self.ancho + 100)
        limit(T("work"), work, 30_000_000_000)


class Reversed(Record):
    sin_nada: Residual
    con_posiciones: float
    con_mascara_causal: float


class Padded(Record):
    sin_ocultarlo: float
    ocultandolo: Residual


class Results(Output):
    pesos: Shaded
    pesos_causales: Shaded
    cambio_al_invertir: Reversed
    cambio_al_rellenar: Padded
    pesos_con_relleno: Plotted[list[list[float]]]
    influencia: Plotted[list[list[float]]]
    multiplicaciones: list[probes.Cost]
    equivariante: Check
    el_futuro_no_influye: Check
    el_relleno_no_influye: Check
    coincide_con_la_operacion: Check
    coste_coincide: Check


def run(p: Inputs) -> Results:
    rng, words, d, pad = np.random.RandomState(p.semilla), p.frase.split(), p.ancho, p.relleno
    W, filler = rng.randn(3, d, d) / np.sqrt(d), rng.randn(d)
    seeds = [[p.semilla, *map(ord, word)] for word in words]  # a word keeps its vector anywhere
    X, n = np.array([np.random.RandomState(seed).randn(d) for seed in seeds]), len(words)
    past, order = np.tri(n, dtype=bool), rng.permutation(n)
    free, A_free = idea.self_attention(X, W)
    causal, A_causal = idea.self_attention(X, W, past)

    padded, real = np.vstack([np.tile(filler, (pad, 1)), X]), np.arange(pad + n) >= pad
    careless, _ = idea.self_attention(padded, W, np.tri(pad + n, dtype=bool))
    careful, A_padded = idea.self_attention(padded, W, idea.visible(real))
    fused = ops.scaled_dot_product_attention(*(padded @ W), attn_mask=real, is_causal=True)
    gradients = probes.influence(X, W, rng.randn(d))
    costs = [probes.cost(rng.randn(length, d), W) for length in p.longitudes]
    return Results(
        pesos=A_free.tolist(),
        pesos_causales=A_causal.tolist(),
        cambio_al_invertir=Reversed(
            sin_nada=probes.reversal(X, W, 0, True),
            con_posiciones=probes.reversal(X, W, ops.sinusoidal_positions(np.arange(n), d), True),
            con_mascara_causal=probes.reversal(X, W, 0, past),
        ),
        cambio_al_rellenar=Padded(
            sin_ocultarlo=abs(careless[pad:] - causal).max(),
            ocultandolo=abs(careful[pad:] - causal).max(),
        ),
        pesos_con_relleno=A_padded.tolist(),
        influencia=gradients.tolist(),
        multiplicaciones=costs,
        equivariante=agree(idea.self_attention(X[order], W)[0], free[order]),
        el_futuro_no_influye=not gradients[~past].any(),
        el_relleno_no_influye=agree(careful[pad:], causal),
        coincide_con_la_operacion=agree(careful, fused.data),
        coste_coincide=all(
            (c.proyecciones, c.atencion) == idea.multiplications(c.T, d) for c in costs
        ),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    words, costs = p.frase.split(), sorted(out.multiplicaciones, key=lambda c: c.T)
    maps = {T("free"): out.pesos, T("causal"): only_past(out.pesos_causales)}
    padded, names = only_past(out.pesos_con_relleno), ["Ø"] * p.relleno + words
    padded[:, : p.relleno] = np.nan
    sizes, lengths = out.influencia, [c.T for c in costs]
    text = [[f"{size:.2g}" for size in row] for row in sizes]
    series = [
        Line(T("attention"), lengths, [c.atencion for c in costs]),
        Line(T("projections"), lengths, [c.proyecciones for c in costs]),
    ]
    key, query, x, y = T("key"), T("query"), T("input"), T("output")
    return {
        "masks": Gallery(T("masks"), maps, x=key, y=query, columns=words, rows=words),
        "padding": Heatmap(T("padding"), key, query, padded, columns=names, rows=names),
        "influence": Heatmap(T("influence"), x, y, sizes, columns=words, rows=words, text=text),
        "cost": Plot(T("cost"), T("length"), T("products"), series, log_x=True, log_y=True),
    }


if __name__ == "__main__":
    main(run)
