"""Pairs up the two arguments of assert_close, and checks all that is not their values."""

import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace
from typing import Any

from ._errors import BadType, NoVerdict
from ._library import DTYPES, View, decode, lib
from ._numbers import NUMBERS, view_of_numbers
from ._own_parts import passing_parts
from ._pairs import Keys, Mismatch, Pair, differ, dtype_and_shape, where
from ._sets import MOST_LEVELS, operand_of
from ._shards import Sharded
from ._tensor_parts import are_placed_alike, sparse_parts
from ._views import is_instance

_HOST_DEVICES = (1, 3, 11)  # in DLPack: plain memory, and memory pinned for CUDA or ROCm
_INTEGERS = {code for name, code in DTYPES.items() if name[0] in "iu" or name == "bool"}


def _is_sequence(value: object) -> bool:
    return isinstance(value, Sequence) and not isinstance(value, str)


def _plain(value: Any) -> Any:
    is_scalar = is_instance(value, "numpy", "number") or is_instance(value, "numpy", "bool_")
    return value.item() if is_scalar else value


def _is_array(value: object) -> bool:
    return hasattr(value, "__dlpack__") or hasattr(value, "__array__") or isinstance(value, Sharded)


def _device(array: Any) -> str:
    kind, index = array.__dlpack_device__() if hasattr(array, "__dlpack_device__") else (1, 0)
    return "cpu" if kind in _HOST_DEVICES else f"DLPack device {int(kind)}:{index}"


@dataclass
class Pairing:
    given: SimpleNamespace  # the keywords of assert_close
    passes: Callable[[SimpleNamespace, Any, Any], bool] | None  # judges a rank's own parts
    pairs: list[Pair] = field(default_factory=list)  # those with elements
    unjudged: list[str] = field(default_factory=list)
    settled: int = 0  # pairs that are known to agree without the judge

    def add(self, actual: Any, expected: Any, keys: Keys = ()) -> None:
        """Raises Mismatch, or NoVerdict for what cannot be paired."""
        if is_instance(actual, "torch", "Tensor") and is_instance(expected, "torch", "Tensor"):
            self._check_types(actual, expected, keys)
            self._add_tensors(actual, expected, keys)
        elif len(keys) > MOST_LEVELS:
            raise NoVerdict(f"there are more than {MOST_LEVELS} levels; does a value hold itself?")
        elif isinstance(actual, Mapping) and isinstance(expected, Mapping):
            self._add_mappings(actual, expected, keys)
        elif _is_sequence(actual) and _is_sequence(expected):
            if len(actual) != len(expected):
                differ("lengths", len(actual), len(expected), keys)
            for index, items in enumerate(zip(actual, expected, strict=True)):
                self.add(items[0], items[1], (*keys, index))
        else:
            self._add_leaves(_plain(actual), _plain(expected), keys)

    def _add_mappings(self, actual: Any, expected: Any, keys: Keys) -> None:
        missing = [key for key in expected if key not in actual]
        extra = [key for key in actual if key not in expected]
        if missing or extra:
            raise Mismatch(
                f"The keys do not match{where(keys)}: actual lacks {missing}, "
                f"and expected lacks {extra}."
            )
        for key in expected:
            self.add(actual[key], expected[key], (*keys, key))

    def _add_leaves(self, actual: Any, expected: Any, keys: Keys) -> None:
        if actual is None or expected is None:
            if actual is not expected:
                differ("types", type(actual).__name__, type(expected).__name__, keys)
        elif isinstance(actual, NUMBERS) and isinstance(expected, NUMBERS):
            self._add_numbers(actual, expected, keys)
        elif _is_array(actual) and _is_array(expected):
            self._check_types(actual, expected, keys)
            self._add_other_arrays(actual, expected, keys)
        else:
            raise BadType(
                f"{type(actual).__name__} cannot be compared with {type(expected).__name__}"
                f"{where(keys)}; give two arrays, two numbers, two sequences or two mappings"
            )

    def _add_numbers(self, actual: Any, expected: Any, keys: Keys) -> None:
        if self.given.check_dtype and type(actual) is not type(expected):
            differ("types", type(actual).__name__, type(expected).__name__, keys)
        views = view_of_numbers([actual]), view_of_numbers([expected])
        if views[0] and views[1]:
            are_flags = isinstance(actual, bool) and isinstance(expected, bool)
            integers = 0 if are_flags else isinstance(actual, int) + isinstance(expected, int)
            self.pairs.append(Pair(keys, integers, views[0], views[1]))
        elif actual == expected:
            self.settled += 1
        else:
            differ("numbers, which have more than 64 bits,", actual, expected, keys)

    def _check_types(self, actual: Any, expected: Any, keys: Keys) -> None:
        if not self.given.allow_subclasses and type(actual) is not type(expected):
            raise BadType(
                f"with allow_subclasses=False, {type(actual).__name__} cannot be compared with "
                f"{type(expected).__name__}{where(keys)}"
            )

    def _add_arrays(self, actual: Any, expected: Any, keys: Keys, exact: bool = False) -> Pair:
        try:
            operands = operand_of(actual), operand_of(expected)
        except NoVerdict as error:
            raise NoVerdict(f"an array cannot be judged{where(keys)}: {error}") from None
        dtype, shape = dtype_and_shape(operands[0])
        expected_dtype, expected_shape = dtype_and_shape(operands[1])
        if shape != expected_shape:
            differ("shapes", shape, expected_shape, keys)
        if self.given.check_dtype and dtype != expected_dtype:
            names = [decode(lib.parity_dtype_name(each)) for each in (dtype, expected_dtype)]
            differ("dtypes", names[0], names[1], keys)
        integers = 0 if exact else (dtype in _INTEGERS) + (expected_dtype in _INTEGERS)
        pair = Pair(keys, integers, *operands)
        if all(shape):
            self.pairs.append(pair)
        return pair

    def _add_other_arrays(self, actual: Any, expected: Any, keys: Keys) -> None:
        pair = self._add_arrays(actual, expected, keys)
        if not isinstance(pair.actual, View) or not isinstance(pair.expected, View):
            return
        if self.given.check_device and _device(actual) != _device(expected):
            differ("devices", _device(actual), _device(expected), keys)
        strides = [view.strides[: view.ndim] for view in (pair.actual, pair.expected)]
        if self.given.check_stride and strides[0] != strides[1]:
            differ("strides", strides[0], strides[1], keys)

    def _check_tensors(self, actual: Any, expected: Any, keys: Keys) -> None:
        if actual.is_nested != expected.is_nested:
            differ("values of is_nested", actual.is_nested, expected.is_nested, keys)
        if not actual.is_nested and actual.shape != expected.shape:
            differ("shapes", list(actual.shape), list(expected.shape), keys)
        if actual.is_quantized or expected.is_quantized:
            schemes = [t.qscheme() if t.is_quantized else "none" for t in (actual, expected)]
            if schemes[0] != schemes[1]:
                differ("quantization schemes", schemes[0], schemes[1], keys)
        if self.given.check_layout and actual.layout != expected.layout:
            differ("layouts", actual.layout, expected.layout, keys)
        if (
            self.given.check_stride
            and actual.layout == expected.layout == sys.modules["torch"].strided
        ):
            strides = actual.stride(), expected.stride()
            if strides[0] != strides[1]:
                differ("strides", strides[0], strides[1], keys)
        if self.given.check_device and actual.device != expected.device:
            differ("devices", actual.device, expected.device, keys)
        if self.given.check_dtype and actual.dtype != expected.dtype:
            differ("dtypes", actual.dtype, expected.dtype, keys)

    def _add_tensors(self, actual: Any, expected: Any, keys: Keys) -> None:
        self._check_tensors(actual, expected, keys)
        if actual.is_meta or expected.is_meta:
            self.unjudged.append(f"a meta tensor has no values to compare{where(keys)}")
        elif actual.is_nested:
            self.add(actual.unbind(), expected.unbind(), keys)
        elif actual.layout == expected.layout != sys.modules["torch"].strided:
            theirs = sparse_parts(expected)
            for part, own in sparse_parts(actual).items():
                self._add_arrays(own, theirs[part], (*keys, part), exact=part != "values")
        elif "DTensor" in (type(actual).__name__, type(expected).__name__):
            self._add_dtensors(actual, expected, keys)
        else:
            self._add_arrays(actual, expected, keys)

    def _add_dtensors(self, actual: Any, expected: Any, keys: Keys) -> None:
        """All shards are gathered only where this rank's own do not settle it."""
        parts = None
        if are_placed_alike(actual, expected):
            parts = actual.to_local(), expected.to_local()
        elif self.passes:
            parts = passing_parts(actual, expected, partial(self.passes, self.given))
            self.settled += parts is not None  # this rank's may be empty
        actual, expected = parts or (actual, expected)
        self._add_arrays(actual, expected, keys)
