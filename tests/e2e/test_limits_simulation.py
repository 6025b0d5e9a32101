"""Simulation files and rule options: just within a limit they compare, and past it the refusal
gives the limit and a remedy. test_hdf5.py and test_tables.py have the limits on damaged files."""

from pathlib import Path

import h5py
import netCDF4
import numpy as np
import pytest
from simulation import EXACT

pytest_plugins = ["simulation"]
pytestmark = pytest.mark.usefixtures("in_own_folder")


def groups(count):
    with h5py.File("a", "w") as file:
        file["g/" * count + "x"] = 1.5


def types(count):
    dtype = np.dtype("f4")
    for _ in range(count):
        dtype = np.dtype([("m", dtype)])
    with h5py.File("a", "w") as file:
        file["x"] = np.ones(2, dtype)


def doubled_links(count):
    with h5py.File("a", "w") as file:
        file["x"], group = 1.5, file
        for _ in range(count):
            group["twin"] = inner = group.create_group("g")
            group = inner


def netcdf_dimensions(count):
    with netCDF4.Dataset("a", "w", format="NETCDF3_CLASSIC") as file:
        names = [file.createDimension(f"d{n}", 1).name for n in range(count)]
        file.createVariable("x", "f4", names)[:] = 1.5


def table_columns(count):
    Path("a").write_text("1.5," * (count - 1) + "2")


def description(entry, size):
    Path("a").write_bytes(b"\1" * size)
    Path("policy").write_text(f"files: [{{match: a, {entry}}}]")
    return ["--policy=policy"]


def described_steps(count):
    return description("steps: {x: u8}", count)


def described_dimensions(count):
    return description(f"steps: {{x: u8 {'x'.join('1' * (count - 1))}}}", 1)


def array(shape, *flags):
    with open("a", "wb") as file:
        np.save(file, np.ones(shape, "f2"))
    return list(flags)


def masks(count):
    return array(2, *(f"--mask={n + 2}" for n in range(count)))


def vectors(count):
    return array((count, 1), "--rule={ulp: {max: 0}, up_to_sign: rows}")


def scores(count):
    return array(count, "--rule=logits: {}")


def fact(length):
    return array(2, "--fact=build=" + "x" * length)


def fact_name(length):
    return array(2, f"--fact={'n' * length}=x")


def asked_facts(count):
    facts = ", ".join(f"f{n}: x" for n in range(count))
    Path("policy").write_text(
        f"overrides: [{{when: {{facts: {{{facts}}}}}, bitwise: {{}}, reason: r}}]"
    )
    return array(2, "--policy=policy")


@pytest.mark.parametrize(
    ("write", "within", "past", "words"),
    [
        (groups, 64, 65, "more than 64 deep; flatten"),
        (types, 31, 33, "more than 32 deep; flatten"),
        (doubled_links, 4, 40, "100,000 of its paths"),
        (netcdf_dimensions, 16, 17, "16 dimensions and 2^56 elements; divide"),
        (table_columns, 2**18, 2**18 + 1, "262,144 cells; divide"),
        (described_steps, 1000, 2**22 + 1, "4,194,304 arrays, over all steps; divide"),
        (described_dimensions, 16, 17, "up to 15 sizes"),
        (masks, 8, 9, "at most 8 mask values; give"),
        (vectors, 2**20, 2**20 + 1, "at most 1,048,576 rows"),
        (scores, 2**21, 2**21 + 1, "2 to 2,097,152 scores"),
        (fact, 200, 201, "up to 200 bytes"),
        (fact_name, 64, 65, "use 1 to 64 letters"),
        (asked_facts, 16, 17, "at most 16 facts"),
    ],
)
def test_a_limit(numparity, write, within, past, words):
    numparity("compare", "a", "a", *(write(within) or EXACT), status=0)
    assert words in numparity("compare", "a", "a", *(write(past) or EXACT), status=2).output


def test_text_past_its_limit_is_said_to_go_uncompared(compare):
    for name in "ab":
        Path(name).write_text("# c\n" * 1000 + f"# {name}\n1.5 2\n")
    assert "only its first 1,000 lines of text" in compare("a", "b", status=0).warnings


def test_an_attribute_past_its_limit_is_said_to_go_uncompared(compare):
    for name, value in (("a", 1), ("b", 2)):
        with h5py.File(name, "w", libver="latest") as file:
            file["x"], file.attrs["large"] = 1.5, np.full(2**24 + 1, value, "u1")
    outcome = compare("a", "b", status=0)
    assert "large" in outcome.warnings + outcome.notes


def test_fill_values_past_their_limit_are_data(compare):
    for name, last in (("a", 9), ("b", 1)):
        with netCDF4.Dataset(name, "w") as file:
            file.createDimension("n", 2)
            variable = file.createVariable("x", "f4", "n", fill_value=1)
            variable[:], variable.missing_value = [0.5, last], np.arange(2, 10, dtype="f4")
    assert compare("a", "b", status=1).failed == {"x"}
