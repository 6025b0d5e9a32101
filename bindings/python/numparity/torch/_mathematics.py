"""The first question: do both sides give the same results in f64?

The library judges each comparison. This file chooses the runs and the limits.
"""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from .._compare import judge, literal_pattern
from .._errors import NoVerdict
from .._result import Result
from ._draws import first_difference
from ._jobs import RunFailed, summary
from ._result import Answer
from ._sides import Side
from ._values import Run
from ._weights import rounded_to

LIMIT = 1e-10  # on the relative norm; correct runs of a few steps stay a hundred times below it
# A tensor that is zero in theory holds only rounding, so no tensor counts as smaller than this
# share of the largest of its kind.
_LEAST_SHARE = 1e-3
# Large enough to change some roundings to f32, and small enough for its square to vanish in f64.
_STEP = 1e-9
# About one hidden rounding in 100 changes with such a step, so they show much less than they do.
_ROUGHNESS_FACTOR = 1e3

Options = Mapping[str, Any]


def failed(result: Result) -> list[str]:
    return [name for name, tensor in result.tensors.items() if tensor["status"] == "fail"]


def _rms(result: Result, name: str, figure: str) -> float:
    metrics = result.tensors.get(name, {}).get("metrics", {})
    rms = float(metrics.get(figure, 0)) / math.sqrt(metrics.get("elements") or 1)
    return rms if math.isfinite(rms) else 0.0


def _rule(name: str, floor: float, size: float) -> dict[str, Any]:
    rule = {"norm": {"bound": floor / size}} if size else {"fixed": {"atol": floor}}
    return {"match": literal_pattern(name), "replicas": "each", **rule}


def compare_lifted(baseline: Run, candidate: Run, options: Options, *floors: Any) -> Result:
    """`floors` are rules for single tensors."""
    rules = [{"norm": {"bound": LIMIT}, "replicas": "each"}, *floors]
    return judge(
        baseline,
        candidate,
        rule=json.dumps(rules, ensure_ascii=False),
        ordered=False,
        cast=True,
        **options,
    )


class _Comparison:
    """Of the two lifted runs, under floors that can be raised."""

    def __init__(self, baseline: Side, candidate: Side, options: Options) -> None:
        self._runs, self._options = (baseline.run(lifted=True), candidate.run(lifted=True)), options
        self.result = compare_lifted(*self._runs, options)
        self._floors: dict[str, float] = {}
        self._size = {n: _rms(self.result, n, "baseline_norm") for n in self.result.tensors}
        kinds = {n: v.kind for n, v in baseline.outcomes(lifted=True)[0].values.items.items()}
        largest: dict[str, float] = {}
        for name, size in self._size.items():
            largest[kinds.get(name, name)] = max(largest.get(kinds.get(name, name), 0), size)
        self.largest = {name: largest[kinds.get(name, name)] for name in self._size}
        self.allow({n: LIMIT * _LEAST_SHARE * self.largest[n] for n in failed(self.result)})

    def allow(self, floors: Mapping[str, float]) -> None:
        """Judges again, and lets each of these tensors differ by so much in root mean square."""
        raised = {
            name: floor
            for name, floor in floors.items()
            if floor > max(self._floors.get(name, 0), LIMIT * self._size[name])
        }
        if raised:
            self._floors |= raised
            rules = (_rule(name, floor, self._size[name]) for name, floor in self._floors.items())
            self.result = compare_lifted(*self._runs, self._options, *rules)


def _leaks(side: Side, label: str) -> list[str]:
    leaks = {leak: None for each in side.outcomes(lifted=True) for leak in each.lifting.leaks}
    return [f"in the {label}, {leak}" for leak in list(leaks)[:3]]


def _by_rank(side: Side, **changes: Any) -> dict[str, Any]:
    """To compare a side with itself, though its replicas may differ."""
    run = side.run(lifted=True, **changes)
    return {f"{s.rank} {name}": s.data for name, tensor in run.items() for s in tensor.shards}


def _differing_draws(baseline: Side, candidate: Side) -> str | None:
    """None if the draws are the same, or if those that differ change no result."""
    ours = baseline.outcomes(lifted=True)[0].draws
    ranks = [each.draws for each in candidate.outcomes(lifted=True)]
    differences = [(i, each) for each in ranks if (i := first_difference(ours, each)) is not None]
    if not differences:
        return None
    index, theirs = min(differences)
    sides = ((_by_rank(side), _by_rank(side, reseed_from=index)) for side in (baseline, candidate))
    if all(compare_lifted(usual, reseeded, {}).passed for usual, reseeded in sides):
        return None
    a, b = (str(draws[index]) if index < len(draws) else "none" for draws in (ours, theirs))
    how = f"{a}, from another seed" if a == b else f"{a} in the baseline, {b} in the candidate"
    return (
        f"the sides drew different random numbers (draw {index + 1}: {how}). "
        "Turn dropout off, and seed both sides alike"
    )


def _rounded_beforehand(baseline: Side, candidate: Side, differing: list[str]) -> str | None:
    """Lifting cannot undo what was rounded before a function was called, or outside PyTorch."""
    (ours,), ranks = baseline.outcomes(lifted=True), candidate.outcomes(lifted=True)
    if set(differing) <= {name for each in (ours, *ranks) for name in each.narrow}:
        return f"{differing[0]} did not come back in f64. Compute it with PyTorch, in the function"
    weights = ours.weights, ranks[0].weights
    if dtype := rounded_to(*weights) or rounded_to(weights[1], weights[0]):
        return (
            f"only one side's weights were rounded to {dtype} beforehand. Make the model in the "
            "same way on both sides, inside the functions or outside"
        )
    return None


def _roughness(side: Side) -> Iterator[tuple[str, float]]:
    """A smooth computation, moved a little each way, has its own result in the middle.

    Rounding that lifting did not reach, or that many steps have amplified, does not.
    Yields how far each tensor is from there on each rank.
    """
    low, high = (_by_rank(side, perturbation=0, step=step) for step in (-_STEP, _STEP))
    middle = {
        n: (a + high[n]) / 2 for n, a in low.items() if n in high and a.shape == high[n].shape
    }
    result = judge(_by_rank(side), middle, rule="norm: {bound: 1}")  # for its figures alone
    for name in result.tensors:
        yield name.partition(" ")[2], _rms(result, name, "difference_norm")


def _require_unchanged(baseline: Side) -> None:
    """Otherwise its further runs would make the difference look like rounding."""
    again, once_more = (replace(baseline, done=[]) for _ in range(2))
    changed = failed(_Comparison(baseline, again, {}).result)
    if changed and not failed(_Comparison(again, once_more, {}).result):
        baseline.done.clear()
        raise NoVerdict(
            f"the sides differ in f64, but the baseline's own {changed[0]} has changed too. "
            "The candidate may have changed something that both use, as by patching a class. Undo "
            "that in the candidate, or give it a process of its own with ranks=1."
        )


def _first_with_nan(run: Run, names: list[str]) -> str | None:
    return next((n for n in names if n in run and run[n].shards[0].data.isnan().any()), None)


def _passed(result: Result) -> Answer:
    if not result.passed:
        return Answer("unknown", str(result))
    return Answer("pass", "the results agree in f64", result)


def _answer(baseline: Side, candidate: Side, options: Options) -> Answer:
    if leaks := _leaks(baseline, "baseline") + _leaks(candidate, "candidate"):
        return Answer("unknown", f"not everything ran in f64: {'; '.join(leaks)}")
    comparison = _Comparison(baseline, candidate, options)
    first, differing = comparison.result, failed(comparison.result)
    if not differing:
        return _passed(first)
    if name := _first_with_nan(baseline.run(lifted=True), differing):
        text = f"the baseline's own {name} holds NaN, even in f64. Mend that, or leave it out"
        return Answer("fail", text, first)
    _require_unchanged(baseline)
    reason = _rounded_beforehand(baseline, candidate, differing)
    if reason := reason or _differing_draws(baseline, candidate):
        return Answer("unknown", reason)
    rough = dict(sorted([*_roughness(baseline), *_roughness(candidate)]))  # the largest of each
    comparison.allow({name: _ROUGHNESS_FACTOR * rough.get(name, 0) for name in differing})
    if failed(comparison.result):
        return Answer("fail", "the results differ in f64, so rounding is not the cause", first)
    if all(_rms(first, n, "difference_norm") <= LIMIT * comparison.largest[n] for n in differing):
        return _passed(comparison.result)
    return Answer(
        "unknown",
        f"{differing[0]} differs in f64, but by no more than rounding there explains. Many steps "
        "may have amplified it, or something rounds outside PyTorch. Check fewer steps",
    )


def check_mathematics(baseline: Side, candidate: Side, options: Options) -> Answer:
    try:
        return _answer(baseline, candidate, options)
    except RunFailed as error:
        return Answer("unknown", f"when lifted to f64, {summary(error)}")
