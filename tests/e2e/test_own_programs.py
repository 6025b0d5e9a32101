"""Suites that users build themselves: with their own main(), with OpenMP, and in C++."""

import os
import platform
import shlex
import shutil
from pathlib import Path

import pytest
from harness import ROOT, Program
from installation import shell, skip_if_sanitized
from transports import require_mpi

WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Werror"
SUITE_LIBRARIES = "-lnumparity-main $(pkg-config --libs criterion)"
HEADER = "#include <numparity/numparity.h>\n"


@pytest.fixture
def compiled(build, tmp_path):
    skip_if_sanitized(build)
    layers = ("framework", "fixtures", "runner")
    folders = [f"-I{ROOT}/{layer}/include" for layer in layers]
    folders += [f"-L{build}/lib", f"-Wl,-rpath,{build}/lib"]

    def compile_(source, compiler="cc -xc", status=0, libraries=SUITE_LIBRARIES):
        (tmp_path / "source").write_text(HEADER + source)
        command = f"{compiler} source -o suite {shlex.join(folders)} {libraries}"
        said = shell(command, tmp_path, status=status)
        return said if status else Program(tmp_path / "suite", tmp_path)

    return compile_


SCALED = """
static float scale = 1;
static void scaled(parity_run *run)
{
    float y = parity_axis_size(run, "dp") > 1 ? scale : 1;
    PARITY_RECORD(run, "y", &y);
}
PARITY_TEST(own, scaled, .workload = scaled, .layouts = "dp=2");
Test(own, ordinary) { cr_assert(scale == 1); }
"""


@pytest.mark.parametrize(("returned", "status"), [(0, 2), (7, 7)])
def test_a_main_that_runs_no_test_is_an_error(compiled, returned, status):
    suite = compiled(SCALED + f"int main(void) {{ return {returned}; }}")
    said = suite(status=status).stderr
    assert "own/scaled and every other PARITY_TEST never ran" in said
    assert "parity_main(argc, argv)" in said


def test_parity_main_runs_the_suite_and_each_rank_gets_the_programs_own_arguments(compiled):
    main = """
    #include <signal.h>
    #include <stdio.h>
    #include <stdlib.h>
    int main(int argc, char **argv)
    {
        scale = (float)atof(argv[--argc]);
        argv[argc] = NULL;
        signal(SIGINT, exit);
        int status = parity_main(argc, argv);
        printf("back with %s handler\\n", signal(SIGINT, exit) == exit ? "my" : "another");
        return status;
    }
    """
    suite = compiled(SCALED + main)
    outcome = suite("--json", "results.json", 1, status=0)
    assert [test["status"] for test in outcome.tests.values()] == ["pass", "pass"]
    assert outcome.output.count("back with my handler") == 1
    assert not any(test.get("output") for test in outcome.tests.values())
    suite(2, status=1)


@pytest.mark.parametrize("compiler", ["cc -xc -O2", "cc -xc -Os", "c++ -xc++ -O2"])
def test_the_shortest_main_leaves_room_for_what_criterion_writes_over_it(compiled, compiler):
    suite = compiled(SCALED + "int main(int n, char **v) { return parity_main(n, v); }", compiler)
    suite(status=0)


def test_a_hidden_main_runs_ordinary_tests(compiled):
    source = SCALED + "Test(own, wrong) { cr_assert(scale == 2); }"
    main = "int main(int n, char **v) { return parity_main(n, v); }"
    tests = compiled(source + main, "cc -xc -fvisibility=hidden").reported(status=1).tests
    assert [tests[f"own/{name}"]["status"] for name in ("ordinary", "wrong")] == ["pass", "fail"]


THREADS = """
#include <sched.h>
#include <stdio.h>
static void count(parity_run *run)
{
    int total = 0;
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    printf("%d CPUs\\n", CPU_COUNT(&cpus));
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < 1000; i++)
        total += i;
    PARITY_RECORD(run, "total", &total);
}
PARITY_TEST(omp, sum, .workload = count, .invariant = PARITY_SAME_FOR_ANY_THREADS);
PARITY_TEST(omp, layout, .workload = count, .layouts = "threads=2");
"""


def test_a_thread_test_without_threads_is_warned(compiled):
    tests = compiled(THREADS, "cc -xc -D_GNU_SOURCE").reported(status=0).tests
    assert len(tests) == 3
    for test in tests.values():
        assert "no second thread ran" in str(test["warnings"])


def test_openmp_binding_leaves_a_rank_its_cpus(compiled, tmp_path):
    cpus = os.sched_getaffinity(0)
    if len(cpus) < 2:
        pytest.skip("this needs two CPUs")
    suite = compiled(THREADS, "cc -xc -D_GNU_SOURCE -fopenmp")
    for binding in ({"OMP_PROC_BIND": "true"}, {"OMP_PLACES": "cores"}):
        for test in suite.reported(env=binding, status=0).tests.values():
            assert (test["output"], test.get("warnings", [])) == (f"{len(cpus)} CPUs\n", [])
    confined = Program("taskset", tmp_path).reported("-c", min(cpus), suite.path, status=0)
    assert "had one CPU between them" in str(confined.tests["omp/layout/threads=2"]["warnings"])


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_suites_compiler_is_a_fact_beside_the_librarys(compiled, numparity, compiler):
    outcome = compiled(SCALED, f"{compiler} -xc").reported("--filter", "own/scaled", status=0)
    facts = outcome.tests["own/scaled/dp=2"]["hardware"]
    assert facts["suite_compiler"].startswith(f"{compiler} ")
    assert facts["compiler"] in numparity("hardware", status=0).stdout


def facts_of(suite, env=None):
    outcome = suite.reported("--filter", "own/scaled", env=env, status=0)
    return outcome.tests["own/scaled/dp=2"]["hardware"]


FUSED = "-march=haswell" if platform.machine() == "x86_64" else ""


@pytest.mark.parametrize(
    ("compiler", "fast_math", "contraction"),
    [
        ("gcc -O2 -ffp-contract=off", "off", "off"),
        ("gcc -Ofast -ffp-contract=off", "on", "off"),
        ("gcc -O2 -funsafe-math-optimizations -ffp-contract=off", "on", "off"),
        ("clang -O2 -fassociative-math -fno-signed-zeros -ffp-contract=off", "on", "off"),
        (f"gcc -O2 {FUSED}", "off", "on"),
        (f"gcc -O2 {FUSED} -ffp-contract=off", "off", "off"),
        (f"clang -O2 {FUSED}", "off", "on"),
    ],
)
def test_what_the_flags_do_to_arithmetic_is_a_fact(compiled, compiler, fast_math, contraction):
    if "haswell" in compiler and " avx2 " not in Path("/proc/cpuinfo").read_text():
        pytest.skip("this CPU has no AVX2")
    facts = facts_of(compiled(SCALED, f"{compiler} -xc"))
    assert (facts["fast_math"], facts["contraction"]) == (fast_math, contraction)
    assert "suite_blas" not in facts


def test_the_blas_that_the_suite_calls_is_a_fact(compiled, tmp_path):
    (tmp_path / "own.c").write_text("void dgemm_(void) {}")
    shell("cc -shared -fPIC own.c -o libownblas.so", tmp_path)
    linked = f"{SUITE_LIBRARIES} -Wl,--no-as-needed -L. -Wl,-rpath,{tmp_path}"
    facts = facts_of(compiled(SCALED, libraries=f"{linked} -lownblas"))
    assert (facts["suite_blas"], facts["blas"][:8]) == ("libownblas.so", "OpenBLAS")
    facts = facts_of(compiled(SCALED, libraries=f"{linked} -lownblas -lopenblas"))
    assert facts["suite_blas"] == f"libownblas.so and {facts['blas']}"
    suite = compiled(SCALED, libraries=f"{linked} -lopenblas")
    facts = facts_of(suite, {"OPENBLAS_CORETYPE": "Nehalem"})
    assert facts["suite_blas"] == facts["blas"]
    assert facts["suite_blas"].endswith("Nehalem") or platform.machine() != "x86_64"


STORED_SUM = """
static volatile float small = 1, large = 1e20f;
static void summed(parity_run *run)
{
    float a = small, b = large, y = (a + b) - b + 1;
    PARITY_RECORD(run, "y", &y);
}
PARITY_TEST(own, summed, .workload = summed, .golden = "golden");
"""


def test_a_fast_build_leaves_the_default_baseline_alone(compiled, tmp_path):
    compiled(STORED_SUM, "cc -O2 -xc")("--update-golden", status=0)
    fast = compiled(STORED_SUM, "cc -Ofast -xc")
    fast(status=1)
    assert "fast_math=on.safetensors: against the default" in fast("--update-golden").stdout
    fast(status=0)
    assert "/default.safetensors" in compiled(STORED_SUM, "cc -O2 -xc")(status=0).stdout


ARRAYS = """
#include <stdlib.h>
struct state { double y[4], beyond[60]; };
struct grown { int count; double y[1]; };
#ifndef __cplusplus
struct flexible { int count; double y[]; };
#else
#define flexible grown
#endif
extern double unknown[];
static double matrix[8][8];
static void fits(parity_run *run)
{
    struct grown *grown = (struct grown *)calloc(1, 1024);
    struct flexible *open = (struct flexible *)parity_alloc(run, 1, 1024);
    const double *pointer = matrix[0];
    parity_axis_size(run, "dp");
    PARITY_RECORD(run, "rows", matrix[0], .shape = {8, 8});
    PARITY_RECORD(run, "star", *matrix, .shape = {8, 8});
    PARITY_RECORD(run, "pointer", pointer, .shape = {64});
    PARITY_RECORD(run, "grown", grown->y, .shape = {64});
    PARITY_RECORD(run, "open", open->y, .shape = {64});
    PARITY_RECORD(run, "unknown", unknown, .shape = {64});
    PARITY_RECORD(run, "none", (void *)0, .shape = {0}, .ndim = 1, .dtype = PARITY_F32);
    free(grown);
}
double unknown[64];
static void overreads(parity_run *run)
{
    const struct state *state = (struct state *)parity_alloc(run, 1, sizeof *state);
    PARITY_RECORD(run, "y", state->y, .shape = {5}, .split = {"dp"});
}
PARITY_TEST(array, fits, .workload = fits, .layouts = "dp=2");
PARITY_TEST(array, overreads, .workload = overreads, .layouts = "dp=2");
"""


@pytest.mark.parametrize("compiler", ["gcc -xc -O2", "clang -xc", "g++ -xc++", "clang++ -xc++"])
def test_a_shape_larger_than_its_array_is_refused(compiled, compiler):
    fits, overreads = compiled(ARRAYS, f"{compiler} {WARNINGS}").reported(status=2).tests.values()
    assert fits["status"] == "pass", fits.get("message")
    assert "takes 5 elements of f64, but the array has 4" in overreads["message"]


LAMBDA = """[](parity_run *run) {
    double y[2] = {%s};
    y[0] = parity_axis_size(run, "dp");
    PARITY_RECORD(run, "y", y, .shape = {2, 1}, .ndim = 2);
}"""


@pytest.mark.parametrize("compiler", ["g++ -std=c++17", "clang++ -std=c++14"])
def test_a_lambda_is_a_workload(compiled, compiler):
    source = f'PARITY_TEST(cxx, bare, .layouts = "dp=2", .workload = {LAMBDA % 1});\n'
    source += f'PARITY_TEST(cxx, commas, .workload = ({LAMBDA % "1, 2"}), .layouts = "dp=2");\n'
    tests = compiled(source, f"{compiler} -xc++ {WARNINGS}").reported(status=1).tests
    assert [test["status"] for test in tests.values()] == ["fail", "fail"]


def test_a_bare_comma_in_a_lambda_gets_its_remedy(compiled):
    source = f'PARITY_TEST(cxx, commas, .workload = {LAMBDA % "1, 2"}, .layouts = "dp=2");\n'
    assert "such as a lambda, in parentheses" in compiled(source, "c++ -xc++", status=1)


@pytest.mark.parametrize("first", ["numparity.h", "mpi.h"])
def test_mpi_and_cxx_in_either_order(build, compiled, first):
    require_mpi(build)
    if not shutil.which("mpicxx"):
        pytest.skip("mpicxx is missing")
    source = "#include <numparity/mpi.h>\n" + SCALED
    compiled(source, f"mpicxx -xc++ -fsyntax-only -include numparity/{first}")


GUEST = """
#include <sched.h>
#include <signal.h>
#include <stdio.h>
int main(void)
{
    const double x[] = {1, 2};
    cpu_set_t cpus;
    if (parity_sum_f64(x, 2) != 3 || sched_getaffinity(0, sizeof cpus, &cpus))
        return 1;
    for (int number = 1; number < SIGRTMIN; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler != SIG_DFL &&
            action.sa_handler != SIG_IGN)
            printf("a handler for %d\\n", number);
    }
    printf("%d CPUs\\n", CPU_COUNT(&cpus));
}
"""


def test_linking_the_library_leaves_signals_and_cpus_alone(compiled):
    program = compiled(GUEST, "cc -xc -D_GNU_SOURCE", libraries="-lnumparity")
    assert program(status=0).stdout == f"{len(os.sched_getaffinity(0))} CPUs\n"
