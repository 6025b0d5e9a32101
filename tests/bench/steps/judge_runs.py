"""Judges the runs of record_runs.py under `calibrated`, and counts the mistakes.

Usage: judge_runs.py FOLDER... [--numbers-only]
"""

import argparse
from collections import Counter
from pathlib import Path

import numparity
from numparity._sets import open_set

# The step at which each first acts.
FAULTS = {
    "scheduler_reset": 101,
    "dropped_batch": 64,
    "wrong_beta2": 1,
    "wrong_decay_group": 1,
    "flipped_bit": 137,
}
DOUBTS = ("prove nothing", "too few steps", "only thanks")
SETTINGS = [f"exclude=*{key}" for key in ("lr", "betas", "eps", "weight_decay")]


def judge(folder: Path, align: list[str], tally: Counter[tuple[str, str]]) -> None:
    baseline, *noise = (open_set(folder / run) for run in ("one", "noise1", "noise2", "noise3"))
    compute = "f32" if folder.name.startswith("f32") else "bf16"
    for name in filter(lambda name: (folder / name).exists(), ["correct", *FAULTS]):
        try:
            result = numparity.compare(
                baseline, folder / name, noise=noise, perturbed=True, compute=compute, align=align
            )
        except numparity.NoVerdict as error:
            tally[name, "no verdict"] += 1
            print(folder.name, name, error, sep="  ")
            continue
        step = result.first and int(result.first.split("/")[1])
        outcome = "passes" if result else "right step" if step == FAULTS.get(name) else "fails"
        tally[name, outcome] += 1
        found = f"{result.first} ({result.kind})" if step else str(result).split(",")[2]
        doubts = [text for text in result.warnings if any(each in text for each in DOUBTS)]
        print(folder.name, name, outcome, found, *doubts, sep="  ", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--numbers-only", action="store_true", help="leave out the settings")
    given = parser.parse_args()
    tally: Counter[tuple[str, str]] = Counter()
    for folder in given.folders:
        judge(folder, SETTINGS if given.numbers_only else [], tally)
    for (name, outcome), count in sorted(tally.items()):
        print(f"{name:20}{outcome:12}{count}")


if __name__ == "__main__":
    main()
