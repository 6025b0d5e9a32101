"""Replays the fuzz targets without libFuzzer, so that they and their seeds keep working."""

import sys

import pytest
from harness import ROOT

FUZZ = ROOT / "tests/fuzz"
sys.path.insert(0, str(FUZZ))

from seeds import write_seeds  # noqa: E402

TARGETS = ["safetensors", "npy", "pickle", "metadata", "digests", "policy", "layout", "results"]
TARGETS += ["table", "described", "trainers", "folders", "pairs", "netcdf", "hdf5", "views"]


@pytest.fixture(scope="module")
def seeds(build, tmp_path_factory):
    return write_seeds(build / "bin/numparity", tmp_path_factory.mktemp("seeds"))


@pytest.mark.parametrize("target", TARGETS)
def test_every_seed_is_accepted_and_a_cut_one_is_not(program, seeds, tmp_path, target):
    replay = program("selftest_replay")
    assert replay(target, *seeds[target], status=0).stdout == ""
    cut = tmp_path / "cut"
    cut.write_bytes(seeds[target][0].read_bytes()[:21] + b"{")
    assert replay(target, cut, status=0).stdout == f"{cut}\n"
