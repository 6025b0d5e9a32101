"""assert_close(): PyTorch's, argument for argument, with the C library as its judge."""

import operator
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from ._call import call, require_verdict
from ._compare import facts
from ._errors import BadValue, warn
from ._integers import widened
from ._library import OPTIONS_SIZE, Options, View, encode, lib
from ._pairing import Pairing
from ._pairs import Mismatch, Pair, names_of
from ._result import Result, StrPath
from ._sets import Set

Message = str | Callable[[str], str] | None


class Context(NamedTuple):
    """What the pytest plug-in adds to a comparison."""

    test: str
    policy_file: StrPath | None
    hardware: Mapping[str, object]
    record: Callable[[Result], None]


def _tolerance(name: str, value: Any) -> float:
    number = float(value)
    if not number >= 0:
        raise BadValue(f"{name} is {value}; give 0 or more")
    return min(number, sys.float_info.max)


def _policy(rtol: float | None, atol: float | None, equal_nan: bool) -> bytes | None:
    """A test's own policy, which only an override in the policy file can loosen."""
    if rtol is None and not equal_nan:
        return None
    tolerances = "" if rtol is None else f"rtol: {rtol!r}, atol: {atol!r}"
    return f"{{fixed: {{{tolerances}}}, equal_nan: {'true' if equal_nan else 'false'}}}".encode()


def _judge(pairs: Sequence[Pair], policy: bytes | None, context: Context | None) -> Result:
    # The pairing has checked the dtypes, as far as it was asked to.
    options = Options(OPTIONS_SIZE, policy, cast=True)
    if context:
        options.test, options.hardware = encode(context.test), facts(context.hardware)
        options.policy_file = context.policy_file and os.fsencode(context.policy_file)
    keys, _, actual, expected = pairs[0]
    if not keys and isinstance(actual, View) and isinstance(expected, View):
        return call(lib.parity_compare_views, expected, actual, options)
    baseline, candidate = Set("expected"), Set("actual")
    for name, pair in zip(names_of(pairs), pairs, strict=True):
        baseline.add_array(name if keys else None, pair.expected)
        candidate.add_array(name if keys else None, pair.actual)
    options.ordered = len(pairs) > 1
    return call(lib.parity_compare, baseline.handle, candidate.handle, options)


def _judge_within_tolerance(
    pairs: Sequence[Pair],
    rtol: float | None,
    atol: float | None,
    equal_nan: bool,
    context: Context | None,
) -> Result:
    """Integers are copied into floats only once equality has failed."""
    policy = _policy(rtol, atol, equal_nan)
    result = _judge(pairs, policy, context)
    if not result.passed:
        wider = [widened(pair, rtol, atol) for pair in pairs]
        if any(map(operator.is_not, wider, pairs)):
            result = _judge(wider, policy, context)
    if context:
        context.record(result)
    return require_verdict(result)


def _failure(text: str, msg: Message) -> AssertionError:
    return AssertionError(msg(text) if callable(msg) else text if msg is None else msg)


def assert_close_in(
    context: Context | None,
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: Message = None,
) -> None:
    __tracebackhide__ = True
    if (rtol is None) != (atol is None):
        raise BadValue("give both rtol and atol, or neither")
    if rtol is not None:
        rtol, atol = _tolerance("rtol", rtol), _tolerance("atol", atol)
    pairing = Pairing(allow_subclasses, check_device, check_dtype, check_layout, check_stride)
    try:
        pairing.add(actual, expected)
    except Mismatch as mismatch:
        raise _failure(str(mismatch), msg) from None
    caveats = pairing.unjudged
    if pairing.pairs:
        result = _judge_within_tolerance(pairing.pairs, rtol, atol, equal_nan, context)
        if not result.passed:
            raise _failure(str(result), msg)
        caveats += result.warnings
    elif not caveats and not pairing.settled:
        caveats.append("nothing was compared, since neither side has any element")
    for caveat in caveats:
        warn(caveat)


def assert_close(
    actual: Any,
    expected: Any,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: Message = None,
) -> None:
    """Asserts that abs(actual - expected) <= atol + rtol * abs(expected) for every element.

    The arguments and the default tolerances are those of torch.testing.assert_close. A mismatch
    raises AssertionError with a diagnosis, and whatever prevents a verdict raises NoVerdict. A pass
    that proves little, as when zeros would pass too, gives a ParityWarning.
    """
    __tracebackhide__ = True
    assert_close_in(
        None,
        actual,
        expected,
        allow_subclasses=allow_subclasses,
        rtol=rtol,
        atol=atol,
        equal_nan=equal_nan,
        check_device=check_device,
        check_dtype=check_dtype,
        check_layout=check_layout,
        check_stride=check_stride,
        msg=msg,
    )
