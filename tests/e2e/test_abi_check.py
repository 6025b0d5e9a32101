"""The check behind ci/abi, on a small library whose interface is changed in one way at a time."""

import subprocess
import sys

import pytest
from harness import ROOT

RELEASED = """
typedef enum { PARITY_A = 1, PARITY_B = 2 } parity_dtype;
struct parity_run { int hidden; };
struct parity_range { long first, count; };
struct parity_test { long size; const char *name; double timeout; int gpus; /* end */ };
int parity_rank(struct parity_run *run, struct parity_range range) { return 0; }
void parity_add(const struct parity_test *test, parity_dtype dtype, unsigned long n) {}
"""
GROWTH = ("/* end */", "long later;")


@pytest.fixture
def check(tmp_path):
    def run(*changes, update=False):
        source = RELEASED
        for old, new in changes:
            assert old in source
            source = source.replace(old, new)
        (tmp_path / "api.c").write_text(source)
        subprocess.run("cc -g -shared -fPIC api.c -o api.so".split(), cwd=tmp_path, check=True)
        command = [sys.executable, ROOT / "ci/abi_check.py", "api.xml", "api.so"]
        command += ["--update"] * update
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    assert run(update=True).returncode == 0
    return run


def test_the_inside_of_a_handle_may_change(check):
    assert check(("int hidden;", "double other; char more[9];")).returncode == 0


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (GROWTH, "parity_test.later"),
        (("= 2", "= 2, PARITY_C = 3"), "PARITY_C"),
        (("int parity_rank", "void parity_more(void) {} int parity_rank"), "parity_more"),
    ],
)
def test_an_addition_needs_only_an_update(check, change, name):
    assert f"new: {name}\n" in check(change).stderr
    assert check(change, update=True).returncode == 0
    assert check(change).returncode == 0


@pytest.mark.parametrize(
    "changes",
    [
        [("parity_rank", "parity_place")],
        [("unsigned long n", "int n")],
        [("int parity_rank", "double parity_rank")],
        [("PARITY_B = 2", "PARITY_B = 3")],
        [("first, count", "count, first")],
        [("first, count", "first, count, step")],
        [("timeout", "seconds")],
        [("const char *name;", "long early; const char *name;")],
        [("/* end */", "int in_old_padding;")],
        [GROWTH, ("double timeout", "long timeout")],
    ],
)
def test_a_break_fails_and_cannot_be_updated(check, changes):
    for update in (True, False):
        done = check(*changes, update=update)
        assert done.returncode == 1
        assert "would break released programs" in done.stderr
