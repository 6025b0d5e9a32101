"""Settings, recording and commands, through real suites."""

import os
import subprocess

import pytest
from harness import GRADIENTS, ROOT, Program
from processes import processes_in

TENSORS = GRADIENTS / "bf16/baseline.safetensors"


@pytest.fixture(scope="module")
def tests(build, tmp_path_factory):
    suite = Program(build / "bin/e2e_workloads", tmp_path_factory.mktemp("workloads"))
    env = {"TENSORS": str(TENSORS), "OMP_NUM_THREADS": "8", "OPENBLAS_NUM_THREADS": "2"}
    return suite.reported("--seed", 5, status=2, env=env).tests


def test_sound_workloads_pass(tests):
    sound = {name: test["status"] for name, test in tests.items() if name.startswith("sound/")}
    assert len(sound) == 10
    assert set(sound.values()) == {"pass"}, sound


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("idle/layouts/dp=2,tp=2", "never uses the axis tp"),
        ("idle/layouts/lenght=3", "did you mean length?"),
        ("idle/layouts/np=2", "for that many ranks, write dp=2"),
        ("idle/layouts/dp=2,order=tree", "reads the setting order=tree"),
        ("idle/layouts/length=many", "length=many is not valid"),
        ("wrong/replicas/nothing=on", "recorded nothing"),
        ("wrong/replicas/dp=2,alone=on", "rank 1, which holds a replica, did not"),
    ],
)
def test_a_case_that_tests_too_little_is_an_error(tests, name, words):
    assert tests[name]["status"] == "error"
    assert words in tests[name]["message"]


def test_replicas_that_differ_in_one_bit_fail(tests):
    assert tests["wrong/replicas/dp=2"]["status"] == "fail"


def test_a_repeated_sample_is_named(tests):
    test = tests["wrong/samples/dp=2,pad=on"]
    assert test["status"] == "fail"
    assert "sample 0 was recorded twice" in test["tensors"][0]["message"]


@pytest.mark.parametrize("layout", ["pp=1", "pp=2"])
def test_execution_order_follows_the_messages(tests, layout):
    names = [tensor["name"][0] for tensor in tests[f"sound/pipeline/{layout}"]["tensors"]]
    assert names == list("zyxwv")


def test_the_fixtures_settings_reach_the_rank(tests):
    threads, greeted = tests["sound/fixture/threads=3"], tests["sound/fixture/env.GREETING='a, b'"]
    assert threads["output"] == "nothing with 3 threads; ended with 3\n"
    assert greeted["output"] == "a, b with 1 threads; ended with 2\n"
    assert (threads["hardware"]["threads"], greeted["hardware"]["threads"]) == ("3", "1")
    hardware = tests["sound/samples/dp=4"]["hardware"]
    assert (hardware["ranks"], hardware["dp"], hardware["tp"]) == ("4", "4", "1")


def test_a_command_is_told_its_layout_and_seed(tests):
    layout = "dp=2,tp=3,my.mode='a b'"
    assert tests[f"sound/command/{layout}"]["output"] == f"{layout}/6/3/5/a b\n"


def run(numparity, candidate, *flags, status, folder="plain"):
    scratch = numparity.folder / folder
    scratch.mkdir(exist_ok=True)
    done = numparity.reported(
        *("run", "--baseline", 'cp "$TENSORS" {out}', "--candidate", candidate, *flags),
        status=status,
        env={"TENSORS": str(TENSORS), "TMPDIR": str(scratch)},
    )
    assert not processes_in(scratch)
    assert not list(scratch.iterdir())
    return done.results["tests"][0]


@pytest.mark.parametrize(
    "out", ["{out}", "'{out}'", '"{out}".bin', '"$NUMPARITY_OUT"', "{out}/a.safetensors"]
)
def test_out_is_safe_in_any_quotes(numparity, out):
    run(numparity, f'cp "$TENSORS" {out}', status=0, folder='it\'s "a" $HOME; `b` \\ *')


@pytest.mark.parametrize(
    ("command", "kind", "words"),
    [
        ("true {out}", "empty", "wrote nothing to {out}"),
        ("true {out}/a", "empty", "wrote nothing to {out}"),
        ('cp "$TENSORS" {out}; exit 3', "exit", "exited with status 3"),
        ("sh -c 'kill -9 $$' {out}; exit $?", "killed", "137, which stands for signal 9"),
        ("kill 0 # {out}", "killed", "signal 15"),
    ],
)
def test_a_command_that_fails_has_no_verdict(numparity, command, kind, words):
    test = run(numparity, command, status=2)
    assert test["error_kind"] == kind
    assert words in test["message"]


def test_a_command_times_out_with_all_that_it_started(numparity):
    command = "setsid sleep 999 & echo waiting; sleep 999 # {out}"
    test = run(numparity, command, "--timeout", 2, status=2)
    assert (test["error_kind"], test["output"]) == ("timeout", "waiting\n")


def test_python_opens_a_recording(program, numparity):
    python = os.environ.get("NUMPARITY_TORCH_PYTHON")
    if not python:
        pytest.skip("NUMPARITY_TORCH_PYTHON names no Python with safetensors")
    program("e2e_workloads")("--filter", "wrong/kept", "--run-dir", ".", status=1)
    (path,) = numparity.folder.rglob("rank-1.safetensors")
    script = (
        "import sys, safetensors.numpy as s;"
        "print({k: v.tolist() for k, v in sorted(s.load_file(sys.argv[1]).items())})"
    )
    printed = subprocess.check_output([python, "-c", script, path], text=True)
    assert printed == "{'odd': 7, 'x': [2.0], 'z': [3.0, 4.0]}\n"
    (baseline,) = numparity.folder.rglob("*-baseline")
    assert "odd" in numparity("compare", baseline, path.parent, status=1).stdout


@pytest.mark.parametrize(
    "compiler", [["cc", "-xc", "-std=c11"], ["c++", "-xc++", "-std=c++17"]], ids=["c", "c++"]
)
def test_recording_compiles_without_a_warning(compiler):
    source = """
        #include <numparity/run.h>
        void workload(parity_run *run, const float *y, int rows)
        {
            PARITY_RECORD(run, "scalar", &y[1]);
            if (rows)
                PARITY_RECORD(run, "y", y, .shape = {rows, 2}, .split = {"dp"});
            else
                PARITY_RECORD(run, "y", y, .shape = {0}, .ndim = 1, .dtype = PARITY_F32);
        }
    """
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", "-fsyntax-only"]
    headers = [f"-I{ROOT}/{layer}/include" for layer in ("framework", "fixtures")]
    done = subprocess.run(
        [*compiler, *flags, *headers, "-"],
        input=source,
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, done.stderr) == (0, "")
