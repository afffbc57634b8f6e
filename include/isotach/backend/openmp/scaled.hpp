// A pack that is read at another scale. The factors 2 and 1/2 along its lanes take whole loads and one permutation.
#pragma once

#include <isotach/core/pack.hpp>
#include <isotach/kernel/scaled_reader.hpp>

#include <utility>

namespace isotach::detail {

/// `Pick{}(lane)` is the place of each of its lanes among those of `low` and then `high`.
template <class Pick, class Batch, int... Lane>
[[gnu::always_inline]] inline Batch picked(Batch low, Batch high, std::integer_sequence<int, Lane...>) {
    constexpr int width = sizeof...(Lane), places[] = {Pick{}(Lane)...};
    return Batch{(places[Lane] < width ? low : high)[places[Lane] % width]...};
}

template <class Pick, class Batch>
[[gnu::always_inline]] inline Batch picked(Batch low, Batch high) {
    return picked<Pick>(low, high, std::make_integer_sequence<int, simd::width<Batch>>{});
}

struct even_lanes {
    constexpr int operator()(int lane) const { return 2 * lane; }
};

/// The lanes between the multiples take the place `Gap`.
template <int Phase, int Gap>
struct spread_lanes {
    constexpr int operator()(int lane) const { return (lane + Phase) % 2 != 0 ? Gap : (lane + Phase) / 2; }
};

/// Each lane twice, but the first if `phase` is 1. That is not known at compile time.
template <class Batch, int... Lane>
[[gnu::always_inline]] inline Batch doubled(Batch half, int phase, std::integer_sequence<int, Lane...>) {
    using places = decltype(half < half);
    places const from = (places{Lane...} + phase) >> 1;
#ifdef __clang__
    return Batch{half[from[Lane]]...};
#else
    return __builtin_shuffle(half, from);
#endif
}

template <class Lanes, class Cursor>
[[gnu::noinline, gnu::pure]] auto load_each_lane(scaled_lanes<Cursor> const all) {
    return Lanes::template generate<widened<element_at<Cursor>>>([&](int lane) { return all.read(lane); });
}

/// `load(steps)` gives the pack of adjacent elements that starts so far from the first lane's.
template <class Lanes, class Cursor, class Load>
[[gnu::always_inline]] inline typename Lanes::batch load_scaled_pack(scaled_lanes<Cursor> const& all,
                                                                     Load const& load) {
    using batch = typename Lanes::batch;
    constexpr int width = Lanes::width;
    auto const [times, phase, over, only_multiples] = all.scale;
    if (times == 1 && over == 1) return load(0);
    if (times == 2 && over == 1) return picked<even_lanes>(load(0), load(width));
    if (times != 1 || over != 2) return load_each_lane<Lanes>(all);
    batch const half = load(0);
    if (only_multiples)
        return phase == 0 ? picked<spread_lanes<0, width>>(half, batch{})
                          : picked<spread_lanes<1, width>>(half, batch{});
    return doubled(half, phase, std::make_integer_sequence<int, width>{});
}

}  // namespace isotach::detail
