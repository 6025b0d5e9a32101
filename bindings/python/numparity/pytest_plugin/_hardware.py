"""The facts that a policy's `when` may ask about, as PyTorch knows them."""

import re
import sys
from typing import Any


def _uses_tf32(torch: Any) -> bool:
    """In matrix products. Once the newer setting has been used, reading the older one raises."""
    matmul = torch.backends.cuda.matmul
    precision = getattr(matmul, "fp32_precision", None)
    return bool(matmul.allow_tf32 if precision is None else precision == "tf32")


def _gpu_facts(torch: Any) -> dict[str, object]:
    facts: dict[str, object] = {"gpu": torch.cuda.get_device_name()}
    if torch.version.cuda:  # and not ROCm
        facts["sm"] = "{}.{}".format(*torch.cuda.get_device_capability())
        facts["cuda"] = torch.version.cuda
        if torch.distributed.is_available() and torch.distributed.is_nccl_available():
            facts["nccl"] = ".".join(map(str, torch.cuda.nccl.version()[:3]))
    return facts


def torch_facts() -> dict[str, object]:
    """Read for each comparison, since a test may change them. None unless PyTorch is loaded."""
    torch = sys.modules.get("torch")
    if torch is None:
        return {}
    facts: dict[str, object] = {
        "torch": ".".join(re.findall(r"\d+", torch.__version__)[:3]),
        "threads": torch.get_num_threads(),
        "tf32": _uses_tf32(torch),
    }
    if torch.distributed.is_available() and torch.distributed.is_initialized():
        facts["ranks"] = torch.distributed.get_world_size()
    return facts | (_gpu_facts(torch) if torch.cuda.is_available() else {})
