"""Times numparity.assert_close against torch.testing.assert_close, and measures their memory."""

import argparse
import os
import re
import time
from collections.abc import Callable
from pathlib import Path

import numparity
import torch

AssertClose = Callable[[torch.Tensor, torch.Tensor], None]
FUNCTIONS: list[AssertClose] = [numparity.assert_close, torch.testing.assert_close]
ROUNDS = 5


def make_pair(elements: int, dtype: torch.dtype, tied: bool) -> tuple[torch.Tensor, torch.Tensor]:
    """They differ by rounding. If `tied`, every element moves one way, so that very many tie for
    the greatest difference. That is numparity's slowest pass."""
    generator = torch.Generator().manual_seed(0)
    exact = torch.randn(elements, generator=generator)
    steps = 1 if tied else torch.rand(elements, generator=generator) - 0.5
    return (exact + exact * steps * torch.finfo(dtype).eps).to(dtype), exact.to(dtype)


def memory_figure(name: str) -> int:
    found = re.search(rf"{name}:\s+(\d+)", Path("/proc/self/status").read_text())
    assert found
    return int(found[1]) * 1024


def extra_memory(function: AssertClose, pair: tuple[torch.Tensor, torch.Tensor]) -> int:
    Path("/proc/self/clear_refs").write_text("5")  # starts the peak afresh
    before = memory_figure("VmRSS")
    function(*pair)
    return memory_figure("VmHWM") - before


def best_times(
    pair: tuple[torch.Tensor, torch.Tensor], calls: int, clock: Callable[[], float]
) -> list[float]:
    """The functions take turns, so that both meet the same machine."""
    best = [float("inf")] * len(FUNCTIONS)
    for _ in range(ROUNDS):
        for index, function in enumerate(FUNCTIONS):
            start = clock()
            for _ in range(calls):
                function(*pair)
            best[index] = min(best[index], (clock() - start) / calls)
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--elements", type=int, nargs="+", default=[100, 2**26])
    parser.add_argument("--cpu-time", action="store_true", help="in place of the time that passes")
    parser.add_argument("--tied", action="store_true", help="every element differs by one step")
    options = parser.parse_args()
    os.environ["NUMPARITY_THREADS"] = str(options.threads)
    torch.set_num_threads(options.threads)
    clock = time.process_time if options.cpu_time else time.perf_counter

    print(f"torch {torch.__version__}, {options.threads} threads, best of {ROUNDS}")
    print(f"{'':26}{'numparity':>14}{'PyTorch':>14}{'ratio':>8}   extra memory")
    for elements in options.elements:
        for dtype in (torch.float32, torch.bfloat16):
            pair = make_pair(elements, dtype, options.tied)
            memory = [f"{extra_memory(function, pair) / 2**20:.0f} MiB" for function in FUNCTIONS]
            ours, theirs = best_times(pair, max(1, min(1000, 10**6 // elements)), clock)
            print(
                f"{elements:10} {dtype!s:15}{ours * 1e6:11.1f} us{theirs * 1e6:11.1f} us"
                f"{theirs / ours:8.2f}   {' against '.join(memory)}"
            )


if __name__ == "__main__":
    main()
