import pytest
import torch

import compmath
from tests.support import lab


@pytest.mark.parametrize("order", ["gpipe", "1f1b"])
@pytest.mark.parametrize(("stages", "pieces"), [(4, 6), (1, 3), (5, 2), (3, 1)])
def test_gradient_matches_pytorch_and_the_schedule_its_closed_forms(stages, pieces, order):
    params = {"etapas": stages, "microlotes": pieces, "orden": order}
    blocks, x, y = lab(350, "routes").problem(stages, pieces, 0)
    weights = [[torch.tensor(w, requires_grad=True) for w in pair] for pair in blocks]
    h = torch.tensor(x)
    for a, b in weights:
        h = h + torch.tanh(h @ a) @ b
    torch.nn.functional.mse_loss(h, torch.tensor(y)).backward()
    norm = torch.cat([w.grad.ravel() for pair in weights for w in pair]).norm().item()

    out = compmath.run(350, **params)
    assert out.norma_del_gradiente == pytest.approx(norm, rel=1e-9)
    assert out.burbuja == pytest.approx((stages - 1) / (pieces + stages - 1))
    assert out.burbuja == pytest.approx(lab(350, "idea").bubble(stages, pieces))
    held = [pieces if order == "gpipe" else min(pieces, stages - s) for s in range(stages)]
    assert [stage.microlotes_guardados for stage in out.por_etapa] == held
