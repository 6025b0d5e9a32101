"""Watches the operations that PyTorch's dispatcher runs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode

PRODUCTS = ("mm", "addmm", "bmm", "baddbmm", "addbmm", "mv", "addmv", "dot", "convolution")
_SUMS = ("sum", "mean", "var", "std", "cumsum", "logsumexp", "linalg_vector_norm")
_FUNCTIONS = ("softmax", "log_softmax", "safe_softmax", "gelu", "silu", "sigmoid", "tanh")
_FUSED = ("layer_norm", "batch_norm", "group_norm", "rms_norm", "attention", "rnn")


def name_of(op: Any) -> str:
    """The same for an operation and its backward pass, such as "softmax"."""
    name: str = op.overloadpacket.__name__
    return name.removeprefix("_").removesuffix("_data").removesuffix("_backward")


def is_inexact(op: Any) -> bool:
    """Whether correct implementations of the operation round differently."""
    name = name_of(op)
    return name in (*PRODUCTS, *_SUMS, *_FUNCTIONS) or any(word in name for word in _FUSED)


def tensors_in(values: Iterable[Any]) -> Iterator[Tensor]:
    for value in values:
        if isinstance(value, Tensor):
            yield value
        elif isinstance(value, list | tuple):
            yield from tensors_in(value)


class OperationMode(TorchDispatchMode):  # type: ignore[misc,unused-ignore]
    """Calls `run` for each operation, and sees the same ones in inference mode as outside it."""

    supports_higher_order_operators = True

    def run(self, op: Any, args: Any, kwargs: Any) -> Any:
        raise NotImplementedError

    def note_opaque(self, name: str) -> None:
        """Of an operation that takes functions, such as flex_attention. It runs as it is."""

    def __torch_dispatch__(self, op: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if isinstance(op, torch._ops.HigherOrderOperator):
            self.note_opaque(op.name())
            return op(*args, **(kwargs or {}))
        composite = torch._C.DispatchKey.CompositeImplicitAutograd
        with torch._C.DisableTorchFunction():
            if torch.is_inference_mode_enabled() and op.has_kernel_for_dispatch_key(composite):
                with self:  # inference mode passes .to() and others whole
                    return op._op_dk(composite, *args, **(kwargs or {}))
            return self.run(op, args, kwargs or {})


@contextmanager
def eagerly() -> Iterator[set[bool]]:
    """Runs compiled code eagerly. The set gets an item if there was any.

    Dynamo would skip such code under a mode anyway, but would go on skipping it afterwards.
    """
    from torch._dynamo import eval_frame

    compiled: set[bool] = set()
    choose = eval_frame._callback_from_stance

    def noting(callback: Any) -> Any:
        if callback:
            compiled.add(True)
        return choose(callback)

    with (
        torch.compiler.set_stance("force_eager"),
        patch.object(eval_frame, "_callback_from_stance", noting),
    ):
        yield compiled
