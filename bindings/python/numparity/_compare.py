"""compare(): what `numparity compare` does, on values in memory or in files."""

import ctypes
import json
import os
import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ._call import call, require_verdict
from ._dtypes import dtype_code
from ._errors import BadType
from ._keywords import with_defaults
from ._library import OPTIONS_SIZE, Options, encode, lib
from ._result import Result, StrPath
from ._sets import is_path, set_of

Yaml = str | Mapping[str, Any]


def listed(value: Any) -> Sequence[Any]:
    if value is None:
        return ()
    return value if isinstance(value, list | tuple) else (value,)


def as_yaml(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str, ensure_ascii=False)


def texts(items: Sequence[str]) -> Any:
    """A list for C, which ends with NULL."""
    return (ctypes.c_char_p * (len(items) + 1))(*map(encode, items)) if items else None


def _names_file(policy: Any) -> bool:
    """Every policy that is written out has a colon."""
    return is_path(policy) and (
        not isinstance(policy, str) or ":" not in policy or os.path.isfile(policy)
    )


def _fact(value: object) -> str:
    return ("on" if value else "off") if isinstance(value, bool) else str(value)


def flat_facts(hardware: Mapping[str, object]) -> dict[str, object]:
    """{"facts": {"build": "fast"}} becomes {"facts.build": "fast"}."""
    own = hardware.get("facts")
    if not isinstance(own, Mapping):
        return dict(hardware)
    known = {key: value for key, value in hardware.items() if key != "facts"}
    return known | {f"facts.{key}": value for key, value in own.items()}


def facts(hardware: Mapping[str, object]) -> Any:
    if not isinstance(hardware, Mapping):
        raise BadType(f"hardware takes a dict, such as {{'gpu': 'A100'}}; not {hardware!r}")
    return texts([f"{key}={_fact(value)}" for key, value in flat_facts(hardware).items()])


def literal_pattern(name: str) -> str:
    """For `match` in a policy."""
    return re.sub(r"([*?[\\])", r"\\\1", name)


def judge(
    baseline: Any,
    candidate: Any,
    *,
    policy_file: StrPath | None = None,
    **keywords: Any,
) -> Result:
    """As compare, but the result may lack a verdict, and `policy` may lie over a file."""
    given = with_defaults(compare, keywords)
    options = Options(OPTIONS_SIZE, cast=given.cast, strict=given.strict, threads=given.threads)
    policy = given.policy
    if _names_file(policy):
        policy, policy_file = None, policy
    options.policy = None if policy is None else encode(as_yaml(policy))
    options.policy_file = None if policy_file is None else os.fsencode(policy_file)
    options.rules = texts([as_yaml(each) for each in listed(given.rule)])
    options.masks = texts([str(each) for each in listed(given.mask)])
    options.align = texts(listed(given.align))
    options.hardware = facts(given.hardware or {})
    options.test = None if given.test is None else encode(given.test)
    options.compute = 0 if given.compute is None else dtype_code(given.compute)
    options.ordered = isinstance(baseline, Mapping) if given.ordered is None else given.ordered
    options.perturbed = given.perturbed

    take = partial(set_of, policy_file=options.policy_file)
    sides = take(baseline, "baseline"), take(candidate, "candidate")
    precise = None if given.reference is None else take(given.reference, "reference")
    noisy = [take(run, f"noise {number}") for number, run in enumerate(listed(given.noise))]
    start = None if given.initial is None else take(given.initial, "initial")
    options.reference = precise and precise.handle
    options.initial = start and start.handle
    options.noise = (ctypes.c_void_p * (len(noisy) + 1))(*(run.handle for run in noisy))
    return call(lib.parity_compare, sides[0].handle, sides[1].handle, options)


def compare(
    baseline: Any,
    candidate: Any,
    *,
    policy: Yaml | StrPath | None = None,
    rule: Yaml | Sequence[Yaml] | None = None,
    reference: Any = None,
    noise: Any = None,
    perturbed: bool = False,
    compute: object = None,
    initial: Any = None,
    hardware: Mapping[str, object] | None = None,
    mask: float | str | Sequence[float | str] | None = None,
    ordered: bool | None = None,
    align: str | Sequence[str] | None = None,
    cast: bool = False,
    strict: bool = False,
    threads: int = 0,
    test: str | None = None,
) -> Result:
    """Judges each tensor of the candidate against the one of that name in the baseline.

    A run is an array, a number, a path, or dicts, lists and tuples of them. A
    mismatch gives a result that has not passed. Whatever prevents a verdict raises NoVerdict.

    Args:
        policy: A policy file's path, or a policy as YAML or as a dict.
        rule: One rule or several, such as "norm: {bound: 1e-5}". These win over the policy.
        reference: The baseline in higher precision. Evidence chooses the rule `calibrated`.
        noise: A list of perturbed or known-good runs.
        perturbed: Every noise run is the baseline's own code, so an outlier among them only warns.
        compute: The dtype of the arithmetic, if the results are kept wider.
        initial: The run that all the others started from. What changed since then is judged.
        hardware: Facts about what made the candidate, such as {"gpu": "A100"}.
        mask: Values that mark places without data.
        ordered: Whether the baseline is in the order of execution. By default, a dict is.
        align: Steps that line the runs up, such as "rename=module.=" or "exclude=*.bias".
        cast: Lets the dtypes differ.
        strict: Fails a pass that zeros would get too.
        threads: The most to use. By default NUMPARITY_THREADS, or else one for each CPU.
        test: Names the comparison in reports, and for `test:` in a policy.
    """
    return require_verdict(judge(**locals()))
