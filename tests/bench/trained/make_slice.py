"""Cut the slices in tests/data/trained from the folders that make_runs.py wrote.

make_slice.py FOLDER OUTPUT
"""

import sys
from pathlib import Path

from safetensors.torch import load_file, save_file

ROWS, LONGEST_VECTOR = 24, 384
SHARED = ("baseline", "reference", "initial", "perturbed_0", "perturbed_1", "perturbed_2")
CORRECT = {"good_2": "ddp", "good_5": "fsdp", "good_7": "tp"}
SLICES = {
    "minilm-gradients-bf16-1": ("bug_branch_scale", "bug_sample_dropped"),
    "minilm-gradients-f32-3": ("bug_activation", "bug_gradients_scaled"),
    "minilm-training-autocast-1": ("bug_learning_rate", "bug_sample_dropped"),
}


def cut(source: Path, target: Path) -> None:
    tensors = {
        name: (tensor[:ROWS] if tensor.ndim == 2 else tensor).contiguous()
        for name, tensor in load_file(source).items()
        if tensor.ndim == 0 or ("layer.2." in name and "exp_avg" not in name)
        if tensor.numel() <= LONGEST_VECTOR or "attention.output" in name
    }
    save_file(tensors, target)


def main(folder: Path, output: Path) -> None:
    for family, bugs in SLICES.items():
        target = output / "-".join(family.split("-")[1:3])
        target.mkdir(parents=True, exist_ok=True)
        for source in (folder / family).glob("*.safetensors"):
            if way := CORRECT.get("_".join(source.stem.split("_")[:2])):
                cut(source, target / f"good_{way}.safetensors")
            elif source.stem in SHARED + bugs:
                cut(source, target / source.name)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
