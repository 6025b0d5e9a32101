"""Writes each fuzz target's first inputs. Usage: seeds.py NUMPARITY FOLDER"""

import io
import itertools
import json
import pickle
import random
import re
import struct
import subprocess
import sys
import zipfile
from pathlib import Path

import netCDF4
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
FORMATS = ROOT / "tests/data/formats"
sys.path.insert(0, str(ROOT / "tests/e2e"))

import stored_results as stored  # noqa: E402
from arrays import small_checkpoint  # noqa: E402

DESCRIPTIONS = [
    b"files: [{match: a, records: [{n: i32}], steps: [{t: u8, u: f32 2x2}]}]",
    b"files: [{match: '?', arrays: {n: i16}, steps: {u: u8 3x2}, order: F, endian: big}]",
]


def marked(data):
    """A file whose header's length the target fills in; see bundle.c."""
    if data.startswith(b"\x93NUMPY"):
        end = data.index(b"\n", 10) + 1
        return data[:8] + b"@2" + data[10:end].rstrip() + b"\n@)" + data[end:]
    if data[8:9] == b"{":
        end = 8 + int.from_bytes(data[:8], "little")
        return b"@8" + data[8:end] + b"@)" + data[end:]
    return data


def piece(name, data=b"", kind="@"):
    return f"\n@{kind}{name}\n".encode() + data


def bundle(*paths):
    return b"".join(piece(path.name, marked(path.read_bytes())) for path in paths)


def unzipped(path, kind="+"):
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if "/." not in name]
        return piece(path.name) + b"".join(piece(n, marked(archive.read(n)), kind) for n in names)


def folder(name):
    top = FORMATS / name
    paths = sorted(path for path in top.rglob("*") if path.is_file())
    return b"".join(piece(path.relative_to(top), marked(path.read_bytes())) for path in paths)


def unzipped_folder(name):
    return b"".join(map(unzipped, sorted((FORMATS / name).iterdir())))


def safetensors(name, metadata, **tensors):
    header, data = {"__metadata__": {key: json.dumps(each) for key, each in metadata.items()}}, b""
    for key, (dtype, shape, values) in tensors.items():
        span = [len(data), len(data) + len(values)]
        header[key] = {"dtype": dtype, "shape": shape, "data_offsets": span}
        data += values
    return piece(name, b"@8" + json.dumps(header, separators=",:").encode() + b"@)" + data)


def recorded_rank(rank, run):
    def part(name, offset, count, **more):
        box = {"shape": [2, 2], "offset": offset, "count": count}
        return {"name": name, "key": name, "dtype": "f32", "clock": 1, **box, **more}

    parts = [
        part("split", [0, rank], [2, 1], next_replica=rank),
        part("same", [0, 0], [2, 2], next_replica=1 - rank, sum={"terms": 2, "magnitude": "1.5"}),
        part("rows", [0, 0], [1, 2], next_replica=rank, samples="index", pool=0),
    ]
    return safetensors(
        f"rank-{rank}.safetensors",
        {"numparity": run | {"rank": rank, "hardware": {"gpu": f"A{rank}"}, "parts": parts}},
        split=("F32", [2, 1], bytes(8)),
        same=("F32", [2, 2], bytes(16)),
        rows=("F32", [1, 2], bytes(8)),
        index=("U64", [1], struct.pack("<Q", 1 - rank)),
    )


def safetensors_seeds():
    run = {"version": 1, "layout": "dp=2", "seed": "7"}
    manifest = json.dumps(run | {"complete": True, "ranks": 2}).encode()
    yield piece("numparity-run.json", manifest) + recorded_rank(0, run) + recorded_rank(1, run)
    origin = run | {"ordered": True, "hardware": {"cpu": "Zen 3"}}
    saved = {"numparity.origin": origin, "numparity.order": {"b": 0, "a": 1}}
    yield safetensors("saved", saved, a=("C128", [], bytes(16)), b=("F4", [2, 2], bytes(2)))
    yield from map(bundle, sorted(FORMATS.glob("*.safetensors")))
    yield safetensors("bits", {}, a=("F6_E2M3", [4], bytes(3)), b=("F4", [3], bytes(2)))
    yield bundle(FORMATS / "trainers/small_floats.safetensors")
    yield from map(folder, ["sharded", "dcp_safetensors"])
    shards = bundle(*sorted(FORMATS.glob("sharded/*.safetensors")))
    yield from (shards, b"*" + shards)


def pickled_arrays():
    grid = np.arange(-3, 3).reshape(2, 3)
    return {"a": grid.astype(">f4"), "b": [grid.T, np.array([grid[0], None], object)]}


def npy_seeds():
    np.save(objects := io.BytesIO(), pickled_arrays())
    yield piece("a.npy", marked(objects.getvalue()))
    arrays = [path for path in sorted(FORMATS.glob("npy_edge/*")) if "e4m3" not in path.name]
    yield from map(bundle, arrays)
    yield bundle(*arrays[:3])
    header = b"{'descr': '>c8', 'fortran_order': True, 'shape': (2, 1, 3L), }\n"
    yield piece("a.npy", b"\x93NUMPY\3\0@4" + header + b"@)" + bytes(48))
    header = b"{'descr': [('a', '<i2'), ('b', '|S2')], 'fortran_order': False, 'shape': (1,)}\n"
    yield piece("a.npy", b"\x93NUMPY\2\0@4" + header + b"@)" + bytes(4))
    yield b"r" + piece("fortran", struct.pack(">I24xI", 24, 24))
    np.save(large := io.BytesIO(), np.zeros(4200, np.float32))
    yield piece("a.npz") + piece("a.npy", marked(large.getvalue()), "*")
    archive = FORMATS / "compressed.npz"
    yield from (bundle(archive), unzipped(archive), unzipped(archive, "*"))


def pickle_seeds():
    for path in sorted(FORMATS.glob("*.pt")):
        yield unzipped(path) if zipfile.is_zipfile(path) else bundle(path)
    for protocol in (2, 5):
        yield piece("a.pt") + piece("a/data.pkl", pickle.dumps(pickled_arrays(), protocol), "+")
    yield bundle(FORMATS / "torch_objects.pt")
    yield unzipped(FORMATS / "torch_module.pt", "*")
    yield unzipped(FORMATS / "trainers/small_floats.pt")
    values = {"loss": np.float32(2), "lr": [0, 0.5] * 9, "z": 1j, "args": Path("a"), "id": b"\1"}
    for protocol in (2, 5):
        yield piece("a.pt") + piece("a/data.pkl", pickle.dumps(values, protocol), "+")


def metadata_seeds():
    yield from map(folder, ["dcp_1rank", "dcp_2rank", "dcp_8rank"])
    metadata, data = small_checkpoint(2, {"note": [1, np.ones(1)]})
    yield piece(".metadata", metadata) + piece("a.distcp", data)
    yield (
        piece("__0.metadata", metadata) + piece("__1.metadata", metadata) + piece("a.distcp", data)
    )


def trainers_seeds():
    for name in ("megatron_tp2_dp1", "megatron_flat_tp2", "chunks", "torchao", "small_floats"):
        yield folder(f"trainers/{name}")
    yield from map(unzipped_folder, ["dtensor", "trainers/zero1_dp2", "trainers/zero3_dp2"])
    yield unzipped(FORMATS / "trainers/dtensor/rank1.pt")
    yield folder("trainers/gpt_dp_tp1_dp1")


def recorded_steps(top, steps, factor=1, complete=True):
    run = {"version": 1, "layout": "dp=2", "seed": "7"}
    manifest = run | {"version": 2, "complete": complete, "ranks": 2}
    files = piece(f"{top}numparity-run.json", json.dumps(manifest).encode())
    for step, rank in itertools.product([*steps, None], (0, 1)):
        common = {"dtype": "f32", "clock": 1, "next_replica": rank}
        row = {"shape": [2, 3], "offset": [rank, 0], "count": [1, 3], "one_based": True}
        mean = {"shape": [], "offset": [], "count": [], "averaged": True}
        parts = [{"name": n, "key": n, **common, **box} for n, box in [("w", row), ("loss", mean)]]
        values = np.float32([1, -2, 3]) * factor ** (step or 0)
        files += safetensors(
            top + (f"step/{step}/" if step else "") + f"rank-{rank}.safetensors",
            {"numparity": run | {"rank": rank, "parts": parts}},
            w=("F32", [1, 3], values.tobytes()),
            loss=("F32", [], values[rank].tobytes()),
        )
    return files


def annotated(name, values):
    marks = {"dimensions": ["time", None], "time": 0, "fills": [-9, "nan"], "step": 0.1}
    kinds = {
        "u": {"annotations": marks | {"digits": 3, "whole": False}},
        "lr": {"number": True},
        "by": {"setting": "'me'"},
    }
    return safetensors(
        name,
        {"numparity.origin": {"version": 1, "ordered": True}, "numparity.kinds": kinds},
        u=("F32", [2, 3], np.float32(values).tobytes()),
        lr=("F64", [], bytes(8)),
        by=("U8", [4], b"'me'"),
    )


def folders_seeds():
    yield recorded_steps("", [1, 2])
    yield recorded_steps("", [9], complete=False)
    yield folder("trainers/consolidated")
    table = piece("log.csv", b"a,b\n1,2\n") + piece("sub/deep/x.part", b"\0")
    scheduler = piece("lr.pt") + piece("a/data.pkl", pickle.dumps({"epoch": 3}, 2), "+")
    yield (
        annotated("rank0.safetensors", range(6)) + annotated("rank_2", range(6)) + table + scheduler
    )
    yield piece("one.csv", b"a,b\n1,2\n") + piece("more/two.txt", b"1 2\n3 4\n")


def pairs_seeds():
    """See pairs.c."""

    def policy(text):
        return piece("policy.yaml", b"version: 1\n" + text)

    steps = recorded_steps("a/", [1, 2, 3]) + recorded_steps("b/", [1, 2, 3], 1.01)
    yield steps + recorded_steps("noise/", [1, 2, 3], 1.0001)
    yield recorded_steps("a/", [1, 2]) + recorded_steps("b/", [1], complete=False)
    tables = piece("a", b"time,e,n,k\n0,1.50,3,x\n1,-9,4,y\n2,,5,z\n")
    tables += piece("b", b"time;e;n;k\n0;1,51;3;x\n1;-9;5;y\n2;;5;w\n")
    yield tables + policy(b"rules: [{norm: {bound: 0.01, floor: 1e-3}, mask: -9, integers: true}]")
    grids = piece("a", b"1 2 3.5\n4 5 -inf\n") + piece("b", b"-1 -2 -3.5\n4 5.1 -inf\n")
    yield grids + policy(b"rules: [{fixed: {atol: 0.1}, up_to_sign: rows, mask: [-inf]}]")
    yield grids + policy(b"rules: [{logits: {}}]")
    saved = annotated("a", [1, 2, -9, 4, 5, 6]) + annotated("b", [1, 2, -9, 4, 5, 7])
    yield saved + annotated("initial", [1, 1, -9, 1, 1, 1])


def netcdf_seeds(scratch):
    for kind in ("NETCDF3_CLASSIC", "NETCDF3_64BIT_DATA"):
        with netCDF4.Dataset(scratch, "w", format=kind) as file:
            file.title = "t"
            file.createDimension("time", None)
            file.createDimension("x", 3)
            packed = file.createVariable("u", "i2", ("time", "x"), fill_value=-9, zlib=True)
            packed.setncatts(
                {"scale_factor": np.float32(0.5), "add_offset": 1, "_Unsigned": "true"}
            )
            packed[:] = np.ones((2, 3))
            file.createVariable("x", "f8", ("x",)).missing_value = [1e30, np.nan]
            file.createVariable("name", "S1", ("x",))
        yield piece("a", scratch.read_bytes())


def hdf5_seeds():
    """Steps of 48 bytes; see hdf5/hdf5.c. The first makes a plain dataset, the rest anything."""
    plain = bytes([0, 0, 6, 8, 0, 8]).ljust(48, b"\0")
    for seed in range(5, 20):
        yield plain + random.Random(seed).randbytes(48 * 12)


def views_seeds():
    """See views.c."""
    for head, dims in [
        ((2, 32, 1, 3, 0, 1), [2, 12, 3, -4, 4, 0]),
        ((5, 128, 1, 2, 0, 0), [70, 0, 9, 0]),
        ((17, 4, 2, 2, 0, 1), [3, -2, 2, 1]),
        ((17, 4, 1, 1, 0, 1), [5, -3]),
        ((4, 16, 1, 2, 0, 1), [90, 1, 100, 90]),
    ]:
        yield bytes(head) + np.int16(dims).tobytes().ljust(4 * 17, b"\0")


def table_seeds():
    yield piece("a.csv", b'time,"x, y",kind,\r\n0,1.5e-3,a,\r\n# c\r\n1,NA,b,\r\nDone\r\n')
    yield piece("a.txt", b"\xef\xbb\xbfTitle\n 1.0D+00 -0.1-100\n\n 2. nan\n")
    yield piece("a.txt", b"Log\ni=1 E= 1.5e-3 a=1\ni=2 E=-2.5e-3 b=2\n")
    yield piece("a.csv", b"a;b\n1,25;3\n;;\n2,5;4\n") + piece("b.tsv", b"1\t\t2\n3\t4\t5\n")


def described_seeds():
    def record(data, sign=1):
        return struct.pack("<i", sign * len(data)) + data + struct.pack("<i", len(data))

    step = record(b"sub", -1) + record(b"record follows")
    yield piece("a", record(b"1234") + 2 * step) + piece("policy.yaml", DESCRIPTIONS[0])
    yield piece("a", b"ab" + 3 * b"cdefgh") + piece("policy.yaml", DESCRIPTIONS[1])


def digests_seeds():
    """See digests.c."""

    def file(rank, ranks, value, **box):
        about = {"buckets": 128, "rank": rank, "ranks": ranks, "ordered": True, "unnamed": False}
        lines = [
            about | {"mask": "nan", "seed": "7", "hardware": {"gpu": "A"}, "warnings": ["w"]},
            {"name": "w", "dtype": "f32", "shape": [2, 999], **box},
            {"name": "lr", "dtype": "f64", "shape": [], "whole": True, "kind": "number"},
            {"name": "b", "dtype": "bf16", "shape": [2], "whole": True},
        ]
        counts = 0, 128, 999 if box else 1998, 0, 0, 0, value, 0, 0
        digest = struct.pack("<9Q3d4Q", *counts, 30, -2, 2, 1, 0, 1, 1) + bytes(1024)
        index = "".join(json.dumps(line) + "\n" for line in lines).encode()
        return index + b"\0" + digest + struct.pack("<129d", *[value] * 128, 0.5) + bytes(4)

    def shard(rank):
        return file(rank, 2, rank, offset=[rank, 0], count=[1, 999])

    yield file(0, 0, 1) + b"\f" * 4 + file(0, 0, 2)
    yield shard(0) + b"\f" * 4 + shard(1)


def policy_seeds():
    for page in sorted(ROOT.glob("docs/*.md")):
        yield from re.findall(rb"```yaml\n(version: 1\n.*?)```", page.read_bytes(), re.DOTALL)
    yield (ROOT / "tests/data/gradients/policy.yaml").read_bytes()
    yield b"[{ulp: {max: 2}, cast: true}, {match: [a, '*d'], bitwise: {}, replicas: each}]"
    yield b"reduction: {terms: 32, accumulator: torch.bfloat16, magnitude: 1E-1}"
    yield b'{"calibrated": {"compute": "bf16", "false_alarms": "1%", "margin": 2}}'
    yield b"- &a {fixed: {atol: .5, outliers: 5%}, equal_nan: true, test: 'decoder/*'}\n- *a"
    yield b"{when: {cuda: '>=12.1, <13', sm: [86, 9.0], tf32: on}, ulp: {max: 1}, reason: x}"
    yield b"{norm: {bound: 1%, floor: 1e-9}, mask: [.nan, -2, min], integers: true}"
    yield b"[{fixed: {}, up_to_sign: columns}, {match: '*grad', logits: {}, mask: -inf}]"
    yield b"{when: {facts: {build: fast}}, ulp: {max: 1}, reason: x}"
    yield b"version: 1\nalign: {permute: {'embed*': [1, 0]}}\n" + DESCRIPTIONS[0]


def layout_seeds():
    yield b"dp=2; tp=2; dp=4,tp=8"
    yield b" pp = 2 , cp=3,ep=2, order=tree; env.NAME='0,1', note=\"a;b\""


def results_seeds(numparity, scratch):
    def compare(*flags):
        files = [FORMATS / f"torch_{name}.safetensors" for name in ("module", "objects")]
        command = [numparity, "compare", *files, "--json", scratch, *flags]
        subprocess.run(command, capture_output=True, check=False)
        return json.dumps(json.loads(scratch.read_text()), separators=",:").encode()

    def results(*tests, **more):
        return stored.store(scratch, *tests, **more).read_bytes()

    yield compare("--shard", "1/2") + b"\f" + compare("--shard", "2/2")
    failing = stored.case("dp=2", [stored.tensor("a", 1, picture=stored.PICTURE)], peak_memory=[9])
    passing = stored.case("dp=2", [stored.tensor("a", rule=stored.OVERRIDE, loosened=True)])
    yield results(failing) + b"\f" + results(passing | {"hardware": {"gpu": "H100"}})
    yield results(passing, warnings=["w"], part={"index": 1, "count": 2, "total": 2})
    yield results(stored.comparison([stored.tensor("a", weak=True), stored.tensor("b", 1)]))
    rounding = stored.tensor("layers.1.w", 0.1, "rounding", details={"shifted_norm": 0.1})
    yield results(stored.case("tp=2", [rounding, stored.tensor("b", 1e-4, headroom=800)]))
    yield results(
        stored.case("tp=2", [stored.tensor("a", headroom=8, detectable_scale=0.1)], params="n=1"),
        stored.case("tp=4", status="skip", message="no GPU"),
        stored.case("tp=8", [rounding], status="pass", expected_failure="planted", notes=["n"]),
    )
    yield results(stored.hostile_case())
    seeds = [stored.case("tp=2", [rounding], seed=seed, runs=2) for seed in (1, 2)]
    steps = [stored.tensor(f"step/{n}/w", n / 9, dimensions=["t"], one_based=True) for n in (1, 2)]
    yield results(seeds[0], stored.comparison(steps), other_runs=seeds[1:])


def write_seeds(numparity, destination):
    """Returns the files by target."""
    destination.mkdir(parents=True, exist_ok=True)
    written = {}
    for target, seeds in {
        "safetensors": safetensors_seeds(),
        "npy": npy_seeds(),
        "pickle": pickle_seeds(),
        "metadata": metadata_seeds(),
        "trainers": trainers_seeds(),
        "folders": folders_seeds(),
        "pairs": pairs_seeds(),
        "netcdf": netcdf_seeds(destination / "scratch"),
        "hdf5": hdf5_seeds(),
        "views": views_seeds(),
        "table": table_seeds(),
        "described": described_seeds(),
        "digests": digests_seeds(),
        "policy": policy_seeds(),
        "layout": layout_seeds(),
        "results": results_seeds(numparity, destination / "results.json"),
    }.items():
        (destination / target).mkdir(exist_ok=True)
        for number, seed in enumerate(seeds):
            path = destination / target / f"seed-{number}"
            path.write_bytes(seed)
            written.setdefault(target, []).append(path)
    return written


if __name__ == "__main__":
    write_seeds(sys.argv[1], Path(sys.argv[2]))
