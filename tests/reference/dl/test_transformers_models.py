"""Tiny random models, sampling and tokenizers against transformers, with no download."""

import copy
import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest
import tokenizers
import torch
import transformers as hf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from transformers.models.gptj import modeling_gptj as gptj

from compmath.dl import models, nn, ops, reproducible, sampling
from compmath.dl.tokenizer import BytePairTokenizer, Vocabulary
from tests.reference.dl.compare import close_in_float32

IDS, MASK = models.pad([[3, 1, 4, 1, 5], [9, 2, 6]])
TEXT = "¿El niño mira?\n\n  La niña mira 12 veces… 🙂<fin> El niño\tmira. " * 2


def randomized(model):
    torch.manual_seed(0)
    for name, tensor in model.double().eval().state_dict().items():
        if tensor.is_floating_point():
            tensor.uniform_(0.5, 2) if "running_var" in name else tensor.normal_(0, 0.4)
    return model


def close(ours, theirs):
    assert_allclose(getattr(ours, "array", ours), theirs.detach().numpy(), rtol=1e-9, atol=1e-9)


def converted(theirs, folder):
    theirs.save_pretrained(folder)
    return models.from_pretrained(folder)


def same_values_and_gradients(ours, theirs, outputs, expected, folder):
    """Their gradients are saved as if they were weights, which gives them our names."""
    my_loss = your_loss = 0
    for a, b in zip(outputs, expected, strict=True):
        close(a, b)
        upstream = np.random.RandomState(0).randn(*a.shape)
        my_loss += (a * upstream).sum()
        your_loss += (b * torch.tensor(upstream)).sum()
    my_loss.backward()
    your_loss.backward()
    holder = copy.deepcopy(theirs)
    for slot, weight in zip(holder.parameters(), theirs.parameters(), strict=True):
        slot.data = weight.grad.contiguous()
    gradients = converted(holder, folder / "gradients").state_dict()
    for name, weight in ours.named_parameters():
        assert_allclose(weight.grad, gradients[name], rtol=1e-9, atol=1e-9, err_msg=name)


def tiny_gpt2(**options):
    sizes = {"vocab_size": 11, "n_positions": 16, "n_embd": 12, "n_layer": 2, "n_head": 3}
    config = hf.GPT2Config(**sizes, bos_token_id=None, eos_token_id=None, **options)
    return randomized(hf.GPT2LMHeadModel(config))


@pytest.mark.parametrize(
    "options", [{}, {"n_inner": 12, "activation_function": "relu", "layer_norm_epsilon": 0.1}]
)
def test_gpt2(tmp_path, options):
    theirs = tiny_gpt2(**options)
    ours = converted(theirs, tmp_path)
    expected = theirs(torch.tensor(IDS), attention_mask=torch.tensor(MASK)).logits
    same_values_and_gradients(ours, theirs, [ours(IDS, MASK)], [expected], tmp_path)
    theirs.set_attn_implementation("eager")
    maps = torch.stack(theirs(torch.tensor(IDS), output_attentions=True).attentions)
    close(ours.attention_maps(IDS), maps)


def test_gpt2_writes_the_same_from_left_padded_prompts(tmp_path):
    theirs = tiny_gpt2()
    ids, mask = models.pad([[3, 1, 4, 1, 5], [9, 2]], side="left")
    expected = theirs.generate(
        torch.tensor(ids), attention_mask=torch.tensor(mask), max_new_tokens=11, do_sample=False
    )
    assert_array_equal(converted(theirs, tmp_path).generate(ids, 11, attention_mask=mask), expected)


def test_gpt2s_long_setting_names_win_as_they_do_in_transformers(tmp_path):
    tiny_gpt2().save_pretrained(tmp_path)
    config = tmp_path / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"num_attention_heads": 2}))
    theirs = hf.GPT2LMHeadModel.from_pretrained(tmp_path).eval()
    assert theirs.config.n_head == 2
    close(models.from_pretrained(tmp_path)(IDS), theirs(torch.tensor(IDS)).logits)


def test_saving_again_keeps_the_special_tokens(tmp_path):
    theirs = tiny_gpt2()
    theirs.config.eos_token_id = 3
    tokenizer = Vocabulary.train("abcdefghij", "character")
    converted(theirs, tmp_path / "first").save_pretrained(tmp_path / "again", tokenizer)
    assert hf.AutoConfig.from_pretrained(tmp_path / "again").eos_token_id == 3
    assert hf.AutoTokenizer.from_pretrained(tmp_path / "again").eos_token_id == 3


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        ("Bit", {}),
        ("Bit", {"size": {"shortest_edge": 20}, "crop_size": {"height": 14, "width": 14}}),
        ("Bit", {"size": {"height": 9, "width": 9}, "do_center_crop": False}),
        ("ConvNext", {}),
        ("ConvNext", {"size": 20, "image_mean": [0.1, 0.2, 0.3], "image_std": 2}),
        ("ConvNext", {"size": {"shortest_edge": 20}, "crop_pct": 0.7, "do_normalize": False}),
        ("ViT", {}),
        ("ViT", {"size": 12, "rescale_factor": 1 / 127.5, "image_mean": 1, "image_std": 1}),
        ("ViT", {"size": 12, "do_rescale": False, "image_mean": 120, "image_std": 60}),
    ],
)
def test_a_processors_file_means_what_it_does_to_transformers(tmp_path, kind, settings):
    settings = settings | {"image_processor_type": f"{kind}ImageProcessor"}
    (tmp_path / "preprocessor_config.json").write_text(json.dumps(settings))
    theirs = getattr(hf, f"{kind}ImageProcessorPil").from_pretrained(tmp_path)
    image = Image.fromarray(np.random.RandomState(0).randint(256, size=(31, 45, 3), dtype=np.uint8))
    ours = models.load_image_processor(tmp_path)
    assert_allclose(ours([image]), theirs([image])["pixel_values"], atol=1e-6)


def test_bfloat16_weights_load(tmp_path):
    theirs = tiny_gpt2().bfloat16()
    logits = converted(theirs, tmp_path)(IDS)
    assert logits.dtype == np.float32
    close_in_float32(logits.data, theirs.float()(torch.tensor(IDS)).logits.detach())


BERT = hf.BertConfig(
    vocab_size=11,
    hidden_size=12,
    num_hidden_layers=2,
    num_attention_heads=3,
    intermediate_size=20,
    max_position_embeddings=8,
    pad_token_id=None,
)


def test_bert_with_both_heads(tmp_path):
    theirs = randomized(hf.BertForPreTraining(BERT))
    ours, segments = converted(theirs, tmp_path), (IDS > 2).astype(int)
    hidden = ours.hidden_states(IDS, MASK, segments)
    result = theirs(*map(torch.tensor, (IDS, MASK, segments)))
    outputs = ours.mlm_logits(hidden), ours.nsp_logits(hidden)
    same_values_and_gradients(ours, theirs, outputs, result.to_tuple(), tmp_path)


def test_bert_without_a_next_sentence_head(tmp_path):
    theirs = randomized(hf.BertForMaskedLM(BERT))
    ours = converted(theirs, tmp_path)
    close(ours(IDS), theirs(torch.tensor(IDS)).logits)
    with pytest.raises(ValueError, match="no next-sentence head"):
        ours.nsp_logits(ours.hidden_states(IDS))


@pytest.mark.parametrize("block", ["basic", "bottleneck"])
@pytest.mark.parametrize("training", [False, True])
def test_resnet(tmp_path, block, training):
    sizes = {"embedding_size": 4, "hidden_sizes": [4, 8], "depths": [1, 2], "num_labels": 3}
    config = hf.ResNetConfig(**sizes, layer_type=block)
    theirs = randomized(hf.ResNetForImageClassification(config)).train(training)
    ours = converted(theirs, tmp_path).train(training)
    images = np.random.RandomState(0).randn(3, 3, 19, 22)
    expected = theirs(torch.tensor(images)).logits
    same_values_and_gradients(ours, theirs, [ours(images)], [expected], tmp_path)


@pytest.mark.parametrize("activation", ["gelu_tanh", "gelu", "relu"])
def test_a_saved_gpt_loads_in_transformers(tmp_path, activation):
    with reproducible(0):
        ours = models.GPT(11, 8, 12, 3, 2, dim_feedforward=12, activation=activation)
        for weight in ours.parameters():
            nn.init.normal_(weight, 0, 0.4)
    ours.save_pretrained(tmp_path)
    theirs, report = hf.AutoModelForCausalLM.from_pretrained(tmp_path, output_loading_info=True)
    assert not any(report.values())
    close(ours(IDS), theirs(torch.tensor(IDS)).logits)


@pytest.mark.parametrize(
    "ours",
    [
        BytePairTokenizer.train(TEXT, 40, ["<fin>"]),
        Vocabulary.train(TEXT, "word", ["<fin>"]),
        Vocabulary.train(TEXT, "character", ["<fin>"]),
    ],
)
def test_a_saved_tokenizer_loads_in_transformers(tmp_path, ours):
    models.GPT(ours.vocab_size, 8, 4, 1, 1).save_pretrained(tmp_path, ours)
    theirs = hf.AutoTokenizer.from_pretrained(tmp_path)
    assert len(theirs) == ours.vocab_size

    @settings(max_examples=100, derandomize=True, deadline=None, database=None)
    @given(st.text() | st.text(" \n\ra1ñ.", max_size=30))
    def agree(text):
        text = f"{text}{TEXT}{'a' * 100}{' ' * 100}{text}"
        assert theirs.encode(text) == ours.encode(text)
        assert theirs.decode(ours.encode(text)) == ours.decode(ours.encode(text))

    agree()


def test_a_tokenizer_saved_by_transformers_loads_and_saves_again(tmp_path):
    trained = tokenizers.ByteLevelBPETokenizer()
    trained.train_from_iterator([TEXT], 280, special_tokens=["<fin>"], show_progress=False)
    trained.enable_truncation(4)
    trained.save(str(tmp_path / "trained.json"))
    theirs = hf.PreTrainedTokenizerFast(tokenizer_file=str(tmp_path / "trained.json"))
    theirs.save_pretrained(tmp_path / "a")
    models.GPT(280, 8, 4, 1, 1).save_pretrained(
        tmp_path / "b", models.load_tokenizer(tmp_path / "a")
    )
    ours = models.load_tokenizer(tmp_path / "b")
    assert ours.encode(TEXT) == theirs.encode(TEXT)
    assert ours.decode(ours.encode(TEXT)) == TEXT
    assert ours.token_id("<fin>") == 0


@pytest.mark.parametrize(("temperature", "k", "p"), [(1.0, 5, 1.0), (0.7, 20, 0.9), (2.0, 8, 0.5)])
def test_sampling_filters(temperature, k, p):
    logits = np.random.RandomState(0).randn(30, 20)
    scores = torch.tensor(logits)
    for warper in hf.TemperatureLogitsWarper(temperature), hf.TopKLogitsWarper(k):
        scores = warper(None, scores)
    scores = hf.TopPLogitsWarper(p)(None, scores)
    close(sampling.probabilities(logits, temperature, k, p), scores.softmax(-1))


def test_rotary_positions_are_gpt_js():
    x = np.random.RandomState(0).randn(2, 6, 3, 8)  # GPT-J's layout: (batch, time, heads, width)
    sin, cos = gptj.create_sinusoidal_positions(6, 8)[None].chunk(2, -1)  # float32
    expected = gptj.apply_rotary_pos_emb(torch.tensor(x), sin, cos)
    assert_allclose(ops.rotary(x.swapaxes(1, 2)).data.swapaxes(1, 2), expected, atol=1e-6)


class EmptyHub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.send_response(401)
        self.send_header("X-Error-Code", "RepoNotFound")
        self.end_headers()

    def log_message(self, *args):
        pass


@pytest.mark.parametrize(
    ("offline", "message"), [("0", "neither a folder nor a public model"), ("1", "the network")]
)
def test_an_unknown_name_and_no_network_are_told_apart(tmp_path, offline, message):
    with HTTPServer(("127.0.0.1", 0), EmptyHub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_HUB_OFFLINE": offline,
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }
        code = "from compmath.dl import models; models.from_pretrained('nadie/nada')"
        result = subprocess.run(
            [sys.executable, "-c", code], env=os.environ | hub, capture_output=True, text=True
        )
        server.shutdown()
    last = result.stderr.splitlines()[-1]
    assert last.startswith("compmath.errors.InputError") and message in last
