// One thread's loops over a kernel, in blocks of one pack by a few rows. Packs are aligned for the first target.
#pragma once

#include <isotach/backend/openmp/access.hpp>
#include <isotach/backend/openmp/prefetch.hpp>
#include <isotach/kernel/block.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/sid/contiguous.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The real type that most of a program's nodes have.
template <class Typed>
using main_real = std::conditional_t<(mp::mp_count<typename Typed::elements, float>::value >
                                      mp::mp_count<typename Typed::elements, double>::value),
                                     float, double>;

template <class Blocked, bool Gather, class Arguments>
[[gnu::noinline, gnu::flatten]] void sweep_blocks(Arguments const arguments, bool stream) {
    using access = pack_access<main_real<typename Blocked::program>, Blocked::row_axis, Gather>;
    using first_target = typename Arguments::template member_type<0>;
    constexpr int row_axis = Blocked::row_axis;
    constexpr index width = access::width;
    box<Arguments::rank> const size{{}, arguments.where.box.hi - arguments.where.box.lo};
    index const length = size.hi[0];

    point<Arguments::rank> at;
    do {
        for (at[row_axis] = 0; at[row_axis] < size.hi[row_axis]; at[row_axis] += Blocked::rows) {
            int const rows = static_cast<int>(lesser<index>(Blocked::rows, size.hi[row_axis] - at[row_axis]));
            auto const row = arguments.at(at);
            auto const address = reinterpret_cast<std::uintptr_t>(item<0>(row.each));
            index const skew = Gather ? 0 : address / sizeof(typename first_target::element_type) % width;
            for (index x = -skew; x < length; x += width) {
                // Unless every argument has room around its rows, a pack at either end moves inside.
                index const start = Arguments::roomy || Gather ? x : greater<index>(lesser(x, length - width), 0);
                access const lanes{rows, length, x, start, stream};
                auto const cursor = row + arguments.stride(mp::mp_first<typename Arguments::domain_type>{}) * start;
                prefetch_next_block<Blocked>(arguments, cursor,
                                             std::make_integer_sequence<int, Blocked::contents.loaded.count>{});
                block<Blocked, Arguments, access>::run(arguments, cursor, lanes);
            }
        }
    } while (advance_in(size, at, 1, row_axis));
}

/// The most rows, up to `Rows`, that save a twentieth of the work of half as many. More rows cost registers.
template <class Kernel, int Rows>
constexpr int rows_that_pay() {
    if constexpr (Rows == 1)
        return 1;
    else if constexpr (10 * blocked<Kernel, 1, Rows>::order.work() <= 19 * blocked<Kernel, 1, Rows / 2>::order.work())
        return Rows;
    else
        return rows_that_pay<Kernel, Rows / 2>();
}

/// Runs a kernel on the whole domain of `arguments`.
template <class Kernel, int MostRows, class Arguments>
void sweep(Arguments const& arguments, bool stream) {
    using whole_packs = blocked<Kernel, 1, rows_that_pay<Kernel, MostRows>()>;
    if constexpr (Arguments::roomy)
        sweep_blocks<whole_packs, false>(arguments, stream);
    else if (is_contiguous(arguments) &&
             arguments.where.box.size(0) >= packed<main_real<typename Kernel::program>>::width)
        sweep_blocks<whole_packs, false>(as_contiguous(arguments), stream);
    else
        sweep_blocks<blocked<Kernel, 1, 1>, true>(arguments, false);
}

}  // namespace isotach::detail
