"""Lets a lifted run start from the weights that a plain run had, however they were loaded."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn import Module
from torch.utils import _python_dispatch

from ._widen import WIDE

_SAMPLED = 16  # values of each parameter


class Weights:
    """Records the dtypes of each model's tensors at its first call, and rounds them to `dtypes`."""

    def __init__(self, dtypes: Sequence[torch.dtype]) -> None:
        self._wanted = iter(dtypes)
        self._seen: set[Module] = set()
        self.dtypes: list[torch.dtype] = []
        self.sample: list[float] = []

    def watching(self) -> AbstractContextManager[Any]:
        original = Module.__call__

        def call(module: Module, /, *args: Any, **kwargs: Any) -> Any:
            if module not in self._seen:
                self._seen.update(module.modules())
                with torch._C.DisableTorchFunction(), _python_dispatch._disable_current_modes():
                    self._start(module)
            return original(module, *args, **kwargs)

        return patch.object(Module, "__call__", call)

    def _start(self, model: Module) -> None:
        for tensor in (*model.parameters(), *model.buffers()):
            self.dtypes.append(tensor.dtype)
            wanted = next(self._wanted, None)
            if wanted in WIDE and tensor.dtype == WIDE[wanted]:
                tensor.data = tensor.data.to(wanted).to(tensor.dtype)
        for parameter in model.parameters():
            if not torch.nn.parameter.is_lazy(parameter):
                self.sample += sample_of(getattr(parameter, "_local_tensor", parameter))


def sample_of(values: Tensor) -> list[float]:
    """The first few, or none if the tensor is not a plain one."""
    with torch._C.DisableTorchFunction(), _python_dispatch._disable_current_modes():
        is_plain = type(values) in (Tensor, torch.nn.Parameter) and values.layout == torch.strided
        if not is_plain or not values.is_floating_point() or values.is_meta:
            return []
        return list(values.detach().flatten()[:_SAMPLED].tolist())


def rounded_to(stored: Sequence[float], other: Sequence[float]) -> torch.dtype | None:
    """The dtype, if the other weights are those stored in f32, after a cast that changed some."""
    if stored == other or torch.tensor(stored, dtype=torch.float32).tolist() != stored:
        return None
    casts = (torch.bfloat16, torch.float16)
    return next((to for to in casts if torch.tensor(stored, dtype=to).tolist() == other), None)
