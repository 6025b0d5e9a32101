"""Evidence that `calibrated` refuses or sets aside."""

import math

import pytest
from noisy_model import (
    COLUMNS,
    EVIDENCE,
    NOISE,
    NOISE_RUNS,
    ROWS,
    compare_fixture,  # noqa: F401
    normals,
    run,
    scaled,
    write_fixture,  # noqa: F401
)


@pytest.mark.parametrize("flags", [[], ["--perturbed"]])
def test_a_copy_of_the_candidate_is_set_aside(compare, write, flags):
    faulty = scaled(run("honest"), 1.1)
    write("copy", faulty, "F64")
    copy = ["--noise", "copy.safetensors", *flags]
    write("baseline", run("baseline"), "F64")
    for k in range(3):
        write(f"noise{k}", run(f"noise{k}"), "F64")
    outcome = compare(faulty, *copy, *NOISE_RUNS, status=1, dtype="F64")
    assert "copy.safetensors has the candidate's values" in outcome.output
    assert "its own evidence" in compare(faulty, *copy, status=2, dtype="F64").output


@pytest.mark.parametrize("role", ["--noise", "--reference"])
def test_so_is_a_copy_of_one_number(compare, write, role):
    for name, value in {"baseline": 3, "copy": 3.1}.items():
        write(name, {"loss": [value]}, shape=())
    flags = role, "copy.safetensors", "--perturbed"
    assert "its own evidence" in compare({"loss": [3.1]}, *flags, status=2, shape=()).output


def with_element(value):
    tensors = run("noise1")
    tensors["t2"][COLUMNS + 9] = value
    return tensors


@pytest.mark.parametrize(
    ("name", "tensors", "options", "complaint"),
    [
        ("noise1", lambda: scaled(run("noise1"), 0), {}, "as much as zeros would"),
        ("reference", lambda: run("other inputs", 1), {}, "as much as zeros would"),
        ("noise1", lambda: with_element(math.nan), {}, "not a good run"),
        ("noise1", lambda: {"t0": run("noise1")["t0"]}, {}, "lacks this tensor"),
        ("noise1", lambda: run("noise1"), {"shape": (COLUMNS, ROWS)}, "has shape"),
        ("reference", lambda: run("reference", 0), {"dtype": "BF16"}, "or a wider one"),
    ],
)
def test_bad_evidence_is_refused(compare, write, name, tensors, options, complaint):
    write(name, tensors(), **options)
    outcome = compare(run("honest"), *EVIDENCE, status=2)
    message = outcome.results["tests"][0]["message"]
    assert complaint in message
    assert "matched no tensor" not in outcome.output
    assert f"{name}.safetensors" in message


@pytest.mark.parametrize(
    ("name", "faulty"),
    [
        ("noise1", lambda seed: run(seed) | {"t2": run(seed, 0.3)["t2"]}),
        ("noise1", lambda seed: run(seed, 6.5 * NOISE)),
        ("noise1", lambda seed: scaled(run(seed), 1.025)),
        ("reference", lambda seed: run(seed, 0.3)),
    ],
)
def test_an_outlier_excuses_nothing_and_costs_a_correct_run_nothing(compare, write, name, faulty):
    write(name, faulty(name))
    message = compare(faulty("candidate"), *EVIDENCE, status=2).results["tests"][0]["message"]
    assert f"{name}.safetensors, which is an outlier" in message
    compare(run("honest"), *EVIDENCE, status=0)


def test_a_pass_that_rests_on_a_perturbed_outlier_gets_a_warning(compare, write):
    """As when a ReLU flips in it and in the candidate, and in no other run."""
    write("noise1", run("flipped", 10 * NOISE))
    candidate = run("flipped", 9 * NOISE)
    assert "--perturbed" in compare(candidate, *EVIDENCE, status=2).output
    outcome = compare(candidate, *EVIDENCE, "--perturbed", status=0)
    assert "only thanks to the noise run noise1.safetensors" in outcome.output
    compare(candidate, *EVIDENCE, "--perturbed", "--strict", status=1)
    compare(run("honest"), *EVIDENCE, "--perturbed", "--strict", status=0)
    compare(run("wrong", 40 * NOISE), *EVIDENCE, "--perturbed", status=1)


def test_a_loud_reference_may_explain_a_little_more_than_the_noise_runs(compare, write):
    """As when bf16 weights lose the small updates that the reference keeps."""
    write("reference", run("reference", 0.15), "F64")
    compare(run("honest") | {"t2": run("honest", 6 * NOISE)["t2"]}, *EVIDENCE, status=0)
    compare(run("honest") | {"t2": run("wrong", 30 * NOISE)["t2"]}, *EVIDENCE, status=2)


def test_a_candidate_may_side_with_the_reference_against_the_baseline(compare, write):
    """As when a ReLU flips in the baseline and its noise runs, and in no other."""
    write("reference", run("unflipped", 0.3), "F64")
    outcome = compare(run("unflipped", 0.29), *EVIDENCE, status=0)
    assert "larger than rounding suggests" in outcome.output


@pytest.mark.parametrize(("apart", "status"), [(3, 0), (7, 2)])
def test_a_candidate_that_mostly_sides_with_the_reference_is_doubted(compare, write, apart, status):
    write("reference", run("unflipped", 0.3), "F64")
    candidate = run("unflipped", 0.29) | dict(list(run("apart", 0.3).items())[:apart])
    outcome = compare(candidate, *EVIDENCE, status=status)
    assert "only thanks to" in outcome.output
    compare(candidate, *EVIDENCE, "--strict", status=status or 1)


def flipped(tensors, size):
    values = tensors["t2"]
    quiet_places = range(COLUMNS, 4 * COLUMNS)
    place = min(quiet_places, key=lambda i: abs(abs(normals("t2")[i]) - size))
    values[place] = -values[place]
    return tensors


def row_moved(tensors):
    for place in range(2 * COLUMNS, 3 * COLUMNS):
        tensors["t2"][place] += 0.09
    return tensors


@pytest.mark.parametrize(
    "faulty",
    [
        lambda seed: flipped(run(seed), 0.09),
        lambda seed: row_moved(run(seed)),
        lambda seed: run(seed) | {"t2": run(seed, 5 * NOISE)["t2"]},
        lambda seed: run(seed) | {"t2": scaled(run(seed), 1.03)["t2"]},
        lambda seed: run(seed, 2 * NOISE),
        lambda seed: scaled(run(seed), 1.01),
    ],
    ids=["sign", "row", "noise", "scale", "shared noise", "shared scale"],
)
def test_a_small_bug_in_a_noise_run_does_not_excuse_the_candidates(compare, write, faulty):
    compare(faulty("candidate"), *EVIDENCE, status=1)
    write("vouched", faulty("vouched"))
    evidence = [*EVIDENCE, "--noise", "vouched.safetensors"]
    message = compare(faulty("candidate"), *evidence, status=2).results["tests"][0]["message"]
    assert "passes only thanks to the noise run vouched.safetensors" in message
    compare(run("honest"), *evidence, status=0)


def test_an_excused_tensor_does_not_hide_a_plain_failure(compare, write):
    write("vouched", flipped(run("vouched"), 0.09))
    candidate = flipped(run("candidate"), 0.09) | {"t5": scaled(run("candidate"), 2)["t5"]}
    done = compare(candidate, *EVIDENCE, "--noise", "vouched.safetensors", status=1)
    assert "t2: the candidate passes only thanks to the noise run" in done.output


def test_two_loud_runs_vouch_for_each_other(compare, write):
    for name in ("loud0", "loud1"):
        write(name, run(name, 5 * NOISE))
    loud = ["--noise", "loud0.safetensors", "--noise", "loud1.safetensors"]
    compare(run("honest", 5 * NOISE), *EVIDENCE, *loud[:2], status=2)
    compare(run("honest", 5 * NOISE), *EVIDENCE, *loud, status=0)


def test_a_bug_where_no_other_run_shows_noise_excuses_nothing(compare, write):
    quiet = {"t2": run("baseline")["t2"]}
    write("noise0", run("noise0") | quiet)
    write("noise1", flipped(run("noise1") | {"t2": list(quiet["t2"])}, 1))
    compare(run("honest") | quiet, *NOISE_RUNS[:4], status=0)
    compare(flipped(run("honest") | quiet, 1), *NOISE_RUNS[:4], status=2)


def test_a_run_with_the_baselines_values_is_no_evidence(compare, write):
    write("noise0", run("baseline"))
    assert "shows no noise" in compare(run("honest"), *EVIDENCE, status=0).output
    assert "found no noise" in compare(run("baseline"), *NOISE_RUNS[:2], status=2).output
