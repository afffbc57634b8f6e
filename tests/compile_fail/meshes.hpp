// What the misuses of a mesh share.
#pragma once

#include <isotach/mesh/mesh.hpp>

#include "misuse.hpp"

using iso::dims::cell, iso::dims::edge, iso::dims::slot;

using cells = iso::field<double, backend::memory_space, iso::domain<iso::dimension<"cell">>>;
using edges = iso::field<double, backend::memory_space, iso::domain<iso::dimension<"edge">>>;
using edges_of_cells = iso::connectivity<backend::memory_space, decltype(cell), decltype(edge), 3, iso::incomplete>;

inline constexpr iso::stencil total = [](auto c2e, auto u) { return iso::sum_over(c2e, u); };
