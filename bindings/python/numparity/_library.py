"""numparity/compare.h for ctypes, which releases the GIL during each call."""

import ctypes
import os
from ctypes import POINTER, c_bool, c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

from ._errors import NoVerdict
from ._flags import in_python

MAX_DIMS = 16
UNAVAILABLE = 6  # a parity_status
FORMATS = {"text": 0, "verbose": 1, "json": 2, "junit": 3, "html": 4, "markdown": 5}

# The callback ignores its arguments, so ctypes need not convert them.
Progress = ctypes.CFUNCTYPE(c_bool)


class Error(ctypes.Structure):
    _fields_ = (("status", c_int), ("message", ctypes.c_char * 2044))

    def exception(self) -> NoVerdict:
        return NoVerdict(in_python(decode(self.message)))


class View(ctypes.Structure):
    _fields_ = (
        ("size_", c_size_t),
        ("data", c_void_p),
        ("dtype", c_int),
        ("ndim", c_int),
        ("shape", c_size_t * MAX_DIMS),
        ("strides", c_int64 * MAX_DIMS),
        ("broadcast", c_bool),
        ("packed", c_bool),
        ("one_based", c_bool),
        ("stream", c_void_p),
    )
    owner: object  # keeps the elements alive


class Options(ctypes.Structure):
    _fields_ = (
        ("size_", c_size_t),
        ("policy", c_char_p),
        ("policy_file", c_char_p),
        ("rules", POINTER(c_char_p)),
        ("atol", c_char_p),
        ("rtol", c_char_p),
        ("masks", POINTER(c_char_p)),
        ("align", POINTER(c_char_p)),
        ("hardware", POINTER(c_char_p)),
        ("reference", c_void_p),
        ("noise", POINTER(c_void_p)),
        ("compute", c_int),
        ("perturbed", c_bool),
        ("initial", c_void_p),
        ("cast", c_bool),
        ("strict", c_bool),
        ("ordered", c_bool),
        ("threads", c_int),
        ("test", c_char_p),
        ("name", c_char_p),
        ("progress", Progress),
        ("context", c_void_p),
    )


class OpenOptions(ctypes.Structure):
    _fields_ = (
        ("size_", c_size_t),
        ("dtype", c_int),
        ("ndim", c_int),
        ("shape", c_size_t * MAX_DIMS),
        ("column_major", c_bool),
        ("big_endian", c_bool),
        ("follow_links", c_bool),
        ("policy_file", c_char_p),
    )


class SaveOptions(ctypes.Structure):
    _fields_ = (
        ("size_", c_size_t),
        ("hardware", POINTER(c_char_p)),
        ("ordered", c_bool),
        ("digests", c_bool),
        ("rank", c_int),
        ("ranks", c_int),
        ("buckets", c_size_t),
        ("masks", POINTER(c_char_p)),
    )


class RecordingOptions(ctypes.Structure):
    _fields_ = (
        ("size_", c_size_t),
        ("rank", c_int),
        ("ranks", c_int),
        ("buckets", c_size_t),
        ("whole", c_bool),
        ("refuses_steps", c_bool),
    )


VIEW_SIZE = ctypes.sizeof(View)
OPTIONS_SIZE = ctypes.sizeof(Options)

_error, _view, _options, _sizes = POINTER(Error), POINTER(View), POINTER(Options), POINTER(c_size_t)
_FUNCTIONS: dict[str, tuple[Any, ...]] = {  # the result, then the parameters
    "free": (None, c_void_p),
    "parity_version": (c_char_p,),
    "parity_dtype_name": (c_char_p, c_int),
    "parity_dtype_size": (c_size_t, c_int),
    "parity_view_from_dlpack": (c_int, _view, c_void_p, _error),
    "parity_view_from_dlpack_versioned": (c_int, _view, c_void_p, _error),
    "parity_set_create": (c_void_p, c_char_p),
    "parity_set_add": (c_int, c_void_p, c_char_p, _view, _error),
    "parity_set_add_shard": (c_int, c_void_p, c_char_p, _view, _sizes, _sizes, c_int, _error),
    "parity_set_add_number": (c_int, c_void_p, c_char_p, _view, _error),
    "parity_set_add_setting": (c_int, c_void_p, c_char_p, c_char_p, _error),
    "parity_set_open": (c_void_p, c_char_p, POINTER(OpenOptions), _error),
    "parity_set_add_opened": (c_int, c_void_p, c_char_p, c_void_p, _error),
    "parity_golden_path": (c_void_p, c_char_p, POINTER(c_char_p), _error),
    "parity_golden_update": (c_void_p, c_char_p, c_void_p, POINTER(SaveOptions), _error),
    "parity_set_destroy": (None, c_void_p),
    "parity_compare": (c_void_p, c_void_p, c_void_p, _options, _error),
    "parity_compare_views": (c_void_p, _view, _view, _options, _error),
    "parity_result_exit_status": (c_int, c_void_p),
    "parity_result_text": (c_char_p, c_void_p),
    "parity_result_kind": (c_char_p, c_void_p),
    "parity_result_first": (c_char_p, c_void_p),
    "parity_result_warning": (c_char_p, c_void_p, c_size_t),
    "parity_result_destroy": (None, c_void_p),
    "parity_recording_open": (c_void_p, c_char_p, POINTER(RecordingOptions), _error),
    "parity_recording_add": (c_int, c_void_p, c_char_p, _view, _sizes, _sizes, _error),
    "parity_recording_add_change": (
        c_int,
        c_void_p,
        c_char_p,
        _view,
        _sizes,
        _sizes,
        _view,
        _error,
    ),
    "parity_recording_add_mean": (c_int, c_void_p, c_char_p, _view, _error),
    "parity_recording_step": (c_int, c_void_p, ctypes.c_uint64, _error),
    "parity_recording_finish": (c_int, c_void_p, _error),
    "parity_recording_destroy": (None, c_void_p),
    "parity_report_render": (c_void_p, POINTER(c_void_p), c_size_t, c_int, _error),
    "parity_report_write": (c_int, POINTER(c_void_p), c_size_t, c_int, c_char_p, _error),
}

PATH = Path(
    os.environ.get("NUMPARITY_LIBRARY") or Path(__file__).parent / "_native/lib/libnumparity.so"
).absolute()
COMMAND = PATH.parent.parent / "bin/numparity"


def _load() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL(str(PATH))
    except OSError as error:
        raise ImportError(
            f"numparity cannot load its C library: {error}. Install the package with pip, or set "
            "NUMPARITY_LIBRARY to the libnumparity.so of a build."
        ) from None
    for name, (result, *parameters) in _FUNCTIONS.items():
        function = getattr(library, name)
        function.restype, function.argtypes = result, parameters
    return library


lib = _load()

# parity_dtype by numparity's name for it, such as "bf16".
DTYPES = {lib.parity_dtype_name(d).decode(): d for d in range(64) if lib.parity_dtype_size(d)}


def encode(text: str) -> bytes:
    """C would stop at a NUL, and two names would become one."""
    return text.replace("\0", "\\x00").encode(errors="backslashreplace")


def decode(text: bytes) -> str:
    return text.decode(errors="backslashreplace")


def returned_text(function: Any, *arguments: Any) -> bytes:
    """Calls a function that takes an error last, and returns a string that is ours to free."""
    error = Error()
    text = function(*arguments, error)
    if not text:
        raise error.exception()
    try:
        return ctypes.string_at(text)
    finally:
        lib.free(text)
