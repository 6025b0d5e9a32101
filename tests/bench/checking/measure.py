"""Measure numparity.torch.check on trained models, then sum up what was measured.

    torchrun --nproc-per-node 2 measure.py run results.jsonl [--share S] [--only WORD]...
    python measure.py report results.jsonl

Cases that the file already has are not run again. Needs PyTorch and transformers.
"""

import argparse
import json
import os
import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace
from functools import partial
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any

import planted
import torch
import torch.distributed as dist
from networks import SOURCES, load
from numparity.torch import check
from plans import OPTIMIZER_BUGS, RANKS, Plan, run

IMPRECISE = [*planted.IMPRECISE, "loss_in_bf16"]


def correct_plans(base: Plan) -> Iterator[Plan]:
    text, both = base.model != "resnet18", (False, True)
    ways = ["", "ddp", "fsdp"] + ["tp"] * (base.model == "minilm")
    for way, micro, fused, again, padding in product(ways, (1, 2), both, both, (0, 3)[: 1 + text]):
        yield replace(
            base, parallel=way, micro=micro, fused=fused, recomputed=again, padding=padding
        )
    yield replace(base, compiled=True)
    yield from (replace(base, workload="update", fused=True, micro=micro) for micro in (1, 2))
    for fused, cached in product(both, (1, 3)) if base.model == "distilgpt2" else ():
        yield replace(base, workload="inference", fused=fused, cached=cached)


def buggy_plans(base: Plan) -> Iterator[Plan]:
    """Each bug lies in a candidate that also differs in ways that are correct."""
    text, fused = base.model != "resnet18", replace(base, fused=True)
    ways = [fused, replace(fused, micro=2), replace(fused, recomputed=True)]
    ways += [replace(fused, parallel="ddp"), fused]
    bugs = planted.ANY_MODEL | (planted.TEXT_ONLY if text else planted.IMAGES_ONLY)
    for index, bug in enumerate(bugs, len(base.model + base.precision)):
        yield replace(ways[index % len(ways)], bug=bug)
    for bug in ["label_smoothing", "sample_dropped", "zeroed_between_micro_batches"]:
        yield replace(fused, micro=2, bug=bug)
    yield from (
        replace(fused, micro=2, bug=bug) for bug in ["mean_of_means", "mask_ignored"] * text
    )
    yield replace(fused, parallel="fsdp", bug="sum_not_mean")
    yield replace(fused, parallel="ddp", bug="never_reduced")
    yield from (replace(fused, workload="update", bug=bug) for bug in OPTIMIZER_BUGS)


def all_plans(share: float) -> Iterator[Plan]:
    """In the order of their baselines, whose runs are then made once."""
    for model, precision in product(SOURCES, ("bf16", "autocast", "f32")):
        base = Plan(model, precision)
        plans = [] if precision == "f32" else [*correct_plans(base), *buggy_plans(base)]
        bugs = IMPRECISE if model != "resnet18" else ["tf32", "loss_in_bf16"]
        plans += [replace(base, fused=True, bug=bug) for bug in bugs]
        chosen = [p for p in plans if p != base and random.Random(repr(p)).random() < share]
        # The first must differ from the baseline in its bits, or no evidence is made for it.
        yield from sorted(chosen, key=lambda plan: (plan.workload, not plan.fused))


def measure(plan: Plan, is_first: bool) -> dict[str, Any]:
    """The cost is this process's CPU time, so it is whole only without ranks."""
    baseline, batch = partial(run, plan.baseline()), load(plan.model)[1]
    mask = batch.valid if plan.model != "resnet18" else None
    started = time.process_time()
    ranks = RANKS if plan.parallel else None
    result = check(baseline, partial(run, plan), ranks=ranks, attention_mask=mask, raises=False)
    found = {key: getattr(result, key) for key in ("mathematics", "precision", "module", "passed")}
    found |= {"plan": asdict(plan), "first": is_first, "seconds": time.process_time() - started}
    if not plan.parallel and not plan.bug:
        started = time.process_time()
        baseline()
        found["plain_runs"] = found["seconds"] / (time.process_time() - started)
    return found | {"text": str(result)}


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def run_all(path: Path, share: float, words: list[str]) -> None:
    torch.set_num_threads(1)
    os.environ.setdefault("NUMPARITY_THREADS", "1")
    dist.init_process_group("gloo")
    done, previous = {Plan(**row["plan"]) for row in read(path)}, None
    dist.barrier()
    for plan in all_plans(share):
        wanted = plan not in done and all(word in repr(plan) for word in words)
        if wanted and (plan.parallel or dist.get_rank() == 0):
            row, previous = measure(plan, plan.baseline() != previous), plan.baseline()
            if dist.get_rank() == 0:
                with path.open("a") as file:
                    print(json.dumps(row), file=file)
    dist.destroy_process_group()


def report(rows: list[dict[str, Any]]) -> None:
    def count(label: str, among: list[dict[str, Any]], is_right: Any) -> None:
        wrong = [row for row in among if not is_right(row)]
        models = dict(Counter(row["plan"]["model"] for row in among))
        print(f"{label}: {len(among) - len(wrong)} of {len(among)} {models}")
        for row in wrong:
            words = [f"{key}={value}" for key, value in row["plan"].items() if value]
            print("    not", *words, [row[key] for key in ("mathematics", "precision", "module")])

    def names_its_module(row: dict[str, Any]) -> bool:
        return bool(row["module"] == Plan(**row["plan"]).faulty_module())

    correct = [row for row in rows if not row["plan"]["bug"]]
    imprecise = [row for row in rows if row["plan"]["bug"] in IMPRECISE]
    logic = [row for row in rows if row["plan"]["bug"] not in ("", *IMPRECISE)]
    located = [row for row in logic if Plan(**row["plan"]).faulty_module()]
    count("correct runs that pass", correct, lambda row: row["passed"])
    count("  whose mathematics passes", correct, lambda row: row["mathematics"] == "pass")
    kinds = len({row["plan"]["bug"] for row in logic})
    count(
        f"logic bugs ({kinds} kinds) that fail in f64", logic, lambda r: r["mathematics"] == "fail"
    )
    print(f"  that precision alone would catch: {sum(r['precision'] == 'fail' for r in logic)}")
    count("  whose module is named", located, names_its_module)
    count(
        "  in no module, and none is named",
        [r for r in logic if r not in located],
        names_its_module,
    )
    count("precision bugs that fail", imprecise, lambda row: not row["passed"])
    count("  whose module is named", [r for r in imprecise if not r["passed"]], names_its_module)
    for model, is_first in product(SOURCES, (True, False)):
        own = [row for row in correct if (row["plan"]["model"], row["first"]) == (model, is_first)]
        costs = [r["plain_runs"] for r in own if "plain_runs" in r and not r["plan"]["compiled"]]
        if costs:
            which = "a first" if is_first else "a further"
            print(
                f"{model}, {which} candidate: {median(costs):.1f} plain runs ({len(costs)} cases)"
            )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("action", choices=["run", "report"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--share", type=float, default=1, help="runs this share of the cases")
    parser.add_argument("--only", action="append", default=[], help="a word of the case's Plan")
    options = parser.parse_args()
    if options.action == "run":
        run_all(options.file, options.share, options.only)
    else:
        report(read(options.file))


if __name__ == "__main__":
    main()
