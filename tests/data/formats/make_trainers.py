#!/usr/bin/env python3
"""Save tiny checkpoints with real trainers' writers, on the CPU, into trainers/.

Each kind needs its own packages: deepspeed 0.20; megatron-core 0.21 for `megatron`, with triton for
`megatron_gpt`, and 0.13 for `megatron_flat`; torchao 0.18 for `others`. A .safetensors file beside
a checkpoint holds what the writer's own library says that the checkpoint holds.
"""

import argparse
import importlib
import os
import random
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
import torch.multiprocessing as mp
from safetensors.torch import save_file
from torch import Tensor
from torch.overrides import TorchFunctionMode

OUT = Path(__file__).resolve().parent / "trainers"


def counting(*shape: int) -> Tensor:
    return torch.arange(1.0, 1 + np.prod(shape)).view(shape)


def zero_model() -> torch.nn.Module:
    torch.manual_seed(0)
    model = torch.nn.Sequential(*(torch.nn.Linear(*size) for size in [(3, 5), (5, 7), (7, 2)]))
    model[1].bias.requires_grad_(False)
    model.register_buffer("scale", counting(2))
    return model


def write_zero(stage: int, **options: Any) -> None:
    import deepspeed
    from deepspeed.utils import safe_get_full_fp32_param, safe_get_full_optimizer_state

    deepspeed.ops.__compatible_ops__.clear()  # or it compiles its own collectives
    model = zero_model()
    trained = {name: p for name, p in model.named_parameters() if p.requires_grad}
    groups = [{"params": [p for p in trained.values() if p.ndim == n]} for n in (2, 1)]
    buckets = {"reduce_bucket_size": 1000, "allgather_bucket_size": 1000}
    config = {
        "train_micro_batch_size_per_gpu": 6 // dist.get_world_size(),
        "zero_optimization": {"stage": stage, **buckets, **options},
        "bf16": {"enabled": True},
    }
    optimizer = torch.optim.AdamW(groups, lr=0.01)
    engine = deepspeed.initialize(model=model, optimizer=optimizer, config=config)[0]
    rows = torch.randn(6, 3).bfloat16().chunk(dist.get_world_size())[dist.get_rank()]
    engine.backward(engine(rows).square().mean())
    engine.step()
    if stage < 3:  # a step links the state of only the first group to its parameters
        engine.optimizer._relink_hp_params_optimizer_state()
    name = f"zero{stage}_dp{dist.get_world_size()}"
    engine.save_checkpoint(OUT, name, save_latest=False)
    whole = {"module.1.bias": zero_model()[1].bias.detach().bfloat16()}
    for key, p in trained.items():
        whole[f"fp32.{key}"] = safe_get_full_fp32_param(p).clone()
        for state in ("exp_avg", "exp_avg_sq"):
            value = safe_get_full_optimizer_state(p, state)
            whole[f"optimizer.state.{key}.{state}"] = value.clone()
    if dist.get_rank() == 0:
        save_file(whole, OUT / f"{name}.safetensors")
        for script in OUT.glob("*.py"):
            script.unlink()


def deepspeed_kind() -> None:
    if dist.get_world_size() == 3:
        write_zero(2, round_robin_gradients=True, parameter_alignment=True)
    else:
        write_zero(1)
    write_zero(3, sub_group_size=8, stage3_param_persistence_threshold=0)


class WithoutGpu(TorchFunctionMode):
    """Megatron waits for a GPU and puts tensors on it, whether or not there is one."""

    def __init__(self) -> None:
        torch.cuda.synchronize = lambda *_: None  # type: ignore[assignment]
        torch.cuda.current_device = lambda: "cpu"  # type: ignore[assignment,return-value]

    def __torch_function__(
        self, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is Tensor.cuda:
            return args[0]
        if kwargs and str(kwargs.get("device")).startswith("cuda"):
            kwargs = kwargs | {"device": "cpu"}
        result = function(*args, **kwargs or {})
        is_type_name = function is Tensor.type and isinstance(result, str)
        return result.replace("torch.", "torch.cuda.") if is_type_name else result


def megatron_save(state: dict[str, Any], name: str) -> None:
    from megatron.core import dist_checkpointing

    args = argparse.Namespace(lr=0.001, world_size=dist.get_world_size())
    common = {"args": args, "iteration": 5}
    (OUT / name).mkdir(exist_ok=True)
    with WithoutGpu():
        dist_checkpointing.save(state | common, str(OUT / name))


def bucket_chunks(group: int, ranks: int, rank: int) -> list[Any]:
    """Parameters of 20, 50, 3 and 30 elements, laid out and cut as `dp_reshardable` does."""
    from megatron.core.dist_checkpointing import ShardedTensor

    key = f"optimizer.distributed.dp_group_idx_{group}.gbuf_idx_0.dtype_f32.bucket_idx_0.exp_avg"
    values, share = 1000 * torch.rand(222), 256 // ranks
    for start, size in [(0, 20), (64, 50), (128, 3), (192, 30)]:
        values[start : start + size] = counting(size) + start + group
    edges = sorted({0, 20, 64, 114, 128, 131, 192, 222, *range(0, 222, share)})
    return [
        ShardedTensor(key, values[a:b].clone(), values.dtype, (b - a,), (222,), (a,), None)
        for a, b in zip(edges, edges[1:], strict=False)
        if a // share == rank
    ]


def megatron_kind() -> None:
    from megatron.core.dist_checkpointing import ShardedTensor
    from megatron.core.dist_checkpointing.mapping import ShardedObject

    rank, world = dist.get_rank(), dist.get_world_size()
    tp = 2 if world == 2 else 1
    part, dp_rank = rank % tp, rank // tp
    torch.manual_seed(world)
    weight = counting(4, 6).chunk(tp, 1)[part].clone()
    random.seed(rank)
    rng = [{"random_rng_state": random.getstate()[1][:20], "tracker": torch.tensor([rank]).byte()}]
    state = {
        "w": ShardedTensor.from_rank_offsets("weight", weight, (1, part, tp), replica_id=dp_rank),
        "rng_state": ShardedObject("rng_state", rng, (1, tp, world // tp), (0, part, dp_rank)),
        "bucket": bucket_chunks(part, world // tp, dp_rank),
    }
    megatron_save(state, f"megatron_tp{tp}_dp{world // tp}")


def megatron_gpt_step(tp: int, variant: str) -> tuple[Any, Any]:
    """A GPT and its distributed optimizer, after a step whose gradients no layout changes.

    The norms of `gpt` all have the same weights, and those of `varied` do not. In `drift`, one
    tensor-parallel rank also has another gradient for the last norm, as if it was not reduced.
    """
    from megatron.core import distributed, optimizer, parallel_state, transformer
    from megatron.core.models.gpt import GPTModel, gpt_layer_specs

    parallel_state.destroy_model_parallel()
    parallel_state.initialize_model_parallel(tp)
    torch.manual_seed(0)
    precision = {"bf16": True, "params_dtype": torch.bfloat16}
    config = transformer.TransformerConfig(
        num_layers=1,
        hidden_size=6,
        num_attention_heads=2,
        ffn_hidden_size=10,
        gated_linear_unit=True,
        add_bias_linear=False,
        use_cpu_initialization=True,
        tensor_model_parallel_size=tp,
        **precision,
    )
    model = GPTModel(config, gpt_layer_specs.get_gpt_layer_local_spec(), 8, 4).bfloat16()
    for parameter in model.parameters():
        if parameter.ndim == 1 and variant != "gpt":
            parameter.data += torch.randn(6) / 8
    sharding = {"use_distributed_optimizer": True}
    wrapping = distributed.DistributedDataParallelConfig(grad_reduce_in_fp32=True, **sharding)
    wrapped = distributed.DistributedDataParallel(config, wrapping, model)
    settings = optimizer.OptimizerConfig(lr=0.01, clip_grad=0, **precision, **sharding)
    adam = optimizer.get_megatron_optimizer(settings, [wrapped])
    for parameter in model.parameters():
        parameter.main_grad.copy_(parameter.detach().float() * 8 + 1)
    if variant == "drift" and parallel_state.get_tensor_model_parallel_rank() == 1:
        model.decoder.final_layernorm.weight.main_grad *= 1.001
    adam.step()
    return model, adam


def megatron_gpt_kind() -> None:
    world = dist.get_world_size()
    tp = 2 if world == 4 else 1
    saves = {
        1: ["gpt_fully", "gpt_dp", "varied_fully", "varied_dp"],
        2: ["gpt_dp"],
        4: ["gpt_fully", "varied_dp", "drift_dp"],
    }
    with WithoutGpu():
        for name in saves[world]:
            variant, form = name.split("_")
            model, adam = megatron_gpt_step(tp, variant)
            state = {"model": model.sharded_state_dict()}
            metadata = {"distrib_optim_sharding_type": f"{form}_reshardable"}
            state["optimizer"] = adam.sharded_state_dict(state, metadata=metadata)
            megatron_save(state, f"{name}_tp{tp}_dp{world // tp}")


def megatron_flat_kind() -> None:
    from megatron.core.dist_checkpointing import ShardedTensor

    rank, world = dist.get_rank(), dist.get_world_size()
    tp = 2 if world == 4 else 1
    vars(np)["product"] = np.prod  # this version was written for NumPy 1
    local = counting(3, 4, 6).chunk(tp, 2)[rank % tp]
    cut = [slice(0, 17), slice(17, 36)][rank // tp] if world == 4 else slice(0, 72)
    data = local.flatten()[cut].clone()
    flat = ShardedTensor.from_rank_offsets_flat(
        "exp_avg", data, local.shape, (2, rank % tp, tp), flattened_range=cut
    )
    megatron_save({"exp_avg": flat}, f"megatron_flat_tp{tp}")
    if rank == 0:
        save_file({"exp_avg": counting(3, 4, 6)}, OUT / "megatron_flat.safetensors")


def dtensor_kind() -> None:
    from torch.distributed.device_mesh import init_device_mesh
    from torch.distributed.fsdp import fully_shard
    from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor
    from torch.distributed.tensor.parallel import ColwiseParallel, parallelize_module

    mesh = init_device_mesh("cpu", (2, 2), mesh_dim_names=("dp", "tp"))
    cuts = {
        "tiles": (counting(5, 7), [Shard(0), Shard(1)]),
        "twice": (counting(5, 2), [Shard(0), Shard(0)]),
        "one_row": (counting(1, 3), [Replicate(), Shard(0)]),
        "whole": (counting(3), [Replicate(), Replicate()]),
    }
    state = {name: distribute_tensor(value, mesh, cut) for name, (value, cut) in cuts.items()}
    whole = {name: value for name, (value, _) in cuts.items()}
    for name, rows in [("strided", 8), ("strided_uneven", 7)]:
        layer = torch.nn.Linear(3, rows, bias=False)
        layer.weight.data = whole[name] = counting(rows, 3)
        fully_shard(parallelize_module(layer, mesh["tp"], ColwiseParallel()), mesh=mesh["dp"])
        state[name] = layer.state_dict()["weight"]
    state["partial"] = DTensor.from_local(counting(2), mesh["dp"], [Partial()])
    (OUT / "dtensor").mkdir(exist_ok=True)
    torch.save(state, OUT / f"dtensor/rank{dist.get_rank()}.pt")
    chunks = {"step": 3, "tiles": state["tiles"], "twice": state["twice"]}
    form = dcp.filesystem.SerializationFormat.SAFETENSORS
    dcp.save(chunks, storage_writer=dcp.FileSystemWriter(OUT / "chunks", serialization_format=form))
    del chunks["step"]
    writer = dcp.HuggingFaceStorageWriter(
        str(OUT / "consolidated"), save_distributed=True, enable_consolidation=True
    )
    dcp.save(chunks, storage_writer=writer)
    if dist.get_rank() == 0:
        save_file(whole, OUT / "dtensor.safetensors")


def write_small_floats() -> None:
    from torchao.prototype.mx_formats.kernels import f4_unpacked_to_f32, unpack_uint4

    codes = torch.arange(256, dtype=torch.uint8).view(16, 16)
    names = ["float8_e4m3fnuz", "float8_e5m2fnuz", "float8_e8m0fnu", "float4_e2m1fn_x2"]
    state = {name: codes.clone().view(getattr(torch, name)) for name in names}
    values = {name: state[name].double() for name in names[:3]}
    values[names[3]] = f4_unpacked_to_f32(unpack_uint4(codes)).double()
    save_file(state, OUT / "small_floats.safetensors")
    dcp.save(state, checkpoint_id=OUT / "small_floats", no_dist=True)
    state["f4_view"], values["f4_view"] = state[names[3]][1::2, 3:6], values[names[3]][1::2, 6:12]
    state["complex32"] = torch.view_as_complex((counting(3, 2) / 3).half())
    torch.save(state, OUT / "small_floats.pt")
    values["complex32"] = state["complex32"].to(torch.complex128)
    np.savez_compressed(OUT / "small_floats.npz", **{k: v.numpy() for k, v in values.items()})


def others_kind() -> None:
    from torchao.float8 import Float8LinearConfig, convert_to_float8_training
    from torchao.quantization import Int8WeightOnlyConfig, quantize_

    torch.manual_seed(0)
    int8, float8 = (torch.nn.Sequential(torch.nn.Linear(4, 2, bias=False)) for _ in range(2))
    plain = float8[0].weight.detach().clone()
    quantize_(int8, Int8WeightOnlyConfig())
    config = Float8LinearConfig(enable_fsdp_float8_all_gather=True)
    convert_to_float8_training(float8, config=config)
    state = {"int8": int8.state_dict()["0.weight"], "float8": float8.state_dict()["0.weight"]}
    dcp.save(state, checkpoint_id=OUT / "torchao", no_dist=True)
    inner = {f"int8.{k}": getattr(state["int8"], k) for k in ("qdata", "scale", "zero_point")}
    save_file(inner | {"float8": plain}, OUT / "torchao.safetensors")
    write_small_floats()


KINDS: dict[str, tuple[Callable[[], None], list[int], str]] = {
    "deepspeed": (deepspeed_kind, [2, 3], "deepspeed"),
    "megatron": (megatron_kind, [1, 2, 8], "megatron.core.dist_checkpointing"),
    "megatron_gpt": (megatron_gpt_kind, [1, 2, 4], "megatron.core.models.gpt"),
    "megatron_flat": (megatron_flat_kind, [1, 4], "megatron.core.dist_checkpointing"),
    "dtensor": (dtensor_kind, [4], "torch.distributed.fsdp"),
    "others": (others_kind, [1], "torchao"),
}


def write_rank(rank: int, kind: str, world: int, rendezvous: str) -> None:
    torch.set_num_threads(1)
    os.environ.update(GLOO_SOCKET_IFNAME="lo", RANK=str(rank), LOCAL_RANK=str(rank))
    os.environ.update(WORLD_SIZE=str(world), LOCAL_SIZE=str(world))
    dist.init_process_group("gloo", f"file://{rendezvous}", rank=rank, world_size=world)
    KINDS[kind][0]()
    dist.barrier()
    dist.destroy_process_group()


def main() -> None:
    global OUT
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    kind = parser.parse_args().kind
    importlib.import_module(KINDS[kind][2])  # once, for all ranks
    # Checkpoints record their own path, so they are written under a relative one.
    home, OUT = OUT, Path("trainers")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        OUT.mkdir()
        for world in KINDS[kind][1]:
            arguments = (kind, world, f"{folder}/rendezvous{world}")
            mp.start_processes(write_rank, arguments, nprocs=world, start_method="fork")
        shutil.copytree(OUT, home, dirs_exist_ok=True)


if __name__ == "__main__":
    main()
