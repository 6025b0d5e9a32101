"""Time every exact reduction and assert_close on a GPU beside PyTorch's, in f32 and bf16.

    against_torch.py [--shrink N] [--device cpu]

Each time is a median of CUDA events, with the L2 cache flushed before each call. The CPU serves
only to try this script, on the test double of CUDA. Exits with 1 if a row fails.
"""

import argparse
import ctypes
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from ctypes import c_bool, c_int, c_size_t, c_uint, c_void_p
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import torch
from torch import Tensor

from numparity import assert_close  # isort: skip (PyTorch's libraries load first)
from numparity._library import DTYPES, Error, lib  # isort: skip

NAMES = {torch.float32: "f32", torch.bfloat16: "bf16"}
Work = Callable[[], Tensor]


class Options(ctypes.Structure):
    _fields_ = (
        ("size", c_size_t),
        ("stream", c_void_p),
        ("workspace", c_void_p),
        ("workspace_bytes", c_size_t),
        ("blocks", c_uint),
        ("threads", c_uint),
    )


class Matrix(ctypes.Structure):
    _fields_ = (("data", c_void_p), ("dtype", c_int), ("ld", c_size_t), ("transposed", c_bool))


def converted(value: Any) -> Any:
    if isinstance(value, Tensor):
        return c_void_p(value.data_ptr())
    if isinstance(value, torch.dtype):
        return c_int(DTYPES[NAMES[value]])
    return c_size_t(value) if isinstance(value, int) else value


def call(name: str, *arguments: Any) -> None:
    error = Error()
    if getattr(lib, f"parity_cuda_{name}")(*map(converted, arguments), ctypes.byref(error)):
        raise RuntimeError(error.message.decode())


@dataclass
class Row:
    name: str
    ours: Work
    theirs: Work
    target: float | None


@dataclass
class Inputs:
    """Makes the rows for one dtype and kind of values."""

    device: str
    dtype: torch.dtype
    kind: str
    cleanup: ExitStack

    def values(self, *shape: int, normal: bool = False) -> Tensor:
        x = torch.randn(shape, device=self.device)
        if self.kind == "gradient" and not normal:
            x *= 1e-4 * (3 * torch.randn_like(x)).exp()
        return x.to(self.dtype)

    def exact(self, name: str, shape: tuple[int, ...], *arguments: Any, room: int = 0) -> Work:
        out = torch.empty(shape, device=self.device, dtype=self.dtype)
        workspace = c_void_p()
        call("allocate", ctypes.byref(workspace), room)
        self.cleanup.callback(lib.parity_cuda_free, workspace)
        options = Options(ctypes.sizeof(Options), None, workspace, room)

        def work() -> Tensor:
            call(name, out, self.dtype, *arguments, ctypes.byref(options))
            return out

        return work

    def room(self, name: str, *sizes: int) -> int:
        query = getattr(lib, f"parity_cuda_{name}_workspace")
        query.restype = c_size_t
        return int(query(*map(converted, (self.dtype, *sizes))))

    def whole(self, n: int) -> Iterator[Row]:
        x, y, target = self.values(n), self.values(n), 1.1 if self.kind == "normal" else 1.5
        exact = partial(self.exact, room=self.room("sum", n))
        yield Row(f"sum {n}", exact("sum", (), x, self.dtype, n), x.sum, target)
        yield Row(f"dot {n}", exact("dot", (), x, y, self.dtype, n), lambda: x @ y, target)
        norm = partial(torch.linalg.vector_norm, x)
        yield Row(f"norm {n}", exact("norm2", (), x, self.dtype, n), norm, target)

    def close(self, n: int) -> Iterator[Row]:
        x = self.values(n)
        y = x * (1 + torch.finfo(self.dtype).eps * torch.rand_like(x))

        def work(check: Callable[..., None]) -> Tensor:
            check(y, x, rtol=2e-2, atol=0)
            return x[:1]

        ours, theirs = partial(work, assert_close), partial(work, torch.testing.assert_close)
        yield Row(f"assert_close {n}", ours, theirs, None)

    def axis(self, outer: int, length: int, inner: int) -> Iterator[Row]:
        sizes = outer, length, inner
        x, room = self.values(*sizes), self.room("sum_axis", *sizes)
        ours = self.exact("sum_axis", (outer, inner), x, self.dtype, *sizes, room=room)
        yield Row(f"axis {outer}x{length}x{inner}", ours, lambda: x.sum(1), 1.5)

    def buffers(self, count: int, n: int) -> Iterator[Row]:
        x = self.values(count, n)
        pointers = (c_void_p * count)(*(each.data_ptr() for each in x))
        ours = self.exact("sum_buffers", (n,), pointers, count, self.dtype, n)
        yield Row(f"buffers {count}x{n}", ours, lambda: x.sum(0), 1.5)

    def scatter(self, words: int, rows: int, width: int) -> Iterator[Row]:
        """Against the backward pass of an embedding."""
        x, room = self.values(rows, width), self.room("scatter_add", words, rows, width)
        for name, skew in (("Zipf", 1), ("even", 0)):
            weights = torch.arange(1.0, words + 1, device=self.device) ** -skew
            index = torch.multinomial(weights, rows, replacement=True)
            arguments = words, x, self.dtype, index, rows, width
            ours = self.exact("scatter_add", (words, width), *arguments, room=room)
            theirs = partial(torch.ops.aten.embedding_dense_backward, x, index, words, -1, False)
            yield Row(f"scatter {rows}x{width}, {name}", ours, theirs, 1.5)

    def multiply(self, a: Tensor, b: Tensor) -> Work:
        (m, k), n = a.shape, b.shape[1]
        matrices = (Matrix(each.data_ptr(), converted(self.dtype)) for each in (a, b))
        return self.exact("gemm", (m, n), 0, *matrices, m, n, k, room=self.room("gemm", m, n, k))

    def gemm(self, m: int, n: int, k: int) -> Iterator[Row]:
        a, b = self.values(m, k), self.values(k, n, normal=True)
        name, has_target = f"gemm {m}x{n}x{k}", m == k
        if self.dtype == torch.float32:
            ours, theirs = self.multiply(a, b), lambda: a @ b
            yield Row(f"{name} / SGEMM", ours, theirs, 1.3 if has_target else None)
            yield Row(f"{name} / DGEMM", ours, partial(torch.mm, a.double(), b.double()), None)
        else:
            wide = a.float(), b.float()
            in_f32 = Inputs(self.device, torch.float32, self.kind, self.cleanup).multiply(*wide)
            yield Row(f"{name} / our f32", self.multiply(a, b), in_f32, 1 if has_target else None)


def problems(shrink: int) -> list[tuple[Any, ...]]:
    def cut(*sizes: int) -> list[int]:
        return [max(size // shrink, min(size, 8)) for size in sizes]

    axes = [(16384, 4096, 1), (1, 16384, 4096), (1 << 19, 128, 1), (8, 1 << 23, 1)]
    return [
        (Inputs.whole, (1 << 27) // shrink**2),
        (Inputs.gemm, *cut(4096, 4096, 4096)),
        (Inputs.close, (1 << 27) // shrink**2),
        *((Inputs.axis, *cut(*sizes)) for sizes in axes),
        (Inputs.buffers, *cut(8, 1 << 23)),
        (Inputs.scatter, *cut(32000, 32768, 2048)),
        (Inputs.gemm, *cut(256, 256, 65536)),
    ]


def milliseconds(work: Work, flush: Tensor | None) -> float:
    """The flush also keeps the GPU busy while the host puts the work on the stream."""
    if flush is None:
        started = time.perf_counter()
        work()
        return 1e3 * (time.perf_counter() - started)
    times: list[float] = []
    while len(times) < 15 and sum(times) < 500:
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        flush.sum()
        start.record()
        work()
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end))
    return statistics.median(times)


def measure(label: str, row: Row, flush: Tensor | None) -> bool:
    """bench_cuda_kernels checks the bits. This only sees that both sides compute the same thing."""
    found, expected = row.ours().double(), row.theirs().double()
    agree = bool((found - expected).norm() <= 0.05 * expected.norm())
    ours, theirs = milliseconds(row.ours, flush), milliseconds(row.theirs, flush)
    text = f"{label + ' ' + row.name:46} {ours:9.4f} {theirs:9.4f} {ours / theirs:6.2f}"
    if row.target:
        text += f" {row.target:6.2f} {'met' if ours <= row.target * theirs else 'MISSED'}"
    print(text if agree else f"FAILED, since the results differ: {text}", flush=True)
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sizes")
    options = parser.parse_args()
    on_gpu = options.device == "cuda"
    torch.manual_seed(0)
    torch.set_float32_matmul_precision("highest")
    flush = torch.zeros(1 << 28, device="cuda") if on_gpu else None
    print(f"{torch.cuda.get_device_name() if on_gpu else 'No GPU'}, PyTorch {torch.__version__}")
    print(f"{'':46} {'ours, ms':>9} {'baseline':>9} {'ratio':>6} {'target':>6}")
    passed = True
    for (rows, *sizes), kind, dtype in product(
        problems(options.shrink), ("normal", "gradient"), NAMES
    ):
        label = f"{NAMES[dtype]} {kind}"
        try:
            with ExitStack() as cleanup:
                for row in rows(Inputs(options.device, dtype, kind, cleanup), *sizes):
                    passed &= measure(label, row, flush)
        except RuntimeError as error:
            print(f"FAILED {label} {rows.__name__} {sizes}: {error}", flush=True)
            passed = False
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
