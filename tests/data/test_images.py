import gzip
import struct

import numpy as np
import pytest
from PIL import Image

from compmath import data
from compmath.errors import InputError

X = np.random.RandomState(0).randint(0, 256, (10, 4, 4)).astype(np.uint8)
Y = np.arange(10, dtype=np.uint8)


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


def test_idx_folder_or_any_of_its_files(tmp_path):
    (tmp_path / "train-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(X)))
    (tmp_path / "train-labels.idx1-ubyte").write_bytes(idx(Y))
    (tmp_path / "t10k-images-idx3-ubyte").write_bytes(idx(X[:3]))
    (tmp_path / "t10k-labels-idx1-ubyte").write_bytes(idx(Y[:3]))
    (tmp_path / "._t10k-labels-idx1-ubyte").write_bytes(b"junk")
    for path in (tmp_path, tmp_path / "t10k-images-idx3-ubyte"):
        split = data.read_mnist(path)
        assert data.is_mnist(path)
        np.testing.assert_allclose(split.x_train[:, 0], X / 255, rtol=1e-6)
        assert split.y_test.tolist() == [0, 1, 2]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (idx(X)[:-1], "does not hold"),
        (gzip.compress(idx(X), mtime=0)[:-20], "damaged"),
        (b"<html>", "not an IDX"),
        (struct.pack(">HBB3I", 0, 8, 3, 2**31, 28, 28), "limit"),
        (idx(X), "no train labels"),
    ],
    ids=range(5),
)
def test_bad_idx(tmp_path, content, message):
    (tmp_path / "train-images-idx3-ubyte").write_bytes(content)
    with pytest.raises(InputError, match=message):
        data.read_mnist(tmp_path)


@pytest.mark.parametrize(
    "arrays",
    [{"X": X.reshape(10, 16), "y": Y}, {"images": X[..., None] / 255, "labels": np.eye(10)}],
)
def test_npz_without_a_test_part_is_split(tmp_path, arrays):
    np.savez(tmp_path / "d.npz", **arrays)
    split = data.read_mnist(tmp_path / "d.npz")
    assert sorted([*split.y_train, *split.y_test]) == list(range(10))
    np.testing.assert_allclose(split.x_test[:, 0], X[split.y_test] / 255, rtol=1e-6)


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (Y.astype(object), "pickled"),
        (Y[:4], "10 train"),
        (np.zeros((0, 0)), "10 train"),
        (Y / 3, "whole"),
        (np.eye(10).astype("u1,u1"), "whole"),
        (np.eye(10).astype("M8[s]"), "whole"),
    ],
)
def test_bad_npz(tmp_path, labels, message):
    np.savez(tmp_path / "d.npz", x_train=X, y_train=labels)
    with pytest.raises(InputError, match=message):
        data.read_mnist(tmp_path / "d.npz")


def test_listing(tmp_path):
    names = ["gato/a.JPG", "gato/mas/b.png", "gato/._a.JPG", "perro/c.jpeg", "perro/notas.txt"]
    for name in [*names, ".DS_Store", "__MACOSX/gato/d.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    folder = data.list_labelled_images(tmp_path)
    assert [path.name for path in folder.paths] == ["a.JPG", "b.png", "c.jpeg"]
    assert (folder.classes, folder.labels.tolist()) == (["gato", "perro"], [0, 0, 1])
    assert "notas.txt" in folder.notes[0]
    assert data.list_images(tmp_path) == folder.paths
    assert not data.is_mnist(tmp_path)
    with pytest.raises(InputError, match="one sub-folder"):
        data.list_labelled_images(tmp_path / "perro")
    (tmp_path / "pez").mkdir()
    with pytest.raises(InputError, match="pez has no images"):
        data.list_labelled_images(tmp_path)


@pytest.mark.parametrize(
    ("image", "pixel"),
    [
        (Image.new("L", (3, 9), 100), [100] * 3),
        (Image.new("I;16", (20, 9), 100 * 257), [100] * 3),
        (Image.new("RGB", (9, 9), (255, 0, 0)).convert("P"), [255, 0, 0]),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), [255] * 3),
    ],
)
def test_modes(tmp_path, image, pixel):
    image.save(tmp_path / "a.png")
    pixels = data.load_image(tmp_path / "a.png", 5)
    assert (pixels.shape, pixels.dtype) == ((3, 5, 5), np.uint8)
    assert pixels[:, 2, 2].tolist() == pixel


def test_exif_rotation(tmp_path):
    left_white = np.zeros((32, 32), np.uint8)
    left_white[:, :16] = 255
    exif = Image.Exif()
    exif[0x0112] = 6  # shown turned 90° clockwise: the left edge becomes the top
    Image.fromarray(left_white).save(tmp_path / "a.jpg", exif=exif)
    (pixels,) = data.load_image(tmp_path / "a.jpg", 8, grey=True)
    assert pixels[0].min() > 240 and pixels[-1].max() < 15


@pytest.mark.parametrize("keep", [0, 700])
def test_a_damaged_image_is_named(tmp_path, keep):
    path = tmp_path / "rota.jpg"
    Image.fromarray(np.tile(X[0], (16, 16))).save(path)
    path.write_bytes(path.read_bytes()[:keep])
    with pytest.raises(InputError, match=r"rota\.jpg.*damaged"):
        data.load_image(path, 8)
