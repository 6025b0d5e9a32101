"""Process-wide state, which every run starts from and no run leaves changed."""

import random
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from operator import attrgetter
from typing import Any

import torch

Settings = dict[str, Any]
Accessors = tuple[Callable[[], Any], Callable[[Any], Any]]


def _backend_flag(path: str) -> Accessors:
    owner, _, name = path.rpartition(".")
    return (
        partial(attrgetter(path), torch.backends),
        lambda value: setattr(attrgetter(owner)(torch.backends), name, value),
    )


# The older switches for TF32 come first, because they set the newer ones too.
_ACCESSORS: dict[str, Accessors] = {
    "dtype": (torch.get_default_dtype, torch.set_default_dtype),
    "grad": (torch.is_grad_enabled, torch.set_grad_enabled),
    "matmul": (torch.get_float32_matmul_precision, torch.set_float32_matmul_precision),
    "exact": (torch.are_deterministic_algorithms_enabled, torch.use_deterministic_algorithms),
    **{
        path: _backend_flag(path)
        for path in (
            "cudnn.allow_tf32",
            "cudnn.benchmark",
            "cudnn.deterministic",
            "cudnn.conv.fp32_precision",
            "cudnn.rnn.fp32_precision",
            "cuda.matmul.fp32_precision",
            "cuda.matmul.allow_bf16_reduced_precision_reduction",
            "cuda.matmul.allow_fp16_reduced_precision_reduction",
            "mkldnn.enabled",
            "mkldnn.conv.fp32_precision",
            "mkldnn.matmul.fp32_precision",
        )
    },
}


def _read(name: str) -> Any:
    with suppress(RuntimeError):  # an older switch cannot be read once a newer one contradicts it
        return _ACCESSORS[name][0]()


def current_settings() -> Settings:
    return {name: value for name in _ACCESSORS if (value := _read(name)) is not None}


def _apply(settings: Settings) -> None:
    for name, value in settings.items():
        if _read(name) != value:
            _ACCESSORS[name][1](value)


@contextmanager
def starting_from(settings: Settings, seed: int) -> Iterator[None]:
    with ExitStack() as undo:
        undo.callback(_apply, current_settings())
        _apply(settings)
        gpus = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
        undo.enter_context(torch.random.fork_rng(gpus))
        torch.manual_seed(seed)
        undo.callback(random.setstate, random.getstate())
        random.seed(seed)
        if numpy := sys.modules.get("numpy"):
            undo.callback(numpy.random.set_state, numpy.random.get_state())
            numpy.random.seed(seed % 2**32)
        yield
