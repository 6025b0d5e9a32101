"""The table of ci/mutate.py still fits the source."""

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
