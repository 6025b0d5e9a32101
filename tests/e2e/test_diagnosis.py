"""The report names the cause, in suites and for real gradients."""

import random

import numpy as np
import pytest
from harness import GRADIENTS, Program
from tensors import save


@pytest.fixture(scope="module")
def outcome(build, tmp_path_factory):
    suite = Program(build / "bin/e2e_diagnosis", tmp_path_factory.mktemp("diagnosis"))
    return suite.reported(status=1)


@pytest.mark.parametrize(
    ("case", "kind", "first", "words"),
    [
        ("sum/dp=8/bug=sum", "scale", "w.grad", "8.000 ×"),
        ("gradient/dp=2,bug=unreduced", "unreduced", "w.grad", "add up to the baseline"),
        ("gradient/dp=2,tp=2,bug=unreduced", "unreduced", "w.grad", "add up to the baseline"),
        ("gradient/dp=4,bug=local_mean", "unreduced", "w.grad", "their mean is the baseline"),
        ("gradient/tp=4,bug=twice", "shard-scale", "w.grad", "512-767 (shard 2 of 4, rank 2)"),
        ("gradient/dp=2,bug=own_order", "nondeterministic", "w.grad", "replicas differ"),
        ("labels/cp=2", "shard-edge", "labels", "last elements"),
        ("loss/bug=means", "unexplained", "loss", "First to diverge is loss"),
        ("dropout/bug=new_mask", "nondeterministic", "dropped", "First to diverge is dropped"),
        ("product/bug=tf32", "precision", "y", "About 10 bits"),
    ],
)
def test_each_bug_is_named(outcome, case, kind, first, words):
    diagnosis = outcome.tests[f"bugs/{case}"]["diagnosis"]
    assert (diagnosis["kind"], diagnosis["first_to_diverge"]) == (kind, first)
    assert words in diagnosis["text"]


def test_a_factor_is_tied_to_the_ranks_and_the_layouts(outcome):
    diagnosis = outcome.tests["bugs/sum/dp=8/bug=sum"]["diagnosis"]
    assert diagnosis["equals"] == "the number of ranks (dp = 8)"
    assert diagnosis["layouts"] == "only with dp"
    assert "bugs/sum with bug=sum fails only with dp." in outcome.stdout


def test_the_picture_marks_recorded_shards(outcome):
    x, gradient = outcome.tests["bugs/gradient/tp=4,bug=twice"]["tensors"]
    assert "picture" not in x
    assert gradient["picture"]["column_edges"] == [256, 512, 768]


def compare(numparity, precision, name, *flags):
    files = (GRADIENTS / precision / f"{stem}.safetensors" for stem in ("baseline", name))
    (test,) = numparity.reported("compare", *files, *flags, status=1).tests.values()
    return test


@pytest.mark.parametrize("precision", ["bf16", "fp32"])
def test_real_gradients_are_told_from_rounding(numparity, precision):
    bug = compare(numparity, precision, "bug_sum_not_mean")["diagnosis"]
    assert (bug["kind"], bug["factor"]) == ("scale", pytest.approx(2, rel=1e-3))
    assert "first" not in bug["text"].lower()

    honest = compare(numparity, precision, "good_dp2", "--rule", "bitwise: {}")
    kinds = [t["diagnosis"]["kind"] for t in honest["tensors"] if t["status"] == "fail"]
    assert {*kinds, honest["diagnosis"]["kind"]} <= {"rounding", "unexplained"}
    assert kinds.count("rounding") > 0.85 * len(kinds)


def test_joined_parts_get_the_cause_of_the_whole(numparity, tmp_path):
    whole = compare(numparity, "fp32", "bug_sum_not_mean")["diagnosis"]
    for k in (1, 2):
        compare(numparity, "fp32", "bug_sum_not_mean", "--shard", f"{k}/2")
        (tmp_path / "results.json").rename(tmp_path / f"{k}.json")
    (joined,) = numparity.reported("report", "1.json", "2.json", status=1).tests.values()
    assert joined["diagnosis"] == whole


@pytest.mark.parametrize(
    ("exact", "errors"),
    [([1] * 2000, [1e-7, -1e-7]), (range(1, 2001), [1e-7, -1e-7]), ([10000] * 2000, [-1.4e-4])],
)
def test_round_values_are_not_lost_precision(numparity, tmp_path, exact, errors):
    rounded = [value * (1 + errors[i % len(errors)]) for i, value in enumerate(exact)]
    pair = [
        save(tmp_path / "b.safetensors", {"y": list(exact)}),
        save(tmp_path / "c.safetensors", {"y": rounded}),
    ]
    for sides in [pair, pair[::-1]]:
        (case,) = numparity.reported("compare", *sides, "--rule=bitwise", status=1).tests.values()
        assert case["diagnosis"]["kind"] in ["rounding", "unexplained"]


def test_cancellation_is_not_a_narrower_format(numparity, tmp_path):
    """A difference of two f32 values near 100 is a multiple of 2^-17."""
    gauss = random.Random(1).gauss
    exact = [gauss(0, 1.5) for _ in range(4000)]
    pair = [
        save(tmp_path / "b.safetensors", {"y": exact}),
        save(tmp_path / "c.safetensors", {"y": [round(y * 2**17) / 2**17 for y in exact]}),
    ]
    (case,) = numparity.reported("compare", *pair, "--rule=bitwise", status=1).tests.values()
    assert case["diagnosis"]["kind"] == "rounding"


@pytest.mark.parametrize(("factor", "kind"), [(1.0005, "unexplained"), (2, "scale")])
def test_a_slight_factor_among_noisy_tensors_is_no_cause(numparity, tmp_path, factor, kind):
    """Clipping by the norm passes their noise on as a factor."""
    random = np.random.default_rng(1)
    baseline = {f"t{i}": random.standard_normal((512, 16), np.float32) for i in range(20)}
    candidate = {
        name: values * (1 + 0.03 * random.standard_normal(values.shape, np.float32))
        for name, values in baseline.items()
    }
    candidate["t19"] = baseline["t19"] * np.float32(factor)
    np.savez(tmp_path / "baseline", **baseline)
    np.savez(tmp_path / "candidate", **candidate)
    outcome = numparity.reported("compare", "baseline.npz", "candidate.npz", status=1)
    (tensor,) = (t for t in outcome.results["tests"][0]["tensors"] if t["name"] == "t19")
    assert tensor["diagnosis"]["kind"] == kind
    assert "× the baseline" in tensor["diagnosis"]["text"]


@pytest.mark.parametrize(("bit", "kind"), [(15, "unexplained"), (21, "outlier")])
def test_one_step_of_a_bf16_term_is_no_flipped_bit(numparity, tmp_path, bit, kind):
    """Under autocast, one rounding of a layer's update may go the other way."""
    baseline = np.random.default_rng(1).standard_normal((2, 4000), np.float32)
    baseline[0, 25] = 0.6826172
    candidate = baseline * np.float32([[1], [1 + 2e-7]])
    candidate.view(np.uint32)[0, 25] ^= 1 << bit
    for name, (first, later) in {"baseline": baseline, "candidate": candidate}.items():
        np.savez(tmp_path / name, first=first, later=later)
    outcome = numparity.reported("compare", "baseline.npz", "candidate.npz", "--rule=bitwise")
    assert outcome.results["tests"][0]["diagnosis"]["kind"] == kind


@pytest.mark.parametrize(("size", "kind"), [(2**-30, "unexplained"), (1, "precision")])
def test_what_is_left_of_a_cancelled_sum_is_no_narrow_format(numparity, tmp_path, size, kind):
    """As the gradient of a key's bias is."""
    values = np.random.default_rng(1).standard_normal((3, 4000), np.float32)
    short = ((values[0].view(np.uint32) + (1 << 20)) >> 21 << 21).view(np.float32)
    for name, bias in {"baseline": short, "candidate": values[0]}.items():
        np.savez(tmp_path / name, bias=bias * np.float32(size), a=values[1], b=values[2])
    outcome = numparity.reported("compare", "baseline.npz", "candidate.npz", "--rule=bitwise")
    assert outcome.results["tests"][0]["diagnosis"]["kind"] == kind


def test_ordered_names_the_first_to_diverge_and_not_the_largest(numparity, tmp_path):
    gauss = random.Random(1).gauss
    errors = {"embed": 0, "attention": 0.01, "mlp": 0.1}
    exact = {name: [gauss(0, 1) for _ in range(500)] for name in errors}
    wrong = {name: [x + gauss(0, errors[name]) for x in exact[name]] for name in errors}
    pair = [save(tmp_path / "b.safetensors", exact), save(tmp_path / "c.safetensors", wrong)]
    (case,) = numparity.reported("compare", *pair, status=1).tests.values()
    assert case["diagnosis"]["tensor"] == "mlp"
    (case,) = numparity.reported("compare", *pair, "--ordered", status=1).tests.values()
    assert case["diagnosis"]["first_to_diverge"] == "attention"


def diagnosis_of(numparity, tmp_path, baseline, candidate):
    np.save(tmp_path / "b.npy", baseline)
    np.save(tmp_path / "c.npy", candidate)
    (case,) = numparity.reported("compare", "b.npy", "c.npy", status=1).tests.values()
    return case["diagnosis"]


@pytest.mark.parametrize(("rows", "length", "agreeing"), [(4, 24, 23), (8, 32, 16), (2, 12, 11)])
def test_the_ends_of_rows_are_no_edges_of_shards(numparity, tmp_path, rows, length, agreeing):
    """Two runs generate the same tokens up to some position."""
    ours, theirs = np.random.default_rng(0).integers(0, 50_000, (2, rows, length))
    candidate = np.where(np.arange(length) < agreeing, ours, theirs)
    assert diagnosis_of(numparity, tmp_path, ours, candidate)["kind"] == "unexplained"


def diffused(field, steps, tiles=(1, 1), rate=0.2, source=0):
    """The heat equation. Each tile keeps the halo that it started with."""
    first = np.pad(field, 1)
    for _ in range(steps):
        padded = np.pad(field, 1)
        field = field + source
        for axis, count in enumerate(tiles):
            for way in (-1, 1):
                now, stale = (np.roll(each, way, axis)[1:-1, 1:-1] for each in (padded, first))
                tile = np.indices(field.shape)[axis] * count // field.shape[axis]
                neighbour = np.where(tile == np.roll(tile, way, axis), now, stale)
                field += rate * (neighbour - padded[1:-1, 1:-1])
    return field


def hill(rows, columns):
    return np.outer(*(np.sin(np.pi * np.arange(1, n + 1) / (n + 1)) for n in (rows, columns)))


@pytest.mark.parametrize(
    ("tiles", "words"),
    [
        ((4, 1), "between 4 even parts of the rows, and"),
        ((1, 3), "between 3 even parts of the columns, and"),
        ((4, 3), "4 even parts of the rows and 3 even parts of the columns"),
    ],
)
def test_a_stale_halo_is_found_after_its_error_has_spread(numparity, tmp_path, tiles, words):
    runs = (diffused(hill(64, 60), 100, each) for each in [(1, 1), tiles])
    diagnosis = diagnosis_of(numparity, tmp_path, *runs)
    assert diagnosis["kind"] == "shard-edge"
    assert words in diagnosis["text"]


@pytest.mark.parametrize("strength", [0, 1])
def test_a_wrong_rate_that_shows_most_in_the_middle_is_no_halo(numparity, tmp_path, strength):
    """Its peak is smooth, or lies on a source."""
    source = np.zeros((128, 16))
    source[63:65] = strength
    runs = (diffused(hill(128, 16) ** 9, 100, rate=rate, source=source) for rate in (0.2, 0.15))
    assert diagnosis_of(numparity, tmp_path, *runs)["kind"] == "unexplained"


def test_a_factor_that_changes_from_row_to_row_suggests_no_shards(numparity, tmp_path):
    field = hill(64, 64)
    factors = np.linspace(1.1, 2, 64)[:, None]
    assert diagnosis_of(numparity, tmp_path, field, factors * field)["kind"] == "unexplained"
