"""xarray opens what Isotach saves, and what xarray saves again loads the same or is refused with its cause."""

import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

SAMPLE = Path(__file__).parents[1] / "release/state_version_1.nc"


def run(test, file):
    """One of file_test.cpp's disabled tests, which check every value. It prints a refusal."""
    program = Path(os.environ.get("ISOTACH_BUILD_DIR", ""), "bin/netcdf_host")
    if not program.exists():
        pytest.skip("ISOTACH_BUILD_DIR is not set, or that build has no NetCDF")
    command = [program, "--gtest_brief=1", "--gtest_also_run_disabled_tests", f"--gtest_filter=*outside.{test}"]
    done = subprocess.run(command, env=os.environ | {"STATE_FILE": str(file)}, capture_output=True, text=True)
    assert done.returncode == 0 and "PASSED  ] 1 test" in done.stdout, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    file = tmp_path_factory.mktemp("saved") / "state.nc"
    run("saves", file)
    return file


def ramp(variable):
    z, y, x = (variable[name] for name in variable.dims)
    return 10000 * z + 100 * y + x


def assert_model(state):
    u, v, land = state["flow.u"], state["flow.v"], state["land"]
    assert state.attrs["isotach_format"] == 1
    assert u.dims == ("k_2", "j", "i") and v.dims == ("k_2", "j_2", "i_2") and land.dims == ("k_2", "j", "i_3")
    for name, lo, hi in ("i", 0, 6), ("i_2", -1, 6), ("i_3", 0, 5), ("j", -2, 2), ("j_2", -3, 3), ("k_2", 1, 4):
        assert state[name].values.tolist() == list(range(lo, hi))
        assert state[name].attrs["isotach_dimension"] == name[0]
    assert (u.dtype, v.dtype, land.dtype) == (np.float64, np.float32, bool)
    assert (u == ramp(u) / 7).all() and (v == ramp(v)).all()
    assert (land == ((land.k_2 + land.j + land.i_3) % 3 == 0)).all()
    assert state["tracers[0]"].sel(i_3=4, j=-2, k_2=3) == 29804
    assert (u.attrs["long_name"], state["tracers[0]"].attrs["long_name"]) == ("eastward wind", "θ")
    numbers = [state[name].item() for name in ("counts[0]", "counts[1]", "seed", "k", "is_warm")]
    assert numbers == [-32767, 7, 2**64 - 2, 0.1, True]


def test_xarray_opens_a_saved_file(saved):
    assert_model(xr.load_dataset(saved))


def test_xarray_opens_the_sample():
    assert_model(xr.load_dataset(SAMPLE))


def encoded(**encoding):
    return lambda state, file: state.to_netcdf(file, encoding={"flow.u": encoding})


def changed(change):
    return lambda state, file: change(state).to_netcdf(file)


def as_netcdf_3(state, file):
    state.drop_vars("seed").to_netcdf(file, format="NETCDF3_64BIT")


CASES = {
    "unchanged": (changed(lambda state: state), None),
    "transposed": (changed(lambda state: state.transpose("j", ..., "k_2")), None),
    "without encodings": (changed(lambda state: state.drop_encoding()), None),
    "with more": (changed(lambda state: state.assign(speed=abs(state["flow.u"]), note="text")), None),
    "dimension renamed": (changed(lambda state: state.rename(i_2="x")), None),
    "compressed": (encoded(zlib=True, chunksizes=(2, 3, 4)), None),
    "packed": (encoded(scale_factor=0.5), "has the attribute scale_factor"),
    "filled": (encoded(_FillValue=-999.0), "has the attribute _FillValue"),
    "rounded": (encoded(least_significant_digit=2), "has the attribute least_significant_digit"),
    "narrowed": (encoded(dtype="float32"), "holds float, but"),
    "cropped": (changed(lambda state: state.sel(j=slice(-1, 1))), "other bounds: [-1, 2) along j"),
    "reversed": (changed(lambda state: state.isel(j=slice(None, None, -1))), "out of order"),
    "one level": (changed(lambda state: state.sel(k_2=2)), "has the dimensions (i, j), but"),
    "with a time": (changed(lambda state: state.expand_dims(time=[0])), "has the dimensions (i, j, k, time)"),
    "with a real time": (changed(lambda state: state.expand_dims(time=[0.5])), "has the dimensions (i, j, k, time)"),
    "without coordinates": (changed(lambda state: state.drop_vars("j")), "j has no integer coordinates"),
    "without a member": (changed(lambda state: state.drop_vars("is_warm")), 'no member "is_warm"'),
    "foreign": (changed(lambda state: state.drop_attrs(deep=False)), "Isotach did not save it"),
    "newer": (changed(lambda state: state.assign_attrs(isotach_format=2)), "version 2 of the format"),
    "no version": (changed(lambda state: state.assign_attrs(isotach_format="one")), "is no version"),
    "classic": (as_netcdf_3, "NetCDF-3"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_file_that_xarray_saved_again(saved, tmp_path, case):
    write, cause = CASES[case]
    write(xr.load_dataset(saved), tmp_path / "again.nc")
    output = run("loads", tmp_path / "again.nc")
    assert cause in output if cause else "cannot load" not in output, output
