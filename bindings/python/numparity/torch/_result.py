"""The answers of a check."""

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from .._errors import NoVerdict
from .._result import Result, StrPath

Status = Literal["pass", "fail", "unknown"]

# The name of a setting that differs if the mathematics is unknown, so that every report says so.
CAVEAT = "(mathematics)"
_FINDINGS = ("mathematics", "precision", "module", "kind", "first", "tensors")


@dataclass(frozen=True)
class Answer:
    status: Status
    reason: str
    comparison: Result | None = None


@dataclass(frozen=True, repr=False)
class CheckResult:
    """It is true if neither question failed, and the second was answered."""

    __module__ = "numparity.torch"

    mathematics: Status
    precision: Status
    module: str | None
    """The first module whose inputs agree and whose outputs do not. The model itself is ""."""

    kind: str | None
    first: str | None
    tensors: Mapping[str, Mapping[str, Any]]
    warnings: list[str]
    """What the verdict does not cover."""

    _text: str
    _comparison: Result | None = field(compare=False)
    _writes: bool = True

    def __getattribute__(self, name: str) -> Any:
        """The pytest plug-in fails a mismatch that nobody looked at."""
        if name in _FINDINGS and self._comparison is not None:
            self._comparison._was_read = True
        return super().__getattribute__(name)

    @property
    def passed(self) -> bool:
        return self.mathematics != "fail" and self.precision == "pass"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self._text

    def write(self, **paths: StrPath | None) -> None:
        """As Result.write, for the comparison that decided. Under a launcher, rank 0 writes."""
        if self._comparison is not None:
            self._comparison.write(**paths)
        elif self._writes:
            raise NoVerdict(f"there is no comparison to report\n{self}")

    def _for_other_ranks(self) -> "CheckResult":
        return replace(self, _comparison=None, _writes=False)


def _paragraph(label: str, text: str) -> str:
    return textwrap.fill(text, 100, initial_indent=f"  {label:<22}", subsequent_indent=" " * 24)


def result_of(
    mathematics: Answer, precision: Answer, module: str | None, place: list[str], notes: list[str]
) -> CheckResult:
    """`place` has lines on the module and the padding, and `notes` what else was not covered."""
    comparison = (mathematics if mathematics.status == "fail" else precision).comparison
    failed = "fail" in (mathematics.status, precision.status)
    verdict = "FAIL" if failed else "PASS" if precision.status == "pass" else "NO VERDICT"
    lines = [
        verdict,
        _paragraph(f"mathematics: {mathematics.status}", mathematics.reason),
        _paragraph(f"precision: {precision.status}", precision.reason),
        *(f"  {line}" for line in place),
        *(f"  note: {note}" for note in notes),
    ]
    warnings = list(notes)
    if mathematics.status == "unknown":
        warnings.insert(0, f"a logic bug below the noise would pass: {mathematics.reason}")
    if comparison is not None:
        lines += ["", *(line for line in str(comparison).splitlines() if CAVEAT not in line)]
        warnings += [text for text in comparison.warnings if CAVEAT not in text]
    return CheckResult(
        mathematics.status,
        precision.status,
        module,
        None if comparison is None else comparison.kind,
        None if comparison is None else comparison.first,
        {} if comparison is None else comparison.tensors,
        warnings,
        "\n".join(lines),
        comparison,
    )
