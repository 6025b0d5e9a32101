"""--parity-json and --parity-html, which `numparity report` writes from all tests' results."""

import json
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import pytest

from .._errors import NoVerdict
from .._library import COMMAND
from ._outcome import Json, entry_without_verdict

_NAME = "pytest"


class Reports:
    """A plug-in of the one process that sees every test's report."""

    def __init__(self, paths: Mapping[str, Path]) -> None:
        self.paths = paths
        self._started = time.time()
        self._tests: list[Json] = []
        self._warnings: dict[str, None] = {}
        self._summary: list[str] = []

    def mark_not_run(self) -> None:
        """So that an earlier run's report cannot pass for this one's, if pytest is killed."""
        self._write([entry_without_verdict(_NAME, "not-run", "pytest has not finished")])

    def _write(self, tests: list[Json]) -> None:
        document = {
            "version": 1,
            "name": _NAME,
            "host": socket.gethostname(),
            "started": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self._started)),
            "seconds": time.time() - self._started,
            "warnings": list(self._warnings),
            "tests": tests,
        }
        flags = [f"--{kind}={path}" for kind, path in self.paths.items()]
        try:
            with tempfile.NamedTemporaryFile("wb", suffix=".json") as file:
                file.write(json.dumps(document, ensure_ascii=False).encode(errors="replace"))
                file.flush()
                done = subprocess.run(
                    [str(COMMAND), "report", file.name, *flags], capture_output=True, check=False
                )
        except (OSError, ValueError) as error:
            raise NoVerdict(f"cannot run {COMMAND} to write the reports: {error}") from None
        # Status 2 may also be the verdict, which pytest has given in its own way.
        if done.returncode not in (0, 1, 2) or (done.returncode == 2 and done.stderr):
            problem = done.stderr.decode(errors="replace").strip().removeprefix("error: ")
            problem = re.sub(r"(?<!\S)--(json|html)\b", r"--parity-\1", problem)
            raise NoVerdict(problem or f"numparity report ended with {done.returncode}")

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when not in ("setup", "call", "teardown"):  # xdist's report of a crash
            self._tests.append(entry_without_verdict(report.nodeid, "crash", report.longreprtext))
        elif str(report.outcome) != "rerun":
            for document in json.loads(getattr(report, "numparity_json", "[]")):
                self._tests += document["tests"]
                self._warnings |= dict.fromkeys(document.get("warnings", ()))

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.failed:
            self._tests.append(entry_without_verdict(report.nodeid, "test", report.longreprtext))

    def pytest_sessionfinish(self, session: pytest.Session, exitstatus: int) -> None:
        tests = sorted(self._tests, key=lambda test: test["name"])  # whatever xdist's timing
        ended_well = exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        if not ended_well or session.shouldfail or session.shouldstop:
            tests.append(entry_without_verdict(_NAME, "not-run", "pytest did not run all tests"))
        try:
            self._write(tests)
            self._summary = [f"numparity wrote {path}" for path in self.paths.values()]
        except NoVerdict as error:
            self._summary = [f"numparity could not write its reports: {error}"]
            session.exitstatus = pytest.ExitCode.USAGE_ERROR

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        for line in self._summary:
            terminalreporter.write_line(line)
