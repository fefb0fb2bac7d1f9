"""A cheap model drafts and a costly one reviews, and the text is still the costly one's."""

from typing import Annotated

import numpy as np
from pydantic import Field

from compmath.lab import (
    Array,
    Check,
    Output,
    Params,
    Record,
    Seed,
    Texts,
    Verbatim,
    agree,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, HLine, Line, Plot, Points
from compmath.tasks.small_transformers import ModelName, refuse_with

from . import enumeration, idea, pairs, writing

T = Texts(__file__)

Weights = Annotated[list[Annotated[float, Field(ge=0, le=1e6)]], Field(min_length=2, max_length=6)]


class Inputs(Params):
    p: Weights = [0.5, 0.3, 0.15, 0.05]
    q: Weights = [0.25, 0.2, 0.3, 0.25]
    k: int = Field(default=3, ge=1, le=32)
    texto: str | None = Field(default=None, min_length=1, max_length=100_000)
    nuevos: int | None = Field(default=None, ge=1, le=5000)
    temperatura: float = Field(default=1.0, ge=0, le=10)
    n_borrador: int = Field(default=2, ge=1, le=pairs.TARGET_ORDER)
    coste: float | None = Field(default=None, ge=0, le=10)
    modelo: ModelName | None = None
    borrador: ModelName | None = None
    semilla: Seed = 0

    def constraints(self) -> None:
        require(len(self.p) == len(self.q), T("lengths", p=len(self.p), q=len(self.q)))
        require(min(sum(self.p), sum(self.q)) >= 1e-9, T("no_mass"))
        require(self.modelo or not self.borrador, T("no_target"))
        require(not self.modelo or (self.nuevos or 0) <= 500, T("too_many"))
        refuse_with(self, "modelo", "p", "q", "n_borrador", why="unused")


class Row(Record):
    token: Verbatim
    p: float
    q: float
    acepta: float
    residuo: float
    sale: float
    sin_residuo: float


class Results(Output):
    un_token: list[Row]
    alfa: float
    rondas: list[writing.Round]
    continuacion: Verbatim
    cuenta: writing.Tally
    un_token_sigue_p: Check
    tres_tokens_siguen_p: Check | None = None
    longitud_de_una_ronda: Check | None = None
    voraz_coincide: Check | None


def one_token(p: Array, q: Array) -> dict[str, Array]:
    """A token comes out if it is proposed and kept, or drawn after a rejection."""
    keep, r = np.array([idea.keep_chance(p, q, x) for x in range(len(p))]), idea.residual(p, q)
    rejected = q @ (1 - keep)
    right, naive = q * keep + rejected * r, q * keep + rejected * p
    return {"p": p, "q": q, "acepta": keep, "residuo": r, "sale": right, "sin_residuo": naive}


def run(i: Inputs) -> Results:
    count, exact = i.nuevos or (40 if i.modelo else 800), {}
    if i.modelo:
        text = i.texto or "The derivative of a function measures"
        pair = pairs.of_transformers(
            i.modelo, i.borrador or "distilbert/distilgpt2", text, count + i.k
        )
        p, q = (writing.at(i.temperatura, m)(pair.prompt, 1)[0] for m in (pair.target, pair.draft))
        top = np.argsort(-np.maximum(p, q), kind="stable")[: min(6, np.count_nonzero(p + q))]
        names = dict(zip(top, pair.tokenizer.tokens(top), strict=True))
    else:
        pair = pairs.of_counts(i.texto or "las gatas del bosque", i.n_borrador)
        p, q, k = (
            np.array(i.p) / sum(i.p),
            np.array(i.q) / sum(i.q),
            min(i.k, enumeration.LONGEST_DRAFT),
        )
        names = dict(enumerate("ABCDEF"[: len(p)]))
        speculated, chain_rule, length = enumeration.enumerated(p, q, k)
        exact = {
            "tres_tokens_siguen_p": agree(speculated, chain_rule),
            "longitud_de_una_ronda": agree(length, idea.tokens_per_call(idea.acceptance(p, q), k)),
        }
    table = one_token(p, q)
    new, kept, rounds = writing.write(pair, count, i.k, i.temperatura, i.semilla)
    return Results(
        un_token=[Row(token=t, **{c: v[x] for c, v in table.items()}) for x, t in names.items()],
        alfa=idea.acceptance(p, q),
        rondas=rounds[:6],
        continuacion=pair.tokenizer.decode(new[: count if i.modelo else min(count, 30)]),
        cuenta=writing.tally(kept, i.k, pair.cost if i.coste is None else i.coste),
        un_token_sigue_p=agree(table["sale"], p),
        voraz_coincide=writing.is_greedy(pair, new) if i.temperatura == 0 else None,
        **exact,
    )


def figures(i: Inputs, out: Results) -> dict[str, Figure]:
    rows, c, ks = out.un_token, out.cuenta, range(max(12, i.k) + 1)
    bars = {
        T("draft"): [row.q for row in rows],
        T("target"): [row.p for row in rows],
        T("comes_out"): [row.sale for row in rows],
    }
    series = [
        Line(T("per_call"), ks, [idea.tokens_per_call(c.alfa, k) for k in ks]),
        Line(T("speedup", c=c.coste), ks, [idea.speedup(c.alfa, k, c.coste) for k in ks]),
        Points(T("measured"), [i.k, i.k], [c.tokens_por_llamada, c.aceleracion]),
        HLine(T("alone"), 1),
    ]
    names = [repr(row.token)[1:-1] for row in rows]
    return {
        "token": Bars(T("one_token"), T("probability"), names, bars),
        "gain": Plot(T("gain", alpha=c.alfa), T("k"), T("times"), series),
    }


if __name__ == "__main__":
    main(run)
