"""What users wrote and stored with a release works in this one. The files never change."""

import json
import re
import shutil

import numpy as np
import pytest
from arrays import BITWISE, counting, save
from harness import ROOT

V1 = ROOT / "tests/data/released/v1"
FLAGS = dict(line.split(maxsplit=1) for line in (V1 / "flags.txt").read_text().splitlines())
RULES = {
    "fixed": {"kind": "fixed", "atol": 1e-5, "rtol": 0.01, "outliers": 0.25},
    "ulp": {"kind": "ulp", "max": 3},
    "norm": {"kind": "norm", "bound": 0.125},
    "depth": {"kind": "norm", "bound": 4 * 2**3 * 2**-7},
    "reduction": {"kind": "reduction", "terms": 8, "accumulator": "f32", "magnitude": 2},
    "calibrated": {"kind": "calibrated", "false_alarms": 0.01, "margin": 2},
    "ignore": {"kind": "ignore", "reason": "it holds a clock"},
    "override": {"kind": "norm", "bound": 0.25, "expires": "2999-01-01"},
} | {name: {"kind": "bitwise"} for name in ("joined", "turned", "padded", "flat")}
HARDWARE = """arch=x86_64 cpu=EPYC isa=avx2 blas=Zen compiler=gcc threads=2 ranks=32 dp=2 tp=2 pp=2
    cp=2 ep=2 gpu=A6000 sm=86 driver=560.1 cuda=12.4 nccl=2.28 tf32=on accelerator=none"""


def assert_holds(now, stored, where="results"):
    """Later releases may add keys, but lose and change nothing."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert key in now, f"{where} lost {key}"
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(stored, list):
        assert len(now) == len(stored), where
        for index, value in enumerate(stored):
            assert_holds(now[index], value, f"{where}[{index}]")
    else:
        assert now == stored, where


def tensors_of(outcome):
    (test,) = outcome.tests.values()
    return {tensor["name"]: tensor for tensor in test["tensors"]}


def offered_flags(program, command):
    name, words = ("e2e_released", []) if command == "suite" else ("numparity", [command])
    text = program(name)(*words, "--help", status=0).stdout
    return set(re.findall(r"(?:^  |, )(--?[a-z-]+)", text, re.M))


@pytest.mark.parametrize("command", FLAGS)
def test_no_flag_is_gone(program, command):
    assert set(FLAGS[command].split()) <= offered_flags(program, command)


def test_the_suite_passes_against_its_stored_baseline(program, tmp_path):
    shutil.copytree(V1 / "golden", tmp_path / "golden")
    tests = program("e2e_released").reported(status=2).tests
    stored = json.loads((V1 / "suite.json").read_text())["tests"]
    assert_holds(tests, {test["name"]: {"status": test["status"]} for test in stored})
    assert len(tests["released/golden"]["tensors"]) == 3


def test_results_read_back_whole(numparity):
    stored = json.loads((V1 / "suite.json").read_text())
    done = numparity.reported("report", V1 / "suite.json", "--html", "page.html", status=2)
    assert_holds(done.results, stored)


def test_parts_of_results_join(numparity):
    parts = [V1 / "part1.json", V1 / "part2.json"]
    joined = tensors_of(numparity.reported("report", *parts, status=1))
    stored = [
        each for part in parts for each in json.loads(part.read_text())["tests"][0]["tensors"]
    ]
    assert len(joined) == len(stored) == 7
    for tensor in stored:
        tensor.pop("position", None)
        assert_holds(joined[tensor["name"]], tensor)


def test_a_recorded_run_opens_whole(numparity, tmp_path):
    grid = counting(5, 6) - 1
    values = {
        "split": grid,
        "placed": grid,
        "by_sample": np.arange(5),
        "total": np.float64(12),
        "complex": np.array([1 + 2j, 3 + 4j], np.complex64),
        "halves": np.array([0x3F80, 0xC000], np.uint16).view("V2"),
        "empty": counting(0),
    }
    np.savez(tmp_path / "values.npz", **values)
    done = numparity.reported(
        "compare", "values.npz", V1 / "run", *BITWISE, "--dtype=bf16", status=0
    )
    assert tensors_of(done).keys() == values.keys()

    done = numparity.reported(
        "compare", V1 / "run", V1 / "run", "--include=total", "--rule=reduction: {}", status=0
    )
    assert tensors_of(done)["total"]["rule"]["terms"] == 4
    listing = numparity("inspect", V1 / "run", status=0).stdout
    assert re.findall(r"^  (\w+) +\w+ +\[", listing, re.M) == list(values)
    for fact in ("layout: dp=2,tp=2,order=tree,factor=1", "seed: 0", "ranks: 4", "4 replicas"):
        assert fact in listing


def test_a_policy_means_what_it_meant(numparity, tmp_path):
    x = np.random.default_rng(1).normal(size=(8, 6)).astype(np.float32)
    same = dict.fromkeys(RULES, x)
    save(tmp_path / "baseline", same)
    save(tmp_path / "noise", dict.fromkeys(RULES, np.nextafter(x, 2 * x)))
    moved = {"joined": x[:4], "turned": x.T, "padded": np.vstack([x, x]), "flat": x.ravel()}
    first = {f"module.{name}": value for name, value in (same | moved).items()}
    save(tmp_path / "candidate/rank0.safetensors", first | {"left_out": x})
    save(tmp_path / "candidate/rank1.safetensors", {"module.joined": x[4:]})

    flags = [f"--hardware={fact}" for fact in HARDWARE.split()] + ["--noise", "noise"]
    done = numparity.reported(
        "compare", "baseline", "candidate", "--policy", V1 / "policy.yaml", *flags, status=0
    )
    assert_holds({name: each["rule"] for name, each in tensors_of(done).items()}, RULES)
    assert "2020-01-01" in done.output
