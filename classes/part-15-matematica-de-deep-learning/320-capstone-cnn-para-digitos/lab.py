"""A convolutional network reads handwritten digits: the bundled ones, or yours with LeNet-5."""

import math
from pathlib import Path

import numpy as np
from pydantic import Field

from compmath import data, dl
from compmath.dl import nn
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
    limit,
    main,
    require,
)
from compmath.lab.figures import Figure, Gallery, Heatmap, Line, Plot

from . import idea, networks, rivals
from .grey_images import read_grey_images

T = Texts(__file__)
MAX_IMAGES_SEEN = 180_000  # three passes over MNIST


class Inputs(Params):
    datos: Path | None = None
    epocas: int | None = Field(default=None, ge=1, le=100)
    filtros: int = Field(default=8, ge=1, le=80)
    eta: float | None = Field(default=None, ge=1e-6, le=1)
    lote: int = Field(default=32, ge=1, le=512)
    aumento: float = Field(default=0.5, ge=0, le=1)
    nucleo: bool = False
    semilla: Seed = 0

    def constraints(self) -> None:
        limit("filtros × epocas", self.filtros * (self.epocas or 10), 800)
        require(not (self.datos and self.nucleo), T("kernel_is_built_in"))


class Layer(Record):
    capa: Verbatim
    salida: list[int]
    parametros: int


class Confusion(Record):
    real: Verbatim
    predicha: Verbatim
    veces: int


class Results(Output):
    capas: list[Layer]
    parametros: int
    imagenes_de_entrenamiento: int
    imagenes_de_prueba: int
    epocas: int
    perdida_final: float
    exactitud: float
    error_tipico: float
    errores: int
    errores_del_vecino: int | None
    errores_del_nucleo: int | None
    confusiones: list[Confusion]
    notas: list[Label] | None
    parametros_coinciden: Check
    la_matriz_cuadra: Check
    no_depende_del_lote: Check
    clases: Plotted[list[Verbatim]]
    matriz_de_confusion: Plotted[list[list[int]]]
    perdidas: Plotted[list[float]]
    filtros: Plotted[list[list[list[float]]]]


def layers(net: nn.Sequential, image: Array) -> tuple[list[Layer], Array]:
    """The table of layers, and the logits of one image."""
    rows, x = [], dl.Tensor(image[None])
    for layer in net:
        x = layer(x)
        if not isinstance(layer, nn.ReLU):
            size = sum(weight.data.size for weight in layer.parameters())
            rows.append(Layer(capa=type(layer).__name__, salida=[*x.shape[1:]], parametros=size))
    return rows, x.data[0]


def run(p: Inputs) -> Results:
    if p.datos:
        split, classes, notes = read_grey_images(p.datos, p.semilla, MAX_IMAGES_SEEN)
    else:
        split, classes, notes = data.digits(), [str(digit) for digit in range(10)], []
    (x, y, x_test, y_test), K = split, len(classes)
    epochs = p.epocas or (min(100, math.ceil(40_000 / len(x))) if p.datos else 10)
    batches = dl.Batches(x, y, batch_size=min(p.lote, len(x)), drop_last=True)
    limit(T("images_seen", n=len(x)), epochs * len(x), MAX_IMAGES_SEEN)
    limit(T("batches_seen", n=len(batches)), epochs * len(batches), 14_000)
    with dl.reproducible(p.semilla, x.dtype) as rng:
        net, by_formula = networks.lenet5(K) if p.datos else networks.small_cnn(p.filtros, K)
        peak = p.eta or (0.005 if p.datos else 0.02)
        losses = networks.train(net, batches, epochs, peak, p.aumento, rng)
    with dl.evaluating(net):
        logits = np.vstack([net(x_test[i : i + 128]).data for i in range(0, len(x_test), 128)])
        table, alone = layers(net, x_test[0])
    alone = alone if p.datos else networks.by_hand(net, x_test[0])

    def errors(predicted: Array) -> int:
        return int((predicted != y_test).sum())

    n, wrong, given = len(y_test), errors(logits.argmax(axis=1)), (x, y, x_test, p.aumento)
    M, accuracy = idea.confusion(y_test, logits.argmax(axis=1), K), (n - wrong) / n
    mistakes = [
        Confusion(real=classes[i], predicha=classes[j], veces=M.item(i, j))
        for i, j in np.argwhere(M)
        if i != j
    ]
    parameters, per_label = sum(row.parametros for row in table), np.bincount(y_test, minlength=K)
    return Results(
        capas=table,
        parametros=parameters,
        imagenes_de_entrenamiento=len(x),
        imagenes_de_prueba=n,
        epocas=epochs,
        perdida_final=losses[-1],
        exactitud=accuracy,
        error_tipico=idea.standard_error(accuracy, n),
        errores=wrong,
        errores_del_vecino=None if p.datos else errors(rivals.nearest_neighbour(*given)),
        errores_del_nucleo=errors(rivals.kernel_machine(*given)) if p.nucleo else None,
        confusiones=sorted(mistakes, key=lambda mistake: -mistake.veces)[:4],
        notas=notes or None,
        parametros_coinciden=parameters == by_formula,
        la_matriz_cuadra=np.array_equal(M.sum(axis=1), per_label) and M.trace() == n - wrong,
        no_depende_del_lote=agree(alone, logits[0], 1e-3 if p.datos else 1e-9),  # float32 there
        clases=classes,
        matriz_de_confusion=M.tolist(),
        perdidas=losses.tolist(),
        filtros=net.state_dict()["0.weight"][:8, 0].tolist(),
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    curve = Line("", range(1, out.epocas + 1), out.perdidas)
    M, names, axes = np.array(out.matriz_de_confusion), out.clases, (T("predicted"), T("true"))
    text = [[str(count or "") for count in row] for row in M]
    return {
        "loss": Plot(T("loss"), T("epoch"), T("entropy"), [curve], log_y=True),
        "confusion": Heatmap(T("confusion"), *axes, M, columns=names, rows=names, text=text),
        "filters": Gallery(T("filters"), {str(i): k for i, k in enumerate(out.filtros, 1)}),
    }


if __name__ == "__main__":
    main(run)
