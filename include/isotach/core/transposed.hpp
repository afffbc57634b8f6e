// How the transpose of a connectivity is laid out, as two further connectivities. Each entry of the original is a
// *link*, and the links that name one target follow each other, by row and then by slot.
#pragma once

namespace isotach::detail {

/// The slots of the table that has a row for each target. It repeats the target's first `Width` links.
template <int Width>
struct target_slots {
    static constexpr int first_link = 2 * Width, last_link = first_link + 1, count = last_link + 1;

    static constexpr int row(int n) { return n; }
    static constexpr int slot(int n) { return Width + n; }
};

/// Those of the table that has a row for each link.
struct link_slots {
    static constexpr int row = 0, slot = 1, next = 2, count = 3;
};

inline constexpr int max_transposed_width = 16;

}  // namespace isotach::detail
