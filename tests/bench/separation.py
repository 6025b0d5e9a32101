"""Could any threshold have caught what `calibrated` missed? For calibrated.py.

Each run gets statistics: four for each tensor, and the largest and the median of each over the
tensors. Each statistic gets the lowest threshold that fails at most 1 correct run in 200. Then the
best one for a bug is picked with hindsight, so a real rule would do no better with any one of them.
"""

import math
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

CORRECT_RUNS_PER_ALARM = 200

Metrics = dict[str, dict[str, Any]]
Statistics = dict[str, float]


def ratios(metrics: Metrics, yardsticks: list[Metrics], key: str) -> Statistics:
    """Each tensor's figure, over that tensor's largest among the yardsticks."""
    found = {}
    for name, figures in metrics.items():
        figure, unit = float(figures[key]), max(float(other[name][key]) for other in yardsticks)
        found[name] = figure / unit if unit else math.inf if figure else 0
    return found


def statistics_of(metrics: Metrics, evidence: list[Metrics]) -> Statistics:
    kinds = {
        "norm over noise": ratios(metrics, evidence, "difference_norm"),
        "largest element over noise": ratios(metrics, evidence, "max_abs"),
        "relative norm": {name: float(each["rel_norm"]) for name, each in metrics.items()},
        "scale error": {name: abs(float(each["scale"]) - 1) for name, each in metrics.items()},
    }
    found: Statistics = {}
    for kind, by_tensor in kinds.items():
        known = {name: value for name, value in by_tensor.items() if not math.isnan(value)}
        found |= {f"{kind} of {name}": value for name, value in known.items()}
        found[f"greatest {kind}"] = max(known.values(), default=0)
        found[f"median {kind}"] = statistics.median(known.values() or [0])
    return found


def thresholds(correct: list[Statistics]) -> Statistics:
    alarms = len(correct) // CORRECT_RUNS_PER_ALARM
    return {key: sorted(run.get(key, 0) for run in correct)[-1 - alarms] for key in correct[0]}


def reach_of(evidence: list[Metrics]) -> Statistics:
    """A threshold below this calls the baseline's own noise a bug."""
    runs = [statistics_of(run, evidence) for run in evidence]
    return {key: max(run.get(key, 0) for run in runs) for key in runs[0]}


@dataclass
class Miss:
    statistics: Statistics
    evidence: list[Metrics]
    own_effect: Statistics | None = None  # the same bug's in f32, over this dtype's noise


@dataclass
class Misses:
    correct: dict[str, list[Statistics]] = field(default_factory=lambda: defaultdict(list))
    missed: dict[tuple[str, str], dict[int, Miss]] = field(default_factory=dict)

    def add_correct(self, dtype: str, metrics: Metrics, evidence: list[Metrics]) -> None:
        self.correct[dtype].append(statistics_of(metrics, evidence))

    def add_miss(
        self, key: tuple[str, str, int], metrics: Metrics, evidence: list[Metrics]
    ) -> None:
        name, dtype, seed = key
        miss = Miss(statistics_of(metrics, evidence), evidence)
        self.missed.setdefault((name, dtype), {})[seed] = miss

    def add_in_f32(self, name: str, seed: int, metrics: Metrics) -> None:
        """There, a run's difference is the bug's effect, with next to no rounding."""
        if miss := self.missed.get((name, "bf16"), {}).get(seed):
            miss.own_effect = ratios(metrics, miss.evidence, "difference_norm")

    def show_separation(self, dtype: str, misses: list[Miss]) -> None:
        limits = thresholds(self.correct[dtype])
        for condition, floors in (
            (f"1 in {CORRECT_RUNS_PER_ALARM} correct runs", [{} for _ in misses]),
            ("that, and none of the evidence", [reach_of(miss.evidence) for miss in misses]),
        ):
            caught = {
                key: sum(
                    miss.statistics.get(key, 0) > max(limit, floor.get(key, 0))
                    for miss, floor in zip(misses, floors, strict=True)
                )
                for key, limit in limits.items()
            }
            whole = [n for key, n in caught.items() if key.startswith(("greatest", "median"))]
            best = max(caught, key=caught.__getitem__)
            print(
                f"  failing {condition}: the best of {len(whole)} statistics of the run catches "
                f"{max(whole)}, the best of all {len(caught)} catches {caught[best]}"
                + (f" ({best})" if caught[best] else "")
            )

    def show(self) -> None:
        for (name, dtype), by_seed in sorted(self.missed.items()):
            print(f"missed {name} in {dtype}: {len(by_seed)} times")
            if self.correct[dtype]:
                self.show_separation(dtype, [*by_seed.values()])
            if effects := [miss.own_effect for miss in by_seed.values() if miss.own_effect]:
                median = max(statistics.median(effect.values()) for effect in effects)
                worst, tensor = max((v, k) for effect in effects for k, v in effect.items())
                print(
                    f"  its effect in f32 is at most {median:.2g} x this noise in the median "
                    f"tensor, and {worst:.2g} x in the worst ({tensor})"
                )
