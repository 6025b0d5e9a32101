"""Inference, one step's gradients, and a few steps of AdamW, each under a plan of execution."""

import copy
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import torch
import torch.distributed as dist
import torch.nn.functional as F
from models import BATCH, TOKENS, Batch, Network
from torch import Tensor, nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

Tensors = dict[str, Tensor]

RANKS, KEPT = 2, 32768
STORED = {"f32": torch.float32, "bf16": torch.bfloat16, "f16": torch.float16}
COLUMNS = ("query", "key", "value", "intermediate.dense", "gate_proj", "up_proj")
ROWS = ("output.dense", "down_proj")


@dataclass(frozen=True)
class Plan:
    """How the work is done. Only `bug` changes its mathematics."""

    parallel: str = ""  # ddp, fsdp or tp, on two ranks
    micro: int = 1  # micro-batches on each rank
    fused: bool = False  # SDPA for eager attention; channels last in a convolutional net
    padding: int = 0
    shuffle: int = 0  # the seed of the samples' order
    cached: int = 0  # tokens that go through a KV cache
    compiled: bool = False
    bug: str = ""


@dataclass(frozen=True)
class Task:
    """What every run of one baseline shares."""

    network: Network
    workload: str  # inference, gradients or training
    precision: str  # f32, bf16, f16 or autocast
    batches: list[Batch]
    clip: bool


@cache
def mesh() -> Any:
    return init_device_mesh("cpu", (RANKS,))


def whole(tensor: Tensor) -> Tensor:
    return (tensor.full_tensor() if isinstance(tensor, DTensor) else tensor).detach()


def kept(tensor: Tensor) -> Tensor:
    """Evenly spaced rows of a large tensor, about KEPT elements in all."""
    tensor = whole(tensor)
    return (tensor[:: -(-tensor.numel() // KEPT)] if tensor.ndim else tensor).contiguous().clone()


def plant(network: Network, bug: str) -> None:
    modules: list[Any] = list(network.modules())
    if bug == "norm_epsilon":
        norm = [each for each in modules if "Norm" in type(each).__name__][-1]
        norm.eps = norm.variance_epsilon = 1e-3
    elif bug == "activation":
        last = [each for each in modules if "LU" in type(each).__name__][-1]
        last.forward = lambda x: x * torch.sigmoid(1.702 * x)
    elif bug == "branch_scale":
        last = [m for m in modules if type(m).__name__ in ("Linear", "Conv1D", "Conv2d")][-1]
        last.register_forward_hook(lambda _module, _inputs, output: output * 1.05)


def prepare(network: Network, plan: Plan) -> Any:
    plant(network, plan.bug)
    if network.kind != "convolutional":
        network.body.set_attn_implementation("sdpa" if plan.fused else "eager")
    elif plan.fused:
        network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    for module in network.modules() if plan.compiled else ():
        if type(module).__name__ in ("BertOutput", "LlamaMLP"):
            module.compile()
    if plan.parallel == "tp":
        names = [name for name, _ in network.named_modules()]
        styles: dict[str, Any] = {n: ColwiseParallel() for n in names if n.endswith(COLUMNS)}
        styles |= {n: RowwiseParallel() for n in names if n.endswith(ROWS)}
        parallelize_module(network, mesh(), styles, src_data_rank=None)
    elif plan.parallel == "fsdp":
        fully_shard(network, mesh=mesh())
    elif plan.parallel == "ddp":
        return nn.parallel.DistributedDataParallel(network, init_sync=False)
    return network


def step(task: Task, plan: Plan, model: Any, batch: Batch, moved: Tensor | None) -> Tensors:
    """Runs this rank's samples, and returns the loss and the outputs for all of them."""
    ranks = RANKS if plan.parallel in ("ddp", "fsdp") else 1
    rng = torch.Generator().manual_seed(plan.shuffle)
    order = torch.randperm(BATCH, generator=rng) if plan.shuffle else torch.arange(BATCH)
    pieces = order.chunk(ranks)[dist.get_rank() % ranks].chunk(plan.micro)
    result: Tensors = {}
    for rows in pieces:
        part = batch.rows(rows).padded(plan.padding) if plan.padding else batch.rows(rows)
        seen = Batch(part.inputs, part.targets, part.valid | (plan.bug == "mask_ignored"))
        waits = plan.parallel == "ddp" and rows is not pieces[-1]
        with model.no_sync() if waits else nullcontext():
            with torch.autocast("cpu", enabled=task.precision == "autocast"):
                *layers, scores = model(seen, moved, plan.cached)
            loss = loss_of(scores, part, rows, plan, int(batch.valid.sum()))
            if task.workload != "inference":
                (loss * ranks * loss_scale(task)).backward()
        result["loss"] = result.get("loss", 0) + loss.detach()
        outputs = {f"layer.{i}.output": each for i, each in enumerate(layers)} | {"scores": scores}
        for name, output in outputs.items():
            values = output.detach()
            if task.network.kind != "convolutional":
                values = (values * part.valid[..., None])[:, :TOKENS]
            result.setdefault(name, values.new_zeros(BATCH, *values.shape[1:]))[rows] = values
    for total in result.values() if ranks > 1 else ():
        dist.all_reduce(total)
    return result


def loss_of(scores: Tensor, part: Batch, rows: Tensor, plan: Plan, count: int) -> Tensor:
    wide = scores.to(torch.promote_types(scores.dtype, torch.float32))
    losses = F.cross_entropy(wide.transpose(1, 2), part.targets, reduction="none") * part.valid
    if plan.bug == "sample_dropped":
        losses = losses * (rows != 0)[:, None]
    if plan.bug == "mean_of_means":
        count = int(part.valid.sum()) * BATCH // len(rows)
    return losses.sum() / count


def loss_scale(task: Task) -> int:
    return 64 if task.precision == "f16" else 1


def finish_gradients(task: Task, plan: Plan, network: Network) -> Tensors:
    gradients = {name: p.grad for name, p in network.named_parameters() if p.grad is not None}
    for gradient in gradients.values():
        if plan.bug == "gradients_scaled":
            gradient.mul_(1.03)
        elif plan.bug == "reduced_in_bf16":
            gradient.copy_(gradient.bfloat16())
    wide = torch.promote_types(next(iter(gradients.values())).dtype, torch.float32)
    norms = [torch.linalg.vector_norm(whole(each), dtype=wide) for each in gradients.values()]
    norm = torch.linalg.vector_norm(torch.stack(norms)) / loss_scale(task)
    for gradient in gradients.values() if task.clip else ():
        gradient.mul_(min(1.0, float(1 / (norm + 1e-6))))
    return {"grad_norm": norm} | {f"{name}.grad": each for name, each in gradients.items()}


def train(task: Task, plan: Plan, network: Network, model: Any, moved: Tensor | None) -> Tensors:
    rate = {"learning_rate": 1.2e-4, "never_trained": 0}.get(plan.bug, 1e-4)
    betas = (0.9, 0.99 if plan.bug == "beta2" else 0.999)
    optimizer = torch.optim.AdamW(network.parameters(), rate, betas, foreach=False)
    for batch in task.batches:
        optimizer.zero_grad()
        result = {"loss": step(task, plan, model, batch, moved)["loss"]}
        result["grad_norm"] = finish_gradients(task, plan, network)["grad_norm"]
        optimizer.step()
    for name, parameter in network.named_parameters():
        result[name] = parameter
        result |= {f"{name}.{k}": optimizer.state[parameter][k] for k in ("exp_avg", "exp_avg_sq")}
    return result


def run(task: Task, plan: Plan, moved: Tensor | None = None, *, exact: bool = False) -> Tensors:
    network = copy.deepcopy(task.network)
    model = prepare(network.double() if exact else network, plan)
    if task.workload == "training":
        result = train(task, plan, network, model, moved)
    else:
        with torch.set_grad_enabled(task.workload == "gradients"):
            result = step(task, plan, model, task.batches[0], moved)
        if task.workload == "gradients":
            result |= finish_gradients(task, plan, network)
    return {name: kept(tensor) for name, tensor in result.items()}
