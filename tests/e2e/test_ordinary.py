"""Ordinary Criterion tests, and parity_assert_close, under numparity's main()."""

import pytest
from harness import Program
from processes import processes_in


@pytest.fixture(scope="module")
def outcome(build, tmp_path_factory):
    suite = Program(build / "bin/e2e_ordinary", tmp_path_factory.mktemp("ordinary"))
    return suite.reported("--jobs", 2, status=2)


@pytest.mark.parametrize(
    "name, status, words",
    [
        ("ending/passes", "pass", ""),
        ("ending/fails", "fail", "a <message> & more"),
        ("ending/fails", "fail", "41"),
        ("ending/skips", "skip", "no such device"),
        ("ending/skips_after_a_failure", "fail", "too late"),
        ("ending/is_disabled", "skip", "disabled"),
        ("ending/crashes", "error", "signal 4"),
        ("ending/crashes_as_expected", "pass", ""),
        ("ending/crashes_in_fini", "error", ".fini"),
        ("ending/crashes_in_init", "error", ".init"),
        ("ending/exits_with_zero", "error", "exit(0)"),
        ("ending/exits_as_expected", "pass", ""),
        ("ending/hangs", "error", "0.5 s"),
        ("ending/fails_for_one_parameter", "fail", "value 2"),
        ("close/passes_by_default", "pass", ""),
        ("close/assert_ends_the_test", "fail", "ordinary.c"),
        ("close/weak", "pass", ""),
        ("close/other_dtype", "fail", "f64"),
        ("close/bad_policy", "error", "norm"),
        ("close/bad_shape", "error", ".shape"),
        ("close/untyped", "error", ".dtype"),
        ("close/nothing", "error", ""),
    ],
)
def test_ending(outcome, name, status, words):
    test = outcome.tests[name]
    assert test["status"] == status
    assert words in test.get("message", "")


def test_output_reaches_a_well_formed_report(outcome):
    assert "last words" in "".join(outcome.junit.itertext())


def test_nothing_outlives_the_suite(outcome):
    assert outcome.tests["ending/leaves_a_daemon"]["status"] == "pass"
    assert not processes_in(outcome.folder)


def test_expect_reports_each_comparison(outcome):
    first, second = outcome.tests["close/expect_goes_on"]["tensors"]
    assert (first["name"], first["status"], first["metrics"]["max_abs"]) == ("first", "fail", 0.5)
    assert (second["status"], second["rule"]["kind"]) == ("fail", "bitwise")


def test_flags_reach_the_worker(program, tmp_path):
    suite = program("e2e_ordinary")
    suite("--filter", "close/weak", "--strict", status=1)
    suite("--filter", "close/other_dtype", "--cast", status=0)
    (tmp_path / "it's.yaml").write_text("version: 1\nrules:\n- match: far\n  norm: {bound: 0.1}\n")
    suite("--filter", "close/in_another_folder", status=1)
    suite("--filter", "close/in_another_folder", "--policy", "it's.yaml", status=0)


def test_a_test_whose_comparisons_are_all_ignored_is_no_pass(program):
    ignore = "{ignore: {}, reason: testing}"
    done = program("e2e_ordinary").reported(
        "--filter", "close/assert_ends*", "--filter", "close/weak", "--rule", ignore, status=2
    )
    assert done.tests["close/weak"]["status"] == "skip"
