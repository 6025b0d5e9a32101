"""A skip fails CI unless it is listed, whether pytest, Criterion, a suite or CTest makes it."""

import sys

import pytest
from harness import ROOT, Program


@pytest.fixture
def run_tests(tmp_path):
    """Runs a CTest test, beside one that passes, as ci/test does."""

    def run(name, command, status, properties=""):
        words = " ".join(f'"{word}"' for word in command)
        (tmp_path / "CTestTestfile.cmake").write_text(
            f"add_test(passes true)\nadd_test({name} {words})\n"
            f"set_tests_properties({name} PROPERTIES LABELS x {properties})\n"
        )
        script = f'source "{ROOT}/ci/common.sh"; run_tests "{tmp_path}"'
        return Program("/bin/bash", tmp_path)("-c", script, status=status).stdout

    return run


@pytest.mark.parametrize(
    "name, reason, status",
    [("e2e_large", "takes minutes", 0), ("e2e_large", "flaky", 1), ("other", "takes minutes", 1)],
)
def test_pytest(run_tests, tmp_path, name, reason, status):
    (tmp_path / "test_it.py").write_text(
        f"import pytest\nprint('long\\n' * 9999)\ndef test_it():\n    pytest.skip('{reason}')\n"
    )
    output = run_tests(name, [sys.executable, "-B", "-m", "pytest", "-qs", "-rs"], status)
    assert f"{'NOT ALLOWED' if status else 'allowed'} (1): {name}: {reason}\n" in output


def test_criterion(run_tests, build):
    command = [build / "bin/selftest_base", "--verbose", "--filter", "none/*"]
    assert "base: Test is disabled" in run_tests("base", command, 1)


def test_a_suite(run_tests, build):
    command = [build / "bin/e2e_runner", "--filter", "verdict/skipped"]
    assert "not today" in run_tests("suite", command, 1, 'PASS_REGULAR_EXPRESSION "1 skipped"')


@pytest.mark.parametrize("properties", ["SKIP_RETURN_CODE 0", "DISABLED ON"])
def test_ctest(run_tests, properties):
    assert "gives no reason" in run_tests("quiet", ["true"], 1, properties)
