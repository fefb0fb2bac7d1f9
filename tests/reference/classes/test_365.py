import numpy as np
import pytest
import torch
import transformers as hf
from scipy import stats
from transformers.generation.utils import _speculative_sampling

import compmath
from compmath import dl
from compmath.dl import models
from compmath.errors import InputError
from tests.support import lab

pytestmark = pytest.mark.usefixtures("english")

idea = lab(365, "idea")


def test_the_review_is_that_of_transformers(monkeypatch):
    monkeypatch.setattr(torch, "multinomial", lambda p, **_: seen.append(p) or p.argmax(1)[None])
    rng, stops = np.random.RandomState(0), set()
    for _ in range(100):
        p, q, u, seen = rng.dirichlet([3] * 5, 4), rng.dirichlet([3] * 5, 3), rng.rand(3), []
        drafted = rng.randint(5, size=3)
        monkeypatch.setattr(torch, "rand_like", lambda _, u=u: torch.tensor(u))
        x, log_q, log_p = (torch.tensor(a)[None] for a in (drafted, np.log(q), np.log(p)))
        _, kept = _speculative_sampling(x, log_q, 3, log_p)
        n, last = idea.review_draft(p, q, drafted, u)
        assert n == kept
        np.testing.assert_allclose(last, seen[0][0], atol=1e-12)
        stops.add(n)
    assert stops == {0, 1, 2, 3}


def test_sampled_texts_follow_the_target_and_not_the_draft():
    rng, counts = np.random.RandomState(0), np.zeros((3, 3, 3))
    P, Q = rng.dirichlet([4] * 3, (2, 3))
    for _ in range(4000):
        ids = [0]
        while len(ids) < 4:
            drafted, n, last = idea.speculate(
                lambda ids, m: P[ids[-m:]], lambda ids, m: Q[ids[-m:]], ids, 2, rng
            )
            ids += [*drafted[:n], last]
        counts[*ids[1:4]] += 1
    target, draft = (4000 * np.einsum("a,ab,bc->abc", M[0], M, M).ravel() for M in (P, Q))
    assert stats.chisquare(counts.ravel(), target).pvalue > 0.001
    assert stats.chisquare(counts.ravel(), draft).pvalue < 1e-9


def test_a_rewound_cache_gives_the_logits_of_a_fresh_pass():
    with dl.reproducible(0):
        gpt = models.GPT(9, 16, 8, 2, 2).eval()
    cached = lab(365, "pairs").Cached(gpt, 9)
    for ids, m in [([1, 2, 3, 4], 2), ([1, 2, 5, 6, 7], 1), ([1, 2, 5, 6, 7], 3), ([8, 2], 1)]:
        np.testing.assert_allclose(cached(ids, m), gpt([ids]).data[0, -m:], atol=1e-12)


@pytest.mark.costly
def test_distilgpt2_drafts_the_text_that_gpt2_writes_alone():
    name, text = "openai-community/gpt2", "The derivative of a function measures"
    out = compmath.run(365, modelo=name, texto=text, temperatura=0)
    tokenizer = hf.AutoTokenizer.from_pretrained(name)
    ids = tokenizer(text, return_tensors="pt").input_ids
    model = hf.AutoModelForCausalLM.from_pretrained(name)
    longer = model.generate(ids, max_new_tokens=40, do_sample=False, pad_token_id=0)
    assert out.continuacion == tokenizer.decode(longer[0, ids.shape[1] :])
    assert (out.voraz_coincide, out.cuenta.tokens, out.cuenta.llamadas) == (True, 40, 14)
    assert out.cuenta.aceleracion == pytest.approx(0.96, abs=0.005)


def test_a_published_draft_with_another_vocabulary_is_refused_with_no_weights(monkeypatch):
    monkeypatch.setattr(models, "from_pretrained", lambda *_, **__: pytest.fail("weights read"))
    with pytest.raises(InputError, match="another vocabulary: 49152 tokens, against 50257"):
        compmath.run(365, modelo="openai-community/gpt2", borrador="HuggingFaceTB/SmolLM2-135M")
