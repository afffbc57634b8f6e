// A hash whose values can be added up across points and ranks: two sums of different terms agree by a chance of 2^-64.
#pragma once

#include <cstdint>

namespace isotach::detail {

/// The mixing function of SplitMix64, on `word` moved by a multiple of the golden ratio.
constexpr std::uint64_t scrambled(std::uint64_t key, std::uint64_t word) {
    word += (key + 1) * 0x9e3779b97f4a7c15U;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9U;
    word = (word ^ word >> 27) * 0x94d049bb133111ebU;
    return word ^ word >> 31;
}

}  // namespace isotach::detail
