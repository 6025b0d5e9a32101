"""`numparity tune` on several seeds and machines: limits that hold, in few overrides."""

import math
import platform
import re
import statistics
import subprocess
import sys

import pytest
import yaml
from harness import ROOT
from stored_results import case, store, tensor

RULE = {"kind": "norm", "bound": 1e-7, "source": "policy.yaml:2"}
SIZES = {"baseline_norm": 5.6, "baseline_max": 2}
TF32_FAULT = 0.42 * 2**-11


def spread(median, deviation, count=10):
    """Values whose logarithms have exactly that deviation."""
    steps = [statistics.NormalDist().inv_cdf((i + 0.5) / count) for i in range(count)]
    return [median * math.exp(deviation * step / statistics.stdev(steps)) for step in steps]


def runs(gpu, layout="dp=2", rule=RULE, **tensors):
    found = []
    for seed, values in enumerate(zip(*tensors.values(), strict=True)):
        results = [tensor(*pair, "rounding", rule) for pair in zip(tensors, values, strict=True)]
        for result in results:
            result["metrics"] |= SIZES
        found.append(case(layout, results, hardware={"gpu": gpu}, seed=seed))
        found[-1].pop("diagnosis", None)
    return found


@pytest.fixture
def tune(numparity, tmp_path):
    """Gives what it printed, and the overrides."""

    def run(tests, bound=RULE["bound"]):
        (tmp_path / "policy.yaml").write_text(f"rules:\n- norm: {{bound: {bound}}}\n")
        store(tmp_path / "r.json", tests[0], other_runs=tests[1:])
        flags = "--policy=policy.yaml", "--reason=r", "--write"
        said = numparity("tune", "r.json", *flags, status=0).stdout
        return said, yaml.safe_load((tmp_path / "policy.yaml").read_text()).get("overrides", [])

    return run


def bound_of(override):
    return float(override["norm"]["bound"])


def one_in(said):
    return int(re.search(r"Expect up to about 1 in (\d+) runs", said)[1])


def test_the_limit_is_a_prediction_bound(tune):
    values = spread(1.2e-7, 0.3)
    assert min(values) < RULE["bound"]
    said, (override,) = tune(runs("A", y=values))
    total_excess = sum(math.log(value / values[2]) for value in values[3:])
    chance = 8 / 11 * (1 + math.log(bound_of(override) / values[2]) / total_excess) ** -7
    assert 1 / 2300 < chance <= 1 / 2000
    assert one_in(said) == 2000
    assert "thin" not in said
    assert "also covers" not in said


def test_it_stops_short_of_a_fault_and_says_what_that_costs(tune):
    said, (override,) = tune(runs("A", y=spread(1e-6, 1)))
    assert TF32_FAULT / 2 <= bound_of(override) < TF32_FAULT * 0.6
    assert "would hide none" in said
    assert "times the worst run" in tune(runs("A", y=spread(3e-8, 1)))[0]
    assert 20 <= one_in(said) <= 50
    assert "--seeds 20" in said


def test_few_seeds_get_a_small_margin_and_a_request_for_more(tune):
    values = spread(1e-6, 1, count=3)
    said, (override,) = tune(runs("A", y=values) * 4)
    assert bound_of(override) < 3.1 * max(values)
    assert one_in(said) < 10
    assert "differs on 3 seeds. Run with --seeds 10" in said
    said = tune(runs("A", y=[1e-6]))[0]
    assert "Expect" not in said
    assert "--seeds 10" in said


def test_only_a_case_that_takes_seeds_is_asked_for_them(tune):
    (test,) = runs("A", y=[1e-6])
    said, overrides = tune([test | {"baseline": "golden/default.safetensors"}])
    assert overrides and "seed" not in said
    del test["seed"]
    said, overrides = tune([test | {"compares_files": True, "baseline": "a.npy"}])
    assert overrides and "seed" not in said and "If its inputs vary" in said


def test_a_near_miss_is_covered_only_on_a_machine_that_fails(tune):
    near, far = spread(5e-8, 0.35), spread(1e-10, 0.35)
    assert max(near) < RULE["bound"]
    tests = runs("A", y=spread(1e-5, 0.1)) + runs("A", "tp=2", z=near, w=far)
    said, overrides = tune(tests)
    assert [(each["when"]["gpu"], each["match"]) for each in overrides] == [("A", "y"), ("A", "z")]
    assert one_in(said) >= 800
    said, overrides = tune(tests + runs("B", "tp=2", z=near))
    assert {each["when"]["gpu"] for each in overrides} == {"A"}
    assert one_in(said) < 30
    assert "most often at z" in said


def test_machines_that_fail_alike_share_an_override_that_covers_nothing_else(tune):
    noisy, quiet = spread(1e-6, 0.1), [0] * 10
    tests = runs("A", y=noisy, z=noisy) + runs("B", y=spread(3e-6, 0.1), z=quiet)
    tests += runs("C", y=quiet, z=quiet) + runs("D", y=noisy, z=quiet)
    tests += runs("E", y=spread(2e-5, 0.1), z=quiet)
    found = [(each["when"]["gpu"], each["match"]) for each in tune(tests)[1]]
    assert found == [("E", "y"), (["B", "D"], "y"), ("A", ["y", "z"])]


def test_machines_whose_runs_are_alike_share_an_override_though_their_predictions_differ(tune):
    narrow, wide = runs("A", y=spread(2e-7, 0.15)), runs("B", y=spread(2e-7, 0.4))
    (alone,), (shared,) = tune(narrow)[1], tune(narrow + wide)[1]
    assert bound_of(shared) > 10 * bound_of(alone)


def test_sharing_an_override_hides_no_further_fault(tune):
    tests = runs("A", y=spread(TF32_FAULT / 2, 0.01)) + runs("B", y=spread(TF32_FAULT, 0.01))
    assert len(tune(tests)[1]) == 2


def test_tightening_leaves_room_for_fresh_seeds(tune):
    rule = RULE | {"bound": 1e-5}
    assert "could tighten" in tune(runs("A", rule=rule, y=spread(1e-8, 0.1)), 1e-5)[0]
    assert "could tighten" not in tune(runs("A", rule=rule, y=spread(1e-8, 1)), 1e-5)[0]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs OpenBLAS's x86 kernels")
def test_a_slice_of_the_benchmark(build):
    assert (build / "bin/tuning").exists(), "the tuning example needs libfftw3-dev"
    flags = "--first-seed=0", "--fresh=3", "--cores", "Prescott", "Core2"
    command = [sys.executable, "-B", ROOT / "tests/bench/tuning.py", build, *flags]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"[1-6] overrides; 0 of 6 fresh runs red; (\d{3}) of \1 faults", done.stdout)
