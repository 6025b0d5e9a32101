"""Whatever is killed, and whenever: a whole report, no false pass, and nothing left."""

import contextlib
import os
import random
import re
import signal
import subprocess
import sys
import time

import pytest
from harness import read_junit
from processes import children, named_segments, processes_in, shared_memory_of, wait_until

KILLS = int(os.environ.get("NUMPARITY_KILLS", "12"))


def start(suite, *flags):
    return subprocess.Popen(
        [suite.path, *flags, "--junit", "junit.xml"],
        cwd=suite.folder,
        env=suite.environment(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def endings(suite):
    cases = read_junit(suite.folder / "junit.xml").iter("testcase")
    problems = (case.findall("error") + case.findall("failure") for case in cases)
    return [found[0].get("type") if found else "pass" for found in problems]


@pytest.mark.parametrize("victim", ["supervisor", "runner", "group", "both"])
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_the_runner_is_killed_in_test_two_of_three(program, victim, number):
    suite = program("e2e_runner")
    process = start(suite, "--filter", "three")
    trace = suite.folder / "trace"
    wait_until(lambda: trace.exists() and trace.read_text().count("hanging") == 2)
    wait_until(lambda: endings(suite) == ["pass", "interrupted", "not-run"])
    (runner,) = children(process.pid)
    victims = {"supervisor": [process.pid], "runner": [runner], "group": [-process.pid]}
    for pid in victims.get(victim, [runner, process.pid]):
        os.kill(pid, number)
    assert process.wait(60) in (2, -signal.SIGKILL)
    wait_until(lambda: not processes_in(suite.folder))
    assert endings(suite) == ["pass", "interrupted", "not-run"]
    if (victim, number) != ("both", signal.SIGKILL):
        assert not list(suite.folder.glob("numparity-*"))


@pytest.mark.parametrize("seed", range(KILLS))
def test_any_process_is_killed_at_any_moment(program, seed):
    chance = random.Random(seed)
    name, flags, planned = chance.choice(
        [
            ("e2e_runner", ["--filter", "verdict/right", "--filter", "verdict/wrong"], 5),
            ("e2e_runner", ["--filter", "verdict/right", "--filter", "verdict/wrong", "-j3"], 5),
            ("e2e_ordinary", ["--filter", "close/*e*_*", "--filter", "ending/fails"], 6),
        ]
    )
    suite = program(name)
    before = named_segments()
    process = start(suite, *flags)
    wait_until((suite.folder / "junit.xml").exists)
    time.sleep(chance.uniform(0, 0.3))
    alive = processes_in(suite.folder)
    with contextlib.suppress(ProcessLookupError, IndexError):
        os.kill(
            chance.choice(alive), chance.choice([signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
        )
    assert process.wait(60) != 0
    wait_until(lambda: not processes_in(suite.folder))
    assert len(endings(suite)) == planned
    assert endings(suite)[-1] != "pass"
    assert not shared_memory_of(alive) - before


def test_the_report_on_disk_tells_the_memory_of_the_running_case(numparity):
    """Kubernetes kills all processes of a container at once, so none can write afterwards."""
    hog = f"{sys.executable} -c 'import signal; x = b\"x\" * (200 << 20); signal.pause()' {{out}}"
    process = start(numparity, "run", "--baseline", hog, "--candidate", "true {out}")
    report = numparity.folder / "junit.xml"

    def held():
        found = report.exists() and re.search(r"had reached ([\d.]+) MiB", report.read_text())
        return float(found[1]) if found else 0

    try:
        wait_until(lambda: held() > 170)
    finally:
        process.send_signal(signal.SIGSTOP)  # or it may begin to clean up between the kills
        for pid in [*children(process.pid), process.pid]:
            os.kill(pid, signal.SIGKILL)
        process.wait(60)
    wait_until(lambda: not processes_in(numparity.folder))
    assert endings(numparity) == ["interrupted"] and held() < 250
