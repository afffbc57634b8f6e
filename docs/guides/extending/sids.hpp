// Two SIDs: a model's own array class, and a field that is computed where it is read.
#pragma once

#include <isotach/isotach.hpp>
#include <type_traits>
#include <vector>

namespace lesson {

using isotach::dims::i, isotach::dims::j;

/// An array whose indices start at 1.
struct plane {
    using memory_space = isotach::host_memory;

    isotach::index nx, ny;
    std::vector<double> values = std::vector<double>(nx * ny);

    auto bounds() const { return isotach::domain{i.range(1, nx + 1), j.range(1, ny + 1)}; }
    double* origin() { return values.data(); }
    double const* origin() const { return values.data(); }
    static auto stride(isotach::dimension<"i">) { return std::integral_constant<isotach::index, 1>{}; }
    isotach::index stride(isotach::dimension<"j">) const { return nx; }
    static char const* name() { return "plane"; }
};

/// The Coriolis parameter f0 + beta * j. It lacks i, and so is constant along it.
struct beta_plane {
    using memory_space = isotach::any_memory;

    double f0, beta;
    isotach::index ny;

    struct cursor {
        double f0, beta;
        isotach::index row;

        constexpr double operator*() const { return f0 + beta * double(row); }
        constexpr cursor operator+(isotach::index step) const { return {f0, beta, row + step}; }
    };

    auto bounds() const { return isotach::domain{j.range(1, ny + 1)}; }
    cursor origin() const { return {f0, beta, 1}; }
    static isotach::index stride(isotach::dimension<"j">) { return 1; }
};

static_assert(isotach::sid<plane> && isotach::sid<beta_plane>);

}  // namespace lesson
