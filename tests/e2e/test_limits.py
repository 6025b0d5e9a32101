"""Past each limit in docs/formats.md the refusal names it, and needs little memory."""

import json
import struct
import zipfile

import numpy as np
import pytest
from arrays import MODEL, counting, entries, save, save_pickle, text, view
from harness import Program


@pytest.fixture
def confined(numparity, build):
    """numparity with 250 MB of address space, of which its libraries take 100."""
    if "PARITY_SANITIZE:STRING=\n" not in (build / "CMakeCache.txt").read_text():
        return numparity
    shell = Program("/bin/sh", numparity.folder)
    script = 'ulimit -v 250000 && exec "$0" "$@"'
    return lambda *words, **options: shell("-c", script, numparity.path, *words, **options)


def safetensors(header, size=None):
    data = header.encode()
    return struct.pack("<Q", size or len(data)) + data


def entry(shape, more=""):
    return safetensors(
        f'{{"w": {{"dtype": "U8", "shape": {shape}, "data_offsets": [0, 0]{more}}}}}'
    )


def npy(shape, size=None):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}}}".encode()
    return b"\x93NUMPY\2\0" + struct.pack("<I", size or len(header)) + header


FILES = {
    "header": (safetensors("{}", 100_000_001), "allows 100 MB"),
    "stated header": (safetensors("{}", 99_999_999), "truncated"),
    "dimensions": (entry([0] * 17), "16 dimensions"),
    "elements": (entry([2**28, 2**28 + 1]), "2^56 elements"),
    "JSON value": (entry([0], f', "x": {[0] * 400_000}'), "limit of 1 MiB"),
    "JSON nesting": (entry("[" * 3000), "depth"),
    "npy header": (npy((1,), 2**20 + 1), "limit of 1 MiB"),
    "npy dimensions": (npy((1,) * 17), "16 dimensions"),
    "npy data": (npy((2**50,)), "truncated"),
}


@pytest.mark.parametrize("what", FILES)
def test_files(confined, tmp_path, what):
    (tmp_path / "a").write_bytes(FILES[what][0])
    assert FILES[what][1] in confined("inspect", "a", status=2).stderr


PICKLES = {
    "bounds": (view(1, (4,), (1,)), "outside its storage"),
    "depth": (view(0, (4,), (1,)) + b"\x85" * 200, "nest more than 200"),
    "doubling": (view(0, (0,), (1,)) + b"2\x86" * 40, "repeat without end"),
    "doubled names": (entries((text("n" * 3000), view(0, (), ()) + b"2\x86" * 40)), "repeat"),
    "memo": (b"Nr\xff\xff\xff\x7f", "memo key"),
    "dimensions": (view(0, (1,) * 17, (1,) * 17), "16 dimensions"),
    "name": (entries((text("n" * 4096), view(0, (), ()))), "limit of 4095 bytes"),
    "expanded": (view(0, (2**20, 2**20), (0, 0)), "limit of 2^32"),
    "string": (b"\x8d" + b"\x7f" * 8, "truncated"),
    "protocol": (b"F1.0\n", "protocols 2 to 5"),
}


@pytest.mark.parametrize("what", PICKLES)
def test_pickles(confined, tmp_path, what):
    save_pickle(tmp_path / "a", PICKLES[what][0])
    assert PICKLES[what][1] in confined("compare", "a", "a", status=2).stderr


def test_what_is_just_within_the_limits(confined, tmp_path):
    save(tmp_path / "a", {"w": counting(*[1] * 16)})
    save_pickle(tmp_path / "b", view(0, (1,) * 16, (1,) * 16) + b"\x85" * 199)
    np.savez_compressed(tmp_path / "c.npz", np.zeros(2**22))
    for name in ("a", "b", "c.npz"):
        confined("compare", name, name, status=0)


def test_a_pickle_of_too_many_objects(confined, numparity, tmp_path):
    if confined is numparity:
        pytest.skip("a sanitizer makes this slow, and needs unlimited address space")
    save_pickle(tmp_path / "a", b"N" + b"2R" * 23_000_000, compression=zipfile.ZIP_DEFLATED)
    assert "out of memory" in confined("inspect", "a", status=2).stderr
    assert "limit of 1 GiB" in numparity("inspect", "a", status=2).stderr


def test_decompressed_size(confined, tmp_path):
    with zipfile.ZipFile(tmp_path / "a", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("w.npy", npy((2**38,)))
        archive.infolist()[0].file_size += 2**40
    assert "limit of 2048 times" in confined("inspect", "a", status=2).stderr


def test_the_least_room_is_no_hang(confined, numparity, tmp_path):
    """OpenBLAS's threads would wait for memory, and the exit for them. All CPUs stay usable."""
    if confined is numparity:
        pytest.skip("a sanitizer needs unlimited address space")
    command = "grep Cpus_allowed: /proc/self/status; false"
    script = f'ulimit -v 200000 && exec "$0" run --baseline "{command}" --candidate true'
    shell = Program("/bin/sh", tmp_path)
    output = shell("-c", script, numparity.path, status=2, timeout=60).stdout
    with open("/proc/self/status") as status:
        assert next(line for line in status if "Cpus_allowed:" in line).split()[1] in output


def test_a_suite_with_little_room_is_no_hang(confined, numparity, build, tmp_path):
    if confined is numparity:
        pytest.skip("a sanitizer needs unlimited address space")
    script = 'ulimit -v 200000 && exec "$0" --update-golden --json results.json'
    Program("/bin/sh", tmp_path)("-c", script, build / "bin/e2e_stored", timeout=120)
    assert "OpenBLAS " in (tmp_path / "results.json").read_text()


def test_an_index(confined, tmp_path):
    with (tmp_path / "a.index.json").open("wb") as file:
        file.truncate(100_000_001)
    assert "limit" in confined("inspect", "a.index.json", status=2).stderr


def test_ranks(confined, tmp_path):
    manifest = {"version": 1, "complete": True, "ranks": 65_537, "layout": "", "seed": "0"}
    (tmp_path / "numparity-run.json").write_text(json.dumps(manifest))
    assert "limit of 65,536 ranks" in confined("inspect", ".", status=2).stderr


def aliases(levels):
    return "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(levels))


POLICIES = {
    "size": ("#" * (2**26 + 1), "limit"),
    "nesting": ("[" * 100_000, "more than 16 deep"),
    "anchors": ("".join(f"- &a{n} x\n" for n in range(1001)), "more than 1000 anchors"),
    "aliases": ("a0: &a0 x\n" + aliases(30), "1000000"),
    "entries": ("version: 1\nrules:\n" + "- bitwise: {}\n" * 10_001, "more than 10000 entries"),
}


@pytest.mark.parametrize("what", POLICIES)
def test_policies(confined, tmp_path, what):
    (tmp_path / "p").write_text(POLICIES[what][0])
    assert POLICIES[what][1] in confined("compare", MODEL, MODEL, "--policy", "p", status=2).stderr


@pytest.mark.parametrize(
    ("value", "message"),
    [('"' + "x" * 2**24 + "x" * 600 + '"', "limit of 16"), ("[" * 3000 + "]" * 3000, "depth")],
    ids=["size", "nesting"],
)
def test_results(confined, tmp_path, value, message):
    (tmp_path / "r").write_text(f'{{"version": 1, "host": {value}}}')
    assert message in confined("report", "r", status=2).stderr
