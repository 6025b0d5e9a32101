"""Masks, fill values and other huge elements do not hide the rest of a tensor."""

import numpy as np
import pytest

F32_MIN = float(np.finfo("f4").min)
FILLS = [F32_MIN, F32_MIN * 0.7, -1e9, -1e4, -9999, -999, 9.96921e36, 1e20, 32767]
NORM = ["--rule", "norm: {bound: 0.02}"]
CAUSAL = np.triu(np.ones((64, 64), bool), 1)


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def compare(numparity, tmp_path):
    def run(baseline, candidate, *flags, status, dtype="f4", **evidence):
        for name, values in {"b": baseline, "c": candidate}.items():
            np.savez(tmp_path / f"{name}.npz", x=np.asarray(values, dtype))
        for name, values in evidence.items():
            np.savez(tmp_path / f"{name}.npz", x=values)
            flags += (f"--{name}", f"{name}.npz")
        outcome = numparity.reported("compare", "b.npz", "c.npz", *flags, status=status)
        (outcome.test,) = outcome.results["tests"]
        (outcome.tensor,) = outcome.test["tensors"]
        return outcome

    return run


def rounded(values, random):
    return values * (1 + 1e-7 * random.standard_normal(values.shape))


@pytest.mark.parametrize("fill", FILLS)
def test_a_fill_value_hides_nothing(compare, random, fill):
    scores, other = 5 * random.standard_normal((2, 4, 64, 64))
    baseline, wrong, right = (
        np.where(CAUSAL, fill, s) for s in (scores, other, rounded(scores, random))
    )
    assert compare(baseline, wrong, *NORM, status=1).tensor["measured"] > 1
    outcome = compare(baseline, right, *NORM, "--strict", status=0)
    assert 1e-8 < outcome.tensor["measured"] < 1e-6
    assert "8,064 of 16,384" in outcome.stdout


@pytest.mark.parametrize("fill", [-1e4, -1e9])
def test_a_mask_that_was_added_hides_nothing(compare, random, fill):
    scores, other = 20 * random.standard_normal((2, 4, 64, 64))
    baseline = scores + CAUSAL * fill
    compare(baseline, other + CAUSAL * fill, *NORM, status=1)
    compare(baseline, scores * (1 + 1e-4) + CAUSAL * fill, *NORM, "--strict", status=0)
    # The large elements are still judged.
    compare(baseline, scores + CAUSAL * fill * 1.1, *NORM, status=1)


@pytest.mark.parametrize("size", [40, 3000, 300_000])
@pytest.mark.parametrize(
    "huge", [[1e6], [3.7e8], [2.2e4, -6.1e4], [1e9, -3e12, 7e30], [1e20, 1e20, -9999, -9999]]
)
def test_a_few_equal_huge_elements_hide_nothing(compare, random, size, huge):
    baseline = random.standard_normal(size)
    candidate = 1.1 * baseline
    places = random.choice(size, len(huge), replace=False)
    baseline[places] = candidate[places] = huge
    assert compare(baseline, candidate, *NORM, status=1).tensor["measured"] == pytest.approx(
        0.1, 0.01
    )


def test_the_few_elements_that_hold_data_are_judged(compare):
    baseline = np.full(500_000, 1e20)
    baseline[1234:1244] = np.arange(1, 11)
    compare(baseline, np.where(baseline < 11, 2 * baseline, baseline), *NORM, status=1)


def test_a_fill_value_just_above_the_data(compare, random):
    rain = random.exponential(5, 100_000)
    rain[:4] = [300, 700, 1500, 3000]
    land = random.random(rain.size) < 0.3
    compare(np.where(land, -9999, rain), np.where(land, -9999, 1.5 * rain), *NORM, status=1)


def test_large_elements_too_exact_to_explain_the_rest(compare, random):
    baseline = 1e-3 * random.standard_normal(5000)
    candidate = 1.05 * baseline
    baseline[:50] = candidate[:50] = 1 + random.random(50)
    compare(baseline, candidate, *NORM, status=1)


@pytest.mark.parametrize("rule", ["outliers", "calibrated", "reduction"])
def test_under_the_other_rules(compare, random, rule):
    data, other = random.standard_normal((2, 100, 100))
    masked = random.random(data.shape) < 0.95
    exact, wrong, right = (np.where(masked, -1e9, s) for s in (data, other, rounded(data, random)))
    flags, evidence = {
        "outliers": (["--rule", "fixed: {atol: 1e-4, outliers: 10%}"], {}),
        "calibrated": ([], {"reference": exact}),
        "reduction": (["--rule", "reduction: {terms: 8}"], {}),
    }[rule]
    compare(exact, wrong, *flags, status=1, **evidence)
    compare(exact, right, *flags, status=0, **evidence)


def test_one_missing_fill_among_many_fails(compare, random):
    baseline = np.where(np.arange(200_000) % 2, -1e9, random.standard_normal(200_000))
    candidate = rounded(baseline, random) * (baseline > -1e8) + baseline * (baseline < -1e8)
    candidate[777] = 0.5
    assert "[777]" in compare(baseline, candidate, *NORM, status=1).stdout


def test_rounding_noise_beside_large_values_still_passes(compare, random):
    """What is zero in theory is unrelated between two correct runs."""
    q = np.linalg.qr(random.standard_normal((64, 64)))[0].astype("f4")
    identities = q.T @ q, q[::-1].T.copy() @ q[::-1].copy()
    compare(*identities, "--rule", "norm: {bound: 1e-5}", "--strict", status=0)
    spectra = 1e-4 * random.standard_normal((2, 4096))
    spectra[:, [5, -5]] = 2048
    outcome = compare(*spectra, "--rule", "norm: {bound: 1e-5}", status=0)
    assert outcome.tensor["weak"] and "large elements alone" in outcome.stdout


@pytest.mark.parametrize("scale", [1, 1e5, 1e30])
def test_ordinary_tensors_are_judged_whole(compare, random, scale):
    for values in (random.standard_t(2, 50_000), np.maximum(random.standard_normal(50_000), 0)):
        outcome = compare(scale * values, scale * rounded(values, random), *NORM, status=0)
        assert "masked" not in outcome.tensor["metrics"] and not outcome.test["notes"]


@pytest.mark.parametrize(
    "flag, fill, dtype",
    [("-1", -1, "f4"), ("nan", np.nan, "f4"), ("-inf", -np.inf, "f2"), ("min", F32_MIN, "f4"),
     ("min", -32768, "i2"), ("0.1", 0.1, "f4"), ("9.96921e36", np.float32(9.96921e36), "f8"),
     ("1e20", 1e20, "c8")],
)  # fmt: skip
def test_a_stated_mask(compare, flag, fill, dtype):
    data = np.arange(2.0, 14).reshape(3, 4)
    data[1] = fill
    outcome = compare(data, data, "--mask", flag, "--strict", status=0, dtype=dtype)
    assert outcome.tensor["metrics"]["masked"] == 4 and not outcome.test["warnings"]
    assert "x (4 of 12)" in outcome.stdout
    moved = data.copy()
    moved[2, 1] = fill
    for sides in ((data, moved), (moved, data)):
        loose = ["--mask", flag, "--rule", "fixed: {atol: 1e300, outliers: 50%}"]
        assert "[2, 1]" in compare(*sides, *loose, status=1, dtype=dtype).stdout


def test_masks_compare_by_position(compare):
    rule = "{bitwise: {}, mask: [-9999, 1e20]}"
    compare([1, -9999, 3], [1, 1e20, 3], "--rule", rule, status=0)
    compare([1, -9999, 3], [1, 1e20, 3.0001], "--rule", rule, status=1)


def test_a_mask_that_covers_all_or_nothing_is_no_plain_pass(compare):
    assert "9.97e+36" in compare([1, 2], [1, 2], "--mask", "9.97e36", status=0).test["warnings"][0]
    assert compare([7, 7], [7, 7], "--mask", "7", status=0).tensor["weak"]
    compare([7, 7], [7, 7], "--mask", "7", "--strict", status=1)


def test_a_bad_mask_names_what_it_takes(numparity):
    assert "such as -1e9" in numparity("compare", "a", "b", "--mask", "1,5", status=2).stderr


def test_tune_refuses_masks_that_differ(compare, numparity, tmp_path):
    (tmp_path / "policy.yaml").write_text("rules: [{norm: {bound: 1e-3}, mask: -1}]\n")
    compare([1, -1, 3], [1, 2, 3], "--policy", "policy.yaml", "--hardware", "gpu=A", status=1)
    tune = ["tune", "results.json", "--policy", "policy.yaml", "--reason", "new", "--force"]
    assert "no limit covers" in numparity(*tune).output


def test_a_failure_in_steps_shows_both_values(compare):
    outcome = compare([1, 100000], [1, 100000.02], "--rule", "ulp: {max: 1}", status=1)
    assert "baseline 100000, candidate 100000.02" in outcome.tensor["message"]


@pytest.mark.parametrize("fill", [-1e3, -1e4])
@pytest.mark.parametrize("places", [np.s_[0, 1], np.s_[:, -1], np.s_[:, 100:]])
def test_an_added_mask_hides_nothing_however_small_or_rare(compare, random, fill, places):
    scores, mask = 3 * random.standard_normal((300, 300)), np.zeros((300, 300))
    mask[places] = fill
    tight = ["--rule", "norm: {bound: 0.09}"]
    compare(scores + mask, 1.1 * scores + mask, *tight, status=1)
    compare(scores + mask, rounded(scores, random) + mask, *tight, "--strict", status=0)


@pytest.mark.parametrize("power", [1, 2])
def test_peaks_that_round_alike_are_no_fill_values(compare, random, power):
    spectra = np.abs(1e-4 * random.standard_normal((2, 16385)))
    spectra[:, 5] = 16384
    outcome = compare(*spectra**power, "--rule", "norm: {bound: 1e-5}", status=0)
    assert outcome.tensor["weak"]


def test_what_may_be_a_peak_gets_no_plain_pass_unless_the_rest_agrees(compare, random):
    baseline = random.standard_normal(5000)
    wrong, right = 1.1 * baseline, rounded(baseline, random)
    baseline, wrong, right = (1e-3 * values for values in (baseline, wrong, right))
    baseline[7] = wrong[7] = right[7] = 3.7e5
    assert compare(baseline, wrong, *NORM, status=0).tensor["weak"]
    compare(baseline, right, *NORM, "--strict", status=0)
    # Rounding of this one would have left far more than the rest holds.
    baseline[7] = wrong[7] = 3.7e14
    compare(baseline, wrong, *NORM, status=1)


def test_masks_that_add_up_hide_nothing(compare, random):
    scores, other = random.standard_normal((2, 64, 64))
    mask = -1e4 * CAUSAL - 1e4 * (np.arange(64) >= 50)
    compare(scores + mask, other + mask, *NORM, status=1)
    compare(scores + mask, rounded(scores, random) + mask, *NORM, "--strict", status=0)


@pytest.mark.parametrize("fill, level", [(-999, 290), (-9999, 1000), (99999, 50000)])
def test_a_fill_of_nines_is_found_near_the_data(compare, random, fill, level):
    field = level * (1 + 0.03 * random.standard_normal((64, 64)))
    compare(*(np.where(CAUSAL, fill, x) for x in (field, 1.03 * field)), *NORM, status=1)


def test_a_reference_may_be_masked_by_the_least_of_its_own_dtype(compare, random):
    scores = random.standard_normal((64, 64))
    baseline = np.where(CAUSAL, F32_MIN, scores)
    compare(baseline, baseline, reference=np.where(CAUSAL, np.finfo("f8").min, scores), status=0)


@pytest.mark.parametrize("dtype", ["f4", "f2"])
@pytest.mark.parametrize("share", [0.05, 0.7, 0.995])
@pytest.mark.parametrize(
    "fill, size", [(-99.99, 0.01), (-99, 5), (-1, 1e-4), (255, 1), (0.5, 1e-3)]
)
def test_a_constant_of_any_size_hides_nothing(compare, random, fill, size, share, dtype):
    data = size * random.standard_normal(10_000)
    absent = random.random(data.size) < share
    baseline, wrong, right = (np.where(absent, fill, data * f) for f in (1, 1.03, 1.002))
    compare(baseline, wrong, *NORM, status=1, dtype=dtype)
    compare(baseline, right, *NORM, "--strict", status=0, dtype=dtype)


def test_an_added_mask_of_one_hundred_hides_nothing(compare, random):
    scores = 3 * random.standard_normal((4, 64, 64))
    compare(scores - 100 * CAUSAL, 1.1 * scores - 100 * CAUSAL, *NORM, status=1)
    compare(scores - 100 * CAUSAL, 1.001 * scores - 100 * CAUSAL, *NORM, "--strict", status=0)


def test_one_added_mask_in_a_tiny_tensor(compare):
    compare([0.3, -5e4 + 1, 2], [1.3, -5e4 - 2, -1], *NORM, status=1)


@pytest.mark.parametrize("share", [0.01, 0.5, 0.95])
@pytest.mark.parametrize("size", [3e3, 1e4])
def test_varied_values_that_are_equal_hide_nothing(compare, random, size, share):
    data, frozen = random.standard_normal((2, 100_000))
    large = random.random(data.size) < share
    baseline, wrong, right = (np.where(large, size * frozen, data * f) for f in (1, 1.1, 1.001))
    compare(baseline, wrong, *NORM, status=1)
    compare(baseline, right, *NORM, "--strict", status=0)


def test_a_rest_below_the_rounding_of_many_equal_values_is_no_plain_pass(compare, random):
    data, other, frozen = random.standard_normal((3, 10_000))
    sides = (np.where(np.arange(data.size) % 2, 100 * frozen, 0.01 * x) for x in (data, other))
    assert compare(*sides, *NORM, status=0, dtype="f2").tensor["weak"]


def test_most_values_may_be_large_and_still_too_exact(compare, random):
    baseline = np.concatenate([100 + 50 * random.random(9000), 0.1 * random.standard_normal(1000)])
    candidate = rounded(baseline, random) * np.where(baseline < 1, 1.1, 1)
    compare(baseline, candidate, *NORM, status=1)


def test_the_low_end_of_a_tensor_is_no_group_of_its_own(compare, random):
    values = random.standard_normal(50_000)
    compare(values, np.where(abs(values) < 0.01, 0, values), *NORM, "--strict", status=0)
    decay = np.exp(-100 * random.random(50_000))
    compare(decay, np.where(decay < 1e-38, 0, decay), *NORM, "--strict", status=0)


def test_the_ones_of_many_identities_are_no_constant(compare, random):
    noise = 1e-8 * random.standard_normal((2, 500, 4, 4)) * (1 - np.eye(4))
    compare(*(np.eye(4) + noise), "--rule", "norm: {bound: 1e-5}", status=0)


@pytest.mark.parametrize("fill, share", [(1e20, 0.7), (1e20, 0.001), (1e5, 0.7), (99.99, 0.7)])
def test_a_fill_value_that_was_rounded_hides_nothing(compare, random, fill, share):
    data = 1e-3 * random.standard_normal(10_000)
    absent = random.random(data.size) < share
    stored = np.where(absent, np.float32(fill), data)
    moved = np.nextafter(np.float32(fill), np.float32(0))
    compare(stored, np.where(absent, moved, 1.1 * data), *NORM, status=1)
    compare(stored, np.where(absent, moved, 1.001 * data), *NORM, "--strict", status=0)


@pytest.mark.parametrize("fill, dtype", [(-99, "f4"), (-99, "f2"), (255, "f4")])
@pytest.mark.parametrize("share", [0.003, 0.02])
def test_a_rare_constant_hides_nothing(compare, random, fill, dtype, share):
    data = random.standard_normal(6400)
    absent = random.random(data.size) < share
    baseline, wrong, right = (np.where(absent, fill, data * f) for f in (1, 1.03, 1.002))
    compare(baseline, wrong, *NORM, status=1, dtype=dtype)
    compare(baseline, right, *NORM, "--strict", status=0, dtype=dtype)


def assert_only_the_right_one_passes_plainly(compare, baseline, wrong, right, dtype="f4"):
    flags = ["--rule", "norm: {bound: 0.05}", "--strict"]
    assert "elements alone" in compare(baseline, wrong, *flags, status=1, dtype=dtype).stdout
    compare(baseline, right, *flags, status=0, dtype=dtype)


@pytest.mark.parametrize("share, other_size", [(0.9, 1), (0.99, 1), (0.9, 0)])
@pytest.mark.parametrize("size, dtype", [(100, "f4"), (10, "f4"), (100, "f2")])
def test_equal_values_need_no_valley_below_them(compare, random, share, other_size, size, dtype):
    data, other, frozen = random.standard_normal((3, 10_000))
    large = random.random(data.size) < share
    wrong = other_size * other
    sides = (np.where(large, size * frozen, x) for x in (data, wrong, 1.01 * data))
    assert_only_the_right_one_passes_plainly(compare, *sides, dtype)


@pytest.mark.parametrize("offset, size", [(-50, 1), (80, 1), (273.15, 1), (1, 0.01)])
@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_an_offset_of_any_size_gives_no_plain_pass(compare, random, offset, size, dtype):
    data, other = size * random.standard_normal((2, 64, 64))
    sides = (x + offset * CAUSAL for x in (data, other, 1.01 * data))
    assert_only_the_right_one_passes_plainly(compare, *sides, dtype)


@pytest.mark.parametrize("fill, count", [(-99, 1), (-50, 20), (255, 5000), (1, 5000)])
@pytest.mark.parametrize("few", [1, 3])
def test_a_fill_beside_few_elements_gives_no_plain_pass(compare, fill, count, few):
    data, other = abs(fill) / 100 * np.array([[0.1, -0.5, 0.3], [0.7, 0.4, -0.2]])[:, :few]
    sides = (np.append(np.full(count, fill), x) for x in (data, other, 1.01 * data))
    assert_only_the_right_one_passes_plainly(compare, *sides)


def test_a_column_of_times_that_differ_by_rounding_gives_no_plain_pass(compare, random):
    data, other = random.standard_normal((2, 4096))
    times, summed = 0.3 * np.arange(1, 4097), np.cumsum(np.full(4096, 0.3))
    sides = np.c_[times, data], np.c_[summed, other], np.c_[summed, 1.01 * data]
    assert_only_the_right_one_passes_plainly(compare, *sides, "f8")


@pytest.mark.parametrize("has_offset", [False, True])
def test_a_floor_says_that_the_rest_is_noise(compare, random, has_offset):
    data, other, frozen = random.standard_normal((3, 10_000))
    large = random.random(data.size) < 0.9
    sides = [np.where(large, x + 273 if has_offset else 100 * frozen, x) for x in (data, other)]
    for floor, status in (1, 1), (2, 0):
        rule = f"norm: {{bound: 0.05, floor: {floor}}}"
        compare(*sides, "--rule", rule, "--strict", status=status)


def test_a_lost_row_gives_no_plain_pass(compare, random):
    """The row is far smaller than the rounding errors of the largest ones."""
    table, noise = random.standard_normal((2, 2000, 384))
    table[:5] *= 100
    right = table * (1 + 0.005 * noise)
    flags = ["--rule", "norm: {k: 4, dtype: bf16}", "--strict"]
    compare(table, right, *flags, status=0)
    right[1000] = 0
    assert "from [1000, 0]" in " ".join(compare(table, right, *flags, status=1).stdout.split())
