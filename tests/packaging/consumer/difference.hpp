// The smallest use of the library that launches a kernel.
#pragma once

#include <isotach/isotach.hpp>

#ifndef _OPENMP
#error "isotach::isotach must turn on OpenMP"
#endif
#if defined(ISOTACH_REPRODUCIBLE) ? defined(LINKS_isotach) : defined(LINKS_reproducible)
#error "isotach::reproducible, and only that target, must turn on the mode"
#endif

namespace iso = isotach;
using iso::dims::i;

inline constexpr iso::stencil difference = [](auto u) { return iso::pow(u(i + 1) - u(), 1); };

bool differences_are_right(auto backend) {
    double const squares[] = {0, 1, 4, 9};
    double result[3] = {};
    iso::domain const faces{i.range(0, 4)};
    iso::domain const cells{i.range(0, 3)};
    auto u = iso::make_field<double>(backend, faces);
    auto out = iso::make_field<double>(backend, cells);
    iso::copy(backend, iso::into(u), iso::view(&squares[0], faces, {1}));
    iso::run<difference>(backend, cells, iso::into(out), u);
    iso::copy(backend, iso::into(iso::view(&result[0], cells, {1})), out);
    backend.wait();
    return result[0] == 1 && result[1] == 3 && result[2] == 5;
}
