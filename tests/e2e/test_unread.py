"""Data that was not compared never passes as compared: it is read, or must be excluded."""

import shutil

import numpy as np
import pytest
from arrays import (
    BITWISE,
    FORMATS,
    counting,
    opcodes_of,
    save,
    save_pickle,
    small_checkpoint,
    statuses,
)


def test_other_formats_and_subfolders_must_be_excluded(numparity, tmp_path):
    for name in ("model.safetensors", "vae/inner/model.safetensors"):
        save(tmp_path / "run" / name, {"w": counting(2)})
    shutil.copy(FORMATS / "torch_flat.pt", tmp_path / "run/optimizer.pt")
    (tmp_path / "run/ema.bin").write_text("version https://git-lfs.github.com/spec/v1\n")
    flags = "--exclude ema.bin --exclude optimizer.pt --exclude vae"
    assert flags in numparity("compare", "run", "run", status=2).stderr
    numparity("compare", "run", "run", *flags.split()[2:], status=2)
    assert "left out 3" in numparity("compare", "run", "run", *flags.split(), status=0).stdout
    numparity("compare", "run", "run", "--include", "w", status=0)


def test_what_holds_no_tensors_needs_no_flag(numparity, tmp_path):
    for name in ("model.safetensors", ".git/objects/old"):
        save(tmp_path / "run" / name, {"w": counting(2)})
    save_pickle(tmp_path / "run/scheduler.pt", opcodes_of({"lr": 0.1}))
    (tmp_path / "run/pooling").mkdir()
    (tmp_path / "run/pooling/config.json").write_text("{}")
    (tmp_path / "run/model.onnx").write_bytes(b"\x08\0" * 20)
    assert "not read: model.onnx\n" in numparity("compare", "run", "run", status=0).stdout


def test_links_in_a_circle(numparity, tmp_path):
    save(tmp_path / "run/model.safetensors", {"w": counting(2)})
    (tmp_path / "run/maze").mkdir()
    for name in "abcd":
        (tmp_path / "run/maze" / name).symlink_to(".")
    assert "--exclude maze" in numparity("compare", "run", "run", status=2).stderr


@pytest.mark.parametrize(
    "pattern", ["model-{:05}-of-00003", "model-{:05}-of-000003", "shard-00001-model-{:05}-of-00003"]
)
def test_a_missing_last_file_shows_by_the_names(numparity, tmp_path, pattern):
    for number in (1, 2, 3):
        offsets = {f"w{number}": [0]} if pattern.startswith("shard") else None
        last = save(tmp_path / "run" / pattern.format(number), {f"w{number}": counting(2)}, offsets)
    numparity("compare", "run", "run", status=0)
    last.unlink()
    for run in ["run"] if offsets else ["run", "run/*"]:
        assert "00003: this shard is missing" in numparity("compare", run, run, status=2).stderr


def test_the_last_rank_of_distributed_safetensors_is_named(numparity):
    folder = FORMATS / "dcp_safetensors"
    assert "last file is shard-00008-" in numparity("inspect", folder, status=0).stdout
    assert "one rank's part" in numparity("inspect", min(folder.iterdir()), status=0).stdout


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_numpy_arrays_in_a_pickle_are_read(numparity, tmp_path, protocol):
    noise = np.random.default_rng(0).integers(0, 256, 300_000, np.uint8)
    arrays = {
        "large": noise,
        "fortran": np.asfortranarray(counting(3, 5)),
        "big": counting(4).astype(">f8"),
        "scalar": np.array(0, np.int8),
        "empty": np.zeros((0, 3)),
    }
    np.savez(tmp_path / "plain.npz", **arrays)
    save_pickle(tmp_path / "a.pt", opcodes_of(arrays | {"words": np.array(["x"])}, protocol))
    assert "over: words" in numparity("compare", "plain.npz", "a.pt", *BITWISE, status=0).stdout
    noise[-1] ^= 128
    save_pickle(tmp_path / "b.pt", opcodes_of(arrays, protocol))
    outcome = numparity.reported("compare", "a.pt", "b.pt", status=1)
    assert statuses(outcome) == dict.fromkeys(arrays, "pass") | {"large": "fail"}


@pytest.mark.parametrize("array", [np.ma.masked_equal([1, 2], 2), np.zeros(2, "i4,f4")])
def test_other_numpy_arrays_must_be_excluded(numparity, tmp_path, array):
    save_pickle(tmp_path / "a.pt", opcodes_of({"w": counting(2), "odd": array}))
    assert "--exclude odd" in numparity("compare", "a.pt", "a.pt", status=2).stderr


def test_arrays_of_objects(numparity, tmp_path):
    for name, last in (("a", 2), ("b", 3)):
        ragged = np.array([counting(1), counting(2) * last], object)
        np.savez(tmp_path / name, w=counting(2), ragged=ragged, words=np.array(["x", None]))
        np.save(tmp_path / name, {"w": counting(2) * last, "step": 1})
    outcome = numparity.reported("compare", "a.npz", "b.npz", status=1)
    assert statuses(outcome) == {"w": "pass", "ragged.0": "pass", "ragged.1": "fail"}
    assert "setting  'x'" in numparity("inspect", "a.npz", status=0).stdout
    outcome = numparity.reported("compare", "a.npy", "b.npy", status=1)
    assert statuses(outcome) == {"w": "fail", "step": "pass"}
    (tmp_path / "twice").write_bytes((tmp_path / "a.npy").read_bytes() * 2)
    assert "save once" in numparity("compare", "a.npy", "twice", status=2).stderr


def save_checkpoint(folder, rows, objects):
    folder.mkdir()
    for name, data in zip((".metadata", "a.distcp"), small_checkpoint(rows, objects), strict=True):
        (folder / name).write_bytes(data)


def test_arrays_in_the_objects_of_a_distributed_checkpoint(numparity, tmp_path):
    for name, scale in (("a", 1), ("b", 2)):
        save_checkpoint(tmp_path / name, 2, {"rng": ("MT19937", counting(3) * scale), "lr": 0.1})
    assert "setting  'MT19937'" in numparity("inspect", "a", status=0).stdout
    outcome = numparity.reported("compare", "a", "b", status=1)
    assert statuses(outcome) == {"w": "pass", "rng.1": "fail", "lr": "pass"}


def test_large_metadata_goes_to_a_temporary_file(numparity, tmp_path):
    save_checkpoint(tmp_path / "a", 3, {})
    metadata = (tmp_path / "a/.metadata").read_bytes()
    filler = b"]" + (b"(" + b"N" * 1000 + b"e") * 2000 + b"0"
    at = metadata.index(b"X\x0c\0\0\0storage_data")
    (tmp_path / "a/.metadata").write_bytes(metadata[:at] + filler + metadata[at:])
    save(tmp_path / "plain", {"w": np.tile(counting(4), (3, 1))})
    numparity("compare", "plain", "a", *BITWISE, status=0)
    assert "TMPDIR" in numparity("inspect", "a", env={"TMPDIR": "absent"}, status=2).stderr
