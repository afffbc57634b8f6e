// `hinted`: a backend that plans under the caller's hints. It is derived from the backend, so it serves wherever that
// does. A backend without a planner ignores the hints.
#pragma once

#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/job.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/utility.hpp>

#include <type_traits>

namespace isotach {
namespace detail {

constexpr tile_size filled_from(tile_size given, tile_size otherwise) {
    return {given.columns != 0 ? given.columns : otherwise.columns, given.rows != 0 ? given.rows : otherwise.rows};
}

template <class Backend>
using own_hints = typename backend_traits<Backend>::hints;

/// The placements that a backend asks for, and then `Later`.
template <class Backend, class Later>
using hints_of = mp::mp_append<mp::mp_eval_or<hint_list<>, own_hints, Backend>, Later>;

template <class Backend>
concept has_planner = requires { typename backend_traits<Backend>::machine; };

/// The plan by which a backend runs a job.
template <has_planner Backend, class Job>
using plan_for = job_plan<Job, typename backend_traits<Backend>::machine, hints_of<Backend, typename Job::hints>>;

template <class Backend, class... Hints>
class hinted_backend : public Backend {
public:
    using allocates_as = Backend;

    hinted_backend(Backend const& plain, tile_size tile) : Backend(plain), tile_(tile) {}

    auto inner() const
        requires wrapper<Backend>
    {
        return hinted_backend<typename backend_traits<Backend>::wraps, Hints...>(Backend::inner(), tile_);
    }

private:
    friend backend_traits<hinted_backend>;

    /// The job may have later hints already. A copy has no stages to name.
    template <class TypedGraph, class Arguments, class Regions, class Later>
    auto applied_to(job<TypedGraph, Arguments, Regions, Later> const& work) const {
        if (tile_.columns < 0 || tile_.rows < 0)
            refuse(work.site, "a tile_size cannot be negative; found %d columns and %d rows", tile_.columns,
                   tile_.rows);
        constexpr bool has_stages = TypedGraph::graph.size > TypedGraph::graph.arguments;
        using all = std::conditional_t<has_stages, mp::mp_push_front<Later, Hints...>, Later>;
        return job<TypedGraph, Arguments, Regions, all>{work.arguments, work.regions, work.in_place,
                                                        work.site,      work.names,   filled_from(work.tile, tile_)};
    }

    tile_size tile_;
};

template <class Backend, class... Hints>
struct hinted_wrapping : backend_traits<Backend> {};

template <wrapper Backend, class... Hints>
struct hinted_wrapping<Backend, Hints...> : backend_traits<Backend> {
    using wraps = hinted_backend<typename backend_traits<Backend>::wraps, Hints...>;
};

template <class Hint>
using is_placement_hint = std::bool_constant<requires { Hint::wanted; }>;

}  // namespace detail

template <class Backend, class... Hints>
struct backend_traits<detail::hinted_backend<Backend, Hints...>> : detail::hinted_wrapping<Backend, Hints...> {
    using executor_type = detail::hinted_backend<Backend, Hints...>;
    using hints = detail::hints_of<Backend, detail::hint_list<Hints...>>;

    template <class TypedGraph>
    static void check_device_code() {
        static_assert((detail::require_stage<Hints::is_for(TypedGraph::graph)>() && ...));
        detail::check_device_code_for<Backend, TypedGraph>();
    }

    template <class Job>
    static void run(executor_type const& executor, Job const& work)
        requires requires(Backend const& plain) { backend_traits<Backend>::run(plain, work); }
    {
        backend_traits<Backend>::run(executor, executor.applied_to(work));
    }

    template <class Job, class Reduction>
    static void reduce(executor_type const& executor, Job const& work, Reduction const& task)
        requires requires(Backend const& plain) { backend_traits<Backend>::reduce(plain, work, task); }
    {
        backend_traits<Backend>::reduce(executor, executor.applied_to(work), task);
    }

    template <class Job>
    static index temporary_bytes(executor_type const& executor, Job const& work) {
        return backend_traits<Backend>::temporary_bytes(executor, executor.applied_to(work));
    }
};

/// `executor`, with placements and a `tile_size` in place of the planner's own. Later hints win.
template <backend Backend, class... Hints>
auto hinted(Backend const& executor, Hints... hints) {
    static_assert(((detail::is_placement_hint<Hints>::value || std::is_same_v<Hints, tile_size>) && ...),
                  "isotach: a hint is inlined<stage>, windowed<stage>, stored<stage> or a tile_size");
    tile_size tile;
    [[maybe_unused]] auto const take = [&]<class Hint>(Hint const& each) {
        if constexpr (std::is_same_v<Hint, tile_size>) tile = detail::filled_from(each, tile);
    };
    (take(hints), ...);
    using placements = detail::mp::mp_filter<detail::is_placement_hint, detail::mp::mp_list<Hints...>>;
    return detail::mp::mp_apply<detail::hinted_backend, detail::mp::mp_push_front<placements, Backend>>(executor, tile);
}

}  // namespace isotach
