// Owners for a mesh's points, from the graph partitioner METIS. Link its library; this needs no MPI.
#pragma once

#include <isotach/mesh/renumber.hpp>

#include <metis.h>

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

/// METIS seeds and draws from `rand`, and puts two signals' handlers back without their flags. While this lives, `rand`
/// has another state, which in glibc is that of `random`.
class metis_guard {
public:
    metis_guard() : lock_(turn()), callers_(initstate(1, reinterpret_cast<char*>(state_), sizeof state_)) {
        sigaction(SIGABRT, nullptr, &on_abort_);
        sigaction(SIGTERM, nullptr, &on_term_);
    }
    metis_guard(metis_guard const&) = delete;
    metis_guard& operator=(metis_guard const&) = delete;
    ~metis_guard() {
        sigaction(SIGABRT, &on_abort_, nullptr);
        sigaction(SIGTERM, &on_term_, nullptr);
        setstate(callers_);
    }

private:
    static std::mutex& turn() {
        static std::mutex only;
        return only;
    }

    std::lock_guard<std::mutex> lock_;
    std::int32_t state_[32]{};  // The size that a process starts with.
    char* callers_;
    struct sigaction on_abort_{}, on_term_{};
};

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
    metis_guard const guard;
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
