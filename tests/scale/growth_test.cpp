// What a rank sends, receives and holds does not grow with the number of ranks. ISOTACH_SIMULATED_RANKS sets the
// larger number, and the test prints its counts.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <iostream>
#include <isotach/distributed/distributed.hpp>
#include <isotach/distributed/mesh.hpp>
#include <isotach/isotach.hpp>
#include <string>
#include <utility>
#include <vector>

#include "scale/world.hpp"

namespace tests::simulated {
namespace {

namespace iso = isotach;
using iso::dims::i, iso::dims::j, iso::dims::cell;

constexpr iso::stencil slopes = [](auto u) { return u(i + 1, j + 1) - u(i - 1) + u(j - 1); };

using step_list = std::vector<std::pair<char const*, usage>>;

/// Each rank has about 16 x 16 points of a torus, and 16 cells of a ring.
void use_the_library(int rank, int count, auto const& note) {
    iso::naive const backend;
    auto const side = std::lround(16 * std::sqrt(count));
    iso::domain const whole{i.range(0, side), j.range(0, side)};
    auto const cells =
        iso::decompose(MPI_COMM_WORLD, whole, iso::split(i), iso::split(j), iso::periodic(i), iso::periodic(j));
    note("`decompose`");
    auto const bounds = cells.grown(1, i, j);
    std::vector<double> values(2 * bounds.size() + 18, 1.0);
    auto const u = iso::view(values.data(), bounds, {1, bounds.size(i)});
    auto const out = iso::view(values.data() + bounds.size(), bounds, {1, bounds.size(i)});
    used();
    for (char const* const name : {"A first `run`", "A later one"}) {
        iso::run<slopes>(backend, cells, iso::into(out), u);
        note(name);
    }
    EXPECT_EQ(iso::reduce(backend, cells, iso::op::exact_sum, out), static_cast<double>(whole.size()));
    note("`reduce`, with `exact_sum`");

    auto const own = cells.part();
    iso::domain const mirrored{i.range(side - own.hi(i), side - own.lo(i)),
                               j.range(side - own.hi(j), side - own.lo(j))};
    auto const given = iso::decompose(MPI_COMM_WORLD, mirrored.within(whole));
    iso::halo_exchange const halos(backend, given,
                                   iso::into(iso::view(values.data(), given.grown(1, i, j), {1, bounds.size(i)})));
    note("A model's own parts, and an exchange on them");

    std::vector<iso::index> globals;
    std::vector<int> owners;
    for (int const n : {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, -1})
        owners.push_back(static_cast<int>(globals.emplace_back((16 * (rank + count) + n) % (16 * count)) / 16));
    auto const ring = iso::decompose_mesh(MPI_COMM_WORLD, iso::local_points(cell.range(0, 18), globals, owners));
    iso::halo_exchange const ends(backend, ring, iso::into(iso::view(values.data(), ring.bounds(cell), {1})));
    note("A mesh, and an exchange on it");
}

step_list most_on(int count) {
    step_list most;
    most.reserve(16);
    on_ranks(count, [&](int rank) {
        std::size_t step = 0;
        use_the_library(rank, count, [&](char const* name) {
            usage const own = used();
            if (step == most.size()) most.emplace_back(name, own);
            for (auto const part :
                 {&usage::messages, &usage::bytes, &usage::collectives, &usage::collective_bytes, &usage::peak_memory})
                most[step].second.*part = std::max(most[step].second.*part, own.*part);
            ++step;
        });
    });
    for (auto const& [name, own] : most)
        std::cout << count << " ranks | " << name << " | " << own.messages << " messages, " << own.bytes << " bytes | "
                  << own.collectives << " collectives, " << own.collective_bytes << " bytes | " << own.peak_memory
                  << " bytes of memory\n";
    return most;
}

TEST(many_ranks, cost_each_no_more_than_few) {
    char const* const wanted = std::getenv("ISOTACH_SIMULATED_RANKS");
    step_list const few = most_on(101), many = most_on(wanted != nullptr ? std::stoi(wanted) : 3001);
    for (std::size_t n = 0; n < few.size(); ++n) {
        SCOPED_TRACE(few[n].first);
        EXPECT_EQ(many[n].second.collective_bytes, few[n].second.collective_bytes);
        for (auto const part : {&usage::messages, &usage::bytes, &usage::peak_memory})
            EXPECT_LE(many[n].second.*part, 3 * few[n].second.*part / 2);
    }
}

TEST(many_ranks, get_compact_parts_whatever_their_number) {
    constexpr int count = 1021;
    iso::domain const whole{i.range(-5, 9211), j.range(0, 9216)};
    on_ranks(count, [&](int) {
        auto const part = iso::decompose(MPI_COMM_WORLD, whole, iso::split(i), iso::split(j)).part();
        EXPECT_GT(std::min(part.size(i), part.size(j)), 100);
        EXPECT_LT(part.size(), 1.02 * static_cast<double>(whole.size()) / count);
    });
}

}  // namespace
}  // namespace tests::simulated
