"""Writes checkpoints from NumPy arrays, and pickles from opcodes, without PyTorch."""

import io
import json
import pickle
import struct
import zipfile

import numpy as np
from harness import ROOT

FORMATS = ROOT / "tests/data/formats"
MODEL = FORMATS / "model.safetensors"
BITWISE = ("--rule", "bitwise: {}")


def statuses(outcome):
    return {each["name"]: each["status"] for each in outcome.results["tests"][0]["tensors"]}


def counting(*shape):
    return np.arange(1, np.prod(shape) + 1, dtype=np.float32).reshape(shape)


def save(path, tensors, offsets=None):
    """f32 safetensors; with `offsets`, one rank's file as PyTorch's distributed writer makes it."""
    header, data = {}, b""
    if offsets:
        info = {name: {"saved_offsets": at} for name, at in offsets.items()}
        header["__metadata__"] = {"DCP_SHARDING_INFO": json.dumps(info)}
    for name, array in tensors.items():
        span = [len(data), len(data) + array.nbytes]
        header[name] = {"dtype": "F32", "shape": array.shape, "data_offsets": span}
        data += array.tobytes()
    text = json.dumps(header).encode()
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)
    return path


def text(value):
    return b"X" + struct.pack("<I", len(value.encode())) + value.encode()


def numbers(*values):
    return b"(" + b"".join(b"J" + struct.pack("<i", value) for value in values) + b"t"


def view(offset, shape, stride):
    """The opcodes of an f32 tensor on storage 0."""
    storage = (
        b"(" + text("storage") + b"ctorch\nFloatStorage\n" + text("0") + text("cpu") + b"K\4tQ"
    )
    place = b"K" + bytes([offset]) + numbers(*shape) + numbers(*stride)
    return b"ctorch._utils\n_rebuild_tensor_v2\n(" + storage + place + b"\x89NtR"


def save_pickle(path, opcodes, order="little", **options):
    """A torch.save archive whose storage 0 holds 1, 2, 3, 4."""
    with zipfile.ZipFile(path, "w", **options) as archive:
        archive.writestr("x/data.pkl", b"\x80\2" + opcodes + b".")
        archive.writestr("x/byteorder", order)
        archive.writestr(
            "x/data/0", counting(4).astype(">f4" if order == "big" else "<f4").tobytes()
        )
        archive.writestr("x/version", "3")
    return path


def entries(*pairs):
    return b"}(" + b"".join(key + value for key, value in pairs) + b"u"


def opcodes_of(value, protocol=2):
    return pickle.dumps(value, protocol)[2:-1]


def small_checkpoint(rows, objects):
    """The .metadata and a.distcp of a distributed checkpoint: "w" in chunks of [[1, 2, 3, 4]]."""

    def instance(name, **fields):
        state = entries(*((text(key), value) for key, value in fields.items()))
        return b"ctorch.distributed.checkpoint.metadata\n" + name + b"\n)\x81" + state + b"b"

    data = io.BytesIO()

    def place(opcodes):
        start = data.tell()
        data.write(save_pickle(io.BytesIO(), opcodes).getvalue())
        span = {"offset": opcodes_of(start), "length": opcodes_of(data.tell() - start)}
        return instance(b"_StorageInfo", relative_path=text("a.distcp"), **span)

    chunk = place(view(0, (1, 4), (4, 1)))
    places = [
        (instance(b"MetadataIndex", fqn=text("w"), offset=numbers(row, 0)), chunk)
        for row in range(rows)
    ]
    properties = instance(b"TensorProperties", dtype=b"ctorch\nfloat32\n")
    kinds = [(text("w"), instance(b"Tensor", properties=properties, size=numbers(rows, 4)))]
    for name, value in objects.items():
        kinds.append((text(name), instance(b"BytesStorageMetadata")))
        places.append((instance(b"MetadataIndex", fqn=text(name)), place(opcodes_of(value))))
    root = instance(b"Metadata", state_dict_metadata=entries(*kinds), storage_data=entries(*places))
    return b"\x80\2" + root + b".", data.getvalue()
