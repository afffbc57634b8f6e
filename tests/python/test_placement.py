"""Where a call's arrays lie: by indices, declarations, sizes and coordinates. Nothing else is guessed."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_array_equal
from python_cases import noise, skewed


def placed(routine, a, b, **named):
    """The domain along i and j, and then where a and b start. Shapes are along (i, j)."""
    a, b = (np.zeros(each) if isinstance(each, tuple) else each for each in (a, b))
    routine(a, b.T, found := np.zeros(8, np.int64), **named)
    return tuple(found)


@pytest.mark.parametrize(
    ("routine", "a", "b", "named", "expected"),
    [
        ("indices", (4, 3), (4, 3), {}, (0, 4, 0, 3, 0, 0, 0, 0)),
        ("indices", (4, 3), (4, 3), {"domain": {"i": range(1, 3)}}, (1, 3, 0, 3, 0, 0, 0, 0)),
        ("indices", (4, 3), (2, 3), {"domain": {"i": range(1, 3)}}, (1, 3, 0, 3, 0, 0, 1, 0)),
        ("indices", (4, 3), (4, 5), {"lower": {"j": -7}}, (0, 4, -7, -4, 0, -7, 0, -7)),
        ("indices", (4, 3), (8, 3), {"b_lower": {"i": -3}}, (0, 4, 0, 3, 0, 0, -3, 0)),
        ("indices", (4, 3), (4, 3), {"a_lower": {"i": 9}}, (9, 13, 0, 3, 9, 0, 9, 0)),
        ("indices", (4, 3), (8, 3), {"lower": {"i": 5}, "a_lower": {"i": np.int32(9)}}, (9, 13, 0, 3, 9, 0, 5, 0)),
        ("indices_inside", (8, 5), (8, 5), {}, (0, 4, 0, 3, -2, -1, -2, -1)),
        ("indices_inside", (8, 5), (4, 5), {}, (0, 4, 0, 3, -2, -1, 0, -1)),
        ("indices_inside", (8, 5), (8, 5), {"lower": {"i": 10}}, (12, 16, 0, 3, 10, -1, 10, -1)),
        ("indices_inside", (8, 5), (4, 3), {"domain": {"i": range(-1, 2)}}, (-1, 2, 0, 3, -2, -1, 0, 0)),
        ("indices_of_faces", (5, 3), (8, 3), {}, (0, 5, 0, 3, 0, 0, -2, 0)),
        ("indices_of_cells", (4, 3), (5, 5), {}, (0, 4, 0, 3, 0, 0, 0, -1)),
    ],
)
def test_what_places_an_array(module, routine, a, b, named, expected):
    assert placed(getattr(module, routine), a, b, **named) == expected


@pytest.mark.parametrize(
    ("routine", "a", "b", "named", "cause"),
    [
        ("indices", (10, 15), (200, 300), {}, "where b lies along i: it has 200 points.* has 10; pass b_lower"),
        ("indices", (4, 3), (4, 4), {}, "where b lies along j"),
        ("indices", (4, 3), (4, 1), {}, "where b lies along j"),
        ("indices", (4, 3), (8, 3), {"domain": {"i": range(1, 3)}}, "where b lies along i"),
        ("indices", (4, 3), (8, 5), {"b_lower": {"i": -3}}, "where b lies along j"),
        ("indices", (4, 3), (4, 3), {"b_lower": {"i": -3}}, "pass a_lower"),
        ("indices_inside", (8, 5), (6, 5), {}, "where b lies along i"),
        ("indices_of_faces", (5, 3), (9, 3), {}, "b is declared to have 8 points along i"),
        ("indices_of_cells", (4, 3), (4, 5), {}, "b is declared to have 5 points along i"),
    ],
)
def test_nothing_is_guessed(module, routine, a, b, named, cause):
    with pytest.raises(ValueError, match=cause):
        placed(getattr(module, routine), a, b, **named)


def test_an_array_can_be_exactly_what_is_read(module):
    cells, faces = noise(8), noise(7)
    module.to_faces(out := np.zeros(7), cells, faces)
    assert_array_equal(out, np.diff(cells) + 100 * faces)
    module.to_faces(out, cells, cells)  # The second is as large as the first, which is placed.
    assert_array_equal(out, np.diff(cells) + 100 * cells[1:])
    with pytest.raises(ValueError, match="it has 10 points, where the domain has 7 and the program reads 8"):
        module.to_faces(out, noise(10), faces)
    with pytest.raises(ValueError, match=r'"u" must cover \[-1, 7\)'):
        module.to_faces(out, faces, faces)


def test_a_field_does_not_say_where_a_plain_array_lies(module):
    field = module.numbered(6, 3)  # From (-1, 2).
    with pytest.raises(ValueError, match="pass a_lower"):
        module.indices(np.zeros((4, 3)), field, np.zeros(8, np.int64))
    assert placed(module.indices, field, (6, 3)) == (-1, 5, 2, 5, -1, 2, -1, 2)


def along_i(coordinates, values=None):
    return xr.DataArray(np.zeros(len(coordinates)) if values is None else values, {"i": coordinates}, "i")


LONGITUDES = np.arange(8) * 45.1
DAYS = np.datetime64("2020-01-01", "ns") + np.arange(8) * np.timedelta64(1, "D")


@pytest.mark.parametrize("whole", [LONGITUDES, -LONGITUDES, np.arange(8), DAYS, np.array(list("qwertzui"))])
@pytest.mark.parametrize("part", [slice(0, 4), slice(3, 8), slice(5, 6), slice(None)])
def test_coordinates_place_a_region(module, whole, part):
    module.add(total := along_i(whole[part]), along_i(whole, noise(8)))
    assert_array_equal(total, noise(8)[part])


def test_coordinates_in_single_precision_are_the_same(module):
    module.add(total := along_i(LONGITUDES[5:].astype("f4")), along_i(LONGITUDES, noise(8)))
    assert_array_equal(total, noise(8)[5:])


@pytest.mark.parametrize(
    "other", [LONGITUDES - 180.4, LONGITUDES[::2], LONGITUDES + 22, LONGITUDES[:4] + 1, np.roll(LONGITUDES, 4), DAYS]
)
def test_coordinates_that_disagree_are_refused(module, other):
    with pytest.raises(ValueError, match="coordinates of total and u disagree along i"):
        module.add(total := along_i(other), along_i(LONGITUDES, noise(8)))
    assert not total.any()


def test_coordinates_come_before_sizes_and_must_suit_indices(module):
    u = along_i(LONGITUDES, noise(8))
    with pytest.raises(ValueError, match='"u" must cover'):
        module.to_faces(along_i(LONGITUDES[:7]), u, u)
    with pytest.raises(ValueError, match="coordinates along i disagree with the indices"):
        module.add(along_i(LONGITUDES[2:]), u, lower={"i": 0})
    module.add(total := along_i(LONGITUDES[2:]), u.variable, lower={"i": 0})
    assert_array_equal(total, noise(8)[:6])


@pytest.mark.parametrize("mode", ["wrap", "constant"])
def test_a_padded_array_keeps_its_place(module, mode):
    u = xr.DataArray(noise(8, 3, 2), {"i": LONGITUDES, "j": [1.0, 2, 3]}, list("ijk"))
    padded = u.pad(i=1, j=1, mode=mode)
    module.skew(out := xr.zeros_like(u), padded, 1)
    assert_array_equal(out, skewed(padded.values))


def test_the_coordinates_of_faces_lie_between_those_of_cells(module):
    def plane(coordinates, rows):
        return xr.DataArray(np.zeros((len(coordinates), rows)), {"i": coordinates}, list("ij"))

    cells, faces = np.arange(8) + 0.5, np.arange(9.0)
    assert placed(module.indices_of_cells, plane(cells[3:5], 3), plane(faces, 5))[6] == -3
    assert placed(module.indices_of_faces, plane(faces[1:4], 3), plane(cells, 3))[6] == -1
    with pytest.raises(ValueError, match="declare the one on the faces staggered"):
        placed(module.indices, plane(cells, 3), plane(faces[1:], 3))


def test_other_coordinates_must_agree(module):
    def on_mesh(longitudes):
        return xr.DataArray(noise(8), {"lon": ("i", longitudes)}, "i")

    module.add(total := on_mesh(LONGITUDES.astype("f4")), on_mesh(LONGITUDES))
    assert_array_equal(total, 2 * noise(8))
    for other in on_mesh(LONGITUDES + 1), on_mesh(LONGITUDES[[0, 2, 1, 3, 4, 5, 6, 7]]):
        with pytest.raises(ValueError, match="disagree in 'lon'"):
            module.add(other, on_mesh(LONGITUDES))
    with pytest.raises(ValueError, match="disagree in 'i'"):
        module.add(along_i(LONGITUDES + 1).drop_indexes("i"), along_i(LONGITUDES))
