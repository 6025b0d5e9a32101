"""Checks a PyTorch computation against another, with no tolerance to choose."""

from ._check import check
from ._lift import Lifting, lifted
from ._result import CheckResult
from ._trace import trace

__all__ = ["CheckResult", "Lifting", "check", "lifted", "trace"]
