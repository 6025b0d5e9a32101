"""PyTorch applies a tolerance to integers, and the C library only to floats. So they become f64."""

import sys
from typing import Any

from ._library import DTYPES, View
from ._numbers import view_of_numbers
from ._pairs import Pair, dtype_and_shape
from ._shards import Shard, Sharded
from ._views import is_instance, view_of

_INTEGERS = {code for name, code in DTYPES.items() if name[0] in "iu" or name == "bool"}
_EXACT_BELOW = 2.0**53


class _WouldRound(Exception):
    """Two integers that differ could become one float."""


def _as_f64(value: Any, may_round: bool) -> Any:
    if isinstance(value, int):
        wide: Any = float(value)
        largest = abs(wide)
    else:
        if is_instance(value, "torch", "Tensor"):
            wide = value.to_dense().cpu().double()
        elif is_instance(value, "jax", "Array"):  # its own f64 is off by default
            wide = sys.modules["numpy"].asarray(value, dtype="float64")
        else:
            wide = value.astype("float64")
        largest = abs(wide).max() if all(wide.shape) else 0
    if largest >= _EXACT_BELOW and not may_round:
        raise _WouldRound
    return wide


def _widen(source: Any, operand: View | Sharded, may_round: bool) -> View | Sharded:
    if dtype_and_shape(operand)[0] not in _INTEGERS:
        return operand
    if isinstance(operand, Sharded):
        return Sharded(
            Shard(_as_f64(shard.data, may_round), shard.rank, shard.shape, shard.offset)
            for shard in operand.shards
        )
    wide = _as_f64(source, may_round)
    return (isinstance(wide, float) and view_of_numbers([wide])) or view_of(wide)


def widened(pair: Pair, rtol: float | None, atol: float | None) -> Pair:
    """The same pair, unless it holds integers to which a tolerance applies."""
    integers = sum(dtype_and_shape(side)[0] in _INTEGERS for side in (pair.actual, pair.expected))
    if pair.sources is None or integers == 0 or (integers == 2 and not rtol and not atol):
        return pair
    may_round = rtol is None or rtol > 1e-12  # the tolerance is then far above that rounding
    try:
        actual = _widen(pair.sources[0], pair.actual, may_round)
        expected = _widen(pair.sources[1], pair.expected, may_round)
    except _WouldRound:
        return pair
    return pair._replace(actual=actual, expected=expected)
