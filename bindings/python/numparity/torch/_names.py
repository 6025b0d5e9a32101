"""Names of modules, the same with or without the wrappers of DDP, compile and checkpointing."""

from collections.abc import Iterator

from torch.nn import DataParallel, Module
from torch.nn.parallel import DistributedDataParallel

_WRAPPED = ("_orig_mod", "_checkpoint_wrapped_module", "_fsdp_wrapped_module")


def unwrapped(module: Module) -> Module:
    if isinstance(module, DistributedDataParallel | DataParallel):
        return unwrapped(module.module)
    inner = next((module._modules[name] for name in _WRAPPED if name in module._modules), None)
    return module if inner is None else unwrapped(inner)


def dotted(*parts: str) -> str:
    return ".".join(part for part in parts if part)


def named_modules(root: Module) -> Iterator[tuple[str, Module]]:
    """As root.named_modules() was before anything was wrapped."""
    seen: set[int] = set()
    pending = [("", root)]
    while pending:
        name, module = pending.pop()
        module = unwrapped(module)
        if id(module) not in seen:
            seen.add(id(module))
            yield name, module
            pending += reversed([(dotted(name, n), m) for n, m in module.named_children()])
