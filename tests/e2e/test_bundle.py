"""The bundle's script, with stand-ins for the programs that it runs."""

import shutil

import pytest
from harness import ROOT, Program

PASSING = "echo '[====] Synthesis: Tested: 3 | Passing: 3 | Failing: 0'"
SKIPPING = "echo '[SKIP] a::b: no driver'; echo '[====] Synthesis: Tested: 0 | Passing: 0'"
SUITES = ["gpu_sums", "gpu_gemm", "gpu_allreduce", "e2e_gpu", "e2e_collectives"]
SCRIPTS = ["tests/bench/cuda/against_torch.py", "bindings/python/tests/test_gpu_check.py"]


def python(tests="echo 'a.py::b PASSED'"):
    return f"case $1 in -c) ;; -m) {tests} ;; *) echo f32 dot 1.2 1.1 MISSED ;; esac"


WITH_GPU = {"selftest_kernels": PASSING, "compute-sanitizer": PASSING, "python3": python()}
WITH_GPU |= {"bench_cuda_kernels": "echo f32 sum 1.1"}
WITH_GPU |= dict.fromkeys(SUITES, "echo '<testcase/>' >$2")
WITHOUT_GPU = {"selftest_kernels": SKIPPING, "compute-sanitizer": SKIPPING}
WITHOUT_GPU |= {"bench_cuda_kernels": "echo no driver; exit 77"}
WITHOUT_GPU |= {"python3": "echo PyTorch sees no GPU; exit 1"}
WITHOUT_GPU |= dict.fromkeys(SUITES, """echo '<testcase><skipped message="no"/>' >$2; exit 2""")


@pytest.fixture
def run(tmp_path):
    shutil.copytree(ROOT / "ci/gpu", tmp_path, dirs_exist_ok=True)

    def run(programs, *arguments, status):
        files = {f"bin/{name}": body for name, body in programs.items()}
        for name, body in (dict.fromkeys(SCRIPTS, "") | files).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / name).chmod(0o755)
        env = {"PATH": f"{tmp_path}/bin:/usr/bin:/bin", "PYTHON": ""}
        output = Program(tmp_path / "run", tmp_path)(*arguments, status=status, env=env).stdout
        rows = [line.split() for line in output.split("\n\n")[-2].splitlines()[1:]]
        return {row[0]: row[1] for row in rows}, output

    return run


def test_it_prints_the_figures_and_a_table(run, tmp_path):
    results, output = run(WITH_GPU, status=0)
    assert list(results.values()) == ["pass"] * 14
    assert list(results)[:3] == ["kernels", "against_torch", "bench_cuda_kernels"]
    assert "f32 sum 1.1" in output and "0 targets met, 1 missed" in output
    assert (tmp_path / "numparity-gpu-results/report.txt").read_text() == output


def test_no_gpu_is_no_verdict(run):
    results, output = run(WITHOUT_GPU, status=2)
    assert set(results.values()) == {"skipped"}
    assert "no driver" in output and "PyTorch sees no GPU" in output


@pytest.mark.parametrize(
    ("step", "name", "body"),
    [
        ("kernels", "selftest_kernels", f"{PASSING}; exit 1"),
        ("kernels", "selftest_kernels", "exit 0"),
        ("another", "selftest_another", "kill -KILL $$"),
        ("bench_cuda_kernels", "bench_cuda_kernels", "echo FAILED; exit 1"),
        ("bench_cuda_kernels", "bench_cuda_kernels", "exit 0"),
        ("test_gpu_check", "python3", python("echo 'a.py::b PASSED'; exit 1")),
        ("test_gpu_check", "python3", python("true")),
        ("gemm", "gpu_gemm", "echo '<testcase><error/>' >$2; exit 2"),
        ("gemm", "gpu_gemm", "exit 0"),
    ],
)
def test_a_step_that_fails_or_says_nothing_fails_the_run_and_no_other_step(run, step, name, body):
    run(WITH_GPU, status=0)
    results, output = run(WITH_GPU | {name: body}, status=1)
    assert {name: result for name, result in results.items() if result != "pass"} == {step: "FAIL"}
    assert f"FAILED: {step}." in output


def test_a_failure_is_quoted(run):
    body = f"echo '========= Invalid __global__ read'; {PASSING}; exit 1"
    results, output = run(WITH_GPU | {"compute-sanitizer": body}, "--only", "mem*", status=1)
    assert results == {"memcheck_kernels": "FAIL", "memcheck_gpu_statistics": "FAIL"}
    assert "Invalid __global__ read" in output


def test_skipped_tests_are_shown_with_their_reason(run):
    tests = "echo 'a.py::b SKIPPED'; echo 'SKIPPED [1] a.py:3: Use PyTorch 2.13'"
    results, output = run(WITH_GPU | {"python3": python(tests)}, status=0)
    assert results["test_gpu_check"] == "skipped" and "  Use PyTorch 2.13" in output


def test_it_says_how_to_run_what_the_time_did_not_allow(run):
    programs = WITH_GPU | {"gpu_sums": "exec sleep 60"}
    _, output = run(programs, "--seconds", "2", "--only", "sums,gemm", status=2)
    assert "--only sums,gemm" in output
