"""Reductions and prefixes of random programs, on grids and meshes."""
