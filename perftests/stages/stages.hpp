// The call between the long program whose compile time is taken, program.cpp, and its check, check.cpp.
#pragma once

#include <isotach/isotach.hpp>

namespace perftests::stages {

namespace iso = isotach;
using iso::dims::i;
using iso::dims::j;
using iso::dims::k;

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif

using box = decltype(iso::domain{i.range(0, 1), j.range(0, 1), k.range(0, 1)});
using field = iso::field<double, backend::memory_space, box>;

/// Both forms repeat a group of four stages, with constants that differ from group to group.
inline constexpr int group_size = 4;

struct description {
    int groups = 0;
    bool has_diamonds = false;
};

description describe();

/// `u` and `c` need a halo of two for each group.
void run(box const& cells, field& out, field const& u, field const& c);

}  // namespace perftests::stages
