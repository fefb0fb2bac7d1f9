import numpy as np
import pytest
import torch
import transformers
from PIL import Image
from sklearn.neighbors import KNeighborsClassifier
from torch.nn import functional as F

import compmath
from compmath import dl
from compmath.dl import nn
from tests.support import lab

image_tasks = lab(346, "image_tasks")
digits_task = image_tasks.digits_task

MODEL = "microsoft/resnet-50"


def features(w, x):
    def conv_norm(x, conv, norm, stride=1):
        kernel = w[f"{conv}.weight"]
        x = F.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        keys = ("running_mean", "running_var", "weight", "bias")
        return F.batch_norm(x, *(w[f"{norm}.{key}"] for key in keys))

    def block(x, at, stride):
        f = conv_norm(x, f"{at}.conv1", f"{at}.bn1", stride).relu()
        skip = conv_norm(x, f"{at}.downsample.0", f"{at}.downsample.1", 2) if stride > 1 else x
        return (conv_norm(f, f"{at}.conv2", f"{at}.bn2") + skip).relu()

    x = conv_norm(x, "conv1", "bn1").relu()
    return block(block(x, "layer1.0", 1), "layer2.0", 2).mean((2, 3))


def fit(weights, logits, y, steps, rate):
    optimizer = torch.optim.Adam([w.requires_grad_() for w in weights], lr=rate)
    decay = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        optimizer.zero_grad()
        F.cross_entropy(logits(), y).backward()
        optimizer.step()
        decay.step()


def test_head_and_fine_tuning_match_pytorch():
    params = {"ejemplos": 20, "pasos_cabeza": 12, "pasos_ajuste": 5, "tasa_ajuste": 0.003}
    with dl.reproducible(0):
        net = lab(346, "transfer").pretrained(None)
        net.fc = nn.Linear(32, 3)
    w = {key: torch.tensor(value) for key, value in net.state_dict().items()}
    x, y, train, test = map(torch.tensor, digits_task(20, False, 0)[:4])

    def logits(rows=train):
        return F.linear(features(w, x[rows]), w["fc.weight"], w["fc.bias"])

    fit([w["fc.weight"], w["fc.bias"]], logits, y[train], 12, 0.3 / 32**0.5)
    by_head = logits(test).argmax(1)
    free = [key for key, _ in net.named_parameters() if key.startswith(("fc", "layer2"))]
    fit([w[key] for key in free], logits, y[train], 5, 0.003)
    tuned = logits(test).argmax(1)

    out = compmath.run(346, **params)
    assert out.acierto_cabeza == pytest.approx((by_head == y[test]).double().mean().item())
    assert out.acierto_ajuste == pytest.approx((tuned == y[test]).double().mean().item())
    assert out.confusion == torch.bincount(3 * y[test] + tuned).reshape(3, 3).tolist()
    assert (by_head != tuned).any()


def test_the_nearest_neighbour_is_scikit_learns():
    x, y, train, test = digits_task(30, False, 1)[:4]
    flat = x.reshape(len(x), -1)
    theirs = KNeighborsClassifier(1).fit(flat[train], y[train]).predict(flat[test])
    ours = lab(346, "idea").nearest_neighbour(flat[train], y[train], flat[test])
    assert np.mean(ours == theirs) > 0.995  # but for ties


@pytest.mark.costly
def test_resnet50_with_a_new_head_matches_transformers(tmp_path):
    rng, stripes = np.random.RandomState(0), np.arange(96) // 8 % 2 * 200
    for name, pattern in {"columnas": stripes[None], "filas": stripes[:, None]}.items():
        (tmp_path / name).mkdir()
        for i in range(2):
            pixels = (pattern + rng.randint(50, size=(96, 96))).astype(np.uint8)
            Image.fromarray(pixels).save(tmp_path / name / f"{i}.PNG")
    new = tmp_path / "filas" / "0.PNG"
    out = compmath.run(346, modelo=MODEL, datos=tmp_path, nuevas=new, pasos_cabeza=2)

    task = lab(346).folder_task(tmp_path, MODEL, 0)
    backbone = transformers.ResNetModel.from_pretrained(MODEL).eval()
    with torch.no_grad():
        stored = backbone(torch.tensor(lab(346).network_input(task.x, MODEL))).pooler_output
    stored = stored.flatten(1).double()
    with dl.reproducible(0):
        head = [torch.tensor(w.data) for w in nn.Linear(2048, 2).parameters()]
    y = torch.tensor(task.y[task.train])
    fit(head, lambda: F.linear(stored[task.train], *head), y, 2, 0.3 / 2048**0.5)
    expected = F.linear(stored[task.paths.index(new)], *head).softmax(0)[1].item()

    assert out.parametros == {"cuerpo": backbone.num_parameters(), "cabeza": 2 * 2049}
    assert (out.acierto_cabeza, out.predicciones[0].clase) == (1, "filas")
    assert out.predicciones[0].probabilidad == pytest.approx(expected, abs=1e-3)
