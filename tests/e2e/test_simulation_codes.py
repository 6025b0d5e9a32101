"""What simulation codes need: a plain MPI_Comm, MPI_COMM_WORLD, their own axes, and debugging."""

import re
import subprocess

import pytest
from harness import ROOT, Program
from installation import shell
from test_launchers import mpirun  # noqa: F401
from test_own_programs import WARNINGS, compiled  # noqa: F401
from transports import require_mpi

# ruff: noqa: F811
WORLD = """
#include <numparity/mpi.h>
static void total(parity_run *run)
{
    int rank, ranks, sum = 0;
    if (parity_setting_flag(run, "init", false))
        MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int i = rank; i < 100; i += ranks)
        sum += i;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    PARITY_RECORD(run, "sum", &sum);
}
#define TOTAL(name, ...) PARITY_TEST(world, name, .workload = total, __VA_ARGS__)
TOTAL(told, .setup = parity_mpi_use_world, .layouts = "dp=2,transport=mpi; axis.x=3,transport=mpi");
TOTAL(local, .setup = parity_mpi_use_world, .layouts = "dp=2");
TOTAL(twice, .setup = parity_mpi_use_world, .baseline = "init=on", .layouts = "dp=2,transport=mpi");
TOTAL(untold, .layouts = "dp=2,transport=mpi");
TOTAL(unused, .baseline = "transport=mpi", .layouts = "dp=2,transport=mpi");
"""


def test_exact_sums_on_a_plain_communicator(compiled, mpirun):
    source = (ROOT / "tests/e2e/programs/mpi/exact_sums.c").read_text()
    program = compiled(source, f"mpicc -xc {WARNINGS} -Wconversion", libraries="-lnumparity -lm")
    mpirun("-n", 4, program.path, status=0)


@pytest.fixture
def world(build, compiled):
    require_mpi(build)
    return compiled(WORLD, "mpicc -xc")


def test_code_on_the_world_runs_or_is_told_how(world):
    cases = world.reported(status=2).tests
    assert cases.pop("world/told/dp=2,transport=mpi")["status"] == "pass"
    assert cases.pop("world/told/axis.x=3,transport=mpi")["status"] == "pass"
    messages = {name.split("/")[1]: case["message"] for name, case in cases.items()}
    assert "add transport=mpi" in messages["local"]
    assert "leave MPI_Init out" in messages["twice"]
    assert ".setup = parity_mpi_use_world" in messages["untold"]
    assert ".setup = parity_mpi_use_world" in messages["unused"]


def test_a_launchers_world_must_be_the_layout(world, mpirun):
    flags = ["--filter", "world/told/*", "--json", "results.json"]
    cases = mpirun("-n", 3, world.path, *flags, status=2).tests
    assert cases["world/told/axis.x=3,transport=mpi"]["status"] == "pass"
    assert "launch exactly 2" in cases["world/told/dp=2,transport=mpi"]["message"]


WHOLE_PROGRAM = """
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    return argc > 1 ? 0 : MPI_Finalize();
}
"""


def test_run_explains_a_launcher_around_it_and_a_missing_finalize(numparity, compiled, mpirun):
    program = compiled(WHOLE_PROGRAM, "mpicc -xc", libraries="").path
    commands = ["run", "--baseline=echo 1.5 > {out}", "--candidate"]
    commands += [f"mpirun --oversubscribe --allow-run-as-root -n 1 {program} {{out}}"]
    said = numparity(*commands, status=2).output
    assert "without calling MPI_Finalize" in said and "without a launcher" not in said
    said = mpirun("-n", 1, numparity.path, *commands, status=2).output
    assert "Start it without a launcher" in said


GRID = """
static void grid(parity_run *run)
{
    parity_range x = parity_split(run, "x", 5), y = parity_split(run, "y", 7);
    int64_t cells[35], sum = 0;
    for (size_t i = 0; i < x.count * y.count; i++)
        sum += cells[i] = (x.first + i / y.count) * 7 + y.first + i % y.count;
    parity_allreduce(run, parity_setting(run, "x", "x,y"), &sum, 1, PARITY_I64);
    PARITY_RECORD(run, "cells", cells, .shape = {5, 7}, .split = {"x", "y"});
    PARITY_RECORD(run, "sum", &sum);
}
PARITY_TEST(own, grid, .workload = grid, .layouts = "axis.x=2,axis.y=3; axis.y=2,x=*; "
            "axis.x=2,axis.y=2,x=y; axis.x=2,axis.z=2; axis.x=2,x=z0");
PARITY_TEST(own, command, .command = "exit ${NUMPARITY_AXIS_X:-7}", .baseline = "axis.x=3",
            .layouts = "dp=2");
"""


def test_layouts_name_their_own_axes(compiled):
    cases = compiled(GRID).reported(status=2).tests
    grid = {name.removeprefix("own/grid/"): case for name, case in cases.items()}
    assert grid["axis.x=2,axis.y=3"]["status"] == "pass"
    assert grid["axis.y=2,x=*"]["status"] == "pass"
    assert grid["axis.x=2,axis.y=2,x=y"]["status"] == "fail"
    assert "never uses the axis z, so axis.z=2" in grid["axis.x=2,axis.z=2"]["message"]
    assert '"z0" is no mesh axis' in grid["axis.x=2,x=z0"]["message"]
    assert "exited with status 3" in cases["own/command/dp=2"]["message"]


COMPLEX = """
#include <complex>
#include <vector>
#define INFERS(type, dtype) static_assert(PARITY_DTYPE_OF((type *)nullptr) == dtype, #type)
INFERS(std::complex<float>, PARITY_C64);
INFERS(std::complex<long double>, PARITY_NO_DTYPE);
INFERS(std::complex<int>, PARITY_NO_DTYPE);
INFERS(struct incomplete, PARITY_NO_DTYPE);
PARITY_TEST(cxx, complex, .layouts = "dp=2", .workload = ([](parity_run *run) {
    std::vector<std::complex<double>> z(3, {1, 1. * parity_axis_size(run, "dp")});
    PARITY_RECORD(run, "z", z.data(), .shape = {3});
}));
"""


@pytest.mark.parametrize("compiler", ["g++ -std=c++17", "clang++ -std=c++14"])
def test_std_complex_is_inferred(compiled, compiler):
    (case,) = compiled(COMPLEX, f"{compiler} -xc++ {WARNINGS}").reported(status=1).tests.values()
    assert [(z["dtype"], z["status"]) for z in case["tensors"]] == [("c128", "fail")]


FAULTY = """
#include <limits.h>
static void faulty(parity_run *run)
{
    int rank = parity_axis_index(run, "dp"), *cells = calloc(1, sizeof *cells), y = 0;
    if (parity_setting_flag(run, "overread", false))
        y = cells[rank];
    if (parity_setting_flag(run, "overflow", false))
        *cells = INT_MAX - y + rank;
    free(cells);
    PARITY_RECORD(run, "y", &y);
}
"""


def test_a_sanitizers_summary_is_in_the_failure(compiled, tmp_path):
    test = """PARITY_TEST(own, faulty, .workload = faulty,
                          .layouts = "dp=2,overread=on; dp=2,overflow=on");"""
    compiled(FAULTY + test, "gcc -xc -g -fsanitize=address,undefined -fno-sanitize-recover=all")
    overread, overflow = shell("./suite", tmp_path, status=2).split("ERROR own/faulty")[1:3]
    assert re.search(r"rank 1 .*\n +SUMMARY: AddressSanitizer: heap-buffer-overflow", overread)
    assert re.search(r"rank 1 .*\n +source:\d+:\d+: runtime error: signed integer", overflow)


def test_one_rank_waits_for_gdb(compiled, tmp_path):
    """The time-out is shorter than gdb takes to start."""
    test = """PARITY_TEST(own, debugged, .workload = faulty, .baseline = "dp=2", .layouts = "dp=3",
                          .timeout = 0.001);"""
    suite = compiled(FAULTY + test, "gcc -xc -g")
    gdb = Program("gdb", tmp_path)
    steps = ["break faulty", "continue", "next", "print rank", "detach"]
    env = suite.environment({"NUMPARITY_DEBUG_RANK": "1"})
    with subprocess.Popen([suite.path], env=env, stderr=subprocess.PIPE, text=True) as running:
        try:
            for side in ["baseline", "dp=3"]:
                line = running.stderr.readline()
                assert line.startswith(f"rank 1 of own/debugged/{side} waits"), line
                arguments = [f"-ex={step}" for step in steps]
                said = gdb(
                    "-batch",
                    "-nx",
                    "-iex=set debuginfod enabled off",
                    "-p",
                    line.split()[-1],
                    *arguments,
                    status=0,
                )
                assert "$1 = 1" in said.stdout, said.output
            assert running.wait(timeout=120) == 0
        finally:
            running.kill()
