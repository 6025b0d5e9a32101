"""Workloads on GPUs and over NCCL, against the test doubles."""

import pytest

NO_GPU = {"CUDA_VISIBLE_DEVICES": "", "NUMPARITY_DEVICE_DOUBLE": ""}


@pytest.fixture
def doubles(build):
    folder = build / "lib/selftest"
    return {
        "NUMPARITY_DEVICE_DOUBLE": str(folder / "libdevice_double.so"),
        "NUMPARITY_NCCL_LIBRARY": str(folder / "nccl/libnccl.so.2"),
        "LD_LIBRARY_PATH": str(folder / "cublas"),
    }


@pytest.fixture
def run(program, doubles):
    def run(pattern, *arguments, status, **env):
        suite = program("e2e_gpu")
        return suite.reported("--filter", pattern, *arguments, status=status, env=doubles | env)

    return run


def only(outcome):
    (test,) = outcome.tests.values()
    return test


def statuses(outcome):
    return {test["status"] for test in outcome.tests.values()}


def test_tensors_on_the_gpu_are_recorded_with_its_facts(run):
    outcome = run("device/records/*", status=0)
    assert statuses(outcome) == {"pass"}
    hardware = outcome.tests["device/records/dp=2,device=cuda"]["hardware"]
    assert (hardware["gpu"], hardware["sm"]) == ("Test double (no GPU)", "80")
    assert only(run("device/bug/*", status=1))["status"] == "fail"


def test_idle_gpus_get_a_warning(run):
    tests = run("device/records/*", status=0).tests
    warned = {name: "idle" in str(test.get("warnings")) for name, test in tests.items()}
    assert warned == {
        "device/records/device=cuda": True,
        "device/records/dp=2,device=cuda": False,
        "device/records/dp=3,device=cuda": False,
    }


@pytest.mark.parametrize("case", ["device/bug/*", "nccl/total/dp=2,transport=nccl"])
def test_no_gpu_is_a_skip_unless_it_is_required(run, case):
    skipped = only(run(case, status=2, **NO_GPU))
    assert skipped["status"] == "skip"
    assert any(cause in skipped["message"] for cause in ("without CUDA", "driver", "no GPU"))
    assert only(run(case, "--require", "cuda", status=2, **NO_GPU))["status"] == "error"


def test_unmet_needs_are_skips_with_both_figures(run):
    tests = run("needs/*", status=2).tests
    for name, figures in {
        "gpus": ("needs 4 GPUs", "has 2"),
        "memory": ("2.0 GiB", "1.0 GiB"),
        "sm": ("sm_90", "sm_80"),
    }.items():
        test = tests[f"needs/{name}/device=cuda"]
        assert test["status"] == "skip"
        assert all(figure in test["message"] for figure in figures), test["message"]
    met = run("needs/*", status=0, DOUBLE_GPUS="4", DOUBLE_MIB="4096", DOUBLE_SM="90")
    assert statuses(met) == {"pass"}


def test_a_failed_cuda_call_is_named_with_its_rank_and_sizes(run):
    message = only(run("device/greedy/*", status=2))["message"]
    assert "rank 1" in message
    assert "cudaMalloc of 5.0 GiB on GPU 1" in message
    message = only(run("device/bug/*", status=2, DOUBLE_FAIL="copy"))["message"]
    assert "cudaMemcpy of 4,012 bytes" in message


@pytest.mark.parametrize("gpus", ["6", "1"])
def test_nccl_gives_the_bits_of_shared_memory_also_on_one_gpu(run, gpus):
    outcome = run("nccl/orders/*", status=0, DOUBLE_GPUS=gpus)
    assert [test["status"] for test in outcome.tests.values()] == ["pass"] * 4
    assert {test["hardware"]["nccl"] for test in outcome.tests.values()} == {"2.99.0"}


def test_a_workload_can_take_its_communicator(run):
    assert only(run("nccl/own_calls/*", status=0))["status"] == "pass"
    assert "add transport=nccl" in only(run("mistake/no_nccl/*", status=2))["message"]


def test_even_pieces_use_nccls_own_collectives(run):
    assert statuses(run("nccl/even_pieces/*", status=0)) == {"pass"}
    for function in ("ncclReduceScatter", "ncclAllGather"):
        outcome = run("nccl/even_pieces/*", status=2, DOUBLE_NCCL_FAIL=function)
        assert all(function in test["message"] for test in outcome.tests.values())


def test_no_nccl_is_a_skip_unless_it_is_required(run):
    missing = {"NUMPARITY_NCCL_LIBRARY": "/nonexistent"}
    assert statuses(run("nccl/total/*", "--require", "nccl", status=2, **NO_GPU)) == {"error"}
    assert statuses(run("nccl/total/*", status=2, **missing)) == {"skip"}
    assert statuses(run("nccl/total/*", "--require", "nccl", status=2, **missing)) == {"error"}


@pytest.mark.parametrize(
    ("order", "function", "words"),
    [
        ("", "ncclCommInitRank", "ncclCommInitRank as member 1 of 2 failed on rank 1"),
        ("", "ncclAllReduce", "ncclAllReduce of 1,003 f32 among 2 ranks failed on rank 1"),
        (",order=exact", "ncclRecv", "ncclSend of 2,000 bytes with ncclRecv of 2,012 failed"),
        ("", "ncclCommGetAsyncError", "among 2 ranks, once under way, failed on rank 1"),
    ],
)
def test_a_failed_nccl_call_is_named_with_its_rank_and_sizes(run, order, function, words):
    faults = {"DOUBLE_NCCL_FAIL": function, "DOUBLE_NCCL_FAIL_RANK": "1", "DOUBLE_FAIL": "poll"}
    test = only(run(f"nccl/total/dp=2,transport=nccl{order}", status=2, **faults))
    assert test["status"] == "error"
    assert words in test["message"]
    assert test["error_kind"] == ("device" if function == "ncclCommInitRank" else "system")


def test_a_rank_that_dies_is_blamed_and_not_the_link_that_it_breaks(run):
    test = only(run("fault/slow_death/*", status=2, DOUBLE_NCCL_FAIL="ncclCommGetAsyncError"))
    assert test["error_kind"] == "crash"
    assert test["message"].startswith("rank 1 of")


def test_nccl_may_be_set_not_to_block(run):
    outcome = run("nccl/total/*", "--filter", "nccl/even_pieces", status=0, NCCL_COMM_BLOCKING="0")
    assert [test["status"] for test in outcome.tests.values()] == ["pass"] * 4


@pytest.mark.parametrize("suite", ["gpu_sums", "gpu_gemm", "gpu_allreduce"])
def test_the_gpu_suites_skip_without_a_gpu(program, suite):
    assert statuses(program(suite).reported(status=2, env=NO_GPU)) == {"skip"}


@pytest.mark.parametrize(
    ("suite", "pattern"), [("e2e_gpu_sums", "*"), ("gpu_gemm", "*"), ("gpu_allreduce", "*/dp=[23]")]
)
def test_the_gpu_suites_hold_on_the_doubles(program, doubles, suite, pattern):
    outcome = program(suite).reported("--filter", pattern, status=0, env=doubles)
    assert statuses(outcome) == {"pass"}
