"""What a suite's main() does with its plan: ids, selection, verdicts, retries and jobs."""

import re
import shlex

import pytest

RIGHT = [f"verdict/right/dp={n}/label={label}" for label in ("a", "[b]") for n in (2, 3)]


@pytest.fixture
def suite(program):
    return program("e2e_runner")


def trace(suite):
    return (suite.folder / "trace").read_text().split()


def listed(suite, *flags):
    return suite("--list", *flags, status=0).stdout.splitlines()


def test_the_baseline_runs_once_for_each_set_of_params(suite):
    done = suite.reported("--filter", "verdict/right", "--seed", 7, status=0)
    assert list(done.tests) == RIGHT
    assert (trace(suite).count("baseline"), trace(suite).count("candidate")) == (2, 10)
    assert {test["seed"] for test in done.tests.values()} == {7}
    assert len(list(done.junit.iter("testcase"))) == 4
    assert not list(suite.folder.glob("numparity-*"))


def test_selection(suite):
    assert listed(suite, "--filter", RIGHT[2]) == [RIGHT[2]]
    assert listed(suite, "--filter", "verdict/r*/dp=3/*") == [RIGHT[1], RIGHT[3]]
    assert listed(suite, "--tag", "quick") == RIGHT
    assert listed(suite, "--tag", "broken") == ["verdict/wrong/dp=2"]
    everything = listed(suite)
    assert listed(suite, "--skip-tag", "quick") == everything[4:]
    assert sum((listed(suite, "--shard", f"{k}/3") for k in (1, 2, 3)), []) == everything


@pytest.mark.parametrize(
    "flags, words",
    [
        (["--filter", "verdict/wrnog/dp=2"], "did you mean 'verdict/wrong/dp=2'"),
        (["--filter", "verdict/right", "--filter", "absent"], "matches no case"),
        (["--tag", "absent"], "no test has the tag"),
        (["--tag", "quick", "--skip-tag", "quick"], "leave no case"),
        (["--shard", "0/2"], "K/N"),
        (["--shard", "1/999"], "empty"),
        (["--stirct"], "did you mean --strict"),
        (["--seed", "-1"], "whole number"),
        (["--jobs", "0"], "--jobs"),
        (["--require", "tpu"], "cuda"),
        (["--policy", "absent.yaml"], "absent.yaml"),
        (["--run-dir", "/dev/null/runs"], "--run-dir"),
        (["stray"], "unexpected argument"),
    ],
)
def test_bad_usage_is_no_verdict_and_replaces_an_earlier_report(suite, flags, words):
    (suite.folder / "junit.xml").write_text("<testsuites/>")
    done = suite.reported(*flags, status=2)
    assert words in done.stderr
    assert done.junit.find(".//error") is not None


@pytest.mark.parametrize("flag", ["--strict", "--atol=1e-3"])
def test_a_failure_can_be_repeated_and_judged_again(suite, numparity, flag):
    done = suite.reported("--filter", "verdict/wrong", "--seed", 3, flag, status=1)
    test = done.tests["verdict/wrong/dp=2"]
    assert test["repeat"] in done.stdout
    again = suite.reported(*shlex.split(test["repeat"])[1:], status=1).tests[test["name"]]
    assert again["tensors"][0]["metrics"] == test["tensors"][0]["metrics"]
    (kept,) = (note.partition("numparity ")[2] for note in test["notes"] if "kept" in note)
    (compared,) = numparity.reported(*shlex.split(kept), status=1).tests.values()
    assert compared["tensors"][0]["metrics"] == test["tensors"][0]["metrics"]


@pytest.mark.parametrize(
    "case, policy, status",
    [
        ("verdict/wrong", "rules: [{norm: {bound: 2}}]", 1),
        ("verdict/wrong", "overrides: [{when: {dp: 2}, norm: {bound: 2}, reason: why}]", 0),
        ("verdict/wrong", "overrides: [{test: verdict/wrong, norm: {bound: 2}, reason: why}]", 0),
        ("kept/bitwise", "align: {exclude: y}", 1),
    ],
)
def test_kept_runs_are_judged_again_by_the_same_rules(suite, numparity, case, policy, status):
    (suite.folder / "policy.yaml").write_text(policy)
    flags = ["--filter", case, "--policy", "policy.yaml", "--keep"]
    (test,) = suite.reported(*flags, status=status).tests.values()
    (kept,) = (note.partition("numparity ")[2] for note in test["notes"] if "kept" in note)
    again = numparity.reported(*shlex.split(kept), status=status).tests[test["name"]]
    assert [t.get("limit") for t in again["tensors"]] == [t.get("limit") for t in test["tensors"]]


def test_only_the_runs_of_a_failed_case_are_kept(suite):
    suite("--filter", "verdict/right", "--filter", "verdict/wrong", "--run-dir", "runs", status=1)
    assert {path.name for path in suite.folder.glob("runs/*/*")} == {"5-baseline", "5-candidate"}


def test_strict_fails_a_weak_pass(suite):
    flags = ["--filter", "three/first", "--atol", 100]
    assert "weak pass" in suite(*flags, status=0).stdout
    assert "weak pass" in suite(*flags, "--strict", status=1).stdout


def test_no_verdict_wins_over_a_mismatch(suite):
    done = suite.reported("--filter", "verdict/wrong", "--filter", "verdict/baseline_*", status=2)
    assert [test["status"] for test in done.tests.values()] == ["fail", "error", "error"]
    assert "baseline" in done.tests["verdict/baseline_crashes/dp=3"]["message"]


def test_skipping_everything_is_no_verdict(suite):
    done = suite.reported("--filter", "verdict/skipped", "--filter", "disabled", status=2)
    assert [test["status"] for test in done.tests.values()] == ["skip", "skip"]


def test_require_turns_a_skip_into_an_error(suite):
    flags = ["--filter", "verdict/needs_cuda", "--filter", "three/first"]
    assert suite.reported(*flags, status=0).junit.find(".//skipped") is not None
    assert "--require cuda" in suite(*flags, "--require", "cuda", status=2).stdout


def test_a_mistake_in_one_test_names_its_line_and_spares_the_others(suite):
    done = suite.reported("--filter", "mistake", "--filter", "three/first", status=2)
    *mistakes, first = done.tests.values()
    assert first["status"] == "pass"
    causes = ["two", ".layouts", ".workload", "a lot", "bound"]
    for test, words in zip(mistakes, causes, strict=True):
        assert test["status"] == "error"
        assert "runner.c:" in test["message"] and words in test["message"]


def test_only_a_mismatch_meets_an_expected_failure(suite):
    done = suite.reported("--filter", "expected", status=2)
    assert [test["status"] for test in done.tests.values()] == ["pass", "fail", "error", "fail"]


def test_retries_repeat_an_infrastructure_error_and_show_it(suite):
    suite("--filter", "verdict/killed_once", status=2)
    (suite.folder / "trace").unlink()
    done = suite.reported("--filter", "verdict/killed_once", "--retries", 2, status=0)
    assert len(done.junit.findall(".//flakyFailure")) == 1


def test_retries_never_repeat_a_mismatch(suite):
    suite("--filter", "verdict/wrong", "--retries", 2, status=1)
    assert trace(suite).count("candidate") == 2


def test_fixtures_run_in_order_on_each_side(suite):
    suite("--filter", "fixtures", status=0)
    assert trace(suite) == ["init", "setup", "baseline", "teardown", "fini"] * 2


def test_one_job_at_a_time_by_default(suite):
    suite("--filter", "jobs/side_by_side", status=0)
    assert trace(suite) == ["in", "out"] * 4


def test_parallel_jobs_keep_within_memory(suite):
    refusal = suite("--filter", "jobs/too_large", status=2).output
    free, unit = re.search(r"([\d.]+) (\w+) is free", refusal).groups()
    most = {"MOST_OF_MEMORY": f"{0.7 * float(free):.2f} {unit}"}
    suite("--filter", "jobs/large", "-j3", env=most, status=0)
    assert trace(suite) == ["in", "out"] * 4


def test_parallel_jobs_take_turns_on_the_gpu(suite, build):
    double = {"NUMPARITY_DEVICE_DOUBLE": str(build / "lib/selftest/libdevice_double.so")}
    suite("--filter", "jobs/on_a_gpu", "-j3", env=double, status=0)
    assert trace(suite) == ["in", "out"] * 4


def test_parallel_jobs_keep_the_order_of_the_report(suite):
    done = suite.reported("--filter", "verdict/right", "-j3", status=0)
    assert list(done.tests) == RIGHT


@pytest.mark.parametrize(
    "name, remedy",
    [
        ("no_shape", ".shape"),
        ("asserts", "parity_fail"),
        ("skips", "give the test a .skip"),
        ("compares", "PARITY_RECORD"),
    ],
)
def test_a_slip_in_a_workload_gets_its_remedy(suite, name, remedy):
    (test,) = suite.reported("--filter", f"slip/{name}", status=2).tests.values()
    assert remedy in test["message"]


def test_a_layout_that_is_the_baseline_s_own_gets_a_warning(suite):
    same, other = suite.reported("--filter", "slip/same_layout", status=0).tests.values()
    assert "rerun" in same["warnings"][0] and not other["warnings"]


def test_a_layout_that_may_test_nothing_gets_a_warning(suite):
    logged, alone, summed = suite.reported("--filter", "slip/doubtful", status=0).tests.values()
    assert ["never names the axis tp" in line for line in logged["warnings"]] == [True]
    assert ["order=tree tests nothing" in line for line in alone["warnings"]] == [True]
    assert not summed["warnings"]


def test_two_runs_that_are_wrong_alike_are_not_called_nondeterministic(suite):
    done = suite("--filter", "slip/same_twice", status=1)
    assert "replicas differ" in done.stdout and "Two runs" not in done.stdout


def test_an_invariant_holds_for_what_its_policy_does_not_match(suite):
    (test,) = suite.reported("--filter", "kept/bitwise", status=1).tests.values()
    assert [tensor["rule"]["kind"] for tensor in test["tensors"]] == ["ignore", "bitwise"]


def test_a_file_s_align_cannot_take_a_tensor_from_a_workload(suite):
    (suite.folder / "policy.yaml").write_text("align: {exclude: y}\n")
    suite("--filter", "kept/bitwise", "--policy", "policy.yaml", status=1)


def test_a_scalar_has_no_coordinates(suite):
    done = suite("--filter", "kept/bitwise", "--atol", 0, status=1)
    assert "outside the tolerance" in done.stdout and "at []" not in done.stdout


def test_a_suite_takes_the_flags_that_its_errors_advise(program):
    suite = program("e2e_runner")
    assert "--dtype and --shape" in suite("--filter", "raw", status=2).stdout
    suite(
        "--filter", "raw", "--filter", "three/first", "--dtype", "f64", "--shape", "2x3", status=0
    )
    assert "--exclude" in suite("--filter", "three/first", "--exclude", "*", status=2).stdout
