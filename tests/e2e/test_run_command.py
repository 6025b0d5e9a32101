"""numparity run: any two commands."""

import os
import shlex

import pytest
from harness import GRADIENTS, ROOT
from processes import processes_in

POLICY = ["--policy", GRADIENTS / "policy.yaml"]


def writes(stem):
    return f"cp {shlex.quote(str(GRADIENTS / 'fp32' / stem))}.safetensors {{out}}"


def run(numparity, *candidates, flags=(), status):
    each = [word for candidate in candidates for word in ("--candidate", candidate)]
    baseline = "echo >> baselines; " + writes("baseline")
    return numparity.reported("run", "--baseline", baseline, *each, *POLICY, *flags, status=status)


def test_each_candidate_is_a_case_and_the_baseline_runs_once(numparity, tmp_path):
    done = run(numparity, writes("good_dp2"), writes("bug_sum_not_mean"), status=1)
    assert [test["status"] for test in done.tests.values()] == ["pass", "fail"]
    assert len(list(done.junit.iter("testcase"))) == 2
    assert (tmp_path / "baselines").read_text() == "\n"


def test_a_run_folder_may_have_any_name(numparity):
    run(numparity, writes("good_dp2"), flags=["--run-dir", "it's $my (é) runs"], status=0)


@pytest.mark.parametrize(
    "command, words",
    [
        ("true {out}", "{out}"),
        (writes("good_dp2") + "; echo oh no; exit 3", "oh no"),
        ("echo text > {out}", "candidate"),
        ("setsid sleep 1000 & sleep 1000; true {out}", "2 s"),
    ],
)
def test_no_verdict(numparity, tmp_path, command, words):
    done = run(numparity, writes("good_dp2"), command, flags=["--timeout", 2], status=2)
    test = done.tests[command]
    assert test["status"] == "error"
    assert words in test["message"] + test.get("output", "")
    assert not processes_in(tmp_path)


@pytest.mark.parametrize("more", ["cp npy_edge/bf16.npy", "cp -r dcp_1rank"])
def test_nothing_that_a_command_wrote_goes_unjudged(numparity, more):
    folder = shlex.quote(str(ROOT / "tests/data/formats"))
    command = f"cd {folder}; cp model.safetensors {{out}}/; {more} {{out}}/extra"
    done = numparity("run", "--baseline", command, "--candidate", command, status=2)
    assert "cannot read 'extra'" in done.stdout


def test_both_sides_are_required(numparity):
    assert "--candidate" in numparity("run", "--baseline", "true", status=2).stderr


@pytest.mark.skipif("NUMPARITY_TORCH_PYTHON" not in os.environ, reason="needs PyTorch")
def test_real_ddp_against_one_process(numparity):
    python, script = os.environ["NUMPARITY_TORCH_PYTHON"], ROOT / "suites/ddp/train.py"
    launcher = "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    ddp = f"GLOO_SOCKET_IFNAME=lo {python} {launcher} {script} {{out}}"
    commands = ["--baseline", f"{python} {script} {{out}}", "--candidate", ddp]
    commands += ["--candidate", f"{ddp} --bug"]
    done = numparity.reported("run", *commands, "--rule", "norm: {bound: 1e-5}", status=1)
    assert [test["status"] for test in done.tests.values()] == ["pass", "fail"]


def test_one_flag_takes_several_whole_commands(numparity):
    more = [writes("bug_sum_not_mean")]
    done = run(numparity, writes("good_dp2"), flags=more, status=1)
    assert [test["status"] for test in done.tests.values()] == ["pass", "fail"]
    assert "in quotes" in run(numparity, "cp", flags=["a", "{out}"], status=2).stderr


@pytest.mark.parametrize(
    ("link", "other", "words"),
    [
        ("ln -s $PWD/last {out}", "ln -s $PWD/last {out}", "the same file"),
        ("ln last {out}/rank0", "ln last {out}/rank0", "the same file"),
        ("ln -s $PWD/last {out}", "cp last {out}", "changed after its command"),
    ],
)
def test_one_command_cannot_overwrite_the_output_of_the_other(numparity, link, other, words):
    baseline, candidate = (
        writes(stem).replace("cp", "cat").replace("{out}", f">last; {ending}")
        for stem, ending in (("baseline", link), ("bug_sum_not_mean", other))
    )
    done = numparity("run", "--baseline", baseline, "--candidate", candidate, status=2)
    assert words in done.stdout


def test_a_link_to_a_file_of_its_own_is_fine(numparity):
    run(numparity, writes("good_dp2").replace("cp", "ln -s", 1), status=0)


@pytest.mark.parametrize("side", [0, 1])
def test_a_writer_left_in_the_background_is_no_plain_pass(numparity, tmp_path, side):
    commands = [writes("baseline")] * 2
    commands[side] += "; sleep 1000 &"
    line = ["run", "--baseline", commands[0], "--candidate", commands[1]]
    assert "left a process running" in numparity(*line, status=0).stdout
    assert "left a process running" in numparity(*line, "--strict", status=1).stdout
    assert not processes_in(tmp_path)
