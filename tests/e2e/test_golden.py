"""Stored baselines."""

import shlex

import numpy as np
import pytest
from arrays import counting, opcodes_of, save_pickle

DRIFT = {"DRIFT": "1"}
OTHER = ["--hardware", "accelerator=tpu-v5p"]


@pytest.fixture
def suite(program):
    return program("e2e_stored")


def stored(suite):
    return {path: path.read_bytes() for path in suite.folder.glob("**/golden/**/*.safetensors")}


def test_a_missing_one_is_an_error_that_gives_the_command(suite):
    message = suite.reported(status=2).tests["stored/alone"]["message"]
    suite(*shlex.split(message.partition("record one with: ")[2])[1:], status=0)
    assert list(stored(suite)) == [suite.folder / "golden/stored/alone/default.safetensors"]


def test_a_change_fails_until_it_is_stored(suite):
    assert "2 new tensors" in suite("--update-golden", status=0).stdout
    before = stored(suite)
    assert len(before) == 2
    test = suite.reported(status=0).tests["stored/alone"]
    assert suite.folder / test["baseline"] in before
    suite(env=DRIFT, status=1)
    assert stored(suite) == before
    assert "1 of 2 tensors changed: output" in suite("--update-golden", env=DRIFT, status=0).stdout
    assert stored(suite).keys() == before.keys()
    suite(env=DRIFT, status=0)
    suite(status=1)


def test_other_hardware_falls_back_until_it_has_its_own(suite):
    suite("--update-golden", status=0)
    defaults = stored(suite)
    suite(*OTHER, status=0)
    suite(*OTHER, env=DRIFT, status=1)
    assert "2.000 × the baseline" in suite(*OTHER, "--update-golden", env=DRIFT, status=0).stdout
    suite(*OTHER, env=DRIFT, status=0)
    assert defaults.items() < stored(suite).items()
    suite(env=DRIFT, status=1)


def test_an_update_says_if_other_hardware_is_beyond_rounding_from_the_default(suite):
    def is_doubted(*flags, env):
        update = "--filter=stored/alone", "--update-golden"
        return "more than rounding" in " ".join(
            suite(*update, *flags, env=env, status=0).stdout.split()
        )

    assert not is_doubted(env={})
    assert not is_doubted(*OTHER, env={"ROUND": "1"})
    assert is_doubted(*OTHER, env=DRIFT) and is_doubted(*OTHER, env=DRIFT)
    assert not is_doubted(env=DRIFT) and not is_doubted(*OTHER, env=DRIFT)


def test_another_seed_is_no_verdict(suite):
    suite("--update-golden", "--golden-dir", "elsewhere/golden", "--seed", 5, status=0)
    assert "--seed 5" in suite("--golden-dir", "elsewhere/golden", status=2).stdout


def test_a_damaged_one_is_no_verdict(suite):
    suite("--update-golden", status=0)
    for path, content in stored(suite).items():
        path.write_bytes(content[:-1])
    suite(status=2)
    assert "restore or delete" in suite(*OTHER, "--update-golden", env=DRIFT, status=2).stdout


def test_an_update_names_a_change_that_the_norm_leaves_out(suite):
    suite("--update-golden", status=0)
    done = suite("--update-golden", env={"OVERFLOW": "1"}, status=0)
    assert "1 infinite" in done.stdout and "relative norm 0" not in done.stdout


def test_an_update_keeps_the_old_one_if_the_new_one_is_broken(suite):
    suite("--update-golden", status=0)
    before, broken = stored(suite), {"GIVE_NAN": "1"}
    done = suite("--update-golden", env=broken, status=2)
    assert "nothing was stored" in done.stdout and "NaN" in done.stdout
    assert stored(suite) == before
    suite("--update-golden", "--rule", "{fixed: {}, equal_nan: true}", env=broken, status=0)
    assert stored(suite) != before


@pytest.fixture
def checkpoint(program, tmp_path):
    """A stored test of a command whose two ranks each save these values."""

    def run(values, *flags, status, then=""):
        (tmp_path / "ranks").mkdir(exist_ok=True)
        for rank in range(2):
            saved = {"w": counting(2), "rank": rank} | values
            save_pickle(tmp_path / f"ranks/rank{rank}.pt", opcodes_of(saved, 2))
        (tmp_path / "write.sh").write_text(f'cp -r ranks "$1"; {then}')
        return program("e2e_runner")("--filter", "stored/command", *flags, status=status).stdout

    return run


def test_numbers_and_settings_are_stored_as_such(checkpoint):
    loss = np.float32(20.31)
    values = {"loss": float(loss), "name": "gpt", "step": 3}
    checkpoint(values, "--update-golden", status=0)
    assert "settings" not in checkpoint(values, "--strict", status=0)
    checkpoint(values | {"loss": float(np.nextafter(loss, np.float32(21)))}, status=0)
    assert "'gpt' against 'bert'" in checkpoint(values | {"name": "bert"}, status=0)
    checkpoint(values | {"step": 4}, status=1)


def test_a_setting_or_number_that_a_rule_names_must_agree(checkpoint, numparity, tmp_path):
    named = "--rule", "{match: [text, step], bitwise: {}}"
    checkpoint({"text": "a cat", "step": 3}, "--update-golden", status=0)
    assert "match" not in checkpoint({"text": "a cat", "step": 3}, *named, status=0)
    assert "'a dog'" in checkpoint({"text": "a dog", "step": 3}, *named, status=1)
    checkpoint({"step": 3}, *named, status=1)
    checkpoint({"text": "a cat"}, *named, status=1)
    (tmp_path / "older.yaml").write_text(named[1])
    (tmp_path / "newer.yaml").write_text("bitwise: {}")
    flags = "--older", "older.yaml", "--policy", "newer.yaml"
    assert "'text'" in numparity("audit", "ranks/rank0.pt", *flags, status=1).stdout


def test_an_unfinished_one_is_not_stored(checkpoint, tmp_path):
    assert "nothing was stored" in checkpoint({}, "--update-golden", then="sleep 1000 &", status=2)
    assert not list(tmp_path.glob("golden/**/*.safetensors"))
