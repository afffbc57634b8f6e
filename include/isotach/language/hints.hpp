// Hints: what a caller can say about a plan without touching the arithmetic.
#pragma once

#include <isotach/language/graph.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach {
namespace detail {

/// Where a stage's values live between it and its readers.
enum class placement : std::uint8_t {
    open,      // As a hint: the planner decides.
    inlined,   // Nowhere: each register tile computes the points that it needs.
    windowed,  // In a window of a few rows, which slides along with its readers.
    stored,    // In a temporary field, which an earlier kernel writes.
};

/// What keeps a stage from the placement that a hint asks for.
enum class obstacle : std::uint8_t {
    none,
    only_output,
    read_at_level,
    scan_read_elsewhere,
    scans_apart,
    too_many_points,
    kernel_too_long,
    same_everywhere,
    kernel_has_no_windows,
    windows_full,
};

/// Which stages a hint is for, as a number, since nvcc cannot spell a string among a kernel's template arguments.
struct stage_key {
    static constexpr std::uint64_t all = ~std::uint64_t{0};
    std::uint64_t code;

    template <class Integer>
        requires std::is_integral_v<Integer>
    constexpr stage_key(Integer number) : code(static_cast<std::uint64_t>(number)) {}
    constexpr stage_key(char const* name) : code(empty_hash) {
        for (; *name != 0; ++name) code = hashed(code, static_cast<unsigned char>(*name));
    }
};

template <placement Wanted, std::uint64_t Key>
struct hint {
    static constexpr placement wanted = Wanted;

    /// Calls `visit` with each of its stages.
    template <class Graph>
    static constexpr void for_each_stage(Graph const& graph, auto const& visit) {
        for (int node = 0, number = 0; node < Graph::size; ++node) {
            if (!graph.is_stage(node)) continue;
            if (Key == stage_key::all || Key == stage_key(number).code || Key == stage_key(graph.nodes[node].name).code)
                visit(node);
            ++number;
        }
    }

    static constexpr void apply(auto const& graph, auto& request) {
        for_each_stage(graph, [&](int node) { request.hints[node] = Wanted; });
    }

    static constexpr bool is_for(auto const& graph) {
        bool found = Key == stage_key::all;
        for_each_stage(graph, [&](int) { found = true; });
        return found;
    }
};

}  // namespace detail

/// Each takes the name of a stage, its number as `explain` prints it, or nothing for all stages.
template <detail::stage_key Stage = detail::stage_key::all>
inline constexpr detail::hint<detail::placement::inlined, Stage.code> inlined{};
template <detail::stage_key Stage = detail::stage_key::all>
inline constexpr detail::hint<detail::placement::windowed, Stage.code> windowed{};
template <detail::stage_key Stage = detail::stage_key::all>
inline constexpr detail::hint<detail::placement::stored, Stage.code> stored{};

/// The points that a thread or a thread block takes at a time. 0 leaves a size to the library.
struct tile_size {
    int columns = 0;
    int rows = 0;
};

}  // namespace isotach
