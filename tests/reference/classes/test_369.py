import numpy as np
import pytest
import torch
import transformers as hf

import compmath
from compmath.errors import InputError
from tests.support import lab


@pytest.mark.parametrize("name", ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M"])
@pytest.mark.costly
def test_the_lens_and_a_patch_are_those_of_transformers(name):
    out = compmath.run(369, modelo=name, texto="The keys here", contraste="The key here")
    model = hf.AutoModelForCausalLM.from_pretrained(name).float().requires_grad_(False)
    tokenizer, body = hf.AutoTokenizer.from_pretrained(name), model.base_model
    blocks, norm = (body.h, body.ln_f) if "gpt2" in name else (body.layers, body.norm)
    are, is_ = tokenizer.encode(" are is")

    def D(logits):
        return (logits[0, -1, are] - logits[0, -1, is_]).item()

    clean = model(torch.tensor([tokenizer.encode("The keys here")]), output_hidden_states=True)
    lens = [D(model.lm_head(norm(h))) for h in clean.hidden_states[:-1]] + [D(clean.logits)]
    np.testing.assert_allclose([w.lente for w in out.flujo[::2]], lens, atol=2e-3)
    assert sum(w.aporte for w in out.flujo) + out.sesgo_final == pytest.approx(lens[-1], abs=2e-3)

    def patch(_, inputs):
        inputs[0][:, 1] = clean.hidden_states[4][:, 1]

    contrast = torch.tensor([tokenizer.encode("The key here")])
    before = D(model(contrast).logits)
    blocks[4].register_forward_pre_hook(patch)
    recovered = (D(model(contrast).logits) - before) / (lens[-1] - before)
    assert out.parches[4][1] == pytest.approx(recovered, abs=2e-3)


def test_shapley_values_of_the_glove_game():
    idea = lab(369, "idea")
    left, other_left, right = idea.coalitions(3).T
    v = ((left | other_left) & right).astype(float)
    np.testing.assert_allclose(idea.shapley_values(v, 3), [1 / 6, 1 / 6, 2 / 3])


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"texto": "las gatas"}, "same length"),
        ({"rival": "zzz"}, "does not know"),
        ({"rival": "muy cansados"}, "takes 2 tokens"),
        ({"rival": "cansadas"}, "nothing to explain"),
        ({"modelo": "google-bert/bert-base-uncased"}, "BERT"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused(english, given, says):
    with pytest.raises(InputError, match=says):
        compmath.run(369, **given)
