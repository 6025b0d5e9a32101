"""What the second release added, and what users stored with it, works in this one."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from arrays import BITWISE
from harness import ROOT
from test_released import assert_holds, offered_flags, tensors_of
from transports import require_mpi

V2 = ROOT / "tests/data/released/v2"
FLAGS = dict(line.split(maxsplit=1) for line in (V2 / "flags.txt").read_text().splitlines())
GRID = np.arange(1, 1001, dtype="f4").reshape(4, 250)
SCORES = np.float32([[1, 2, 3], [6, 5, 4]])

# What differs from the stored files is what the rule of that name lets pass.
DESCRIBED = {
    "restart.dat": {
        "count": (np.int32(8), {"kind": "fixed", "atol": 1, "integers": True}),
        "turned": (np.arange(6, dtype="f4").reshape(2, 3), {"kind": "bitwise"}),
        "floor": (np.float64([1e-12, -1e-12]), {"kind": "norm", "floor": 1e-9}),
        "signs": (np.float64([[-1, -2], [3, 4]]), {"kind": "ulp", "up_to_sign": "rows"}),
    },
    "field.raw": {
        "masked": (np.float32([[1, 3], [np.nan, 4]]), {"kind": "fixed", "mask": "-9999, nan"}),
        "logits": (SCORES + 1, {"kind": "logits", "dtype": "bf16"}),
        "stated": (SCORES * np.float32(1.1), {"kind": "logits", "kl": 0.125}),
        "override": (np.float32([1.1, 2]), {"kind": "norm", "when": "facts.build: fast"}),
    },
}


@pytest.mark.parametrize("command", FLAGS)
def test_no_flag_is_gone(program, command):
    assert set(FLAGS[command].split()) <= offered_flags(program, command)


def test_the_program_finds_its_baselines_and_writes_what_it_wrote(program, numparity, tmp_path):
    for folder in ("golden", "machines"):
        shutil.copytree(V2 / folder, tmp_path / folder)
    tests = program("e2e_released_v2").reported(status=0).tests
    assert [test["status"] for test in tests.values()] == ["pass"] * 7
    for name in ("saved.safetensors", "saved.digests", "steps"):
        numparity("compare", V2 / name, name, *BITWISE, status=0)


def test_recorded_steps_open_whole(numparity, tmp_path):
    values = {}
    for step in (10, 20):
        values |= {f"step/{step}/{name}": step * GRID for name in ("w", "update")}
        values[f"step/{step}/loss"] = np.float32(step + 0.5)
    np.savez(tmp_path / "same.npz", **values)
    done = numparity.reported("compare", V2 / "steps", "same.npz", *BITWISE, status=0)
    assert list(tensors_of(done)) == list(values)

    values["step/20/w"] = values["step/20/w"].copy()
    values["step/20/w"][1, 2] += 64
    np.savez(tmp_path / "other.npz", **values)
    done = numparity.reported("compare", V2 / "steps", "other.npz", "--rule=norm: {bound: 1e-6}")
    assert done.status == 1
    assert tensors_of(done)["step/20/w"]["metrics"]["difference_norm"] == pytest.approx(64)


def test_saved_sets_keep_their_numbers_settings_and_masks(numparity, tmp_path):
    np.savez(tmp_path / "values.npz", w=GRID, lr=0.5)
    for name in ("saved.safetensors", "saved.digests"):
        done = numparity.reported("compare", V2 / name, "values.npz", *BITWISE, status=0)
        assert "by  setting  me" in numparity("inspect", V2 / name, status=0).stdout
    assert tensors_of(done)["w"]["metrics"]["masked"] == 1


def test_a_stored_table_keeps_its_empty_cells_and_its_steps(numparity, tmp_path):
    (tmp_path / "same").write_text("time,u,kind\n0,1.50,a\n1,,b\n")
    (tmp_path / "other").write_text("time,u,kind\n0,1.50,a\n1,2.50,b\n")
    for name in ("table.safetensors", "table.digests"):
        numparity("compare", V2 / name, "same", status=0)
        assert "Step 1 along row" in numparity("compare", V2 / name, "other", status=1).stdout


@pytest.mark.parametrize("name", DESCRIBED)
def test_a_policy_means_what_it_meant(numparity, tmp_path, name):
    np.savez(tmp_path / "b.npz", **{key: value for key, (value, _) in DESCRIBED[name].items()})
    flags = "--policy", V2 / "policy.yaml", "--fact=build=fast"
    judged = tensors_of(numparity.reported("compare", V2 / name, "b.npz", *flags, status=0))
    assert judged.keys() == DESCRIBED[name].keys()
    for key, (_, rule) in DESCRIBED[name].items():
        assert_holds(judged[key]["rule"], rule)


@pytest.mark.parametrize(("name", "status"), [("seeds", 0), ("estimates", 1), ("rules", 1)])
def test_results_read_back_whole(numparity, name, status):
    stored = V2 / f"{name}.json"
    done = numparity.reported("report", stored, "--html", "page.html", status=status)
    assert_holds(done.results, json.loads(stored.read_text()))


def test_the_fortran_names_are_there(tmp_path):
    modules = [ROOT / f"bindings/fortran/{name}.f90" for name in ("numparity", "numparity_mpi")]
    command = ["gfortran", "-fsyntax-only", *modules, V2 / "names.f90"]
    subprocess.run(command, cwd=tmp_path, check=True)


def test_what_only_headers_define_is_there(build):
    require_mpi(build)
    includes = [f"-I{folder}" for folder in ROOT.glob("*/include")]
    subprocess.run(
        ["mpicxx", "-std=c++17", "-fsyntax-only", *includes, V2 / "names.cpp"], check=True
    )
