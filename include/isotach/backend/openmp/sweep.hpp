// One thread's loops over a kernel, in register tiles of one pack by a few rows. Packs are aligned for the first
// target.
#pragma once

#include <isotach/backend/openmp/access.hpp>
#include <isotach/backend/openmp/blocks.hpp>
#include <isotach/backend/openmp/joined_rows.hpp>
#include <isotach/backend/openmp/lines.hpp>
#include <isotach/backend/openmp/long_scan.hpp>
#include <isotach/backend/openmp/machine.hpp>
#include <isotach/backend/openmp/pointwise.hpp>
#include <isotach/backend/openmp/prefetch.hpp>
#include <isotach/backend/openmp/scan.hpp>
#include <isotach/backend/openmp/slide.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/kernel/register_tile.hpp>
#include <isotach/sid/contiguous.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// More than four rows of half-written cache lines exhaust the buffers of streaming stores (Intel Xeon, AVX2).
template <class Lanes>
inline constexpr int max_rows = sizeof(typename Lanes::batch) < cache_line_bytes ? 4 : 8;

/// A register tile walks along this many rows of arrays at once, at most: with more, prefetching breaks down (AMD Zen
/// 3).
inline constexpr int max_streams = 32;

/// The most rows, up to `Rows`, that save 8% of the work of half as many. More rows cost registers and code.
template <class Kernel, int Rows, int Arrays>
constexpr int rows_that_pay() {
    if constexpr (Rows == 1)
        return 1;
    else if constexpr (Rows * Arrays <= max_streams && tiled_kernel<Kernel, 1, Rows>::order.fits &&
                       100 * tiled_kernel<Kernel, 1, Rows>::order.work() <=
                           184 * tiled_kernel<Kernel, 1, Rows / 2>::order.work())
        return Rows;
    else
        return rows_that_pay<Kernel, Rows / 2, Arrays>();
}

/// A kernel that does little but move data takes four rows even if they share nothing: a core keeps more loads in
/// flight from several pages than from one (Intel Xeon).
template <class Kernel, class Arguments>
inline constexpr bool spreads_over_rows =
    !Kernel::is_indirect && !Kernel::is_scaled && Arguments::padded && Kernel::target_count == 1 &&
    Arguments::arrays <= 4 && only_moves<tiled_kernel<Kernel, 1, 1>>;

/// On AMD Zen 5 it is faster row after row, with only the processor's own prefetching.
template <class Kernel, class Arguments>
bool goes_row_by_row(index rows) {
    return spreads_over_rows<Kernel, Arguments> && (rows == 1 || tunes_for_amd);
}

template <class Kernel, class Lanes, class Arguments>
constexpr int rows_in_tile() {
    if constexpr (Kernel::is_indirect) {
        // Two levels share their neighbours. More make too many streams (Intel Xeon).
        constexpr bool has_levels = Kernel::row_axis != Kernel::program::graph.mesh_axis &&
                                    !is_filler<type_at<typename Arguments::domain_type, Kernel::row_axis>>;
        return has_levels && tiled_kernel<Kernel, 1, 2>::order.fits &&
                       tiled_kernel<Kernel, 1, 2>::order.work() <= cpu::indirect_work
                   ? 2
                   : 1;
    } else if constexpr (spreads_over_rows<Kernel, Arguments>)
        return 4;
    else
        return rows_that_pay<Kernel, max_rows<Lanes>, Arguments::arrays>();
}

template <class Kernel>
using in_two_layers = tiled_kernel<Kernel, 1, 2, 0, -1, 2>;

/// A kernel that is bound by its loads along three axes takes two rows on two layers. That needs AVX-512's registers
/// (AMD Zen 5), and more layers at a time than a reduction hands it.
template <class Kernel, class Lanes, class Arguments>
constexpr bool goes_in_layers() {
    if constexpr (Kernel::plan::fusion.layer_axis < 0 || Kernel::is_indirect || Kernel::plan::model.reduces ||
                  sizeof(typename Lanes::batch) < cache_line_bytes || 4 * Arguments::arrays > max_streams) {
        return false;
    } else {
        constexpr auto const& one = tiled_kernel<Kernel, 1, 1>::order;
        constexpr auto const& four = in_two_layers<Kernel>::order;
        return one.cost <= 2 * one.loads && four.fits && four.loads <= 3 * one.loads;
    }
}

template <class Tiled, class Lanes>
using follower_of = row_follower<typename Lanes::batch, Tiled::rows>;

template <class Tiled, class Lanes, bool Strided, bool Prefetches = true, class Kernel, class Arguments>
[[gnu::noinline, gnu::flatten]] void sweep_tiles(bound_kernel<Kernel, Arguments> const work, bool stream,
                                                 [[maybe_unused]] follower_of<Tiled, Lanes>* follower = nullptr) {
    Arguments const& arguments = work.arguments;
    using access = pack_access<Lanes, Tiled::row_axis, Strided, gains_by_splicing<Tiled, Lanes>>;
    using loaded = std::make_integer_sequence<int, Tiled::io.loaded.count>;
    constexpr int row_axis = Tiled::row_axis;
    constexpr index width = Lanes::width;
    box<Arguments::rank> const size{{}, arguments.where.box.hi - arguments.where.box.lo};
    index const length = size.hi[0];

    scan_state<Tiled, Lanes> none;
    point<Arguments::rank> at;
    do {
        int layers = 1;
        if constexpr (Tiled::layers > 1) {
            if (at[Tiled::layer_axis] % Tiled::layers != 0) continue;
            layers = static_cast<int>(min_of<index>(Tiled::layers, size.hi[Tiled::layer_axis] - at[Tiled::layer_axis]));
        }
        for (at[row_axis] = 0; at[row_axis] < size.hi[row_axis]; at[row_axis] += Tiled::rows) {
            int const rows = static_cast<int>(min_of<index>(Tiled::rows, size.hi[row_axis] - at[row_axis]));
            auto const row = arguments.at(at);
            for (index x = -access::skew(item<0>(row.each)); x < length; x += width) {
                index const start = access::template start_of<Arguments>(x, length);
                auto const cursor = row + arguments.stride(mp::mp_first<typename Arguments::domain_type>{}) * start;
                if constexpr (Prefetches) prefetch_ahead<Tiled, Tiled::rows>(arguments, cursor, loaded{});
                register_tile<Tiled, Arguments, access>::run(
                    arguments, cursor, access{rows, length, x, start, stream, layers},
                    {work.guards, work.bounds().lo + at + point<Arguments::rank>{{start}}}, none);
                if constexpr (Tiled::rows > 1 && !Arguments::padded)
                    if (follower != nullptr) follower->follow(x);
            }
        }
    } while (advance_in(size, at, 1, row_axis));
}

/// Computes the first target into a buffer, a register tile's rows at a time, and streams it from there.
template <class Tiled, class Lanes, class Kernel, class Arguments>
void sweep_buffered(bound_kernel<Kernel, Arguments> const& work) {
    using real_type = typename Lanes::real_type;
    constexpr int row_axis = Tiled::row_axis;
    constexpr index length = 4096 / Tiled::rows;
    constexpr index pitch = length + 16;
    alignas(cache_line_bytes) real_type buffer[Tiled::rows * pitch];

    auto shape = point<Arguments::rank>::all(1);
    shape[row_axis] = Tiled::rows;
    auto const least = shape;
    shape[0] = length;
    tiling(work.bounds(), shape, least, 1).for_each(0, 1, row_axis, [&](box<Arguments::rank> const& part) {
        auto redirected = work.on(part);
        auto& target = item<0>(redirected.arguments.members);
        real_type* const first = std::exchange(target.cursor, buffer);
        index const stride = std::exchange(item<row_axis>(target.strides), pitch);
        follower_of<Tiled, Lanes> follower(part.size(0));
        for (index row = 0; row < part.size(row_axis); ++row) follower.add(first + row * stride, buffer + row * pitch);
        sweep_tiles<Tiled, Lanes, false>(redirected, false, &follower);
        follower.finish();
    });
}

/// Packs can be streamed straight from a register tile only if its rows are whole cache lines apart.
template <class Tiled, class Lanes, class Kernel, class Arguments>
void sweep_contiguous(bound_kernel<Kernel, Arguments> const& work, bool stream) {
    auto const& target = item<0>(work.arguments.members);
    auto const stride = item<Tiled::row_axis>(target.strides);
    constexpr index line = cache_line_bytes / sizeof(typename Lanes::real_type);
    if constexpr (Tiled::layers > 1)
        stream &= stride % line == 0 && item<Tiled::layer_axis>(target.strides) % line == 0;
    else if constexpr (Tiled::rows > 1 && Kernel::guarded_axes.of[0] == 0 &&
                       std::is_same_v<decltype(stride), index const> &&
                       pack_access<Lanes, Tiled::row_axis,
                                   false>::template is_native<std::remove_cvref_t<decltype(target)>>)
        if (stream && stride % line != 0) return sweep_buffered<Tiled, Lanes>(work);
    sweep_tiles<Tiled, Lanes, false>(work, stream);
}

template <class Lanes, bool Strided, class Kernel, class Arguments>
void sweep_as(bound_kernel<Kernel, Arguments> const& work, bool stream) {
    if constexpr (Kernel::is_scan) {
        scan_strips<tiled_kernel<Kernel, 1, 1>, Lanes, Strided>(work, stream);
    } else if constexpr (Kernel::slides) {
        slide_strips<Lanes, Strided>(work, stream);
    } else if constexpr (Strided) {
        sweep_tiles<tiled_kernel<Kernel, 1, 1>, Lanes, true>(work, false);
    } else if constexpr (column_axis<Kernel, Arguments> >= 0 ||
                         (has_many_guards<Kernel> &&
                          (Kernel::is_indirect || rows_in_tile<Kernel, Lanes, Arguments>() == 1))) {
        line_sweep<Lanes, Kernel, Arguments>::run(work, stream && column_axis<Kernel, Arguments> <= 0);
    } else {
        using whole_packs = std::conditional_t<goes_in_layers<Kernel, Lanes, Arguments>(), in_two_layers<Kernel>,
                                               tiled_kernel<Kernel, 1, rows_in_tile<Kernel, Lanes, Arguments>()>>;
        if constexpr (spreads_over_rows<Kernel, Arguments>)
            if (goes_row_by_row<Kernel, Arguments>(work.bounds().size(Kernel::row_axis)))
                return sweep_tiles<tiled_kernel<Kernel, 1, 1>, Lanes, false, false>(work, stream);
        if constexpr (Arguments::padded)
            sweep_tiles<whole_packs, Lanes, false>(work, stream);
        else
            sweep_contiguous<whole_packs, Lanes>(work, stream);
    }
}

/// Runs a kernel on its whole box.
template <class Lanes, class Kernel, class Arguments>
[[gnu::noinline]] void sweep(bound_kernel<Kernel, Arguments> const& given, bool stream) {
    auto const& work = with_joined_rows(given);
    constexpr bool along_rows = Kernel::row_axis != 0;  // Whether lanes lie along axis 0.
    stream &= Kernel::is_long_scan || Kernel::target_count <= max_streamed_targets;
    if constexpr (block_axis_of<Arguments> >= 0) {
        for_each_block(work, [&](auto const& part) { sweep<Lanes>(part, stream); });
    } else if constexpr (Kernel::is_long_scan) {
        sweep_long_scan<Lanes>(work, stream);
    } else if constexpr (goes_by_points<Kernel, Lanes, Arguments>()) {
        sweep_points<Lanes>(work);
    } else if constexpr (along_rows && Arguments::padded) {
        sweep_as<Lanes, false>(work, stream);
    } else {
        if constexpr (along_rows)
            if (is_contiguous(work.arguments) && work.bounds().size(0) >= Lanes::width)
                return sweep_as<Lanes, false>(work.with(as_contiguous(work.arguments)), stream);
        sweep_as<Lanes, true>(work, false);
    }
}

}  // namespace isotach::detail
