// One thread's loops over a long scan, with a column in each lane. Its arithmetic is compiled once, for any layout.
// Only a level's loads, which come first, and its stores have a second form, for whole packs of adjacent, unguarded
// points.
#pragma once

#include <isotach/backend/openmp/access.hpp>
#include <isotach/kernel/register_tile.hpp>
#include <isotach/sid/contiguous.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Lanes, class Kernel, class Arguments>
class long_scan_sweep {
    static constexpr int axis = Kernel::row_axis;
    static constexpr int rank = Arguments::rank;
    static constexpr index width = Lanes::width;
    using shaped = tiled_kernel<Kernel, 1, 1, 0, 0>;
    using any_access = pack_access<Lanes, axis, true>;
    using plain_arguments = decltype(as_contiguous(std::declval<Arguments>()));
    using cursor_type = typename Arguments::cursor_type;
    static constexpr int lane_axis = any_access::lane_axis;
    /// Of a strip, whose states stay in the nearest cache. Strided columns each walk their own cache lines.
    static constexpr index packs = axis == 0 ? 1 : 64 / width;

    struct columns {
        scan_state<shaped, Lanes> states;
        unguarded_range<shaped, Arguments> clear;
    };

public:
    /// With many outputs, only packs of whole cache lines can be streamed.
    long_scan_sweep(bound_kernel<Kernel, Arguments> const& work, bool stream)
        : work_(work),
          plain_(as_contiguous(work.arguments)),
          is_plain_(is_contiguous(work.arguments)),
          streams_(stream && sizeof(typename Lanes::batch) == cache_line_bytes) {}

    void run() const {
        box<rank> outer{{}, work_.bounds().hi - work_.bounds().lo};
        index const levels = std::exchange(outer.hi[axis], 1);
        index const length = std::exchange(outer.hi[lane_axis], 1);
        point<rank> corner;
        do {
            for (index strip = 0; strip < length; strip += packs * width) {
                index const end = min_of(strip + packs * width, length);
                columns each[packs];
                point<rank> at = corner;
                at[axis] = Kernel::direction > 0 ? 0 : levels - 1;
                for (index x = strip; x < end; x += width) {
                    columns& own = each[(x - strip) / width];
                    own.states = {};
                    for (index const lane : {x, min_of(x + width, end) - 1}) {
                        at[lane_axis] = lane;
                        own.clear.narrow_to(clear_from(at));
                    }
                }
                at[lane_axis] = strip;
                take_strip(each, at, end, static_cast<int>(levels));
            }
        } while (advance_in(outer, corner, 0));
    }

private:
    [[gnu::noinline]] unguarded_range<shaped, Arguments> clear_from(point<rank> const& by) const {
        return {work_.arguments.at(by), {work_.guards, work_.bounds().lo + by}};
    }

    template <class Tile, class Members, class Access>
    void with_tile(Members const& members, point<rank> const& by, Access const& access, locals<shaped, Lanes>& held,
                   columns& own, auto const& action) const {
        auto cursor = members.at(by);
        action(Tile{members, cursor, access, {work_.guards, work_.bounds().lo + by}, held, own.states});
    }

    /// The loops are in one function with the arithmetic, so that what depends only on numbers leaves them. g++ also
    /// unrolls a body's own loops early enough to keep its arrays in registers only if they lie within another.
    [[gnu::noinline, gnu::flatten]] void take_strip(columns* __restrict__ first, point<rank> const corner, index end,
                                                    int levels) const {
        auto origin = work_.arguments.origin();
        locals<shaped, Lanes> passed;  // To and from the loads and stores.
        point<rank> by = corner;
        for (int done = 0; done < levels; ++done, by[axis] += Kernel::direction) {
            int const level = done * Kernel::direction;
            columns* own = first;
            for (by[lane_axis] = corner[lane_axis]; by[lane_axis] < end; by[lane_axis] += width, ++own) {
                bool const is_plain = axis != 0 && is_plain_ && by[lane_axis] + width <= end;
                if (is_plain && own->clear.to_load(level))
                    load_plainly(by, passed, *own, own->clear.to_load(level + Kernel::direction));
                else
                    load(by, end, passed, *own);
                compute(origin, by, end, passed, *own);
                if (is_plain && own->clear.to_finish(level))
                    store_plainly(by, passed, *own, own->clear.to_finish(level + Kernel::direction));
                else
                    store(by, end, passed, *own);
            }
        }
    }

    using any_tile = register_tile<shaped, Arguments, any_access>;
    using plain_access = pack_access<Lanes, axis, axis == 0>;
    using plain_tile = register_tile<shaped, plain_arguments, plain_access, false>;

    static any_access access_at(point<rank> const& by, index end) {
        return {1, end, by[lane_axis], by[lane_axis], false};
    }

    /// Copies what was loaded, or with `Targets` what is to be stored. Whole arrays would keep `held` in memory.
    template <bool Targets, int Held>
    [[gnu::always_inline]] static void pass([[maybe_unused]] locals<shaped, Lanes>& to,
                                            [[maybe_unused]] locals<shaped, Lanes> const& from) {
        constexpr int node = shaped::held[Held];
        constexpr bool is_loaded = source_at<shaped, node>.loaded >= 0;
        if constexpr (Targets ? !is_loaded && Kernel::io.targets.find(node) >= 0 : is_loaded)
            for_each_number(std::make_integer_sequence<int, static_cast<int>(held_bounds<shaped, node>.volume())>{},
                            [&](int n) { item<Held>(to).values[n].data = item<Held>(from).values[n].data; });
    }

    template <bool Targets, int... Held>
    [[gnu::always_inline]] static void pass(locals<shaped, Lanes>& to, locals<shaped, Lanes> const& from,
                                            std::integer_sequence<int, Held...>) {
        [[maybe_unused]] int const in_order[] = {0, (pass<Targets, Held>(to, from), 0)...};
    }

    void compute(cursor_type const& origin, point<rank> const& by, index end, locals<shaped, Lanes>& passed,
                 columns& own) const {
        constexpr std::make_integer_sequence<int, shaped::held.count> all;
        locals<shaped, Lanes> held;
        pass<false>(held, passed, all);
        auto cursor = work_.arguments.moved(origin, by);
        any_tile{work_.arguments, cursor, access_at(by, end), {work_.guards, work_.bounds().lo + by}, held, own.states}
            .template perform<false, true>();
        pass<true>(passed, held, all);
    }

    [[gnu::noinline, gnu::flatten]] void load(point<rank> const by, index end, locals<shaped, Lanes>& __restrict__ held,
                                              columns& own) const {
        with_tile<any_tile>(work_.arguments, by, access_at(by, end), held, own,
                            [](any_tile const& tile) { tile.template perform<true, false>(); });
    }

    [[gnu::noinline, gnu::flatten]] void store(point<rank> const by, index end, locals<shaped, Lanes>& held,
                                               columns& own) const {
        with_tile<any_tile>(work_.arguments, by, access_at(by, end), held, own,
                            [](any_tile const& tile) { tile.store(); });
    }

    [[gnu::noinline, gnu::flatten]] void load_plainly(point<rank> const by, locals<shaped, Lanes>& __restrict__ held,
                                                      columns& own, bool has_next) const {
        with_tile<plain_tile>(plain_, by, plain_access{1, width, 0, 0, false}, held, own, [&](plain_tile const& tile) {
            if (has_next)
                prefetch<Kernel::target_count>(tile.cursor, std::make_integer_sequence<int, Kernel::io.loaded.count>{});
            tile.template perform<true, false>();
        });
    }

    [[gnu::noinline, gnu::flatten]] void store_plainly(point<rank> const by, locals<shaped, Lanes>& __restrict__ held,
                                                       columns& own, bool has_next) const {
        with_tile<plain_tile>(plain_, by, plain_access{1, width, 0, 0, streams_}, held, own,
                              [&](plain_tile const& tile) {
                                  if (has_next && !streams_)
                                      prefetch<0>(tile.cursor, std::make_integer_sequence<int, Kernel::target_count>{});
                                  tile.store();
                              });
    }

    /// Asks for the next level, of more arrays than a processor's own prefetcher follows.
    template <int First, int... N>
    [[gnu::always_inline]] void prefetch(cursor_type const& cursor, std::integer_sequence<int, N...>) const {
        [[maybe_unused]] int const in_order[] = {0, (prefetch<First + N>(item<First + N>(cursor.each)), 0)...};
    }

    template <int M, class Cursor>
    [[gnu::always_inline]] void prefetch([[maybe_unused]] Cursor const& here) const {
        if constexpr (std::is_pointer_v<Cursor> && !lacks_rows<shaped, Arguments, M>)
            __builtin_prefetch(here + item<axis>(item<M>(plain_.members).strides) * Kernel::direction, 0, 2);
    }

    bound_kernel<Kernel, Arguments> const& work_;
    plain_arguments plain_;
    bool is_plain_, streams_;
};

template <class Lanes, class Kernel, class Arguments>
void sweep_long_scan(bound_kernel<Kernel, Arguments> const& work, bool stream) {
    long_scan_sweep<Lanes, Kernel, Arguments>(work, stream).run();
}

}  // namespace isotach::detail
