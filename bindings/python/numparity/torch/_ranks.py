"""Starts ranks on this machine, gives them jobs, and names one that crashes or hangs."""

import atexit
import contextlib
import functools
import multiprocessing
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from multiprocessing.connection import Connection, wait
from multiprocessing.reduction import send_handle
from pathlib import Path
from typing import Any

import torch

from .._errors import NoVerdict
from ._closure import Function, pickled
from ._jobs import Job, Outcome, RunFailed, summary
from ._server import Failure, Launch

_START = f"import sys; sys.path[:] = sys.argv[2:]; from {__package__}._server import serve; "
_COMMUNICATES = re.compile(r"/torch/(distributed|nn/parallel)/|in _engine_run_backward")
_INTERCEPTS = re.compile(r"/numparity/torch/|/torch/(_ops|_compile|overrides|_dynamo/\w+)\.py")


@functools.cache
def _server(owner: int) -> Connection:
    """One for each process id, kept for later checks. It ends when its caller does."""
    ours, theirs = multiprocessing.Pipe()
    command = [sys.executable, "-c", _START + "serve(int(sys.argv[1]))", str(theirs.fileno())]
    process = subprocess.Popen(
        [*command, *map(str, sys.path)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        pass_fds=[theirs.fileno()],
        start_new_session=True,
    )
    theirs.close()
    os.register_at_fork(after_in_child=ours.close)
    atexit.register(process.wait)
    atexit.register(ours.close)
    ours.recv()
    return ours


def default_backend(ranks: int) -> str:
    return "cpu:gloo,cuda:nccl" if torch.cuda.device_count() >= ranks else "gloo"


def _ending(status: int) -> str:
    if status >= 0:
        return f"exited with status {status}"
    return f"was ended by signal {-status} ({signal.strsignal(-status)})"


class StartedRanks:
    """A Runner. The ranks serve one check, and start again if a job has failed."""

    def __init__(self, function: Function, ranks: int, backend: str, timeout: float) -> None:
        try:
            self._function = pickled(function)
        except Exception as error:
            raise NoVerdict(
                f"the candidate cannot be sent to its ranks: {summary(error)}. "
                "Make that object inside the function."
            ) from error
        self._ranks, self._backend, self._timeout = ranks, backend, timeout
        self._connections: list[Connection] = []
        self._pids: list[int] = []
        self._folder, self._jobs = "", 0

    def _start(self) -> None:
        threads = max(1, torch.get_num_threads() // self._ranks)
        inherited = dict(os.environ), os.getcwd(), list(sys.path)
        try:
            server = _server(os.getpid())
            self._folder = tempfile.mkdtemp(prefix="numparity-")
            server.send(Launch(self._ranks, self._backend, threads, self._folder, *inherited))
            pipes = [multiprocessing.Pipe() for _ in range(self._ranks)]
            for descriptor in (1, 2, *(theirs.fileno() for _, theirs in pipes)):
                send_handle(server, descriptor, 0)
            self._pids = server.recv()
        except BaseException as error:
            _server.cache_clear()  # it may be in the middle of a launch
            if isinstance(error, OSError | EOFError):
                raise NoVerdict(f"the ranks could not be started: {summary(error)}") from error
            raise
        self._connections = [ours for ours, _ in pipes]

    def stop(self, ending: tuple[int, ...] = ()) -> list[int]:
        """Ends all ranks, and returns their exit statuses."""
        connections, self._connections = self._connections, []
        if not connections:
            return []
        server = _server(os.getpid())
        server.send(ending)
        statuses: list[int] = server.recv()
        return statuses

    def __call__(self, job: Job) -> list[Outcome]:
        if not self._connections:
            self._start()
        self._jobs += 1
        for connection in self._connections:
            with contextlib.suppress(ConnectionError):  # that rank is named below
                connection.send((self._jobs, self._function, job))
        replies: dict[int, Any] = {}
        deadline = time.monotonic() + self._timeout
        while len(replies) < self._ranks:
            if not self._receive(replies, deadline - time.monotonic()):
                raise self._hang([rank for rank in range(self._ranks) if rank not in replies])
            if not all(isinstance(reply, bytes) for reply in replies.values()):
                self._receive(replies, 0.1)  # the first to report may have only lost its peer
                raise self._crash(replies)
        return [Outcome.from_bytes(replies.pop(rank)) for rank in range(self._ranks)]

    def _receive(self, replies: dict[int, Any], seconds: float) -> bool:
        """The reply of a rank that has ended is None."""
        pending = {c: rank for rank, c in enumerate(self._connections) if rank not in replies}
        ready: list[Any] = wait(list(pending), max(seconds, 0))
        for connection in ready:
            replies[pending[connection]] = None
            with contextlib.suppress(EOFError, OSError):
                replies[pending[connection]] = connection.recv()
        return bool(ready)

    def _stack(self, rank: int) -> list[str]:
        """Innermost first, less the frames through which operations are intercepted."""
        lines = Path(f"{self._folder}/stack{rank}").read_text(errors="replace").splitlines()
        return [
            line for line in lines if line.startswith("  File") and not _INTERCEPTS.search(line)
        ]

    def _crash(self, replies: dict[int, Any]) -> RunFailed:
        if ended := tuple(rank for rank, reply in replies.items() if reply is None):
            stack = self._stack(ended[0])[:6]
            ending = _ending(self.stop(ended)[ended[0]])
            return RunFailed("\n".join([f"rank {ended[0]} {ending}", *stack]))
        self.stop()
        failures = {rank: each for rank, each in replies.items() if isinstance(each, Failure)}
        rank = min(failures, key=lambda rank: failures[rank].time)
        return RunFailed(
            f"rank {rank} failed: {failures[rank].summary}\n{failures[rank].traceback}"
        )

    def _hang(self, unfinished: list[int]) -> RunFailed:
        for rank in unfinished:
            os.kill(self._pids[rank], signal.SIGUSR1)
        deadline = time.monotonic() + 2
        while time.monotonic() < deadline and not all(map(self._stack, unfinished)):
            time.sleep(0.05)
        stacks = {rank: self._stack(rank) for rank in unfinished}
        self.stop()
        busy = [r for r, lines in stacks.items() if not (lines and _COMMUNICATES.search(lines[0]))]
        named = " and ".join(f"rank {rank}" for rank in busy or unfinished)
        lines = [f"{named} did not finish in {self._timeout:g} s; if it is slow, raise timeout="]
        for rank, stack in stacks.items():
            lines += [f"rank {rank} {'is' if rank in busy else 'communicates'} at:", *stack[:6]]
        return RunFailed("\n".join(lines))
