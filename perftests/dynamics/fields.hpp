// The types of Isotach's fields, which hold the arrays of the grid and those with the levels first.
#pragma once

#include <isotach/isotach.hpp>

#include <type_traits>

namespace perftests::dynamics {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::k;

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif
using memory = backend::memory_space;

template <class Real>
using grid_field = iso::field<Real, memory, decltype(iso::domain{i.range(0, 0), j.range(0, 0), k.range(0, 0)})>;

template <class Real, class Location>
using column_field = iso::field<Real, memory, decltype(iso::domain{k.range(0, 0), Location{}.range(0, 0)})>;

}  // namespace perftests::dynamics
