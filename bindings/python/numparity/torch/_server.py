"""A process that has imported PyTorch and done nothing else, from which ranks are forked.

Forking the caller is unsafe once it has used threads or a GPU. multiprocessing's fork server would
run the caller's script again in each rank.
"""

import contextlib
import faulthandler
import importlib
import multiprocessing
import os
import pickle
import shutil
import signal
import sys
import time
import traceback
from dataclasses import dataclass
from multiprocessing.connection import Connection
from multiprocessing.reduction import recv_handle
from typing import Any

import torch
import torch.distributed as dist

from ._jobs import execute, summary

_PRELOADED = ("torch._dynamo", "torch.distributed.fsdp", "torch.distributed.tensor.parallel")


@dataclass(frozen=True)
class Launch:
    ranks: int
    backend: str
    threads: int
    folder: str  # for the rendezvous, and for each rank's stack
    environment: dict[str, str]
    directory: str
    path: list[str]


@dataclass(frozen=True)
class Failure:
    time: float
    summary: str
    traceback: str


def _become_rank(launch: Launch, rank: int, outputs: list[int]) -> None:
    os.setsid()  # so that its own children end with it
    for number, descriptor in enumerate(outputs, 1):
        os.dup2(descriptor, number)
    os.chdir(launch.directory)
    sys.path[:] = launch.path
    os.environ.clear()
    os.environ.update({"GLOO_SOCKET_IFNAME": "lo"} | launch.environment)
    os.environ.update(RANK=str(rank), LOCAL_RANK=str(rank))
    os.environ.update(WORLD_SIZE=str(launch.ranks), LOCAL_WORLD_SIZE=str(launch.ranks))
    stack = os.open(f"{launch.folder}/stack{rank}", os.O_WRONLY | os.O_CREAT)
    faulthandler.register(signal.SIGUSR1, stack, all_threads=False)
    faulthandler.enable(stack, all_threads=False)
    torch.set_num_threads(launch.threads)


def _run_rank(launch: Launch, rank: int, descriptors: list[int], unused: list[int]) -> None:
    for descriptor in unused:
        os.close(descriptor)
    caller = Connection(descriptors[0])
    os.register_at_fork(after_in_child=caller.close)  # its end tells the caller that we ended
    _become_rank(launch, rank, descriptors[1:])
    while True:
        number, function, job = caller.recv()
        try:
            if "nccl" in launch.backend:
                torch.cuda.set_device(rank)
            if not dist.is_initialized():
                store = f"file://{launch.folder}/store{number}"
                dist.init_process_group(launch.backend, store, world_size=launch.ranks, rank=rank)
            reply: Any = execute(pickle.loads(function), job).to_bytes()
        except BaseException as error:
            reply = Failure(time.monotonic(), summary(error), traceback.format_exc(-8))
        sys.stdout.flush()
        sys.stderr.flush()
        caller.send(reply)


def _serve_launch(caller: Connection, launch: Launch) -> None:
    """Starts the ranks. When the caller says so or is gone, ends them and gives their statuses."""
    outputs = [recv_handle(caller) for _ in range(2)]
    processes: list[Any] = []
    try:
        for rank in range(launch.ranks):
            own = recv_handle(caller)
            arguments = (launch, rank, [own, *outputs], [caller.fileno()])
            process: Any = multiprocessing.get_context("fork").Process(
                None, _run_rank, args=arguments
            )
            process.start()
            processes.append(process)
            os.close(own)
        caller.send([process.pid for process in processes])
        for rank in caller.recv():  # those that are ending by themselves
            processes[rank].join(5)
    finally:
        for process in processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
        for process in processes:
            process.join()
        for descriptor in outputs:
            os.close(descriptor)
        shutil.rmtree(launch.folder, ignore_errors=True)
    caller.send([process.exitcode for process in processes])


def serve(descriptor: int) -> None:
    for name in _PRELOADED:
        importlib.import_module(name)
    caller = Connection(descriptor)
    with contextlib.suppress(EOFError, ConnectionError):
        caller.send("ready")
        while True:
            _serve_launch(caller, caller.recv())
    os._exit(0)
