"""HDF5 files are read as h5py reads them, and judged as h5diff judges them."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from harness import Program
from simulation import EXACT

pytest_plugins = ["simulation"]
pytestmark = pytest.mark.usefixtures("in_own_folder")

VALUES = np.random.default_rng(0).standard_normal((6, 35, 50))


def write(path, **datasets):
    with h5py.File(path, "w") as file:
        for name, values in datasets.items():
            file[name] = values


def reads_as(compare, path, *flags, **expected):
    np.savez("expected.npz", **expected)
    outcome = compare(path, "expected.npz", *EXACT, *flags, status=0)
    assert set(outcome.tensors) == set(expected)
    return outcome


@pytest.mark.parametrize("chunks", [None, (2, 8, 9)])
def test_every_dtype_in_either_byte_order(compare, chunks):
    codes = ["f2", "f4", "f8", "c8", "c16", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "?"]
    expected = {}
    with h5py.File("a.h5", "w", userblock_size=1024) as file:
        for code in codes:
            values = (abs(VALUES) * (20 + 7j if "c" in code else 20) * (VALUES > -1)).astype(code)
            for order, group in {"<": "little", ">": "deep/big"}.items():
                file.create_dataset(f"{group}/{code}", None, order + code, values, chunks=chunks)
                expected[f"{group}/{code}"] = values
        file["scalar"], file["empty"] = expected["scalar"], expected["empty"] = (
            2.5,
            np.zeros((0, 3)),
        )
        file.create_dataset("unwritten", (4,), "f4", fillvalue=3)
    reads_as(compare, "a.h5", **expected, unwritten=np.full(4, 3, "f4"))
    assert "never written: unwritten" in compare("a.h5", "a.h5", status=0).stdout


def test_big_endian_integers_with_unused_bits_keep_their_sign(compare):
    values = np.array([-2048, -1, 2047], "i4")
    with h5py.File("a.h5", "w") as file:
        stored = h5py.h5t.STD_I16BE.copy()
        stored.set_precision(12)
        dataset = h5py.h5d.create(file.id, b"x", stored, h5py.h5s.create_simple((3,)))
        dataset.write(h5py.h5s.ALL, h5py.h5s.ALL, values)
    reads_as(compare, "a.h5", x=values)


def test_every_chunking(compare):
    values = np.random.default_rng(1).standard_normal((5, 130, 1030), "f4")
    chunkings = [(1, 130, 1030), (5, 1, 1), (5, 130, 1030), (1, 1, 17), (2, 100, 1024), (3, 70, 64)]
    expected = {}
    with h5py.File("a.h5", "w") as file:
        for chunks in chunkings:
            part = values[:, :20] if chunks == (5, 1, 1) else values
            for level, shuffle in [(None, False), (1, chunks[0] != 2)]:
                name = f"{'x'.join(map(str, chunks))}-{level}"
                file.create_dataset(
                    name, data=part, chunks=chunks, compression=level, shuffle=shuffle
                )
                expected[name] = part
        for code in ["f8", "i2", ">f4"]:
            part = expected[f"beyond{code}"] = (99 * values[0, :, :200]).astype(code)
            options = {"maxshape": (None, None), "compression": 1, "shuffle": True}
            file.create_dataset(f"beyond{code}", data=part, chunks=(64, 256), **options)
        holes = file.create_dataset("holes", (2, 9000), "f4", chunks=(1, 9000), compression=1)
        holes[1] = 1
        expected["holes"] = holes[...]
    reads_as(compare, "a.h5", **expected)


def test_chunks_are_read_again_and_in_another_order(compare):
    values = np.arange(3 * 700 * 1100, dtype="f4").reshape(3, 700, 1100) % 4099
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", data=values, chunks=(2, 690, 100), compression=1)
        file.create_dataset("y", data=values, chunks=(1, 300, 1100), compression=1)
    np.savez("b.npz", x=values.transpose(2, 1, 0), y=values.transpose(2, 1, 0))
    compare("b.npz", "a.h5", "--permute=*=2,1,0", *EXACT, status=0)
    np.savez("b.npz", x=2 * values, y=2 * values)
    tensors = compare("a.h5", "b.npz", status=1).tensors.values()
    assert [tensor["diagnosis"]["factor"] for tensor in tensors] == [2, 2]


def test_members_of_compound_types_are_tensors(compare):
    inner = [("mass", ">f4"), ("spin", "i2", (2,))]
    rows = np.zeros(40, [("id", "i8"), ("at", "f8", (3,)), ("label", "S4"), ("parts", inner, (2,))])
    rows["id"], rows["at"] = np.arange(40), VALUES[0, :3, :40].T
    rows["parts"]["mass"] = VALUES[1, :2, :40].T
    rows["parts"]["spin"] = np.arange(160).reshape(40, 2, 2)
    waves = np.rec.fromarrays(VALUES[:2, 0], names="real,imag")
    write("a.h5", p=rows, waves=waves, blob=np.void(b"abc"))
    expected = {f"p.{name}": rows[name] for name in ["id", "at"]}
    expected |= {f"p.parts.{name}": rows["parts"][name] for name in ["mass", "spin"]}
    blob = np.frombuffer(b"abc", "u1")
    outcome = reads_as(
        compare, "a.h5", **expected, waves=VALUES[0, 0] + 1j * VALUES[1, 0], blob=blob
    )
    assert "p.label (strings)" in outcome.warnings


@pytest.mark.parametrize(
    "flags", [("--delta=1e-3", "--atol=1e-3"), ("--relative=1e-3", "--rtol=1e-3")]
)
def test_verdicts_and_counts_are_those_of_h5diff(compare, flags):
    write("a.h5", x=VALUES)
    for size in [1e-5, 5e-4, 1e-2]:
        write("b.h5", x=VALUES * (1 + size * VALUES[::-1]))
        theirs = subprocess.run(
            ["h5diff", flags[0], "a.h5", "b.h5"], capture_output=True, text=True
        )
        metrics = compare("a.h5", "b.h5", flags[1], status=theirs.returncode).tensors["x"][
            "metrics"
        ]
        assert (theirs.returncode == 1) == (size > 1e-5)
        assert size == 1e-5 or f"\n{metrics['mismatched']} differences found" in theirs.stdout


def test_attributes_that_differ_are_listed(compare):
    for name, units, number in [("a.h5", "K", 2**60), ("b.h5", "degC", 2**60 + 1)]:
        with h5py.File(name, "w") as file:
            file["g/x"] = VALUES
            file["g/x"].attrs.update(units=units, same=[1.5, 2], long="a" * 300 + units)
            file["g"].attrs["seed"] = number
            file.attrs["pair"] = np.array((1, len(units)), "i2,f8")
            file.attrs["self"] = file["g"].ref
            file.create_dataset("e", data=[0], dtype=h5py.enum_dtype({units: 0}))
    warnings = compare("a.h5", "b.h5", status=0).warnings
    assert "g/x:units ('K' against 'degC')" in warnings and "e:(enum)" in warnings
    assert f"g:seed ({2**60} against {2**60 + 1})" in warnings
    assert "g/x:long" in warnings and ":pair" in warnings and "same" not in warnings
    assert "attributes that are not compared" in warnings and ":self" in warnings


def test_what_is_not_compared_is_in_every_report(compare):
    for name in ["a.h5", "b.h5"]:
        with h5py.File(name, "w") as file:
            file["x"], file["title"] = VALUES, name
            file["pointer"] = file["x"].ref
    compare("a.h5", "b.h5", "--html=r.html", "--markdown=r.md", status=0)
    for report in ["r.html", "r.md", "junit.xml", "results.json"]:
        assert "pointer (references), title (strings)" in Path(report).read_text(), report


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"dtype": h5py.vlen_dtype("f8")}, "variable lengths"),
        ({"dtype": "longdouble"}, "long double"),
        ({"dtype": "f4", "compression": 40000, "allow_unknown_filter": True}, "number 40000"),
        ({"dtype": "f4", "shape": (2**40,), "chunks": (1024,)}, "never written"),
        ({"dtype": "f4", "shape": (1,) * 17}, "16 dimensions"),
    ],
)
def test_numbers_that_cannot_be_read_leave_no_verdict(compare, options, cause):
    with h5py.File("a.h5", "w") as file:
        file["x"] = VALUES
        file.create_dataset("odd", **{"shape": (3,)} | options)
    shutil.copy("a.h5", "b.h5")
    said = compare("a.h5", "b.h5", status=2).output
    assert cause in said and "--exclude odd" in said
    assert "left out 1 tensor: odd" in compare("a.h5", "b.h5", "--exclude=odd", status=0).notes


def link_outside(file, kind):
    if kind == "link":
        file["x"] = h5py.ExternalLink("other.h5", "x")
    elif kind == "soft link":
        file["x"] = h5py.SoftLink("/way/x")
        file["way"] = h5py.ExternalLink("other.h5", "/")
    elif kind == "storage":
        file.create_dataset(
            "x", VALUES.shape, "f8", external=[("other.raw", 0, h5py.h5f.UNLIMITED)]
        )
    else:
        layout = h5py.VirtualLayout(VALUES.shape, "f8")
        layout[...] = h5py.VirtualSource("other.h5", "x", VALUES.shape)
        file.create_virtual_dataset("x", layout)


@pytest.mark.parametrize("kind", ["link", "soft link", "storage", "virtual"])
def test_other_files_are_opened_only_when_asked_for(compare, kind):
    os.mkdir("run")
    with h5py.File("run/a.h5", "w") as file:
        link_outside(file, kind)
    np.savez("expected.npz", x=VALUES)
    arguments = ["run/a.h5", "expected.npz", "--include=x"]
    others = ["run/other.h5", "run/other.raw"]
    for other in others:  # opening one of these would wait for ever
        os.mkfifo(other)
    assert "--follow-links" in compare(*arguments, status=2, timeout=60).output
    for other in others:
        os.remove(other)
    assert "cannot read 'x'" in compare(*arguments, "--follow-links", status=2).output
    write("run/other.h5", x=VALUES)
    VALUES.tofile("run/other.raw")
    assert "read from other files" in compare(*arguments, "--follow-links", *EXACT, status=0).notes
    shutil.copy("run/a.h5", "run/b.h5")
    copied = compare("run/a.h5", "run/b.h5", "--include=x", "--follow-links", status=0)
    assert "both sides read the same file" in copied.warnings


def test_links_within_the_file_are_followed_but_not_in_circles(compare):
    with h5py.File("a.h5", "w") as file:
        file["g/x"] = VALUES
        file["g/again"], file["latest"] = file["g"], h5py.SoftLink("/g/x")
    reads_as(compare, "a.h5", **{"g/x": VALUES, "latest": VALUES})
    with h5py.File("a.h5", "w") as file:
        file["/".join("g" * 70)] = 1
    assert "more than 64 deep" in compare("a.h5", "a.h5", status=2).output


@pytest.mark.parametrize(
    ("options", "cause"), [({"fletcher32": True}, "checksum"), ({"compression": 1}, "inflate")]
)
def test_damage_leaves_no_verdict(compare, options, cause):
    with h5py.File("a.h5", "w") as file:
        file.create_dataset("x", data=VALUES, chunks=(2, 35, 50), **options)
        middle = file["x"].id.get_chunk_info(1).byte_offset + 1000
    whole = Path("a.h5").read_bytes()
    Path("b.h5").write_bytes(whole[:-100])
    assert "truncated" in compare("a.h5", "b.h5", status=2).output
    Path("b.h5").write_bytes(whole[:middle] + b"damage" + whole[middle + 6 :])
    assert cause in compare("a.h5", "b.h5", status=2).output


def test_more_files_than_stay_open_are_joined(compare):
    for rank in range(35):
        with h5py.File(f"rank{rank}.h5", "w") as file:
            file.create_dataset("x", data=VALUES[:, rank : rank + 1], compression=1)
            file["x"].attrs["_FillValue"] = -1.0
    reads_as(compare, "rank*.h5", "--join=x=1", x=VALUES)
    with h5py.File("rank7.h5", "a") as file:
        file["x"].attrs["_FillValue"] = -2.0
    said = compare("rank*.h5", "expected.npz", "--join=x=1", status=1).output
    assert "different fill values" in said


def test_memory_is_bounded_when_every_chunk_spans_all_steps(build):
    with h5py.File("a.h5", "w") as file:
        field = file.create_dataset("x", (256, 512, 384), "f4", chunks=(256, 16, 16), compression=1)
        field[:, :16, :16] = 1
    shutil.copy("a.h5", "b.h5")
    script = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [build / "bin/numparity", "compare", "a.h5", "b.h5"]
    settings = {"NUMPARITY_THREADS": "2", "ASAN_OPTIONS": "quarantine_size_mb=0"}
    done = Program(Path(sys.executable), Path.cwd())("-c", script, *command, status=0, env=settings)
    assert int(done.stdout.split()[-1]) < 160 << 10  # KiB; each side has 192 MiB


def test_a_missing_plugin_names_its_packages(build, tmp_path):
    write("a.h5", x=VALUES)
    (tmp_path / "bin").mkdir()
    alone = Program(Path(shutil.copy(build / "bin/numparity", tmp_path / "bin")), tmp_path)
    assert "libhdf5-dev and libnetcdf-dev" in alone("inspect", "a.h5", status=2).output
    for light in ["bin/numparity", "lib/libnumparity.so"]:
        assert "hdf5" not in subprocess.check_output(["ldd", build / light], text=True)


def test_a_program_that_uses_hdf5_finds_it_as_it_left_it(program):
    write("a.h5", x=VALUES)
    Path("cut.h5").write_bytes(Path("a.h5").read_bytes()[:3000])
    Path("cut.nc").write_bytes(b"CDF\1" + b"\xff" * 100)
    assert program("e2e_own_hdf5")("a.h5", "cut.h5", "cut.nc", status=0).output == ""
