// The oracle: one thread, one point at a time, every stage stored.
#pragma once

#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/points.hpp>

namespace isotach {

struct naive {
    using memory_space = host_memory;

    template <class... Dims, class Visit>
    void for_each(domain<Dims...> const& where, Visit const& visit) const {
        detail::visit_points(where.box, visit);
    }

    void wait() const {}
};

template <>
struct backend_traits<naive> {
    using keeps_float_modes = void;
};

}  // namespace isotach
