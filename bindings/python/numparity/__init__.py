"""Tells rounding from a bug, when two runs of a computation differ."""

from ._assert_close import assert_close
from ._compare import compare
from ._errors import NoVerdict, ParityWarning
from ._library import lib as _lib
from ._result import Result
from ._shards import Shard, Sharded

__all__ = ["NoVerdict", "ParityWarning", "Result", "Shard", "Sharded", "assert_close", "compare"]
__version__: str = _lib.parity_version().decode()
