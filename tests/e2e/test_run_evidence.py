"""`numparity run` takes the evidence for `calibrated` as files or as commands."""

import shlex

import numpy as np
import pytest

EXACT = np.random.default_rng(0).standard_normal((40, 40))
COMMANDS = ["--reference-command", "cp exact.npy {out}", "--noise-command", "cp noise.npy {out}"]
FILES = ["--reference", "exact.npy", "--noise", "noise.npy"]


@pytest.fixture
def run(numparity, tmp_path):
    sizes = {"exact": 0, "baseline": 1e-5, "noise": 1e-5, "good": 1e-5, "bad": 1e-3, "start": 0.01}
    for seed, (name, size) in enumerate(sizes.items()):
        values = EXACT + size * np.random.default_rng(seed + 1).standard_normal(EXACT.shape)
        np.save(tmp_path / name, values.astype(np.float32 if size else np.float64))

    def run(candidate, *flags, status):
        sides = ["--baseline", "cp baseline.npy {out}", "--candidate", f"cp {candidate} {{out}}"]
        return numparity.reported("run", *sides, "--run-dir", "runs", *flags, status=status)

    return run


@pytest.mark.parametrize("evidence", [COMMANDS, FILES, FILES[:2] + COMMANDS[2:]])
def test_evidence_chooses_the_rule(run, numparity, tmp_path, evidence):
    (test,) = run("good.npy", *evidence, status=0).tests.values()
    assert test["tensors"][0]["rule"]["kind"] == "calibrated"
    assert not list(tmp_path.glob("runs/*/*"))
    (test,) = run("bad.npy", *evidence, "--initial", "start.npy", status=1).tests.values()
    (note,) = [note for note in test["notes"] if "are kept" in note]
    for command in (note.split("are kept: ")[1], test["repeat"]):
        (again,) = numparity.reported(*shlex.split(command)[1:], status=1).tests.values()
        assert again["tensors"][0]["details"] == test["tensors"][0]["details"]


def test_an_initial_run_serves_any_rule(run):
    run("bad.npy", "--rule", "norm: {bound: 0.01}", status=0)
    run("bad.npy", "--rule", "norm: {bound: 0.01}", "--initial", "start.npy", status=1)


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        (["--noise-command", "false {out}"], "noise run 1"),
        ([*COMMANDS, *FILES], "there is one reference"),
        (COMMANDS[2:] * 17, "at most 16"),
        (["--compute", "bf16"], "does nothing alone"),
        (["--noise", "absent.npy"], "absent.npy"),
        (["--noise-command", "cp good.npy {out}"], "its own evidence"),
        (["--rule", "calibrated: {}"], "--noise-command"),
    ],
)
def test_mistakes_get_no_verdict(run, flags, complaint):
    assert complaint in run("good.npy", *flags, status=2).output
