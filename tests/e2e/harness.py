"""Runs the built programs and reads what they leave behind."""

import json
import os
import subprocess
import xml.etree.ElementTree as ET
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
GRADIENTS = ROOT / "tests/data/gradients"


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str
    folder: Path

    @property
    def output(self):
        return self.stdout + self.stderr

    @property
    def results(self):
        return json.loads((self.folder / "results.json").read_text())

    @property
    def tests(self):
        return {test["name"]: test for test in self.results["tests"]}

    @property
    def junit(self):
        return read_junit(self.folder / "junit.xml")


@dataclass
class Program:
    path: Path
    folder: Path

    def environment(self, extra=None):
        """Runs that a failed case keeps go to the test's folder too."""
        return os.environ | {"TMPDIR": str(self.folder)} | (extra or {})

    def __call__(self, *arguments, status=None, env=None, timeout=300):
        """Run it, and check the exit status if one is given."""
        done = subprocess.run(
            [self.path, *map(str, arguments)],
            cwd=self.folder,
            env=self.environment(env),
            capture_output=True,
            encoding="utf-8",
            errors="backslashreplace",
            timeout=timeout,
            check=False,
        )
        outcome = Outcome(done.returncode, done.stdout, done.stderr, self.folder)
        assert "Sanitizer" not in outcome.output, outcome.output
        assert status in (None, outcome.status), f"exit {outcome.status}\n{outcome.output}"
        return outcome

    def reported(self, *arguments, **options):
        """The same, with the JSON and JUnit reports that Outcome reads."""
        return self(*arguments, "--json", "results.json", "--junit", "junit.xml", **options)


def read_junit(path):
    """Parse a report; validate it too if NUMPARITY_JUNIT_SCHEMA names junit-10.xsd."""
    if schema := os.environ.get("NUMPARITY_JUNIT_SCHEMA"):
        subprocess.run(["xmllint", "--noout", "--quiet", "--schema", schema, path], check=True)
    return ET.parse(path).getroot()
