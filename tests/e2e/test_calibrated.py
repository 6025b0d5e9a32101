"""The limits of `calibrated`, on files."""

import math
import random

import numpy as np
import pytest
from noisy_model import (
    COLUMNS,
    EVIDENCE,
    NOISE,
    NOISE_RUNS,
    REFERENCE,
    ROWS,
    compare_fixture,  # noqa: F401
    failures,
    normals,
    run,
    scaled,
    tensors_of,
    write_fixture,  # noqa: F401
)


@pytest.mark.parametrize("evidence", [EVIDENCE, REFERENCE, NOISE_RUNS, NOISE_RUNS[:2]])
def test_either_kind_of_evidence_chooses_the_rule(compare, evidence):
    for tensor in tensors_of(compare(run("honest"), *evidence, status=0)):
        assert tensor["rule"]["kind"] == "calibrated"
        assert tensor["headroom"] > 1
        assert not tensor["weak"]
        assert tensor["details"]["noise"] == pytest.approx(NOISE * math.sqrt(2), rel=0.25)
    candidate = run("honest") | {"t3": run("loud", 8 * NOISE)["t3"]}
    assert failures(compare(candidate, *evidence, status=1)) == {"t3": "noise_ratio"}


@pytest.mark.parametrize(
    ("criterion", "places", "size", "where"),
    [
        ("element_noise", [COLUMNS + 5], 0.4, "[1, 5]"),
        ("row_noise", range(2 * COLUMNS, 3 * COLUMNS), 0.09, "[2, 0]"),
        ("column_noise", range(7, ROWS * COLUMNS, COLUMNS), 0.38, "[0, 7]"),
    ],
)
def test_a_fault_in_a_quiet_place_is_found(compare, criterion, places, size, where):
    candidate = run("honest")
    for place in places:
        candidate["t4"][place] += size
    outcome = compare(candidate, *EVIDENCE, status=1)
    assert failures(outcome) == {"t4": criterion}
    assert where in tensors_of(outcome)[4]["message"]


def test_more_evidence_never_lowers_a_limit(compare):
    def scales(evidence):
        outcome = compare(run("baseline"), *evidence, status=0)
        return [tensor["detectable_scale"] for tensor in tensors_of(outcome)]

    steps = [scales(EVIDENCE[:words]) for words in (2, 4, 6, 8)]
    assert steps[0] != steps[-1]
    assert all(list(limits) == sorted(limits) for limits in zip(*steps, strict=True))


@pytest.mark.parametrize("side", [-0.99, 0, 0.5])
def test_a_candidate_that_is_nearer_to_the_reference_passes(compare, write, side):
    """The baseline has an error that its perturbed runs share, and a wild element too."""
    exact, baseline = run("reference", 0), run("baseline", 5 * NOISE)
    baseline["t0"][COLUMNS] += 3
    write("baseline", baseline)
    for k in range(3):
        write(f"noise{k}", scaled(baseline, 1 + 1e-6 * (k + 1)))
    nearer = {
        name: [x + side * (b - x) for x, b in zip(values, baseline[name], strict=True)]
        for name, values in exact.items()
    }
    compare(nearer, *EVIDENCE, status=0)


def weaknesses(outcome):
    return {t["name"]: t.get("weakness") for t in tensors_of(outcome) if t["weak"]}


def test_a_candidate_that_is_nearer_as_a_whole_passes(compare):
    """Its errors lie in other places than the baseline's, and along the baseline."""
    nearer = scaled(run("reference", 0), 1.009)
    assert not weaknesses(compare(nearer, *EVIDENCE, status=0))
    compare(scaled(run("reference", 0), 1.013), *EVIDENCE, status=1)
    nearer = run("reference", 0)
    nearer["t0"][COLUMNS : 2 * COLUMNS] = [x + 0.12 for x in nearer["t0"][COLUMNS : 2 * COLUMNS]]
    assert not weaknesses(compare(nearer, *EVIDENCE, status=0))
    assert failures(compare(nearer, *NOISE_RUNS, status=1)) == {"t0": "row_noise"}


def test_nearness_that_hides_a_wrong_element_makes_a_weak_pass(compare):
    nearer = run("reference", 0)
    nearer["t0"][COLUMNS] += 0.8
    assert "worst element" in weaknesses(compare(nearer, *EVIDENCE, status=0))["t0"]
    nearer["t0"][COLUMNS] += 0.8
    assert list(failures(compare(nearer, *EVIDENCE, status=1))) == ["t0"]


@pytest.mark.parametrize("shape", [(ROWS, COLUMNS), (ROWS * COLUMNS,), ()])
def test_more_evidence_never_makes_a_verdict_worse(numparity, write, shape):
    """In f32, where a pass may rest on what a long sum can lose."""
    count = math.prod(shape)

    def noisy(seed, eps):
        values = run(seed, eps * 2**-23)["t0"] if shape else [1 + eps * 2**-23]
        return {"y": values[:count]}

    write("baseline", noisy("baseline", 0), shape=shape)
    for name in ("reference", "noise0", "noise1", "noise2"):
        write(name, noisy(name, 1), shape=shape)
    seen = set()
    for eps in (2, 4, 35, 400):
        write("candidate", noisy("candidate", eps), shape=shape)
        verdicts = []
        for evidence in (NOISE_RUNS[:2], NOISE_RUNS, EVIDENCE):
            files = ["baseline.safetensors", "candidate.safetensors"]
            (tensor,) = tensors_of(numparity.reported("compare", *files, *evidence, status=None))
            verdicts.append("weak" if tensor["weak"] else tensor["status"])
        assert verdicts == sorted(verdicts, key=["fail", "weak", "pass"].index)
        seen |= set(verdicts)
    assert seen == {"pass", "weak", "fail"}


def test_jumps_in_the_evidence_excuse_a_few_loud_rows_but_not_all(numparity, tmp_path):
    random = np.random.default_rng(1)
    exact = random.standard_normal((96, 384))

    def write(name, jumps=0, loud_rows=0, loudness=1):
        noise = random.standard_normal(exact.shape)
        noise[:loud_rows] *= loudness
        noise.flat[random.choice(noise.size, jumps)] = 30
        np.save(tmp_path / name, exact + 1e-4 * noise)

    np.save(tmp_path / "baseline", exact)
    write("calm")
    write("jumping", jumps=20)
    write("head", loud_rows=8, loudness=16)
    write("row", loud_rows=1, loudness=30)
    write("all", loud_rows=96, loudness=4)
    for candidate in ("head.npy", "row.npy"):
        numparity("compare", "baseline.npy", candidate, "--noise", "jumping.npy", status=0)
        numparity("compare", "baseline.npy", candidate, "--noise", "calm.npy", status=1)
    numparity("compare", "baseline.npy", "all.npy", "--noise", "jumping.npy", status=1)


@pytest.mark.parametrize(("largest", "status"), [(1, 1), (1000, 0)])
def test_noise_lies_along_a_baseline_that_one_value_carries(numparity, tmp_path, largest, status):
    """As in Adam's second moments."""
    random = np.random.default_rng(1)
    exact = random.random((96, 384))
    exact[18, 230] = largest
    noise = exact * random.standard_normal(exact.shape)
    noise[18, 230] = 0
    noise *= np.linalg.norm(exact) / np.linalg.norm(noise)
    np.save(tmp_path / "baseline", exact)
    np.save(tmp_path / "noise", exact + 1e-3 * noise)
    for times, expected in [(2.3, status), (3, 1)]:
        np.save(tmp_path / "candidate", exact * (1 + 1e-3 * times))
        outcome = numparity.reported(
            "compare", "baseline.npy", "candidate.npy", "--noise", "noise.npy", status=expected
        )
        assert set(failures(outcome).values()) <= {"scale_error"}
        assert tensors_of(outcome)[0]["weak"] == (expected == 0)


def test_a_first_step_of_adam_may_flip_in_any_place(numparity, tmp_path):
    random = np.random.default_rng(1)
    weights, gradients = random.standard_normal((2, 128, 256), np.float32)
    gradients[:, :8] *= 1e3  # so that no run of the evidence flips a sign there

    def write(name, noise=0.1, change=0):
        moved = gradients + noise * random.standard_normal(weights.shape)
        np.save(tmp_path / name, (weights - 1e-3 * np.sign(moved) + change).astype("f4"))

    write("baseline", 0)
    for k in range(3):
        write(f"noise{k}", 0.1 + 0.01 * k)
    one = np.zeros(weights.shape)
    one[5, 3] = 1
    write("flipped", change=2e-3 * one * np.sign(gradients))
    write("corrupt", change=2e-2 * one)
    evidence = [f"--noise=noise{k}.npy" for k in range(3)]
    numparity("compare", "baseline.npy", "flipped.npy", *evidence, status=0)
    numparity("compare", "baseline.npy", "corrupt.npy", *evidence, status=1)


def test_a_column_of_weights_may_flip_whatever_their_own_outliers(numparity, tmp_path):
    random = np.random.default_rng(1)
    weights = random.standard_normal((128, 256), np.float32)
    weights[0, 0] = 30

    def write(name, share):
        flips = random.random(weights.shape) < share
        np.save(tmp_path / name, (weights + 1e-3 * flips).astype("f4"))

    write("baseline", 0)
    write("noise", 0.015)
    write("column", np.where(np.arange(256) == 9, 1, 0.015))
    flags = ["--noise", "noise.npy", "--compute", "bf16"]
    assert weaknesses(numparity.reported("compare", "baseline.npy", "column.npy", *flags, status=0))


@pytest.mark.parametrize("values", [500, 2000])
def test_a_vector_of_noise_may_grow_by_the_square_of_the_factor(numparity, tmp_path, values):
    """As Adam's second moment of a gradient that is zero in theory does."""
    random = np.random.default_rng(1)
    for name, size in {"baseline": 1, "noise": 1, "honest": 100, "wrong": 1000}.items():
        squares = size * 1e-9 * random.standard_normal(values) ** 2
        np.savez(tmp_path / name, squares=squares, rest=1 + 1e-3 * random.standard_normal(values))
    flags = ["baseline.npz", "--noise", "noise.npz", "--compute", "bf16"]
    honest = numparity.reported("compare", *flags, "honest.npz", status=0)
    assert list(weaknesses(honest)) == ["squares"]
    assert list(failures(numparity.reported("compare", *flags, "wrong.npz", status=1))) == [
        "squares"
    ]


def test_a_spike_in_a_vector_of_noise_gets_no_more_room_than_the_square(numparity, tmp_path):
    random = np.random.default_rng(1)
    for name in ("baseline", "noise", "spike"):
        noise = random.standard_normal(500)
        noise[7] += (name == "spike") * 1000 * math.sqrt(500)
        np.savez(tmp_path / name, noise=noise, rest=1 + 1e-3 * random.standard_normal(500))
    flags = ["baseline.npz", "spike.npz", "--noise", "noise.npz"]
    assert list(failures(numparity.reported("compare", *flags, status=1))) == ["noise"]


@pytest.mark.parametrize("kind", ["no noise", "only noise"])
def test_nan_fails_whatever_the_other_tensors_show(compare, write, kind):
    def with_rest(name):
        return {"t0": run(name)["t0"], "t1": normals(name if kind == "only noise" else "same")}

    for name in ("baseline", "noise0"):
        write(name, with_rest(name))
    candidate = with_rest("honest") | {"t0": [math.nan] * (ROWS * COLUMNS)}
    outcome = compare(candidate, *NOISE_RUNS[:2], status=1)
    assert failures(outcome) == {"t0": "non_finite"}
    assert "shows no noise" not in outcome.output


def test_a_narrow_candidate_needs_evidence_or_compute_as_narrow(compare, write):
    write("baseline", run("baseline", 1e-6))
    given = run("port", 1e-6), *REFERENCE, "--cast"
    compare(*given, status=0, dtype="BF16")
    assert "bf16 against f32" in compare(*given, status=1, dtype="BF16", compute=None).output


def test_a_narrow_port_is_judged_by_noise_runs_in_its_own_dtype(compare, write):
    write("baseline", run("baseline", 0))
    for k in range(3):
        write(f"noise{k}", run(f"noise{k}"), "BF16")
    compare(run("port"), *NOISE_RUNS, "--cast", status=0, dtype="BF16")
    compare(scaled(run("port"), 1.05), *NOISE_RUNS, "--cast", status=1, dtype="BF16")


def test_limits_follow_the_measured_noise_and_not_the_compute_dtype(compare, write):
    for name in ("baseline", "noise0", "noise1", "noise2"):
        write(name, run(name, 1e-5))
    compare(run("honest", 1e-5), *NOISE_RUNS, status=0)
    compare(run("untrained", 1e-4), *NOISE_RUNS, status=1)


@pytest.mark.parametrize("runs", [1, 2, 3])
def test_one_number_follows_its_noise_however_few_the_runs(compare, write, runs):
    for name, value in {"baseline": 0, "noise0": 1, "noise1": -1, "noise2": 0}.items():
        write(name, {"loss": [3 + value * 1e-4]}, shape=())
    compare({"loss": [3.0015]}, *NOISE_RUNS[: 2 * runs], status=0, shape=())
    (loss,) = tensors_of(compare({"loss": [3.0025]}, *NOISE_RUNS[: 2 * runs], status=1, shape=()))
    assert ("needs three runs" in loss["message"]) == (runs < 3)


def test_one_element_of_a_short_vector_may_jump_but_not_all_of_it(compare, write):
    shape = (ROWS * COLUMNS,)
    for name in ("baseline", "noise0", "noise1", "noise2"):
        write(name, run(name), shape=shape)
    for jump, status in [(12, 0), (40, 1)]:
        candidate = run("honest")
        candidate["t0"][9] += jump
        compare(candidate, *NOISE_RUNS, status=status, shape=shape)
    compare(run("honest") | {"t0": run("x", 10 * NOISE)["t0"]}, *NOISE_RUNS, status=1, shape=shape)


def test_chance_has_more_room_among_many_elements(numparity, tmp_path):
    random = np.random.default_rng(1)
    exact = random.standard_normal((2048, 2048), np.float32)
    for name in ("baseline", "noise", "honest"):
        np.save(tmp_path / name, exact + NOISE * random.standard_normal(exact.shape, np.float32))
    numparity("compare", "baseline.npy", "honest.npy", "--noise", "noise.npy", status=0)


def test_the_detectable_scale_is_detected(compare):
    baseline = run("baseline")
    scale = tensors_of(compare(baseline, *EVIDENCE, status=0))[0]["detectable_scale"]
    assert scale < 0.03
    off = baseline | {"t0": scaled(baseline, 1 + 1.01 * scale)["t0"]}
    assert failures(compare(off, *EVIDENCE, status=1)) == {"t0": "scale_error"}
    compare(baseline | {"t0": scaled(baseline, 1 + 0.9 * scale)["t0"]}, *EVIDENCE, status=0)


def test_what_most_tensors_share_is_found_below_the_limit_for_one(compare):
    for criterion, faulty in [
        ("shared_scale", scaled(run("baseline"), 1.01)),
        ("shared_noise", run("loud", 1.9 * NOISE)),
    ]:
        compare(run("honest") | {"t0": faulty["t0"]}, *EVIDENCE, status=0)
        assert set(failures(compare(faulty, *EVIDENCE, status=1)).values()) == {criterion}


def test_limits_follow_the_rate_and_the_margin(compare):
    def limit(arguments):
        rule = ["--rule", f"calibrated: {{{arguments}}}"]
        outcome = compare(run("loud", 1), *EVIDENCE, *rule, status=1)
        return tensors_of(outcome)[0]["limit"]

    assert limit("false_alarms: 5%") < limit("") < limit("false_alarms: 1e-9")
    assert limit("margin: 2") == pytest.approx(2 * limit(""))


def test_noise_that_would_hide_zeros_makes_a_weak_pass(compare, write):
    def noisy(seed):
        return run(seed, 0.15) | {"t0": run(seed, 100)["t0"]}

    write("baseline", noisy("baseline"))
    write("noise0", noisy("noise0"))
    outcome = compare(noisy("honest"), *NOISE_RUNS[:2], status=0)
    assert [tensor["name"] for tensor in tensors_of(outcome) if tensor["weak"]] == ["t0"]
    assert "larger than rounding suggests" in outcome.output
    compare(noisy("honest"), *NOISE_RUNS[:2], "--strict", status=1)


@pytest.mark.parametrize("factor", [2.0**-900, 2.0**900])
def test_any_magnitude_gives_the_same_verdict(compare, write, factor):
    for name in ("baseline", "noise0"):
        write(name, scaled(run(name), factor), "F64")
    compare(scaled(run("honest"), factor), *NOISE_RUNS[:2], status=0, dtype="F64")
    compare(scaled(run("loud", 0.1), factor), *NOISE_RUNS[:2], status=1, dtype="F64")


def test_huge_and_infinite_values(compare, write):
    def masked(name, noise=NOISE):
        return {"t0": [-math.inf, *run(name, noise)["t0"][1:]]}

    for name in ("baseline", "noise0"):
        write(name, masked(name), "F64")
    compare(masked("honest"), *NOISE_RUNS[:2], status=0, dtype="F64")
    compare(masked("huge", 1e300), *NOISE_RUNS[:2], status=1, dtype="F64")


def test_zeros_without_noise_must_stay_zero(compare, write):
    zeros = [0.0] * (ROWS * COLUMNS)
    for name in ("baseline", "noise0"):
        write(name, run(name) | {"t1": zeros})
    compare(run("honest") | {"t1": zeros}, *NOISE_RUNS[:2], status=0)
    outcome = compare(run("honest") | {"t1": [1e-30, *zeros[1:]]}, *NOISE_RUNS[:2], status=1)
    assert list(failures(outcome)) == ["t1"]


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--rule", "calibrated: {}"], "no noise to measure"),
        (["--compute", "bf16"], "does nothing alone"),
        (["--perturbed"], "--perturbed does nothing alone"),
        ([*REFERENCE, "--compute", "i32"], "floating-point"),
        ([*REFERENCE, "--atol", "1"], "would do nothing"),
        ([*REFERENCE, "--shard", "1/2"], "drop --shard"),
        ([*REFERENCE, "--rule", "calibrated: {margin: 0}"], "cannot be 0"),
        ([*REFERENCE, "--rule", "calibrated: {false_alarms: 50%}"], "to 10%"),
        (["--noise", "absent.safetensors"], "absent.safetensors"),
        (["--noise", "candidate.safetensors"], "its own evidence"),
        (NOISE_RUNS * 6, "at most 16"),
    ],
)
def test_mistakes_get_no_verdict(compare, flags, complaint):
    assert complaint in compare(run("honest"), *flags, status=2, compute=None).output


def test_a_policy_that_names_the_rule_says_where_it_applies(compare, tmp_path):
    (tmp_path / "policy.yaml").write_text("- calibrated: {}\n- {match: t0, bitwise: {}}\n")
    outcome = compare(run("honest"), *EVIDENCE, "--policy", "policy.yaml", status=1)
    assert list(failures(outcome)) == ["t0"]
    outcome = compare(run("honest"), *EVIDENCE, "--rule", "{match: t1, bitwise: {}}", status=1)
    assert list(failures(outcome)) == ["t1"]


@pytest.mark.usefixtures("compare")
def test_audit_takes_the_evidence(numparity, tmp_path):
    (tmp_path / "loose.yaml").write_text("norm: {bound: 0.5}")
    (tmp_path / "tight.yaml").write_text("bitwise: {}")
    audit = ["audit", "baseline.safetensors", *EVIDENCE, "--compute", "bf16", "--older"]
    numparity(*audit, "loose.yaml", status=0)
    numparity(*audit, "tight.yaml", status=1)


@pytest.mark.parametrize("shape", [(20001,), (3, 6667), (59, 339)])
def test_one_element_of_a_tensor_longer_than_a_block(numparity, write, shape):
    def long(seed):
        generator = random.Random(seed)
        return [math.sin(i) + generator.gauss(0, NOISE) for i in range(20001)]

    for name in ("baseline", "noise0", "noise1", "noise2", "honest"):
        write(name, {"y": long(name)}, shape=shape)
    write("faulty", {"y": [*long("honest")[:-1], math.sin(20000) + 0.5]}, shape=shape)
    compare = ["compare", *NOISE_RUNS, "--compute", "bf16", "baseline.safetensors"]
    numparity(*compare, "honest.safetensors", status=0)
    outcome = numparity.reported(*compare, "faulty.safetensors", status=1)
    assert str([size - 1 for size in shape]) in tensors_of(outcome)[0]["message"]
