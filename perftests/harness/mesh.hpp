// The mesh of nabla, in host memory.
#pragma once

#include <array>
#include <vector>

namespace perftests {

struct mesh {
    static constexpr int slots = 6;
    static constexpr int missing = -1;

    std::vector<std::array<int, 2>> e2v;
    std::vector<std::array<int, slots>> v2e;      ///< A vertex's first slot is never missing.
    std::vector<std::array<float, slots>> signs;  ///< 1 where the edge starts, -1 where it ends, 0 if it is missing.
    std::vector<float> volumes;                   ///< Between 1 and 2.

    [[nodiscard]] int edges() const { return static_cast<int>(e2v.size()); }
    [[nodiscard]] int vertices() const { return static_cast<int>(v2e.size()); }
};

}  // namespace perftests
