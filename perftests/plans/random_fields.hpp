// The arguments of the random programs, whose sources random_problems.py writes.
#pragma once

#include <cstddef>
#include <isotach/isotach.hpp>

#include "harness/array.hpp"
#include "harness/target.hpp"
#include "plans/library.hpp"

namespace perftests::plans {

using iso::dims::i;
using iso::dims::j;
using iso::dims::k;

template <class T, auto... Dimension>
using field = iso::field<T, backend::memory_space, decltype(iso::domain{Dimension.range(0, 1)...})>;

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
