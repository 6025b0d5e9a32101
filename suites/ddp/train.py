"""A few steps of training, alone or as DistributedDataParallel under torchrun.

Rank 0 saves the weights and gradients to the given path, for `numparity run` to compare.
"""

import argparse
import os

import torch
import torch.distributed as dist
from torch import nn

BATCH, WIDTH, STEPS = 64, 48, 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out")
    parser.add_argument("--bug", action="store_true", help="divide the loss by the world's size")
    arguments = parser.parse_args()
    rank, world = int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1))

    torch.manual_seed(0)
    model = nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU(), nn.Linear(WIDTH, WIDTH))
    inputs, targets = torch.randn(2, STEPS, BATCH, WIDTH)[:, :, rank::world]
    # Before the process group exists, since what the optimizer imports would hold on to it.
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    trained: nn.Module = model
    if world > 1:
        dist.init_process_group("gloo")
        trained = nn.parallel.DistributedDataParallel(model)

    for x, y in zip(inputs, targets, strict=True):
        optimizer.zero_grad()
        loss = nn.functional.mse_loss(trained(x), y)
        # DDP averages the gradients already, so dividing again is a bug.
        (loss / world if arguments.bug else loss).backward()
        optimizer.step()

    if rank == 0:
        gradients = {name: weight.grad for name, weight in model.named_parameters()}
        torch.save({"weights": model.state_dict(), "gradients": gradients}, arguments.out)
    if world > 1:
        del trained  # It holds gloo's threads, which can abort the process if they outlive Python.
        dist.destroy_process_group()


if __name__ == "__main__":
    main()
