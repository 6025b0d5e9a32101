"""Writes small safetensors files without NumPy."""

import json
import struct


def encode(values, dtype):
    if dtype == "BF16":
        return b"".join(struct.pack("<f", value)[2:] for value in values)
    return struct.pack(f"<{len(values)}{dict(F64='d', F32='f', I64='q')[dtype]}", *values)


def save(path, tensors, dtype="F32", shape=None):
    """`tensors` maps names to flat lists. bf16 values are cut, not rounded."""
    header, data = {}, b""
    for name, values in tensors.items():
        start = len(data)
        data += encode(values, dtype)
        header[name] = {
            "dtype": dtype,
            "shape": shape or [len(values)],
            "data_offsets": [start, len(data)],
        }
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path
