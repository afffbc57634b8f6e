// What a backend is. It needs only a memory space, a loop over points and `wait`; the rest are refinements.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/sid/concept.hpp>

#include <type_traits>

namespace isotach {
namespace detail {

struct visit_nothing {
    constexpr void operator()(index) const {}
};

/// A backend specialises this with any of these static functions, each of which takes the backend first:
///   run(job)                      runs a whole job, where the default goes stage by stage through `for_each`
///   run_columns(job, site)        runs a column kernel, where the default goes batch by batch through `for_each`
///   reduce(job, reduction)        runs a reduction or a prefix, where the default takes each cell's points serially
///   touch(memory, bytes)          is the first to write a new field's memory
///   transfer<To, From>(composite, site)
///                                 copies between two memory spaces; the type `transfers` announces it
template <class Backend>
struct refinements {};

}  // namespace detail

template <class Backend>
concept backend = requires(Backend const& executor, domain<detail::dim<'i'>> const& points) {
    requires std::is_same_v<typename Backend::memory_space, host_memory> ||
                 std::is_same_v<typename Backend::memory_space, device_memory>;
    executor.for_each(points, detail::visit_nothing{});
    executor.wait();
};

}  // namespace isotach
