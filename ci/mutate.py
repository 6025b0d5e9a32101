#!/usr/bin/env python3
"""Plants each fault of ci/faults.txt in a copy of the source, and says which the tests miss.

Exit status: 0 if every fault is caught, 1 if one survives, 2 if the table or the copy is unsound.
"""

import argparse
import contextlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
COPY = ROOT / "build-mutate"
E2E = COPY / "tests/e2e"
PACKAGE_TESTS = COPY / "bindings/python/tests"
SECONDS = 600


class Unsound(Exception):
    pass


@dataclass
class Fault:
    name: str
    file: str
    tests: list[str]
    lines: dict[str, list[str]] = field(default_factory=lambda: {"-": [], "+": []})

    def plant_in(self, source: str) -> str:
        """Any white space matches any other, so that the table outlives a reformatting."""
        pattern = r"\s+".join(map(re.escape, " ".join(self.lines["-"]).split()))
        planted, count = re.subn(pattern, lambda _: " ".join(self.lines["+"]), source)
        if count != 1:
            raise Unsound(
                f"{self.name}: its text is {count} times in {self.file}; update the table"
            )
        return planted


def read_table(path: Path) -> list[Fault]:
    faults: list[Fault] = []
    file, tests = "", []
    for number, line in enumerate(path.read_text().splitlines(), 1):
        mark, _, rest = line.partition(" ")
        if mark == "tests":
            tests = rest.split()
        elif mark == "in":
            file = rest
        elif mark == "fault" and file and tests:
            faults.append(Fault(rest, file, tests))
        elif mark in ("-", "+") and faults:
            faults[-1].lines[mark].append(rest)
        elif mark not in ("", "#"):
            raise Unsound(f"{path}:{number}: expected tests, in, fault, - or +, in this order")
    return faults


def run(
    *command: str | Path, folder: Path = COPY, settings: dict[str, str] | None = None
) -> tuple[bool, str]:
    """A fault may make a test hang, which catches it too."""
    with subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **(settings or {})},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=SECONDS)[0].decode(errors="replace")
            return process.returncode == 0, output
        except subprocess.TimeoutExpired:
            return False, f"no end after {SECONDS} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def must_run(*command: str | Path) -> None:
    ok, output = run(*command)
    if not ok:
        raise Unsound(f"{command[0]} failed:\n{output[-3000:]}")


def make_copy(cmake_flags: list[str]) -> None:
    """Only what has changed is written, so a second run builds little."""
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    names = subprocess.check_output(listing, cwd=ROOT, text=True).split("\0")
    wanted = {Path(name) for name in names if (ROOT / name).is_file()}
    for path in [path for path in COPY.rglob("*") if path.is_file()]:
        name = path.relative_to(COPY)
        if name.parts[0] != "build" and name not in wanted:
            path.unlink()
    for name in wanted:
        if not (COPY / name).exists() or (COPY / name).read_bytes() != (ROOT / name).read_bytes():
            (COPY / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, COPY / name)
    must_run("cmake", "-B", "build", "-DPARITY_TESTS=ON", "-DPARITY_CUDA=OFF", *cmake_flags)


def settings_of(name: str, build: Path) -> dict[str, str]:
    """What CTest adds to the environment of a test, such as the doubles that stand in for a GPU."""
    listing = ["ctest", "--show-only=json-v1", "-R", f"^{name}$"]
    tests = json.loads(subprocess.check_output(listing, cwd=build))["tests"]
    if not tests:
        raise Unsound(f"CTest has no test {name}")
    found = {each["name"]: each["value"] for each in tests[0]["properties"]}
    return dict(setting.split("=", 1) for setting in found.get("ENVIRONMENT", []))


def run_tests(name: str, command: list[str], build: Path, folder: Path) -> tuple[bool, str]:
    """Criterion and pytest both succeed when they have skipped everything."""
    ok, output = run(*command, folder=folder, settings=settings_of(name, build))
    if ok and not re.search(r"Passing: [1-9]|\d passed", output):
        raise Unsound(f"{name} skips every test, so it can catch nothing:\n{output[-3000:]}")
    return ok, output


def passes(test: str) -> tuple[bool, str]:
    if test.startswith("ci/"):
        return run(COPY / test)
    module, is_pytest, keyword = test.partition(".py")
    chosen = ["-x", "-k", keyword.lstrip(":").replace(",", " or ")]
    name, targets = test, [f"selftest_{test}"]
    command = [f"{COPY}/build/bin/selftest_{test}", "--jobs=1", "--fail-fast", "--color=never"]
    if test.startswith("python/"):
        name, targets = module.replace("/test_", "_"), ["numparity"]
        path = PACKAGE_TESTS / f"{Path(module).name}.py"
        command = [str(PACKAGE_TESTS / "run"), f"{COPY}/build", str(path), *chosen]
    elif is_pytest:
        name = module.replace("test_", "e2e_", 1)
        named = r'\be2e_\w+|(?<=program\(")\w+|(?<=build / "bin/)\w+'
        programs = set(re.findall(named, (E2E / f"{module}.py").read_text())) - {"numparity"}
        installed = ["numparity_command", "numparity", "numparity_main", "parity_man_page"]
        targets = [*installed, *sorted(programs)]
        command = ["/usr/bin/python3", "-B", "-m", "pytest", "-q", f"--build={COPY}/build"]
        command += [f"{module}.py", *chosen]
    must_run("cmake", "--build", "build", "--parallel", str(os.cpu_count()), "--target", *targets)
    return run_tests(name, command, COPY / "build", E2E)


def catcher_of(fault: Fault) -> str | None:
    path = COPY / fault.file
    source = path.read_text()
    try:
        path.write_text(fault.plant_in(source))
        return next((test for test in fault.tests if not passes(test)[0]), None)
    finally:
        path.write_text(source)


def count_survivors(faults: list[Fault]) -> int:
    for test in dict.fromkeys(test for fault in faults for test in fault.tests):
        ok, output = passes(test)
        if not ok:
            raise Unsound(f"{test} fails without a fault:\n{output[-3000:]}")
    survivors = 0
    for fault in faults:
        catcher = catcher_of(fault)
        survivors += not catcher
        print(
            f"{fault.name}:",
            f"caught by {catcher.split(':')[0]}" if catcher else "SURVIVED",
            flush=True,
        )
    print(f"{survivors} of {len(faults)} faults survived")
    return survivors


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only faults with one of these in name or file")
    parser.add_argument("--check", action="store_true", help="only see that the table still fits")
    parser.add_argument("--table", type=Path, default=ROOT / "ci/faults.txt")
    parser.add_argument("--cmake", action="append", default=[], help="as in --cmake=-GNinja")
    options = parser.parse_args()
    try:
        faults = [
            fault
            for fault in read_table(options.table)
            if any(word in fault.name or word in fault.file for word in options.words or [""])
        ]
        if not faults:
            raise Unsound("no fault is chosen")
        for fault in faults:
            fault.plant_in((ROOT / fault.file).read_text())
        if options.check:
            return 0
        make_copy(options.cmake)
        return 1 if count_survivors(faults) else 0
    except (Unsound, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
