"""Output that cannot be written is no verdict, and an earlier run's report never stays."""

import json
import os
import resource
import signal
import subprocess

import pytest
from harness import GRADIENTS
from stored_results import case, store, tensor

RUN = GRADIENTS / "bf16/baseline.safetensors"
COPY = f"cp '{RUN}' {{out}}"
FLAGS = ["--json", "--junit", "--html", "--markdown"]

# Each exits 0 if it can write.
REPORTING = {
    "compare": ["numparity", "compare", RUN, RUN],
    "run": ["numparity", "run", "--baseline", COPY, "--candidate", COPY],
    "report": ["numparity", "report", "stored.json"],
    "suite": ["e2e_runner", "--filter", "three/first"],
}
PRINTING = REPORTING | {
    "inspect": ["numparity", "inspect", RUN],
    "audit": ["numparity", "audit", RUN, "--rule", "{match: '*loss', bitwise: {}}"],
    "explain": ["numparity", "explain", "y", "--policy", "policy.yaml"],
    "tune": ["numparity", "tune", "stored.json", "--policy", "policy.yaml", "--reason", "why"],
    "hardware": ["numparity", "hardware"],
    "help": ["numparity", "compare", "--help"],
    "version": ["numparity", "--version"],
    "list": ["e2e_runner", "--list"],
}


@pytest.fixture
def start(program, tmp_path):
    """start(name, *flags, prepare=...) calls `prepare` in the new process."""
    store(tmp_path / "stored.json", case("dp=2", [tensor("y")]))
    (tmp_path / "policy.yaml").write_text("version: 1\n")

    def run(name, *flags, prepare=None):
        binary = program(PRINTING[name][0])
        return subprocess.run(
            [binary.path, *PRINTING[name][1:], *flags],
            cwd=tmp_path,
            env=binary.environment(),
            preexec_fn=prepare,
            capture_output=True,
            text=True,
            timeout=300,
            check=False,
        )

    return run


def close_stdout():
    os.close(1)


def fill_stdout():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


def break_stdout():
    reader, writer = os.pipe()
    os.close(reader)
    os.dup2(writer, 1)


def fill_the_disk():
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))


@pytest.mark.parametrize("flag", FLAGS)
@pytest.mark.parametrize("name", REPORTING)
def test_a_report_that_cannot_be_written_is_no_verdict(start, tmp_path, name, flag):
    for path, prepare in (
        ("/dev/full", None),
        ("policy.yaml/report", None),
        (".", None),
        ("report", fill_the_disk),
    ):
        done = start(name, flag, path, prepare=prepare)
        assert (done.returncode, f"cannot write {path}" in done.stderr) == (2, True), done.stderr
    assert not list(tmp_path.glob("report*"))


def test_a_report_that_is_lost_during_the_run_is_no_verdict(numparity):
    candidate = f"rm -r reports && echo > reports && {COPY}"
    flags = ["--baseline", COPY, "--candidate", f"until ({candidate}); do :; done"]
    done = numparity("run", *flags, "--json", "reports/results.json", status=2)
    assert "1 passed" in done.stdout and "cannot write reports/results.json" in done.stderr


@pytest.mark.parametrize("prepare", [close_stdout, fill_stdout])
@pytest.mark.parametrize("name", PRINTING)
def test_a_standard_output_that_cannot_be_written_is_no_verdict(start, name, prepare):
    done = start(name, prepare=prepare)
    assert (done.returncode, "cannot write to standard output" in done.stderr) == (2, True)


@pytest.mark.parametrize("prepare", [close_stdout, fill_stdout, break_stdout])
@pytest.mark.parametrize("name", REPORTING)
def test_reports_are_whole_without_a_standard_output(start, tmp_path, name, prepare):
    assert start(name, "--verbose", "--json", "new.json", prepare=prepare).returncode == 2
    (test,) = json.loads((tmp_path / "new.json").read_text())["tests"]
    assert test["status"] == "pass"


@pytest.mark.parametrize("name", REPORTING)
def test_closed_input_and_error_streams_change_nothing(start, name):
    done = start(name, "--json", "new.json", prepare=lambda: (os.close(0), os.close(2)))
    assert (done.returncode, "1 passed" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    "line",
    [
        ["compair", RUN, RUN],
        ["xyzzy"],
        ["--strict", "compare", RUN, RUN],
        ["compare", RUN, RUN, "--stirct"],
        ["compare", RUN],
        ["run", "--basline", COPY],
        ["report", "--all", "absent.json"],
    ],
    ids=lambda line: line[0],
)
def test_bad_usage_replaces_an_earlier_report(numparity, line):
    numparity.reported("compare", RUN, RUN, status=0)
    done = numparity.reported(*line, status=2)
    assert [test["status"] for test in done.tests.values()] == ["error"]
    assert done.junit.get("errors") == "1"


@pytest.mark.parametrize("line", [["tune"], ["tume"], ["reprot", "results.json"]])
def test_bad_usage_spares_a_file_that_may_be_an_input(numparity, line):
    before = numparity.reported("compare", RUN, RUN, status=0).results
    assert numparity(*line, "--json", "results.json", status=2).results == before
