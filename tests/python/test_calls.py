"""How a call's arguments reach a routine: names, numbers, overloads and options."""

import datetime
import subprocess
import sys
import threading
import time
import types

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from python_cases import SENTINEL, noise, skewed

FLAGS = np.zeros(1, bool)


def test_arguments_go_by_name(module):
    out, u = np.zeros((4, 3, 2)), noise(6, 5, 2)
    module.skew(out, gain=np.float32(2), u=u, stream=None, domain=None)
    assert_array_equal(out, skewed(u, 2))


@pytest.mark.parametrize(
    ("arguments", "named", "cause"),
    [
        ([], {}, "total needs the argument u"),
        ([noise(2, 2), 1.0], {}, "total takes 1 positional arguments, but got 2"),
        ([noise(2, 2)], {"u": noise(2, 2)}, "two values for the argument u"),
        ([noise(2, 2)], {"sum": 0}, "the unknown argument sum"),
        ([noise(2, 2)], {"stream": "mine"}, "stream must be a CUDA stream or its handle"),
    ],
)
def test_wrong_calls(module, arguments, named, cause):
    with pytest.raises(TypeError, match=cause):
        module.total(*arguments, **named)


def test_written_numbers_are_returned(module):
    u = noise(31, 17)
    assert module.total(u) == u.sum()
    assert module.numbers(FLAGS, np.int64(200), np.True_, 1.5) == (-1.5, 200 << 40)
    assert module.numbers(FLAGS, np.array(0), False, np.array(2.0)) == (2.0, 0)


@pytest.mark.parametrize("numbers", [(256, True, 1), (-1, True, 1), (1.5, True, 1), (1, 2, 1), (1, True, np.ones(1))])
def test_numbers_are_not_cut(module, numbers):
    with pytest.raises(TypeError, match="must be a number that fits"):
        module.numbers(FLAGS, *numbers)


TIMES = xr.DataArray(np.array(["2020-01-01T00", "2020-01-01T06"], dtype="datetime64[ns]"))


@pytest.mark.parametrize(
    ("number", "cause"),
    [
        (TIMES[1] - TIMES[0], "which is a time"),
        (np.timedelta64(6, "ns"), "which is a time"),
        (TIMES.values[0], "which is a time"),
        (datetime.timedelta(hours=6), "found datetime.timedelta"),
        (np.ma.masked, "which is masked"),
        (np.ma.masked_array(3, True), "which is masked"),
        (np.complex128(1), "not that of a real"),
        (np.array("1"), "not that of a real"),
        (np.array(1, object), "not that of a real"),
    ],
)
def test_what_is_more_than_a_number_is_refused(module, number, cause):
    for numbers in (number, True, 1), (1, True, number):
        with pytest.raises(TypeError, match=f"(?s)must be a number that fits.*{cause}"):
            module.numbers(FLAGS, *numbers)
    with pytest.raises(ValueError, match="lower bounds must be"):
        module.total(noise(2, 2), lower={"i": number})


def test_units_are_not_dropped(module):
    pint = pytest.importorskip("pint")
    for hours in pint.Quantity(6.0, "h"), (held := pint.Quantity(np.array(6.0), "h")), xr.DataArray(held):
        with pytest.raises(TypeError, match="must be a number that fits"):
            module.numbers(FLAGS, 1, True, hours)
    for array in (quantity := pint.Quantity(noise(2, 2), "km")), xr.DataArray(quantity, dims=["i", "j"]):
        with pytest.raises(TypeError, match="u has a unit"):
            module.total(array)


def test_a_real_is_rounded_but_never_lost(module):
    assert module.numbers(FLAGS, np.ma.masked_array(1, False), False, 0.1) == (np.float32(0.1), 1 << 40)
    assert module.numbers(FLAGS, 0, False, np.inf)[0] == np.inf
    for real in 1e39, 1e-50, 10**400:
        with pytest.raises(TypeError, match="fits float32"):
            module.numbers(FLAGS, 0, False, real)


def test_overloads_go_by_type(module):
    total, single = noise(9), noise(9).astype("f4")
    module.add(total, noise(9) * 2)
    module.add(single, 0.5)
    assert_array_equal(total, noise(9) * 3)
    assert_array_equal(single, noise(9) + 0.5)
    with pytest.raises(TypeError, match="u must be a number that fits float32"):
        module.add(single, single)
    with pytest.raises(TypeError, match="u must hold float64, but holds float32"):
        module.add(total, single)


def test_a_column_kernel_updates_its_array(module):
    q = noise(12)
    module.accumulate(q, 1)
    assert_array_equal(q, noise(12).cumsum())


def test_wrong_halos(module):
    with pytest.raises(ValueError, match="a needs a halo of 2 on both sides along i, but has only 3 points"):
        module.indices_inside(np.zeros((3, 5)), np.zeros((5, 3)), np.zeros(8, np.int64))
    for widths, cause in ((-1, 0), "found -1 for u"), ((1, -2), "found -2 for v"):
        with pytest.raises(RuntimeError, match=cause):
            module.declare_halos(types.ModuleType("target"), *widths)


def test_a_domain_limits_what_is_written(module):
    out, u = np.full((9, 8, 3), SENTINEL), noise(9, 8, 3)
    module.skew(out, u, 1, lower={"i": -1, "j": -1}, domain={"i": range(0, 7), "j": range(2, 5), "k": range(1, 3)})
    expected = np.full((9, 8, 3), SENTINEL)
    expected[1:-1, 3:6, 1:] = skewed(u)[:, 2:5, 1:]
    assert_array_equal(out, expected)


@pytest.mark.parametrize(
    ("named", "cause"),
    [
        ({"domain": {"k": range(2)}}, r"domain must be a dict of range.* of u \(i, j\)"),
        ({"domain": {"i": range(0, 2, 2)}}, "domain must be"),
        ({"domain": {"i": range(1, -1)}}, "never counts from the end"),
        ({"domain": {"i": (0, 2)}}, "domain must be"),
        ({"domain": {"i": range(2**62)}}, r"within 2\^60"),
        ({"domain": {"i": range(3)}}, r"must cover \[0, 3\) along i"),
        ({"lower": (1, 1)}, "lower bounds must be a dict"),
        ({"u_lower": {"i": 0.5}}, "lower bounds must be a dict"),
        ({"u_lower": {"i": -(2**63)}}, "lower bounds must be a dict"),
        ({"u_lower": {"i": 2**63 - 1}}, r"within 2\^60"),
        ({"stream": 0}, "a stream is for arrays on a GPU"),
    ],
)
def test_wrong_options(module, named, cause):
    with pytest.raises(ValueError, match=cause):
        module.total(noise(2, 2), **named)


def test_other_threads_run_during_a_call(module):
    started = np.zeros(1, np.intc)

    def answer():
        while not started[0]:
            time.sleep(0.001)
        module.answer()

    threading.Thread(target=answer, daemon=True).start()
    assert module.await_answer(started)


FORKING = """
import importlib.util, os, signal, sys, numpy
routines = importlib.util.module_from_spec(spec := importlib.util.spec_from_file_location("routines", sys.argv[1]))
spec.loader.exec_module(routines)
u = numpy.ones((600, 600))
routines.total(u)
child = os.fork()
signal.alarm(60)
print(routines.total(u), child and os.waitpid(child, 0)[1])
"""


def test_a_forked_process_has_threads_of_its_own(module, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    assert subprocess.check_output([sys.executable, "-c", FORKING, module.__file__], text=True) == "360000.0 0\n" * 2


@pytest.mark.parametrize(
    ("names", "cause"),
    [
        (("f", "stream", "stream"), "two arguments called stream"),
        (("f", "u", "u"), "two arguments called u;"),
        (("f", "u_lower", "u_lower"), "two arguments called u_lower"),
        (("f", "a b", "a b"), 'only letters, digits and underscores; found "a b"'),
        (("", "a", "a"), "starts with a letter"),
        (("f", "a", "b"), "need the same parameters"),
        (("f", "a", "a"), "need the same parameters"),
        (("taken", "a", "a"), "already has something called taken"),
    ],
)
def test_wrong_declarations(module, names, cause):
    target = types.ModuleType("target")
    target.taken = 1
    with pytest.raises(RuntimeError, match=cause):
        module.declare(target, *names)


def test_help_shows_the_parameters(module):
    assert module.total.__doc__.startswith("total(u: object, *, domain: dict[str, range] | None = None,")
    assert "-> tuple[float, int]" in module.numbers.__doc__
    assert "total: inout float64[i]; u: in float64[i]\ntotal: inout float32[i]; u: in float32" in module.add.__doc__
