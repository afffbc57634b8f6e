// Owners for a mesh's points, from the graph partitioner METIS. Link its library; this needs no MPI.
#pragma once

#include <isotach/mesh/renumber.hpp>

#include <metis.h>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

/// METIS wants each link once in both directions, and none from a point to itself.
template <class Neighbours>
std::vector<int> partition_graph(int ranks, box<1> const& rows, Neighbours const& neighbours_of, call_site site) {
    if (ranks < 1) refuse(site, "a mesh needs at least 1 rank; found %d", ranks);
    auto count = static_cast<idx_t>(rows.size(0));
    std::vector<std::pair<idx_t, idx_t>> links;
    for (idx_t n = 0; n < count; ++n)
        neighbours_of(rows.lo[0] + n, [&](int next) {
            if (auto const other = static_cast<idx_t>(next - rows.lo[0]); other != n)
                links.insert(links.end(), {{n, other}, {other, n}});
        });
    std::sort(links.begin(), links.end());
    links.erase(std::unique(links.begin(), links.end()), links.end());

    std::vector<idx_t> owners(static_cast<std::size_t>(count));
    // METIS fails on one part, and prints complaints about parts of a few points.
    if (ranks == 1 || count / 8 < ranks || links.empty()) {
        for (idx_t n = 0; n < count; ++n) owners[n] = static_cast<idx_t>(index{n} * ranks / count);
        return {owners.begin(), owners.end()};
    }
    std::vector<idx_t> starts(owners.size() + 1), ends;
    for (auto const& [from, to] : links) {
        ends.push_back(to);
        ++starts[from + 1];
    }
    for (idx_t n = 0; n < count; ++n) starts[n + 1] += starts[n];
    idx_t options[METIS_NOPTIONS];
    METIS_SetDefaultOptions(options);
    options[METIS_OPTION_SEED] = 1;
    idx_t constraints = 1, parts = ranks, cut = 0;
    int const status = METIS_PartGraphKway(&count, &constraints, starts.data(), ends.data(), nullptr, nullptr, nullptr,
                                           &parts, nullptr, nullptr, options, &cut, owners.data());
    if (status != METIS_OK) refuse(site, "METIS could not partition the mesh; its status is %d", status);
    return {owners.begin(), owners.end()};
}

}  // namespace detail

/// An owner for each of `around`'s rows, which are also its targets.
template <detail::table Table>
std::vector<int> metis_owners(int ranks, Table const& around, detail::call_site site = detail::call_site::here()) {
    return detail::partition_graph(ranks, around.rows().box, detail::neighbours_by(site, around), site);
}

/// The same for rows whose neighbours lie `there` and `back`.
template <detail::table There, detail::table Back>
std::vector<int> metis_owners(int ranks, There const& there, Back const& back,
                              detail::call_site site = detail::call_site::here()) {
    return detail::partition_graph(ranks, there.rows().box, detail::neighbours_by(site, there, back), site);
}

}  // namespace isotach
