// How large a program may be. Messages spell these numbers out, and docs/reference/diagnostics.md lists them.
#pragma once

namespace isotach::detail {

inline constexpr int max_dimensions = 8;

/// Of an operation. Each member of a bundle counts.
inline constexpr int max_inputs = 512, max_outputs = 128;

inline constexpr int max_iterations = 100000;

inline constexpr int max_stages = 256;

/// The operators and functions that a program itself applies. They are no stages, and reach nowhere.
inline constexpr int max_operations = 1024;

/// Along each dimension, through all stages.
inline constexpr int longest_reach = 1 << 20;

/// Of a connectivity, and of a chain of neighbours.
inline constexpr int max_slots = 64, longest_chain = 4;

// Offsets are checked stage by stage, so their sums fit an `int` even before those are checked.
static_assert(4LL * max_stages * longest_reach <= 1 << 30);

}  // namespace isotach::detail
