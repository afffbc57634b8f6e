// Makes the meshes: regular, shuffled, and read from a file.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "harness/array.hpp"
#include "harness/mesh.hpp"

namespace perftests::meshes {

using edge_list = std::vector<std::array<int, 2>>;

/// A vertex's slots hold its edges in rising order.
inline mesh from_edges(int vertices, edge_list edges) {
    auto const count = static_cast<std::size_t>(vertices);
    mesh result{std::move(edges), decltype(mesh::v2e)(count), decltype(mesh::signs)(count), {}};
    for (int v = 0; v < vertices; ++v) {
        result.v2e[v].fill(mesh::missing);
        result.volumes.push_back(1.5F + noise(0, 0.5F, v, 0, 0));
    }
    for (int e = 0; e < result.edges(); ++e) {
        for (int const end : {0, 1}) {
            int const v = result.e2v[e][end];
            auto const slot = std::ranges::find(result.v2e[v], mesh::missing) - result.v2e[v].begin();
            if (slot == mesh::slots) throw std::runtime_error("vertex " + std::to_string(v) + " has over six edges");
            result.v2e[v][slot] = e;
            result.signs[v][slot] = end == 0 ? 1 : -1;
        }
    }
    return result;
}

/// Not periodic. The edges along i come first, then those along j, then the diagonals.
inline mesh regular(shape size) {
    edge_list edges;
    for (auto const& [di, dj] : {std::pair{1, 0}, std::pair{0, 1}, std::pair{1, 1}}) {
        for (int j = 0; j + dj < size.nj; ++j) {
            for (int i = 0; i + di < size.ni; ++i) edges.push_back({i + j * size.ni, i + di + (j + dj) * size.ni});
        }
    }
    return from_edges(size.ni * size.nj, std::move(edges));
}

/// The regular mesh, with its vertices and its edges in a random order that is the same in every run.
inline mesh shuffled(shape size) {
    std::mt19937_64 engine(1);
    // The order that std::shuffle gives differs between standard libraries.
    auto const shuffle = [&](auto& values) {
        for (std::size_t n = values.size(); n > 1; --n) std::swap(values[n - 1], values[engine() % n]);
    };
    std::vector<int> numbers(static_cast<std::size_t>(size.ni) * size.nj);
    std::iota(numbers.begin(), numbers.end(), 0);
    shuffle(numbers);
    edge_list edges = regular(size).e2v;
    for (auto& ends : edges) ends = {numbers[ends[0]], numbers[ends[1]]};
    shuffle(edges);
    return from_edges(size.ni * size.nj, std::move(edges));
}

/// The file holds two 32-bit vertex numbers from 0 for each edge, as edge_list.py writes them.
inline mesh read(std::string const& path) {
    std::ifstream file(path, std::ios::binary);
    edge_list edges;
    for (std::array<int, 2> ends{}; file.read(reinterpret_cast<char*>(ends.data()), sizeof ends);)
        edges.push_back(ends);
    if (edges.empty() || file.gcount() != 0) throw std::runtime_error("cannot read a list of edges from " + path);
    int last = 0;
    for (auto const& [from, to] : edges) {
        last = std::max({last, from, to});
        if (from < 0 || to < 0 || from == to || static_cast<std::size_t>(last) >= 2 * edges.size()) {
            throw std::runtime_error(path + " is not a list of edges: make one with edge_list.py");
        }
    }
    mesh result = from_edges(last + 1, std::move(edges));
    for (int v = 0; v <= last; ++v) {
        if (result.v2e[v][0] == mesh::missing) throw std::runtime_error("vertex " + std::to_string(v) + " has no edge");
    }
    return result;
}

/// The file of a mesh that is given at run time, or null.
inline char const* given_path() { return std::getenv("PERFTESTS_MESH"); }

inline mesh given(shape /*size*/ = {}) { return read(given_path()); }

}  // namespace perftests::meshes
