// What the files here share. Each has one misuse, and its first line is a part of the message that it must give.
#pragma once

#include <isotach/isotach.hpp>

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

inline constexpr iso::stencil twice = [](auto u) { return 2 * u(); };

template <auto const& Program, class Output = double, class Memory = iso::host_memory>
void run_on_row(Output* to, double const* from) {
    iso::domain const row{i.range(0, 8)};
    iso::run<Program>(iso::naive{}, row, iso::into(iso::view(to, row, {1})), iso::view<Memory>(from, row, {1}));
}
