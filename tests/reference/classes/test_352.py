from types import SimpleNamespace

import pytest
import torch
from torch.nn import functional as F

import compmath
from compmath.lab.problems import Draw
from tests.support import lab


def tensor(values):
    return torch.tensor(values, dtype=torch.float64)


@pytest.mark.parametrize("seed", range(6))
def test_every_answer_matches_pytorch(seed):
    draw = Draw(seed)
    xor, forward, delta, chain, norm, head, transfer = (
        SimpleNamespace(**make(draw).values) for make in lab(352, "problems").PROBLEMS
    )
    s = tensor([[1], [2]])
    v = torch.linalg.solve((s * tensor([xor.a, xor.b]) - tensor([0, xor.c])).relu(), tensor([1, 0]))

    h = tensor(forward.x)
    for w, b in zip(forward.W, forward.b, strict=True):
        h = (logits := F.linear(h, tensor(w), tensor(b))).relu()

    z = tensor(delta.z).requires_grad_()
    F.cross_entropy(z, torch.tensor(delta.label)).backward()

    h = x = tensor(0.5).requires_grad_()
    for _ in range(chain.n):
        h = torch.sigmoid(chain.w * h - chain.w / 2)
    h.backward()

    batch, affine = norm.k * tensor(norm.z)[:, None], tensor([[norm.gamma], [norm.beta]])
    eye = torch.eye(head.d, dtype=torch.float64)
    expected = [
        v[1],
        logits.softmax(0)[0],
        z.grad[delta.label],
        x.grad,
        F.batch_norm(batch, None, None, *affine, training=True, eps=1e-12)[-1],
        F.scaled_dot_product_attention(head.q * eye, eye, eye)[0, 0],
        tensor(sum(w.numel() for w in torch.nn.Linear(2048, transfer.k).parameters())),
    ]
    answers = [row.respuesta for row in compmath.run(352, semilla=seed).respuestas]
    assert answers == pytest.approx([value.item() for value in expected], rel=1e-9, abs=0)


def test_no_line_solves_xor_and_the_backbone_is_resnet50s():
    out = compmath.run(352)
    assert out.aciertos_de_una_recta == 3
    assert out.parametros_congelados + 2049 * 1000 == 25_557_032


@pytest.mark.parametrize("seed", range(3))
def test_each_slip_is_what_its_mistake_gives(seed):
    problems = [make(Draw(seed)) for make in lab(352, "problems").PROBLEMS]
    _, _, delta, chain, norm, head, transfer = (SimpleNamespace(**p.values) for p in problems)
    slips = [problem.steps[0].slips for problem in problems]
    p, z = tensor(delta.z).softmax(0)[delta.label].item(), tensor(norm.z)
    row, centred = head.q * torch.eye(head.d, dtype=torch.float64)[0], z[-1] - z.mean()
    layers = torch.full([chain.n], chain.w / 4, dtype=torch.float64)
    expected = [
        {"sign": 1 - p, "no_y": p, "no_softmax": -1 / p},
        {
            "no_weight": (layers / chain.w).prod(),
            "one_short": layers[1:].prod(),
            "half": (2 * layers).prod(),
        },
        {"unbiased": norm.gamma * centred / z.std() + norm.beta, "bare": centred / z.std(False)},
        {"unscaled": row.softmax(0)[0], "no_root": (row / head.d).softmax(0)[0]},
        {"no_biases": 2048 * transfer.k, "imagenet": 2_049_000},
    ]
    for ours, theirs in zip(slips[2:], expected, strict=True):
        assert ours == pytest.approx({k: float(v) for k, v in theirs.items()}, rel=1e-9, abs=0)
