"""Whatever a rank does, its case gets an error that says so, and nothing is left running."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from harness import Program
from processes import processes_in, wait_until
from transports import require_mpi


def run(build, folder, *flags, status, env=None):
    suite = Program(build / "bin/e2e_faults", folder)
    done = suite.reported(*flags, status=status, env={"TMPDIR": str(folder)} | (env or {}))
    assert not processes_in(folder)
    assert len(list(done.junit.iter("testcase"))) == len(done.tests)
    return {name.rpartition("=")[2]: test for name, test in done.tests.items()}


@pytest.fixture(scope="module")
def ends(build, tmp_path_factory):
    return run(build, tmp_path_factory.mktemp("ends"), "--filter", "fault/ends", status=2)


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("abort", "crash", "killed by signal 6 (SIGABRT); it was in its own code, after barrier"),
        ("exit0", "exit", "exited with status 0 before its workload had ended"),
        ("exit3", "exit", "exited with status 3"),
        ("kill", "killed", "killed by signal 9 (SIGKILL)"),
        ("fail", "workload", ": the answer is 41"),
        ("fail-abort", "workload", ": the answer is 41\nAfterwards it was killed by signal 6"),
        ("fail-hang", "workload", ": the answer is 41"),
        ("disk", "system", "rank-1.safetensors: File too large; make room"),
        ("late", "crash", "(SIGABRT) after its workload had ended"),
    ],
)
def test_the_rank_that_failed_is_named_and_not_those_that_wait(ends, fault, kind, words):
    test = ends[fault]
    assert (test["status"], test["error_kind"]) == ("error", kind)
    assert test["message"].startswith(f"rank 1 of dp=3,fault={fault}")
    assert words in test["message"]
    assert f"[rank 1]\nlast words of {fault}\n" in test["output"]


def test_retries_never_hide_a_workloads_own_fault(build, tmp_path):
    cases = [f"fault/ends/dp=3,fault={fault}" for fault in ("abort", "exit3", "kill")]
    filters = [word for case in cases for word in ("--filter", case)]
    tests = run(build, tmp_path, *filters, "--retries", 1, status=2)
    repeats = {fault: len(test["attempts"]) for fault, test in tests.items()}
    assert repeats == {"abort": 0, "exit3": 0, "kill": 1}


def test_tear_down_runs_after_an_error_and_later_cases_run(ends):
    assert ends["fail"]["output"].endswith("torn down\n")
    assert ends["3"]["status"] == "pass"


def test_a_kill_comes_with_its_evidence(ends):
    message = ends["kill"]["message"]
    assert "This test used too much" not in message
    for words in ("The test's peak: ", "limit: ", "free: ", "OOM kills"):
        assert words in message


def test_each_rank_has_its_own_peak(ends):
    peaks = ends["grow"]["peak_memory"]
    assert [peak > 160 << 20 for peak in peaks] == [False, True, False]
    assert min(ends["abort"]["peak_memory"]) > 0


def test_a_rank_behind_mpiexec_is_reported_in_the_same_way(build, tmp_path):
    (test,) = run(
        build, tmp_path, "--filter", "fault/on_mpi", status=2, env=require_mpi(build)
    ).values()
    assert test["message"].startswith(
        "rank 1 of dp=3,transport=mpi,fault=exit3 exited with status 3"
    )
    assert test["output"].endswith("[rank 1]\nlast words of exit3\n")
    assert min(test["peak_memory"]) > 0


def test_a_time_out_names_the_rank_that_never_arrived(build, tmp_path):
    tests = run(build, tmp_path, "--filter", "fault/stalls", "--jobs", 2, "--retries", 1, status=2)
    for test in tests.values():
        assert (test["error_kind"], test["attempts"]) == ("timeout", [])
        assert "never arrived: rank 1, in its own code, after barrier" in test["message"]
        assert "waiting: ranks 0, 2, each in allreduce" in test["message"]
    output = tests["chatter"]["output"]
    assert len(output) < 5000
    assert "left out]\nand on?and on\n" in output


def test_declared_memory_is_enforced(build, tmp_path):
    tests = run(build, tmp_path, "--filter", "memory/declared", "--retries", 1, status=2)
    for fault in ("grow", "grow-hang"):
        assert tests[fault]["error_kind"] == "memory"
        assert "this test used too much memory" in tests[fault]["message"]
        assert "declares 128 MiB" in tests[fault]["message"]
        assert not tests[fault].get("attempts")
    assert tests["2"]["status"] == "pass"


def test_unmet_needs_are_skips_with_both_figures(build, tmp_path):
    tests = run(build, tmp_path, "--filter", "*/absent/*", status=2)
    memory, gpu = tests["2"], tests["''"]
    assert (memory["status"], gpu["status"], gpu["error_kind"]) == ("skip", "skip", "cuda")
    assert "needs 1000 TiB of memory, and " in memory["message"]
    assert " is free of " in memory["message"]
    assert "needs 1 GPU, and has 0" in gpu["message"]


@pytest.mark.parametrize(("fault", "status"), [("daemon", 0), ("daemon-abort", 2)])
def test_a_daemon_ends_with_its_case(build, tmp_path, fault, status):
    run(build, tmp_path, "--filter", f"fault/spawns/dp=2,fault={fault}", status=status)
    assert (tmp_path / "daemon").exists()


def parent_of(pid):
    return int(Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[1])


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
@pytest.mark.parametrize("generations", [0, 1])
def test_a_daemon_ends_when_the_processes_above_it_are_killed(build, tmp_path, generations, number):
    with subprocess.Popen(
        [build / "bin/e2e_faults", "--filter", "fault/spawns/dp=2,fault=daemon-hang"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.DEVNULL,
    ) as suite:
        note = tmp_path / "parent"
        wait_until(lambda: note.exists() and note.read_text().endswith("\n"))
        subreaper = int(note.read_text())
        os.kill(parent_of(subreaper) if generations else subreaper, number)
        assert suite.wait(60) == 2
    assert not processes_in(tmp_path)
