// Whether a body's blocks assign only what they list, by the rehearsals of core/rehearsal.hpp. Each is an evaluation of
// its own, since compilers limit the steps of one.
#pragma once

#include <isotach/core/rehearsal.hpp>
#include <isotach/language/probe.hpp>

#include <cstdint>
#include <utility>

namespace isotach::detail {

template <class Trial>
struct rehearsed {
    static constexpr int count = counts_in<Trial>.blocks;

    block_entry log[count]{};
    std::uint64_t outside = 0;  // The digest of the code outside all blocks.
    bool differs = false;       // Whether a block was not as in the log.

    constexpr rehearsed with_only(int block) const {
        rehearsed made = *this;
        rehearsal trial{made.log, count, block};
        Trial::rehearse(trial);
        made.outside = trial.digest, made.differs = trial.differs;
        return made;
    }
};

template <class Trial>
inline constexpr rehearsed<Trial> with_all_blocks = rehearsed<Trial>{}.with_only(rehearsal::all);

template <class Trial, int Block>
inline constexpr rehearsed<Trial> with_one_block = with_all_blocks<Trial>.with_only(Block);

/// The first block that changes the code outside, or else the first that another has changed.
template <class Trial, int... Block>
constexpr int leaking_line_among(std::integer_sequence<int, Block...>) {
    constexpr std::uint64_t without = with_one_block<Trial, sizeof...(Block)>.outside;
    constexpr bool changes[] = {(with_one_block<Trial, Block>.outside != without)...};
    constexpr bool is_changed[] = {with_one_block<Trial, Block>.differs...};
    for (bool const* const found : {+changes, +is_changed})
        for (int n = 0; n < int{sizeof...(Block)}; ++n)
            if (found[n]) return with_all_blocks<Trial>.log[n].line;
    return with_all_blocks<Trial>.outside != without ? with_all_blocks<Trial>.log[0].line : 0;
}

/// nvcc's pass for the device evaluates constants slowly, and leaves this to the host's compiler.
#ifdef __CUDA_ARCH__
inline constexpr bool rehearses = false;
#else
inline constexpr bool rehearses = true;
#endif

/// The line of a block that assigns what it does not list, or 0.
template <class Trial>
constexpr int leaking_line() {
    if constexpr (rehearses && counts_in<Trial>.blocks > 0)
        return leaking_line_among<Trial>(std::make_integer_sequence<int, counts_in<Trial>.blocks>{});
    else
        return 0;
}

}  // namespace isotach::detail
