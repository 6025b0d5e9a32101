"""Copies what a function returned, and joins the copies of several ranks into one run."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor
from torch.nn import Module
from torch.optim import Optimizer

from .._errors import NoVerdict
from .._shards import Shard, Sharded, is_dtensor, local_shard
from ._names import dotted, named_modules

Run = dict[str, Sharded]


@dataclass(frozen=True)
class Value:
    shard: Shard
    kind: str  # shared by tensors of like size, such as one model's gradients
    module: str | None = None  # whose parameter, gradient, buffer or optimizer state it is


def copy_of(tensor: Tensor) -> Tensor:
    """Dense, on the host, and safe from later writes."""
    tensor = tensor.trigger_wait() if hasattr(tensor, "trigger_wait") else tensor
    tensor = tensor.detach()
    tensor = tensor if tensor.layout == torch.strided else tensor.to_dense()
    return tensor.to("cpu", copy=True, memory_format=torch.contiguous_format)


def leaves(value: Any, name: str = "", state_dicts: bool = True) -> Iterator[tuple[str, Any]]:
    items: Any
    if not state_dicts and isinstance(value, Mapping) and hasattr(value, "_metadata"):
        return
    if isinstance(value, Mapping):
        items = value.items()
    elif isinstance(value, list | tuple):
        items = enumerate(value)
    elif dataclasses.is_dataclass(value) and not isinstance(value, Module | type):
        items = ((each.name, getattr(value, each.name)) for each in dataclasses.fields(value))
    else:
        yield name, value
        return
    for key, item in items:
        yield from leaves(item, dotted(name, str(key)), state_dicts)


@dataclass
class Values:
    """One rank's results by name, and the names of those that hold no numbers."""

    items: dict[str, Value] = field(default_factory=dict)
    skipped: list[str] = field(default_factory=list)
    texts: dict[str, str] = field(default_factory=dict)  # the items that stand for a string

    def add(self, name: str, tensor: Tensor, kind: str, module: str | None = None) -> None:
        if name in self.items:
            raise NoVerdict(f"two results are named {name}; rename one")
        shard = local_shard(tensor) if is_dtensor(tensor) else Shard(tensor, 0)
        self.items[name] = Value(replace(shard, data=copy_of(shard.data)), kind, module)

    def add_text(self, name: str, text: str) -> None:
        """Such as a generated sentence. Integers must be equal under every rule."""
        codes = torch.tensor([len(text), *map(ord, text)], device="cpu")
        self.add(name, codes, "texts")
        self.texts[name] = text

    def add_module(self, key: str, root: Module, names: dict[int, tuple[str, str]]) -> None:
        seen: set[int] = set()  # tied weights are listed once
        for owner, module in named_modules(root):
            for own, parameter in module.named_parameters(recurse=False):
                if id(parameter) in seen:
                    continue
                seen.add(id(parameter))
                names.setdefault(id(parameter), (dotted(owner, own), owner))
                name = dotted(key, owner, own)
                self.add(name, parameter, f"{key} parameters", owner)
                if parameter.grad is not None:
                    self.add(f"{name}.grad", parameter.grad, f"{key} gradients", owner)
            for own, buffer in module.named_buffers(recurse=False):
                self.add(dotted(key, owner, own), buffer, f"{key} buffers {own}", owner)
            if type(module).get_extra_state is not Module.get_extra_state:
                self.skipped.append(dotted(key, owner, "_extra_state"))

    def add_optimizer(self, key: str, optimizer: Optimizer, names: Mapping[int, Any]) -> None:
        parameters = [each for group in optimizer.param_groups for each in group["params"]]
        for index, parameter in enumerate(parameters):
            name, owner = names.get(id(parameter), (str(index), None))
            for part, state in leaves(optimizer.state.get(parameter, {})):
                if (tensor := as_tensor(state)) is not None:
                    self.add(dotted(key, name, part), tensor, f"{key} state {part}", owner)


def as_tensor(value: Any) -> Tensor | None:
    if isinstance(value, Tensor):
        return value
    if isinstance(value, float):
        return torch.tensor(value, dtype=torch.float64, device="cpu")
    if isinstance(value, int | complex) or hasattr(value, "__array_interface__"):
        return torch.as_tensor(value, device="cpu")
    return None


def values_of(returned: Any) -> Values:
    values, named = Values(), list(leaves(returned))
    names = {name for name, _ in named}
    parameter_names: dict[int, tuple[str, str]] = {}
    for name, value in named:
        if isinstance(value, Module):
            values.add_module(name, value, parameter_names)
        elif (tensor := as_tensor(value)) is not None:
            values.add(name or "result", tensor, _kind_of(name))
            grad = f"{name or 'result'}.grad"
            if tensor.is_leaf and tensor.grad is not None and grad not in names:
                values.add(grad, tensor.grad, "gradients")
        elif isinstance(value, str):
            values.add_text(name or "result", value)
        elif value is not None and not isinstance(value, Optimizer):
            values.skipped.append(f"{name or 'result'} ({type(value).__name__})")
    for name, value in named:
        if isinstance(value, Optimizer):
            values.add_optimizer(name, value, parameter_names)
    if not values.items:
        instead = f", only {', '.join(values.skipped)}" if values.skipped else ""
        raise NoVerdict(
            f"it returned no tensor, number or module{instead}; return what is to be compared, "
            "alone or in dicts, lists and tuples"
        )
    return values


def may_hold_gradients(returned: Any, values: Values) -> bool:
    """False if each result is a weight, a scalar or an output of the forward pass."""
    if any("grad" in name or " state " in each.kind for name, each in values.items.items()):
        return True
    tensors = (as_tensor(value) for _, value in leaves(returned, state_dicts=False))
    return any(each is not None and each.numel() > 1 and not each.requires_grad for each in tensors)


def _kind_of(name: str) -> str:
    """Of a tensor that was returned by itself, as in {"grads": {...}} or {"w.grad": ...}."""
    return "gradients" if name.endswith(".grad") else name.partition(".")[0]


def without_padding(shard: Shard, attention_mask: Tensor | None) -> Shard:
    """Zeroes the padded positions, if the tensor's first dimensions are those of the mask."""
    data = shard.data
    shape = tuple(shard.shape or data.shape)
    if attention_mask is None or shape[: attention_mask.ndim] != attention_mask.shape:
        return shard
    box = zip(shard.offset or [0] * data.ndim, data.shape[: attention_mask.ndim], strict=False)
    padded = attention_mask[tuple(slice(first, first + size) for first, size in box)] == 0
    padded = padded.reshape(*padded.shape, *[1] * (data.ndim - padded.ndim))
    return replace(shard, data=torch.where(padded, data.new_zeros(()), data))


def join(ranks: Sequence[Values], attention_mask: Tensor | None) -> Run:
    """Every rank's shards and replicas are kept."""
    shards: dict[str, list[Shard]] = {}
    for rank, values in enumerate(ranks):
        for name, value in values.items.items():
            mask = attention_mask if value.module is None else None
            shard = without_padding(replace(value.shard, rank=rank), mask)
            shards.setdefault(name, []).append(shard)
    return {name: Sharded(each) for name, each in shards.items()}
