"""Lets a lifted run start from the weights that a plain run had, however they were loaded."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any
from unittest.mock import patch

import torch
from torch.nn import Module
from torch.utils import _python_dispatch

from ._widen import WIDE


class Weights:
    """Records the dtypes of each model's tensors at its first call, and rounds them to `dtypes`."""

    def __init__(self, dtypes: Sequence[torch.dtype]) -> None:
        self._wanted = iter(dtypes)
        self._seen: set[Module] = set()
        self.dtypes: list[torch.dtype] = []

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
