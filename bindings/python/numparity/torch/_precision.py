"""The second question: is the candidate's difference like the baseline's own rounding noise?"""

from collections.abc import Mapping
from typing import Any

from .._compare import _names_file, judge
from .._errors import NoVerdict
from .._library import lib
from .._result import Result
from ._jobs import Outcome, RunFailed, summary
from ._result import CAVEAT, Answer
from ._sides import Side, repeats
from ._values import Run

_NOISE_RUNS = 3
_UNREPEATABLE = 0.05  # no order of summation moves a result so far


def has_verdict(result: Result) -> bool:
    return bool(lib.parity_result_exit_status(result._handle) < 2)


def evidence(baseline: Side, **changes: Any) -> tuple[list[Outcome], Outcome | None]:
    """The perturbed runs, and a reference that starts from the same values if there can be one."""
    noise = [baseline.outcomes(perturbation=k, **changes)[0] for k in range(1, _NOISE_RUNS + 1)]
    try:
        (precise,) = baseline.outcomes(lifted=True, starts_from=noise[0].dtypes, **changes)
    except RunFailed:
        return noise, None
    return noise, precise


def compare_calibrated(
    baseline: Run, candidate: Run, noise: list[Run], reference: Run | None, **options: Any
) -> Result:
    noise = [run for run in noise if not repeats(baseline, run)]
    if not noise and reference is None:
        raise NoVerdict("the baseline cannot be lifted, and perturbing it changed no result")
    if _names_file(options.get("policy")):  # so that the file's overrides win
        options |= {"policy": "calibrated: {}", "policy_file": options["policy"]}
    options |= {"noise": noise, "perturbed": True, "cast": True, "ordered": False}
    result = judge(baseline, candidate, reference=reference, **options)
    if has_verdict(result) or reference is None or not noise:
        return result
    return judge(baseline, candidate, **options)  # as when f64 takes another branch or draw


def require_repeatable(baseline: Side) -> None:
    """Otherwise any candidate would pass, since the baseline's changes would count as noise."""
    runs = baseline.run(), baseline.joined(baseline.runner(baseline.plain))
    result = judge(*runs, rule={"norm": {"bound": _UNREPEATABLE}, "equal_nan": True})
    if not result.passed:
        raise NoVerdict(
            f"the baseline gives another {result.first or 'result'} each time it is called. Make "
            "its model, data and generators inside the function, or from fixed tensors."
        )


def check_precision(
    baseline: Side, candidate: Side, mathematics: Answer, options: Mapping[str, Any]
) -> Answer:
    ours: dict[str, Any] = baseline.run()
    theirs: dict[str, Any] = candidate.run()
    is_same = repeats(ours, theirs)
    if mathematics.status == "unknown":
        ours[CAVEAT], theirs[CAVEAT] = "checked", f"unknown: {mathematics.reason}"
    if is_same and (same := judge(ours, theirs, rule="bitwise: {}", **options)).passed:
        return Answer("pass", "as they are, both sides give the same values", same)
    try:
        noise, reference = evidence(baseline)
        runs = [baseline.joined([each]) for each in noise]
        precise = baseline.joined([reference]) if reference else None
        result = compare_calibrated(
            ours, theirs, runs, precise, compute=noise[0].compute, **options
        )
    except RunFailed as error:
        return Answer("unknown", f"when perturbed, {summary(error)}")
    if not has_verdict(result):
        # NaN leaves no noise to measure, but fails under any limit.
        gross = judge(ours, theirs, rule="norm: {bound: 1e30}", cast=True, ordered=False, **options)
        if has_verdict(gross) and not gross.passed:
            return Answer("fail", "the results differ in a way that no noise explains", gross)
        return Answer("unknown", "the baseline's rounding noise could not be measured", result)
    if result.passed:
        return Answer("pass", "the difference is like the baseline's own rounding noise", result)
    return Answer("fail", "the difference is not the baseline's own rounding noise", result)
