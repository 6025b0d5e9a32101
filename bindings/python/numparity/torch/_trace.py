"""Records what goes into and out of each module, forward and backward."""

import inspect
import itertools
import os
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn import Module, Parameter
from torch.optim.optimizer import register_optimizer_step_pre_hook

from .._errors import BadValue
from .._shards import is_dtensor
from ._internals import require_internals
from ._names import dotted, named_modules, unwrapped
from ._operations import eagerly
from ._values import copy_of, leaves
from ._weights import sample_of

LIBRARIES = tuple(os.path.dirname(path) + os.sep for path in (torch.__file__, __file__))


@dataclass(eq=False)
class Call:
    """Its tensors are named "input.0", "output.logits", "output.logits.grad" and so on."""

    outermost: int  # numbers the calls that no module made
    start: int  # numbers all calls, as they begin
    sources: list[tuple[str, int]]  # the user's lines: the call, then the forward method
    tensors: dict[str, Tensor] = field(default_factory=dict)
    numbers: dict[str, float] = field(default_factory=dict)  # among its inputs, with the flags
    weights: dict[str, list[float]] = field(default_factory=dict)  # samples of the module's own
    model: str = ""
    name: str = ""  # within the model
    type: str = ""


def _sources(module: Module) -> list[tuple[str, int]]:
    stack = traceback.walk_stack(inspect.currentframe())
    lines = ((frame.f_code.co_filename, line) for frame, line in stack)
    found = list(itertools.islice((e for e in lines if not e[0].startswith(LIBRARIES)), 1))
    code = getattr(inspect.unwrap(module.forward), "__code__", None)
    if code and not code.co_filename.startswith(LIBRARIES):
        found.append((code.co_filename, code.co_firstlineno))
    return found


def _whole(tensor: Any) -> Tensor:
    return copy_of(tensor.detach().full_tensor() if is_dtensor(tensor) else tensor)


def _own_views(args: Any, kwargs: Any) -> tuple[Any, Any]:
    """The gradient of a view that only this module uses is the module's own share."""
    views: dict[int, Tensor] = {}

    def view(value: Any) -> Any:
        is_own = isinstance(value, Tensor) and value.requires_grad and torch.is_grad_enabled()
        if not is_own or isinstance(value, Parameter) or value.layout != torch.strided:
            return value
        return views.setdefault(id(value), value.view_as(value))

    return [view(each) for each in args], {key: view(each) for key, each in kwargs.items()}


class Recorder:
    """With inputs, it stops at the first update: new weights are an input that it cannot see."""

    def __init__(self, *, with_inputs: bool, only: Module | None = None) -> None:
        self._with_inputs = with_inputs
        self._only = None if only is None else set(only.modules())
        self._depth = self._outermost = self._started = 0
        self._stopped = False
        self._versions: dict[Module, list[tuple[Tensor, int]]] = {}  # of each outermost module
        self.calls: dict[Call, Module] = {}  # as they end
        self.order: list[tuple[Call, str]] = []

    @contextmanager
    def recording(self) -> Iterator[None]:
        require_internals()
        # Global hooks would miss keyword arguments, and what a module's own hooks do.
        original = Module.__call__

        def call(module: Module, /, *args: Any, **kwargs: Any) -> Any:
            if not self._wants(module):
                return original(module, *args, **kwargs)
            return self._record(original, module, args, kwargs)

        def stop(*_: Any) -> None:
            self._stopped = self._with_inputs

        with eagerly(), patch.object(Module, "__call__", call):  # noqa: SIM117
            with register_optimizer_step_pre_hook(stop):
                yield

    def _wants(self, module: Module) -> bool:
        recomputes = torch._C._current_graph_task_id() != -1
        if recomputes or unwrapped(module) is not module:
            return False
        if self._depth == 0 and self._with_inputs:
            now = [(p, p._version) for p in module.parameters() if not p.is_inference()]
            first = self._versions.setdefault(module, now)
            self._stopped |= any(parameter._version != version for parameter, version in first)
        return not self._stopped and (self._only is None or module in self._only)

    def _record(self, original: Any, module: Module, args: Any, kwargs: Any) -> Any:
        self._outermost += self._depth == 0
        self._started += 1
        call = Call(self._outermost, self._started, _sources(module))
        if self._with_inputs:
            args, kwargs = _own_views(args, kwargs)
            inputs = dict(enumerate(args)) | kwargs
            self._keep(call, "input", inputs)
            call.numbers = {k: v for k, v in leaves(inputs, "input") if isinstance(v, int | float)}
            own = [*module.named_parameters(recurse=False), *module.named_buffers(recurse=False)]
            call.weights = {name: sample_of(each) for name, each in own}
        self._depth += 1
        try:
            output = original(module, *args, **kwargs)
        finally:
            self._depth -= 1
        self._keep(call, "output", output)
        self.calls[call] = module
        return output

    def _keep(self, call: Call, prefix: str, values: Any) -> None:
        def store(slot: str, tensor: Tensor | None) -> None:
            if tensor is not None and slot not in call.tensors:
                call.tensors[slot] = _whole(tensor)
                self.order.append((call, slot))

        for slot, value in leaves(values, prefix):
            if isinstance(value, Tensor) and not (value.is_meta or value.is_nested):
                store(slot, value)
                if value.grad_fn is not None:
                    value.register_hook(lambda grad, slot=slot: store(f"{slot}.grad", grad))

    def named_calls(self, returned: Any) -> list[Call]:
        """Modules are named within a model that was returned, or else within their caller."""
        models = [(key, each) for key, each in leaves(returned) if isinstance(each, Module)]
        models += [(f"#{index}", each) for index, each in enumerate(self._versions)]
        names: dict[Module, tuple[str, str]] = {}
        for key, model in models if self.calls else ():
            for name, module in named_modules(model):
                names.setdefault(module, (key, name))
        for call, module in self.calls.items():
            call.model, call.name = names.get(module, ("", ""))
            call.type = type(module).__name__.removeprefix("FSDP")
        return [call for call, module in self.calls.items() if module in names]


@contextmanager
def trace(model: Module) -> Iterator[dict[str, Tensor]]:
    """Records the outputs of the model's modules and their gradients, in the order of execution.

    When the block ends, the dict holds copies on the host: "NAME.output", "NAME.output.grad", and
    the gradients of the parameters. A module's second call is "NAME#2.output". Give the dict to
    numparity.compare or to torch.save. Compiled code runs eagerly.
    """
    run: dict[str, Tensor] = {}
    recorder = Recorder(with_inputs=False, only=model)
    with recorder.recording():
        yield run
    if not recorder.calls:
        raise BadValue("the block called no module of the model; call model(x), not forward(x)")
    counters = {module: itertools.count(1) for module in recorder.calls.values()}
    numbers = {call: next(counters[module]) for call, module in recorder.calls.items()}
    names = {module: name for name, module in named_modules(model)}
    for call, slot in recorder.order:
        number = f"#{numbers[call]}" if numbers[call] > 1 else ""
        run[dotted(names[recorder.calls[call]] + number, slot)] = call.tensors[slot]
    for module, name in reversed(names.items()):
        for own, parameter in module.named_parameters(recurse=False):
            if parameter.grad is not None:
                run[dotted(name, own, "grad")] = _whole(parameter.grad)
