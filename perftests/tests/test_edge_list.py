"""The edges that edge_list.py finds from the corners of cells."""

import sys
from itertools import product
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1]))

from edge_list import edges_of, merged_corners


def test_an_octahedron_closes_at_the_poles_and_the_date_line():
    quarters = [(n * np.pi / 2, (n + 1) * np.pi / 2) for n in range(-2, 2)]
    faces = list(product(quarters, (-np.pi / 2, np.pi / 2)))
    longitudes = np.array([[west, east, west] for (west, east), _ in faces])
    latitudes = np.array([[0, 0, pole] for _, pole in faces])

    edges = edges_of(merged_corners(longitudes, latitudes))

    assert edges.dtype == np.int32
    assert edges[:3].tolist() == [[0, 1], [1, 2], [0, 2]]
    assert np.bincount(edges.ravel()).tolist() == [4] * 6
