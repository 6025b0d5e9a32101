"""One tensor of more than 2^32 elements, in sparse files."""

import json
import os
import struct
import subprocess

import pytest
from harness import Outcome
from tensors import encode

ROWS, COLUMNS = 65539, 65537
FAR = 2**32 + 70_000

# An index that wrapped would read the element at FAR - 2^32, which is the same on both sides.
BASELINE = {FAR - 2**32: 5.0, 2**31 + 7: 2.0, FAR: 3.0, ROWS * COLUMNS - 1: 1.0}


def save_sparse(path, values):
    size = 2 * ROWS * COLUMNS
    tensor = {"dtype": "BF16", "shape": [ROWS, COLUMNS], "data_offsets": [0, size]}
    header = json.dumps({"w": tensor}).encode()
    with path.open("wb") as file:
        start = file.write(struct.pack("<Q", len(header)) + header)
        file.truncate(start + size)
        for index, value in values.items():
            file.seek(start + 2 * index)
            file.write(encode([value], "BF16"))
    return path


def run_with_peak_memory(command, folder):
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as child:
        said = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    return Outcome(child.returncode, said, "", folder), usage.ru_maxrss * 1024


@pytest.mark.skipif("NUMPARITY_LARGE_TESTS" not in os.environ, reason="takes minutes")
def test_a_difference_beyond_2_to_the_32_is_found_in_bounded_memory(build, tmp_path):
    baseline = save_sparse(tmp_path / "baseline.safetensors", BASELINE)
    candidate = save_sparse(tmp_path / "candidate.safetensors", BASELINE | {FAR: 5.0})
    reports = ["--json", "results.json", "--junit", "junit.xml", "--html", "report.html"]
    outcome, peak = run_with_peak_memory(
        [build / "bin/numparity", "compare", baseline, candidate, *reports], tmp_path
    )
    baseline.unlink()
    candidate.unlink()
    assert outcome.status == 1
    assert peak < 512 << 20

    (test,) = outcome.tests.values()
    (tensor,) = test["tensors"]
    metrics, place = tensor["metrics"], list(divmod(FAR, COLUMNS))
    assert (metrics["elements"], metrics["mismatched"]) == (ROWS * COLUMNS, 1)
    assert metrics["first_mismatch"] == FAR
    worst = {"index": FAR, "coordinates": place, "baseline": 3, "candidate": 5}
    assert metrics["max_abs_at"] == worst
    assert metrics["baseline_norm"] == pytest.approx(39**0.5)
    assert (tensor["diagnosis"]["kind"], tensor["diagnosis"]["index"]) == ("outlier", FAR)
    for report in (
        outcome.stdout,
        outcome.junit.find(".//failure").text,
        (tmp_path / "report.html").read_text(),
    ):
        assert f"1 of {ROWS * COLUMNS:,} elements" in report
        assert str(place) in report
