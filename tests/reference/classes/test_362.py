from importlib.resources import files

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers as hf
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier

import compmath
from compmath import data
from compmath.errors import InputError
from tests.support import lab

pytestmark = pytest.mark.usefixtures("english")

VIT = "google/vit-base-patch16-224"


def test_the_patches_are_pytorchs_unfold():
    image = np.random.RandomState(0).randn(3, 4, 6)
    expected = F.unfold(torch.tensor(image), 2, stride=2).T
    assert_array_equal(lab(362, "idea").image_patches(image, 2), expected)


def test_the_neighbour_is_scikit_learns():
    x, y = data.all_digits()
    x = x.reshape(len(x), -1)
    expected = KNeighborsClassifier(1).fit(x[:1347], y[:1347]).score(x[1347:], y[1347:])
    assert compmath.run(362, imagenes=[1347], pasos=1).exactitud[0].vecino == pytest.approx(
        expected
    )


@pytest.mark.costly
def test_the_published_vit_on_a_dahlia():
    path = str(files("sklearn.datasets.images") / "flower.jpg")
    out = compmath.run(362, modelo=VIT, imagen=path)
    model = hf.AutoModelForImageClassification.from_pretrained(VIT, attn_implementation="eager")
    batch = hf.ViTImageProcessorPil.from_pretrained(VIT)(Image.open(path), return_tensors="pt")
    with torch.no_grad():
        theirs = model(**batch, output_attentions=True)
    top = theirs.logits[0].softmax(0).topk(3)
    names = [guess.clase for guess in out.prediccion]
    assert names == [model.config.id2label[i] for i in top.indices.tolist()]
    assert_allclose([guess.probabilidad for guess in out.prediccion], top.values, atol=1e-4)
    assert "nautilus" in names[0] and names[1] == "daisy"

    reach = torch.eye(197)[0]  # from [CLS] back to the input, one block at a time
    for A in reversed(theirs.attentions):
        reach = (reach + reach @ A[0].mean(0)) / 2
    assert_allclose(np.ravel(out.atencion), reach[1:] / reach[1:].sum(), atol=1e-6)
    assert np.array(out.atencion)[4:10, 4:9].mean() > 1.25 / 196
    assert out.es_una_convolucion and out.sin_posiciones_no_hay_orden
    assert out.coincide_con_la_biblioteca


def test_an_unreadable_image_is_refused_before_the_model_is_looked_for(tmp_path):
    (tmp_path / "foto.jpg").write_text("no")
    with pytest.raises(InputError, match="Cannot read the image"):
        compmath.run(362, modelo=str(tmp_path / "nada"), imagen=tmp_path / "foto.jpg")
    with pytest.raises(InputError, match="go together"):
        compmath.run(362, modelo=VIT)
