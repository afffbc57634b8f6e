"""Shallow water on the cubed sphere: Williamson's tests, starts from files, and what the driver writes."""

from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from common.sphere import DAY, RADIUS
from matplotlib.image import imread
from wind_files import winds, write

GRAVITY, ROTATION = 9.80616, 7.292e-5
SPEED = 2 * np.pi * RADIUS / (12 * DAY)
DROP = (RADIUS * ROTATION * SPEED + SPEED**2 / 2) / GRAVITY
LONGITUDE, LATITUDE = np.arange(0.0, 360, 5), np.arange(-90.0, 91, 5)


def steady(longitude=LONGITUDE, latitude=LATITUDE, turn=np.pi / 4, depth=2.94e4 / GRAVITY):
    """Williamson's test 2. When it is turned, it blows across the poles."""

    def flow(lon, lat):
        u = np.cos(lat) * np.cos(turn) + np.cos(lon) * np.sin(lat) * np.sin(turn)
        return SPEED * u, -SPEED * np.sin(lon) * np.sin(turn)

    lon, lat = np.meshgrid(np.radians(longitude), np.radians(latitude))
    sine = np.sin(lat) * np.cos(turn) - np.cos(lon) * np.cos(lat) * np.sin(turn)
    return winds(longitude, latitude, flow).assign(h=(("lat", "lon"), depth - DROP * sine**2, {"units": "m"}))


def with_value(name, value):
    dataset = steady()
    dataset[name][3, 4] = value
    return dataset


def dumped(folder):
    return {path.stem: np.fromfile(path) for path in Path(folder).iterdir()}


def test_the_steady_flow_converges(globe):
    reports = [globe("--size", size) for size in (8, 16, 32)]
    errors = [report["h_error"] for report in reports]
    assert errors == pytest.approx([1.1e-3, 3.2e-4, 8.0e-5], rel=0.1)
    assert np.log2(errors[1] / errors[2]) >= 1.8
    assert all(abs(report["mass_drift"]) < 1e-12 for report in reports)
    extremes = [reports[-1]["vorticity_min"], reports[-1]["vorticity_max"]]
    assert extremes == pytest.approx([-2 * SPEED / RADIUS, 2 * SPEED / RADIUS], rel=0.02)


def test_the_flow_over_a_mountain_matches_a_spectral_model(globe):
    report = globe("--case", 5, "--size", 16)
    assert report["steps"] * report["dt"] == pytest.approx(15 * DAY)
    assert [report["h_min"], report["h_max"]] == pytest.approx([5033, 5953], abs=10)
    assert abs(report["mass_drift"]) < 1e-12
    assert report["vorticity_max"] > 3e-5  # It starts at 6e-6.


def test_viscosity_flattens_the_surface_and_keeps_the_mass(globe):
    plain, viscous = (globe("--size", 8, "--days", 1, "--viscosity", nu) for nu in (0, 1e7))
    assert viscous["h_max"] - viscous["h_min"] < plain["h_max"] - plain["h_min"] - 20
    assert abs(viscous["mass_drift"]) < 1e-12


def in_other_units():
    dataset = steady()
    dataset["h"] = (dataset["h"] / 1000).assign_attrs(units="km")
    for name in "uv":
        dataset[name] = (dataset[name] * 3.6).assign_attrs(units="km/h")
    return dataset


def packed():
    dataset = steady()
    for name, scale, offset in ("h", 0.04, 2000.0), ("u", 0.002, 0.0), ("v", 0.002, 0.0):
        dataset[name].encoding = {"dtype": "int16", "scale_factor": scale, "add_offset": offset, "_FillValue": -32767}
    return dataset


def at_the_second_time():
    return xr.concat([steady(turn=0), steady()], "time")


FILES = {
    "plain": (steady, []),
    "from the date line, north first": (lambda: steady(LONGITUDE - 180, LATITUDE[::-1]), []),
    "a repeated column": (lambda: steady(np.arange(0.0, 361, 5)), []),
    "no poles, an odd number of columns": (lambda: steady(np.arange(75) * 4.8 + 1, np.arange(-87.5, 90, 5)), []),
    "Gaussian": (lambda: steady(latitude=np.degrees(np.arcsin(np.polynomial.legendre.leggauss(36)[0]))), []),
    "transposed floats": (lambda: steady().transpose("lon", "lat").astype("f4"), []),
    "other units": (in_other_units, []),
    "packed": (packed, []),
    "a later time": (at_the_second_time, ["--index", "time=1"]),
    "other names": (lambda: steady().rename(h="c", u="a", v="b"), ["--h", "c", "--u", "a", "--v", "b"]),
}


@pytest.mark.parametrize("case", FILES)
def test_a_file_gives_the_built_in_start(globe, case):
    """An odd size has a cell on each pole. Linear interpolation would be off by 3 m and 0.05 m/s."""
    make, options = FILES[case]
    globe("--size", 21, "--steps", 0, "--dump", "built_in")
    globe("--size", 21, "--steps", 0, "--dump", "read", "--initial", write(make(), "a.nc"), *options)
    expected, found = dumped("built_in"), dumped("read")
    tolerances = (0.05, 0.002) if case == "packed" else (0.01, 1e-4)
    for name, tolerance in zip("huv", (*tolerances, tolerances[1]), strict=True):
        np.testing.assert_allclose(found[name], expected[name], rtol=0, atol=tolerance, err_msg=name)


def test_a_deep_flow_from_three_files_stays_in_balance(globe):
    paths = [write(steady(turn=0, depth=10500)[[name]], f"{name}.nc") for name in "vhu"]
    report = globe("--size", 16, "--days", 1, "--dump", "out", "--initial", *paths)
    fields = dumped("out")
    assert np.abs(fields["h"] - (10500 - DROP * np.sin(np.radians(fields["lat"])) ** 2)).max() < 5
    assert abs(report["mass_drift"]) < 1e-12 and "h_error" not in report


def test_missing_winds_may_be_calm_but_not_missing_depths(globe):
    path = write(with_value("u", 9999), "u.nc")
    assert "--missing calm" in globe.refusal("--initial", path)
    assert globe("--initial", path, "--missing", "calm", "--size", 8, "--steps", 1)["h_max"] < 3100
    path = write(with_value("h", np.nan), "h.nc")
    assert "h has missing values at 1 of" in globe.refusal("--initial", path, "--missing", "calm")


UNUSABLE = {
    "no variable 'c'": (steady, ["--h", "c"]),
    "cannot identify the depth": (lambda: steady().drop_vars("h"), []),
    "give --initial a second file": (lambda: steady().drop_vars("v"), []),
    "not a known length": (lambda: steady().assign(h=steady()["h"].assign_attrs(units="m2 s-2")), []),
    "missing values at 1 of": (lambda: with_value("h", 1e20), []),
    "not positive at 1 of": (lambda: with_value("h", 0), []),
    "too rough": (lambda: with_value("h", 1e6), []),
    "longitudes run from 0 to 175": (lambda: steady(LONGITUDE[:36]), []),
    "latitudes run from -80 to 90": (lambda: steady(latitude=LATITUDE[2:]), []),
    "--size": (steady, ["--size", 7]),
}


@pytest.mark.parametrize("cause", UNUSABLE)
def test_an_unusable_start_is_refused(globe, cause):
    make, options = UNUSABLE[cause]
    assert cause in globe.refusal("--initial", write(make(), "a.nc"), *options)


@pytest.mark.parametrize(
    "arguments",
    [
        ["--case", "3"],
        ["--case", "2", "--initial", "a.nc"],
        ["--steps", "1", "--days", "1"],
        ["--days", "nan"],
        ["--viscosity", "-1"],
        ["--index", "time=0"],
        ["--save", "a.nc", "--initial", "a.nc"],
        ["--picture", "picture.txt"],
    ],
    ids=" ".join,
)
def test_a_bad_option_gets_one_line(globe, arguments):
    assert arguments[0] in globe.refusal(*arguments)


def test_it_saves_and_draws_what_it_dumps(globe):
    report = globe("--case", 5, "--size", 8, "--days", 1, "--save", "out.nc", "--dump", "out", draws=True)
    assert imread(report["picture"]).std() > 0.1
    with xr.open_dataset("out.nc") as saved:
        assert saved["h"].shape == (6, 8, 8) and {"lon", "lat"} <= set(saved["h"].coords)
        assert saved["time"] == pytest.approx(DAY) and saved["h"].max() == saved.attrs["h_max"] == report["h_max"]
        for name, values in dumped("out").items():
            np.testing.assert_array_equal(saved[name].to_numpy().ravel(), values)
