"""The `logits` rule, against NumPy in long double."""

from decimal import Decimal, localcontext

import numpy as np
import pytest


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def scores(random):
    return (3 * random.standard_normal((2, 12, 500)) - 20).astype("f4")


@pytest.fixture
def compare(numparity, tmp_path):
    def run(baseline, candidate, *flags, status, rule="{}", env=None, **evidence):
        for name, values in {"b": baseline, "c": candidate, **evidence}.items():
            np.savez(tmp_path / f"{name}.npz", logits=values)
        flags += tuple(word for name in evidence for word in (f"--{name}", f"{name}.npz"))
        line = ["compare", "b.npz", "c.npz", "--rule", f"logits: {rule}", *flags]
        outcome = numparity.reported(*line, status=status, env=env)
        (outcome.test,) = outcome.results["tests"]
        outcome.tensor = outcome.test["tensors"][0] if outcome.test["tensors"] else None
        return outcome

    return run


def jitter(scores, size, random):
    return (scores + size * random.standard_normal(scores.shape)).astype(scores.dtype)


def log_softmax(scores):
    scores = scores.astype(np.longdouble) - scores.max(-1, keepdims=True)
    return scores - np.log(np.exp(scores).sum(-1, keepdims=True))


@pytest.mark.parametrize("size", [1e-5, 1e-2, 2])
def test_figures(compare, scores, random, size):
    other = jitter(scores, size, random)
    p, q = log_softmax(scores), log_softmax(other)
    kl = (np.exp(p) * (p - q)).sum(-1)
    details = compare(scores, other, rule="{kl: 100}", status=0).tensor["details"]
    assert details["mean_kl"] == pytest.approx(float(kl.mean()), rel=1e-6, abs=0)
    assert details["worst_kl"] == pytest.approx(float(kl.max()), rel=1e-6, abs=0)
    assert details["worst_position"] == str(
        [int(i) for i in np.unravel_index(kl.argmax(), kl.shape)]
    )
    assert details["same_top_choice"] == pytest.approx((p.argmax(-1) == q.argmax(-1)).mean())
    assert abs(q - p)[p > -5].max() <= details["log_probability_change"] * (1 + 1e-9)
    assert details["log_probability_change"] <= abs(q - p).max() * (1 + 1e-9)


@pytest.mark.parametrize("size", [1e-15, 1e-6, 0.1, 3])
def test_the_kl_keeps_its_digits_however_small(compare, random, size):
    scores = 3 * random.standard_normal(300)
    other = jitter(scores + 1, size, random)
    with localcontext() as context:
        context.prec = 80
        p, q = (np.array([Decimal(x).exp() for x in side]) for side in (scores, other))
        kl = sum(a * (a / b).ln() for a, b in zip(p / p.sum(), q / q.sum(), strict=True))
    details = compare(scores, other, rule="{kl: 100}", status=0).tensor["details"]
    assert details["worst_kl"] == pytest.approx(float(kl), rel=1e-13, abs=0)


@pytest.mark.parametrize("below, size", [(-1.5, 1), (-2, 2), (-7.9, 4), (-8.5, 8), (-9, 1)])
def test_the_limit_follows_the_largest_likely_score(compare, below, size):
    scores = np.array([0.5, below, -40], "f2")
    limit = compare(scores, scores, status=0).tensor["limit"]
    assert limit == pytest.approx(80 * (size * 2.0**-10) ** 2 / 12)


def test_a_constant_and_minus_infinity_do_no_harm(compare, scores, random):
    other = jitter(scores, 1e-5, random) + random.integers(-8, 8, (2, 12, 1)).astype("f4")
    scores[..., 400:], other[..., 400:] = -np.inf, -1e9
    scores[0, 3], other[0, 3] = -np.inf, -np.inf
    compare(scores, other, "--strict", status=0)
    compare(other, scores, "--strict", status=0)
    other[1, 5, scores[1, 5].argmax()] -= 0.5
    assert compare(scores, other, status=1).test["diagnosis"]["kind"] == "unexplained"


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf, -18, 30])
def test_one_bad_position_fails(compare, scores, value):
    other = scores.copy()
    other[1, 7, scores[1, 7].argmax()] = value
    assert "[1, 7]" in compare(scores, other, status=1).tensor["message"]


def test_nan_on_both_sides_needs_equal_nan(compare, scores):
    scores[0, 0] = np.nan
    compare(scores, scores, status=1)
    compare(scores, scores, rule="{equal_nan: true}", status=0)


def test_a_tie_is_no_disagreement(compare):
    a = np.array([[40, 40.03125, 30]], "f2")
    assert compare(a, a[:, [1, 0, 2]], status=0).tensor["details"]["same_top_choice"] == 1


def test_where_the_limit_comes_from(compare, scores, random):
    other, noise = jitter(scores, 0.01, random), jitter(scores, 0.01, random)
    compare(scores, other, status=1)
    compare(scores, other, rule="{dtype: bf16}", status=0)
    compare(scores, other, rule="{kl: 1e-3}", status=0)
    compare(scores, other, rule="{kl: 1e-5}", status=1)
    compare(scores, other, noise=noise, status=0)
    compare(scores, jitter(scores, 0.2, random), rule="{kl: 1}", noise=noise, status=1)


def test_a_temperature_below_the_noise_of_each_position_is_found_in_many(compare, random):
    exact = 3 * random.standard_normal((200, 500)) - 80
    baseline, honest = exact.astype("f2"), jitter(exact, 0.03, random).astype("f2")
    compare(baseline, honest, status=0)
    heated = (exact / 0.99).astype("f2")
    assert compare(baseline, heated, status=1).tensor["criterion"] == "scale_error"
    compare(baseline[:8], heated[:8], status=0)
    compare(baseline, heated, noise=(exact / 0.995).astype("f2"), status=0)


def test_evidence_that_shows_no_rounding(compare, scores, random):
    other = jitter(scores, 0.01, random)
    compare(scores, other, noise=other.copy(), status=2)
    assert "other distributions" in compare(scores, other, noise=scores[::-1], status=2).output


def test_a_limit_that_equal_scores_would_meet_is_weak(compare, scores, random):
    assert compare(scores, jitter(scores, 1e-3, random), rule="{kl: 50}", status=0).tensor["weak"]


@pytest.mark.parametrize(
    "shift, axis, words",
    [(1, 1, "previous position"), (-1, 1, "next position"), (1, 2, "above"), (-1, 2, "below")],
)
def test_a_shift_is_named(compare, scores, shift, axis, words):
    diagnosis = compare(scores, np.roll(scores, shift, axis), status=1).test["diagnosis"]
    assert diagnosis["kind"] == "shifted" and words in diagnosis["text"]


def test_a_temperature_is_named_only_where_it_explains(compare, scores, random):
    diagnosis = compare(scores, scores / np.float32(0.8) + 3, status=1).test["diagnosis"]
    assert diagnosis["kind"] == "temperature"
    assert diagnosis["temperature"] == pytest.approx(0.8, 1e-4)
    diagnosis = compare(scores, jitter(scores * 1.1, 1, random), status=1).test["diagnosis"]
    assert diagnosis["kind"] not in ("temperature", "shifted")


def test_a_stale_position_is_no_factor_and_swapped_shards_are_named(compare, scores):
    stale = scores - 100
    stale[1, 9] = stale[1, 8] * 1.05
    assert compare(scores - 100, stale, status=1).test["diagnosis"]["kind"] == "unexplained"
    assert (
        compare(scores, np.roll(scores, 250, 2), status=1).test["diagnosis"]["kind"] == "permuted"
    )


def test_positions_that_straddle_the_parts_of_threads(compare, random):
    scores = random.standard_normal((90, 50257), "f4")
    other = np.roll(scores, 1, 0)
    one, two = (compare(scores, other, status=1, env={"NUMPARITY_THREADS": n}).tensor for n in "13")
    assert one["details"] == two["details"] and "89 of 90" in two["diagnosis"]["text"]


def test_a_scalar_is_refused(compare):
    assert "`match`" in compare(np.float32(1), np.float32(1), status=2).output


def test_tune_does_not_turn_the_rule_into_a_norm(compare, numparity, scores, random, tmp_path):
    (tmp_path / "policy.yaml").write_text("rules: [{logits: {}}]\n")
    compare(scores, jitter(scores, 1e-3, random), status=1)
    line = ["compare", "b.npz", "c.npz", "--policy", "policy.yaml", "--hardware", "gpu=A"]
    numparity.reported(*line, status=1)
    tune = ["tune", "results.json", "--policy", "policy.yaml", "--reason", "new", "--force"]
    assert "state its kl" in numparity(*tune).output


def test_one_position_among_many_does_not_vanish_in_the_mean(compare, random):
    scores = random.standard_normal((4000, 50), "f4")
    other = scores.copy()
    other[1234] += 0.5 * random.standard_normal(50, "f4")
    assert compare(scores, other, rule="{kl: 1e-3}", status=1).tensor["criterion"] == "kl"
