"""Random column kernels."""
