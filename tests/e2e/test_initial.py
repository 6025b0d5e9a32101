"""--initial: weights near 1 that training has moved by about 0.001."""

import numpy as np
import pytest

SHAPE = (48, 40)
NORM = ["--rule", "norm: {bound: 0.01}"]


def draw(seed, size=1.0):
    return size * np.random.default_rng(seed).standard_normal(SHAPE)


START, UPDATE = draw(0).astype(np.float32), draw(1, 1e-3)


def trained(rate=1.0, seed=2):
    weights = START + rate * UPDATE + draw(seed, 1e-6)
    return {"w": weights.astype(np.float32), "loss": np.float32(2.5), "step": np.int64(20)}


@pytest.fixture
def compare(numparity, tmp_path):
    np.savez(tmp_path / "initial", w=START, step=np.int64(0))
    np.savez(tmp_path / "baseline", **trained(seed=3))

    def compare(candidate, *flags, status, initial="initial.npz"):
        np.savez(tmp_path / "candidate", **candidate)
        words = ["baseline.npz", "candidate.npz", *flags, *(["--initial", initial] * bool(initial))]
        return numparity.reported("compare", *words, status=status)

    return compare


def weights(outcome):
    return next(t for t in outcome.results["tests"][0]["tensors"] if t["name"] == "w")


@pytest.mark.parametrize("rule", [NORM, ["--rtol", "0.05", "--atol", "1e-4"]])
def test_a_wrong_update_hides_in_the_weights_but_not_in_their_change(compare, rule):
    compare(trained(1.1), *NORM, status=0, initial=None)
    assert "but for those of loss" in compare(trained(), *rule, status=0).output
    tensor = weights(compare(trained(1.1), *rule, status=1))
    assert tensor["metrics"]["rel_norm"] == pytest.approx(0.1, rel=0.01)
    assert tensor["metrics"]["scale"] == pytest.approx(1.1, rel=0.001)


def test_a_pass_that_the_initial_run_would_get_is_weak(compare):
    assert not weights(compare(trained(), "--atol", "0.1", status=0, initial=None))["weak"]
    assert weights(compare(trained(), "--atol", "0.1", status=0))["weak"]
    assert "nothing had changed" in compare(trained(), "--atol", "0.1", "--strict", status=1).output


def test_the_evidence_is_judged_by_its_change_too(compare, tmp_path):
    np.savez(tmp_path / "noise", **trained(seed=4))
    tensor = weights(compare(trained(), "--noise", "noise.npz", status=0))
    assert tensor["details"]["noise"] == pytest.approx(1.4e-3, rel=0.1)
    compare(trained(1.003), "--noise", "noise.npz", status=0, initial=None)
    failure = weights(compare(trained(1.003), "--noise", "noise.npz", status=1))
    assert failure["criterion"] == "scale_error"


def test_a_change_is_no_finer_than_the_stored_values(compare, tmp_path):
    baseline = trained(seed=3)
    for name, place in {"noise": (0, 0), "candidate": (5, 5)}.items():
        moved = baseline["w"].copy()
        moved[place] = np.nextafter(moved[place], np.float32(9))
        np.savez(tmp_path / name, **baseline | {"w": moved})
    compare(baseline | {"w": moved}, "--noise", "noise.npz", status=0)


def test_bitwise_sees_a_bit_that_subtracting_would_round_away(compare, tmp_path):
    np.savez(tmp_path / "initial", w=np.full(SHAPE, 1e4, np.float32))
    candidate = trained(seed=3)
    compare(candidate, "--rule", "bitwise", status=0)
    candidate["w"][1, 1] = np.nextafter(candidate["w"][1, 1], np.float32(9))
    compare(candidate, "--rule", "bitwise", status=1)


def test_an_infinite_initial_value_hides_nothing(compare, tmp_path):
    np.savez(tmp_path / "initial", w=np.full(SHAPE, -np.inf, np.float32))
    compare(trained(), *NORM, status=0)
    compare(trained(100), *NORM, status=1)


def test_it_is_lined_up_as_the_baseline_is(compare):
    compare(trained(1.1), *NORM, "--rename", "w=v", status=1)


@pytest.mark.parametrize(
    ("initial", "complaint"),
    [({"other": START}, "none of the baseline's"), ({"w": START.T}, "in shape")],
)
def test_an_initial_run_that_does_not_fit_gets_no_verdict(compare, tmp_path, initial, complaint):
    np.savez(tmp_path / "initial", **initial)
    assert complaint in compare(trained(), *NORM, status=2).output
    assert "--initial" in compare(trained(), *NORM, status=2, initial="absent.npz").output


@pytest.mark.usefixtures("compare")
def test_an_audit_plants_its_faults_in_the_stored_values(numparity):
    numparity("audit", "baseline.npz", *NORM, "--initial", "initial.npz", status=0)
