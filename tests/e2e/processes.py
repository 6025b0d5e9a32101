"""Finds the processes that a test started, by the folder that the test gave them."""

import contextlib
import time
from pathlib import Path


def processes_in(folder):
    """The ids of the live processes whose TMPDIR is that folder, or lies in it."""
    mark = f"\0TMPDIR={folder}".encode()
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            environment = b"\0" + (process / "environ").read_bytes()
            if mark + b"\0" in environment or mark + b"/" in environment:
                found.append(int(process.name))
    return sorted(found)


def children(pid):
    """In the order in which they were started."""
    return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def named_segments():
    """Shared memory, and Criterion's sockets. An old one may carry an id that is in use again."""
    return {*Path("/dev/shm").iterdir(), *Path("/tmp").glob("criterion_*.sock")}


def shared_memory_of(pids):
    return {path for path in named_segments() if path.stem.rpartition("_")[2] in map(str, pids)}


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
