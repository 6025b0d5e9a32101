"""Widens tensors that were made outside `lifted()`, and puts them back afterwards."""

import weakref
from collections import Counter
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor
from torch.optim import Optimizer

WIDE = {
    torch.float32: torch.float64,
    torch.bfloat16: torch.float64,
    torch.float16: torch.float64,
    torch.complex64: torch.complex128,
}


def wide(value: Any) -> Any:
    """The wide dtype for a narrow one. Any other value is returned as it is."""
    return WIDE.get(value, value) if isinstance(value, torch.dtype) else value


@dataclass
class _Original:
    tensor: weakref.ref[Tensor]
    data: Tensor
    grad: Tensor | None
    version: int


class Widened:
    """Changes the data of each tensor object, so that whatever refers to it sees f64."""

    def __init__(self) -> None:
        self._originals: dict[int, _Original] = {}
        self._states: dict[Optimizer, dict[Any, Any]] = {}

    def add(self, tensor: Tensor) -> None:
        if tensor.dtype not in WIDE or type(tensor) not in (Tensor, torch.nn.Parameter):
            return
        if not tensor.is_leaf or tensor.is_inference() or tensor.layout != torch.strided:
            return  # these are widened each time they are read
        key, grad = id(tensor), tensor.grad
        reference = weakref.ref(tensor, lambda _: self._originals.pop(key, None))
        with torch.inference_mode(False):
            self._originals.setdefault(
                key, _Original(reference, tensor.data, grad, tensor._version)
            )
            tensor.grad = None
            tensor.data = tensor.detach().to(WIDE[tensor.dtype])
            tensor.grad = None if grad is None else grad.detach().to(tensor.dtype)

    def keep_state(self, optimizer: Optimizer, *_: Any) -> None:
        """Before a step: state that it adds would be too wide for the restored parameters."""
        parameters = [each for group in optimizer.param_groups for each in group["params"]]
        if optimizer not in self._states and any(id(p) in self._originals for p in parameters):
            self._states[optimizer] = {key: dict(each) for key, each in optimizer.state.items()}

    def restore(self) -> bool:
        """Returns whether a write was lost: two tensors that shared memory had a copy each."""
        originals = list(self._originals.values())
        users = Counter(each.data.untyped_storage().data_ptr() for each in originals)
        lost = False
        for each in originals:
            if (tensor := each.tensor()) is not None:
                shared = users[each.data.untyped_storage().data_ptr()] > 1 and each.data.numel() > 0
                lost |= shared and tensor._version != each.version
                tensor.grad = None
                tensor.data = each.data
                tensor.grad = each.grad
        for optimizer, state in self._states.items():
            optimizer.state.clear()
            optimizer.state.update(state)
        self._originals.clear()
        return lost
