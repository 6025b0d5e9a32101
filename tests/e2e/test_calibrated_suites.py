"""In a suite, the fixture makes the runs that `calibrated` needs."""

import json
import shlex
import struct

import pytest

EPS = 2**-7


@pytest.fixture
def suite(program):
    return program("e2e_calibrated")


def kept_command(test):
    (note,) = [note for note in test["notes"] if "are kept" in note]
    return shlex.split(note.split("numparity ")[1])


def values(folder, name):
    data = min(folder.glob("*.safetensors")).read_bytes()
    (size,) = struct.unpack_from("<Q", data)
    start, end = json.loads(data[8 : 8 + size])[name]["data_offsets"]
    return struct.unpack_from(f"<{(end - start) // 8}d", data, 8 + size + start)


def test_rounding_passes_and_leaves_nothing(suite, tmp_path):
    outcome = suite.reported("--filter", "good/*", "--run-dir", "runs", status=0)
    for test in outcome.tests.values():
        (tensor,) = test["tensors"]
        assert tensor["rule"]["kind"] == "calibrated"
        assert tensor["metrics"]["max_abs"] > 0
        assert tensor["detectable_scale"] < 1e-5
    assert not list(tmp_path.glob("runs/*/*"))


def test_a_failure_keeps_its_evidence_for_compare(suite, numparity):
    (test,) = suite.reported("--filter", "bad/*", status=1).tests.values()
    command = kept_command(test)
    assert (command.count("--noise"), command.count("--reference")) == (3, 1)
    assert "--perturbed" in command
    (again,) = numparity.reported(*command, status=1).tests.values()
    assert again["tensors"][0]["limit"] == test["tensors"][0]["limit"]


@pytest.mark.parametrize(
    ("rules", "made"),
    [
        (["norm: {bound: 1e-5}"], 0),
        (["calibrated: {}", "norm: {bound: 1e-5}"], 0),
        (["norm: {bound: 1e-5}", "{test: good/*, calibrated: {}}"], 0),
        (["norm: {bound: 1e-5}", "{test: other/plain/tp=3, calibrated: {}}"], 4),
    ],
)
def test_runs_are_made_only_where_the_rule_is_in_force(suite, tmp_path, rules, made):
    flags = [word for rule in rules for word in ("--rule", rule)]
    suite("--filter", "other/plain/*", "--keep", "--run-dir", "runs", *flags, status=0)
    assert len([path for path in tmp_path.glob("runs/*/*-baseline.*") if path.is_dir()]) == made


def test_inputs_move_by_one_eps_and_the_reference_gets_them_rounded(suite, tmp_path):
    suite("--filter", "other/inputs/*", "--keep", "--run-dir", "runs", status=0)
    (baseline,) = tmp_path.glob("runs/*/*-baseline")
    assert set(values(baseline, "given")) == {0.1}
    for name in ("normal", "given"):
        before = values(baseline, name)
        first, second = (values(baseline.with_suffix(f".noise{k}"), name) for k in (1, 2))
        moves = [round((new / old - 1) / EPS, 9) for new, old in zip(first, before, strict=True)]
        assert set(moves) == {-1, 0, 1}
        assert 30 < len(moves) - moves.count(0) < 110
        assert first != second
    assert all(1 < x < 1.01 for x in values(baseline.with_suffix(".noise1"), "uniform"))
    assert set(values(baseline.with_suffix(".reference"), "given")) == {0.10009765625}


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_one_result_or_one_input_is_enough(suite, seed):
    outcome = suite.reported("--filter", "small/*", "--seed", seed, status=0)
    assert not any(test.get("warnings") for test in outcome.tests.values())
    assert outcome.tests["small/mean/dp=3"]["tensors"][0]["detectable_scale"] < 1e-4
    assert "had to move by" in " ".join(outcome.tests["small/mean/dp=3"]["notes"])


def test_audit_takes_the_flags_of_a_kept_run(suite, numparity):
    (test,) = suite.reported("--filter", "bad/*", status=1).tests.values()
    _, baseline, _, *flags = kept_command(test)
    assert "not audited" not in numparity("audit", baseline, *flags, status=0).output
    assert "give --test-policy" in numparity("audit", baseline, status=0).output


def test_what_gives_no_evidence_is_an_error(suite):
    tests = suite.reported("--filter", "wrong/*", status=2).tests
    messages = {name.split("/")[1]: test["message"] for name, test in tests.items()}
    assert {test["status"] for test in tests.values()} == {"error"}
    assert "changed nothing" in messages["still"]
    assert "changed nothing" in messages["constant"]
    assert "precision" in messages["unread"]
    assert ".compute must be" in messages["compute"]
    assert "stored baseline has no noise" in messages["golden"]
    assert "parity_perturb cannot move" in messages["integers"]
