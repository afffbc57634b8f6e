// A backend on the threads of the standard library.
#pragma once

#include <algorithm>
#include <array>
#include <isotach/isotach.hpp>
#include <thread>
#include <tuple>
#include <vector>

namespace lesson {

struct threaded {
    using memory_space = isotach::host_memory;

    int threads = 4;
    isotach::index least_share = 1000;  // Fewer points are not worth a thread.

    template <class... Dims>
    void for_each(isotach::domain<Dims...> const& where, auto const& visit) const {
        isotach::index const points = where.size();
        isotach::index const shares = std::clamp<isotach::index>(points / least_share, 1, threads);

        // Counts the points with the first dimension the fastest, as fields store them.
        auto const visit_share = [&](isotach::index share) {
            for (isotach::index n = points * share / shares; n < points * (share + 1) / shares; ++n) {
                isotach::index rest = n;
                [[maybe_unused]] auto const along = [&](auto dimension) {
                    isotach::index const at = where.lo(dimension) + rest % where.size(dimension);
                    rest /= where.size(dimension);
                    return at;
                };
                std::apply(visit, std::array<isotach::index, sizeof...(Dims)>{along(Dims{})...});
            }
        };

        std::vector<std::jthread> workers;  // They are joined at the end of this scope.
        for (isotach::index share = 1; share < shares; ++share) workers.emplace_back(visit_share, share);
        visit_share(0);
    }

    void wait() const {}  // Each loop has ended when for_each returns.
};

static_assert(isotach::backend<threaded>);

}  // namespace lesson
