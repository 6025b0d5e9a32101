"""Stored baselines, in the files that a suite's --update-golden writes."""

import hashlib
import json
import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import quote

from .._compare import facts, judge
from .._errors import NoVerdict
from .._library import Error, lib
from .._sets import Set

DEFAULT = "default.safetensors"
_DECIDING_FACTS = ("accelerator", "arch", "blas", "gpu")  # of the bits that a correct program gives
_LONGEST_NAME = 200
_MOST_NAMED = 5


def _escaped(text: str) -> str:
    return quote(text, safe="+,=", errors="backslashreplace")


def _folder_name(text: str) -> str:
    """Different texts never share a folder, and none leads out of its parent."""
    name = _escaped(text) if text.strip(".") else "%2E" * len(text) or "%"
    if len(name) <= _LONGEST_NAME:
        return name
    return f"{name[:_LONGEST_NAME]}-{hashlib.sha256(name.encode()).hexdigest()[:16]}"


def folder_of(root: Path, test: str, name: str | None) -> Path:
    file, _, rest = test.partition("::")
    parts = [*file.split("/"), rest, *([] if name is None else [name])]
    return root.joinpath(*map(_folder_name, parts))


def _own_name(hardware: Mapping[str, object]) -> str:
    known = [key for key in _DECIDING_FACTS if key in hardware]
    return ",".join(f"{key}={_escaped(str(hardware[key]))}" for key in known) + ".safetensors"


def choose(folder: Path, hardware: Mapping[str, object]) -> Path:
    """This machine's own file, or else the default, which may be missing."""
    own = folder / _own_name(hardware)
    return own if own.exists() else folder / DEFAULT


def _recorded_on(path: Path) -> Mapping[str, object] | None:
    """None if the file is missing or damaged, so that an update replaces it."""
    try:
        with path.open("rb") as file:
            size = min(int.from_bytes(file.read(8), "little"), path.stat().st_size)
            origin = json.loads(json.loads(file.read(size))["__metadata__"]["numparity.origin"])
        return dict(origin["hardware"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _changes(old: Path, fresh: Set) -> str:
    try:
        tensors = judge(old, fresh, rule="bitwise: {}").tensors
    except NoVerdict:
        return "the old file could not be read"
    changed = [name for name, tensor in tensors.items() if tensor["status"] != "pass"]
    names = ", ".join(changed[:_MOST_NAMED]) + (", ..." if len(changed) > _MOST_NAMED else "")
    return f"{len(changed)} of {len(tensors)} tensors changed" + (f": {names}" if names else "")


def store(folder: Path, fresh: Set, hardware: Mapping[str, object]) -> str:
    """The first machine to record makes the default, and any other gets a file of its own.
    Returns a sentence on what changed."""
    path = in_use = choose(folder, hardware)
    recorded_on = _recorded_on(in_use)
    if recorded_on is not None and _own_name(recorded_on) != _own_name(hardware):
        path = folder / _own_name(hardware)
    changes = _changes(in_use, fresh) if in_use.exists() else "it is new"
    error = Error()
    if lib.parity_set_save(fresh.handle, os.fsencode(path), facts(hardware), error):
        raise error.exception()
    return f"stored {path}: {'' if path == in_use else 'against the default, '}{changes}"
