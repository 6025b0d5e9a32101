#!/usr/bin/env python3
"""Save what make_formats.py leaves out: checkpoints of eight ranks, and unusual pickles.

dcp_8rank/, dcp_safetensors/ and dtensor/ hold the tensors of grid.safetensors, cut over a 2 x 4
mesh or over the first of its axes. Each torch_*.pt has a twin of the same name in safetensors.
"""

import argparse
import collections
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import torch
import torch.distributed as dist
import torch.distributed.checkpoint as dcp
import torch.multiprocessing as mp
from safetensors.torch import save_file
from torch import Tensor
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import Replicate, Shard, distribute_tensor

Pair = collections.namedtuple("Pair", "first second")


def grid() -> dict[str, Tensor]:
    values = torch.arange(70.0).view(7, 10)
    return {"tiles": values, "rows": values[:3, :2].bfloat16(), "whole": values[0].clone()}


def write_rank(rank: int, rendezvous: str) -> None:
    torch.set_num_threads(1)
    os.environ["GLOO_SOCKET_IFNAME"] = "lo"
    dist.init_process_group("gloo", f"file://{rendezvous}", rank=rank, world_size=8)
    mesh = init_device_mesh("cpu", (2, 4), mesh_dim_names=("dp", "tp"))
    cuts = {
        "tiles": [Shard(0), Shard(1)],
        "rows": [Replicate(), Shard(0)],  # three rows on four ranks: one shard is empty
        "whole": [Replicate(), Replicate()],
    }
    state: dict[str, Any] = {k: distribute_tensor(v, mesh, cuts[k]) for k, v in grid().items()}
    dcp.save(state | {"step": 3}, checkpoint_id="dcp_8rank")
    writer = dcp.HuggingFaceStorageWriter("dcp_safetensors", save_distributed=True)
    dcp.save(state, storage_writer=writer)
    halves = {k: distribute_tensor(v, mesh["dp"], [Shard(0)]) for k, v in grid().items()}
    if rank % 4 == 0:
        torch.save(halves, f"dtensor/rank{rank // 4}.pt")
    dist.destroy_process_group()


def save_twins(name: str, saved: Any, expected: dict[str, Tensor], **options: Any) -> None:
    torch.save(saved, f"{name}.pt", **options)
    copies = {k: v.detach().clone().contiguous() for k, v in expected.items()}
    save_file(copies, f"{name}.safetensors")


def write_pickles() -> None:
    torch.manual_seed(0)
    module = torch.nn.Sequential(torch.nn.Linear(3, 2), torch.nn.BatchNorm1d(2))
    save_twins("torch_module", module, module.state_dict())

    x = torch.tensor([1.0, 2.0, 3.0])
    names = "float8_e4m3fn float8_e5m2 float8_e8m0fnu uint16 uint32 uint64 int8 complex64"
    dtypes = {name: x.to(getattr(torch, name)) for name in names.split()}
    save_twins("torch_dtypes", dtypes, dtypes, pickle_protocol=5)

    tagged = x.clone()
    tagged.note = "an attribute"  # type: ignore[attr-defined]
    nested: dict[Any, Any] = {"list": [x, (None, x[1:])], "pair": Pair(x, 1), 7: tagged}
    nested |= {"array": np.zeros(2), "flags": argparse.Namespace(lr=0.1), "itself": nested}
    flat = {"list.0": x, "list.1.1": x[1:], "pair.0": x, "7": x}
    save_twins(
        "torch_objects", nested, flat, _use_new_zipfile_serialization=False, pickle_protocol=4
    )

    unreadable = {"sparse": x.to_sparse(), "meta": x.to("meta"), "conj": (x * 1j).conj()}
    save_twins("torch_unreadable", {"dense": x} | unreadable, {"dense": x})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("outdir", type=Path)
    out = parser.parse_args().outdir
    (out / "dtensor").mkdir(parents=True, exist_ok=True)
    os.chdir(out)  # a checkpoint records the path it was saved to; keep that relative
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as folder:
        mp.start_processes(write_rank, (f"{folder}/rendezvous",), nprocs=8, start_method="fork")
    save_file(grid(), "grid.safetensors")
    write_pickles()


if __name__ == "__main__":
    main()
