"""The library's fields, as Python sees them."""

import gc
import sys

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import isotach


def numbers(nx, ny):
    return np.add.outer(np.arange(nx) - 1.0, np.arange(ny) + 2)


def test_a_field_is_shared_and_outlives_its_name(module):
    field = module.numbered(300, 200)
    assert isinstance(field, isotach.Field)
    assert (field.dims, field.shape, field.lower) == (("i", "j"), (300, 200), {"i": -1, "j": 2})
    first, second = np.from_dlpack(field), np.asarray(field)
    assert not np.shares_memory(first, np.array(field))
    del field
    gc.collect()
    assert_array_equal(first, numbers(300, 200))
    second[7, 5] = 0.5
    assert first[7, 5] == 0.5


def test_a_field_is_an_argument(module):
    assert module.total(module.numbered(5, 3)) == numbers(5, 3).sum()
    assert module.total(module.numbered(5, 3), domain={"i": range(1), "j": range(3, 4)}) == 3
    assert module.total(module.numbered(5, 3), domain={"i": range(1), "j": range(3, 4)}, u_lower={"i": 0}) == 2
    assert np.from_dlpack(module.numbered(0, 3)).shape == (0, 3)


def test_capsules_release_their_field(module):
    field = module.numbered(2, 2)
    before = sys.getrefcount(field)
    held = [field.__dlpack__(), field.__dlpack__(max_version=(1, 3)), np.from_dlpack(field)]
    assert sys.getrefcount(field) == before + 3
    held.clear()
    assert sys.getrefcount(field) == before


def test_a_member_keeps_its_owner(module):
    model = module.Model()
    before = sys.getrefcount(model)
    state, fixed = np.asarray(model.state), np.asarray(model.fixed)
    assert sys.getrefcount(model) == before + 2
    state[...] = 5
    assert (fixed == 5).all()
    assert not fixed.flags.writeable
    with pytest.raises(BufferError, match="const field"):
        model.fixed.__dlpack__()
    with pytest.raises(RuntimeError, match="a field is never copied"):
        model.copied()


def test_a_view_keeps_its_owner_or_is_refused(module):
    model = module.Model()
    before = sys.getrefcount(model)
    view = model.viewed()
    assert sys.getrefcount(model) == before + 1
    assert_array_equal(view, numbers(3, 2))
    with pytest.raises(RuntimeError, match="nothing would keep this view's elements alive"):
        module.dangling()


@pytest.mark.parametrize("request_", [{"copy": True}, {"dl_device": (2, 0)}, {"stream": 1}])
def test_requests_that_a_field_cannot_meet(module, request_):
    with pytest.raises(BufferError):
        module.numbered(2, 2).__dlpack__(**request_)


def test_torch_shares_a_field(module):
    torch = pytest.importorskip("torch")
    field = module.numbered(4, 3)
    torch.from_dlpack(field).mul_(2)
    assert_array_equal(field, 2 * numbers(4, 3))
