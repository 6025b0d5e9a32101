"""Finds the first module whose inputs agree and whose outputs do not."""

import linecache
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from torch import Tensor

from .._result import Result
from .._shards import Shard, Sharded
from ._jobs import Outcome
from ._line_up import Pair, line_up, whole
from ._mathematics import compare_lifted, failed
from ._precision import compare_calibrated, evidence
from ._sides import Side
from ._trace import Call
from ._values import Run, without_padding

Slots = list[tuple[int, str]]  # a pair's index, and one of its tensors
Figures = Mapping[tuple[int, str], Mapping[str, Any]]

# A difference that only creeps over its limit began earlier. It must grow so much in the module.
_LIFTED_JUMP, _PLAIN_JUMP = 100, 2


@dataclass(frozen=True)
class Blame:
    module: str
    lines: list[str]


class _Traces:
    def __init__(self, baseline: Side, candidate: Side, lifted: bool) -> None:
        self.baseline, self.lifted = baseline, lifted
        (self.ours,) = baseline.outcomes(lifted=lifted, traced=True)
        self.ranks = candidate.outcomes(lifted=lifted, traced=True)
        self.pairs = line_up(self.ours.calls, [each.calls for each in self.ranks])

    def _run(self, tensors: Iterable[tuple[tuple[int, str], list[Tensor]]]) -> Run:
        mask = self.baseline.attention_mask
        return {
            f"{index} {slot}": Sharded(
                without_padding(Shard(each, rank), mask) for rank, each in enumerate(copies)
            )
            for (index, slot), copies in tensors
        }

    def _of_baseline(self, outcome: Outcome, slots: Slots) -> Run:
        """Every run of the baseline makes the same calls."""
        calls = outcome.calls if len(outcome.calls) == len(self.ours.calls) else []
        found = (
            ((i, slot), whole([calls[at] for at in self.pairs[i].positions], slot))
            for i, slot in (slots if calls else ())
        )
        return self._run((key, [tensor]) for key, tensor in found if tensor is not None)

    def compare(self, copies: Mapping[tuple[int, str], list[Tensor]]) -> Figures:
        slots = list(copies)
        ours, theirs = self._of_baseline(self.ours, slots), self._run(copies.items())
        if self.lifted:
            result = compare_lifted(ours, theirs, {})
        else:
            noise, reference = evidence(self.baseline, traced=True)
            runs = [self._of_baseline(each, slots) for each in noise]
            precise = self._of_baseline(reference, slots) if reference else None
            options = {"compute": noise[0].compute, "policy": "calibrated: {replicas: each}"}
            result = compare_calibrated(ours, theirs, runs, precise, **options)
        return {(i, slot): result.tensors.get(f"{i} {slot}", {}) for i, slot in slots}

    def figures(self, backward: bool, scale: float = 1) -> Figures:
        """A tensor also agrees if the ranks hold shares that add up to it."""
        copies = {
            (index, slot): [each / scale for each in tensors] if scale != 1 else tensors
            for index, pair in enumerate(self.pairs)
            for slot, tensors in pair.copies.items()
            if slot.endswith(".grad") == backward
        }
        figures = dict(self.compare(copies)) if copies else {}
        shares = {
            key: [sum(tensors[1:], tensors[0])]
            for key, tensors in copies.items()
            if len(tensors) > 1 and tensors[0].is_floating_point() and not _agrees(figures[key])
        }
        summed = self.compare(shares) if shares else {}
        return figures | {key: each for key, each in summed.items() if _agrees(each)}

    def backward_figures(self) -> Figures:
        """The mean over a part of the batch makes gradients larger, until they are averaged."""
        pieces = max((pair.pieces for pair in self.pairs), default=1)
        scales = {1, len(self.ranks), pieces, max(pieces // len(self.ranks), 1)}
        options = (self.figures(backward=True, scale=scale) for scale in sorted(scales))
        return max(options, key=lambda figures: sum(map(_agrees, figures.values())))


def _agrees(figures: Mapping[str, Any]) -> bool:
    return figures.get("status") == "pass"


def _size(figures: Mapping[str, Any]) -> float:
    """Of a difference. NaN and infinity are in no norm."""
    metrics = figures.get("metrics", {})
    is_finite = "rel_norm" in metrics and not metrics.get("non_finite_mismatched")
    return float(metrics["rel_norm"]) if is_finite else float("inf")


def _contains(outer: Call, inner: Call) -> bool:
    is_within = not outer.name or inner.name.startswith(outer.name + ".")
    same = (outer.model, outer.outermost) == (inner.model, inner.outermost)
    return same and is_within and outer.start < inner.start


def _first(traces: _Traces, figures: Figures, backward: bool) -> Pair | None:
    def side(index: int, outputs: bool) -> list[Mapping[str, Any]]:
        prefix = "output" if outputs != backward else "input"
        slots = [slot for slot in traces.pairs[index].copies if slot.startswith(prefix)]
        return [figures[index, slot] for slot in slots if (index, slot) in figures]

    def all_agree(tensors: list[Mapping[str, Any]]) -> bool:
        return bool(tensors) and all(map(_agrees, tensors))

    order = list(enumerate(traces.pairs))
    if backward:
        order.sort(key=lambda each: (each[1].call.outermost, -each[1].call.start))
    jump = _LIFTED_JUMP if traces.lifted else _PLAIN_JUMP
    for index, pair in order:
        inputs = side(index, outputs=False)
        wrong = [each for each in side(index, outputs=True) if each.get("status") == "fail"]
        if not wrong or not all_agree(inputs):
            continue
        # A difference that a module around this one makes good again is no fault.
        outer = [i for i, other in order if _contains(other.call, pair.call)]
        is_undone = any(all_agree(side(i, outputs=True)) for i in outer)
        if not is_undone and max(map(_size, wrong)) > jump * max(map(_size, inputs)):
            return pair
    return None


def _describe(call: Call, finding: str) -> Blame:
    lines = [f"module: {call.name or 'the model itself'} ({call.type}): {finding}"]
    for label, (path, line) in zip(("called at", "defined at"), call.sources, strict=False):
        lines += [f"  {label} {path}:{line}", f"    {linecache.getline(path, line).strip()}"]
    return Blame(call.name, lines)


def _only_owner(traces: _Traces, result: Result) -> Blame | None:
    """The module to which every tensor that failed belongs, such as a weight's gradient."""
    values = traces.ours.values.items
    owners = {values[name].module if name in values else None for name in failed(result)}
    everyone = {value.module for value in values.values()} - {None}
    calls = [pair.call for pair in traces.pairs if {pair.call.name} == owners]
    if not calls or len(everyone) < 2:
        return None
    return _describe(calls[0], "only its own gradients or state differ")


def blame(baseline: Side, candidate: Side, result: Result, *, lifted: bool) -> Blame | None:
    traces = _Traces(baseline, candidate, lifted)
    agree = "agree" if lifted else "are within the noise"
    forward = traces.figures(backward=False)
    if pair := _first(traces, forward, backward=False):
        return _describe(pair.call, f"its inputs {agree}, and its outputs differ")
    outputs = [each for (_, slot), each in forward.items() if slot.startswith("output")]
    if outputs and not _agrees(outputs[-1]):
        return None  # the forward passes differ, though no module is seen to cause it
    if pair := _first(traces, traces.backward_figures(), backward=True):
        return _describe(pair.call, f"its outputs' gradients {agree}, and its inputs' differ")
    return _only_owner(traces, result)
