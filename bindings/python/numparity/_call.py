"""Makes the C call in such a way that Ctrl-C can end it."""

from collections.abc import Generator, Iterator
from typing import Any

from ._errors import NoVerdict
from ._library import Error, Options, Progress, lib
from ._result import Result


def _run_signal_handlers() -> Iterator[bool]:
    while True:
        yield True  # Python runs them whenever it runs any code


def _watch(raised: list[BaseException]) -> Generator[bool, None, None]:
    """ctypes drops what a callback raises. A function could be interrupted before it enters its
    `try`, but a generator resumes inside it."""
    try:
        yield from _run_signal_handlers()
    except GeneratorExit:
        return
    except BaseException as error:
        raised.append(error)
    yield False


def call(function: Any, baseline: object, candidate: object, options: Options) -> Result:
    """`function` is parity_compare or parity_compare_views. The result may lack a verdict."""
    raised: list[BaseException] = []
    watch, error = _watch(raised), Error()
    next(watch)
    options.progress = Progress(watch.__next__)
    handle = None if raised else function(baseline, candidate, options, error)
    result = Result(handle) if handle else None
    if raised:
        raise raised.pop()
    if result is None:
        raise error.exception()
    return result


def require_verdict(result: Result) -> Result:
    if lib.parity_result_exit_status(result._handle) > 1:
        raise NoVerdict(str(result))
    return result
