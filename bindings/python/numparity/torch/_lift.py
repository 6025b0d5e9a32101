"""Runs unchanged PyTorch code in f64, and says what stayed narrow."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn import Module
from torch.nn.parallel import DistributedDataParallel
from torch.optim.optimizer import register_optimizer_step_pre_hook
from torch.utils import _python_dispatch, _pytree

from .._errors import NoVerdict
from .._shards import is_dtensor
from ._internals import require_internals
from ._operations import OperationMode, eagerly, is_inexact, tensors_in
from ._widen import WIDE, Widened, wide

aten = torch.ops.aten
_OWN_NAMESPACES = ("aten", "prim", "c10d", "_c10d_functional", "_dtensor", "fsdp", "profiler")
_CONSTRUCTORS = (torch.tensor, torch.as_tensor, torch.asarray, Tensor.new_tensor)


@dataclass
class Lifting:
    """What a lifted block did not cover. It is complete once the block has ended."""

    leaks: list[str] = field(default_factory=list)
    """Where values may have been rounded. Unless it is empty, a difference proves nothing."""

    compiled: bool = False
    """Whether code under `torch.compile` was reached. It ran eagerly."""

    _ran_backward: bool = field(default=False, init=False, repr=False)

    def _leak(self, text: str) -> None:
        if text not in self.leaks:
            self.leaks.append(text)


def _narrow(values: Iterable[Any]) -> torch.dtype | None:
    for tensor in tensors_in(values):
        if tensor.dtype in WIDE or (tensor.is_floating_point() and tensor.itemsize == 1):
            return tensor.dtype
    return None


def _written(op: Any, args: Any, kwargs: Any) -> list[Any]:
    if op.namespace == "c10d":  # their schemas do not mark what they write
        return list(args)
    arguments = op._schema.arguments
    given = dict(zip((each.name for each in arguments), args, strict=False)) | kwargs
    return [given.get(each.name) for each in arguments if each.is_write]


class _WideOperations(OperationMode):
    def __init__(self, report: Lifting, rounds_inputs: bool) -> None:
        super().__init__()
        self.report, self.rounds_inputs = report, rounds_inputs
        self.has_computed = self.has_exported = False

    def run(self, op: Any, args: Any, kwargs: Any) -> Any:
        if op is aten.view.dtype:
            return self._reinterpret(*args)
        if op is aten.lift_fresh.default and self.has_exported and _narrow(args):
            self.report._leak("values went to NumPy, and narrow ones came back")
        if op.is_view or op.overloadpacket is aten.set_:
            return op(*args, **kwargs)
        if self.rounds_inputs:
            args = self._round_input(op, args, kwargs)
        if not op.namespace.startswith(_OWN_NAMESPACES):
            self.report._leak(f"{op} is a custom operation, and may round inside")
        args, kwargs = [wide(each) for each in args], {k: wide(v) for k, v in kwargs.items()}
        if _narrow((*args, *kwargs.values())):
            if dtype := _narrow(_written(op, args, kwargs)):  # a wide copy would lose the write
                self.report._leak(f"{op} wrote to a tensor of {dtype}")
                return op(*args, **kwargs)
            args, kwargs = _pytree.tree_map_only(
                Tensor, lambda tensor: tensor.to(wide(tensor.dtype)), (args, kwargs)
            )
        result = op(*args, **kwargs)
        if dtype := _narrow([result]):
            self.report._leak(f"{op} returned {dtype}")
        return result

    def note_opaque(self, name: str) -> None:
        self.report._leak(f"{name} may round inside")

    def _reinterpret(self, tensor: Tensor, dtype: torch.dtype) -> Any:
        if tensor.dtype == wide(dtype):
            return aten.alias(tensor)
        if tensor.dtype == torch.float64:
            self.report._leak(f"view({dtype}) read the bits of a lifted tensor")
        return aten.view.dtype(tensor, dtype)

    def _round_input(self, op: Any, args: Any, kwargs: Any) -> Any:
        self.has_computed |= is_inexact(op)
        casts = op is aten._to_copy.default and kwargs.get("dtype") in WIDE
        if casts and not self.has_computed:
            return (args[0].to(kwargs["dtype"]), *args[1:])
        return args


class _WideArguments(torch.overrides.TorchFunctionMode):  # type: ignore[misc,unused-ignore]
    """Does what must come before autograd and the dispatcher see a call."""

    def __init__(self, widened: Widened, operations: _WideOperations) -> None:
        super().__init__()
        self.widened, self.operations = widened, operations

    def __torch_function__(self, f: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        for tensor in tensors_in((*args, *kwargs.values())):
            self.widened.add(tensor)
        if f in _CONSTRUCTORS:  # these round Python's numbers themselves
            kwargs = {key: wide(value) for key, value in kwargs.items()}
        elif f in (Tensor.numpy, Tensor.__array__):
            self.operations.has_exported |= args[0].is_floating_point()
        return f(*args, **kwargs)


def _staying_on_in_backward(mode: _WideArguments) -> AbstractContextManager[Any]:
    """A mode is off within the calls that it sees, but checkpoints recompute within `backward`."""
    run = torch.autograd._engine_run_backward

    def with_mode(*args: Any, **kwargs: Any) -> Any:
        is_lifted_thread = mode.operations in _python_dispatch._get_current_dispatch_mode_stack()
        if kwargs.get("accumulate_grad"):  # `backward`, not `grad`
            mode.operations.report._ran_backward = True
        with mode if is_lifted_thread else nullcontext():
            return run(*args, **kwargs)

    return patch.object(torch.autograd, "_engine_run_backward", with_mode)


def _loading_as_stored() -> AbstractContextManager[Any]:
    """torch.load puts stored bytes under an empty tensor, whose dtype must not change."""
    rebuild = torch._utils._rebuild_tensor

    def as_stored(*args: Any) -> Any:
        with torch._C.DisableTorchFunction(), _python_dispatch._disable_current_modes():
            return rebuild(*args)

    return patch.object(torch._utils, "_rebuild_tensor", as_stored)


@contextmanager
def _allowing_plain_attention() -> Iterator[None]:
    """Code may insist on a fused kernel of a GPU, and none of those takes f64."""
    enable, was_enabled = torch._C._set_sdp_use_math, torch.backends.cuda.math_sdp_enabled()
    enable(True)
    try:
        with patch.object(torch._C, "_set_sdp_use_math", lambda enabled: None):
            yield
    finally:
        enable(was_enabled)


def _refuse_if_distributed(value: Any) -> None:
    """DDP would no longer reduce the gradients, neither in the block nor after it."""
    if isinstance(value, DistributedDataParallel):
        with torch._C.DisableTorchFunction():
            is_narrow = _narrow(value.parameters())
    else:
        is_narrow = is_dtensor(value) and value.requires_grad and _narrow([value])
    if is_narrow:
        raise NoVerdict("a model was distributed beforehand; apply DDP or FSDP2 in the lifted code")


def _refusing_earlier_ddp() -> AbstractContextManager[Any]:
    forward = DistributedDataParallel.forward

    def checked(module: Module, /, *args: Any, **kwargs: Any) -> Any:
        _refuse_if_distributed(module)
        return forward(module, *args, **kwargs)

    return patch.object(DistributedDataParallel, "forward", checked)


@contextmanager
def lift(built: Sequence[Any], *, rounds_inputs: bool = False) -> Iterator[Lifting]:
    """With `rounds_inputs`, casts still round until the arithmetic starts, as a reference needs."""
    require_internals()
    for each in built:
        _refuse_if_distributed(each)
    report, widened = Lifting(), Widened()
    operations = _WideOperations(report, rounds_inputs)

    def restore() -> None:
        if widened.restore():
            report._leak("a narrow tensor that shares its memory with another was written to")

    with ExitStack() as stack:
        stack.callback(restore)
        for each in built:  # an autograd.Function takes its arguments unseen
            if isinstance(each, Tensor) and each.requires_grad:
                widened.add(each)
        stack.enter_context(_refusing_earlier_ddp())
        stack.enter_context(register_optimizer_step_pre_hook(widened.keep_state))
        compiled = stack.enter_context(eagerly())
        stack.callback(torch.set_default_dtype, torch.get_default_dtype())
        torch.set_default_dtype(torch.float64)
        stack.enter_context(patch.object(torch, "set_default_dtype", lambda dtype: None))
        stack.enter_context(_loading_as_stored())
        stack.enter_context(_allowing_plain_attention())
        arguments = stack.enter_context(_WideArguments(widened, operations))
        stack.enter_context(_staying_on_in_backward(arguments))
        stack.enter_context(operations)
        yield report
    report.compiled = bool(compiled)


def lifted(*built: Module | Tensor) -> AbstractContextManager[Lifting]:
    """Runs a block with every floating-point operation of this thread in f64.

    A tensor made earlier is widened when the block first uses it. Afterwards it is as it was, with
    its gradient, so read the results inside the block. Give as `built` the models and tensors made
    earlier if a custom autograd.Function may be the first to use them.
    Wrap a model in DDP or FSDP2 inside the block too.

    Raises NoVerdict if this PyTorch lacks an interface that lifting needs.
    """
    groups = ([e] if isinstance(e, Tensor) else [*e.modules(), *e.parameters()] for e in built)
    return lift([each for group in groups for each in group])
