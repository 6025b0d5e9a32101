"""What recording digests adds to a step of AdamW on a GPU, for a transformer of GPT-2's size."""

import tempfile
import time
from collections.abc import Callable

import torch
from numparity.torch import record
from torch import nn

LAYERS, WIDTH, LENGTH, STEPS = 12, 768, 1024, 10


def seconds_per_step(step: Callable[[], None]) -> float:
    for _ in range(3):
        step()
    torch.cuda.synchronize()
    started = time.perf_counter()
    for _ in range(STEPS):
        step()
    torch.cuda.synchronize()
    return (time.perf_counter() - started) / STEPS


def measure(model: nn.Module, batch: int) -> None:
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-4)
    inputs = torch.randn(batch, LENGTH, WIDTH, device="cuda")

    def step() -> None:
        with torch.autocast("cuda", torch.bfloat16):
            loss = (model(inputs) - inputs).square().mean()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()

    plain = seconds_per_step(step)
    with tempfile.TemporaryDirectory() as folder, record(model, optimizer, folder):
        added = seconds_per_step(step) - plain
    print(
        f"{batch * LENGTH} tokens: a step takes {1e3 * plain:.1f} ms, "
        f"and digests add {1e3 * added:.1f} ms ({added / plain:.0%})"
    )


def main() -> None:
    torch.manual_seed(0)
    layer = nn.TransformerEncoderLayer(WIDTH, WIDTH // 64, 4 * WIDTH, 0, batch_first=True)
    model = nn.TransformerEncoder(layer, LAYERS).cuda()
    weights = [parameter.numel() for parameter in model.parameters()]
    print(f"{torch.cuda.get_device_name()}, {sum(weights):,} parameters in {len(weights)} tensors")
    for batch in 8, 64:
        measure(model, batch)


if __name__ == "__main__":
    main()
