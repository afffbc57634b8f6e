"""Accuracy, conservation and positivity of the transport model, and agreement between its backends."""

import numpy as np
import pytest
from common.sphere import DAY, RADIUS, arrange
from main import distance
from model import run_model
from problems import Problem, hills
from wind_files import winds, write

REAL_WINDS = {"ncep": ["uwnd_mean.nc", "vwnd_mean.nc"], "uv300": ["uv300.nc"]}


def assert_conservative_and_positive(report):
    assert abs(report["mass_drift"]) < 1e-12
    assert report["tracer_min"] > -1e-14


def arranged(dataset):
    return arrange(*(dataset[name].to_numpy() for name in ("lon", "lat", "u", "v")))


@pytest.mark.parametrize(("days", "least_change"), [(6, 1), (12, 0)], ids=["wound up", "unwound"])
def test_the_reversing_flow_converges_at_second_order(transport, days, least_change):
    coarse, fine = (transport("--backend", "openmp", "--size", size, "--days", days) for size in (64, 128))
    assert np.log2(coarse["l2_error"] / fine["l2_error"]) >= 1.7
    assert fine["tracer_change"] > least_change
    assert_conservative_and_positive(fine)


@pytest.mark.parametrize("steps", [0, 1, 37])
def test_the_exact_answer_follows_the_number_of_steps(transport, backend, steps):
    report = transport("--backend", backend, "--size", 47, "--steps", steps)
    assert (report["backend"], report["steps"]) == (backend, steps)
    assert report["l2_error"] <= 0.05 * report["tracer_change"]


@pytest.mark.parametrize("gaussian", [False, True], ids=["poles", "gaussian"])
def test_a_hill_crosses_the_pole_at_second_order(transport_model, gaussian):
    speed = 2 * np.pi * RADIUS / (12 * DAY)
    errors = []
    for size in 24, 48:
        nodes = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(size)[0]))
        latitude = nodes if gaussian else np.linspace(-90, 90, size + 1)
        turning = winds(
            np.arange(2 * size) * 180 / size,
            latitude,
            lambda lon, lat: (speed * np.sin(lat) * np.sin(lon), speed * np.cos(lon)),
        )
        grid = arranged(turning)
        start, exact = (hills(grid.centres(), [(longitude, 45)], 0.5) for longitude in (0, 180))
        outcome = run_model(transport_model, Problem("", grid, start, 3 * DAY), "openmp")
        errors.append(distance(outcome.snapshots[-1][1], exact, grid.areas()))
    assert np.log2(errors[0] / errors[1]) >= 1.7


@pytest.mark.parametrize("files", REAL_WINDS.values(), ids=REAL_WINDS)
def test_backends_agree_on_real_winds(transport, backend, data, files):
    arguments = "--days", 1, "--winds", *(data / "winds" / name for name in files)
    ours, oracle = (transport("--backend", chosen, *arguments) for chosen in (backend, "naive"))
    assert ours["backend"] == backend
    assert ours["tracer_change"] > 0.3
    assert_conservative_and_positive(ours)
    assert (ours["tracer"] == oracle["tracer"]).all()


@pytest.mark.parametrize("files", REAL_WINDS.values(), ids=REAL_WINDS)
def test_a_season_in_real_winds_stays_conservative_and_positive(transport, data, files):
    report = transport("--days", 90, "--winds", *(data / "winds" / name for name in files))
    assert_conservative_and_positive(report)
    assert report["mass_outflow"] == 0


def test_a_sharp_tracer_in_noisy_winds_stays_positive(transport_model, backend):
    random = np.random.default_rng(1)
    grid = arranged(winds(flow=lambda lon, _: random.normal(0, 50, (2, *lon.shape))))
    start = (random.random(grid.areas().shape) < 0.2).astype(float)
    outcome = run_model(transport_model, Problem("", grid, start, DAY), backend, steps=1000)
    assert min(tracer.min() for _, tracer in outcome.snapshots) > -1e-14
    assert np.sum(grid.areas() * outcome.snapshots[-1][1]) == pytest.approx(np.sum(grid.areas() * start), rel=1e-12)


@pytest.mark.parametrize("wind", [(10, 0), (-10, 0), (0, 10), (0, -10)], ids=["east", "west", "north", "south"])
def test_the_outflow_through_each_edge_is_wind_times_length(transport_model, backend, wind):
    # With this northward wind, too, a uniform tracer stays uniform until the clean air arrives.
    region = winds(np.arange(0.0, 41), np.arange(-15.0, 16), lambda _, lat: (wind[0], wind[1] / np.cos(lat)))
    grid = arranged(region)
    outcome = run_model(transport_model, Problem("", grid, np.ones(grid.areas().shape), DAY), backend)
    length = RADIUS * np.radians(30 if wind[0] else 40)
    assert outcome.report["mass_outflow"] == pytest.approx(10 * DAY * length / (RADIUS**2 * grid.areas().sum()), 1e-3)
    assert abs(outcome.report["mass_drift"]) < 1e-12


@pytest.mark.parametrize(
    ("longitude", "latitude"),
    [(np.arange(150.0, 221, 2), np.arange(10.0, 61, 2)), (np.arange(0.0, 360, 5), np.arange(0.0, 91, 5))],
    ids=["box", "hemisphere"],
)
def test_a_regional_budget_closes_as_the_tracer_leaves(transport, backend, tmp_path, longitude, latitude):
    path = write(winds(longitude, latitude, lambda lon, lat: (15 * np.cos(lat), -9 * np.cos(lat))), tmp_path / "a.nc")
    ours, oracle = (transport("--backend", chosen, "--winds", path, "--days", 12) for chosen in (backend, "naive"))
    assert ours["mass_outflow"] > 0.5
    assert_conservative_and_positive(ours)
    assert (ours["tracer"] == oracle["tracer"]).all()


def test_the_checked_backend_finds_no_fault(transport, monkeypatch):
    monkeypatch.setenv("ISOTACH_STOP_AT_NAN", "1")
    ours, oracle = (transport("--backend", chosen, "--size", 24, "--steps", 5) for chosen in ("checked", "naive"))
    assert ours["backend"] == "checked" and (ours["tracer"] == oracle["tracer"]).all()


def test_a_single_cell_is_a_grid(transport, backend, tmp_path):
    report = transport("--backend", backend, "--winds", write(winds([10.0, 20], [30.0, 40]), tmp_path / "a.nc"))
    assert report["mass_outflow"] > 0
    assert_conservative_and_positive(report)


def test_calm_air_moves_nothing(transport, tmp_path):
    report = transport("--winds", write(winds(flow=lambda *_: (0, 0)), tmp_path / "calm.nc"))
    assert report["steps"] > 0
    assert (report["tracer_change"], report["mass_drift"], report["u_max"]) == (0, 0, 0)


def test_the_step_shortens_with_the_wind(transport, tmp_path):
    slow, fast = (
        transport("--steps", 1, "--winds", write(winds(flow=lambda *_, u=u: (u, 0)), tmp_path / f"{u}.nc"))
        for u in (30, 90)
    )
    assert slow["dt"] == pytest.approx(3 * fast["dt"])
