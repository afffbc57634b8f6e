// Sums of a kernel that does little but load, as a dot product does. They stay in registers, since passing the values
// through a buffer would take as long as loading them.
#pragma once

#include <isotach/backend/openmp/sweep.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A thread takes this many parts of its box side by side. Their additions overlap, and a core keeps more loads in
/// flight from several pages than from one (Intel Xeon).
inline constexpr int summed_parts = 4;

template <class Kernel, class Arguments>
inline constexpr bool sums_in_registers =
    !Kernel::is_indirect && Kernel::row_axis != 0 && Kernel::guard_count == 0 && Kernel::target_count <= 2 &&
    block_axis_of<Arguments> < 0 && tiled_kernel<Kernel, 1, 1>::order.work() <= 8;

/// Adds a pack of reals to a pack of doubles.
template <class Batch, class Doubles>
[[gnu::always_inline]] inline void add_widened(Doubles& sum, Batch values) {
    constexpr int width = simd::width<Doubles>;
    using part = simd::vector<simd::lane_type<Batch>, width>;
    auto const parts = __builtin_bit_cast(local_array<part, simd::width<Batch> / width>, values);
    for (part const& each : parts.values) sum += __builtin_convertvector(each, Doubles);
}

/// Adds each target's values on the kernel's box to its total. Rows must be contiguous, and padded or at least a pack
/// long.
template <class Lanes, class Kernel, class Arguments, int... Out>
[[gnu::noinline, gnu::flatten]] void sum_tiles(bound_kernel<Kernel, Arguments> const work, double* totals,
                                               std::integer_sequence<int, Out...>) {
    using shaped = tiled_kernel<Kernel, 1, 1>;
    using access = pack_access<Lanes, Kernel::row_axis, false>;
    using real_type = typename Lanes::real_type;
    using batch = typename Lanes::batch;
    using doubles = typename packed<double>::batch;
    static_assert(summed_parts == 4, "the cursors, the unrolling and the total spell each part out");
    constexpr index width = Lanes::width;
    Arguments const& arguments = work.arguments;
    box<Arguments::rank> const starts =
        box<Arguments::rank>{{}, work.bounds().hi - work.bounds().lo}.with(0, 0, 1);  // Of the rows.
    index const length = work.bounds().size(0);
    index const skew = Arguments::padded ? floor_modulo(work.bounds().lo[0], width) : 0;
    auto const rows = static_cast<index>(starts.volume());
    index const share = ceil_divide<index>(rows, summed_parts);
    batch const numbers = Lanes::template generate<real_type>([](int n) { return static_cast<real_type>(n); });

    point<Arguments::rank> at[summed_parts];
    for (int part = 0; part < summed_parts; ++part)
        for (index axis = 1, rest = min_of(part * share, rows - 1); axis < Arguments::rank; rest /= starts.hi[axis++])
            at[part][axis] = rest % starts.hi[axis];

    doubles sums[sizeof...(Out)][summed_parts]{};
    scan_state<shaped, Lanes> none;
    tile_position const place(work.guards, starts.lo);
    for (index row = 0; row < share; ++row) {
        typename Arguments::cursor_type const first[] = {arguments.at(at[0]), arguments.at(at[1]), arguments.at(at[2]),
                                                         arguments.at(at[3])};
        for (index x = -skew; x < length; x += width) {
            access const pack{1, length, x, access::template start_of<Arguments>(x, length), false};
            auto const shift = arguments.stride(mp::mp_first<typename Arguments::domain_type>{}) * pack.start;
#ifndef __NVCC__
#pragma GCC unroll 4
#endif
            for (int part = 0; part < summed_parts; ++part) {
                if (part * share + row >= rows) break;
                auto const cursor = first[part] + shift;
                locals<shaped, Lanes> held;
                register_tile<shaped, Arguments, access> const tile{arguments, cursor, pack, place, held, none};
                tile.template perform<true, true>();
                auto const add = [&](doubles& sum, batch values) {
                    if (!pack.is_whole()) [[unlikely]]
                        values = ((numbers >= static_cast<real_type>(pack.first())) &
                                  (numbers < static_cast<real_type>(pack.last())))
                                     ? values
                                     : batch{};
                    add_widened(sum, values);
                };
                (add(sums[Out][part], stored_as<real_type, Lanes>(tile.template result<Out>().values[0])), ...);
            }
        }
        for (auto& each : at) advance_in(starts, each, 1);
    }

    auto const total_of = [](doubles const* each) {
        doubles const all = (each[0] + each[1]) + (each[2] + each[3]);
        double total = 0;
        for (int lane = 0; lane < simd::width<doubles>; ++lane) total += all[lane];
        return total;
    };
    ((totals[Out] += total_of(sums[Out])), ...);
}

}  // namespace isotach::detail
