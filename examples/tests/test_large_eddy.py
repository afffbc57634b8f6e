"""The large-eddy model: the Taylor-Green vortex, a raining cloud, and what the driver writes."""

import numpy as np
import pytest
import xarray as xr
from matplotlib.image import imread

SPECTRAL_ENERGY = 0.121508  # at t = 4


def assert_projected(report):
    assert report["divergence"] < 1e-8 and 1 <= report["cycles"] <= 12


def test_the_vortex_loses_energy_as_a_spectral_model_does(large_eddy):
    report = large_eddy("--size", 32, "--time", 4)
    assert report["time"] == 4
    assert 0.125 - report["energy"] == pytest.approx(0.125 - SPECTRAL_ENERGY, rel=0.12)
    assert_projected(report)


@pytest.mark.parametrize("case", ["taylor-green", "cloud"])
@pytest.mark.parametrize("size", [13, 30, 48])
def test_any_size_needs_few_cycles(large_eddy, case, size):
    assert_projected(large_eddy("--case", case, "--size", size, "--steps", 3))


def test_the_saved_start_is_the_vortex_at_its_coordinates(large_eddy):
    large_eddy("--size", 12, "--steps", 0, "--save", "out.nc", draws=True)
    with xr.open_dataset("out.nc") as saved:
        assert abs(saved.u - np.sin(saved.x_face) * np.cos(saved.y) * np.cos(saved.z)).max() < 1e-14
        assert abs(saved.v + np.cos(saved.x) * np.sin(saved.y_face) * np.cos(saved.z)).max() < 1e-14
        assert saved.energy.to_numpy() == pytest.approx([0.125])


def test_the_saved_wind_has_no_divergence(large_eddy):
    """This fails if w has the wrong sign, or lies on the wrong faces."""
    report = large_eddy("--size", 12, "--time", 2, "--save", "out.nc", draws=True)
    assert imread(report["picture"]).std() > 0.1
    with xr.open_dataset("out.nc") as saved:
        w, v, u = parts = [saved[name].to_numpy() for name in "wvu"]
        assert saved.energy[-1] == report["energy"] == pytest.approx(np.mean(u**2 + v**2 + w**2) / 2)
    assert np.abs(w).max() > 0.1
    assert np.abs(sum(np.roll(part, -1, axis) - part for axis, part in enumerate(parts))).max() < 1e-8


def test_the_bubble_starts_near_the_ground_and_rises(large_eddy):
    large_eddy("--case", "cloud", "--size", 15, "--time", 60, "--save", "out.nc")
    with xr.open_dataset("out.nc") as saved:
        middle, corner = saved.sel(x=6000, y=6000), saved.isel(x=0, y=0)
        np.testing.assert_allclose(corner.theta, 300 * np.exp(1.1e-5 * saved.z), atol=0.1)
        assert (middle.theta - corner.theta).idxmax() == 1200
        assert middle.w.sel(z_face=1600) > 0.5 and (saved.w.sel(z_face=0) == 0).all()


def test_the_cloud_rains_and_keeps_its_water(large_eddy):
    report = large_eddy("--case", "cloud", "--size", 16, "--save", "out.nc", draws=True)
    assert report["time"] == 1800 and report["rain"] > 0.1 and abs(report["water_drift"]) < 1e-12
    assert_projected(report)
    assert imread(report["picture"]).std() > 0.1
    with xr.open_dataset("out.nc") as saved:
        assert (saved.liquid + saved.ice).max() > 1e-4
        assert saved.rain.sum(["x", "y"]).idxmax() < saved.snow.sum(["x", "y"]).idxmax()


@pytest.mark.parametrize("case", ["taylor-green", "cloud"])
def test_a_section_is_the_whole_field_at_its_coordinates(large_eddy, case):
    run = "--case", case, "--size", 10, "--steps", 3
    large_eddy(*run, "--save", "whole.nc")
    large_eddy(*run, "--save", "plane.nc", "--section")
    with xr.open_dataset("whole.nc") as whole, xr.open_dataset("plane.nc") as plane:
        assert plane.sizes["y"] == 1
        xr.testing.assert_equal(plane, whole.sel(y=plane.y, y_face=plane.y_face))


@pytest.mark.parametrize(
    "arguments",
    [
        ["--case", "storm"],
        ["--size", "3"],
        ["--time", "-1"],
        ["--steps", "1", "--time", "1"],
        ["--section"],
        ["--save", "."],
    ],
    ids=" ".join,
)
def test_a_bad_option_gets_one_line(large_eddy, arguments):
    assert arguments[0] in large_eddy.refusal(*arguments)
