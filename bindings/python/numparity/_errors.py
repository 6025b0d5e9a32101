"""What the package raises and warns of, besides a mismatch."""


class NoVerdict(Exception):
    """Nothing was decided. It is no AssertionError, so it cannot pass for an expected mismatch."""

    __module__ = "numparity"


class ParityWarning(UserWarning):
    """A pass proves less than it seems to."""

    __module__ = "numparity"
