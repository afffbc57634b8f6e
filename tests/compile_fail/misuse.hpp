// What the files here share. Each has one misuse. Its first line is a part of the message that it must give, and the
// line that the compiler must show ends in an arrow. A second line may say "Also under nvcc" or "Only under nvcc".
#pragma once

#include <isotach/isotach.hpp>

namespace iso = isotach;
using iso::dims::i, iso::dims::j;

#ifdef __NVCC__
using backend = iso::cuda;
using other_memory = iso::host_memory;
#else
using backend = iso::naive;
using other_memory = iso::device_memory;
#endif

inline constexpr iso::domain row{i.range(0, 8)};
using real_row = iso::field<double, backend::memory_space, iso::domain<iso::dimension<"i">>>;

inline constexpr iso::stencil twice = [](auto u) { return 2 * u(); };
inline constexpr iso::stencil add = [](auto a, auto b) { return a() + b(); };

template <auto const& Program>
void run_on_row(real_row& to, real_row const& from) {
    iso::run<Program>(backend{}, row, iso::into(to), from);
}
