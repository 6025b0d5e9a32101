"""Parts of a sharded run join if they belong together, and only then."""

import json
import shutil

import numpy as np
import pytest
from stored_results import comparison, store, tensor

NAMES = [f"t{i}" for i in range(3)]
UNSAMPLED = 2000  # an element between the samples that every part takes


@pytest.fixture
def save(tmp_path):
    def write(path, wrong=None):
        arrays = {name: np.arange(20000, dtype="f4") + i for i, name in enumerate(NAMES)}
        if wrong:
            arrays[wrong][UNSAMPLED] = -1
        np.savez(tmp_path / path, **arrays)

    write("a.npz")
    write("b.npz")
    return write


def part(numparity, k, *flags, runs=("a.npz", "b.npz"), name=""):
    return numparity("compare", *runs, "--shard", f"{k}/3", "--json", f"{name}{k}", *flags)


@pytest.mark.parametrize("stale", [1, 2, 3])
def test_a_stale_part_hides_not_even_one_element(numparity, save, stale):
    part(numparity, stale)
    save("b.npz", wrong=NAMES[stale - 1])
    for k in {1, 2, 3} - {stale}:
        assert part(numparity, k).status == 0
    assert "had different inputs" in numparity("report", 1, 2, 3, status=2).stdout
    part(numparity, stale)
    numparity("report", 1, 2, 3, status=1)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--rtol", 2], "rules"),
        (["--policy", "policy.yaml"], "rules"),
        (["--test-policy", "norm: {bound: 0.5}"], "rules"),
        (["--strict"], "rules"),
        (["--rename", "t0=u"], "selections"),
    ],
)
def test_parts_that_were_judged_otherwise_do_not_join(numparity, tmp_path, save, flags, words):
    (tmp_path / "policy.yaml").write_text("version: 1\n")
    for k in (1, 2, 3):
        part(numparity, k, *flags * (k == 2))
    assert f"had different {words}" in numparity("report", 1, 2, 3, status=2).stdout


def test_content_counts_and_paths_do_not(numparity, tmp_path, save):
    for k in (1, 2, 3):
        (tmp_path / f"host{k}").mkdir()
        runs = [shutil.copy(tmp_path / run, tmp_path / f"host{k}") for run in ("a.npz", "b.npz")]
        (tmp_path / f"host{k}/policy.yaml").write_text("version: 1\n")
        part(numparity, k, "--policy", f"host{k}/policy.yaml", runs=runs)
    (test,) = numparity.reported("report", 3, 1, 2, status=0).tests.values()
    assert [each["name"] for each in test["tensors"]] == NAMES


def test_the_parts_of_two_candidates_find_their_own(numparity, save):
    save("c.npz", wrong="t1")
    for k in (1, 2, 3):
        part(numparity, k, name="b")
        part(numparity, k, name="c", runs=("a.npz", "c.npz"))
    tests = numparity.reported("report", "b1", "c3", "c2", "b2", "b3", "c1", status=1).tests
    assert (tests["b.npz"]["status"], tests["c.npz"]["status"]) == ("pass", "fail")


def test_a_part_without_a_fingerprint_joins_with_a_warning(numparity, tmp_path, save):
    for k in (1, 2, 3):
        part(numparity, k)
    older = json.loads((tmp_path / "2").read_text())
    del older["part"]["fingerprint"]
    (tmp_path / "2").write_text(json.dumps(older))
    assert "no fingerprint" in numparity("report", 1, 2, 3, status=0).stdout


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--seed", 1], "seeds"),
        (["--atol", 1], "rules"),
        (["--filter", "three/first"], "selections"),
    ],
)
def test_the_parts_of_a_suite_share_seed_rules_and_selection(program, numparity, flags, words):
    suite, right = program("e2e_runner"), ["--filter", "verdict/right"]
    suite(*right, "--shard", "1/2", "--json", 1, status=0)
    suite(*right, "--shard", "2/2", "--json", 2, *flags, status=0)
    assert f"had different {words}" in numparity("report", 1, 2, status=2).stdout


def test_the_parts_of_a_suite_share_their_stored_baselines(program, numparity):
    suite = program("e2e_stored")
    for k, env in ((1, {}), (2, {"DRIFT": "1"})):
        suite("--update-golden", env=env, status=0)
        suite("--shard", f"{k}/2", "--json", k, env=env, status=0)
    assert "had different inputs" in numparity("report", 1, 2, status=2).stdout
    suite("--shard", "1/2", "--json", 1, env=env, status=0)
    numparity("report", 1, 2, status=0)


def test_a_failure_that_no_tensor_carries_survives_the_join(numparity, tmp_path):
    strict = {"status": "fail", "message": "--strict fails this: w", "unchecked": "w is hollow"}
    for k, more in ((1, {}), (2, strict)):
        test = comparison([tensor(f"t{k}", position=k - 1)], **more)
        store(tmp_path / str(k), test, part={"index": k, "count": 2, "total": 2})
    done = numparity.reported("report", 1, 2, status=1)
    assert done.tests["b.safetensors"].items() >= strict.items()
    (failure,) = done.junit.iter("failure")
    assert (failure.get("type"), failure.get("message")) == ("unchecked", strict["message"])
