"""Transfer learning in five steps: load, freeze, new head, train it, unfreeze at a low rate."""

from copy import deepcopy
from pathlib import Path

import numpy as np
from pydantic import Field

from compmath import data, dl
from compmath.dl import models, nn
from compmath.lab import (
    Array,
    Check,
    Label,
    Output,
    Params,
    Plotted,
    Record,
    Seed,
    Texts,
    Verbatim,
    agree,
    main,
    require,
)
from compmath.lab.figures import Bars, Figure, Heatmap
from compmath.tasks.small_transformers import ModelName

from . import idea, transfer
from .image_tasks import digits_task, flat_pixels, folder_task, network_input, read_pixels

T = Texts(__file__)


class Inputs(Params):
    modelo: ModelName | None = None
    datos: Path | None = None
    nuevas: Path | None = None
    ejemplos: int = Field(default=30, ge=4, le=300)
    barajar: bool = False
    pasos_cabeza: int = Field(default=50, ge=1, le=500)
    pasos_ajuste: int = Field(default=15, ge=0, le=200)
    tasa_ajuste: float = Field(default=3e-4, gt=0, le=1)
    semilla: Seed = 0

    def constraints(self) -> None:
        require(self.datos or not self.modelo, T("model_needs_images"))
        require(self.datos or not self.nuevas, T("new_needs_labels"))
        require(not (self.datos and self.barajar), T("shuffle_is_built_in"))


class Prediction(Record):
    imagen: Verbatim
    clase: Verbatim
    probabilidad: float


class Results(Output):
    avisos: Label | None
    clases: list[Verbatim]
    imagenes: dict[Label, int]
    parametros: dict[Label, int]
    acierto_base: float
    acierto_vecino: float
    acierto_vecino_rasgos: float
    acierto_lineal: float | None
    acierto_desde_cero: float | None
    acierto_cabeza: float
    acierto_ajuste: float | None
    acierto_sin_esperar: float | None
    acierto_por_clase: dict[Verbatim, float]
    gradiente_al_cuerpo: dict[Label, float]
    deriva_sin_eval: float
    confusion: Plotted[list[list[int]]]
    fallos: list[Prediction] | None
    predicciones: list[Prediction] | None
    lo_congelado_no_se_mueve: Check
    rasgos_reutilizables: Check
    gradientes_coinciden: Check


class DigitResults(Results):
    """The built-in task names its own classes, so each edition translates them."""

    clases: list[Label]
    acierto_por_clase: dict[Label, float]


def predictions(logits: Array, paths: list[Path], classes: list[str]) -> list[Prediction]:
    names = [f"{path.parent.name}/{path.name}" for path in paths]
    return [
        Prediction(imagen=name, clase=classes[row.argmax()], probabilidad=row.max())
        for name, row in zip(names, dl.formulas.softmax(logits), strict=True)
    ]


def run(p: Inputs) -> Results:
    if p.datos:
        x, y, train, test, classes, paths, notes = folder_task(p.datos, p.modelo, p.semilla)
    else:
        x, y, train, test, classes, paths, notes = digits_task(p.ejemplos, p.barajar, p.semilla)
    new_paths = data.list_images(p.nuevas) if p.nuevas else []
    new_x, pixels, K = read_pixels(new_paths, p.modelo), flat_pixels(x), len(classes)
    scratch = tuned = at_once = linear = None

    def logits_of(net: models.ResNet, images: Array) -> Array:
        return net.fc(transfer.features(net, images, p.modelo)).data

    def accuracy(logits: Array) -> float:
        return float(np.mean(logits.argmax(axis=1) == y[test]))

    def neighbour(rows: Array) -> float:
        return float(np.mean(idea.nearest_neighbour(rows[train], y[train], rows[test]) == y[test]))

    with dl.reproducible(p.semilla):
        net = transfer.pretrained(p.modelo)  # step 1
        loaded = deepcopy(net.state_dict())
        transfer.freeze(net)  # step 2
        transfer.new_head(net, K)  # step 3
        h = transfer.features(net, x, p.modelo)  # a frozen backbone need see each image only once
        before = transfer.push(net.fc, h[train], y[train])
        transfer.train_head(net.fc, h[train], y[train], p.pasos_cabeza)  # step 4
        after = transfer.push(net.fc, h[train], y[train])
        logits = by_head = net.fc(h[test]).data
        whole = net(network_input(x[test[:2]], p.modelo)).data
        still = transfer.unchanged(net, loaded, "fc")
        if p.modelo is None:
            few, steps = (x[train], y[train]), p.pasos_cabeza + p.pasos_ajuste
            transfer.fine_tune(net, *few, p.pasos_ajuste, p.tasa_ajuste)  # step 5
            tuned = accuracy(logits := logits_of(net, x[test]))
            still = still and transfer.unchanged(net, loaded, "fc", "layer2")

            scratch = accuracy(logits_of(transfer.from_scratch(*few, K, steps), x[test]))
            hasty = transfer.all_at_once(loaded, *few, steps, p.tasa_ajuste)
            at_once, bare = accuracy(logits_of(hasty, x[test])), nn.Linear(pixels.shape[1], K)
            transfer.train_head(bare, pixels[train], y[train], p.pasos_cabeza)
            linear = accuracy(bare(pixels[test]).data)
    news = predictions(logits_of(net, new_x), new_paths, classes) if new_paths else None

    guesses, M, head = logits.argmax(axis=1), np.zeros((K, K), int), net.fc.count_parameters()
    np.add.at(M, (y[test], guesses), 1)
    wrong = guesses != y[test]
    misses = predictions(logits[wrong], [paths[i] for i in test[wrong]], classes) if paths else None
    return (Results if p.datos else DigitResults)(
        avisos="\n".join(notes) or None,
        clases=classes,
        imagenes={"entrenamiento": len(train), "prueba": len(test)},
        parametros={"cuerpo": net.count_parameters() - head, "cabeza": head},
        acierto_base=float(np.mean(y[test] == np.bincount(y[train]).argmax())),
        acierto_vecino=neighbour(pixels),
        acierto_vecino_rasgos=neighbour(h.astype(float)),
        acierto_lineal=linear,
        acierto_desde_cero=scratch,
        acierto_cabeza=accuracy(by_head),
        acierto_ajuste=tuned,
        acierto_sin_esperar=at_once,
        acierto_por_clase={classes[k]: M[k, k] / M[k].sum() for k in range(K) if M[k].any()},
        gradiente_al_cuerpo={"cabeza nueva": before.norm, "cabeza entrenada": after.norm},
        deriva_sin_eval=transfer.drift(net, x[train[:8]], p.modelo, loaded),
        confusion=M.tolist(),
        fallos=misses,
        predicciones=news,
        lo_congelado_no_se_mueve=still,
        rasgos_reutilizables=agree(whole, by_head[:2], 1e-3 if p.modelo else 1e-9),
        gradientes_coinciden=before.matches_autograd and after.matches_autograd,
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    arms = "base", "vecino", "vecino_rasgos", "lineal", "cabeza", "desde_cero", "ajuste"
    known = {T(arm): a for arm in arms if (a := getattr(out, f"acierto_{arm}")) is not None}
    text = [[str(count) for count in row] for row in out.confusion]
    names = out.clases if p.datos else [T.value(name) for name in out.clases]
    axes = T("predicted"), T("true")
    return {
        "scores": Bars(T("scores"), T("accuracy"), [*known], {T("accuracy"): [*known.values()]}),
        "confusion": Heatmap(
            T("mixed"), *axes, out.confusion, columns=names, rows=names, text=text
        ),
    }


if __name__ == "__main__":
    main(run)
