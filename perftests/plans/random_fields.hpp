// The arguments of the random programs, whose sources random_problems.py writes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <isotach/isotach.hpp>
#include <isotach/mesh/mesh.hpp>
#include <random>
#include <type_traits>
#include <vector>

#include "harness/array.hpp"
#include "harness/target.hpp"
#include "plans/library.hpp"

namespace perftests::plans {

using iso::dims::cell, iso::dims::edge, iso::dims::vertex, iso::dims::slot;
using iso::dims::i, iso::dims::j, iso::dims::k;

/// The points in a row of a mesh, which are in the proportions of a triangulation's.
template <class Location>
int row_of(Location /*where*/, shape size) {
    return size.ni *
           (std::is_same_v<Location const, decltype(cell)>   ? 2
            : std::is_same_v<Location const, decltype(edge)> ? 3
                                                             : 1) /
           2;
}

auto all_of(auto where, shape size) { return where.range(0, row_of(where, size) * size.nj); }

/// A neighbour lies a step or two along its point's row, or the row on either side. One in 50 may be missing.
template <int Slots, iso::completeness Kind>
auto random_table(auto from, auto to, shape size) {
    int const length = row_of(from, size);
    int const other = row_of(to, size);
    std::minstd_rand random(Slots);
    std::vector<int> entries;
    for (int n = 0; n < length * size.nj * Slots; ++n) {
        int const x = (n / Slots % length * other / length) + static_cast<int>(random() % 5) - 2;
        int const y = (n / Slots / length) + (n % Slots % 3) - 1;
        bool const is_missing = Kind == iso::incomplete && random() % 50 == 0;
        entries.push_back(is_missing ? -1 : std::clamp((y * other) + x, 0, (other * size.nj) - 1));
    }
    auto const table = iso::view(entries.data(), iso::domain{slot.range(0, Slots), all_of(from, size)}, {1, Slots});
    return iso::make_connectivity<Slots, Kind>(backend{}, table, all_of(to, size), {.missing = {-1}});
}

template <class T, class... Dims>
auto random_field(int seed, iso::domain<Dims...> const& bounds) {
    auto made = iso::make_field<T>(backend{}, bounds);
    int const sizes[] = {static_cast<int>(bounds.size(Dims{}))..., 1, 1};
    std::ptrdiff_t const strides[] = {made.stride(Dims{})..., 0, 0};
    target::fill_random(array_ref<T>{made.origin(), strides[1], strides[2]}, {sizes[0], sizes[1], sizes[2]}, seed,
                        T{1});
    return made;
}

}  // namespace perftests::plans
