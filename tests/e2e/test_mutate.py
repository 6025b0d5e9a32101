"""The table of ci/mutate.py still fits the source, and its tests run as they do under CTest."""

import runpy
import sys

import pytest
from harness import ROOT, Program


def test_every_fault_can_be_planted(tmp_path):
    Program(ROOT / "ci/mutate.py", tmp_path)("--check", status=0)


@pytest.mark.parametrize("text, words", [("no such code", "0 times"), ("return", "update the")])
def test_a_fault_must_fit_one_place(tmp_path, text, words):
    table = tmp_path / "faults.txt"
    table.write_text(f"tests judge\nin framework/judge/pair.c\nfault stale\n- {text}\n+ other\n")
    assert (
        words
        in Program(ROOT / "ci/mutate.py", tmp_path)("--check", "--table", table, status=2).stderr
    )


def test_tests_get_their_environment_and_must_not_all_skip(tmp_path):
    mutate = runpy.run_path(str(ROOT / "ci/mutate.py"))
    (tmp_path / "CTestTestfile.cmake").write_text(
        "add_test(plain true)\nadd_test(doubled true)\n"
        "set_tests_properties(doubled PROPERTIES ENVIRONMENT DOUBLE=a=b)\n"
    )
    (tmp_path / "test_gpu.py").write_text(
        "import os, pytest\n"
        "@pytest.mark.skipif(os.getenv('DOUBLE') != 'a=b', reason='no GPU')\n"
        "def test_kernel(): pass\n"
    )
    command = [sys.executable, "-B", "-m", "pytest", "-q"]
    assert mutate["run_tests"]("doubled", command, tmp_path, tmp_path)[0]
    with pytest.raises(mutate["Unsound"], match="skips every test"):
        mutate["run_tests"]("plain", command, tmp_path, tmp_path)
