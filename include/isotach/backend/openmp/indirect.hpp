// Loading a pack's lanes from indices that differ. Indices stay in one register, so that a register tile's rows share
// them.
#pragma once

#include <isotach/core/mesh_axis.hpp>
#include <isotach/core/pack.hpp>
#include <isotach/kernel/points.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Bytes between a read at a neighbour and the prefetch beside it (Intel Xeon).
inline constexpr std::size_t neighbour_lead = 2048;

/// Levels between a prefetch and the gather that uses it (Intel Xeon).
inline constexpr int levels_before_gather = 2;

/// Returns `row`. Unlike the builtin, an `asm` with a result is merged with its like, as the reads beside it are.
template <class T>
[[gnu::always_inline]] inline T* prefetch_beyond(T* row) {
#ifdef __x86_64__
    asm("prefetcht0 {%c1(%0)|[%0 + %c1]}" : "+r"(row) : "n"(neighbour_lead));
#else
    __builtin_prefetch(row + neighbour_lead / sizeof(T));
#endif
    return row;
}

/// The instructions pay from Sapphire Rapids on. On earlier Xeons, microcode against Downfall slows them severalfold.
template <class Lanes>
inline constexpr bool has_fast_indirect_loads =
#ifdef __AVX512FP16__
    sizeof(typename Lanes::batch) == 64;
#else
    false;
#endif

/// A neighbour for each lane.
template <class Lanes>
struct index_pack {
    using words = simd::vector<std::uint32_t, Lanes::width>;
    words data;

    [[gnu::always_inline]] int in_lane(int n) const { return static_cast<int>(data[n]); }

    [[gnu::always_inline]] words clamped(std::uint32_t lo, std::uint32_t last) const {
        words const steps = data - lo;
        words const most = words{} + last;  // nvcc does not widen it by itself.
        return steps < most ? steps : most;
    }

    /// No index comes near the marker, even as a float.
    [[gnu::always_inline]] value<bool, Lanes> is_missing() const {
        using signed_words = simd::vector<int, Lanes::width>;
        using batch = typename Lanes::batch;
        return {std::in_place, typename Lanes::mask(__builtin_convertvector(signed_words(data), batch) ==
                                                    simd::every<batch>(no_neighbour))};
    }
};

/// The elements that lie `steps`, which are signed, from `row + start`. Those of `int` come as `words`. `keep(find)` is
/// `find()`, perhaps from an earlier level.
template <class Lanes, class Cursor, class Stride, class Keep>
[[gnu::always_inline]] inline auto load_indirect(Cursor row, index start, Stride stride,
                                                 typename index_pack<Lanes>::words steps, Keep const& keep) {
    using element = widened<element_at<Cursor>>;
#ifdef __AVX512FP16__
    constexpr bool is_array = std::is_pointer_v<Cursor> && std::is_same_v<Stride, unit_stride> &&
                              std::is_same_v<element, typename Lanes::real_type> && has_fast_indirect_loads<Lanes>;
    if constexpr (is_array)
        return x86::gathered<typename Lanes::batch>(row + keep([&] { return start; }),
                                                    keep([&] { return simd::vector<int, Lanes::width>(steps); }));
    else
#endif
        return [&]<int... N>(std::integer_sequence<int, N...>) {
            index const distances[] = {keep([&] { return start + index{stride} * static_cast<int>(steps[N]); })...};
            if constexpr (std::is_same_v<element, int>)
                return decltype(steps){static_cast<std::uint32_t>(read_padded(row + distances[N]))...};
            else if constexpr (std::is_same_v<element, typename Lanes::real_type>)
                return typename Lanes::batch{*(row + distances[N])...};
            else
                return Lanes::template from_array<element>({{read_padded(row + distances[N])...}});
        }(std::make_integer_sequence<int, Lanes::width>{});
}

}  // namespace isotach::detail
