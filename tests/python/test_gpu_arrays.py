"""CuPy, PyTorch and JAX on a GPU. Slow kernels on other streams would show a missing handshake."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from python_cases import noise, skewed

pytestmark = pytest.mark.usefixtures("gpu")

U = noise(70, 35, 9)
SHAPE = 68, 33, 9
CYCLES = 200_000_000


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("order", "CF")
def test_cupy(module, cupy, order):
    out = cupy.zeros(SHAPE, order=order)
    u = xr.DataArray(cupy.asarray(U), dims=list("ijk")).transpose(*"kij")
    module.skew(xr.DataArray(out, dims=list("ijk")), u, 2)
    assert_array_equal(out.get(), skewed(U, 2))
    assert module.total(out[::-1, :, 3]) == skewed(U, 2)[..., 3].sum()
    module.skew(cupy.zeros((0, 3, 2)), cupy.zeros((0, 3, 2)), 1)
    with pytest.raises(ValueError, match="u must be where out is, on GPU 0, but is on the host"):
        module.skew(out, U, 1)


@pytest.mark.parametrize("on_own_stream", [False, True])
def test_a_call_waits_for_the_producer(module, torch, on_own_stream):
    values = torch.tensor(U, device="cuda")
    u, out = torch.zeros_like(values), torch.zeros(SHAPE, dtype=torch.float64, device="cuda")
    module.skew(out, u, 1)  # Loading a kernel waits for the device.
    stream = torch.cuda.Stream() if on_own_stream else None
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        u.copy_(values)
        module.skew(out, u, 1, stream=stream)
        if stream is not None:
            stream.synchronize()
        assert_array_equal(out.cpu(), skewed(U))


def test_a_call_joins_the_stream_that_it_is_given(module, torch, cupy):
    values, out = torch.tensor(U, device="cuda"), cupy.zeros(SHAPE)
    u = values.clone().zero_()
    torch.cuda._sleep(1)
    module.skew(out, u, 0)  # All kernels are now loaded, which waits for the device.
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(CYCLES)
        u.copy_(values)
        module.skew(out, u, 1, stream=stream)
        assert not stream.query()
        u.zero_()
    stream.synchronize()
    assert_array_equal(out.get(), skewed(U))


def test_an_expression_lives_until_the_stream_has_read_it(module, torch):
    values, out = torch.tensor(U, device="cuda"), torch.zeros(SHAPE, dtype=torch.float64, device="cuda")
    module.skew(out, values * 2, 1)
    torch.zeros_like(values)  # All kernels are now loaded, which waits for the device.
    stream = torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(CYCLES)
    module.skew(out, values * 3, 1, stream=stream)
    torch.zeros_like(values)  # This would get the memory of the product.
    stream.synchronize()
    assert_array_equal(out.cpu(), skewed(U, 3))


def test_jax(module, cupy, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    jax = pytest.importorskip("jax")
    jax.config.update("jax_enable_x64", True)
    out, doubled = cupy.zeros(SHAPE), jax.numpy.asarray(U) * 2
    module.skew(out, doubled, 1, stream=(stream := cupy.cuda.Stream(non_blocking=True)))
    stream.synchronize()
    assert_array_equal(out.get(), skewed(U, 2))


def test_a_field_on_the_gpu(module, cupy, torch):
    field = module.numbered_on_gpu(40, 30)
    expected = np.asarray(module.numbered(40, 30))
    assert_array_equal(cupy.from_dlpack(field).get(), expected)
    torch.from_dlpack(field).mul_(3)
    assert module.total(field) == 3 * expected.sum()
