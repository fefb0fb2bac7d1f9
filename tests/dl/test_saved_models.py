import json
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from safetensors.numpy import load_file, save_file

from compmath.dl import models, nn, reproducible
from compmath.dl.tokenizer import BytePairTokenizer, Vocabulary
from compmath.errors import InputError

IDS = [[1, 4, 2]]
TEXT = "¿El niño mira?\n  La niña mira 12 veces.<fin> El niño mira."


@pytest.fixture(autouse=True)
def core_install(monkeypatch):
    """Folders work without the `hub` extra, and nothing here can reach the network."""
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    monkeypatch.setitem(sys.modules, "tokenizers", None)
    with reproducible(0):
        yield


@pytest.fixture
def folder(tmp_path):
    models.GPT(5, 4, 8, 2, 1).save_pretrained(tmp_path / "modelo")
    return tmp_path / "modelo"


@pytest.mark.parametrize(
    ("build", "inputs"),
    [
        (lambda: models.GPT(5, 4, 8, 2, 2, dim_feedforward=8, activation="gelu"), [IDS]),
        (lambda: models.GPT(5, 4, 8, 2, 1, positions="rotary").float(), [IDS]),
        (lambda: models.GPT(5, 4, 8, 2, 1, norm_first=False), [IDS]),
        (lambda: models.BERT(5, 4, 8, 2, 1, type_vocab_size=3, next_sentence_head=False), [IDS]),
        (lambda: models.EncoderDecoder(5, 4, 8, 2, 1, target_vocab_size=7), [IDS, IDS]),
        (lambda: models.ResNet("basic", [1], [4], 2, labels="ab"), [np.ones((1, 3, 8, 8))]),
    ],
)
def test_a_saved_model_comes_back(tmp_path, build, inputs):
    model = build().eval()
    model.save_pretrained(tmp_path / "a" / "b")
    loaded = models.from_pretrained(str(tmp_path / "a" / "b"))
    assert (type(loaded), loaded.config, loaded.training) == (type(model), model.config, False)
    assert loaded(*inputs).dtype == model(*inputs).dtype
    assert_allclose(loaded(*inputs).data, model(*inputs).data, atol=1e-12)


def test_a_resnet_is_saved_with_its_new_head(tmp_path):
    net = models.ResNet("basic", [1], [4], 2, labels="ab")
    net.fc = nn.Linear(4, 3)
    net.save_pretrained(tmp_path)
    assert_array_equal(models.from_pretrained(tmp_path).fc.weight.data, net.fc.weight.data)


@pytest.mark.parametrize(
    "tokenizer",
    [
        BytePairTokenizer.train(TEXT, 20, ["<fin>"]),
        BytePairTokenizer(),
        Vocabulary.train(TEXT, "word", ["<fin>"]),
        Vocabulary.train(TEXT, "character"),
    ],
)
def test_a_saved_tokenizer_comes_back(tmp_path, tokenizer):
    models.GPT(5, 4, 8, 2, 1).save_pretrained(tmp_path, tokenizer)
    loaded = models.load_tokenizer(tmp_path)
    assert type(loaded) is type(tokenizer)
    assert loaded.vocabulary == tokenizer.vocabulary
    assert loaded.encode(TEXT + "ü") == tokenizer.encode(TEXT + "ü")


def test_a_model_that_would_not_load_again_is_not_saved(tmp_path):
    bert = models.BERT(5, 4, 8, 2, 1)
    bert.classifier = nn.Linear(8, 2)
    with pytest.raises(InputError, match=r"dl\.save"):
        bert.save_pretrained(tmp_path / "modelo")
    assert not list(tmp_path.iterdir())


def test_nothing_is_overwritten_unasked(folder):
    other = models.GPT(6, 4, 8, 2, 1)
    with pytest.raises(InputError, match="already holds a model"):
        other.save_pretrained(folder)
    assert models.from_pretrained(folder).config.vocab_size == 5
    other.save_pretrained(folder, overwrite=True)
    assert models.from_pretrained(folder).config.vocab_size == 6
    (folder / "notas.txt").write_text("mías", encoding="utf-8")
    with pytest.raises(InputError, match=r"notas\.txt"):
        other.save_pretrained(folder, overwrite=True)
    with pytest.raises(InputError, match="Cannot save"):
        other.save_pretrained(folder / "notas.txt", overwrite=True)


def test_a_failed_save_leaves_the_old_model_and_no_scraps(folder, monkeypatch):
    def full_disk(*args, **kwargs):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("safetensors.numpy.save_file", full_disk)
    with pytest.raises(InputError, match="No space left"):
        models.GPT(6, 4, 8, 2, 1).save_pretrained(folder, overwrite=True)
    assert list(folder.parent.iterdir()) == [folder]
    assert models.from_pretrained(folder).config.vocab_size == 5


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"model_type": "mamba", "architectures": ["MambaForCausalLM"]}, "unsupported.*Mamba"),
        ({"architectures": ["GPT2ForSequenceClassification"]}, "unsupported architecture"),
        ({"scale_attn_by_inverse_layer_idx": True}, "scale_attn_by_inverse_layer_idx"),
        ({"is_causal": False}, "is_causal"),
        ({"tie_word_embeddings": False}, "tie_word_embeddings"),
        ({"activation_function": "silu"}, "activation is 'silu'"),
        ({"compmath_format": 2}, "Upgrade compmath"),
        ({"n_layer": 2}, "does not fit config.json"),
        ({"n_embd": 4}, "does not fit config.json"),
        ({"n_embd": "ancho"}, "config.json is damaged"),
    ],
)
def test_an_unsupported_or_wrong_config_is_named(folder, change, message):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        models.from_pretrained(folder)


@pytest.mark.parametrize("name", ["config.json", "model.safetensors"])
def test_a_truncated_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(InputError, match=f"{name} is damaged"):
        models.from_pretrained(folder)
    (folder / name).unlink()
    with pytest.raises(InputError, match=f"has no {name}"):
        models.from_pretrained(folder)


def test_half_precision_loads_as_float32(folder):
    path = folder / "model.safetensors"
    save_file({k: w.astype(np.float16) for k, w in load_file(path).items()}, path)
    assert models.from_pretrained(folder)(IDS).dtype == np.float32


def test_the_wrong_kind_of_model_is_named(folder):
    with pytest.raises(InputError, match="of type GPT, and this needs BERT"):
        models.from_pretrained(folder, expect=models.BERT)


@pytest.mark.parametrize(
    "source", ["./nada", "/nada", "a/b/c", "", "mi modelo", "~nadie0/a", "a" * 300]
)
def test_a_missing_folder_is_not_looked_for_online(source):
    with pytest.raises(InputError, match="is not a folder"):
        models.from_pretrained(source)


def test_a_name_needs_the_hub_extra():
    with pytest.raises(InputError, match=r"pip install .\.\[hub\]"):
        models.from_pretrained("openai-community/gpt2")


@pytest.mark.parametrize("width", [20, 60, 240])
def test_the_centre_of_a_picture_is_kept(width):
    ramp = np.tile(np.arange(width, dtype=np.uint8), (10, 1))
    crop = models.ImageProcessor(size=8, crop_pct=0.8).crop(Image.fromarray(ramp))
    assert_array_equal(crop[0, 0], np.arange(width // 2 - 4, width // 2 + 4))


@pytest.mark.parametrize(("mode", "size"), [("L", (5, 9)), ("RGBA", (40, 30)), ("RGB", (9000, 1))])
def test_any_picture_becomes_a_standardised_square(mode, size):
    batch = models.ImageProcessor(size=8)([Image.new(mode, size, "white")])
    assert (batch.shape, batch.dtype) == ((1, 3, 8, 8), np.float32)
    assert_allclose(batch[0, :, 4, 4], [0.515 / 0.229, 0.544 / 0.224, 0.594 / 0.225], rtol=1e-6)
