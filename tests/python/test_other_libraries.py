"""xarray, PyTorch and JAX on the host, and producers that use the corners of DLPack."""

import ctypes

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from python_cases import noise, skewed

U = noise(6, 5, 2)


def labelled(values, order):
    return xr.DataArray(values, dims=list("ijk")).transpose(*order).copy()


@pytest.mark.parametrize("order", ["ijk", "kji", "jki"])
def test_xarray_goes_by_names(module, order):
    out = labelled(np.zeros((6, 5, 2)), order)
    module.skew(out.isel(i=slice(1, -1), j=slice(1, -1)), labelled(U, "kij").variable, 1)
    assert_array_equal(out.transpose(*"ijk")[1:-1, 1:-1], skewed(U))


def test_xarray_with_other_names_is_refused(module):
    with pytest.raises(ValueError, match=r"dimensions \(i, j\) in any order, but has \('lat', 'j'\); rename them"):
        module.total(xr.DataArray(noise(2, 2), dims=["lat", "j"]))
    with pytest.raises(TypeError, match=r"offers DLPack, but is a .*Dataset"):
        module.total(xr.Dataset({"u": (["i", "j"], noise(2, 2))}))


def test_coordinates_that_run_opposite_ways_are_refused(module):
    out = labelled(np.zeros((4, 3, 2)), "ijk").assign_coords(j=[-30, 0, 30], k=[2, 1])
    u = labelled(U, "kji").assign_coords(j=[60, 30, 0, -30, -60], k=[2, 1])
    with pytest.raises(ValueError, match="coordinates of out and u run opposite ways along j"):
        module.skew(out, u, 1)
    module.skew(out, u.isel(j=slice(None, None, -1)), xr.DataArray(2.0))
    assert_array_equal(out, skewed(U[:, ::-1], 2))


def test_a_variable_in_a_file_is_only_an_input(module, tmp_path):
    pytest.importorskip("netCDF4")
    xr.Dataset({"u": labelled(U, "kji")}).to_netcdf(tmp_path / "u.nc")
    with xr.open_dataset(tmp_path / "u.nc", cache=False) as file:
        with pytest.raises(ValueError, match=r"out is written, but is not in memory; load\(\) it first"):
            module.skew(file.u[:, 1:-1, 1:-1], U, 1)
        module.skew(out := np.zeros((4, 3, 2)), file.u, 1)
    assert_array_equal(out, skewed(U))


def test_torch(module):
    torch = pytest.importorskip("torch")
    out = torch.zeros(2, 3, 4, dtype=torch.float64).permute(2, 1, 0)
    module.skew(out, torch.tensor(U), 1)
    assert_array_equal(out, skewed(U))
    with pytest.raises(ValueError, match=r"u cannot be used in place: .*detach"):
        module.skew(out, torch.tensor(U, requires_grad=True), 1)


def test_jax_is_only_an_input(module):
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    host = jax.devices("cpu")[0]
    module.skew(out := np.zeros((4, 3, 2)), jax.device_put(U, host), 1)
    assert_array_equal(out, skewed(U))
    with pytest.raises(ValueError, match="a JAX array is immutable"):
        module.skew(jax.device_put(out, host), U, 1)


class Versioned(ctypes.Structure):
    """DLManagedTensorVersioned, as dlpack.h lays it out."""

    _fields_ = (
        *[(name, ctypes.c_uint32) for name in ("major", "minor")],
        *[(name, ctypes.c_uint64) for name in ("context", "deleter", "flags", "data")],
        *[(name, ctypes.c_int32) for name in ("device_type", "device", "rank", "dtype")],
        *[(name, ctypes.c_uint64) for name in ("shape", "strides", "byte_offset")],
    )


class Producer:
    """NumPy's tensor with some members changed. It notes the streams that it is given."""

    def __init__(self, array, **changes):
        if np.lib.NumpyVersion(np.__version__) < "2.1.0":
            pytest.skip("this NumPy makes no tensors of DLPack 1")
        self.array, self.changes, self.streams = array, changes, []

    def __dlpack_device__(self):
        return self.changes.get("device_type", 1), 0

    def __dlpack__(self, *, stream, max_version, copy):
        assert copy is False
        self.streams.append(stream)
        capsule = self.array.__dlpack__(max_version=max_version)
        pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
        address = pointer(("PyCapsule_GetPointer", ctypes.pythonapi))(capsule, b"dltensor_versioned")
        for name, value in self.changes.items():
            setattr(Versioned.from_address(address), name, value)
        return capsule


class OldProducer(Producer):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


def test_null_strides_offsets_and_old_producers(module):
    out = np.zeros((4, 3, 2))
    u = Producer(U, strides=0, data=U.ctypes.data - 24, byte_offset=24, device_type=3)
    module.skew(OldProducer(out), u, 1)
    assert_array_equal(out, skewed(U))
    assert u.streams == [None]


def test_negative_strides_as_cupy_gives_them(module):
    u = U[::-1, :, ::-1]
    strides = np.array([stride % 2**64 // 8 for stride in u.strides])
    module.skew(out := np.zeros((4, 3, 2)), Producer(u, strides=strides.ctypes.data), 1)
    assert_array_equal(out, skewed(u))


class OtherArray(Producer):
    """What xarray takes for an array of another library, such as CuPy."""

    __array_function__ = __array_ufunc__ = NotImplemented

    def __init__(self, array):
        super().__init__(array)
        self.shape, self.dtype, self.ndim = array.shape, array.dtype, array.ndim


def test_xarray_round_another_array_can_be_written(module):
    out = np.zeros((4, 3, 2))
    module.skew(xr.DataArray(OtherArray(out), dims=list("ijk")), U, 1)
    assert_array_equal(out, skewed(U))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"flags": 2}, "its library gave a copy"),
        ({"major": 2}, "needs DLPack 1, but has version 2"),
        ({"device_type": 10}, "must be in host or CUDA memory"),
        ({"device_type": 2}, "u must be where out is, on GPU 0, but is on the host"),
    ],
)
def test_unusable_tensors_are_refused(module, changes, cause):
    with pytest.raises(ValueError, match=cause):
        module.skew(Producer(np.zeros((4, 3, 2)), **changes), U, 1)


@pytest.mark.parametrize(
    ("stream", "handshake"),
    [
        (None, 1),
        (0, 1),
        (2, 2),
        (type("Torch", (), {"cuda_stream": 1234})(), 1234),
        (type("CuPy", (), {"ptr": 0})(), 1),
        (type("Protocol", (), {"__cuda_stream__": lambda _: (0, 5678)})(), 5678),
    ],
)
def test_the_handshake_names_the_stream(module, stream, handshake):
    out = Producer(np.zeros((4, 3, 2)), device_type=2)
    with pytest.raises(ValueError, match="on the host"):
        module.skew(out, U, 1, stream=stream)
    assert out.streams == [handshake]


def test_a_module_without_gpu_code_refuses_device_arrays(module, build):
    if build[1]["cuda"]:
        pytest.skip("this module has GPU code")
    with pytest.raises(ValueError, match="total got arrays on a GPU, but nvcc did not compile it"):
        module.total(Producer(noise(2, 2), device_type=2))
