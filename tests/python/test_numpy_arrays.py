"""NumPy's arrays are used in place in every layout, or refused with the cause."""

import sys

import numpy as np
import pytest
from numpy.lib.stride_tricks import as_strided
from numpy.testing import assert_array_equal
from python_cases import SENTINEL, noise, skewed

# Each gives the array that owns the memory, and a view of it with the shape.
LAYOUTS = {
    "C": lambda a, b, c: (whole := np.empty((a, b, c)), whole),
    "Fortran": lambda a, b, c: (whole := np.empty((a, b, c), order="F"), whole),
    "reversed": lambda a, b, c: (whole := np.empty((a, b, c)), whole[::-1, ::-1, ::-1]),
    "stepped": lambda a, b, c: (whole := np.empty((2 * a, b + 3, 3 * c)), whole[1::2, 2:-1, ::-3]),
    "rolled axes": lambda a, b, c: (whole := np.empty((c, a, b)), whole.transpose(1, 2, 0)),
    "record": lambda a, b, c: (whole := np.empty((a, b, c, 2)), whole.view("f8,f8")["f1"][..., 0]),
}


@pytest.mark.parametrize("shape", [(19, 7, 11), (1, 1, 1), (9, 1, 33)])
@pytest.mark.parametrize("input_layout", LAYOUTS)
@pytest.mark.parametrize("output_layout", LAYOUTS)
def test_layouts(module, output_layout, input_layout, shape):
    whole, out = LAYOUTS[output_layout](*shape)
    whole[...] = SENTINEL
    _, u = LAYOUTS[input_layout](shape[0] + 2, shape[1] + 2, shape[2])
    u[...] = noise(*u.shape)
    assert module.skew(out, u, 0.5) is None
    assert_array_equal(out, skewed(u, 0.5))
    out[...] = SENTINEL
    assert (whole == SENTINEL).all()


def test_a_new_axis_is_an_output_and_a_broadcast_is_an_input(module):
    out, u = np.zeros((4, 3)), noise(6, 5)
    module.skew(out[..., np.newaxis], u[..., np.newaxis], 1)
    assert_array_equal(out, skewed(u))
    deep = np.zeros((4, 3, 9))
    module.skew(deep, np.broadcast_to(u[..., np.newaxis], (6, 5, 9)), 1)
    assert_array_equal(deep, np.dstack([out] * 9))


@pytest.mark.parametrize("shape", [(0, 3, 2), (4, 0, 2), (4, 3, 0), (0, 0, 0)])
def test_empty_arrays_do_nothing(module, shape):
    assert module.skew(np.empty(shape), np.empty(shape), 1) is None
    assert module.total(np.empty((0, 5))) == 0


def test_even_and_odd_columns_do_not_overlap(module):
    both = noise(20)
    expected = both[::2] + both[1::2]
    module.add(both[::2], both[1::2])
    assert_array_equal(both[::2], expected)


def read_only(array):
    array.flags.writeable = False
    return array


def zeros(dtype="f8"):
    return np.zeros((4, 3, 2), dtype)


@pytest.mark.parametrize(
    ("out", "error", "cause"),
    [
        (read_only(zeros()), ValueError, "out is written, but the array is read-only"),
        (np.broadcast_to(np.zeros(2), (4, 3, 2)), ValueError, "read-only"),
        (zeros("f4"), TypeError, "out must hold float64, but holds float32"),
        (zeros("i8"), TypeError, "but holds int64"),
        (zeros("c16"), TypeError, "but holds complex128"),
        (zeros(">f8"), ValueError, "out cannot be used in place: .*byte order"),
        (np.zeros(193, "u1")[1:].view("f8").reshape(4, 3, 2), ValueError, '"out" needs a pointer aligned to 8 bytes'),
        (zeros("i4,f8")["f1"], ValueError, "out cannot be used in place: .*multiple of itemsize"),
        (as_strided(np.zeros(9), (4, 3, 2), (8, 8, 8)), ValueError, '"out" overlaps itself'),
        (np.ma.masked_array(zeros()), ValueError, "out is a masked array"),
        (np.zeros((4, 3)), ValueError, r"out must have the dimensions \(i, j, k\), but has 2"),
        (np.zeros((6, 3, 2)), ValueError, r'"u" must cover \[-1, 7\) along i, but has \[0, 6\)'),
        (zeros().tolist(), TypeError, "out must be an array that offers DLPack, but is a list"),
    ],
)
def test_unusable_outputs_are_refused(module, out, error, cause):
    u = noise(6, 5, 2)
    with pytest.raises(error, match=rf"source.cpp:\d+: isotach: .*{cause}"):
        module.skew(out, u, 1)
    assert not np.any(out)
    module.skew(good := zeros(), u, 1)
    assert_array_equal(good, skewed(u))


def test_an_output_within_its_input_is_refused(module):
    u = noise(6, 5, 2)
    with pytest.raises(ValueError, match='"out" overlaps input 1 "u"'):
        module.skew(u[1:-1, 1:-1], u, 1)
    assert_array_equal(u, noise(6, 5, 2))


def test_a_masked_input_is_refused(module):
    with pytest.raises(ValueError, match="u is a masked array"):
        module.total(np.ma.masked_less(noise(3, 3), 0))


def test_no_reference_is_kept(module):
    out, u = zeros(), noise(6, 5, 2)
    before = sys.getrefcount(out), sys.getrefcount(u)
    module.skew(out, u, 1)
    with pytest.raises(TypeError):
        module.skew(out, u, "one")
    assert (sys.getrefcount(out), sys.getrefcount(u)) == before
