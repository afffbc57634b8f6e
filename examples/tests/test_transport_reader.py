"""Wind files as centres publish them are read alike, and unusable ones are refused with a cause."""

import zipfile

import numpy as np
import pytest
import xarray as xr
from common.wind_reader import Request, read_winds
from wind_files import LATITUDE, LONGITUDE, winds, write

ROTATED = "rotated_latitude_longitude"
PACKED = {"dtype": "int16", "scale_factor": 0.002, "add_offset": 10.0, "_FillValue": -32767}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "winds.nc"


def read(*paths, **options):
    return read_winds(Request(list(paths), **options))


def assert_same(ours, expected, tolerance=1e-12):
    assert ours.periodic == expected.periodic
    for name in "longitude", "latitude", "u", "v":
        np.testing.assert_allclose(getattr(ours, name), getattr(expected, name), rtol=0, atol=tolerance)


@pytest.fixture
def plain(tmp_path):
    return read(write(winds(), tmp_path / "plain.nc")).winds


def named(u, v, **attributes):
    dataset = winds().rename(u=u, v=v)
    dataset[u].attrs = dataset[v].attrs = attributes
    return dataset


def in_units(units, factor):
    dataset = winds()
    for name in "uv":
        dataset[name] = (dataset[name] / factor).assign_attrs(units=units)
    return dataset


def layered(**coordinates):
    """The plain winds at the first index of each new dimension, and twice as much at the second."""
    dataset = winds()
    for name, values in coordinates.items():
        dataset = xr.concat([dataset, 2 * dataset], name).assign_coords({name: values})
    return dataset


def with_value(value, dtype="float64", **attributes):
    dataset = winds().astype(dtype)
    dataset.u[3, 4] = value
    dataset.u.attrs |= attributes
    dataset.u.encoding["_FillValue"] = None
    return dataset


def mapped(text, dataset=None, **kinds):
    """Both winds have the grid_mapping `text`. `kinds` are the mappings' variables."""
    dataset = (dataset or winds()).assign({name: ((), 0, {"grid_mapping_name": kind}) for name, kind in kinds.items()})
    for name in "uv" if text else "":
        dataset[name].attrs["grid_mapping"] = text
    return dataset


def in_plain_degrees(**attributes):
    dataset = winds()
    dataset.lon.attrs = dataset.lat.attrs = {"units": "degrees", **attributes}
    return dataset


EQUIVALENT = {
    "a geographic mapping": lambda: mapped("crs", crs="latitude_longitude"),
    "the same in the long form": lambda: mapped("crs: lon lat", in_plain_degrees(), crs="latitude_longitude"),
    "a projection of other axes": lambda: mapped("map: x y crs: lon lat", map="mercator", crs="latitude_longitude"),
    "a lost mapping of true axes": lambda: mapped("crs"),
    "another variable's mapping": lambda: mapped("", pole=ROTATED),
    "longitudes past their range": lambda: winds().assign_coords(lon=("lon", LONGITUDE, {"valid_range": [-180, 180]})),
    "descending latitude": lambda: winds(latitude=LATITUDE[::-1]),
    "descending longitude": lambda: winds(LONGITUDE[::-1]),
    "from -180": lambda: winds(LONGITUDE - 180),
    "from 20 to 370": lambda: winds(LONGITUDE + 20),
    "rolled": lambda: winds(np.roll(LONGITUDE, 7)),
    "repeated 360": lambda: winds(np.append(LONGITUDE, 360)),
    "repeated 180": lambda: winds(np.append(LONGITUDE - 180, 180)),
    "latitude fastest": lambda: winds().transpose("lon", "lat"),
    "level between": lambda: layered(level=[200, 850]).transpose("lon", "level", "lat"),
    "axes known by units": lambda: winds().rename(lon="a", lat="b"),
    "axes beside their dimensions": lambda: winds().rename_dims(lon="x", lat="y").reset_coords(),
    "winds known by standard name": lambda: winds().rename(u="b", v="a"),
    "cmip": lambda: named("ua", "va"),
    "era5 at 10 m": lambda: named("u10", "v10", standard_name="unknown", units="m s**-1"),
    "gfs": lambda: named("UGRD_200mb", "VGRD_200mb", units="m/s"),
    "360-day calendar": lambda: layered(
        time=("time", [0, 59], {"units": "days since 0001-1-1", "calendar": "360_day"})
    ),
    "undecodable time": lambda: layered(time=("time", [1, 7], {"units": "months since the flood"})),
    "knots": lambda: in_units("knots", 1852 / 3600),
    "km/h": lambda: in_units("km h^-1", 1 / 3.6),
    "cm/s": lambda: in_units("cm/s", 0.01),
    "no space": lambda: in_units("ms-1", 1),
    "spelt out": lambda: in_units("Meters per second", 1),
}


@pytest.mark.parametrize("make", EQUIVALENT.values(), ids=EQUIVALENT)
def test_equivalent_files_give_the_same_winds(plain, path, make):
    assert_same(read(write(make(), path)).winds, plain)


def test_the_arranged_winds_are_those_of_the_file(plain):
    expected = winds(np.arange(-180.0, 181, 10))
    assert plain.periodic
    for ours, name in (plain.longitude, "lon"), (plain.latitude, "lat"), (plain.u, "u"), (plain.v, "v"):
        np.testing.assert_array_equal(ours, expected[name])


def test_two_files_in_either_order_and_arrangement(plain, tmp_path):
    u = write(winds()[["u"]], tmp_path / "1.nc")
    v = write(winds(LONGITUDE - 180, LATITUDE[::-1])[["v"]], tmp_path / "2.nc")
    assert_same(read(u, v).winds, plain)
    assert_same(read(v, u).winds, plain)


def test_packed_values_are_unpacked(plain, path):
    reading = read(write(winds(), path, encoding={"u": PACKED, "v": PACKED}))
    assert_same(reading.winds, plain, tolerance=0.0011)
    assert reading.u_max == pytest.approx(plain.u.max(), abs=0.0011)


def test_a_packed_file_may_state_its_valid_range_unpacked(plain, path):
    dataset = winds()
    dataset.u.attrs["valid_range"] = np.float32([-125, 160])
    assert_same(read(write(dataset, path, encoding={"u": PACKED})).winds, plain, tolerance=0.0011)


def unsigned(bits, **attributes):
    """The winds packed into the whole range of unsigned integers, and stored as signed ones."""
    dataset, scale = winds(), 60 / 2**bits
    for name in "uv":
        packed = np.round((dataset[name].values + 20) / scale).astype(f"uint{bits}").view(f"int{bits}")
        dataset[name] = dataset[name].copy(data=packed).assign_attrs(attributes, scale_factor=scale, add_offset=-20.0)
    return dataset


UNSIGNED = {
    "no range": (8, {"_Unsigned": "true", "_FillValue": np.int8(-1)}),
    "bytes": (8, {"_Unsigned": "true", "valid_range": np.int8([0, -2])}),
    "shorts": (16, {"_Unsigned": "true", "valid_range": np.int16([0, -6]), "_FillValue": np.int16(-1)}),
    "valid_max": (16, {"_Unsigned": "True", "valid_min": np.int16(0), "valid_max": np.int16(-2)}),
    "a wider range": (16, {"_Unsigned": "true", "valid_range": np.int32([0, 65534])}),
    "an unpacked range": (16, {"_Unsigned": "true", "valid_range": np.float32([-20, 39])}),
    "missing_value": (16, {"_Unsigned": "true", "missing_value": np.int16(-1)}),
    "by the range alone": (8, {"valid_range": np.int16([0, 254])}),
}


@pytest.mark.parametrize("format", ["NETCDF3_CLASSIC", "NETCDF4"])
@pytest.mark.parametrize(("bits", "attributes"), UNSIGNED.values(), ids=UNSIGNED)
def test_unsigned_values_have_unsigned_limits(refusal, plain, path, format, bits, attributes):
    dataset = unsigned(bits, **attributes)
    assert_same(read(write(dataset, path, format)).winds, plain, tolerance=31 / 2**bits)
    dataset.u[3, 4] = -1
    assert "missing values at 1 of" in refusal("--winds", write(dataset, path.with_name("gap.nc"), format))


def test_recent_era5(plain, path):
    times = np.array(["2024-01-01", "2024-01-02"], "datetime64[ns]")
    dataset = layered(pressure_level=[200.0, 850], valid_time=times).rename(lon="longitude", lat="latitude")
    write(dataset.assign_coords(number=0, expver=("valid_time", ["0001", "0005"])), path, "NETCDF4")
    assert_same(read(path).winds, plain)
    assert read(path, indices={"valid_time": 1, "pressure_level": 1}).u_max == 4 * plain.u.max()


def test_string_typed_attributes(plain, path):
    netcdf = pytest.importorskip("netCDF4")
    with netcdf.Dataset(write(named("a", "b"), path, "NETCDF4"), "a") as file:
        for name, direction in ("a", "eastward"), ("b", "northward"):
            file[name].setncattr_string("standard_name", f"{direction}_wind")
            file[name].setncattr_string("units", "m s-1")
    assert_same(read(path).winds, plain)


@pytest.mark.parametrize(
    ("published", "west"),
    [([160, 170, -180, -170], 160), ([-180, -170, 160, 170], 160), ([340, 350, 0, 10], -20), ([0, 10, 340, 350], -20)],
)
def test_a_region_may_straddle_the_date_line_or_greenwich(path, published, west):
    region = read(write(winds(np.float64(published), LATITUDE[9:14]), path)).winds
    assert not region.periodic
    np.testing.assert_array_equal(region.longitude, west + np.arange(0, 40, 10))
    np.testing.assert_array_equal(region.u, winds(region.longitude, LATITUDE[9:14]).u)


def test_a_grid_with_a_column_missing_is_regional(path):
    assert not read(write(winds(LONGITUDE[:-1]), path)).winds.periodic


def test_float32_longitudes_close_the_circle(path):
    grid = read(write(winds(np.linspace(-179.9, 180.1, 301, dtype="float32")), path)).winds
    assert grid.periodic
    np.testing.assert_allclose(np.diff(grid.longitude), 1.2, atol=1e-4)


@pytest.mark.parametrize(
    ("latitude", "ends"),
    [(LATITUDE[1:] - 5, (-90, 90)), (LATITUDE[1:-1], (-90, 90)), (LATITUDE[3:-3], (-60, 60)), (LATITUDE[9:], (0, 90))],
)
def test_only_a_grid_that_nears_a_pole_is_closed_there(path, latitude, ends):
    assert tuple(read(write(winds(latitude=latitude), path)).winds.latitude[[0, -1]]) == ends


def test_thinning_keeps_the_poles_and_the_seam(plain, path):
    reading = read(write(winds(), path), stride=5)
    assert list(reading.winds.latitude) == [-90, -40, 10, 60, 90]
    assert list(reading.winds.longitude[[0, 1, -1]]) == [-180, -130, 180]
    assert reading.u_max == plain.u.max()


def test_the_real_files(data):
    u, v, both = (data / "winds" / name for name in ("uwnd_mean.nc", "vwnd_mean.nc", "uv300.nc"))
    assert read(v, u).u_max == pytest.approx(76.8887, abs=1e-4)
    assert_same(read(u, v).winds, read(v, u).winds)
    with xr.open_dataset(both, decode_times=False) as dataset:
        assert [read(both, indices={"time": n}).u_max for n in (0, 1)] == list(dataset.U.max(["lat", "lon"]))
    assert read(both).winds.u.shape == (66, 129)


MISSING = {
    "nan": lambda: with_value(np.nan),
    "infinite": lambda: with_value(np.inf),
    "missing_value": lambda: with_value(-99, missing_value=-99.0),
    "valid_range": lambda: with_value(300, valid_range=[-200.0, 200.0]),
    "valid_min": lambda: with_value(-300, valid_min=-200.0),
    "stored valid_max": lambda: with_value(300, "int16", valid_max=np.int16(200), scale_factor=0.5),
    "unwritten": lambda: with_value(9.96921e36, "float32"),
}


@pytest.mark.parametrize("make", MISSING.values(), ids=MISSING)
def test_missing_values_are_refused_or_made_calm(refusal, path, make):
    message = refusal("--winds", write(make(), path))
    assert "missing values at 1 of" in message and "--missing calm" in message
    assert read(path, missing_is_calm=True).winds.u[3, 18 + 4] == 0


def test_a_packed_fill_value_is_missing(refusal, path):
    assert "missing values at 1 of" in refusal("--winds", write(with_value(np.nan), path, encoding={"u": PACKED}))


def test_an_unwritten_packed_row_is_missing(refusal, path):
    dataset = with_value(0, "int16", scale_factor=0.001)
    dataset.u[5] = -32767
    assert "missing values at 36 of" in refusal("--winds", write(dataset, path))


def test_an_empty_expver_points_to_the_other(refusal, plain, path):
    dataset = layered(expver=[1, 5])
    write(dataset.where(dataset.expver == 5), path)
    assert "--index DIM=N (DIM: expver)" in refusal("--winds", path, "--missing", "calm")
    assert read(path, indices={"expver": 1}).u_max == 2 * plain.u.max()


def curvilinear():
    dataset = winds().rename(lon="x", lat="y").drop_vars(["x", "y"])
    return dataset.assign_coords(lon=dataset.u.variable.copy().drop_encoding(), lat=dataset.v.variable)


UNUSABLE = {
    "unknown names": (lambda: named("a", "b"), "cannot identify the eastward wind", "a, b", "--u NAME"),
    "one component": (lambda: winds()[["u"]], "cannot identify the northward wind", "second file"),
    "two heights": (lambda: named("u10", "v10").merge(named("u100", "v100")), "ambiguous: u10, u100", "--u NAME"),
    "rotated pole": (lambda: mapped("pole", pole=ROTATED), "rotated-pole"),
    "the same in the long form": (lambda: mapped("crs: lon lat", crs=ROTATED), "rotated-pole"),
    "the same spaced oddly": (lambda: mapped(" crs :lat  lon ", crs=ROTATED), "rotated-pole"),
    "the second of two": (lambda: mapped("a: x y b: lon lat", a="latitude_longitude", b=ROTATED), "rotated-pole"),
    "a pole that no wind names": (lambda: mapped("", in_plain_degrees(), pole=ROTATED), "rotated-pole"),
    "a lost mapping": (lambda: mapped("pole", in_plain_degrees()), "does not describe pole", "degrees_east"),
    "rotated by its long name": (lambda: in_plain_degrees(long_name="angle in rotated grid"), "rotated-pole"),
    "projected": (lambda: mapped("crs: lon lat", crs="polar_stereographic"), "projected grid (polar_stereographic)"),
    "rotated axes": (lambda: winds().rename(lon="rlon", lat="rlat"), "rotated-pole"),
    "curvilinear": (curvilinear, "curvilinear"),
    "unstructured": (lambda: winds().stack(cell=["lat", "lon"]).reset_index("cell"), "unstructured"),
    "no axes": (lambda: winds().drop_vars(["lon", "lat"]).rename(lon="x", lat="y"), "no longitude axis"),
    "axes without values": (lambda: winds().drop_vars(["lon", "lat"]), "no longitude axis"),
    "radians": (lambda: winds().assign_coords(lon=("lon", LONGITUDE / 57, {"units": "radians"})), "radians"),
    "one latitude": (lambda: winds(latitude=[10.0]), "only one latitude"),
    "one longitude": (lambda: winds([0.0, 360.0]), "only one longitude"),
    "repeated latitude": (lambda: winds(latitude=[10.0, 20, 20]), "same latitude twice"),
    "beyond a pole": (lambda: winds(latitude=LATITUDE + 90), "beyond a pole"),
    "missing latitude": (lambda: winds(latitude=[10, np.nan, 30]), "latitudes of u", "missing"),
    "not a speed": (lambda: in_units("Pa s-1", 1), "'Pa s-1'", "m/s"),
    "garbled units": (lambda: in_units("(m/", 1), "'(m/'", "m/s"),
}


@pytest.mark.parametrize("case", UNUSABLE.values(), ids=UNUSABLE)
def test_unusable_winds_are_refused(refusal, path, case):
    make, *words = case
    message = refusal("--winds", write(make(), path))
    assert all(word in message for word in words), message


def test_options_name_the_winds(refusal, plain, path):
    assert_same(read(write(named("a", "b"), path), u_name="a", v_name="b").winds, plain)
    assert "no variable 'c'" in refusal("--winds", path, "--u", "c")
    assert "both components" in refusal("--winds", path, "--u", "a", "--v", "a")


def test_a_bad_index_is_refused(refusal, path):
    write(layered(time=[0, 1]), path)
    assert "0 to 1" in refusal("--winds", path, "--index", "time=2")
    assert "other dimensions (time)" in refusal("--winds", path, "--index", "lat=0")


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (lambda: winds(LONGITUDE + 5)[["v"]], "different grids"),
        (lambda: winds(latitude=LATITUDE[::2])[["v"]], "different grids"),
        (lambda: layered(level=[850, 200])[["v"]], "their level is 200 and 850"),
        (winds, "both files hold u"),
    ],
)
def test_files_that_do_not_belong_together_are_refused(refusal, path, tmp_path, second, cause):
    write(layered(level=[200, 850])[["u"]], path)
    assert cause in refusal("--winds", path, write(second(), tmp_path / "second.nc"))


def test_levels_are_compared_as_pressures(refusal, plain, tmp_path):
    u = write(layered(level=("level", [200, 850], {"units": "millibars"}))[["u"]], tmp_path / "u.nc")

    def northward(*pascals):
        return write(layered(plev=("plev", list(pascals), {"units": "Pa"}))[["v"]], tmp_path / f"{pascals[0]}.nc")

    assert_same(read(u, northward(20000, 85000)).winds, plain)
    assert "pressure is 20000 and 85000 Pa" in refusal("--winds", u, northward(85000, 20000))


@pytest.mark.parametrize("calendar", ["standard", "360_day"])
def test_times_are_compared_as_dates(refusal, plain, tmp_path, calendar):
    pytest.importorskip("cftime")

    def component(name, time, units):
        dataset = layered(time=("time", [time, time + 1], {"units": units, "calendar": calendar}))
        return write(dataset[[name]], tmp_path / f"{name}{time}.nc")

    u = component("u", 0, "days since 2000-01-02")
    assert_same(read(u, component("v", 24, "hours since 2000-01-01")).winds, plain)
    assert "2000-01-02 00:00 and 2000-04-01" in refusal("--winds", u, component("v", 0, "days since 2000-04-01"))


@pytest.mark.parametrize("format", ["NETCDF3_CLASSIC", "NETCDF4"])
def test_an_empty_dimension_is_refused(refusal, path, format):
    write(layered(time=[0.0, 1.0]).isel(time=slice(0)), path, format, unlimited_dims=["time"])
    assert "'time' is empty" in refusal("--winds", path)


@pytest.mark.parametrize("unlimited", [[], ["time"]], ids=["fixed", "records"])
@pytest.mark.parametrize("format", ["NETCDF3_CLASSIC", "NETCDF3_64BIT", "NETCDF3_64BIT_DATA", "NETCDF4"])
def test_a_truncated_file_is_refused(refusal, plain, path, format, unlimited):
    assert_same(read(write(layered(time=[0.0, 1.0]), path, format, unlimited_dims=unlimited)).winds, plain)
    whole = path.read_bytes()
    for length in 30, len(whole) // 2, len(whole) - 8:
        cut = path.with_name(f"{length}.nc")
        cut.write_bytes(whole[:length])
        assert "truncated" in refusal("--winds", cut)


def test_other_files_are_refused(refusal, path, tmp_path):
    assert "No such file" in refusal("--winds", path)
    assert "Is a directory" in refusal("--winds", tmp_path)
    path.touch()
    assert "is empty" in refusal("--winds", path)
    path.write_text("<html>Please log in</html>")
    assert "not a NetCDF file" in refusal("--winds", path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(write(winds(), tmp_path / "inside.nc"), "data.nc")
    assert "unzip" in refusal("--winds", path)
