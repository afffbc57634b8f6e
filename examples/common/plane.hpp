// A two-dimensional host array, for setting a model up and for reading its results.
#pragma once

#include <isotach/isotach.hpp>

#include <cstddef>
#include <vector>

namespace examples {

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

/// The points [0, nx) x [0, ny).
inline auto rectangle(iso::index nx, iso::index ny) { return iso::domain{i.range(0, nx), j.range(0, ny)}; }
using rectangle_type = decltype(rectangle(0, 0));

/// Values on `rectangle(nx, ny)`, with i fastest.
struct plane {
    iso::index nx = 0;
    iso::index ny = 0;
    std::vector<double> values = std::vector<double>(static_cast<std::size_t>(nx * ny));

    double& operator()(iso::index x, iso::index y) { return values[static_cast<std::size_t>(x + (nx * y))]; }
    double operator()(iso::index x, iso::index y) const { return values[static_cast<std::size_t>(x + (nx * y))]; }
};

plane tabulate(iso::index nx, iso::index ny, auto const& value) {
    plane result{.nx = nx, .ny = ny};
    for (iso::index y = 0; y < ny; ++y)
        for (iso::index x = 0; x < nx; ++x) result(x, y) = value(x, y);
    return result;
}

/// A field that holds `host`, inside a halo of zeros.
auto upload(auto const& backend, plane const& host, char const* name, int halo = 0) {
    auto const interior = rectangle(host.nx, host.ny);
    auto field = iso::make_field<double>(backend, interior.grown(halo, i, j), name);
    iso::copy(backend, iso::into(field), 0.0);
    iso::copy(backend, interior, iso::into(field), iso::view(host.values.data(), interior, {1, host.nx}));
    backend.wait();
    return field;
}

/// The values of `field` on `rectangle(nx, ny)`.
plane download(auto const& backend, auto const& field, iso::index nx, iso::index ny) {
    plane host{.nx = nx, .ny = ny};
    iso::copy(backend, iso::into(iso::view(host.values.data(), rectangle(nx, ny), {1, nx})), field);
    backend.wait();
    return host;
}

}  // namespace examples
