// What a backend is. It needs only a memory space, a loop over points and `wait`; the rest are traits.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/float_modes.hpp>
#include <isotach/core/host_device.hpp>
#include <isotach/sid/concept.hpp>

#include <type_traits>

namespace isotach {

/// docs/guides/extending.md says how a user's backend specialises this. The library's own do so with any of these
/// static functions, each of which takes the backend first:
///   run(job)                      runs a whole job, where the default goes stage by stage through `for_each`
///   run_columns(job, site)        runs a column kernel, where the default goes batch by batch through `for_each`
///   reduce(job, reduction)        runs a reduction or a prefix, where the default takes each bin's points serially
///   check_device_code<Typed>()    takes no backend, and fails to compile if `for_each` could not run these bodies
///   transfer<To, From>(composite, site)
///                                 copies between two memory spaces; the type `transfers` announces it
///   device(site)                  the number of its GPU
///   copy_bytes(to, from, bytes, site)
///                                 copies between its own memory and pinned memory, in its order of work
/// One whose `for_each` sees to its threads' floating-point modes names the type `keeps_float_modes`.
/// One that plans names its `machine`, which has a `cost_model`, and has:
///   temporary_bytes(job)          the scratch memory that `run` would take
/// A wrapper round another backend, its `inner()`, names its type as `wraps`, and has in place of the first three:
///   inspect(job)                  sees the job of a run or a reduction before the inner backend does
///   wrap_columns(job, names, site, run)
///                                 calls `run` with a job that the inner backend takes in this one's stead
template <class Backend>
struct backend_traits {};

namespace detail {

struct visit_nothing {
    constexpr void operator()(index) const {}
};

template <class Backend>
concept wrapper = requires { typename backend_traits<Backend>::wraps; };

template <class Backend, class TypedGraph>
void check_device_code_for() {
    if constexpr (wrapper<Backend>)
        check_device_code_for<typename backend_traits<Backend>::wraps, TypedGraph>();
    else if constexpr (requires { backend_traits<Backend>::template check_device_code<TypedGraph>(); })
        backend_traits<Backend>::template check_device_code<TypedGraph>();
}

/// A visitor for a user's host backend, whose threads may have any floating-point modes.
template <class Visit>
struct in_default_modes {
    Visit visit;

    template <class... Indices>
    ISOTACH_HOST_DEVICE void operator()(Indices... indices) const {
#ifndef __CUDA_ARCH__
        default_float_modes const modes;
#endif
        visit(indices...);
    }
};

template <class Backend>
concept has_foreign_threads = std::is_same_v<typename Backend::memory_space, host_memory> &&
                              !requires { typename backend_traits<Backend>::keeps_float_modes; };

/// These two pass the caller's place on to a backend that takes it.
template <class Backend, class Domain, class Visit>
void for_each_on(Backend const& executor, Domain const& where, Visit const& visit, [[maybe_unused]] call_site site) {
    std::conditional_t<has_foreign_threads<Backend>, in_default_modes<Visit> const, Visit const&> given{visit};
    if constexpr (requires { executor.for_each(where, given, site); })
        executor.for_each(where, given, site);
    else
        executor.for_each(where, given);
}

template <class Backend>
void wait_on(Backend const& executor, [[maybe_unused]] call_site site) {
    if constexpr (requires { executor.wait(site); })
        executor.wait(site);
    else
        executor.wait();
}

}  // namespace detail

template <class Backend>
concept backend = requires(Backend const& executor, domain<detail::dim<'i'>> const& points) {
    requires std::is_same_v<typename Backend::memory_space, host_memory> ||
                 std::is_same_v<typename Backend::memory_space, device_memory>;
    executor.for_each(points, detail::visit_nothing{});
    executor.wait();
};

}  // namespace isotach
