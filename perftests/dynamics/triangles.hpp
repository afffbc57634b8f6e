// ICON's tables of a closed triangular mesh. Edges and vertices are numbered as the cells first name them.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <stdexcept>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace perftests::dynamics {

using corner_list = std::vector<std::array<int, 3>>;

constexpr std::int64_t side_between(int a, int b) { return (std::int64_t{std::min(a, b)} << 32) + std::max(a, b); }

/// Each table has its rows one after the other.
struct triangles {
    static constexpr int missing = -1;  ///< The last edge of a pentagon.

    int cells, edges, vertices = 0;
    std::vector<int> c2e, e2c, e2v, e2c2v, e2e, v2e;

    explicit triangles(corner_list corners) : cells(static_cast<int>(corners.size())), edges(cells * 3 / 2) {
        std::unordered_map<int, int> numbers;
        for (auto& cell : corners)
            for (int& corner : cell) corner = numbers.try_emplace(corner, numbers.size()).first->second;
        vertices = static_cast<int>(numbers.size());
        if (vertices != (cells / 2) + 2) throw std::runtime_error("the triangles do not cover a sphere");
        for (auto [table, size] : {std::pair{&c2e, 3 * cells},
                                   {&e2c, 2 * edges},
                                   {&e2v, 2 * edges},
                                   {&e2c2v, 4 * edges},
                                   {&v2e, 6 * vertices}})
            table->assign(size, missing);
        std::unordered_map<std::int64_t, int> sides;
        for (int cell = 0; cell < cells; ++cell)
            for (int n = 0; n < 3; ++n) {
                int const from = corners[cell][n], to = corners[cell][(n + 1) % 3];
                auto const [found, is_new] = sides.try_emplace(side_between(from, to), sides.size());
                int const edge = c2e[(3 * cell) + n] = found->second, side = is_new ? 0 : 1;
                e2c.at((2 * edge) + side) = cell;
                e2c2v[(4 * edge) + 2 + side] = corners[cell][(n + 2) % 3];
                if (is_new) add_end(edge, 0, from), add_end(edge, 1, to);
            }
        for (int edge = 0; edge < edges; ++edge) {
            e2e.push_back(edge);
            for (int n = 0; n < 6; ++n)
                if (int const other = c2e.at((3 * e2c[(2 * edge) + (n / 3)]) + (n % 3)); other != edge)
                    e2e.push_back(other);
        }
    }

private:
    void add_end(int edge, int end, int vertex) {
        e2v[(2 * edge) + end] = e2c2v[(4 * edge) + end] = vertex;
        int slot = 0;
        while (slot < 6 && v2e[(6 * vertex) + slot] != missing) ++slot;
        if (slot == 6) throw std::runtime_error("a vertex has more than six edges");
        v2e[(6 * vertex) + slot] = edge;
    }
};

/// Splits each triangle into four, which follow each other as in ICON's own grids.
inline corner_list bisected(corner_list corners, int times) {
    int vertices = 0;
    for (auto const& cell : corners) vertices = std::max(vertices, std::ranges::max(cell) + 1);
    for (; times > 0; --times) {
        std::unordered_map<std::int64_t, int> middles;
        auto const middle = [&](int a, int b) {
            auto const [found, is_new] = middles.try_emplace(side_between(a, b), vertices);
            vertices += is_new ? 1 : 0;
            return found->second;
        };
        corner_list finer;
        for (auto const [a, b, c] : corners) {
            int const x = middle(a, b), y = middle(b, c), z = middle(c, a);
            finer.insert(finer.end(), {{a, x, z}, {x, y, z}, {b, y, x}, {c, z, y}});
        }
        corners = std::move(finer);
    }
    return corners;
}

inline corner_list icosahedron() {
    return {{0, 11, 5},  {0, 5, 1},  {0, 1, 7},  {0, 7, 10}, {0, 10, 11}, {1, 5, 9}, {5, 11, 4},
            {11, 10, 2}, {10, 7, 6}, {7, 1, 8},  {3, 9, 4},  {3, 4, 2},   {3, 2, 6}, {3, 6, 8},
            {3, 8, 9},   {4, 9, 5},  {2, 4, 11}, {6, 2, 10}, {8, 6, 7},   {9, 8, 1}};
}

/// The file holds three 32-bit vertex numbers for each cell, as `edge_list.py --cells` writes them.
inline corner_list read_corners(std::string const& path) {
    std::ifstream file(path, std::ios::binary);
    corner_list corners;
    for (std::array<int, 3> cell{}; file.read(reinterpret_cast<char*>(cell.data()), sizeof cell);)
        corners.push_back(cell);
    if (corners.empty() || file.gcount() != 0) throw std::runtime_error("cannot read a list of cells from " + path);
    return corners;
}

}  // namespace perftests::dynamics
