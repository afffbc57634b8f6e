// Fields on a rank's part of a grid, which is given as a plain rectangle or as a decomposition of one.
#pragma once

#include "common/plane.hpp"
#include "common/ranks.hpp"

#include <isotach/isotach.hpp>

// A model sees only those forms of `iso::run` that are declared before it.
#ifdef EXAMPLES_HAVE_MPI
#include <isotach/distributed/distributed.hpp>
#endif

#include <concepts>
#include <functional>

namespace examples {

using formula = std::function<double(iso::index x, iso::index y)>;

/// A field on `bounds` that has `value` on `part`, and zeros elsewhere. Cold code compiles faster.
[[gnu::cold]] auto field_on_part(auto const& backend, rectangle_type const& part, rectangle_type const& bounds,
                                 char const* name, formula const& value) {
    plane const host =
        tabulate(part.size(i), part.size(j), [&](auto x, auto y) { return value(part.lo(i) + x, part.lo(j) + y); });
    auto field = iso::make_field<double>(backend, bounds, name);
    iso::copy(backend, iso::into(field), 0.0);
    iso::copy(backend, part, iso::into(field), iso::view(host.values.data(), part, {1, host.nx}));
    backend.wait();
    return field;
}

/// The field of `value` on this rank's cells, inside a halo of zeros. If one rank lacks the memory, all throw.
template <class Backend, class Cells>
[[gnu::cold]] auto field_of(Backend const& backend, Cells const& cells, int halo, char const* name,
                            formula const& value) {
    if constexpr (std::same_as<Cells, rectangle_type>) {
        return field_on_part(backend, cells, cells.grown(halo, i, j), name, value);
    } else {
        iso::field<double, typename Backend::memory_space, rectangle_type> field;
        ranks::together([&] { field = field_on_part(backend, cells.part(), cells.grown(halo, i, j), name, value); });
        return field;
    }
}

}  // namespace examples
