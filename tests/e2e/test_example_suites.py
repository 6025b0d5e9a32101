"""What the example suites must show, beyond the exit status that CTest checks."""

import pytest
from harness import Program


def test_two_deaths_get_two_explanations_and_later_tests_run(program):
    outgrown, killed, too_large, later = program("memory").reported(status=2).tests.values()
    assert "this test used too much memory" in outgrown["message"]
    assert "SIGKILL" in killed["message"] and "this test used too much" not in killed["message"]
    assert (too_large["status"], later["status"]) == ("skip", "pass")


def test_the_default_rule_passes_the_bug_only_weakly(program):
    case = ["--filter", "optimizer/default_rule_lets_a_bug_through"]
    (test,) = program("optimizer").reported(*case, status=0).tests.values()
    assert all(tensor["weak"] for tensor in test["tensors"])
    program("optimizer")(*case, "--strict", status=1)


@pytest.fixture(scope="module")
def bugs(build, tmp_path_factory):
    """Each planted bug's result, by the name of the bug."""
    done = Program(build / "bin/bugs", tmp_path_factory.mktemp("bugs")).reported("-j2", status=0)
    return {test["layout"].partition("bug=")[2]: test for test in done.tests.values()}


def first_to_diverge(test):
    return next(tensor for tensor in test["tensors"] if tensor["status"] == "fail")


@pytest.mark.parametrize(
    "bug, first, kind",
    [
        ("mean_of_means", "loss", None),
        ("sum_not_mean", "head.weight.grad", "scale"),
        ("norms_not_reduced", "final_norm.weight.grad", "unreduced"),
        ("labels_shifted_late", "labels", "shard-edge"),
        ("new_mask_on_recompute", "layers.1.mlp.down.bias.grad", None),
        ("tf32", "layers.0.output", "precision"),
        ("missing_halo", "layers.1.output", "shard-edge"),
        ("last_rows_lost", "head.weight.grad", "zeroed"),
        ("transposed_gradient", "layers.1.conv.out.weight.grad", "transposed"),
        ("replicas_counted_in_norm", "gradient_norm", None),
    ],
)
def test_a_bug_is_found_where_it_starts(bugs, bug, first, kind):
    tensor = first_to_diverge(bugs[bug])
    assert tensor["name"] == bugs[bug]["diagnosis"]["first_to_diverge"] == first
    assert kind in (None, bugs[bug]["diagnosis"]["kind"])


def test_the_evidence(bugs):
    assert len(bugs) == 19
    assert first_to_diverge(bugs["sum_not_mean"])["diagnosis"]["factor"] == pytest.approx(8)
    assert "sample 0 was recorded twice" in first_to_diverge(bugs["padded_sampler"])["message"]
