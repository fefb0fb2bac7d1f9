"""A ViT reads an image as a sentence of patches. The same code runs a published one."""

from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from compmath.data.readers.images import open_image
from compmath.dl import models
from compmath.lab import Array, Check, Output, Params, Plotted, Seed, Texts, limit, main, require
from compmath.lab.figures import Figure, Gallery, Heatmap, Line, Plot
from compmath.tasks import small_transformers as small
from compmath.tasks.attention_maps import cell_texts

from . import idea, race, reading

T = Texts(__file__)

Size = Annotated[int, Field(ge=10, le=race.TRAINING)]
TRAINING_ONLY = ("parche", "posiciones", "imagenes", "pasos", "tasa", "digito")


class Inputs(Params):
    parche: Literal[1, 2, 4, 8] = 4
    posiciones: bool = True
    imagenes: list[Size] = Field(default=[30, 150, race.TRAINING], min_length=1, max_length=8)
    pasos: small.Steps = 150
    tasa: small.Rate = 0.01
    digito: int = Field(default=0, ge=0, le=449)
    modelo: small.ModelName | None = None
    imagen: Path | None = None
    semilla: Seed = 0

    def constraints(self) -> None:
        require((self.modelo is None) == (self.imagen is None), T("both"))
        small.refuse_with(self, "modelo", *TRAINING_ONLY)
        tokens = 1 + (race.SIDE // self.parche) ** 2
        limit(T("work"), len(self.imagenes) * self.pasos * (tokens + 15), 200_000)


class Results(Output):
    tokens: int
    numeros_por_parche: int
    pesos_vit: int
    pesos_cnn: int | None = None
    exactitud: list[race.Score] | None = None
    etiqueta: int | None = None
    prediccion: list[reading.Guess]
    pixeles: Plotted[list[list[float]]]
    atencion: Plotted[list[list[float]]]
    es_una_convolucion: Check
    sin_posiciones_no_hay_orden: Check
    coincide_con_la_biblioteca: Check


def classified(p: Inputs, vit: models.ViT, image: Array, shown: Array) -> Results:
    read = reading.read(vit, image, np.random.RandomState(p.semilla))
    return Results(
        tokens=1 + read.attention.size,
        numeros_por_parche=image.size // read.attention.size,
        pesos_vit=sum(w.numel() for w in vit.parameters() if w.requires_grad),
        prediccion=read.guesses,
        pixeles=shown.tolist(),
        atencion=read.attention.tolist(),
        es_una_convolucion=read.is_convolution,
        sin_posiciones_no_hay_orden=read.ignores_order,
        coincide_con_la_biblioteca=read.matches_library,
    )


def run(p: Inputs) -> Results:
    if p.modelo is not None and p.imagen is not None:
        picture, c = open_image(p.imagen.expanduser()), models.load_config(p.modelo, models.ViT)
        processor = models.load_image_processor(p.modelo)
        require((c.in_channels, c.image_size) == (3, processor.size), T("other_size"))
        image, vit = processor([picture])[0], models.from_pretrained(p.modelo)
        grey = picture.convert("L").resize((28, 28))
        return classified(p, vit, image, np.asarray(grey) / 255)

    found = race.race(p.imagenes, p.parche, p.posiciones, p.pasos, p.tasa, p.semilla)
    (x, y), k = race.digits(), race.TRAINING + p.digito
    out = classified(p, found.vit, x[k], (x[k, 0] - x.min()) / np.ptp(x))
    weights = found.cnn.count_parameters()
    return out.model_copy(
        update={"exactitud": found.scores, "pesos_cnn": weights, "etiqueta": int(y[k])}
    )


def figures(p: Inputs, out: Results) -> dict[str, Figure]:
    pixels, axes = np.array(out.pixeles), (T("column"), T("row"))
    shown: dict[str, Figure] = {"image": Heatmap(T("image"), *axes, pixels)}
    if out.exactitud and p.parche > 1:
        patches = idea.image_patches(pixels[None], p.parche).reshape(-1, p.parche, p.parche)
        shown["patches"] = Gallery(T("patches"), {f"t = {t}": x for t, x in enumerate(patches, 1)})
    text = cell_texts(out.atencion) if len(out.atencion) <= 4 else []
    shown["attention"] = Heatmap(T("attention"), *axes, out.atencion, text=text)
    if out.exactitud:
        n = [s.imagenes for s in out.exactitud]
        lines = [
            Line("ViT", n, [s.vit for s in out.exactitud]),
            Line("CNN", n, [s.cnn for s in out.exactitud]),
            Line(T("neighbour"), n, [s.vecino for s in out.exactitud], dashed=True),
        ]
        shown["data"] = Plot(T("data"), T("images"), T("accuracy"), lines, log_x=True)
    return shown


if __name__ == "__main__":
    main(run)
