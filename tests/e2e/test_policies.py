"""`numparity compare`, `explain` and `hardware` under policies."""

from math import inf, nan

import pytest
from harness import GRADIENTS
from tensors import save

FLT_MAX = 3.4028234663852886e38
TOLERANT = ["fixed: {atol: 1e300}", "norm: {bound: 1e300}", "ulp: {max: 1e15}"]
EVERY = [*TOLERANT, "bitwise: {}", "reduction: {terms: 2}"]
DEPTH = "norm: {k: 4, growth: 1.03, layers: 32, layer: 0, dtype: bf16}"
POLICY = """\
version: 1
rules:
  - match: "*"
    norm: {bound: 1e-3}
  - match: "*.attn.k.bias.grad"
    ignore: {reason: mathematically zero}
overrides:
  - when: {gpu: "*A6000*", ranks: ">=2"}
    match: ["*.grad", loss]
    norm: {bound: 0.125}
    reason: bf16 ring all-reduce over PCIe
  - when: {ranks: 2}
    match: "*.attn.k.bias.grad"
    ignore: {reason: only noise}
"""


@pytest.fixture
def compare(numparity, tmp_path):
    def run(baseline, candidate, *flags, status, first=None, second=None):
        save(tmp_path / "b.safetensors", baseline, **first or {})
        save(tmp_path / "c.safetensors", candidate, **second or {})
        return numparity.reported(
            "compare", "b.safetensors", "c.safetensors", *flags, status=status
        )

    return run


@pytest.fixture
def gradients(numparity, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    return lambda dtype, name, *flags, status: numparity.reported(
        "compare",
        GRADIENTS / dtype / "baseline.safetensors",
        GRADIENTS / dtype / f"{name}.safetensors",
        *flags,
        status=status,
    )


def tensors_of(outcome):
    return {tensor["name"]: tensor for tensor in outcome.results["tests"][0]["tensors"]}


@pytest.mark.parametrize("rule", TOLERANT)
@pytest.mark.parametrize(("b", "c"), [(1, nan), (nan, nan), (inf, -inf), (inf, FLT_MAX)])
def test_no_tolerance_covers_a_non_finite_element(compare, rule, b, c):
    outcome = compare({"y": [b]}, {"y": [c]}, "--rule", rule, status=1)
    assert tensors_of(outcome)["y"]["diagnosis"]["kind"] == "non-finite"


@pytest.mark.parametrize("rule", EVERY)
def test_an_infinity_matches_itself(compare, rule):
    compare({"y": [inf]}, {"y": [inf]}, "--rule", rule, status=0)


def test_a_weak_pass_is_flagged_and_strict_fails_it(compare):
    outcome = compare({"y": [4e-6]}, {"y": [0]}, "--atol", "0.01", status=0)
    assert tensors_of(outcome)["y"]["weak"]
    assert "weak" in outcome.output
    assert "weak" in compare({"y": [4e-6]}, {"y": [0]}, "--atol=0.01", "--strict", status=1).output


def test_every_report_says_what_a_pass_proves(compare):
    outcome = compare({"y": [3, 4]}, {"y": [3, 4.25]}, "--rule", "norm: {bound: 0.21}", status=0)
    assert tensors_of(outcome)["y"]["headroom"] == pytest.approx(4.2)
    assert tensors_of(outcome)["y"]["detectable_scale"] == pytest.approx(0.21)
    for text in (outcome.stdout, "".join(outcome.junit.itertext())):
        assert "headroom" in text
        assert "scale error of 21%" in text


def test_the_norm_against_zeros_is_never_nan(compare):
    for last, status, norm in [(0, 0, 0), (1e-30, 1, inf)]:
        outcome = compare({"y": [0, 0]}, {"y": [0, last]}, "--rule", DEPTH, status=status)
        assert float(tensors_of(outcome)["y"]["metrics"]["rel_norm"]) == norm
        assert tensors_of(outcome)["y"]["rule"]["bound"] == 0.08288547619861457


@pytest.mark.parametrize("rule", EVERY)
def test_shapes_dtypes_and_names_must_match(compare, rule):
    six, flags = {"y": [1, 2, 3, 4, 5, 6]}, ("--rule", rule)
    output = compare(
        six, six, *flags, first={"shape": [2, 3]}, second={"shape": [3, 2]}, status=1
    ).output
    assert "[2, 3]" in output
    assert "[3, 2]" in output
    output = compare(six, six, *flags, second={"dtype": "BF16"}, status=1).output
    assert "f32" in output
    assert "bf16" in output
    compare(six, six, *flags, "--cast", second={"dtype": "BF16"}, status=0)
    outcome = compare({"a": [1], "bias": [1]}, {"a": [1]}, *flags, status=1)
    assert tensors_of(outcome)["bias"]["diagnosis"]["kind"] == "missing"
    assert "bias" in outcome.output


def test_integers_beyond_a_double_compare_exactly(compare):
    wide = {"dtype": "I64"}
    compare({"y": [2**62]}, {"y": [2**62 + 1]}, "--rtol", "0.5", first=wide, second=wide, status=1)


def test_nothing_to_compare_is_no_verdict(compare):
    compare({}, {}, status=2)
    compare({"y": []}, {"y": []}, status=2)
    compare({"y": [1]}, {"y": [1]}, "--rule", "ignore: {reason: later}", status=2)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--atol", "-1"], "--atol: atol cannot be negative"),
        (["--rtol", "nan"], "finite"),
        (["--atol", "1,5"], "comma"),
        (["--rule", "nrom: {bound: 1}"], "did you mean 'norm'"),
        (["--rule", "bitwise", "--atol", "1"], "would do nothing"),
        (["--hardware", "gup=A100"], "did you mean 'gpu'"),
        (["--policy", "absent.yaml"], "absent.yaml"),
    ],
)
def test_a_mistake_in_a_flag_is_no_verdict(compare, flags, words):
    assert words in compare({"y": [1]}, {"y": [1]}, *flags, status=2).output


def test_real_gradients_pass_when_correct_and_fail_with_a_bug(gradients):
    assert len(tensors_of(gradients("fp32", "good_dp2", status=0))) == 73
    bug = tensors_of(gradients("fp32", "bug_sum_not_mean", "--policy", "policy.yaml", status=1))
    failed = bug["final_norm.bias.grad"]
    assert failed["metrics"]["rel_norm"] == pytest.approx(1, rel=1e-4)
    assert failed["rule"]["source"] == "policy.yaml:3"


def test_an_override_reads_the_candidates_hardware_not_this_machines(gradients, compare, tmp_path):
    flags = ["--policy", "policy.yaml", "--hardware", "ranks=2"]
    assert "gpu is unknown" in gradients("bf16", "good_dp2", *flags, status=1).output
    gradients("bf16", "good_dp2", *flags, "--hardware", "gpu=H100", status=1)
    flags += ["--hardware", "gpu=NVIDIA RTX A6000"]
    outcome = gradients("bf16", "good_dp2", *flags, status=0)
    assert "bf16 ring all-reduce over PCIe" in outcome.output
    assert any(tensor.get("loosened") for tensor in tensors_of(outcome).values())
    gradients("bf16", "bug_sum_not_mean", *flags, status=1)

    anywhere = "{when: {cpu: '*'}, fixed: {atol: 5}, reason: any machine}"
    assert "cpu is unknown" in compare({"y": [9]}, {"y": [8]}, "--rule", anywhere, status=1).output


def test_only_an_entry_that_matches_no_tensor_is_warned_of(gradients):
    flags = ["--policy", "policy.yaml", "--rule", "{match: los, bitwise: {}}"]
    (warning,) = gradients("fp32", "good_dp2", *flags, status=0).results["warnings"]
    assert warning == "--rule: 'los' matched no tensor; the nearest name is 'loss'"


def test_explain_names_the_rule_and_what_kept_the_others_out(numparity, tmp_path):
    (tmp_path / "policy.yaml").write_text(POLICY)
    asking = ["explain", "head.grad", "--policy", "policy.yaml", "--hardware", "gpu=A6000"]
    first, *rest = numparity(*asking, "--hardware", "ranks=1", status=0).stdout.splitlines()
    assert "policy.yaml:3" in first
    assert any("policy.yaml:8" in line and "ranks is 1, not >=2" in line for line in rest)
    assert "ranks is unknown" in numparity(*asking, status=0).stdout
    first = numparity(*asking, "--hardware", "ranks=4", status=0).stdout.splitlines()[0]
    assert "0.125" in first
    assert "PCIe" in first


def test_what_hardware_prints_can_scope_an_override(numparity):
    lines = numparity("hardware", status=0).stdout.splitlines()
    facts = dict(line.split(": ", 1) for line in lines if not line.startswith("#"))
    assert {"arch", "cpu", "isa", "blas", "threads", "compiler"} <= facts.keys()
    rule = f"{{when: {facts}, bitwise: {{}}, reason: here}}"
    assert "bitwise" in numparity("explain", "y", "--rule", rule, status=0).stdout.splitlines()[0]
