"""numparity/recording.h: one rank's side of a folder of steps."""

import ctypes
import os
from typing import Any

from ._errors import BadValue
from ._library import Error, RecordingOptions, encode, lib
from ._result import StrPath
from ._sets import sizes_for
from ._shards import Shard
from ._views import view_of


class Recording:
    """Owns a parity_recording. Each method raises NoVerdict if it fails."""

    _handle = None

    def __init__(
        self, folder: StrPath, rank: int, ranks: int, digests: bool | int, refuses_steps: bool
    ) -> None:
        path, self._error = os.fsencode(folder), Error()
        if b"\0" in path:
            raise BadValue(f"the path {path!r} has a NUL in it")
        options = RecordingOptions(
            ctypes.sizeof(RecordingOptions),
            rank,
            ranks,
            0 if digests is True else digests,
            not digests,
            refuses_steps,
        )
        self._handle = lib.parity_recording_open(path, options, self._error)
        if not self._handle:
            raise self._error.exception()

    def destroy(self, destroy: Any = lib.parity_recording_destroy) -> None:
        handle, self._handle = self._handle, None
        destroy(handle)

    __del__ = destroy

    def _call(self, function: Any, *arguments: Any) -> None:
        if function(self._handle, *arguments, self._error):
            raise self._error.exception()

    def add(self, name: str, shard: Shard, magnitude: Any = None) -> None:
        """With a magnitude, the shard is a change in values of that size."""
        view = view_of(shard.data)
        place = sizes_for(shard.shape, view), sizes_for(shard.offset, view)
        if magnitude is None:
            self._call(lib.parity_recording_add, encode(name), view, *place)
        else:
            self._call(
                lib.parity_recording_add_change, encode(name), view, *place, view_of(magnitude)
            )

    def add_mean(self, name: str, number: Any) -> None:
        self._call(lib.parity_recording_add_mean, encode(name), view_of(number))

    def step(self, step: int) -> None:
        self._call(lib.parity_recording_step, step)

    def finish(self) -> None:
        self._call(lib.parity_recording_finish)
