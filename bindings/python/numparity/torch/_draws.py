"""Records a run's random draws, so that two runs can be known to have drawn alike."""

import ctypes
import zlib
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from torch import Tensor

from ._operations import OperationMode, name_of, tensors_in
from ._widen import WIDE


class Draw(NamedTuple):
    operation: str
    shape: tuple[int, ...]
    state: int  # a hash of the generator's, before the draw

    def __str__(self) -> str:
        return f"{self.operation} of {list(self.shape)}"


def _device(args: Any, kwargs: Any) -> torch.device:
    first = next(tensors_in(args), None)
    return torch.device(kwargs.get("device") or ("cpu" if first is None else first.device))


def _state(generator: torch.Generator | None, device: torch.device) -> int:
    if generator is not None:
        state = generator.get_state()
    elif device.type == "cpu":
        state = torch.get_rng_state()
    else:
        state = torch.get_device_module(device).get_rng_state(device)
    return zlib.crc32(ctypes.string_at(state.data_ptr(), state.numel()))


def _draw_as(dtype: torch.dtype, op: Any, args: Any, kwargs: Any) -> Any:
    """The same state gives other values in f64 than in a narrow dtype."""
    if name_of(op).endswith("_"):
        return args[0].copy_(op(torch.empty_like(args[0], dtype=dtype), *args[1:], **kwargs))
    if any(each.name == "dtype" for each in op._schema.arguments):
        return op(*args, **kwargs | {"dtype": dtype}).to(WIDE[dtype])
    return op(*args, **kwargs)


class Draws(OperationMode):
    """Can also draw in the `dtypes` that another run did, or other values from one draw on."""

    def __init__(self, dtypes: Sequence[torch.dtype] = (), reseed_from: int | None = None) -> None:
        super().__init__()
        self._wanted, self._reseed_from = dtypes, reseed_from
        self.dtypes: list[torch.dtype] = []
        self.distinct: dict[Draw, None] = {}  # recomputation repeats a draw

    def run(self, op: Any, args: Any, kwargs: Any) -> Any:
        is_random = torch.Tag.nondeterministic_seeded in op.tags and "attention" not in str(op)
        if not is_random or (device := _device(args, kwargs)).type == "meta":
            return op(*args, **kwargs)
        generator, index = kwargs.get("generator"), len(self.dtypes)
        if self._reseed_from is not None and len(self.distinct) >= self._reseed_from:
            (generator or torch).manual_seed(2**31 + index)
        state = _state(generator, device)
        if index < len(self._wanted) and self._wanted[index] in WIDE:
            result = _draw_as(self._wanted[index], op, args, kwargs)
        else:
            result = op(*args, **kwargs)
        drawn: Tensor = next(tensors_in([result]))
        self.dtypes.append(drawn.dtype)
        self.distinct[Draw(name_of(op), tuple(drawn.shape), state)] = None
        return result


def first_difference(ours: Sequence[Draw], theirs: Sequence[Draw]) -> int | None:
    if list(ours) == list(theirs):
        return None
    pairs = enumerate(zip(ours, theirs, strict=False))
    return next((i for i, (a, b) in pairs if a != b), min(len(ours), len(theirs)))
