import json

import numpy as np
import pytest
import torch
import torch.nn.functional as F
import transformers as hf
from numpy.testing import assert_allclose

import compmath
from compmath.errors import InputError
from tests.support import lab

pytestmark = pytest.mark.usefixtures("english")

INSTRUCT = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_the_three_parts_are_pytorchs():
    idea, rng = lab(361, "idea"), np.random.RandomState(0)
    shapes = (3, 4), (4,), (4, 5), (4, 5), (5, 4), (6, 3, 2), (2, 3, 2), (2, 3, 2)
    x, gamma, a, b, c, Q, K, V = (torch.tensor(rng.randn(*shape)) for shape in shapes)
    assert_allclose(idea.rms_norm(x.numpy(), gamma.numpy(), 0.1), F.rms_norm(x, (4,), gamma, 0.1))
    w = {"a": a.numpy(), "b": b.numpy(), "c": c.numpy()}
    assert_allclose(idea.swiglu(x.numpy(), w), (F.silu(x @ a) * (x @ b)) @ c)
    expected = F.scaled_dot_product_attention(Q, K, V, is_causal=True, enable_gqa=True)
    assert_allclose(idea.grouped_attention(Q.numpy(), K.numpy(), V.numpy()), expected)


@pytest.mark.costly
def test_smollm2_answers_as_in_transformers():
    out = compmath.run(361, modelo=INSTRUCT)
    model = hf.AutoModelForCausalLM.from_pretrained(INSTRUCT, dtype=torch.float32)
    tokenizer = hf.AutoTokenizer.from_pretrained(INSTRUCT)
    messages = [{"role": "user", "content": "What is the capital of Spain?"}]
    ids = tokenizer.apply_chat_template(messages, add_generation_prompt=True)["input_ids"]
    with torch.no_grad():
        top = model(torch.tensor([ids])).logits[0, -1].softmax(0).topk(5)
    assert out.texto == tokenizer.decode(ids)
    assert [c.token for c in out.siguiente] == [tokenizer.decode([i]) for i in top.indices]
    assert_allclose([c.probabilidad for c in out.siguiente], top.values, atol=1e-4)
    assert out.continuacion == "The capital of Spain is Madrid."
    assert (out.llama.cache_por_token, out.llama.cache_sin_grupos) == (11520, 34560)
    assert out.coincide_con_la_biblioteca and out.cuenta_de_la_cache and out.agrupar_es_repetir


@pytest.mark.costly
def test_without_its_template_it_ends_the_turn():
    out = compmath.run(361, modelo=INSTRUCT, chat=False)
    assert (out.continuacion, out.siguiente[0].token) == ("", "<|im_end|>")


def test_a_saved_llama_is_a_modelo_and_is_refused_before_its_weights_are_read(tmp_path):
    trained = compmath.run(361, pasos=5, guardar=tmp_path)
    loaded = compmath.run(361, modelo=str(tmp_path), texto=trained.texto)
    assert (loaded.siguiente, loaded.continuacion) == (trained.siguiente, trained.continuacion)
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(InputError, match="past the context length, 12"):
        compmath.run(361, modelo=str(tmp_path), texto="el " * 12)
    settings = json.loads((tmp_path / "config.json").read_text())
    settings["arguments"]["rms_norm"] = False
    (tmp_path / "config.json").write_text(json.dumps(settings))
    with pytest.raises(InputError, match="rms_norm is not as in the Llama block"):
        compmath.run(361, modelo=str(tmp_path))
