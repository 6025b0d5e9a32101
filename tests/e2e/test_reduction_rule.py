"""The fixture tells `reduction` about the terms, and a candidate cannot widen its own limit."""

import pytest
from harness import Program
from tensors import save


@pytest.fixture(scope="module")
def cases(build, tmp_path_factory):
    suite = Program(build / "bin/e2e_reduction", tmp_path_factory.mktemp("reduction"))
    return suite.reported(status=1).tests


def test_only_the_planted_faults_fail(cases):
    assert len(cases) == 9
    for name, case in cases.items():
        assert case["status"] == ("fail" if "fault=" in name else "pass"), name
        assert not case["tensors"][0]["weak"], name


def test_the_sums_supply_terms_and_accumulator(cases):
    for case in cases.values():
        rule = case["tensors"][0]["rule"]
        assert (rule["terms"], rule["accumulator"]) == (8, "bf16")


def test_a_magnitude_comes_only_from_a_baseline_that_held_the_terms_unscaled(cases):
    for name, case in cases.items():
        expected = pytest.approx(1, rel=0.05) if "alike=" in name else None
        assert case["tensors"][0]["rule"].get("magnitude") == expected, name


@pytest.mark.parametrize(
    ("error", "magnitude", "status", "weak"),
    [(1e-8, "", 0, False), (1e-6, "", 0, True), (1e-3, "", 1, False), (1e-6, "1e-3", 1, False)],
)
def test_a_small_scalar_may_have_come_from_large_terms(
    numparity, tmp_path, error, magnitude, status, weak
):
    """32 terms near 1 that add up to 0.02 are off by about 1e-6."""
    save(tmp_path / "b.safetensors", {"y": [0.02]})
    save(tmp_path / "c.safetensors", {"y": [0.02 + error]})
    rule = f"reduction: {{terms: 32{magnitude and ', magnitude: ' + magnitude}}}"
    outcome = numparity.reported(
        "compare", "b.safetensors", "c.safetensors", "--rule", rule, status=status
    )
    (case,) = outcome.tests.values()
    assert case["tensors"][0]["weak"] == weak
