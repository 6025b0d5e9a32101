"""Times torch.testing.assert_close on the files that `bench_measure FOLDER` leaves."""

import argparse
import resource
import time
from pathlib import Path

import torch

DTYPES = {"f32": torch.float32, "bf16": torch.bfloat16}
ROUNDS = 3


def load(path: Path, dtype: torch.dtype) -> torch.Tensor:
    return torch.frombuffer(bytearray(path.read_bytes()), dtype=dtype)


def seconds_to_pass(candidate: torch.Tensor, baseline: torch.Tensor) -> float:
    start = time.perf_counter()
    torch.testing.assert_close(candidate, baseline)
    return time.perf_counter() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder: Path = parser.parse_args().folder
    torch.set_num_threads(1)
    print(f"torch {torch.__version__}, one thread, tensors already in memory")
    for name, dtype in DTYPES.items():
        baseline = load(folder / f"baseline.{name}", dtype)
        candidate = load(folder / f"rounding.{name}", dtype)
        best = min(seconds_to_pass(candidate, baseline) for _ in range(ROUNDS))
        print(f"{name:5} assert_close {best * 1e3:8.0f} ms")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"peak resident memory: {peak / 2**20:.1f} GiB")


if __name__ == "__main__":
    main()
