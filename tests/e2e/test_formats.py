"""Every container of the same tensors compares equal, and a damaged one gets no verdict."""

import json
import os
import shutil
import struct
import subprocess
import zipfile

import numpy as np
import pytest
from arrays import (
    BITWISE,
    FORMATS,
    MODEL,
    counting,
    entries,
    save,
    save_pickle,
    statuses,
    text,
    view,
)


def copy(name, tmp_path):
    source = FORMATS / name
    return (shutil.copytree if source.is_dir() else shutil.copyfile)(source, tmp_path / "copy")


@pytest.mark.parametrize(
    "name",
    [
        "compressed.npz",
        "dcp_1rank",
        "dcp_2rank",
        "dcp_2rank/.metadata",
        "sharded",
        "sharded/model.safetensors.index.json",
        "sharded/*.safetensors",
        "torch_flat.pt",
        "torch_legacy.pt",
        "torch_nested.pt",
    ],
)
def test_container_equals_the_model(numparity, name):
    outcome = numparity.reported("compare", MODEL, FORMATS / name, *BITWISE, status=0)
    assert list(statuses(outcome).values()) == ["pass"] * 13


@pytest.mark.parametrize("name", ["dcp_8rank", "dcp_safetensors"])
def test_eight_ranks_equal_one(numparity, name):
    numparity("compare", FORMATS / "grid.safetensors", FORMATS / name, *BITWISE, status=0)
    assert "8 shards" in numparity("inspect", FORMATS / name, status=0).stdout


@pytest.mark.parametrize("name", ["torch_module", "torch_dtypes", "torch_objects"])
def test_unusual_pickles(numparity, name):
    runs = (FORMATS / f"{name}.{suffix}" for suffix in ("safetensors", "pt"))
    numparity("compare", *runs, *BITWISE, "--exclude", "array", status=0)


def test_a_numpy_array_in_a_legacy_file(numparity, tmp_path):
    np.savez(tmp_path / "a.npz", array=np.zeros(2))
    numparity("compare", "a.npz", FORMATS / "torch_objects.pt", "--include", "array", status=0)


@pytest.mark.parametrize("name", ["torch_flat.pt", "torch_legacy.pt", "dcp_2rank", "sharded"])
def test_one_changed_bit_is_found_whatever_the_file_is_called(numparity, tmp_path, name):
    path = copy(name, tmp_path)
    for file in path.iterdir() if path.is_dir() else [path]:
        loss = struct.pack("<d", 2.5)
        file.write_bytes(file.read_bytes().replace(loss, b"\1" + loss[1:]))
    outcome = numparity.reported("compare", MODEL, path, *BITWISE, status=1)
    assert [name for name, status in statuses(outcome).items() if status != "pass"] == ["loss"]


@pytest.mark.parametrize(
    ("version", "order", "endian"), [(1, "C", ">"), (2, "F", "<"), (3, "F", ">")]
)
def test_npy_folder_and_stored_npz(numparity, tmp_path, version, order, endian):
    arrays = dict(np.load(FORMATS / "compressed.npz"))
    (tmp_path / "folder").mkdir()
    for name, array in arrays.items():
        dtype = array.dtype if array.dtype.kind == "V" else array.dtype.newbyteorder(endian)
        arrays[name] = array.astype(dtype, order=order)
        with (tmp_path / f"folder/{name}.npy").open("wb") as file:
            np.lib.format.write_array(file, arrays[name], version=(version, 0))
    np.savez(tmp_path / "stored.npz", **arrays)
    for run in ("folder", "stored.npz"):
        numparity("compare", MODEL, run, *BITWISE, status=0)


def test_ml_dtypes_and_the_ambiguous_one(numparity):
    folder = FORMATS / "npy_edge"
    assert "--dtype f8_e4m3" in numparity("inspect", folder, status=2).stderr
    lines = numparity("inspect", folder, "--dtype", "f8_e4m3", status=0).stdout.splitlines()
    dtypes = dict(line.split()[:2] for line in lines[2:])
    assert [dtypes[name] for name in ("bf16", "fp8_e4m3fn", "fp8_e5m2", "scalar")] == [
        "bf16",
        "f8_e4m3",
        "f8_e5m2",
        "f64",
    ]


def test_large_compressed_member_and_its_checksum(numparity, tmp_path):
    array = counting(300, 400)
    np.savez_compressed(tmp_path / "packed.npz", w=np.asfortranarray(array))
    save(tmp_path / "plain", {"w": array})
    numparity("compare", "plain", "packed.npz", *BITWISE, status=0)
    nowhere = {"TMPDIR": str(tmp_path / "absent")}
    assert "TMPDIR" in numparity("compare", "plain", "packed.npz", env=nowhere, status=2).output
    crc = struct.pack("<I", zipfile.ZipFile(tmp_path / "packed.npz").infolist()[0].CRC)
    (tmp_path / "bad").write_bytes((tmp_path / "packed.npz").read_bytes().replace(crc, b"abcd"))
    assert "CRC" in numparity("compare", "plain", "bad", status=2).output


@pytest.mark.parametrize("threads", ["1", "3"])
def test_large_tensors_cut_along_different_dimensions(numparity, tmp_path, threads):
    array = counting(2100, 2050)
    np.save(tmp_path / "fortran.npy", np.asfortranarray(array))
    for rank, first in enumerate((0, 1025)):
        part = array[:, first : first + 1025]
        save(tmp_path / f"columns/{rank}", {"w": part}, offsets={"w": [0, first]})
    array.tofile(tmp_path / "rows")
    raw = "--dtype=f32", "--shape=2100x2050", *BITWISE
    for other in ("fortran.npy", "columns"):
        numparity("compare", "rows", other, *raw, env={"NUMPARITY_THREADS": threads}, status=0)


def test_raw_binary_is_told_from_files_with_a_header(numparity, tmp_path):
    np.save(tmp_path / "a.npy", counting(32))
    counting(32).astype("f8").tofile(tmp_path / "same_size")
    numparity("compare", "same_size", "a.npy", "--dtype=f64", "--shape=32", "--cast", status=0)
    np.int64([5, ord("{")]).tofile(tmp_path / "like_safetensors")
    assert "raw" in numparity("inspect", "like_safetensors", "--dtype=i64", "--shape=2").stdout


def test_unnamed_arrays_compare_with_each_other(numparity, tmp_path):
    np.save(tmp_path / "a.npy", counting(2, 2))
    np.savez(tmp_path / "b.npz", counting(2, 2))
    save_pickle(tmp_path / "c.pt", view(0, (2, 2), (2, 1)))
    save(tmp_path / "d", {"named": counting(2, 2)})
    for other in ("b.npz", "c.pt", "d"):
        numparity("compare", "a.npy", other, *BITWISE, status=0)
    np.save(tmp_path / "e.npy", counting(2, 2).T)
    numparity("compare", "a.npy", "e.npy", status=1)


def test_raw_binary_from_c_and_fortran(numparity, tmp_path):
    array = counting(3, 5)
    np.save(tmp_path / "a.npy", array)
    array.tofile(tmp_path / "c.bin")
    marker = struct.pack(">I", 120)
    (tmp_path / "f.bin").write_bytes(marker + array.astype(">f8").tobytes("F") + marker)
    assert "--dtype and --shape" in numparity("compare", "a.npy", "c.bin", status=2).stderr
    numparity("compare", "a.npy", "c.bin", "--dtype=f32", "--shape=3x5", *BITWISE, status=0)
    misfit = numparity("compare", "a.npy", "c.bin", "--dtype=f32", "--shape=4,5", status=2)
    assert "has 60 bytes, but raw f32 [4, 5] needs 80" in misfit.stderr
    sides = ("c.bin", "f.bin", "--shape=[3, 5]", "--dtype=f32,f64", "--endian=little,big", "--cast")
    assert "Fortran record" in numparity("compare", *sides, "--order=C,F", status=0).stdout
    numparity("compare", *sides, status=1)


@pytest.mark.parametrize("options", [{"order": "big"}, {"compression": zipfile.ZIP_DEFLATED}])
def test_archives_of_other_writers(numparity, tmp_path, options):
    pairs = b"ccollections\nOrderedDict\n]]" + text("w") + b"a" + view(1, (2,), (2,)) + b"aa\x85R"
    save_pickle(tmp_path / "python2.pt", pairs, **options)
    save(tmp_path / "plain", {"w": np.float32([2, 4])})
    numparity("compare", "plain", "python2.pt", *BITWISE, status=0)


def test_objects_are_listed_and_never_called(numparity, tmp_path):
    call = b"cos\nmkdir\n" + text("called") + b"\x85R"
    save_pickle(
        tmp_path / "a.pt", b"}(" + text("w") + view(0, (4,), (1,)) + text("x") + call + b"u"
    )
    assert "setting  os.mkdir" in numparity("inspect", "a.pt", status=0).stdout
    assert not (tmp_path / "called").exists()
    listing = numparity("inspect", FORMATS / "torch_checkpoint.pt", status=0).stdout
    assert "optimizer.state.0.exp_avg_sq" in listing
    assert "optimizer.param_groups.0.lr" in listing


def element(index):
    return view(index, (1,), (1,))


@pytest.mark.parametrize("kind", ["parameter", "subclass", "slots"])
def test_a_tensor_that_hangs_on_another_is_judged(numparity, tmp_path, kind):
    callee = b"ctorch._utils\n_rebuild_tensor_v2\n"
    for index in (1, 2):
        state = entries((text("scale"), element(index)))
        if kind == "parameter":
            call = b"ctorch._utils\n_rebuild_parameter_with_state\n(" + element(0) + b"\x89N"
        else:
            call = b"ctorch._tensor\n_rebuild_from_type_v2\n(" + callee + b"ctorch\nTensor\n"
            call += element(0)[len(callee) : -1]
        call += (b"N" + state + b"\x86" if kind == "slots" else state) + b"tR"
        save_pickle(tmp_path / f"{index}.pt", entries((text("w"), call)))
    outcome = numparity.reported("compare", "1.pt", "2.pt", status=1)
    assert statuses(outcome) == {"w": "pass", "w.scale": "fail"}


def test_keys_that_are_objects(numparity, tmp_path):
    actor, critic = (b"cm\nRole\n" + text(role) + b"\x85R" for role in ("actor", "critic"))
    save_pickle(tmp_path / "a.pt", entries((actor, element(0)), (critic, element(1))))
    save_pickle(tmp_path / "b.pt", entries((critic, element(0)), (actor, element(1))))
    outcome = numparity.reported("compare", "a.pt", "b.pt", status=1)
    assert statuses(outcome) == {"actor": "fail", "critic": "fail"}
    save_pickle(tmp_path / "c.pt", entries((element(0), element(1))))
    assert "named by position" in numparity("compare", "c.pt", "c.pt", status=0).stdout


def test_the_constants_of_torchscript_are_not_dropped(numparity, tmp_path):
    path = save_pickle(tmp_path / "a.pt", entries((text("w"), element(0))))
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr("x/constants/0", counting(4).tobytes())
    assert "TorchScript" in numparity("compare", path, path, status=2).stderr
    numparity("compare", path, path, "--exclude", "constants", status=0)


@pytest.mark.parametrize("name", ["torch_flat.pt", "torch_legacy.pt", "compressed.npz"])
def test_a_file_that_was_saved_to_twice(numparity, tmp_path, name):
    (tmp_path / "twice").write_bytes((FORMATS / name).read_bytes() * 2)
    assert "save once" in numparity("compare", MODEL, "twice", status=2).stderr


def test_a_tensor_that_cannot_be_read_is_no_pass(numparity):
    path = FORMATS / "torch_unreadable.pt"
    excluded = []
    for name in ("sparse", "meta", "conj"):
        refusal = numparity("compare", path, path, *excluded, status=2)
        assert f"--exclude {name}" in refusal.stderr
        excluded += ["--exclude", name]
    numparity("compare", path, path, *excluded, status=0)


@pytest.mark.parametrize(
    ("name", "file"),
    [
        ("model.safetensors", ""),
        ("compressed.npz", ""),
        ("torch_flat.pt", ""),
        ("torch_legacy.pt", ""),
        ("npy_edge/bf16.npy", ""),
        ("sharded", "model-00002-of-00002.safetensors"),
        ("dcp_2rank", "__1_0.distcp"),
        ("dcp_2rank", ".metadata"),
        ("dcp_safetensors", "shard-00003-model-00001-of-00001.safetensors"),
    ],
)
def test_truncated_downloads_and_lfs_pointers(numparity, tmp_path, name, file):
    victim = copy(name, tmp_path) / file
    size = victim.stat().st_size
    for kept in (size - 1, size // 2, 0):
        os.truncate(victim, kept)
        assert "truncated" in numparity("compare", MODEL, "copy", status=2).stderr
    victim.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1643\n")
    assert "Git LFS pointer" in numparity("compare", MODEL, "copy", status=2).stderr


@pytest.mark.parametrize(
    ("name", "lost"),
    [
        ("sharded", ["model-00002-of-00002.safetensors"]),
        ("sharded", ["model-00002-of-00002.safetensors", "model.safetensors.index.json"]),
        ("dcp_2rank", ["__0_0.distcp"]),
        ("dcp_2rank", [".metadata"]),
        ("dcp_safetensors", ["shard-00002-model-00001-of-00001.safetensors"]),
    ],
)
def test_missing_shards(numparity, tmp_path, name, lost):
    folder = copy(name, tmp_path)
    for file in lost:
        (folder / file).unlink()
    assert "is missing" in numparity("compare", folder, folder, status=2).stderr


@pytest.mark.parametrize("way", ["../outside", "{}/outside", "link", "up/outside"])
def test_an_index_cannot_leave_its_folder(numparity, tmp_path, way):
    save(tmp_path / "outside", {"w": counting(2)})
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link").symlink_to("../outside")
    (tmp_path / "in/up").symlink_to("..")
    (tmp_path / "in/index").write_text(json.dumps({"weight_map": {"w": way.format(tmp_path)}}))
    assert "leaves the checkpoint's folder" in numparity("inspect", "in", status=2).stderr


@pytest.mark.parametrize("kept", [0, 400])
def test_a_truncated_index(numparity, tmp_path, kept):
    os.truncate(copy("sharded", tmp_path) / "model.safetensors.index.json", kept)
    assert "truncated" in numparity("compare", MODEL, "copy", status=2).stderr


def test_metadata_cannot_leave_its_folder(numparity, tmp_path):
    folder = copy("dcp_1rank", tmp_path)
    shutil.copyfile(folder / "__0_0.distcp", tmp_path / "outside.x")
    metadata = folder / ".metadata"
    metadata.write_bytes(metadata.read_bytes().replace(b"__0_0.distcp", b"../outside.x"))
    assert "leaves the checkpoint's folder" in numparity("inspect", folder, status=2).stderr


def test_a_hugging_face_cache(numparity, tmp_path):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots/main"
    blobs.mkdir()
    snapshot.mkdir(parents=True)
    for i, file in enumerate([*(FORMATS / "sharded").iterdir(), FORMATS / "torch_module.pt"]):
        shutil.copyfile(file, blobs / str(i))
        (snapshot / file.name).symlink_to(f"../../blobs/{i}")
    (snapshot / "config.json").write_text("{}")
    numparity("compare", MODEL, snapshot, "--exclude", "torch_module.pt", status=0)


def test_the_installed_pytorch(numparity, tmp_path):
    python = os.environ.get("NUMPARITY_TORCH_PYTHON")
    if not python:
        pytest.skip("NUMPARITY_TORCH_PYTHON names no Python with PyTorch")
    subprocess.run([python, FORMATS / "make_formats.py", tmp_path / "made"], check=True)
    for run in (tmp_path / "made").iterdir():
        if run.name not in ("npy_edge", "torch_checkpoint.pt"):
            numparity("compare", tmp_path / "made/model.safetensors", run, *BITWISE, status=0)
