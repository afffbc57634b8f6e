"""The options that choose winds from a file. They stand apart from the reader, whose libraries are slow to load."""

import argparse
from collections.abc import Callable

WIND_OPTIONS = "u", "v", "index", "missing"


def add_wind_options(add: Callable[..., object]) -> None:
    add("--u", metavar="NAME", help="the eastward wind's variable, if it is not recognised")
    add("--v", metavar="NAME", help="the northward wind's variable")
    add("--index", type=_index, nargs="+", action="extend", metavar="DIM=N", help="for other dimensions (default: 0)")
    add("--missing", choices=["refuse", "calm"], help="what to make of missing values (default: refuse)")


def _index(text: str) -> tuple[str, int]:
    dimension, _, index = text.rpartition("=")
    if not (dimension and index.isdecimal()):
        raise argparse.ArgumentTypeError(f"needs a dimension and an index from 0, as in time=6, not '{text}'")
    return dimension, int(index)
