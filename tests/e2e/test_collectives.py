"""One set of tests for every transport."""

import os
import shutil
import signal
import subprocess

import pytest
from processes import processes_in, wait_until
from transports import environment_for, on, require_mpi

CHECKS = [
    "sums/dp=5,order=exact",
    "sums/dp=5,order=ring",
    "sums/dp=5,order=tree",
    "sums/dp=5,order=chain",
    "sums/dp=3",
    "groups/dp=3,tp=2",
]

MISTAKES = {
    "disagree_on_operation/dp=2": [
        "disagree on the operation",
        "rank 0: allreduce of 4 f32 on dp",
        "rank 1: allreduce_max of 4 f32 on dp",
    ],
    "disagree_on_count/dp=2": ["the count", "rank 0: allreduce of 4", "rank 1: allreduce of 5"],
    "disagree_on_dtype/dp=2": ["the dtype", "of 4 f32", "of 4 i32"],
    "disagree_on_root/dp=2": ["the root", "from position 0", "from position 1"],
    "disagree_on_axis/dp=2,tp=2": ["the axis", "barrier on dp,tp", "barrier on tp,dp"],
    "disagree_on_pieces/dp=2": ["do not add up to 8", "rank 0 has 4, rank 1 has 3"],
    "disagree_in_alltoall/dp=2": ["rank 0: sends 2", "rank 1: expects 3"],
    "disagree_on_message/dp=2": ["rank 0: send of 4 f32", "rank 1: receive of 5 f32"],
    "finish_early/dp=2": ["rank 1 finished while rank 0 waits", "barrier on dp (call 2)"],
    "never_receive/dp=2": ["rank 1 finished without receiving a message from rank 0"],
    "never_send/dp=2": ["rank 1 finished while rank 0 waits", "receive of 4 f32"],
    "receive_first/dp=2": ["deadlock", "waiting for rank 1", "waiting for rank 0"],
    "receive_from_self/dp=2": ["a message from itself"],
    "pass_null/dp=2": ["rank 1 of", "parity_allreduce: buffer is NULL"],
    "pass_negative_count/dp=2": ["negative count"],
    "pass_bad_peer/dp=2": ["dp has no position 2"],
    "overlap/dp=2": ["buffers overlap"],
    "ask_for_mpi/dp=2": ["add transport=mpi"],
    "crash/dp=3": ["rank 1 of", "SIGABRT", "after barrier on dp (call 1)"],
}

# The others are found by code that no transport takes part in.
MISTAKES_ON_MPI = [
    "disagree_on_count/dp=2",
    "finish_early/dp=2",
    "never_receive/dp=2",
    "crash/dp=3",
]


def only_case(outcome):
    (case,) = outcome.tests.values()
    return case


@pytest.mark.parametrize("transport", ["local", "mpi", "nccl"])
def test_collectives_match_the_oracle(program, build, transport):
    filters = [
        word for case in CHECKS for word in ("--filter", on(transport, f"collectives/{case}"))
    ]
    outcome = program("e2e_collectives").reported(
        *filters, env=environment_for(transport, build), status=0
    )
    assert [case["status"] for case in outcome.tests.values()] == ["pass"] * len(CHECKS)


def test_128_ranks(program):
    outcome = program("e2e_collectives").reported("--filter", "*/crowd/*", status=0)
    assert len(only_case(outcome)["peak_memory"]) == 128


def test_the_worked_examples_of_each_order(program):
    outcome = program("e2e_collectives").reported("--filter", "*/worked/*", status=0)
    assert [case["status"] for case in outcome.tests.values()] == ["pass"] * 4


@pytest.mark.parametrize(
    ("transport", "case"),
    [("local", case) for case in MISTAKES] + [("mpi", case) for case in MISTAKES_ON_MPI],
)
def test_a_mistake_is_an_error_at_once(program, build, transport, case):
    outcome = program("e2e_misuse").reported(
        "--filter", on(transport, f"misuse/{case}"), env=environment_for(transport, build), status=2
    )
    result = only_case(outcome)
    assert result["status"] == "error"
    assert result["error_kind"] != "timeout"
    for words in MISTAKES[case]:
        assert words in result["message"]


def test_a_hang_on_mpi_names_the_rank_that_never_arrived(program, build, tmp_path):
    env = require_mpi(build) | {"TMPDIR": str(tmp_path)}
    for limit in (3, 12, 48):  # a loaded machine may not get as far as the hang
        outcome = program("e2e_misuse").reported(
            "--filter", "misuse/hang/dp=3,transport=mpi", "--timeout", limit, env=env, status=2
        )
        result = only_case(outcome)
        if "waiting: ranks 0, 2, each in allreduce" in result["message"]:
            break
    assert "never arrived: rank 1, in its own code, after barrier on dp" in result["message"]
    assert all(result["peak_memory"])
    assert processes_in(tmp_path) == []


def test_killing_the_suite_leaves_nothing_of_mpi(build, tmp_path):
    """Open MPI's segments lie in the run directory, not in /dev/shm, and go with it."""
    suite = subprocess.Popen(
        [build / "bin/e2e_misuse", "--filter", "misuse/hang/dp=3,transport=mpi"],
        env=os.environ | require_mpi(build) | {"TMPDIR": str(tmp_path)},
        stdout=subprocess.DEVNULL,
    )
    try:
        wait_until(lambda: len(list(tmp_path.glob("*/*.work/*_segment*"))) == 3)
    finally:
        suite.send_signal(signal.SIGKILL)
        suite.wait()
    wait_until(lambda: not processes_in(tmp_path) and not list(tmp_path.iterdir()))


def test_a_workload_makes_its_own_mpi_calls(program, build, tmp_path):
    env = require_mpi(build) | {"TMPDIR": str(tmp_path)}
    outcome = program("e2e_own_mpi").reported("--retries", 1, env=env, status=2)
    assert [case["status"] for case in outcome.tests.values()] == ["pass", "fail", "error"]
    assert outcome.tests["own_mpi/aborts/tp=3,transport=mpi"]["attempts"] == []


def test_a_missing_plug_in_is_a_skip_with_the_remedy(program, build, tmp_path):
    library = tmp_path / "elsewhere/lib"
    library.mkdir(parents=True)
    shutil.copy(build / "lib/libnumparity-main.so.0", library)
    env = {"LD_LIBRARY_PATH": str(library)}
    suite, case = program("e2e_collectives"), "collectives/sums/dp=3,transport=mpi"
    result = only_case(suite.reported("--filter", case, env=env, status=2))
    assert result["status"] == "skip"
    assert "-DPARITY_MPI=ON" in result["message"]
    required = suite.reported("--filter", case, "--require", "mpi", env=env, status=2)
    assert only_case(required)["status"] == "error"


def test_a_missing_mpiexec_is_a_skip_with_the_remedy(program, build, tmp_path):
    env = require_mpi(build) | {"NUMPARITY_MPIEXEC": str(tmp_path / "absent")}
    case = "collectives/sums/dp=3,transport=mpi"
    result = only_case(program("e2e_collectives").reported("--filter", case, env=env, status=2))
    assert result["status"] == "skip"
    assert "install openmpi-bin" in result["message"]


def test_an_mpiexec_that_starts_worlds_of_one_is_an_error(program, build, tmp_path):
    mpiexec = tmp_path / "mpiexec"
    mpiexec.write_text(
        '#!/bin/sh\nOMPI_COMM_WORLD_RANK=0 "$3" &\nOMPI_COMM_WORLD_RANK=1 "$3" &\nwait\n'
    )
    mpiexec.chmod(0o755)
    env = require_mpi(build) | {"NUMPARITY_MPIEXEC": str(mpiexec)}
    case = "misuse/ask_for_mpi/dp=2,transport=mpi"
    result = only_case(program("e2e_misuse").reported("--filter", case, env=env, status=2))
    assert "the launcher is broken" in result["message"]
    assert "MPI says rank 0 of 1" in result["message"]


@pytest.mark.parametrize("transport", ["local", "mpi"])
def test_buffers_in_gpu_memory_work_on_host_transports(program, build, transport):
    env = environment_for("nccl", build) | environment_for(transport, build)
    case = on(transport, "buffers/on_gpu/dp=2,device=cuda")
    assert only_case(program("e2e_buffers").reported("--filter", case, env=env))["status"] == "pass"


def test_execution_order_follows_messages(program):
    outcome = program("e2e_buffers").reported("--filter", "buffers/backwards/*", status=0)
    names = [tensor["name"] for tensor in only_case(outcome)["tensors"]]
    assert names == ["z", "y", "x"]


@pytest.mark.skipif("NUMPARITY_LARGE_TESTS" not in os.environ, reason="needs 11 GiB of memory")
@pytest.mark.parametrize("transport", ["local", "mpi"])
def test_counts_above_2_to_the_31(program, build, transport):
    case = on(transport, "buffers/huge/dp=2")
    outcome = program("e2e_buffers").reported(
        "--filter", case, env=environment_for(transport, build), status=0
    )
    assert only_case(outcome)["status"] == "pass"
