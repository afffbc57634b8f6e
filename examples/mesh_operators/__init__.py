"""Gradient, divergence, curl and Laplacian on meshes from UGRID, MPAS and ICON files."""
