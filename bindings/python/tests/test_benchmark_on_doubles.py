"""The benchmark of the CUDA kernels against PyTorch's runs through, on the test doubles."""

import os
import subprocess
import sys
from pathlib import Path

from numparity._library import PATH


def test_every_row_agrees_with_pytorch():
    script = Path(__file__).parents[3] / "tests/bench/cuda/against_torch.py"
    doubles = {
        "NUMPARITY_DEVICE_DOUBLE": str(PATH.parent / "selftest/libdevice_double.so"),
        "NUMPARITY_CUBLAS_LIBRARY": str(PATH.parent / "selftest/cublas/libcublas.so.13"),
    }
    command = [sys.executable, script, "--device", "cpu", "--shrink", "2048"]
    done = subprocess.run(command, env=os.environ | doubles, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = {tuple(line.split()[:3]) for line in done.stdout.splitlines()[2:]}
    assert len(rows) == 2 * 2 * 8, done.stdout  # dtypes, kinds of values, operations
