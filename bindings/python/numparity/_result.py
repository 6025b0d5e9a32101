"""The outcome of a comparison."""

import ctypes
import html
import json
import os
from collections.abc import Mapping
from functools import cached_property
from typing import Any, NoReturn

from ._flags import in_python
from ._library import FORMATS, Error, decode, lib, returned_text

StrPath = str | os.PathLike[str]
_TEXT_KEYS = {"name", "message", "reason", "source", "tensor", "text"}


def _with_numbers(value: Any) -> Any:
    """JSON has no NaN or infinity, so the report spells them as strings."""
    if isinstance(value, dict):
        return {k: v if k in _TEXT_KEYS else _with_numbers(v) for k, v in value.items()}
    if isinstance(value, list):
        return [_with_numbers(item) for item in value]
    return float(value) if value in ("nan", "inf", "-inf") else value


class Result:
    """A verdict, its diagnosis and its figures. It is true if parity holds."""

    __module__ = "numparity"

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self._was_read = False  # the pytest plug-in fails a mismatch that nobody looked at
        self._kept_flag: str | None = None  # pytest has --verbose

    def __del__(self, destroy: Any = lib.parity_result_destroy) -> None:
        destroy(self._handle)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Result cannot be copied or pickled; keep its .tensors, or write() it")

    @property
    def passed(self) -> bool:
        self._was_read = True
        return not lib.parity_result_exit_status(self._handle)

    def __bool__(self) -> bool:
        return self.passed

    @property
    def kind(self) -> str | None:
        """The kind of diagnosis, such as "rounding" or "scale"."""
        self._was_read = True
        kind = lib.parity_result_kind(self._handle)
        return None if kind is None else decode(kind)

    @property
    def first(self) -> str | None:
        """The name of the first tensor to diverge."""
        self._was_read = True
        name = lib.parity_result_first(self._handle)
        return None if name is None else decode(name)

    @property
    def warnings(self) -> list[str]:
        """What the verdict does not cover, weak passes among it."""
        texts: list[str] = []
        while (text := lib.parity_result_warning(self._handle, len(texts))) is not None:
            texts.append(in_python(decode(text)))
        return texts

    @cached_property
    def tensors(self) -> Mapping[str, Mapping[str, Any]]:
        """Each tensor's figures, as the JSON has them: `tensors["y"]["metrics"]["rel_norm"]`."""
        self._was_read = True
        (test,) = json.loads(self._render("json"))["tests"]
        return {tensor["name"]: _with_numbers(tensor) for tensor in test.get("tensors", ())}

    def write(
        self,
        *,
        junit: StrPath | None = None,
        json: StrPath | None = None,
        html: StrPath | None = None,
        markdown: StrPath | None = None,
    ) -> None:
        """Writes reports. Each replaces only an older one of its kind, or raises NoVerdict."""
        handle, error = ctypes.c_void_p(self._handle), Error()
        paths = {"junit": junit, "json": json, "html": html, "markdown": markdown}
        failures = [
            error.exception()
            for kind, path in paths.items()
            if path is not None
            and lib.parity_report_write(handle, 1, FORMATS[kind], os.fsencode(path), error)
        ]
        if failures:
            raise failures[0]

    def _render(self, kind: str) -> str:
        handle = ctypes.c_void_p(self._handle)
        return decode(returned_text(lib.parity_report_render, handle, 1, FORMATS[kind]))

    def __str__(self) -> str:
        return in_python(decode(lib.parity_result_text(self._handle)), self._kept_flag)

    def __repr__(self) -> str:
        return f"<Result: {' '.join(str(self).splitlines()[0].split())}>"

    def _repr_html_(self) -> str:
        """For notebooks. The frame keeps the report's styles and scripts apart from theirs."""
        return (
            f'<iframe sandbox="allow-scripts" srcdoc="{html.escape(self._render("html"))}" '
            'title="numparity report" style="width: 100%; height: 44rem; border: 0"></iframe>'
        )
