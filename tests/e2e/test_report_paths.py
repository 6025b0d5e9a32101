"""A report replaces only an empty file or a report of its kind, and never an input."""

import json
import resource
import shutil
import subprocess

import pytest
from harness import GRADIENTS, ROOT

A, B = (GRADIENTS / f"fp32/{name}.safetensors" for name in ("baseline", "bug_sum_not_mean"))
KINDS = ["junit", "json", "html", "markdown"]


def all_reports(numparity):
    numparity("compare", A, A, *(f"--{kind}={kind}" for kind in KINDS), status=0)


def leaves_alone(program, path, *line):
    before = (program.folder / path).read_bytes()
    error = program(*line, status=2).stderr
    assert (program.folder / path).read_bytes() == before
    return error


@pytest.mark.parametrize("kind", KINDS)
def test_only_its_own_kind_is_replaced(numparity, tmp_path, kind):
    all_reports(numparity)
    shutil.copy(A, tmp_path / "tensors")
    shutil.copy(ROOT / "tests/data/released/v1/run/numparity-run.json", tmp_path / "manifest")
    (tmp_path / "notes").write_text("### Mine\n")
    for other in {*KINDS, "tensors", "manifest", "notes"} - {kind}:
        error = leaves_alone(numparity, other, "compare", A, A, f"--{kind}", other)
        assert "no such report" in error
    (tmp_path / "empty").touch()
    for path in (kind, "empty"):
        before = (tmp_path / path).read_text()
        numparity("compare", A, B, f"--{kind}", path, status=1)
        assert (tmp_path / path).read_text() != before


def test_a_report_that_a_tool_laid_out_anew_is_still_one(numparity, tmp_path):
    results = numparity.reported("compare", A, A, status=0).results
    (tmp_path / "results.json").write_text(json.dumps(results, indent=2))
    numparity.reported("compare", A, B, status=1)


@pytest.mark.parametrize("run", [["ranks"], ["ranks/r*"], [A, "--noise", "ranks"]])
def test_an_empty_file_of_a_run_is_an_input(numparity, tmp_path, run):
    (tmp_path / "ranks").mkdir()
    (tmp_path / "ranks/rank0").touch()
    error = leaves_alone(numparity, "ranks/rank0", "compare", A, *run, "--json", "ranks/rank0")
    assert "would replace an input" in error


def test_a_suite_leaves_its_stored_baseline_alone(program):
    suite, path = program("e2e_stored"), "golden/stored/alone/default.safetensors"
    suite("--update-golden", status=0)
    leaves_alone(suite, path, "--junit", path)


@pytest.mark.parametrize("start", ["report --json", "report --jsno", "reprot --json"])
@pytest.mark.parametrize("rest", [[], ["h100"]])
def test_a_forgotten_name_costs_no_results(numparity, start, rest):
    numparity("compare", A, B, "--json", "a100", status=1)
    numparity("compare", A, A, "--json", "h100", status=0)
    leaves_alone(numparity, "a100", *start.split(), "a100", *rest)


def test_merged_results_are_replaced_wherever_the_flag_stands(numparity):
    numparity("compare", A, A, "--json", "job", status=0)
    for operand, status in (("absent", 2), ("job", 0), ("job", 0)):
        numparity("report", "--json", "all", operand, status=status)


@pytest.mark.parametrize("flag", ["--junti junit", "--junti=junit", "-junit junit", "--juni junit"])
def test_a_mistyped_flag_marks_the_old_report(numparity, tmp_path, flag):
    error = numparity("compare", A, A, *flag.split(), status=2).stderr
    assert "did you mean --junit?" in error and not (tmp_path / "junit").exists()
    all_reports(numparity)
    numparity("compare", A, A, *flag.split(), status=2)
    assert "<error" in (tmp_path / "junit").read_text()


@pytest.mark.parametrize(
    "flags",
    ["--stric", "--verb", "-vh", "--strict=1", "--rto 1", "--atol --strict", "--atol", "-é"],
)
def test_no_flag_is_guessed(numparity, flags):
    numparity("compare", A, A, *flags.split(), status=2)


def test_values_may_start_with_a_dash(numparity, tmp_path):
    shutil.copy(A, tmp_path / "--a")
    numparity("compare", "--json", "-r", "-v", A, "--", "--a", status=0)
    assert (tmp_path / "-r").exists()


@pytest.mark.parametrize("limit", [0, 1500])
@pytest.mark.parametrize("kind", KINDS)
def test_a_green_report_does_not_outlive_a_failed_write(numparity, tmp_path, kind, limit):
    numparity("compare", A, A, f"--{kind}", "report", status=0)
    done = subprocess.run(
        [numparity.path, "compare", A, B, "--exclude", "x" * 1400, f"--{kind}", "report"],
        cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        check=False,
    )
    assert (done.returncode, list(tmp_path.iterdir())) == (2, []), done.stderr


@pytest.mark.parametrize("command", ["numparity", "e2e_stored"])
@pytest.mark.parametrize("path", ["/dev/stdout", "/dev/fd/1", "fifo"])
def test_a_stream_gets_one_report_and_a_log_keeps_its_lines(build, tmp_path, command, path):
    words = ["compare", A, A] if command == "numparity" else ["--update-golden"]
    script = """echo earlier >log; mkfifo fifo
        if [ "$0" = fifo ]; then cat fifo >>log & fi
        "$@" --markdown "$0" >>log && wait"""
    line = ["sh", "-c", script, path, build / "bin" / command, *words]
    subprocess.run(line, cwd=tmp_path, check=True, timeout=120)
    log = (tmp_path / "log").read_text()
    assert log.startswith("earlier\n") and "0 failed" in log
    assert log.count("### ") == log.count("### Parity holds") == 1
