// One thread's loops over a kernel, in blocks of one pack by a few rows. Packs are aligned for the first target.
#pragma once

#include <isotach/backend/openmp/access.hpp>
#include <isotach/backend/openmp/machine.hpp>
#include <isotach/backend/openmp/pointwise.hpp>
#include <isotach/backend/openmp/prefetch.hpp>
#include <isotach/backend/openmp/scan.hpp>
#include <isotach/backend/openmp/slide.hpp>
#include <isotach/backend/openmp/tiling.hpp>
#include <isotach/kernel/block.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/sid/contiguous.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// More than four rows of half-written cache lines exhaust the buffers of streaming stores (Intel Xeon, AVX2).
template <class Lanes>
inline constexpr int most_rows = sizeof(typename Lanes::batch) < cache_line_bytes ? 4 : 8;

/// A block walks along this many rows of arrays at once, at most: with more, prefetching breaks down (AMD Zen 3).
inline constexpr int most_streams = 32;

/// The most rows, up to `Rows`, that save 8% of the work of half as many. More rows cost registers and code.
template <class Kernel, int Rows, int Arrays>
constexpr int rows_that_pay() {
    if constexpr (Rows == 1)
        return 1;
    else if constexpr (Rows * Arrays <= most_streams && blocked<Kernel, 1, Rows>::order.fits &&
                       100 * blocked<Kernel, 1, Rows>::order.work() <= 184 * blocked<Kernel, 1, Rows / 2>::order.work())
        return Rows;
    else
        return rows_that_pay<Kernel, Rows / 2, Arrays>();
}

/// A kernel that does little but move data takes four rows even if they share nothing: a core keeps more loads in
/// flight from several pages than from one (Intel Xeon).
template <class Kernel, class Arguments>
inline constexpr bool spreads_over_rows = !Kernel::gathers && Arguments::roomy && Kernel::target_count == 1 &&
                                          Arguments::arrays <= 4 && only_moves<blocked<Kernel, 1, 1>>;

/// On AMD Zen 5 it is faster row after row, with only the processor's own prefetching.
template <class Kernel, class Arguments>
bool goes_row_by_row(index rows) {
    return spreads_over_rows<Kernel, Arguments> && (rows == 1 || tunes_for_amd);
}

template <class Kernel, class Lanes, class Arguments>
constexpr int rows_in_block() {
    if constexpr (Kernel::gathers) {
        // Two levels share their neighbours. More make too many streams (Intel Xeon).
        constexpr bool has_levels = Kernel::row_axis != Kernel::program::graph.mesh_axis &&
                                    !is_filler<mp::mp_at_c<typename Arguments::domain_type, Kernel::row_axis>>;
        return has_levels && blocked<Kernel, 1, 2>::order.fits &&
                       blocked<Kernel, 1, 2>::order.work() <= cpu::gathering_work
                   ? 2
                   : 1;
    } else if constexpr (spreads_over_rows<Kernel, Arguments>)
        return 4;
    else
        return rows_that_pay<Kernel, most_rows<Lanes>, Arguments::arrays>();
}

template <class Blocked, class Lanes>
using follower_of = row_follower<typename Lanes::batch, Blocked::rows>;

template <class Blocked, class Lanes, bool Gather, bool Prefetches = true, class Kernel, class Arguments>
[[gnu::noinline, gnu::flatten]] void sweep_blocks(pass<Kernel, Arguments> const work, bool stream,
                                                  [[maybe_unused]] follower_of<Blocked, Lanes>* follower = nullptr) {
    Arguments const& arguments = work.arguments;
    using access = pack_access<Lanes, Blocked::row_axis, Gather, gains_by_splicing<Blocked, Lanes>>;
    using loaded = std::make_integer_sequence<int, Blocked::contents.loaded.count>;
    constexpr int row_axis = Blocked::row_axis;
    constexpr index width = Lanes::width;
    box<Arguments::rank> const size{{}, arguments.where.box.hi - arguments.where.box.lo};
    index const length = size.hi[0];

    carried<Blocked, Lanes> none;
    point<Arguments::rank> at;
    do {
        for (at[row_axis] = 0; at[row_axis] < size.hi[row_axis]; at[row_axis] += Blocked::rows) {
            int const rows = static_cast<int>(lesser<index>(Blocked::rows, size.hi[row_axis] - at[row_axis]));
            auto const row = arguments.at(at);
            for (index x = -access::skew(item<0>(row.each)); x < length; x += width) {
                index const start = access::template start_of<Arguments>(x, length);
                auto const cursor = row + arguments.stride(mp::mp_first<typename Arguments::domain_type>{}) * start;
                if constexpr (Prefetches) prefetch_ahead<Blocked, Blocked::rows>(arguments, cursor, loaded{});
                block<Blocked, Arguments, access>::run(
                    arguments, cursor, access{rows, length, x, start, stream},
                    {work.fences, work.bounds().lo + at + point<Arguments::rank>{{start}}}, none);
                if constexpr (Blocked::rows > 1 && !Arguments::roomy)
                    if (follower != nullptr) follower->follow(x);
            }
        }
    } while (advance_in(size, at, 1, row_axis));
}

/// Computes the first target into a buffer, a block's rows at a time, and streams it from there.
template <class Blocked, class Lanes, class Kernel, class Arguments>
void sweep_buffered(pass<Kernel, Arguments> const& work) {
    using real_type = typename Lanes::real_type;
    constexpr int row_axis = Blocked::row_axis;
    constexpr index columns = 4096 / Blocked::rows;
    constexpr index pitch = columns + 16;
    alignas(cache_line_bytes) real_type buffer[Blocked::rows * pitch];

    auto shape = point<Arguments::rank>::all(1);
    shape[row_axis] = Blocked::rows;
    auto const least = shape;
    shape[0] = columns;
    tiling(work.bounds(), shape, least, 1).for_each(0, 1, row_axis, [&](box<Arguments::rank> const& part) {
        auto redirected = work.on(part);
        auto& target = item<0>(redirected.arguments.members);
        real_type* const first = std::exchange(target.cursor, buffer);
        index const stride = std::exchange(item<row_axis>(target.strides), pitch);
        follower_of<Blocked, Lanes> follower(part.size(0));
        for (index row = 0; row < part.size(row_axis); ++row) follower.add(first + row * stride, buffer + row * pitch);
        sweep_blocks<Blocked, Lanes, false>(redirected, false, &follower);
        follower.finish();
    });
}

/// Packs can be streamed straight from a block only if its rows are whole cache lines apart.
template <class Blocked, class Lanes, class Kernel, class Arguments>
void sweep_contiguous(pass<Kernel, Arguments> const& work, bool stream) {
    auto const& target = item<0>(work.arguments.members);
    auto const stride = item<Blocked::row_axis>(target.strides);
    constexpr index line = cache_line_bytes / sizeof(typename Lanes::real_type);
    if constexpr (Blocked::rows > 1 && Kernel::fenced.of[0] == 0 && std::is_same_v<decltype(stride), index const> &&
                  pack_access<Lanes, Blocked::row_axis,
                              false>::template is_native<std::remove_cvref_t<decltype(target)>>)
        if (stream && stride % line != 0) return sweep_buffered<Blocked, Lanes>(work);
    sweep_blocks<Blocked, Lanes, false>(work, stream);
}

template <class Lanes, bool Gather, class Kernel, class Arguments>
void sweep_as(pass<Kernel, Arguments> const& work, bool stream) {
    if constexpr (Kernel::is_scan) {
        scan_strips<blocked<Kernel, 1, 1>, Lanes, Gather>(work, stream);
    } else if constexpr (Kernel::slides) {
        slide_strips<Lanes, Gather>(work, stream);
    } else if constexpr (Gather) {
        sweep_blocks<blocked<Kernel, 1, 1>, Lanes, true>(work, false);
    } else {
        using whole_packs = blocked<Kernel, 1, rows_in_block<Kernel, Lanes, Arguments>()>;
        if constexpr (spreads_over_rows<Kernel, Arguments>)
            if (goes_row_by_row<Kernel, Arguments>(work.bounds().size(Kernel::row_axis)))
                return sweep_blocks<blocked<Kernel, 1, 1>, Lanes, false, false>(work, stream);
        if constexpr (Arguments::roomy)
            sweep_blocks<whole_packs, Lanes, false>(work, stream);
        else
            sweep_contiguous<whole_packs, Lanes>(work, stream);
    }
}

/// Runs a kernel on its whole box.
template <class Lanes, class Kernel, class Arguments>
void sweep(pass<Kernel, Arguments> const& work, bool stream) {
    constexpr bool along_rows = Kernel::row_axis != 0;  // Whether lanes lie along axis 0.
    if constexpr (goes_by_points<Kernel, Lanes>()) {
        sweep_points<Lanes>(work);
    } else if constexpr (along_rows && Arguments::roomy) {
        sweep_as<Lanes, false>(work, stream);
    } else {
        if constexpr (along_rows)
            if (is_contiguous(work.arguments) && work.bounds().size(0) >= Lanes::width)
                return sweep_as<Lanes, false>(work.with(as_contiguous(work.arguments)), stream);
        sweep_as<Lanes, true>(work, false);
    }
}

}  // namespace isotach::detail
