"""Finds the first module whose inputs agree and whose outputs do not."""

import linecache
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch

from .._result import Result
from ._line_up import Pair
from ._mathematics import compare_lifted, failed
from ._notes import with_positions
from ._sides import Side
from ._trace import Call
from ._traces import Figures, Traces, agrees

# A difference that only creeps over its limit began earlier. It must grow so much in the module.
_LIFTED_JUMP, _PLAIN_JUMP = 100, 2


@dataclass(frozen=True)
class Blame:
    module: str | None
    lines: list[str]


def _size(figures: Mapping[str, Any]) -> float:
    """Of a difference. NaN and infinity are in no norm."""
    metrics = figures.get("metrics", {})
    is_finite = "rel_norm" in metrics and not metrics.get("non_finite_mismatched")
    return float(metrics["rel_norm"]) if is_finite else float("inf")


def _contains(outer: Call, inner: Call) -> bool:
    is_within = not outer.name or inner.name.startswith(outer.name + ".")
    same = (outer.model, outer.outermost) == (inner.model, inner.outermost)
    return same and is_within and outer.start < inner.start


class _Search:
    """Through one pass. In the backward one, a module's inputs are its outputs' gradients."""

    def __init__(self, traces: Traces, figures: Figures, backward: bool) -> None:
        self._pairs, self._figures, self._backward = traces.pairs, figures, backward
        self._jump = _LIFTED_JUMP if traces.lifted else _PLAIN_JUMP

    def _side(self, index: int, outputs: bool) -> list[Mapping[str, Any]]:
        prefix = "output" if outputs != self._backward else "input"
        keys = [(index, slot) for slot in self._pairs[index].copies if slot.startswith(prefix)]
        return [self._figures[key] for key in keys if key in self._figures]

    def _all_agree(self, index: int, outputs: bool) -> bool:
        tensors = self._side(index, outputs)
        return bool(tensors) and all(map(agrees, tensors))

    def _around(self, index: int) -> list[int]:
        """The calls around this one, the nearest first."""
        calls = [pair.call for pair in self._pairs]
        found = [i for i, call in enumerate(calls) if _contains(call, calls[index])]
        return sorted(found, key=lambda i: -calls[i].start)

    def _inputs_agree(self, index: int) -> bool:
        """An input that cannot be compared, such as a mask in another form, is trusted only if it
        was handed down from a module whose own inputs all agree. If that module is the caller, it
        answers for the difference itself."""
        if not self._all_agree(index, outputs=False):
            return False
        if self._backward or not self._pairs[index].unmatched:
            return True
        around = self._around(index)
        source = next((i for i in around if not self._pairs[i].unmatched), None)
        return source is not None and source != around[0] and self._all_agree(source, outputs=False)

    def _is_faulty(self, index: int) -> bool:
        wrong = [each for each in self._side(index, outputs=True) if each.get("status") == "fail"]
        if not wrong or not self._inputs_agree(index):
            return False
        # A difference that a module around this one makes good again is no fault.
        if any(self._all_agree(outer, outputs=True) for outer in self._around(index)):
            return False
        inputs = self._side(index, outputs=False)
        return max(map(_size, wrong)) > self._jump * max(map(_size, inputs))

    def first(self) -> Pair | None:
        order = list(enumerate(self._pairs))
        if self._backward:
            order.sort(key=lambda each: (each[1].call.outermost, -each[1].call.start))
        return next((pair for index, pair in order if self._is_faulty(index)), None)


def _arguments(slots: Iterable[str]) -> str:
    return ", ".join(dict.fromkeys(slot.removeprefix("input.") for slot in slots))


def _differing_weights(traces: Traces, pair: Pair) -> list[str]:
    """Only lifted runs can tell other weights from the same ones in another dtype."""
    ours, theirs = traces.ours.calls[pair.positions[0]].weights, pair.call.weights
    names = [name for name in ours if ours[name] and len(ours[name]) == len(theirs.get(name, ()))]
    if not traces.lifted or not names:
        return []
    sides: Any = [
        {name: torch.tensor(each[name], dtype=torch.float64) for name in names}
        for each in (ours, theirs)
    ]
    return failed(compare_lifted(sides[0], sides[1], {}))


def _describe(
    call: Call, finding: str, unmatched: Sequence[str] = (), weights: Sequence[str] = ()
) -> Blame:
    lines = [f"module: {call.name or 'the model itself'} ({call.type}): {finding}"]
    if weights:
        names = ", ".join(weights)
        lines.append(f"  its own values differ too: {names}. Load or seed them alike on both sides")
    if unmatched:
        lines.append(
            f"  but these may be the cause, and cannot be compared: {_arguments(unmatched)}"
        )
    for label, (path, line) in zip(("called at", "defined at"), call.sources, strict=False):
        lines += [f"  {label} {path}:{line}", f"    {linecache.getline(path, line).strip()}"]
    return Blame(call.name, lines)


def _differing_inputs(traces: Traces, figures: Figures) -> Blame | None:
    """Those of the model itself."""
    models = {index: pair for index, pair in enumerate(traces.pairs) if not pair.call.name}
    slots = [slot for pair in models.values() for slot in pair.unmatched]
    for (index, slot), each in figures.items():
        if index in models and slot.startswith("input") and not agrees(each):
            slots.append(slot)
    text = f"no module is named, and the sides give the model other arguments: {_arguments(slots)}"
    return Blame(None, [text]) if slots else None


def _only_owner(traces: Traces, result: Result) -> Blame | None:
    """The module to which every tensor that failed belongs, such as a weight's gradient."""
    values = traces.ours.values.items
    owners = {values[name].module if name in values else None for name in failed(result)}
    everyone = {value.module for value in values.values()} - {None}
    calls = [pair.call for pair in traces.pairs if {pair.call.name} == owners]
    if not calls or len(everyone) < 2:
        return None
    return _describe(calls[0], "only its own gradients or state differ")


def _only_padding(traces: Traces, result: Result) -> Blame | None:
    if traces.mask is None or traces.mask is traces.baseline.attention_mask or traces.mask.all():
        return None
    if not set(failed(result)) <= set(with_positions(traces.baseline, traces.mask)):
        return None
    text = "the model's outputs agree but for padded positions; attention_mask= leaves those out"
    return Blame(None, [text])


def blame(baseline: Side, candidate: Side, result: Result, *, lifted: bool) -> Blame | None:
    traces = Traces(baseline, candidate, lifted)
    agree = "agree" if lifted else "are within the noise"
    forward = traces.figures(backward=False)
    if pair := _Search(traces, forward, backward=False).first():
        finding = f"its inputs {agree}, and its outputs differ"
        return _describe(pair.call, finding, pair.unmatched, _differing_weights(traces, pair))
    outputs = [(i, each) for (i, slot), each in forward.items() if slot.startswith("output")]
    if not all(agrees(each) for index, each in outputs if index == outputs[-1][0]):
        return _differing_inputs(traces, forward)  # no module is seen to cause the difference
    if pair := _Search(traces, traces.backward_figures(), backward=True).first():
        return _describe(pair.call, f"its outputs' gradients {agree}, and its inputs' differ")
    return _only_owner(traces, result) or _only_padding(traces, result)
