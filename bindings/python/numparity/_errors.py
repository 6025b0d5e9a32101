"""What the package raises and warns of, besides a mismatch."""

import os
import sys
import warnings
from types import FrameType

PACKAGE_FOLDER = os.path.dirname(__file__) + os.sep


class NoVerdict(Exception):
    """Nothing was decided. It is no AssertionError, so it cannot pass for an expected mismatch."""

    __module__ = "numparity"


class BadType(NoVerdict, TypeError):
    """An argument has the wrong type. PyTorch's assert_close raises a TypeError too."""


class BadValue(NoVerdict, ValueError):
    """An argument has a wrong value. PyTorch's assert_close raises a ValueError too."""


class ParityWarning(UserWarning):
    """A pass proves less than it seems to."""

    __module__ = "numparity"


def warn(text: str) -> None:
    """Names the line that called into the package."""
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame and frame.f_code.co_filename.startswith(PACKAGE_FOLDER):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, ParityWarning, stacklevel=level)
