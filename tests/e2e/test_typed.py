"""Policies, layouts, flags and paths as people type them."""

import json
import re
import shutil
from pathlib import Path

import pytest
import yaml
from harness import GRADIENTS, Program
from installation import shell
from stored_results import NORM, case, store, tensor
from transports import MPIRUN_ENV, ON_ONE_HOST, require_mpi

RUNS = [GRADIENTS / f"bf16/{name}.safetensors" for name in ("baseline", "good_dp2")]
CLEAN = """\
version: 1
rules:
  - match: "*"
    fixed: {atol: 0.00001, rtol: 0.5, outliers: 0.05}
  - match: "*.weight.grad"
    norm: {k: 4, dtype: bf16}
overrides:
  - when: {gpu: "*A100*", cuda: ">=12.4"}
    match: "final_norm.*"
    norm: {bound: 0.001}
    reason: tight
"""
SPELLINGS = {
    "bom": ("\ufeff" + CLEAN).encode(),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "tabs": CLEAN.replace(": ", ":\t").replace("}\n", "}\t\n").encode(),
    "quoted": re.sub(r": ([\d.]+)", r': "\1"', CLEAN).encode(),
    "numbers": CLEAN.replace("0.00001", "1E-5").replace("0.5", ".5").replace("0.05", "5%").encode(),
    "capitals": re.sub(r"\w+:|bf16", lambda word: word[0].upper(), CLEAN).encode(),
    "bfloat16": CLEAN.replace("bf16", "bfloat16").encode(),
    "torch": CLEAN.replace("bf16", "torch.bfloat16").encode(),
    "json": json.dumps(yaml.safe_load(CLEAN), separators=(",", ":")).encode(),
    "json-with-tabs": json.dumps(yaml.safe_load(CLEAN), indent="\t").encode(),
}
AWKWARD = "l'\u00e9t\u00e9 [1] $HOME, \u6e2c\u8a66"


@pytest.fixture
def verdicts(numparity, tmp_path):
    def under(policy):
        (tmp_path / "p.yaml").write_bytes(policy)
        facts = ["--hardware", "GPU = nvidia a100", "--hardware=cuda=12.10"]
        outcome = numparity.reported("compare", *RUNS, "--policy", "p.yaml", *facts, status=1)
        tensors = outcome.results["tests"][0]["tensors"]
        return [
            (t["status"], t["limit"], t["rule"] | {"source": 0, "replaces": 0}) for t in tensors
        ]

    return under


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_policy_gives_the_same_verdicts_however_it_is_spelled(verdicts, spelling):
    clean = verdicts(CLEAN.encode())
    assert {rule.get("reason", rule["kind"]) for *_, rule in clean} == {"fixed", "norm", "tight"}
    assert SPELLINGS[spelling] != CLEAN.encode()
    assert verdicts(SPELLINGS[spelling]) == clean


@pytest.mark.parametrize(
    "flags",
    [
        ["--rule", "fixed: {atol: 1,5}"],
        ["--rule", "fixed: {atol: 1,5e-3, rtol: 0}"],
        ["--rule", "fixed: {rtol: 1,5%}"],
        ["--rule", "fixed: {atol: '1,5'}"],
        ["--rule", '{"fixed": {"atol": 1,5}}'],
        ["--rule", "ulp: {max: 1,000}"],
        ["--rule", "{when: {cuda: 1,5}, bitwise: {}, reason: r}"],
        ["--rule", "{when: {cuda: '1,5'}, bitwise: {}, reason: r}"],
        ["--rule", "{when: {cuda: '>=1,5'}, bitwise: {}, reason: r}"],
        ["--rule", "{when: {ranks: '<1,024'}, bitwise: {}, reason: r}"],
        ["--rule", "{version: 1,5}"],
        ["--rule", "align: {rename: {a: 1,5}}"],
        ["--atol", "1,5"],
        ["--rtol", "1,5%"],
        ["--hardware", "cuda=1,5"],
        ["--hardware", "ranks=1,5"],
        ["--timeout", "1,5"],
        ["--seed", "1,5"],
        ["--jobs", "1,5"],
        ["--shard", "1,5/2"],
    ],
    ids=" ".join,
)
def test_a_decimal_comma_is_refused(program, flags):
    message = program("e2e_typed")("--filter", "typed/fails", *flags, status=2).stderr
    assert re.search(r"after a comma|1,[05]", message), message


def test_a_decimal_comma_in_a_layout_is_refused(program):
    tests = program("e2e_typed").reported("--filter", "*comma*", status=2).tests
    assert "write numbers with a point" in tests["typed/comma"]["message"]
    assert "such as 1e-5" in tests["typed/quoted_comma/scale='1,5'"]["message"]


def test_an_axis_in_capitals_reaches_a_command(program):
    suite = program("e2e_typed")
    suite("--filter", "typed/command/dp=2", env={"TENSORS": str(RUNS[0])}, status=0)


def test_a_flag_takes_a_list_of_tags(program):
    def listed(*flags):
        return set(program("e2e_typed")("--list", *flags, status=0).stdout.splitlines())

    tagged = listed("--tag", "quick", "--tag", "slow")
    assert len(tagged) == 3
    assert listed("--tag", "Quick, slow") == tagged
    assert listed("--skip-tag", "quick,absent,slow") == listed() - tagged
    assert "'absent'" in program("e2e_typed")("--tag", "quick,absent", status=2).stderr


def test_values_for_each_side_may_have_spaces(numparity, tmp_path):
    (tmp_path / "a.bin").write_bytes(b"\x3f\x80" * 6)
    (tmp_path / "b.bin").write_bytes(b"\0\0\x80\x3f" * 6)
    flags = ["--shape", "2 X 3", "--dtype", "torch.bfloat16 , Float32", "--endian", "Big, little"]
    numparity("compare", "a.bin", "b.bin", *flags, "--cast", "--atol", " 0", status=0)


@pytest.fixture
def awkward(tmp_path):
    folder = tmp_path / AWKWARD
    folder.mkdir()
    (folder / f"{AWKWARD}.yaml").write_text("norm: {bound: 0.001}\n")
    return folder


def offered_commands(output):
    return re.findall(r"(?:repeat: | (?=numparity compare ))(.*)", output)


def test_awkward_paths_in_a_comparison_and_its_repeat_command(numparity, awkward):
    runs = [shutil.copy(run, awkward / f"{AWKWARD} {run.name}") for run in RUNS]
    flags = ["--policy", awkward / f"{AWKWARD}.yaml", "--json", awkward / "new folder/r.json"]
    output = numparity("compare", *runs, *flags, status=1).stdout
    assert f"{AWKWARD}.yaml:1" in numparity("report", flags[-1], "-v", status=1).stdout
    (repeat,) = offered_commands(output)
    again = shell(f"PATH={numparity.path.parent} {repeat}", awkward, status=1)
    assert again.splitlines()[:3] == output.splitlines()[:3]


def test_awkward_paths_in_a_suite_and_the_commands_that_it_offers(build, awkward):
    suite = Program(shutil.copy(build / "bin/e2e_typed", awkward / AWKWARD), awkward)
    policy = ["--policy", awkward / f"{AWKWARD}.yaml"]
    offers = offered_commands(suite("--filter", "typed/fails", *policy, status=1).stdout)
    assert len(offers) == 2
    for command in offers:
        assert "1.250" in shell(f"PATH={build}/bin {command}", awkward.parent, status=1)


def test_awkward_paths_under_mpi(build, awkward):
    env = require_mpi(build)
    suite = Program(shutil.copy(build / "bin/e2e_typed", awkward / AWKWARD), awkward)
    assert "2 passed" in suite("--tag", "quick", status=0, env=env).stdout
    mpirun = Program(Path("mpirun"), awkward)
    line = [*ON_ONE_HOST, "-n", 2, suite.path, "--tag", "quick", "--run-dir", awkward]
    assert "2 passed" in mpirun(*line, status=0, env=MPIRUN_ENV).stdout


@pytest.mark.parametrize("out", ["{out}", "'{out}'", '"{out}"', '"{out}/a b"', "{out}.safetensors"])
def test_an_awkward_path_in_out(numparity, awkward, out):
    copy = f'cp "$TENSORS" {out}'
    flags = ["--baseline", copy, "--candidate", copy, "--run-dir", awkward]
    numparity("run", *flags, env={"TENSORS": str(RUNS[0])}, status=0)


TUNED = {
    "bom and crlf": "\ufeff"
    + "rules:\n- match: '*'\n  norm: {bound: LIMIT} # \u00e9\n".replace("\n", "\r\n"),
    "cr": "# One.\r# Two.\rrules:\r- norm:\r    bound: LIMIT\r",
    "tabs and capitals": "RULES:\n- NORM:\t{BOUND:\tLIMIT}\t# \u6e2c\nOverrides:\t[]\n",
    "pasted line separator": "# a\u2028# b\nrules:\n- norm: {bound: LIMIT}\n# stays as it is\n",
    "json": '{\r\n\t"rules":[{"match":["\u00e9","*"],"norm":{"bound":LIMIT}}]\r\n}',
}


@pytest.mark.parametrize("limit", ['"0.0829"', '"8.29 %"', "8.29E-2"])
@pytest.mark.parametrize("spelling", TUNED)
def test_tune_changes_only_what_it_must(numparity, awkward, spelling, limit):
    policy, link = awkward / "p.yaml", awkward / "link.yaml"
    policy.write_bytes(TUNED[spelling].replace("LIMIT", limit).encode())
    policy.chmod(0o640)
    link.symlink_to(policy)
    explained = numparity("explain", "y", "--policy", policy, status=0).stdout
    rule = NORM | {"source": "link.yaml:" + re.search(r"p\.yaml:(\d+)", explained)[1]}
    tune = ["tune", awkward / "r.json", "--policy", link, "--reason", AWKWARD, "--write"]

    store(awkward / "r.json", case("dp=2", [tensor("y", 0.00109, rule=rule)]))
    numparity(*tune, "--tighten", status=0)
    tightened = TUNED[spelling].replace("LIMIT", "0.0033")
    assert policy.read_bytes() == tightened.encode()

    failed = case("dp=2", [tensor("y", 0.1, kind="rounding")], hardware={"gpu": "T4"})
    store(awkward / "r.json", failed | {"diagnosis": {"kind": "rounding", "text": "r"}})
    numparity(*tune, status=0)
    characters = iter(policy.read_bytes().decode())
    assert all(character in characters for character in tightened)
    asking = ["y", "--policy", policy, "--hardware=gpu=T4", "--test=decoder/gradients/dp=2"]
    assert AWKWARD in numparity("explain", *asking, status=0).stdout.splitlines()[0]
    assert (link.is_symlink(), policy.stat().st_mode & 0o777) == (True, 0o640)
