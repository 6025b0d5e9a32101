"""What docs/python.md says of both sides. It needs NUMPARITY_TORCH_PYTHON."""

import json
import os
import subprocess

import pytest

PYTHON = os.environ.get("NUMPARITY_TORCH_PYTHON")
pytestmark = pytest.mark.skipif(not PYTHON, reason="NUMPARITY_TORCH_PYTHON is not set")

SCRIPT = """
import json, sys, torch
from math import inf, nan
from torch import bfloat16, complex64, complex128, eye, float8_e4m3fn, float16, float32, float64
from torch import int32, ones, qint8, quantize_per_tensor, tensor

def t(*values, dtype=float32):
    return {"y": tensor(values, dtype=float64).to(dtype)}

outcomes = []
for i, (sides, options) in enumerate(json.loads(sys.argv[1])):
    baseline, candidate = eval(sides)
    torch.save(baseline, f"b{i}.pt")
    torch.save(candidate, f"c{i}.pt")
    try:
        torch.testing.assert_close(candidate, baseline, **options)
        outcomes.append("pass")
    except (AssertionError, ValueError) as error:
        outcomes.append("fail" if isinstance(error, AssertionError) else "refuse")
print(json.dumps(outcomes))
"""

LOOSE, LOOSE_FLAGS = {"rtol": 0, "atol": 2}, ["--atol", "2"]
HALF, HALF_FLAGS = {"rtol": 0.5, "atol": 0}, ["--rtol", "0.5"]
NAN_FLAGS = ["--rule", "{fixed: {}, equal_nan: true}"]


def pair(baseline, candidate, dtype):
    return f"t({baseline}, dtype={dtype}), t({candidate}, dtype={dtype})"


# Baseline and candidate; PyTorch's options and outcome; numparity's flags and exit status.
CASES = [
    ("t(4), t(2)", HALF, "pass", HALF_FLAGS, 0),
    ("t(2), t(4)", HALF, "fail", HALF_FLAGS, 1),
    ("t(1, 1), t(1)", {}, "fail", [], 1),
    ("t(1), {'z': ones(1)}", {}, "fail", [], 1),
    ("t(1), t(1.01, dtype=bfloat16)", {}, "fail", [], 1),
    ("t(1), t(1.01, dtype=bfloat16)", {"check_dtype": False}, "pass", ["--cast"], 0),
    ("t(1, nan), t(1, nan)", {}, "fail", [], 1),
    ("t(1, nan), t(1, nan)", {"equal_nan": True}, "pass", NAN_FLAGS, 0),
    ("t(1, nan), t(1, nan)", {"rtol": 0, "atol": 0}, "fail", ["--rule", "bitwise: {}"], 0),
    ("t(1, inf), t(1, inf)", {}, "pass", [], 0),
    ("t(1, inf), t(1, -inf)", {}, "fail", [], 1),
    ("t(1, 0.0), t(1, -0.0)", {"rtol": 0, "atol": 0}, "pass", ["--rtol", "0", "--atol", "0"], 0),
    ("t(1, 0.0), t(1, -0.0)", {"rtol": 0, "atol": 0}, "pass", ["--rule", "bitwise: {}"], 1),
    ("t(1e6), t(1e6 + 1)", {"atol": 0.5}, "refuse", ["--atol", "0.5"], 1),
    (pair(8, 9, "int32"), {}, "fail", [], 1),
    (pair(8, 9, "int32"), LOOSE, "pass", LOOSE_FLAGS, 1),
    (pair(8, 9, "float8_e4m3fn"), {}, "fail", [], 1),
    (pair(8, 9, "float8_e4m3fn"), LOOSE, "fail", LOOSE_FLAGS, 0),
    (pair(1, 1.125, "bfloat16"), {"rtol": 0.1249, "atol": 0}, "pass", ["--rtol", "0.1249"], 1),
    ("t(1e-6), t(0)", {}, "pass", [], 0),
    ("t(1e-6), t(0)", {}, "pass", ["--strict"], 1),
    ("{}, {}", {}, "pass", [], 2),
    ("t(1) | {'loss': 1.0}, t(1) | {'loss': 2.0}", {}, "fail", [], 1),
    ("t(1) | {'loss': 1.0}, t(1)", {}, "fail", [], 0),
    ("{'y': eye(2)}, {'y': eye(2).T}", {"check_stride": True}, "fail", [], 0),
    ("[{'y': eye(2).to_sparse()}] * 2", {}, "pass", [], 2),
    ("[{'y': quantize_per_tensor(ones(2), 0.5, 0, qint8)}] * 2", {}, "pass", [], 2),
]
for dtype, rtol, atol in [
    ("float64", 1e-7, 1e-7),
    ("complex128", 1e-7, 1e-7),
    ("float32", 1.3e-6, 1e-5),
    ("complex64", 1.3e-6, 1e-5),
    ("float16", 1e-3, 1e-5),
    ("bfloat16", 1.6e-2, 1e-5),
]:
    CASES += [
        (pair("0, 1024", f"{0.9 * atol}, {1024 * (1 + 0.9 * rtol)}", dtype), {}, "pass", [], 0),
        (pair("0, 1024", f"{1.1 * atol}, 1024", dtype), {}, "fail", [], 1),
        (pair("0, 1024", f"0, {1024 * (1 + 1.5 * rtol)}", dtype), {}, "fail", [], 1),
    ]


def test_both_sides_do_as_the_page_says(numparity, tmp_path):
    asked = json.dumps([case[:2] for case in CASES])
    outcomes = json.loads(subprocess.check_output([PYTHON, "-c", SCRIPT, asked], cwd=tmp_path))
    found = [
        (
            sides,
            options,
            outcomes[i],
            flags,
            numparity("compare", f"b{i}.pt", f"c{i}.pt", *flags).status,
        )
        for i, (sides, options, _, flags, _) in enumerate(CASES)
    ]
    assert found == CASES
