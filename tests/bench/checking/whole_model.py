"""Check all of all-MiniLM-L6-v2, as transformers loads it, under FSDP2 on two ranks.

It runs once as it is, and once with a wrong epsilon in one layer norm.
"""

from functools import partial
from typing import Any

import torch
import torch.distributed as dist
from numparity.torch import check
from torch.distributed.fsdp import fully_shard
from transformers import AutoModel, AutoTokenizer

NAME = "sentence-transformers/all-MiniLM-L6-v2"
TEXTS = ["The river rose all night.", "She read it twice.", "A boat waited.", "Sums round."]
batch = dict(AutoTokenizer.from_pretrained(NAME)(TEXTS, padding=True, return_tensors="pt"))


def step(model: Any, rows: slice) -> Any:
    states = model(**{key: value[rows] for key, value in batch.items()}).last_hidden_state
    loss = states[:, 0].float().square().mean()
    loss.backward()
    return loss.detach()


def baseline() -> dict[str, Any]:
    model = AutoModel.from_pretrained(NAME, dtype=torch.bfloat16)
    return {"loss": step(model, slice(None)), "model": model}


def sharded(epsilon: float | None = None) -> dict[str, Any]:
    model = AutoModel.from_pretrained(NAME, dtype=torch.bfloat16)
    if epsilon:
        model.encoder.layer[3].output.LayerNorm.eps = epsilon
    for module in (*model.encoder.layer, model):
        fully_shard(module)
    loss = step(model, slice(dist.get_rank(), None, 2)) / 2
    dist.all_reduce(loss)
    return {"loss": loss, "model": model}


print(check(baseline, sharded, ranks=2))
print(check(baseline, partial(sharded, 1e-6), ranks=2, raises=False))
