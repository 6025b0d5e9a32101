"""NetCDF files are read as netCDF4 reads them, with masks, packing and named dimensions."""

import shutil
from pathlib import Path

import netCDF4
import numpy as np
import pytest
from simulation import EXACT

pytest_plugins = ["simulation"]
pytestmark = pytest.mark.usefixtures("in_own_folder")

CLASSIC = ["NETCDF3_CLASSIC", "NETCDF3_64BIT_OFFSET", "NETCDF3_64BIT_DATA"]
FORMATS = [*CLASSIC, "NETCDF4_CLASSIC", "NETCDF4"]
FIELD = (280 + 9 * np.random.default_rng(0).standard_normal((12, 20, 30))).astype("f4")
LAND = np.broadcast_to(np.random.default_rng(1).random((20, 30)) < 0.3, FIELD.shape)
AXES = ("time", "lat", "lon")


def write(path, kind="NETCDF4", axes=AXES, dtype="f4", fill=None, attributes=(), **fields):
    with netCDF4.Dataset(path, "w", format=kind) as file:
        for axis, length in zip(axes, next(iter(fields.values())).shape, strict=True):
            file.createDimension(axis, None if axis == "time" else length)
        for name, values in fields.items():
            variable = file.createVariable(name, dtype, axes, fill_value=fill, zlib=True)
            variable.setncatts(dict(attributes))
            variable[:] = values


def over_land(values):
    return np.ma.masked_array(values, LAND)


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_holds_the_same(compare, kind):
    for name, own in [("a.nc", kind), ("b.nc", "NETCDF4")]:
        write(name, own, attributes={"units": "K"}, T=FIELD, U=-FIELD)
        with netCDF4.Dataset(name, "a") as file:
            file.createVariable("lon", "f8", ("lon",))[:] = np.arange(30)
            file.createVariable("lat", "i2", ("lon",))[:] = np.arange(30)
            file.createVariable("count", "i4")[:] = 7
            file.title = "run"
    assert compare("a.nc", "b.nc", *EXACT, status=0).warnings == ""
    numbers = np.arange(30)
    expected = {"lon": numbers.astype("f8"), "lat": numbers.astype("i2"), "count": np.int32(7)}
    np.savez("c.npz", T=FIELD, U=-FIELD, **expected)
    assert len(compare("a.nc", "c.npz", *EXACT, status=0).tensors) == 5


@pytest.mark.parametrize("fill", [-999.0, np.nan, 0.0, None])
def test_masks_compare_by_position(compare, fill):
    write("a.nc", attributes={"missing_value": np.float32(1e20)}, T=over_land(FIELD))
    write("b.nc", "NETCDF3_CLASSIC", fill=fill, T=over_land(FIELD))
    assert f"T ({LAND.sum():,} of 7,200)" in compare("a.nc", "b.nc", *EXACT, status=0).notes
    write("b.nc", fill=fill, T=over_land(FIELD * 1.01))
    outcome = compare("a.nc", "b.nc", "--rule=norm: {bound: 1e-3}", status=1)
    assert outcome.tensors["T"]["measured"] == pytest.approx(0.01, 1e-3)
    changed = np.ma.masked_array(FIELD, LAND.copy())
    changed[4, 0, 1] = FIELD[4, 0, 1] if LAND[4, 0, 1] else np.ma.masked
    write("b.nc", fill=fill, T=changed)
    diagnosis = compare("a.nc", "b.nc", "--atol=1e30", status=1).tensors["T"]["diagnosis"]
    assert diagnosis["kind"] == "mask" and "[time=4, lat=0, lon=1]" in diagnosis["text"]


def test_one_files_fill_value_is_data_in_another(compare):
    write("a.nc", fill=-999.0, T=over_land(FIELD))
    write("b.nc", fill=-1.0, T=np.where(LAND, -999, FIELD))
    assert compare("a.nc", "b.nc", status=1).tensors["T"]["criterion"] == "masks_differing"


def test_masks_hold_for_changes_and_for_the_audit(compare, numparity):
    write("start.nc", fill=1e20, T=over_land(FIELD))
    write("a.nc", fill=0.0, T=over_land(FIELD + (FIELD > 280)))
    write("b.nc", fill=-999.0, T=over_land(FIELD + (FIELD > 280)))
    outcome = compare("a.nc", "b.nc", "--initial=start.nc", status=0)
    assert outcome.tensors["T"]["metrics"]["masked"] == LAND.sum()
    write("b.nc", fill=-999.0, T=over_land(FIELD + 1.1 * (FIELD > 280)))
    compare("a.nc", "b.nc", "--initial=start.nc", "--rule=norm: {bound: 0.01}", status=1)
    numparity("audit", "start.nc", status=0)


@pytest.mark.parametrize("fill", [1e20, np.nan])
def test_a_stored_baseline_keeps_masks_and_names(program, fill):
    def suite(*flags, status):
        return program("e2e_runner")("--filter", "stored/command", *flags, status=status).stdout

    Path("write.sh").write_text('cp a.nc "$1"')
    write("a.nc", fill=fill, T=over_land(FIELD))
    suite("--update-golden", status=0)
    write("a.nc", fill=-999.0, T=over_land(FIELD))
    suite(status=0)
    write("a.nc", axes=["t0", "y", "x"], T=over_land(FIELD + (np.arange(12) > 6)[:, None, None]))
    assert "Step 7 along time" in suite(status=1)


@pytest.mark.parametrize("kind", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize("number", [np.float32, np.float64])
def test_packed_values_are_unpacked(compare, kind, number):
    packing = {"scale_factor": number(0.01), "add_offset": number(273.15)}
    write("a.nc", kind, dtype="i2", fill=-32768, attributes=packing, T=over_land(FIELD))
    with netCDF4.Dataset("a.nc") as file:
        np.save("theirs.npy", file["T"][:].filled(-1))
    outcome = compare("a.nc", "theirs.npy", "--mask=-1", *EXACT, status=0)
    assert outcome.tensors["T"]["metrics"]["masked"] == LAND.sum()
    assert outcome.tensors["T"]["detectable_scale"] > 0.01 / 330 and "packed" in outcome.notes
    shutil.copy("a.nc", "b.nc")
    with netCDF4.Dataset("b.nc", "a") as file:
        file["T"].add_offset = number(0)
    assert "T:add_offset (273.15 against 0)" in compare("a.nc", "b.nc", status=1).warnings


def test_a_variable_may_end_before_its_dimension(compare):
    for name, kind in [("a.nc", "NETCDF4"), ("b.nc", CLASSIC[0])]:
        write(name, kind, T=FIELD)
        with netCDF4.Dataset(name, "a") as file:
            file.createVariable("time", "f8", ("time",))
            file.createVariable("U", "f4", AXES, fill_value=-1)[:5] = FIELD[:5]
    notes = compare("a.nc", "b.nc", *EXACT, status=0).notes
    assert "time (12 of 12)" in notes and "U (4,200 of 7,200)" in notes


def test_unsigned_bytes_in_a_classic_file(compare):
    values = np.arange(250, dtype="u1")
    write("a.nc", CLASSIC[0], ["x"], "i1", attributes={"_Unsigned": "true"}, x=values.view("i1"))
    np.save("b.npy", values)
    compare("a.nc", "b.npy", status=0)


@pytest.mark.parametrize("rule", ["fixed: {atol: 0.01}", "norm: {bound: 1e-5}", "ulp: {max: 400}"])
@pytest.mark.parametrize("order", [(0, 1, 2), (1, 0, 2)])
def test_a_failure_names_its_place_and_its_first_step(compare, rule, order):
    early, late = FIELD * np.float32(1 + 2e-7), FIELD.copy()
    early[5:, 3, 4] += np.arange(1, 8) * 10
    late[9:] += 100
    axes = [AXES[d] for d in order]
    write("a.nc", axes=axes, T=FIELD.transpose(order), A=FIELD.transpose(order))
    write("b.nc", axes=axes, T=early.transpose(order), A=late.transpose(order))
    outcome = compare("a.nc", "b.nc", "--rule", rule, "--verbose", status=1)
    assert [outcome.tensors[name]["details"]["first_step"] for name in "TA"] == [5, 9]
    assert outcome.tensors["T"]["dimensions"] == axes
    assert "Step 5 along time is the first to diverge, in T." in outcome.stdout
    place = ", ".join(["time=11", "lat=3", "lon=4"][d] for d in order)
    assert f"[{place}]" in outcome.stdout


def test_parts_of_a_comparison_join_to_the_earliest_step(compare, numparity):
    steps = np.arange(12)[:, None, None]
    write("a.nc", A=FIELD, B=FIELD)
    write("b.nc", A=FIELD + (steps >= 8), B=FIELD + (steps >= 3))
    for part in "12":
        numparity("compare", "a.nc", "b.nc", f"--shard={part}/2", f"--json={part}.json")
    joined = numparity("report", "1.json", "2.json", status=1).stdout
    assert "Step 3 along time is the first to diverge, in B." in joined


def test_digests_keep_the_masks(compare, numparity):
    write("a.nc", fill=1e20, T=over_land(FIELD))
    numparity("digest", "a.nc", "--output=a.digests", status=0)
    for factor, status in [(1, 0), (1.1, 1)]:
        write("b.nc", fill=-999.0, T=over_land(FIELD * factor))
        compare("a.digests", "b.nc", "--rule=norm: {bound: 0.01}", status=status)


def test_the_first_of_many_steps_and_under_calibrated(compare):
    random = np.random.default_rng(2)
    series = random.standard_normal((3000, 4))
    for name in ["a", "noise", "b"]:
        noisy = series + 1e-6 * random.standard_normal(series.shape)
        noisy[2345:] += 0.1 * random.standard_normal((655, 4)) * (name == "b")
        write(f"{name}.nc", CLASSIC[0], ["time", "x"], T=noisy)
    outcome = compare("a.nc", "b.nc", "--atol=1e-4", status=1)
    assert outcome.tensors["T"]["details"]["first_step"] == 2345
    outcome = compare("a.nc", "b.nc", "--noise=noise.nc", status=1)
    assert outcome.tensors["T"]["details"].get("first_step") == 2345


def test_names_follow_their_dimensions(compare):
    wrong = FIELD.copy()
    wrong[7] += 1
    write("a.nc", axes=["t0", "lat", "lon"], T=FIELD)
    write("b.nc", axes=["lat", "lon", "time"], T=wrong.transpose(1, 2, 0))
    outcome = compare("a.nc", "b.nc", "--permute=T=2,0,1", status=1)
    assert outcome.tensors["T"]["details"]["first_step"] == 7
    assert "T:(dimensions) (t0 lat lon against lat lon time)" in outcome.warnings


@pytest.mark.parametrize("kind", CLASSIC)
def test_a_truncated_classic_file_is_refused(compare, kind):
    write("a.nc", kind, attributes={"units": "K"}, T=FIELD, U=FIELD)
    Path("b.nc").write_bytes(Path("a.nc").read_bytes()[:-1])
    assert "truncated" in compare("a.nc", "b.nc", status=2).output


@pytest.mark.parametrize("kind", CLASSIC)
def test_a_damaged_count_in_a_classic_header_is_not_believed(compare, kind):
    write("a.nc", kind, T=FIELD)
    data = bytearray(Path("a.nc").read_bytes())
    data[20 if data[3] == 5 else 12] = 0x10  # 2^28 more dimensions
    Path("b.nc").write_bytes(data)
    assert "its header is truncated, damaged" in compare("a.nc", "b.nc", status=2).output


def test_a_name_like_a_url_is_a_file(compare):
    Path("file:").mkdir()
    write("a.nc", CLASSIC[0], T=FIELD)
    shutil.copy("a.nc", "file:/b.nc#mode=bytes")
    compare("a.nc", "file://b.nc#mode=bytes", status=0)
    assert "cannot open it" in compare("a.nc", f"file://{Path.cwd()}/a.nc", status=2).output


def test_a_folder_keeps_its_files_apart(compare):
    for side in "ab":
        Path(side).mkdir()
        write(f"{side}/jan.nc", CLASSIC[0], T=FIELD)
        write(f"{side}/feb.nc", T=FIELD + (side == "b"))
        Path(f"{side}/energy.txt").write_text("1.5 2.5\n")
        Path(f"{side}/log").write_text("all is well\n")
    outcome = compare("a", "b", status=1)
    assert set(outcome.tensors) == {"jan.nc/T", "feb.nc/T", "energy.txt"}
    assert outcome.failed == {"feb.nc/T"} and "no table of numbers: log" in outcome.warnings
    Path("b/restart.bin").write_bytes(bytes(100))
    assert "--exclude restart.bin" in compare("a", "b", status=2).output


def test_beside_a_checkpoint_the_new_formats_are_passed_over(compare):
    for side, loss in [("a", 1), ("b", 2)]:
        Path(side, "logs").mkdir(parents=True)
        np.savez(f"{side}/model.npz", w=FIELD)
        write(f"{side}/extra.nc", T=FIELD * loss)
        for name in ["loss.csv", "logs/loss.csv"]:
            Path(side, name).write_text(f"step,loss\n1,{loss}\n")
    outcome = compare("a", "b", status=0)
    assert set(outcome.tensors) == {"w"} and "by itself: extra.nc" in outcome.warnings
    assert "tables are not: logs, loss.csv" in outcome.notes
    Path("b/more.npz").write_text("1 2\n")
    assert "more.npz" in compare("a", "b", status=2).output


def test_digests_in_a_folder_do_not_hide_its_files_silently(numparity, compare):
    for side, loss in [("a", 1), ("b", 2)]:
        Path(side).mkdir()
        Path(side, "loss.csv").write_text(f"step,loss\n1,{loss}\n")
        numparity("digest", "a/loss.csv", f"--output={side}/old.digests", status=0)
    assert "by itself: loss.csv" in compare("a", "b", status=0).warnings


def test_fewer_time_steps_are_no_shard_and_no_padding(compare):
    write("a.nc", T=FIELD)
    for steps in (6, 11):
        write("b.nc", T=FIELD[:steps])
        shown = compare("a.nc", "b.nc", status=1).stdout
        assert "one run ended early" in shown and "--trim" not in shown


def test_a_fill_value_that_one_file_alone_declares_is_named(compare):
    write("a.nc", fill=-999, T=over_land(FIELD))
    np.savez("b.npz", T=np.where(LAND, np.float32(-999), FIELD))
    outcome = compare("a.nc", "b.npz", status=1)
    assert "is -999 where the baseline has -999" in outcome.stdout
    assert "--mask -999" in outcome.stdout
    compare("a.nc", "b.npz", "--mask", "-999", status=0)


def test_digests_leave_out_a_variable_s_own_fill_values(numparity):
    for name, fill, factor in [("a.nc", 1e20, 1), ("b.nc", -999, 1), ("c.nc", 1e20, 2)]:
        write(name, fill=fill, T=over_land(factor * FIELD))
        with netCDF4.Dataset(name, "a") as file:
            small = file.createVariable("h", "f4", AXES[1:], fill_value=fill)
            small[:] = over_land(FIELD)[0]
    numparity("digest", "a.nc", "--output=a.digests", status=0)
    numparity("compare", "a.digests", "b.nc", "--rule", "bitwise: {}", status=0)
    doubled = numparity("compare", "a.digests", "c.nc", "--rule", "norm: {bound: 0.01}", status=1)
    assert "Only T differs. The candidate is 2.000 × the baseline" in doubled.stdout
