import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers as hf

import compmath
from compmath.errors import InputError
from tests.support import lab


def test_the_circuit_is_two_of_pytorchs_attentions():
    ids, V, beta = np.random.RandomState(0).randint(5, size=20), 5, 3.0
    X = F.pad(F.one_hot(torch.tensor(ids), V).double(), (0, 0, 1, 0))
    place = torch.eye(21, dtype=torch.float64)
    K = F.scaled_dot_product_attention(
        F.pad(place[:-1], (0, 0, 1, 0)), place, X, is_causal=True, scale=beta
    )
    start = place[:, :1]
    queries, keys = torch.hstack([X, torch.full_like(start, 0.5)]), torch.hstack([K, start])
    p = F.scaled_dot_product_attention(queries, keys, X + start / V, is_causal=True, scale=beta)
    np.testing.assert_allclose(lab(368, "idea").circuit(ids, V, beta)[0], p[1:], atol=1e-12)


@pytest.mark.costly
def test_gpt2s_induction_heads_and_few_shot_answer():
    name, text = "openai-community/gpt2", "France: Paris, Japan: Tokyo, Egypt: Cairo, Italy:"
    out = compmath.run(368, modelo=name, texto=text).publicado
    first, *phrase = np.random.RandomState(0).permutation(50257)[:25]
    ids = torch.tensor([[first, *phrase, *phrase]])
    model = hf.AutoModelForCausalLM.from_pretrained(name, attn_implementation="eager")
    with torch.no_grad():
        theirs = model(ids, output_attentions=True)
    scores = torch.cat(theirs.attentions).diagonal(-23, 2, 3)[..., -24:].mean(-1)
    np.testing.assert_allclose(out.puntuaciones, scores, atol=1e-3)
    second = F.cross_entropy(theirs.logits[0, 25:-1], ids[0, 26:]).item()
    assert out.perdida_segunda_vez == pytest.approx(second, abs=1e-3)
    heads = {(h.capa, h.cabeza) for h in out.cabezas_de_induccion}
    assert heads == {(6, 6), (6, 2), (7, 10), (8, 11), (8, 3)}
    assert [c.token for c in out.siguiente[:2]] == [" Milan", " Rome"]


def test_a_prompt_past_the_context_is_refused(english):
    with pytest.raises(InputError, match="1024 fit"):
        compmath.run(368, modelo="distilbert/distilgpt2", texto=" a" * 1100)


def test_a_short_parity_is_learned_with_and_without_a_scratchpad():
    out = compmath.run(368, bits=3, pasos=200).paridad
    running = np.bitwise_xor.accumulate([int(bit) for bit in out.pregunta.removesuffix("=")])
    assert out.escribe_con_borrador == "".join(map(str, running))
    assert len(out.escribe_directo) == 1
    assert out.exactitud_con_borrador == 1
