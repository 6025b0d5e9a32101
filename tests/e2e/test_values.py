"""Python's numbers are compared, and settings that differ are named."""

import argparse
import collections
import json
import random
import re

import numpy as np
import pytest
from arrays import BITWISE, counting, opcodes_of, save, save_pickle, statuses

Metrics = collections.namedtuple("Metrics", "loss")
NEXT_F32 = float(np.nextafter(np.float32(2.31), np.float32(3)))


def write(path, values, protocol=2):
    path.parent.mkdir(exist_ok=True)
    save_pickle(path, opcodes_of({"w": counting(2)} | values, protocol))


@pytest.fixture
def compare(numparity, tmp_path):
    def run(a, b, *flags, status, protocol=2):
        write(tmp_path / "a.pt", a, protocol)
        write(tmp_path / "b.pt", b, protocol)
        return numparity.reported("compare", "a.pt", "b.pt", *flags, status=status)

    return run


def warnings(outcome):
    return "\n".join(outcome.results["tests"][0].get("warnings", []))


@pytest.mark.parametrize("protocol", [2, 4])
@pytest.mark.parametrize(
    ("a", "b", "status"),
    [
        (2.31, float("nan"), 1),
        (1e-4, 1e-2, 1),
        (20, 19, 1),
        (2**60, 2**60 + 1, 1),
        (True, False, 1),
        (1 + 2j, 1 + 3j, 1),
        (1e-8, 1e-8, 0),
        (20, 20.0, 0),
        (16000000, 16000001.0, 1),
        (float(np.float32(2.31)), NEXT_F32 + 2**-20, 0),
        (2.31, 2.31 + 2**-20, 1),
        (np.float32(2.31), NEXT_F32, 0),
        (np.float32(-0.7), np.float32(0.7), 1),
        (np.float64(0.1), 0.1, 0),
        (np.int32(200), 200, 0),
        (np.int64(200), np.int64(201), 1),
        (np.array(2.31, np.float32), 2.31, 0),
        (np.array(2.31, np.float32), 2.32, 1),
        (np.array(2.31, np.float32), None, 1),
        ((0.9, 0.999), [0.9, 0.99], 1),
        (Metrics(1.5), Metrics(2.5), 1),
        (collections.OrderedDict(a=1), collections.OrderedDict(a=2), 1),
        ([0] + [0.5] * 20, [0.0] + [0.5] * 20, 0),
        ([[1, 2, 3]] * 9, [[1, 2, 3]] * 8 + [[1, 2, 4]], 1),
    ],
)
def test_numbers_are_compared(compare, a, b, status, protocol):
    outcome = compare({"x": a}, {"x": b}, "--strict", status=status, protocol=protocol)
    assert statuses(outcome)["w"] == "pass"
    assert len(statuses(outcome)) > 1
    assert not warnings(outcome)


def test_a_long_list_is_one_tensor(compare):
    a, b = ({"rng": random.Random(seed).getstate()} for seed in (1, 2))
    assert statuses(compare(a, b, status=1)) == {"w": "pass", "rng.0": "pass", "rng.1": "fail"}


@pytest.mark.parametrize(("last", "status"), [(0.5, 0), (0.6, 1)])
def test_lists_of_two_lengths(compare, last, status):
    outcome = compare({"x": [0.5] * 19 + [last]}, {"x": [0.5] * 22}, status=status)
    assert "x from item 20 on (candidate)" in warnings(outcome)


def test_numbers_do_not_make_zeros_informative(compare):
    zeros = {"w": 0 * counting(2), "step": 1}
    assert "proves little" in warnings(compare(zeros, zeros, status=0))


def test_what_is_not_compared_is_named(compare):
    a = {"step": 1, "name": "x", "args": argparse.Namespace(tp=1, lr=0.1), "id": b"\1", "y": None}
    b = {"name": "y", "args": argparse.Namespace(tp=2, lr=0.1), "id": b"\2", "y": 3}
    outcome = compare(a, b, "--strict", status=0)
    assert statuses(outcome) == {"w": "pass"}
    for named in ("step (baseline)", "name ('x' against 'y')", "args.tp (1 against 2)", " id ("):
        assert named in warnings(outcome)
    assert "y (None against a number)" in warnings(outcome)
    assert "args.lr" not in warnings(outcome)


def test_flags_apply_to_numbers_and_settings(compare):
    a, b = {"time": 1.5, "host": "a", "step": 3}, {"time": 2.5, "host": "b", "steps": 3}
    flags = "--exclude", "time", "--exclude", "host", "--rename", "steps=step"
    outcome = compare(a, b, *flags, status=0)
    assert statuses(outcome) == {"w": "pass", "step": "pass"}
    assert not warnings(outcome)


def test_numbers_that_differ_between_ranks(numparity, tmp_path):
    write(tmp_path / "a.pt", {"loss": 1.0, "step": 2})
    for rank in range(2):
        write(tmp_path / f"b/rank{rank}.pt", {"loss": 5.0 + rank, "step": 2})
    outcome = numparity.reported("compare", "a.pt", "b", status=0)
    assert statuses(outcome) == {"w": "pass", "step": "pass"}
    assert "between the files of one side: loss" in warnings(outcome)


def test_numbers_in_a_file_beside_the_weights(numparity, tmp_path):
    for side, epoch in (("a", 3), ("b", 4)):
        save(tmp_path / side / "model.safetensors", {"w": counting(2)})
        save_pickle(tmp_path / side / "scheduler.pt", opcodes_of({"last_epoch": epoch}))
    outcome = numparity.reported("compare", "a", "b", status=1)
    assert statuses(outcome) == {"w": "pass", "scheduler.pt.last_epoch": "fail"}


def test_numbers_do_not_stand_in_for_empty_tensors(compare):
    empty = {"w": np.zeros((0, 2), np.float32), "step": 1}
    assert "every tensor is empty" in compare(empty, empty, status=2).output
    only = compare({"step": 1}, {"step": 1}, "--include", "step", status=0)
    assert "only numbers were compared" in warnings(only)


@pytest.mark.parametrize(("step", "status"), [(1, 0), (2, 1)])
def test_evidence_need_not_hold_numbers(compare, tmp_path, step, status):
    np.savez(tmp_path / "reference.npz", w=counting(2).astype(np.float64) + 1e-8)
    flags = "--rule", "calibrated: {}", "--reference", "reference.npz"
    outcome = compare({"lr": 0.5}, {"lr": 0.5 * step}, *flags, status=status)
    assert statuses(outcome)["w"] == "pass"
    assert "default tolerance: lr" in json.dumps(outcome.results)


def test_a_tensor_keeps_its_name(compare):
    both = {"a": {"b": 1}, "a.b": counting(2)}
    outcome = compare(both, both | {"a.b": -counting(2)}, *BITWISE, status=1)
    assert statuses(outcome)["a.b"] == "fail"


def test_values_that_repeat_without_end(compare):
    nest = [1.5]
    for _ in range(40):
        nest = [nest, "x", nest]
    outcome = compare({"nest": nest}, {"nest": nest}, "--include", "w", status=0)
    assert "only its first 100,000 numbers" in warnings(outcome)


def test_an_audit_passes_over_settings(numparity, tmp_path):
    write(tmp_path / "a.pt", {"name": "x", "loss": 2.5, "none": None, "last": counting(3)})
    page = numparity("audit", "a.pt", *BITWISE, status=0).stdout
    assert "2 tensors and 1 number\n" in page
    assert re.search(r"scaled by 1.1 +3 of 3", page)


def test_an_audit_judges_numbers_as_compare_does(numparity, tmp_path):
    write(tmp_path / "a.pt", {"eps": 1e-8, "lr": 0.1234567, "small": 2.0**-10})
    page = numparity("audit", "a.pt", "--strict", "--verbose", status=0).stdout
    assert "precision" not in page
    assert "small under" in page.partition("scaled by 1.001")[2]


def test_numbers_do_not_hinder_lining_up(numparity, compare, tmp_path):
    a, b = {"v": counting(3), "old": {"x": 1}}, {"model": {"v": counting(3)}, "new": {"x": 1}}
    flags = compare(a, b, status=1).stdout.split("line them up")[1].splitlines()[0]
    assert "model" in flags
    assert "new" not in flags
    np.save(tmp_path / "w.npy", counting(2))
    numparity("compare", "w.npy", "a.pt", "--exclude", "v", status=0)
