"""Stored baselines. Each test has a folder, within which the C library chooses the file."""

import ctypes
import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from .._compare import facts, texts
from .._library import SaveOptions, decode, lib, returned_text
from .._result import Result
from .._sets import Set

_LONGEST_NAME = 200


def _folder_name(text: str) -> str:
    """Different texts never share a folder, and none leads out of its parent."""
    if not text.strip("."):
        return "%2E" * len(text) or "%"
    name = quote(text, safe="+,=", errors="backslashreplace")
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:_LONGEST_NAME]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def folder_of(root: Path, test: str, name: str | None) -> Path:
    file, _, rest = test.partition("::")
    parts = [*file.split("/"), rest, *([] if name is None else [name])]
    return root.joinpath(*map(_folder_name, parts))


def choose(folder: Path, hardware: Mapping[str, object]) -> Path:
    """The file may be missing."""
    path = returned_text(lib.parity_golden_path, os.fsencode(folder), facts(hardware))
    return Path(os.fsdecode(path))


def _masks_in_use(result: Result) -> set[str]:
    return {
        figures["rule"]["mask"]
        for figures in result.tensors.values()
        if figures.get("metrics", {}).get("masked") and "mask" in figures["rule"]
    }


def store(
    folder: Path, fresh: Set, hardware: Mapping[str, object], itself: Result, digests: bool
) -> str:
    """Returns a sentence on what changed. `itself` compares `fresh` with itself."""
    options = SaveOptions(ctypes.sizeof(SaveOptions), hardware=facts(hardware), digests=digests)
    if digests:  # masks cannot be applied to them later
        options.masks = texts(sorted(_masks_in_use(itself)))
    arguments = os.fsencode(folder), fresh.handle, options
    return decode(returned_text(lib.parity_golden_update, *arguments))
