"""Tells rounding from a bug, when two runs of a computation differ."""

from ._compare import compare
from ._errors import NoVerdict, ParityWarning
from ._result import Result
from ._shards import Shard, Sharded

__all__ = ["NoVerdict", "ParityWarning", "Result", "Shard", "Sharded", "compare"]
