"""The steps of a small GPT's text, twice: rereading it all, and keeping its keys and values."""

import numpy as np
from pydantic import Field

from compmath import dl
from compmath.dl import models, nn
from compmath.lab import (
    Check,
    Output,
    Params,
    Record,
    Residual,
    Seed,
    Texts,
    Verbatim,
    agree,
    limit,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, Line, Plot

from . import idea
from .decoder import Decoder

T = Texts(__file__)

VOCABULARY = 32
PUBLISHED = {  # layers, heads of keys and values, width of a head
    "Llama 2 7B": (32, 32, 128),
    "Mistral 7B": (32, 8, 128),
    "Llama 2 70B": (80, 8, 128),
}


class Inputs(Params):
    iniciales: int = Field(default=4, ge=1, le=1024)
    nuevos: int = Field(default=8, ge=1, le=512)
    capas: int = Field(default=2, ge=1, le=24)
    ancho: int = Field(default=16, ge=2, le=256)
    cabezas: int = Field(default=2, ge=1, le=32)
    contexto: int = Field(default=4096, ge=1, le=10_000_000)
    lote: int = Field(default=1, ge=1, le=100_000)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(self.ancho % self.cabezas == 0, T("heads"))
        t, d = self.iniciales + self.nuevos, self.ancho
        work = (self.nuevos + 4) * self.capas * t * (12 * d**2 + t * (2 * d + 200 * self.cabezas))
        limit(T("work"), work, 5 * 10**10)


class Step(Record):
    t: int
    escribe: int
    sin_cache: int
    con_cache: int
    bytes: int


class Gaps(Record):
    bien_hecho: Residual
    sin_avanzar_la_posicion: float
    sin_mascara_causal: float


class Published(Record):
    modelo: Verbatim
    capas: int
    cabezas_kv: int
    KiB_por_token: float
    GiB: float


class Results(Output):
    pasos: list[Step]
    total_sin_cache: int
    total_con_cache: int
    ahorro: float
    diferencia_de_logits: Gaps
    modelos_publicados: list[Published]
    una_fila_basta: Check
    mismos_logits: Check
    coincide_con_la_biblioteca: Check
    coste_coincide: Check
    bytes_coinciden: Check


def published(p: Inputs, name: str) -> Published:
    layers, heads, head_width = PUBLISHED[name]
    each = idea.cache_bytes(layers, 1, heads * head_width, 2)
    kib, gib = each / 2**10, each * p.contexto * p.lote / 2**30
    return Published(modelo=name, capas=layers, cabezas_kv=heads, KiB_por_token=kib, GiB=gib)


def run(p: Inputs) -> Results:
    lengths = range(p.iniciales, p.iniciales + p.nuevos)
    with dl.reproducible(p.semilla) as rng, dl.no_grad():
        gpt = models.GPT(VOCABULARY, lengths.stop, p.ancho, p.cabezas, p.capas, activation="relu")
        text = gpt.generate(rng.randint(VOCABULARY, size=(1, p.iniciales)), p.nuevos, 2.0)[0]
        full, slow, _ = Decoder(gpt).replay(text, lengths, keep=False)
        cached, fast, sizes = Decoder(gpt).replay(text, lengths, keep=True)
        stuck = Decoder(gpt, advance=False).replay(text, lengths, keep=True)[0]
        free = [Decoder(gpt, causal=False).replay(text, lengths, keep)[0] for keep in (True, False)]
        pieces, theirs = np.split(text, lengths)[:-1], nn.KVCache()
        library = [gpt(piece[None], cache=theirs).data[0, -1] for piece in pieces]
        Q, K, V = rng.randn(3, len(text), p.ancho // p.cabezas)

    shape = p.capas, p.ancho, VOCABULARY
    predicted = [
        (idea.cost(t, t, *shape), idea.cost(len(new), t, *shape))
        for t, new in zip(lengths, pieces, strict=True)
    ]
    return Results(
        pasos=[
            Step(t=t, escribe=text[t], sin_cache=slow[i], con_cache=fast[i], bytes=sizes[i])
            for i, t in enumerate(lengths)
        ],
        total_sin_cache=sum(slow),
        total_con_cache=sum(fast),
        ahorro=sum(slow) / sum(fast),
        diferencia_de_logits=Gaps(
            bien_hecho=abs(cached - full).max(),
            sin_avanzar_la_posicion=abs(stuck - full).max(),
            sin_mascara_causal=abs(free[0] - free[1]).max(),
        ),
        modelos_publicados=[published(p, name) for name in PUBLISHED],
        una_fila_basta=agree(idea.row_by_row(Q, K, V), idea.whole(Q, K, V)),
        mismos_logits=agree(cached, full, 1e-7),
        coincide_con_la_biblioteca=agree(cached, library, 1e-7),
        coste_coincide=list(zip(slow, fast, strict=True)) == predicted,
        bytes_coinciden=sizes == [idea.cache_bytes(p.capas, t, p.ancho, 8) for t in lengths],
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    t, big = [step.t for step in out.pasos], out.modelos_publicados
    series = [
        Line(T("without"), t, [step.sin_cache for step in out.pasos]),
        Line(T("with"), t, [step.con_cache for step in out.pasos]),
    ]
    title = T("memory", B=p.lote, t=p.contexto)
    return {
        "cost": Plot(T("cost"), T("read"), T("multiplications"), series),
        "memory": Bars(title, "GiB", [m.modelo for m in big], {"": [m.GiB for m in big]}),
    }


if __name__ == "__main__":
    main(run)
