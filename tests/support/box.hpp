// Index boxes and the formulas that fill them: the plain side of every comparison, independent of the library.
#pragma once

#include <cstddef>
#include <functional>
#include <iosfwd>
#include <vector>

namespace tests {

/// Holds every value of every element type exactly.
using number = long double;
using formula = std::function<number(int, int, int)>;

/// Half-open bounds along three axes.
struct box {
    int x0 = 0, x1 = 0, y0 = 0, y1 = 0, z0 = 0, z1 = 0;

    box grown(int x, int y, int z = 0) const { return {x0 - x, x1 + x, y0 - y, y1 + y, z0 - z, z1 + z}; }
    bool empty() const { return x1 <= x0 || y1 <= y0 || z1 <= z0; }
    bool contains(int x, int y, int z) const { return x0 <= x && x < x1 && y0 <= y && y < y1 && z0 <= z && z < z1; }

    void for_each(auto visit) const {
        if (empty()) return;
        for (int z = z0; z < z1; ++z)
            for (int y = y0; y < y1; ++y)
                for (int x = x0; x < x1; ++x) visit(x, y, z);
    }
};

std::ostream& operator<<(std::ostream& stream, box const& bounds);

/// A formula evaluated once on a box. Reading outside the box throws.
class table {
public:
    table(box bounds, formula const& value);
    number operator()(int x, int y, int z) const;

private:
    box bounds_;
    std::vector<number> values_;
};

/// A different integer at each point of a small box, exact even in float.
inline number ramp(int x, int y, int z) { return x + 100.0 * y + 10000.0 * z; }

/// Values in [0, 1) that vary along every axis and are exact in float.
formula noise(unsigned seed);

/// Every width up to 131 and every height up to 67, then the neighbours of larger powers of two, at aligned,
/// unaligned and negative origins. This passes within one of every pack, warp, strip and block size.
std::vector<box> awkward_boxes();

/// The seven patterns of zero extents, inverted ranges, and empty boxes far outside `full`.
std::vector<box> empty_boxes(box full);

}  // namespace tests
