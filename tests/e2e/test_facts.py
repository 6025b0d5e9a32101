"""Facts of the user's own."""

import json

import pytest
from stored_results import case, store, tensor
from tensors import save

DRIFT = {"DRIFT": "1"}
POLICY = """\
rules: [norm: {bound: 1e-6}]
overrides:
  - when: {facts: {Build: "fast*", mpi: [mpich, ompi]}}
    norm: {bound: 0.1}
    reason: reassociated sums
"""


@pytest.fixture
def compare(numparity, tmp_path):
    save(tmp_path / "a", {"y": [1, 2, 3, 4]})
    save(tmp_path / "b", {"y": [1.01, 2, 3, 4]})
    (tmp_path / "policy.yaml").write_text(POLICY)
    return lambda *flags, status: numparity(
        "compare", "a", "b", "--policy=policy.yaml", *flags, status=status
    )


def test_an_override_holds_only_with_all_its_facts(compare):
    compare("--fact", "build=fastest", "--fact", "MPI=ompi", status=0)
    compare("--fact", "build=plain", "--fact", "mpi=ompi", status=1)
    assert "(--fact mpi=VALUE states it)" in compare("--fact", "build=fast", status=1).stdout
    assert "--fact=flags=-O2,-march=v3" in compare("--fact=flags=-O2,-march=v3", status=1).stdout


@pytest.mark.parametrize("fact", ["build", "build=", "=x", "a b=x", "a=unknown", "a=x | y", "a=>1"])
def test_a_bad_fact_is_refused(compare, fact):
    assert "--fact: " in compare("--fact", fact, status=2).output


@pytest.mark.parametrize("facts", ["fast", "{}", "{a: x, A: y}", "{a/b: x}", "{a: {b: c}}"])
def test_bad_facts_in_a_policy_are_refused(compare, tmp_path, facts):
    (tmp_path / "policy.yaml").write_text(f"- when: {{facts: {facts}}}\n  fixed:\n  reason: r\n")
    assert "policy.yaml:1" in compare(status=2).output


def test_the_guard_finds_an_override_behind_facts(compare, numparity, tmp_path):
    (tmp_path / "older.yaml").write_text("rules: [norm: {bound: 1e-6}]")
    audit = "audit", "a", "--policy=policy.yaml", "--older"
    assert (
        "On facts.build=fast..., facts.mpi=mpich"
        in numparity(*audit, "older.yaml", status=1).stdout
    )
    numparity(*audit, "policy.yaml", status=0)
    (tmp_path / "older.yaml").write_text(POLICY.replace("[mpich, ompi]", "mpich"))
    assert "facts.mpi=ompi" in numparity(*audit, "older.yaml", status=1).stdout


def test_each_set_of_facts_stores_its_own_baseline(program, tmp_path):
    def run(*flags, status=0, env=None):
        return program("e2e_stored")("--filter=stored/alone", *flags, status=status, env=env)

    run("--update-golden")
    default = tmp_path / "golden/stored/alone/default.safetensors"
    before = default.read_bytes()
    facts = "--fact=a=../1", "--fact=b=" + "long" * 50
    run(*facts, env=DRIFT, status=1)
    run(*facts, "--update-golden", env=DRIFT)
    run(*reversed(facts), env=DRIFT)
    run(facts[0])
    assert default.read_bytes() == before
    assert len(list(default.parent.iterdir())) == 2


def test_a_build_that_made_the_default_keeps_it(program):
    suite, fast = program("e2e_stored"), ["--filter=stored/alone", "--fact=build=fast"]
    suite(*fast, "--update-golden", env=DRIFT, status=0)
    suite(fast[0], "--update-golden", status=0)
    suite(*fast, env=DRIFT, status=0)
    suite(fast[0], status=0)


def test_parts_join_by_their_facts_which_label_them(program, numparity, tmp_path):
    def part(index, *facts):
        name = f"{index}{''.join(facts)}.json"
        flags = "--filter=stored", "--update-golden", f"--shard={index}/2", f"--json={name}"
        program("e2e_stored")(*flags, *facts, status=0)
        return name

    plain, fast = [part(1), part(2)], [part(1, "--fact=b=fast"), part(2, "--fact=b=fast")]
    assert "different rules or facts" in numparity("report", plain[0], fast[1], status=2).output
    merged = numparity.reported("report", plain[0], *fast, plain[1], status=0).results
    assert {test.get("machine") for test in merged["tests"]} == {None, "facts.b=fast"}


@pytest.mark.parametrize("fact", ["facts.build=fast", "fast_math=on", "contraction=on"])
def test_tuning_one_build_loosens_no_other(numparity, tmp_path, fact):
    def failed(measured, **facts):
        result = case("dp=2", [tensor("y", measured, "rounding")], hardware={"cpu": "Z"} | facts)
        return result | {"diagnosis": {"kind": "rounding"}}

    def rule_for(*facts):
        flags = "--policy=policy.yaml", "--test=decoder/gradients/dp=2", "--hardware=cpu=Z"
        return numparity("explain", "y", *flags, *facts, status=0).stdout.split("\n")[0]

    fast = failed(0.4, **dict([fact.split("=")]))
    for tests, plain in (
        ([fast], "0.0829"),
        ([failed(0.1), fast], "0.16"),
        ([fast, failed(0.1)], "0.16"),
    ):
        (tmp_path / "policy.yaml").write_text(json.dumps({"rules": [{"norm": {"bound": 0.0829}}]}))
        store(tmp_path / "r.json", *tests)
        numparity("tune", "r.json", "--policy=policy.yaml", "--reason=r", "--write", status=0)
        assert f"bound {plain}" in rule_for()
        assert "bound 0.61" in rule_for(f"--hardware={fact}")
