"""check(): asks both questions of a baseline and a candidate."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from torch import Tensor

from .._errors import BadType, BadValue, NoVerdict, warn
from .._result import StrPath
from ._blame import Blame, blame
from ._closure import Function
from ._internals import require_cloudpickle, require_internals
from ._jobs import Job, RunFailed, Runner, in_this_process
from ._joined import JoinedRanks, is_launched
from ._mathematics import check_mathematics
from ._notes import notes, padding_lines, text_lines
from ._precision import check_precision, evidence, require_repeatable
from ._ranks import StartedRanks, default_backend
from ._result import Answer, CheckResult, result_of
from ._settings import current_settings
from ._sides import Side, baseline_side, is_padding_mask


def _blame(baseline: Side, candidate: Side, mathematics: Answer, precision: Answer) -> Blame | None:
    for answer in (mathematics, precision):
        if answer.status == "fail" and answer.comparison is not None:
            with suppress(RunFailed):  # the verdict stands without a module
                return blame(baseline, candidate, answer.comparison, lifted=answer is mathematics)
            break
    return None


def _run_ahead(baseline: Side) -> None:
    """Before a candidate in this process can change it, as by patching a class."""
    with suppress(RunFailed):  # each question says so itself
        baseline.outcomes(lifted=True)
    with suppress(RunFailed):
        evidence(baseline)


def _judge(baseline: Side, candidate: Side, options: Mapping[str, Any]) -> CheckResult:
    candidate.outcomes()  # if it fails as it is, that is the error to show
    mathematics = check_mathematics(baseline, candidate, options)
    if mathematics.status == "unknown":
        require_repeatable(baseline)
    precision = check_precision(baseline, candidate, mathematics, options)
    uncovered = notes(baseline, candidate)
    found = _blame(baseline, candidate, mathematics, precision)
    module, place = (found.module, found.lines) if found else (None, [])
    lines = [*place, *text_lines(baseline, candidate), *padding_lines(baseline)]
    return result_of(mathematics, precision, module, lines, uncovered)


def _validate(baseline: object, candidate: object, ranks: object, timeout: float) -> None:
    for side, function in (("baseline", baseline), ("candidate", candidate)):
        if not callable(function):
            raise BadType(
                f"the {side} must be a function without arguments, not {type(function).__name__}; "
                "numparity.compare takes results"
            )
    if ranks is not None and (not isinstance(ranks, int) or ranks < 1):
        raise BadValue(f"ranks must be a whole number from 1, not {ranks!r}")
    if not timeout > 0:
        raise BadValue(f"timeout must be a number of seconds above 0, not {timeout!r}")


def check(
    baseline: Function,
    candidate: Function,
    *,
    ranks: int | None = None,
    raises: bool = True,
    attention_mask: Tensor | None = None,
    policy: str | Mapping[str, Any] | StrPath | None = None,
    hardware: Mapping[str, object] | None = None,
    test: str | None = None,
    seed: int = 0,
    backend: str | None = None,
    timeout: float = 600,
) -> CheckResult:
    """Checks that the candidate has the baseline's mathematics, and is as precise.

    Each function is called several times, from the same seed. It returns tensors, numbers, strings,
    modules and optimizers, alone or in dicts, lists and tuples. A mismatch raises AssertionError.
    Whatever prevents a verdict raises NoVerdict. A pass that leaves something open gives a
    ParityWarning.

    Args:
        ranks: Runs the candidate on so many ranks, with torch.distributed ready. Under a launcher
            such as torchrun every rank must call check, and no processes are started.
        raises: If false, a result is returned whatever its answers are, and nothing is warned of.
        attention_mask: Is zero at padded positions. They are left out of the outputs whose first
            dimensions are the mask's.
        policy, hardware, test: As for numparity.compare. No rule loosens the first question.
        seed: For the generators of PyTorch, NumPy and Python, on every rank.
        backend: By default gloo, with NCCL for GPU tensors if each rank can have a GPU.
        timeout: The seconds that one run on the ranks may take.
    """
    __tracebackhide__ = True
    _validate(baseline, candidate, ranks, timeout)
    require_internals()
    require_cloudpickle()
    plain = Job(current_settings(), seed)
    mask = None if attention_mask is None else attention_mask.detach().cpu()
    if mask is not None and not is_padding_mask(mask):
        raise BadValue("attention_mask must be 0 at padded positions and 1 at the others")
    facts = {"ranks": ranks or 1, **(hardware or {})}
    options = {"policy": policy, "hardware": facts, "test": test}

    def judge(runner: Runner) -> CheckResult:
        ours = baseline_side(baseline, plain, mask)
        if not isinstance(runner, StartedRanks):
            _run_ahead(ours)
        return _judge(ours, Side(runner, plain, mask, []), options)

    if ranks is None:
        result = judge(in_this_process(candidate, "candidate"))
    elif is_launched():
        result = JoinedRanks(candidate, ranks, backend or default_backend(1), timeout).decide(judge)
    else:
        started = StartedRanks(candidate, ranks, backend or default_backend(ranks), timeout)
        try:
            result = judge(started)
        finally:
            started.stop()
    return enforced(result) if raises else result


def enforced(result: CheckResult) -> CheckResult:
    __tracebackhide__ = True
    if "fail" in (result.mathematics, result.precision):
        raise AssertionError(str(result))
    if not result.passed:
        raise NoVerdict(str(result))
    for warning in result.warnings:
        warn(warning)
    return result
