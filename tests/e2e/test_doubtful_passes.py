"""A pass that may mean less than it seems says so."""

import json
import os
import shutil
import struct

import numpy as np
import pytest
from arrays import counting, save
from harness import ROOT


def warnings(outcome):
    return "\n".join(outcome.results["tests"][0].get("warnings", []))


def save_ranks(folder, ranks, name="rank{}.safetensors"):
    for rank in ranks:
        save(folder / name.format(rank), {"w": counting(3)})


def test_placeholders(numparity, tmp_path):
    for side in "ab":
        save(tmp_path / side, {"buffer": counting(2), "weight": counting(0), "no": counting(0, 3)})
    outcome = numparity.reported("compare", "a", "b", status=0)
    assert warnings(outcome).endswith("no value was compared: weight")
    assert outcome.results["tests"][0]["notes"] == ["empty on both sides: no"]
    numparity("compare", "a", "b", "--strict", status=1)
    numparity("compare", "a", "b", "--strict", "--exclude", "weight", status=0)


def test_strict_fails_a_part_that_holds_only_a_placeholder(numparity, tmp_path):
    for side in "ab":
        save(tmp_path / side, {"buffer": counting(2), "weight": counting(0)})
    line = "compare", "a", "b", "--shard=2/2"
    assert numparity.reported(*line).tests["b"]["status"] == "skip"
    assert "--strict fails this" in numparity(*line, "--strict", status=1).stdout


@pytest.mark.parametrize(
    ("name", "ranks", "words"),
    [
        ("rank{}.safetensors", (0, 1, 3), "there is no rank2.safetensors"),
        ("rank_{:02}_v2.safetensors", (1, 2, 3), "there is no rank_00_v2.safetensors"),
        ("rank{}.safetensors", (0, 1), "w (3 and 2)"),
        ("part{}.safetensors", (9, 10, 11), None),
        ("rank{}.safetensors", (0,), None),
    ],
)
def test_missing_ranks(numparity, tmp_path, name, ranks, words):
    save_ranks(tmp_path / "a", range(3))
    save_ranks(tmp_path / "b", ranks, name)
    found = warnings(numparity.reported("compare", "a", "b", status=0))
    assert words in found if words else not found


@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_one_file_on_both_sides(numparity, tmp_path, link):
    save_ranks(tmp_path / "a", range(2))
    save_ranks(tmp_path / "b", range(1))
    link(tmp_path / "a/rank1.safetensors", tmp_path / "b/rank1.safetensors")
    found = warnings(numparity.reported("compare", "a", "b", status=0))
    assert "the same file" in found
    assert "rank1" in found
    assert "rank0" not in found


@pytest.mark.parametrize(("copy", "warns"), [(os.link, True), (shutil.copy, False)])
def test_one_recording_on_both_sides(numparity, tmp_path, copy, warns):
    shutil.copytree(ROOT / "tests/data/released/v1/run", tmp_path / "a")
    shutil.copytree(tmp_path / "a", tmp_path / "b", copy_function=copy)
    found = warnings(numparity.reported("compare", "a", "b", status=0))
    assert ("the same file" in found and "rank-3" in found) == warns


def test_a_temporary_file(numparity, tmp_path):
    for side in "ab":
        save_ranks(tmp_path / side, range(1))
    (tmp_path / "b/.tmpA1b2C3").touch()
    assert ".tmpA1b2C3" in warnings(numparity.reported("compare", "a", "b", status=0))


def test_a_file_that_is_open_for_writing(numparity, tmp_path):
    fcntl = pytest.importorskip("fcntl")
    save(tmp_path / "a", {"w": counting(3)})
    with save(tmp_path / "b", {"w": counting(3)}).open("rb") as probe:
        try:
            fcntl.fcntl(probe, fcntl.F_SETLEASE, fcntl.F_RDLCK)
        except OSError:
            pytest.skip("this file system grants no leases")
    with (tmp_path / "b").open("ab"):
        assert "open for writing" in warnings(numparity.reported("compare", "a", "b", status=0))


def test_dtypes_that_are_read_as_bytes(numparity, tmp_path):
    for name, dtype in (("a", "F6_E2M3"), ("b", "F6_E2M3"), ("c", "F6_E3M2")):
        header = json.dumps({"w": {"dtype": dtype, "shape": [4], "data_offsets": [0, 3]}}).encode()
        (tmp_path / name).write_bytes(struct.pack("<Q", len(header)) + header + b"abc")
    assert "as bytes" in warnings(numparity.reported("compare", "a", "b", status=0))
    assert "F6_E3M2" in numparity("compare", "a", "c", "--cast", status=1).stdout


@pytest.mark.parametrize(
    ("rule", "warns"),
    [
        ("{match: n, fixed: {atol: 2}}", True),
        ("{match: n, norm: {bound: 0.1}}", True),
        ("{match: n, bitwise: {}}", False),
        ("{match: n, fixed: {}}", False),
        ("fixed: {atol: 2}", False),
    ],
)
def test_a_tolerance_for_integers(numparity, tmp_path, rule, warns):
    np.savez(tmp_path / "a", n=411)
    np.savez(tmp_path / "b", n=412)
    outcome = numparity.reported("compare", "a.npz", "b.npz", "--rule", rule, status=1)
    assert ("does not apply to n" in warnings(outcome)) == warns


def test_a_tensor_that_overflowed_on_both_sides(numparity, tmp_path):
    for side in "ab":
        np.savez(tmp_path / side, w=np.ones(3), grad=np.array([np.inf, -np.inf]), best=np.inf)
    outcome = numparity.reported("compare", "a.npz", "b.npz", status=0)
    assert warnings(outcome) == "all infinite on both sides: grad"


def test_each_replica_of_the_baseline_is_judged_too(numparity, tmp_path):
    (tmp_path / "ranks").mkdir()
    for rank, factor in enumerate([1, 1.01]):
        np.savez(tmp_path / f"ranks/rank{rank}", w=np.float32(factor) * np.ones(3, "f4"))
    for bound, status in (0.1, 0), (0.001, 1):
        rule = f"{{norm: {{bound: {bound}}}, replicas: each}}"
        done = numparity("compare", "ranks", "ranks/rank0.npz", "--rule", rule, status=status)
    assert "the baseline's replicas differ" in done.stdout


def test_one_command_on_both_sides(numparity, tmp_path):
    save(tmp_path / "a", {"w": counting(3)})
    sides = "--baseline", "cp a {out}", "--candidate", "cp a {out}"
    assert "only that a rerun agrees" in warnings(numparity.reported("run", *sides, status=0))


def test_metadata_of_safetensors_that_differs(numparity, tmp_path):
    for step in "12":
        entry = {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}
        header = json.dumps({"__metadata__": {"step": step, "format": step}, "w": entry}).encode()
        (tmp_path / step).write_bytes(struct.pack("<Q", len(header)) + header + b"abcd")
    outcome = numparity.reported("compare", "1", "2", status=0)
    assert warnings(outcome).endswith(": __metadata__.step ('1' against '2')")
