"""What may be missing: the interfaces of PyTorch that are private or new, and cloudpickle."""

import pkgutil

import torch

from .._errors import NoVerdict

NEEDED = (
    "torch:_C.DisableTorchFunction",
    "torch:_C.DispatchKey.CompositeImplicitAutograd",
    "torch:_C._current_graph_task_id",
    "torch:_C._set_sdp_use_math",
    "torch:ops.aten.add.Tensor._op_dk",
    "torch:_ops.HigherOrderOperator",
    "torch:_utils._rebuild_tensor",
    "torch:compiler.set_stance",
    "torch._dynamo.eval_frame:_callback_from_stance",
    "torch.autograd:_engine_run_backward",
    "torch.utils._python_dispatch:_disable_current_modes",
    "torch.utils._python_dispatch:_get_current_dispatch_mode_stack",
)


def _exists(name: str) -> bool:
    try:
        pkgutil.resolve_name(name)
    except (ImportError, AttributeError):
        return False
    return True


def require_internals() -> None:
    missing = [name.replace(":", ".") for name in NEEDED if not _exists(name)]
    if missing:
        raise NoVerdict(
            f"numparity cannot lift or trace under PyTorch {torch.__version__}, which lacks "
            f"{', '.join(missing)}. Use PyTorch 2.11 to 2.13, or numparity.compare."
        )


def require_cloudpickle() -> None:
    if not _exists("cloudpickle:dumps"):
        raise NoVerdict("numparity.torch.check needs cloudpickle; run: pip install cloudpickle")
