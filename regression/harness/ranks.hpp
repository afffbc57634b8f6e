// One source for one rank and for many. Every rank checks its own points, and the first failure ends them all.
#pragma once

#if REGRESSION_MPI
#include <isotach/distributed/mesh.hpp>
#endif

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>

#include "support/fields.hpp"

namespace tests::regression {

/// 1 unless run.py has started this program under MPI.
int rank_count();

/// A domain, and its decomposition if there are several ranks.
template <class Domain>
class shared_domain {
public:
    /// The options are the dimensions that may be split, then any `iso::periodic`. Trials take turns to split along
    /// each dimension alone, and along those that the library chooses.
    template <class... Options>
    shared_domain(Domain const& whole, [[maybe_unused]] std::size_t trial, [[maybe_unused]] Options... options)
        : whole_(whole) {
#if REGRESSION_MPI
        if (rank_count() == 1) return;
        constexpr std::size_t dimensions = (std::size_t{Domain::template has<Options>} + ...);
        std::size_t const alone = trial % (dimensions + 1);
        auto const as_option = [&]<class Option>(Option given) {
            if constexpr (Domain::template has<Option>) {
                std::size_t const place = boost::mp11::mp_find<boost::mp11::mp_list<Options...>, Option>::value;
                return iso::split(given, {.ranks = alone == dimensions || alone == place ? 0 : 1});
            } else {
                return given;
            }
        };
        parts_ = iso::decompose(MPI_COMM_WORLD, whole, as_option(options)...);
#endif
    }

    /// Calls `call` with what the library takes as a domain.
    auto use(auto const& call) const {
#if REGRESSION_MPI
        if (parts_) return call(*parts_);
#endif
        return call(whole_);
    }

    Domain part() const {
#if REGRESSION_MPI
        if (parts_) return parts_->part();
#endif
        return whole_;
    }

    /// The part along i, j and k. Without points, it has no extent along any.
    box own() const { return part().empty() ? box{} : box_of(part()); }

    /// `value` at this rank's points, which include the halo beyond its share of the true edges. It is NaN at the
    /// others, so that only an exchange can give the right result.
    formula where_owned(formula const& value) const {
        return [value, own = own(), whole = box_of(whole_)](int x, int y, int z) -> number {
            bool const is_own = !own.empty() && own.contains(std::clamp(x, whole.x0, whole.x1 - 1),
                                                             std::clamp(y, whole.y0, whole.y1 - 1),
                                                             std::clamp(z, whole.z0, whole.z1 - 1));
            return is_own ? value(x, y, z) : NAN;
        };
    }

private:
    static box box_of(Domain const& given) {
        return {int(given.lo(i)), int(given.hi(i)), int(given.lo(j)),
                int(given.hi(j)), int(given.lo(k)), int(given.hi(k))};
    }

    Domain whole_;
#if REGRESSION_MPI
    std::optional<iso::decomposition<Domain>> parts_;
#endif
};

}  // namespace tests::regression
