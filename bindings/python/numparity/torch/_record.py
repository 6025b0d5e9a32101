"""record(): writes what each step of an optimizer saw and did."""

import atexit
import os
import sys
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module, SyncBatchNorm
from torch.nn.modules.batchnorm import _NormBase
from torch.optim import Optimizer

from .._errors import BadType, BadValue, NoVerdict, warn
from .._recording import Recording
from .._result import StrPath
from .._shards import Shard, is_dtensor, local_shard
from . import _losses
from ._names import dotted, named_modules
from ._values import as_tensor, leaves

_GROUP_SETTINGS = ("lr", "betas", "momentum", "eps")


def _own_part(tensor: Tensor) -> Shard:
    return local_shard(tensor) if is_dtensor(tensor) else Shard(tensor.detach(), 0)


def _parameter_names(model: Module) -> dict[int, str]:
    """In the model's order. A tied weight has its first name."""
    names: dict[int, str] = {}
    for owner, module in named_modules(model):
        for own, parameter in module.named_parameters(recurse=False):
            names.setdefault(id(parameter), dotted(owner, own))
    return names


def _saved_buffers(model: Module, rank: int) -> Iterator[tuple[str, Tensor]]:
    """Plain BatchNorm follows each rank's own samples, and checkpoints hold rank 0's statistics."""
    for owner, module in named_modules(model):
        if rank == 0 or not isinstance(module, _NormBase) or isinstance(module, SyncBatchNorm):
            for own, buffer in module.named_buffers(recurse=False):
                if own not in module._non_persistent_buffers_set:
                    yield dotted("buffers", owner, own), buffer


def _as_hook(method: Any) -> Any:
    """A compiled step would trace its hooks too."""
    return torch.compiler.disable(torch.no_grad()(method))


def _rank_and_ranks() -> tuple[int, int]:
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        return torch.distributed.get_rank(), torch.distributed.get_world_size()
    return 0, 1


def _steps_taken(optimizer: Optimizer) -> int:
    states = [state for state in optimizer.state.values() if isinstance(state, dict) and state]
    counts = [int(state["step"]) for state in states if "step" in state]
    if states and not counts:  # counting from 1 would replace the steps before a resume
        raise NoVerdict(
            "the optimizer's state shows earlier steps, but not how many; give record first_step"
        )
    return max(counts, default=0)


class Recorder:
    """What `record` returns. Leaving its `with` block closes it, unless an exception does so."""

    __module__ = "numparity.torch"

    def __init__(
        self, model: Module, optimizer: Optimizer, recording: Recording, first_step: int | None
    ) -> None:
        self._model, self._optimizer, self._recording = model, optimizer, recording
        self._step, self._process, self._place = first_step, os.getpid(), _rank_and_ranks()
        self._depth = 0  # a subclass's step may call its parent's, which has the hooks too
        self._losses: list[Tensor] = []
        self._added: set[str] = set()
        self._before: list[tuple[str, Tensor, Tensor]] = []
        self._has_loss = self._has_closure = False
        self._hooks = [
            optimizer.register_step_pre_hook(_as_hook(self._before_step)),
            optimizer.register_step_post_hook(_as_hook(self._after_step)),
        ]
        _losses.watch(self._losses)
        atexit.register(self._at_exit)

    def add(self, **values: Any) -> None:
        """Adds tensors or numbers to the step that the optimizer takes next.

        Each is a DTensor, or the same on all ranks. `loss` replaces the one that is found unasked.
        """
        if not self._hooks:
            raise NoVerdict("the recording is closed")
        for name, value in leaves(values):
            if (tensor := as_tensor(value)) is None:
                raise BadType(f"{name} is a {type(value).__name__}; add a tensor or a number")
            self._write(name, tensor)
            self._added.add(name)

    def close(self) -> None:
        """Ends the recording. Until every rank has done so, the run counts as killed."""
        if not self._detach():
            return
        if self._depth:
            self._recording.destroy()
            raise NoVerdict(f"step {self._step} raised an exception, so the recording ends there")
        self._recording.finish()
        if not self._has_loss:
            warn("this rank called backward on no loss, so it recorded none; use add(loss=...)")

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None:
            self.close()
        elif self._detach():
            self._recording.destroy()

    def _detach(self) -> bool:
        hooks, self._hooks = self._hooks, []
        for hook in hooks:
            hook.remove()
        if hooks:
            _losses.unwatch(self._losses)
            atexit.unregister(self._at_exit)
        return bool(hooks)

    def _at_exit(self) -> None:
        """Python sets last_value if the program ends in an exception."""
        if os.getpid() == self._process:
            self.__exit__(getattr(sys, "last_value", None))

    def _write(self, name: str, value: Any) -> None:
        if (tensor := as_tensor(value)) is not None:
            self._recording.add(name, _own_part(tensor))

    def _parameters(self) -> Iterator[tuple[str, Tensor, dict[str, Any]]]:
        """Those that are trained, with their groups. FSDP and unfreezing change them on the way."""
        groups = {id(p): (p, g) for g in self._optimizer.param_groups for p in g["params"]}
        names = _parameter_names(self._model)
        if stray := len(groups.keys() - names.keys()):
            raise NoVerdict(
                f"{stray} of the optimizer's {len(groups)} parameters are not the model's; pass a "
                "module that holds them all, and make the optimizer after sharding the model"
            )
        return ((name, *groups[key]) for key, name in names.items() if key in groups)

    def _write_loss(self) -> None:
        self._has_loss |= "loss" in self._added or bool(self._losses)
        if self._losses and "loss" not in self._added:
            losses = [x.full_tensor() if is_dtensor(x) else x for x in self._losses]
            total = torch.cat([x.reshape(1).to(losses[0].device, torch.float64) for x in losses])
            self._recording.add_mean("loss", total.sum().to(losses[0].dtype))
        self._losses.clear()
        self._added.clear()

    def _write_inputs(self) -> None:
        """Weight decay goes by parameter, since a parameter in the wrong group changes no group."""
        for name, buffer in _saved_buffers(self._model, rank=self._place[0]):
            self._write(name, buffer)
        self._write_loss()
        trained = [each for each in self._parameters() if each[1].grad is not None]
        for name, parameter, _ in reversed(trained):
            self._write(f"{name}.grad", parameter.grad)
        for index, group in enumerate(self._optimizer.param_groups):
            for key in _GROUP_SETTINGS:
                value = group.get(key)
                if isinstance(value, int | list | tuple):
                    value = torch.tensor(value, dtype=torch.float64, device="cpu")
                self._write(f"group{index}.{key}" if index else key, value)
        for name, _, group in trained:
            if (decay := group.get("weight_decay")) is not None:
                self._write(f"{name}.weight_decay", float(decay))
        if not trained:
            raise NoVerdict(
                "no parameter has a gradient; call backward before the optimizer's step"
            )

    def _write_update(self, name: str, now: Shard, before: Tensor) -> None:
        magnitude = before.norm() / max(before.numel(), 1) ** 0.5
        self._recording.add(f"{name}.update", replace(now, data=now.data - before), magnitude)

    def _before_step(self, optimizer: Optimizer, args: Any, kwargs: Any) -> None:
        self._depth += 1
        if self._depth > 1:
            return
        if _rank_and_ranks() != self._place:
            raise NoVerdict("the ranks have changed; call record after init_process_group")
        self._step = self._step or _steps_taken(optimizer) + 1
        self._has_closure = any(map(callable, (*args[1:], *kwargs.values())))
        if not self._has_closure:
            self._write_inputs()
        self._before = [
            (name, parameter, _own_part(parameter).data.clone())
            for name, parameter, _ in self._parameters()
            if parameter.requires_grad
        ]

    def _after_step(self, optimizer: Optimizer, *_: Any) -> None:
        if self._depth == 1 and self._step:
            if self._has_closure:  # which has only now made the gradients
                self._write_inputs()
            for name, parameter, before in self._before:
                for key, value in leaves(optimizer.state.get(parameter, {})):
                    self._write(dotted(name, key), value)
                self._write_update(name, _own_part(parameter), before)
            self._before = []
            self._recording.step(self._step)
            self._step += 1
        self._depth -= 1


def record(
    model: Module,
    optimizer: Optimizer,
    folder: StrPath = "numparity-steps",
    *,
    digests: bool | int = True,
    first_step: int | None = None,
) -> Recorder:
    """Writes the buffers, loss, gradients, settings, state and updates of each optimizer step.

    Call it on every rank. Each writes its own shards, and waits for no other, nor for its GPU.

    Args:
        folder: A new or empty one, or a recording. That keeps its steps before `first_step`.
        digests: Whether digests stand in for large tensors, or their number of buckets.
        first_step: The number of the optimizer's next step. By default it follows from the
            optimizer's state. Without such state it is 1, and a folder with steps is refused.
    """
    if not isinstance(model, Module) or not isinstance(optimizer, Optimizer):
        raise BadType(
            "record takes a torch.nn.Module, and then a torch.optim.Optimizer; if a trainer makes "
            "that only when training begins, call record from its callback"
        )
    if first_step is not None and not (isinstance(first_step, int) and 0 < first_step < 10**15):
        raise BadValue(f"steps count from 1, so first_step cannot be {first_step!r}")
    if not isinstance(digests, int):
        raise BadType(f"digests takes True, False or a number of buckets; not {digests!r}")
    while isinstance(inner := getattr(optimizer, "optimizer", None), Optimizer):
        optimizer = inner  # the wrappers of Accelerate and others run no hooks
    # A new run looks just like a resumed one whose optimizer has no state, or has lost it.
    refuses_steps = not first_step and not _steps_taken(optimizer)
    recording = Recording(folder, *_rank_and_ranks(), digests, refuses_steps)
    return Recorder(model, optimizer, recording, first_step)
