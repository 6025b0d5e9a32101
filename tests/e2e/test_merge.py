"""numparity report over the results of several jobs."""

import pytest
from harness import GRADIENTS
from stored_results import case, comparison, store, tensor


def part(index, count, total):
    return {"index": index, "count": count, "total": total}


def test_stored_results_render_the_same_again(numparity):
    runs = (GRADIENTS / f"bf16/{name}.safetensors" for name in ("baseline", "bug_sum_not_mean"))
    first = numparity.reported("compare", *runs, status=1)
    results, junit = first.results, (first.folder / "junit.xml").read_text()
    (first.folder / "results.json").rename(first.folder / "stored.json")
    again = numparity.reported("report", "stored.json", status=1)
    assert (again.results, again.stdout) == (results | {"merged": True}, first.stdout)
    assert (again.folder / "junit.xml").read_text() == junit


def test_one_test_on_two_machines_stays_two_cases(numparity, tmp_path):
    for gpu, measured in (("A100", 0.01), ("H100", 1)):
        facts = {"arch": "x86_64", "gpu": gpu, "ranks": "2"}
        tests = case("dp=2", [tensor("y", measured)], hardware=facts)
        store(tmp_path / f"{gpu}.json", tests, case("dp=4", status="skip", hardware={}))
    outcome = numparity.reported("report", "A100.json", "H100.json", status=1)
    assert [each.get("name") for each in outcome.junit.iter("testcase")] == [
        f"decoder/gradients/dp={dp} [gpu={gpu}]" for gpu in ("A100", "H100") for dp in (2, 4)
    ]
    assert [suite.get("failures") for suite in outcome.junit] == ["0", "1"]
    assert "no fact" not in outcome.stdout


def test_two_machines_that_no_fact_tells_apart_get_a_warning(numparity, tmp_path):
    for name, seed, cpu in [("a", 7, "A"), ("twin", 7, "A"), ("reseeded", 8, "A"), ("b", 7, "B")]:
        store(tmp_path / name, case("dp=2", [tensor("y")], seed=seed, hardware={"cpu": cpu}))
    for others, count in [(["twin"], 1), (["b", "twin"], 1), (["reseeded"], 0)]:
        warnings = numparity.reported("report", "a", *others, status=0).results.get("warnings", [])
        assert len(warnings) == count
        assert all("gradients/dp=2, and no fact tells them apart" in text for text in warnings)


@pytest.fixture
def parts(tmp_path):
    """A comparison of six tensors, whole and in three parts. Only the second part fails."""
    tensors = [tensor(f"t{i}", 1 if i == 4 else 0.01) for i in range(6)]
    unused = "policy.yaml:7: this rule matched no tensor"
    store(
        tmp_path / "whole", comparison(tensors, matched_rules=["policy.yaml:5"]), warnings=[unused]
    )
    for k in (1, 2, 3):
        test = comparison([tensors[i] | {"position": i} for i in range(k - 1, 6, 3)])
        test["repeat"] += f" --shard {k}/3"
        test["matched_rules"] = ["policy.yaml:5"] * (k == 3)
        warnings = [unused] + [unused.replace("7", "5")] * (k != 3)
        store(tmp_path / str(k), test, part=part(k, 3, 6), warnings=warnings)


def test_the_parts_of_a_comparison_join_into_the_whole(numparity, parts):
    whole = numparity.reported("report", "whole", status=1).results
    joined = numparity.reported("report", 3, 1, 2, status=1).results
    del whole["tests"][0]["diagnosis"]  # made up here, and found anew by the join
    assert "diagnosis" in joined["tests"][0]
    del joined["tests"][0]["diagnosis"]
    assert joined == whole


def test_a_part_with_nothing_to_compare_counts_only_if_it_lost_tensors(numparity, tmp_path):
    idle = {"status": "error", "message": "nothing was compared"}
    ignored = {"name": "rng", "status": "skip"}
    store(tmp_path / "idle", comparison([ignored], **idle), part=part(1, 2, 2))
    store(tmp_path / "broken", comparison([], **idle), part=part(1, 2, 2))
    store(tmp_path / "busy", comparison([tensor("y", position=1)]), part=part(2, 2, 2))
    numparity("report", "idle", "busy", status=0)
    assert "nothing was compared" in numparity("report", "broken", "busy", status=2).stdout


@pytest.mark.parametrize("given", [(1, 3), (1, 1, 3), (1, 2, 3, 1)])
def test_a_missing_part_of_a_comparison_is_no_verdict(numparity, parts, given):
    outcome = numparity.reported("report", *given, status=2)
    assert "part 2 of 3 is missing" in outcome.stdout
    assert outcome.junit.get("errors") != "0"


def test_parts_that_overlap_are_no_verdict(numparity, tmp_path):
    for k in (1, 2):
        store(tmp_path / str(k), comparison([tensor("same", position=1)]), part=part(k, 2, 2))
    assert "do not add up" in numparity("report", 1, 2, status=2).stdout


def test_the_parts_of_a_suite_must_all_be_there(numparity, tmp_path):
    for k in (1, 2):
        store(tmp_path / str(k), case(f"dp={k}", [tensor("y")]), part=part(k, 2, 2))
    store(tmp_path / "hollow", part=part(2, 2, 2))
    assert len(numparity.reported("report", 1, 2, status=0).tests) == 2
    assert "part 1 of 2 is missing" in numparity("report", 2, status=2).stdout
    assert "do not add up" in numparity("report", 1, "hollow", status=2).stdout


def test_a_job_that_left_nothing_is_no_verdict(numparity, tmp_path):
    store(tmp_path / "good", case("dp=2", [tensor("y")]))
    store(tmp_path / "empty")
    assert "hold no test" in numparity("report", "good", "empty", status=2).stdout
    outcome = numparity.reported("report", "good", "absent", status=2)
    assert "cannot open absent" in outcome.stderr
    assert outcome.junit.get("errors") == "1"
