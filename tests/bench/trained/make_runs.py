"""Write correct and buggy runs of trained models, with the evidence for `calibrated`.

    torchrun --nproc-per-node 2 make_runs.py FOLDER MODEL/WORKLOAD/PRECISION/SEED...

A seed alone stands for the usual 51 baselines, from that seed on.

Each baseline gets a folder, laid out as the corpus is. Its effects.json holds the norm of what
each bug changes in each tensor when both sides run in f64. Needs PyTorch and transformers.
"""

import argparse
import copy
import json
import random
from dataclasses import asdict, replace
from functools import cache
from itertools import chain, product
from pathlib import Path

import models
import torch
import torch.distributed as dist
from safetensors.torch import save_file
from workloads import STORED, Plan, Task, Tensors, kept, run

STEPS, MOST_INPUTS = 3, 1 << 16
CORRECT = {"inference": 32, "gradients": 26, "training": 12}
BUGS = {
    "inference": ["norm_epsilon", "activation", "branch_scale", "mask_ignored"],
    "gradients": [
        *("norm_epsilon", "activation", "branch_scale", "mask_ignored"),
        *("sample_dropped", "mean_of_means", "gradients_scaled", "reduced_in_bf16"),
    ],
    "training": ["learning_rate", "never_trained", "beta2", "sample_dropped"],
}

load = cache(models.load)


def correct_plans(task: Task, rng: random.Random, *, compiled: bool) -> list[Plan]:
    """Every way to be parallel, each with a random choice of the other differences."""
    text = task.network.kind != "convolutional"
    serving = task.workload == "inference"
    parallel = ["", "", "ddp", "", "", "fsdp", ""]
    parallel += ["tp"] * (text and task.network.body.config.model_type != "gpt2")
    micro = [1, 2, 4, 8] if serving else [1, 1, 1, 2, 2, 4]
    cached = [0, 1, 3] if serving and task.network.kind == "decoder" else [0]
    choices = list(product(micro, (False, True), (0, 3, 6) if text else (0,), cached))
    plans = [Plan(compiled=True), Plan(compiled=True, fused=True)] if compiled else []
    for i in range(CORRECT[task.workload] - len(plans)):
        pieces, fused, padding, tokens = rng.choice(choices)
        way = parallel[i % len(parallel)]
        fused &= text or way != "fsdp"  # FSDP2 takes contiguous parameters only
        plans.append(Plan(way, pieces, fused, 0 if tokens else padding, i + 1, tokens))
    return plans


def perturbed(task: Task, rng: torch.Generator, seed: int) -> Tensors:
    """Seeds take turns at three ways to move values by one eps, as users differ in that."""
    eps = torch.finfo(STORED.get(task.precision, torch.bfloat16)).eps

    def factors(*shape: int) -> torch.Tensor:
        draws = torch.randn(shape, generator=rng)
        return 1 + eps * (draws if seed % 3 == 0 else draws.sign() * (draws.abs() > 1.863)).double()

    if seed % 3 < 2 or task.workload == "training":
        return run(task, Plan(), factors(MOST_INPUTS))
    network = copy.deepcopy(task.network)
    for parameter in network.parameters():
        parameter.data.copy_(parameter.data * factors(*parameter.shape))
    return run(replace(task, network=network), Plan())


def make_task(model: str, workload: str, precision: str, seed: int) -> Task:
    network = copy.deepcopy(load(model)).to(STORED.get(precision, torch.float32))
    rng = torch.Generator().manual_seed(seed)
    batches = [network.batch(rng) for _ in range(STEPS)]
    for batch in batches if network.kind == "convolutional" else ():
        batch.inputs = batch.inputs.to(network.head.weight.dtype)
    return Task(network, workload, precision, batches, clip=seed % 2 == 1)


def write_family(folder: Path, task: Task, seed: int, *, compiled: bool) -> None:
    def save(name: str, tensors: Tensors) -> Tensors:
        if dist.get_rank() == 0:
            save_file(tensors, folder / f"{name}.safetensors")
        return tensors

    folder.mkdir(parents=True, exist_ok=True)
    plans = correct_plans(task, random.Random(seed), compiled=compiled)
    for i, plan in enumerate(plans):
        if plan.parallel or dist.get_rank() == 0:
            words = [f"{k}={v}" for k, v in asdict(plan).items() if v != getattr(Plan(), k)]
            save(f"good_{i}_{','.join(words)}", run(task, plan))
    if dist.get_rank() > 0:
        return
    save("baseline", run(task, Plan()))
    reference = save("reference", run(task, Plan(), exact=True))
    if task.workload == "training":
        save("initial", {name: kept(each) for name, each in task.network.named_parameters()})
    rng = torch.Generator().manual_seed(seed + 2**31)
    for k in range(3):
        save(f"perturbed_{k}", perturbed(task, rng, seed))
    effects = {}
    for bug in random.Random(seed).sample(BUGS[task.workload], 4):
        plan = Plan(micro=2 if bug == "mean_of_means" else 1, fused=True, bug=bug)
        save(f"bug_{bug}", run(task, plan))
        exact = run(task, plan, exact=True)
        effects[f"bug_{bug}"] = {k: float((v - reference[k]).norm()) for k, v in exact.items()}
    (folder / "effects.json").write_text(json.dumps(effects))


def usual_baselines(first_seed: int) -> list[str]:
    """AdamW does not train in f16, so it trains twice in f32."""
    names = ("e5", "marco", "smollm2", "resnet_stage2")
    workloads = ("training", "gradients", "inference")
    kinds = [
        f"{model}/{workload}/{precision}".replace("training/f16", "training/f32")
        for model, precision, workload in product(names, (*STORED, "autocast"), workloads)
    ]
    kinds += [f"{model}/training/autocast" for model in names[:3]]
    return [f"{kind}/{seed}" for seed, kind in enumerate(kinds, first_seed)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("baselines", nargs="+", metavar="MODEL/WORKLOAD/PRECISION/SEED")
    parser.add_argument("--compile", action="store_true", help="two runs use torch.compile")
    options = parser.parse_args()
    torch.set_num_threads(1)
    dist.init_process_group("gloo")
    kernels = models.accumulate_products_in_f32()
    sets = [usual_baselines(int(each)) if each.isdigit() else [each] for each in options.baselines]
    for words in chain(*sets):
        model, workload, precision, seed = words.split("/")
        task = make_task(model, workload, precision, int(seed))
        folder = options.folder / words.replace("/", "-")
        write_family(folder, task, int(seed), compiled=options.compile)
    del kernels
    dist.destroy_process_group()


if __name__ == "__main__":
    main()
