// Each caller runs diffusion `calls` times. `next` and `nu` have n x n x 1 points, and `u` a halo of two besides.
#pragma once

extern "C" {
using caller = void(int calls, int n, double* next, double const* u, double const* nu);
caller from_cpp, from_fortran, from_fortran_with_indices;
}
