// Three-dimensional fields on a rank's part, which is a plain domain or that of a decomposition, and their way to and
// from the host.
#pragma once

#include "common/ranks.hpp"

#include <isotach/isotach.hpp>

// A model sees only those forms of `iso::run` that are declared before it.
#ifdef EXAMPLES_HAVE_MPI
#include <isotach/distributed/distributed.hpp>
#endif

#include <array>
#include <cstddef>
#include <utility>
#include <vector>

namespace examples {

namespace iso = isotach;

template <class... Dims>
iso::domain<Dims...> part_of(iso::domain<Dims...> const& cells) {
    return cells;
}

auto part_of(auto const& cells) { return cells.part(); }

/// Empty if the part is.
auto around_part(auto const& cells, int width, auto... along) {
    return part_of(cells).empty() ? decltype(part_of(cells)){} : part_of(cells).grown(width, along...);
}

/// Host values, with the first dimension fastest.
template <class... Dims>
auto dense(auto* values, iso::domain<Dims...> const& bounds) {
    std::array<iso::index, sizeof...(Dims)> strides{bounds.size(Dims{})...};
    iso::index elements = 1;
    for (iso::index& each : strides) elements *= std::exchange(each, elements);
    return iso::view(values, bounds, strides);
}

/// If one rank lacks the memory, all throw.
template <class Backend, class... Dims>
[[gnu::cold]] auto zeros(Backend const& backend, iso::domain<Dims...> const& bounds, char const* name) {
    iso::field<double, typename Backend::memory_space, iso::domain<Dims...>> made;
    ranks::together([&] {
        made = iso::make_field<double>(backend, bounds, name);
        iso::copy(backend, iso::into(made), 0.0);
    });
    return made;
}

/// A field on `bounds` that has `value(indices...)` on `points`, and zeros elsewhere.
template <class Backend, class... Dims>
[[gnu::cold]] auto tabulated(Backend const& backend, iso::domain<Dims...> const& bounds,
                             iso::domain<Dims...> const& points, char const* name, auto const& value) {
    auto made = zeros(backend, bounds, name);
    ranks::together([&] {
        std::vector<double> values(static_cast<std::size_t>(points.size()));
        double* next = values.data();
        iso::naive{}.for_each(points, [&](auto... at) { *next++ = value(at...); });
        iso::copy(backend, points, iso::into(made), dense(values.data(), points));
        backend.wait();
    });
    return made;
}

/// The values of `field` on `points`. Only the first rank gets any.
[[gnu::cold]] std::vector<double> collected(auto const& backend, [[maybe_unused]] auto const& cells, auto const& field,
                                            auto const& points) {
    std::vector<double> values;
    ranks::on_first([&] { values.resize(static_cast<std::size_t>(points.size())); });
    if constexpr (requires { cells.part(); })
        gather(backend, cells, iso::into(dense(values.data(), points)), field);
    else
        iso::copy(backend, iso::into(dense(values.data(), points)), field);
    backend.wait();
    return values;
}

}  // namespace examples
