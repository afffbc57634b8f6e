// A rank's share of a doubly periodic domain, and its eight neighbours, as the hand-written exchanges see them.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "harness/array.hpp"

namespace perftests::ranks {

inline constexpr int halo = 2;
inline constexpr int directions = 8;

constexpr int wrapped(int index, int period) { return (index + period) % period; }

struct patch {
    shape whole;
    shape size;
    int first_i = 0;  ///< The global index of the local index 0.
    int first_j = 0;

    [[nodiscard]] constexpr int global_i(int x) const { return wrapped(first_i + x, whole.ni); }
    [[nodiscard]] constexpr int global_j(int y) const { return wrapped(first_j + y, whole.nj); }
    [[nodiscard]] constexpr bool owns(int x, int y) const { return x >= 0 && x < size.ni && y >= 0 && y < size.nj; }
};

/// A box of local indices, with all levels.
struct slab {
    int x = 0;
    int y = 0;
    int ni = 0;
    int nj = 0;
    int nk = 0;

    [[nodiscard]] constexpr int points() const { return ni * nj * nk; }
};

/// What travels in one direction, whose number is its tag: with one or two ranks along a dimension, both neighbours
/// there are the same rank.
struct passage {
    int to = 0;
    int from = 0;
    slab sent;
    slab received;
};

/// The parts must form a grid, and be at least as wide as the halo.
inline std::array<passage, directions> passages_of(MPI_Comm comm, patch const& own) {
    int ranks = 0;
    MPI_Comm_size(comm, &ranks);
    std::vector<patch> all(ranks);
    MPI_Allgather(&own, sizeof(patch), MPI_BYTE, all.data(), sizeof(patch), MPI_BYTE, comm);
    int const ni = own.size.ni;
    int const nj = own.size.nj;

    auto const neighbour = [&](int dx, int dy) {
        int const x = own.global_i(dx > 0 ? ni : dx);
        int const y = own.global_j(dy > 0 ? nj : dy);
        auto const is_owner = [&](patch const& other) { return other.owns(x - other.first_i, y - other.first_j); };
        return static_cast<int>(std::find_if(all.begin(), all.end(), is_owner) - all.begin());
    };
    std::array<passage, directions> passages;
    std::size_t count = 0;
    for (int const dy : {0, -1, 1}) {
        for (int const dx : {0, -1, 1}) {
            if (dx == 0 && dy == 0) continue;
            slab const sent{dx > 0 ? ni - halo : 0, dy > 0 ? nj - halo : 0, dx == 0 ? ni : halo, dy == 0 ? nj : halo,
                            own.size.nk};
            slab const received{sent.x - dx * ni, sent.y - dy * nj, sent.ni, sent.nj, sent.nk};
            passages[count++] = {neighbour(dx, dy), neighbour(-dx, -dy), sent, received};
        }
    }
    return passages;
}

/// A message holds one field after another, each aligned for any type.
template <class... T>
constexpr std::size_t packed_bytes(slab const& box) {
    return (((box.points() * sizeof(T) + 15) / 16 * 16) + ...);
}

}  // namespace perftests::ranks
