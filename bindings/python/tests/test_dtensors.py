"""DTensors on four real ranks."""

import subprocess
import sys

import pytest
import torch
from numparity import assert_close, compare
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, distribute_tensor


def run_rank(rank, store):
    torch.distributed.init_process_group("gloo", init_method=store, rank=rank, world_size=4)
    mesh = init_device_mesh("cpu", (2, 2))
    whole = torch.arange(1.0, 16).reshape(3, 5).bfloat16()  # uneven, and one shard may be empty

    for placements in [Shard(0), Shard(1)], [Shard(0), Shard(0)], [Replicate(), Shard(1)]:
        spread = distribute_tensor(whole.clone(), mesh, placements)
        assert compare({"w": whole}, {"w": spread}, rule="bitwise: {}")
        assert_close(spread, whole)
        assert not compare(whole.flip(0), spread)

    good = spread.clone()
    if rank == 3:
        spread.to_local()[0, 0] += 1
    assert "replicas differ" in str(compare(whole, spread))
    with pytest.raises(AssertionError, match="replicas differ"):
        assert_close(spread, whole)
    if rank == 3:  # placed alike, they need no other rank
        with pytest.raises(AssertionError):
            assert_close(spread, good)
    elif rank == 0:
        assert_close(spread, good)

    terms = DTensor.from_local(whole / 2, mesh, [Partial(), Replicate()])
    assert compare(whole, terms) and not compare(whole / 2, terms)
    torch.distributed.barrier()
    torch.distributed.destroy_process_group()


def test_dtensors_are_judged_from_their_shards(tmp_path):
    subprocess.run([sys.executable, __file__, f"file://{tmp_path}/store"], check=True, timeout=600)


if __name__ == "__main__":  # a fresh process, which is safe to fork
    torch.multiprocessing.start_processes(run_rank, (sys.argv[1],), nprocs=4, start_method="fork")
