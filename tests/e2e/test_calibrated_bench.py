"""The benchmark of `calibrated` counts what it is given, right and wrong."""

import contextlib
import io
import random
import runpy
import subprocess
import sys

from harness import ROOT
from tensors import save


def test_it_counts_false_alarms_and_misses(build, tmp_path):
    folder = tmp_path / "seed1029/bf16"
    folder.mkdir(parents=True)
    generator = random.Random(1)
    exact = [generator.gauss(0, 1) for _ in range(500)]
    noises = {"baseline": 0.01, "reference": 0, "perturbed_0": 0.01}
    noises |= {"good_quiet": 0.01, "good_loud": 0.5, "bug_loud": 0.5, "bug_quiet": 0.001}
    for name, noise in noises.items():
        values = [x + generator.gauss(0, noise) for x in exact]
        save(folder / f"{name}.safetensors", {"y": values}, "BF16")
    command = [
        sys.executable,
        "-B",
        ROOT / "tests/bench/calibrated.py",
        build,
        "corpus",
        folder.parent,
    ]
    lines = subprocess.check_output(command, text=True).splitlines()
    assert "bf16, held out" in lines[0]
    assert lines[2].split() == ["calibrated", "1", "/", "1"]
    assert "false alarm: good_loud in bf16, seed 1029" in lines
    assert lines[-3] == "missed bug_quiet in bf16: 1 times"
    assert lines[-2].endswith("the best of all 12 catches 0")


def test_a_miss_that_a_threshold_could_catch_is_shown_so():
    separation = runpy.run_path(str(ROOT / "tests/bench/separation.py"))

    def run(size):
        return {"y": {"difference_norm": size, "max_abs": 1, "rel_norm": size, "scale": 1}}

    misses = separation["Misses"]()
    for size in [0.5] * 199 + [9]:
        misses.add_correct("bf16", run(size), [run(1)])
    for seed, size in enumerate([0.4, 0.8, 1.5]):
        misses.add_miss(("bug", "bf16", seed), run(size), [run(1)])
    misses.add_in_f32("bug", 2, run(0.25))
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        misses.show()
    _, by_correct_runs, by_evidence_too, effect = printed.getvalue().splitlines()
    assert "the run catches 2," in by_correct_runs
    assert "the run catches 1," in by_evidence_too
    assert "at most 0.25 x" in effect
