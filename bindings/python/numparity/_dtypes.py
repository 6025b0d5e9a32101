"""Dtypes by the names that numparity, NumPy, ml_dtypes and PyTorch give them."""

from ._errors import NoVerdict
from ._library import DTYPES

_LONG_NAMES = {
    "bfloat16": "bf16",
    "float8_e4m3fn": "f8_e4m3",
    "float8_e5m2": "f8_e5m2",
    "float8_e4m3fnuz": "f8_e4m3fnuz",
    "float8_e5m2fnuz": "f8_e5m2fnuz",
    "float8_e8m0fnu": "f8_e8m0",
    "float4_e2m1fn": "f4_e2m1",
    **{f"float{bits}": f"f{bits}" for bits in (16, 32, 64)},
    **{f"complex{bits}": f"c{bits}" for bits in (32, 64, 128)},
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
}


def dtype_code(dtype: object) -> int:
    """The parity_dtype of a name such as "bf16", or of another library's dtype."""
    name = str(getattr(dtype, "__name__", dtype)).removeprefix("torch.")
    code = DTYPES.get(_LONG_NAMES.get(name, name))
    if code is None:
        raise NoVerdict(f"numparity lacks the dtype {name}; use one of {', '.join(DTYPES)}")
    return code
