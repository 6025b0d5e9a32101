"""Says what a check did not look at."""

import os
import re

from torch import Tensor

from ._sides import Side
from ._values import without_padding

_MOST_NAMED = 5
_CONTEXT = 20  # characters on each side of a difference
_HELD = re.compile(r" (parameters|buffers \w+)$")  # the kinds of values that are in a state_dict


def _missing_gradients(candidate: Side) -> list[str]:
    """Those that one rank has, and another lacks although it holds the parameter."""
    ranks = [each.values.items for each in candidate.outcomes()]
    gradients = {
        n: None
        for own in ranks
        for n, v in own.items()
        if v.module is not None and n.endswith(".grad")
    }
    return [
        f"{name} on rank {rank}"
        for name in gradients
        for rank, own in enumerate(ranks)
        if name.removesuffix(".grad") in own and name not in own
    ]


def with_positions(baseline: Side, mask: Tensor) -> list[str]:
    """The results from which that mask would leave something out."""
    values = baseline.outcomes()[0].values.items
    shards = {name: value.shard for name, value in values.items() if value.module is None}
    return [name for name, shard in shards.items() if without_padding(shard, mask) is not shard]


def padding_lines(baseline: Side) -> list[str]:
    if (mask := baseline.attention_mask) is None or mask.all():
        return []
    names = with_positions(baseline, mask)
    padded = f"{int((mask == 0).sum())} padded positions of {mask.numel()}"
    return [f"left out: {padded}, in {_some(names)}"] if names else []


def text_lines(baseline: Side, candidate: Side) -> list[str]:
    """The first string that differs, since the report shows only its characters' codes."""
    ours = baseline.outcomes()[0].values.texts
    for outcome in candidate.outcomes():
        for name, theirs in outcome.values.texts.items():
            if ours.get(name, theirs) != theirs:
                start = max(len(os.path.commonprefix([ours[name], theirs])) - _CONTEXT, 0)
                a, b = (text[start : start + 2 * _CONTEXT] for text in (ours[name], theirs))
                return [f"text: {name} has {a!r} in the baseline, and {b!r} in the candidate"]
    return []


def _some(names: list[str]) -> str:
    return ", ".join(names[:_MOST_NAMED]) + (", ..." if len(names) > _MOST_NAMED else "")


def notes(baseline: Side, candidate: Side) -> list[str]:
    found = []
    outcomes = [each for side in (baseline, candidate) for _, done in side.done for each in done]
    if any(each.lifting.compiled for each in outcomes):
        found.append("compiled code ran eagerly in f64, so only precision covers the compiler")
    if skipped := sorted({name for each in outcomes for name in each.values.skipped}):
        found.append(f"these are no tensors, and were not compared: {', '.join(skipped)}")
    values = baseline.outcomes()[0].values.items.values()
    if all(each.module is not None and _HELD.search(each.kind) for each in values):
        found.append("only weights were compared; return the outputs, gradients or optimizer too")
    elif any(each.omits_gradients for _, done in baseline.done for each in done):
        found.append(
            "a backward pass ran, but no gradient was compared; return the model too, without "
            "zero_grad, or the optimizer"
        )
    if missing := _missing_gradients(candidate):
        found.append(f"these are missing, so only other ranks' were compared: {_some(missing)}")
    return found
