"""Tables of numbers as text."""

from pathlib import Path

import numpy as np
import pytest

pytest_plugins = ["simulation"]
pytestmark = pytest.mark.usefixtures("in_own_folder")

EQUAL = ["--atol=0", "--rtol=0"]
VALUES = np.array([[1, -0.25, 1500], [2, 0.125, 1e-100]])


def write(path, text):
    Path(path).write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


@pytest.mark.parametrize(
    "text",
    [
        "1 -0.25 1500\n2 .125 1e-100",
        "  1.0D+00\t -2.5d-1   1.5Q3 \r\n\r\n  +2. 0.125E+00 1.0-100\r\n",
        "\ufeff1,-0.25,1500,\r,,,\r2, 0.125, 1e-100,\r",
        '"1";"-0,25";"1500"\n2;0,125;1,0E-100\n',
        "1\t-0,25\t1500\n2\t0,125\t1e-100\n",
        "Results of run 7, second try\n\n# a b c\n1 -0.25 1500\n% more\n2 0.125 1e-100\nDone.\n",
        "Title,,\n1,-0.25,1500\n2,0.125,1e-100\n",
        b"# Temp\xe9rature\n1 -0.25 1500\n2 0.125 1e-100\n",
    ],
)
def test_a_table_without_names_is_one_array(compare, text):
    np.save("b.npy", VALUES)
    assert len(compare(write("a.txt", text), "b.npy", *EQUAL, status=0).tensors) == 1


@pytest.mark.parametrize("separator", [" ", ",", ";", "\t", " , "])
def test_a_header_names_the_columns(compare, separator):
    rows = ["A title", "", 'n|"x, y"|E', "1|-0.25|1500", 'n|"x, y"|E', "2|0.125|1e-100"]
    np.savez("b.npz", **dict(zip(["E", "x, y", "n"], VALUES.T[::-1], strict=True)))
    write("a.csv", "\n".join(rows).replace("|", separator))
    assert len(compare("a.csv", "b.npz", *EQUAL, status=0).tensors) == 3


@pytest.mark.parametrize("top", ["t,x\ns,m\n", "t,x\n,m\n", "t x\n[s] [m]\n", "My title\nt x\n"])
def test_units_and_titles_are_no_header(compare, top):
    write("a.txt", top + ("1,2\n" if "," in top else "1 2\n"))
    assert set(compare("a.txt", "a.txt", status=0).tensors) == {"t", "x"}


def test_text_needs_no_cast(compare):
    np.save("b.npy", np.array([[0.1, 2]], "f4"))
    compare(write("a.txt", "0.1 2\n"), "b.npy", status=0)


def test_a_long_table_crosses_every_buffer(compare):
    values = np.random.default_rng(0).standard_normal((70_000, 4))
    np.savetxt("a.txt", values, "%.17g", header="a b c d", comments="", newline="\r\n")
    np.savez("b.npz", **dict(zip("abcd", values.T, strict=True)))
    assert "digits" not in compare("a.txt", "b.npz", *EQUAL, status=0).notes


@pytest.mark.parametrize(
    ("form", "least"), [("%.3f", 1e-3 / 50), ("%.3e", 1e-2 / 50), ("%g", 1e-4 / 50)]
)
def test_printed_digits_bound_what_a_pass_proves(compare, form, least):
    values = np.append(np.random.default_rng(0).uniform(1, 50, 99), 50)
    np.savetxt("a.txt", values, form)
    np.savetxt("b.txt", values, form)
    outcome = compare("a.txt", "b.txt", "--rtol=1e-12", status=0)
    assert outcome.tensors["array"]["detectable_scale"] == pytest.approx(least, 1e-3)
    assert "too few digits" in outcome.notes


def test_a_tipped_last_digit_fails_as_rounding(compare):
    values = np.round(np.random.default_rng(0).uniform(1, 9, (50, 1)), 4)
    np.savetxt("a.txt", values, "%.4e")
    for change, kind in [(1e-4, "rounding"), (5e-4, "unexplained")]:
        np.savetxt("b.txt", values + change * (np.arange(50) == 7)[:, None], "%.4e")
        assert compare("a.txt", "b.txt", status=1).tensors["array"]["diagnosis"]["kind"] == kind


def test_integers_labels_and_empty_cells(compare):
    table = "step,count,kind,x\n0,123456789,a,1.5\n1,5,b,\n2,6,c,2.5\n"
    write("a.csv", table)
    assert (
        "x (1 of 3)"
        in compare("a.csv", write("b.csv", table.replace("b,", "b,NA")), status=0).notes
    )
    for old, new, column, row in [
        ("789", "790", "count", 0),
        (",c,", ",d,", "kind", 2),
        ("b,", "b,0", "x", 1),
    ]:
        outcome = compare("a.csv", write("b.csv", table.replace(old, new)), status=1)
        assert outcome.failed == {column}
        assert outcome.tensors[column]["details"]["first_step"] == row
    assert "2^53" in compare(write("c.txt", f"{2**60}\n"), "c.txt", status=0).warnings


def test_empty_cells_are_called_neither_zeros_nor_numbers(compare):
    files = write("a.csv", "x,y\n1,2.5\n2,3.5\n"), write("b.csv", "x,y\n1,\n2,\n")
    for order, words in [
        (files, "is an empty cell where the baseline has 2.5"),
        (files[::-1], "is 2.5 where the baseline has an empty cell"),
    ]:
        diagnosis = compare(*order, status=1).tensors["y"]["diagnosis"]
        assert diagnosis["kind"] == "mask" and words in diagnosis["text"]


def test_a_column_of_text_gets_no_tolerance_and_no_pattern(numparity, compare):
    table = "name,x\n" + "".join(f"row{i},1.5\n" for i in range(2000))
    write("a.csv", table), write("b.csv", table.replace("row7,", "row8,"))
    numparity("digest", "a.csv", "--output=a.digests", status=0)
    loose = "--rule", "{norm: {bound: 0.5}, integers: true}"
    for baseline in ["a.csv", "a.digests"]:
        outcome = compare(baseline, "b.csv", *loose, status=1)
        assert "that text differs" in outcome.stdout and "Likely" not in outcome.stdout


def test_text_that_differs_is_listed(compare):
    for name, day, seconds in [("a.txt", 14, 1.5), ("b.txt", 15, 2.5)]:
        write(name, f"# took {seconds} s\n1 2 3\n4 5 6\nRun on day {day}\n")
    warnings = compare("a.txt", "b.txt", status=0).warnings
    assert "('Run on day 14' against 'Run on day 15')" in warnings and "took 2.5" in warnings


@pytest.mark.parametrize(
    "text",
    [
        "Energy = {}\n1.0 2.0\n3.0 4.0\n",
        "1 2 3\n4 5 6\nThe energy was {}.\n",
        "x,y,z\n1,2,3\nfinal(E={})\n",
    ],
)
def test_a_result_in_a_line_that_is_no_row_is_compared(compare, text):
    files = write("a.txt", text.format(1.5)), write("b.txt", text.format(9.5))
    assert compare(*files, status=1).failed == {":numbers1"}
    compare(*files, "--exclude=:numbers*", status=0)
    compare("a.txt", write("c.txt", text.format(1.500000001)), status=0)


@pytest.mark.parametrize(
    "last, status",
    [("", 1), ("E is *****", 1), ("E is 0", 1), ("E is 2.5eV", 1), ("Take note\nE is 1.5eV", 0)],
)
def test_a_result_in_such_a_line_must_be_on_both_sides(compare, last, status):
    rows = "1 2 3 4\n5 6 7 8\n"
    compare(write("a.txt", rows + "E is 1.5eV\n"), write("b.txt", rows + last), status=status)


@pytest.mark.parametrize(
    ("top", "row", "names"),
    [
        ("", "Step {} Norm={:.9e}", ["column1", "column2", "Norm"]),
        ("Log\n", "Iter={} Norm={:.9e}", ["Iter", "Norm"]),
        ("", "Iter={:2} Norm={:16.9e}", ["Iter", "Norm"]),
        ("", "Iter = {}, Norm = {:.9e},", None),
        ("", "i={},Norm={:.9e}", ["i", "Norm"]),
        ("i,x\n", "{},Norm={:.9e}", ["i", "x", "x.label"]),
        ("", "part{}={:.9e}", ["column1", "column1.label"]),
    ],
)
def test_a_number_with_a_label_is_a_number(compare, top, row, names):
    def log(name, factor):
        rows = [row.format(i, 2.5e-2 * (-1) ** i * factor) for i in range(8, 12)]
        return write(name, top + "\n".join(rows))

    outcome = compare(log("a.txt", 1), log("b.txt", 1 + 1e-8), "--rtol=1e-7", status=0)
    assert names in (None, list(outcome.tensors))
    assert len(compare("a.txt", log("b.txt", 1 + 1e-6), "--rtol=1e-7", status=1).failed) == 1


@pytest.mark.parametrize("top", ["", "i x\n"])
@pytest.mark.parametrize("old", ["Norm=", "Norm=2"])
def test_labels_must_be_equal(compare, top, old):
    table = top + "1 Norm=1.5\n2 Norm=2.5\n"
    compare(write("a.txt", table), write("b.txt", table.replace(old, "d" + old)), status=1)


def test_labels_in_a_header_or_a_title_make_no_row(compare):
    write("a.txt", "nx=4 ny=4 dt=0.5\nT=300 T=400\n1.5 2.5\n")
    assert set(compare("a.txt", "a.txt", status=0).tensors) == {"T=300", "T=400", ":numbers1"}


def test_a_column_is_not_tiny_beside_the_hashes_of_text(compare):
    files = write("a.txt", "Energy 1.5\nMass 2.0\n"), write("b.txt", "Energy 9.5\nMass 2.0\n")
    assert "tiny" not in compare(*files, status=1).stdout


@pytest.mark.parametrize("header", ["TIME,ENERGY", "time,Energy"])
def test_names_in_another_letter_case_are_named_as_the_cause(compare, header):
    rows = "\n0,1.5\n1,2.5\n"
    files = write("a.csv", "time,energy" + rows), write("b.csv", header + rows)
    said = " ".join(compare(*files, status=1).stdout.split())
    assert f"baseline's energy and the candidate's {header[5:]} differ in letter case" in said
    assert "--exclude" not in said
    compare(*files, *(f"--rename={name}={name.lower()}" for name in header.split(",")), status=0)


def test_nan_fails(compare):
    outcome = compare(write("a.txt", "1.0 NaN\n-Infinity 2\n"), "a.txt", status=1)
    assert outcome.tensors["array"]["metrics"]["baseline_non_finite"] == {"nan": 1, "infinite": 1}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1 2 3\n4 5 6\n7 8", "line 3 has 2 cells, but the table has 3 columns"),
        ("2 3\n1 2 3\n4 5 6\n", "line 1 has 2 cells"),
        ("1.0 *****\n2.0 3.0\n", "line 1, column 2: cannot read '*****' as a number; Fortran"),
        ("1 2.0-3.0\n4 5.0-6.0\n", "'2.0-3.0'"),
        ("1 1e999\n2 3\n", "range of a double"),
        ("x,y\n1,2\n3,oops\n", "line 3, column 2: cannot read 'oops'"),
        ("x,y\n1,2\n#N/A,3\n4,5\n", "line 3, column 1: cannot read '#N/A'"),
        ("year,2020,2021\n1,2,3\n", "no numbers as names"),
        ("a;b\n1,234;5\n2,500;6\n", "decimals or thousands"),
        ("1,5;2\n2.5;3\n", "line 1 has a number with a comma, and line 2 one with a point"),
        ('a,b\n"1,234.5",2\n', "thousands' marks"),
        ("1,5\n1,05\n", "two columns or mark decimals"),
        ("1 2\nSecond table here\n3 4\n", "line 2 stands between rows"),
        ("".join(f"{'so ' * n}E=1.5\n" for n in range(6)) + "1 2\n", "as in a log"),
        ("1 2\n3 4\n".encode("utf-16"), "UTF-16"),
        ("1 2\n" * 200 + "\0" * 9, "zero bytes"),
        ("1," * 2**18 + "1", "262,144 cells"),
        ("1" * (17 << 20), "longer than 16 MiB"),
        ("Nothing but words here.\nNot even in version 2 of it.\nNone.\n", "a table of numbers"),
        ("time,energy,steps\n", "it is text, but not a table of numbers"),
        ("a|b\n1.5|2.5\n", "spaces, tabs, commas or semicolons"),
        ('x,kind\n1,a\n2,"b\nand more"\n', "line 3 ends within quotes"),
        ("E=1.5\nE=*****\n", "line 2, column 1: cannot read '*****' as a number; Fortran"),
    ],
    ids=range(23),
)
def test_a_doubtful_table_is_refused_with_its_cause(compare, text, cause):
    assert cause in compare(write("a.txt", text), "a.txt", status=2).output
