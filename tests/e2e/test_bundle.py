"""The bundle's script, with stand-ins for the programs that it runs."""

import shutil

import pytest
from harness import ROOT, Program

PASSING = "echo '[====] Synthesis: Tested: 3 | Passing: 3 | Failing: 0'"
SKIPPING = "echo '[SKIP] a::b: no driver'; echo '[====] Synthesis: Tested: 0 | Passing: 0'"
SUITES = ["gpu_sums", "gpu_gemm", "gpu_allreduce", "e2e_gpu", "e2e_collectives"]
WITH_GPU = {"selftest_kernels": PASSING, "bench_cuda": "echo f32 sum 1.1"}
WITH_GPU |= dict.fromkeys(SUITES, "echo '<testcase/>' >$2")
WITHOUT_GPU = {"selftest_kernels": SKIPPING, "bench_cuda": "echo no driver; exit 77"}
WITHOUT_GPU |= dict.fromkeys(SUITES, """echo '<testcase><skipped message="no"/>' >$2; exit 2""")


@pytest.fixture
def run(tmp_path):
    def run(programs, status):
        (tmp_path / "bin").mkdir(exist_ok=True)
        for name, body in ({"compute-sanitizer": PASSING} | programs).items():
            (tmp_path / "bin" / name).write_text(f"#!/bin/sh\n{body}\n")
            (tmp_path / "bin" / name).chmod(0o755)
        script = Program(shutil.copy(ROOT / "ci/gpu/run", tmp_path), tmp_path)
        output = script(status=status, env={"PATH": f"{tmp_path}/bin:/usr/bin:/bin"}).stdout
        rows = [line.split() for line in output.split("\n\n")[0].splitlines()[2:]]
        return {row[0]: row[1] for row in rows}, output

    return run


def test_it_prints_a_table_and_the_figures(run):
    results, output = run(WITH_GPU, status=0)
    assert list(results.values()) == ["pass"] * 9
    assert "f32 sum 1.1" in output


def test_no_gpu_is_no_verdict(run):
    results, output = run(WITHOUT_GPU, status=2)
    assert set(results.values()) == {"skipped"}
    assert "no driver" in output


@pytest.mark.parametrize(
    ("step", "name", "body"),
    [
        ("kernels", "selftest_kernels", f"{PASSING}; exit 1"),
        ("kernels", "selftest_kernels", "exit 0"),
        ("benchmark", "bench_cuda", "exit 2"),
        ("gemm", "gpu_gemm", "echo '<testcase><error/>' >$2; exit 2"),
        ("gemm", "gpu_gemm", "exit 0"),
        ("memcheck", "compute-sanitizer", f"{PASSING}; exit 1"),
    ],
)
def test_a_step_that_fails_or_says_nothing_fails_the_run(run, step, name, body):
    run(WITH_GPU, status=0)
    results, _ = run(WITH_GPU | {name: body}, status=1)
    assert results[step] == "FAIL"
