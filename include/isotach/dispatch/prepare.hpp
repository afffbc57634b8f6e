// `prepare`, the common layer between a program and whatever takes its job. With nothing to write it returns at once.
// Otherwise it checks the arguments, binds them into one composite, and calls `action(describe, job)`, where
// `describe()` gives what a profiler shows. The job refers to locals, which is why it is not returned.
#pragma once

#include <isotach/dispatch/anchors.hpp>
#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/dispatch/integers.hpp>
#include <isotach/dispatch/into.hpp>
#include <isotach/dispatch/members.hpp>
#include <isotach/dispatch/traffic.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/job.hpp>
#include <isotach/kernel/observer.hpp>
#include <isotach/plan/diagnostic.hpp>
#include <isotach/plan/guarded_axes.hpp>
#include <isotach/transform/variation.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Output>
using sid_behind = std::remove_reference_t<decltype(without_place(std::declval<Output&>()))>;

/// The axes of the domain that an output lacks and along which result `N` is constant, so that one level serves.
template <class TypedGraph, int N, class Domain, class Output, class... Inputs>
constexpr axis_set constant_axes_of() {
    using loop = typename TypedGraph::domain_type;
    constexpr axis_set lacked = axes_in<loop, Domain> & ~axes_in<loop, bounds_of<Output>>;
    if constexpr (lacked == 0) {
        return 0;
    } else {
        constexpr axis_set of_inputs[] = {axes_in<loop, bounds_of<Inputs const>>..., 0};
        return lacked & ~variation(TypedGraph::graph, of_inputs).of[TypedGraph::graph.results[N]];
    }
}

template <int Rank>
constexpr box<Rank> at_first_index(box<Rank> points, axis_set axes) {
    for (int axis = 0; axis < Rank; ++axis)
        if (has_axis(axes, axis)) points.hi[axis] = min_of(points.hi[axis], points.lo[axis] + 1);
    return points;
}

/// A kernel takes an unblocked array one block at a time, and leaves that only for a mesh's neighbours.
template <class TypedGraph, class Arguments, int Outputs>
constexpr void require_whole_blocks() {
    if constexpr (block_axis_of<Arguments> >= 0) {
        constexpr bool valid = []<int... M>(std::integer_sequence<int, M...>) {
            constexpr auto const& graph = TypedGraph::graph;
            constexpr auto const& reach = reaches_of<typename TypedGraph::program_graph_type>;
            bool all = true;
            int n = -Outputs - 1;
            for (int const axis : {block_axis_of<typename Arguments::template member_type<M>>...}) {
                if (++n; axis < 0 || axis == graph.mesh_axis) continue;
                all &= n < 0 || !reach.is_read(n) || (reach.read[n].lo[axis] == 0 && reach.read[n].hi[axis] == 1);
                for (int node = 0; node < graph.size; ++node)
                    all &= graph.is_stage(node)
                               ? graph.scan_order_of(node).axis != axis
                               : graph.nodes[node].kind != node_kind::level || graph.nodes[node].axis != axis;
            }
            return all;
        }(std::make_integer_sequence<int, Arguments::size>{});
        static_assert(valid, "isotach: a program has no offset, scan or level along the points of an unblocked array");
    }
}

template <class TypedGraph, class Loop, class Outputs, class Inputs,
          class Numbers = std::make_integer_sequence<int, mp::mp_size<Outputs>::value>>
struct preparer;

template <class TypedGraph, class Loop, class... Outputs, class... Inputs, int... Out>
struct preparer<TypedGraph, Loop, mp::mp_list<Outputs...>, mp::mp_list<Inputs...>, std::integer_sequence<int, Out...>> {
    using program_graph_type = typename TypedGraph::program_graph_type;
    static constexpr int rank = Loop::rank;
    static constexpr int count = sizeof...(Outputs);

    static constexpr bool stores_results() {
        return (fits_location<Outputs, Out>() && ...) &&
               (require_storable<
                    element_at<cursor_of<sid_behind<Outputs>>>,
                    holds_reals<typename TypedGraph::template element<result_at<program_graph_type, Out>>>>() &&
                ...);
    }

    template <class Backend, class Domain, class Action>
    static void prepare(Backend const& executor, Domain const& given, call_site site, char const* spelling,
                        Action const& action, Outputs&... outputs, Inputs const&... inputs) {
        default_float_modes const modes;
        constexpr axis_set per_output_axes =
            ((own_axes<std::remove_const_t<Outputs>>() | constant_axes<Outputs, Out, Domain>()) | ...);
        Loop where = as_loop<Loop>(given);
        box<rank> const boxes[] = {box_of<Out, Domain>(outputs, where.box)...};
        if constexpr (per_output_axes != 0) {
            where.box = {};
            for (box<rank> const& each : boxes) where.box.extend(each);
            if (where.empty()) return;
        }
        auto const start = [&]<class Regions>(Regions const& regions) {
            int n = 0;
            checked_argument<rank> const checked[] = {
                check_on<Loop>(without_place(outputs), boxes[Out], "output", Out + 1, site)...,
                check_input<program_graph_type>(inputs, regions, n++, site)...};
            require_on_device(device_to_check(executor, site), checked, count + n, site);
            bool const in_place = check_overlap(checked, count, count + n, site);
            auto arguments = compose<typename Backend::memory_space>(
                where, detail::bind(where, without_place(outputs))..., detail::bind(where, inputs)...);
            require_whole_blocks<TypedGraph, decltype(arguments), count>();
            check_integers<TypedGraph, element_at<cursor_of<sid_behind<Outputs>>>...>(
                arguments.members, regions, [&](int output) { return checked[output].called; }, site);
            char const* const names[] = {name_of(inputs)..., nullptr};
            action(
                [&] { return observed_call{call_kind::run, spelling, site, touched_bytes(checked, count, count + n)}; },
                job<TypedGraph, decltype(arguments), Regions>{arguments, regions, in_place, site, names});
        };
        with_regions<program_graph_type, per_output_axes>(where, as_loop<Loop>(given.whole()).box, boxes, site, start,
                                                          inputs...);
    }

private:
    template <class Output>
    static constexpr axis_set own_axes() {
        return []<class... Dims>(domain<Dims...> const*) {
            return (only_axis(Loop::template axis<Dims>) | ... | (is_placed<Output> ? has_own_domains : 0));
        }(static_cast<own_domain<Output> const*>(nullptr));
    }

    template <class Output, int N>
    static constexpr bool fits_location() {
        if constexpr (on_mesh<Loop>) {
            using locations = typename mesh_in<Loop>::locations;
            using bounds = bounds_of<sid_behind<Output>>;
            using own = own_domain<std::remove_const_t<Output>>;
            return require_location<TypedGraph::graph.nodes[TypedGraph::graph.results[N]].location,
                                    location_among<locations, bounds>, max_of(location_among<locations, own>, 0),
                                    bounds::template has<slot_dimension> || own::template has<slot_dimension>>();
        } else {
            return true;
        }
    }

    template <class Output, int N, class Domain>
    static constexpr axis_set constant_axes() {
        return constant_axes_of<TypedGraph, N, Domain, sid_behind<Output>, Inputs...>();
    }

    template <int N, class Domain, class Output>
    static box<rank> box_of([[maybe_unused]] Output const& output, box<rank> points) {
        if constexpr (is_placed<Output>) {
            static_assert(has_dimensions_within<decltype(output.where), Loop>,
                          "isotach: an output's own domain has a dimension that the run's domain lacks");
            points = overlaid<Loop>(points, output.where);
        }
        return at_first_index(points, constant_axes<Output, N, Domain>());
    }
};

template <auto const& Program, class Loop, class... Inputs>
using typed_program =
    typed_graph<program_graph<Program, Loop, sizeof...(Inputs)>, mp::mp_list<element_at<cursor_of<Inputs const>>...>>;

/// The SID that an input is bound as.
template <class Input>
using input_sid = std::remove_cvref_t<decltype(as_sid(std::declval<Input const&>()))>;

template <class Backend, class Domain, class... Outputs, class... Inputs>
constexpr bool require_arguments(mp::mp_list<Outputs...>, mp::mp_list<Inputs...>) {
    if constexpr (require_count<sizeof...(Outputs), sizeof...(Inputs)>() && require_inputs<Inputs...>() &&
                  (require_writable<Outputs>() && ...))
        return require_memory<Backend, Outputs..., input_sid<Inputs>...>() &&
               loops<Domain, input_sid<Inputs>...>::template require<Outputs..., input_sid<Inputs> const...>();
    return false;
}

template <auto const& Program, class Backend, class... Dims, class... Outputs, class Action, class... Inputs>
static void prepare(Backend const& executor, domain<Dims...> const& where, into<Outputs...>& outputs,
                    Action const& action, Inputs const&... inputs) {
    if (where.empty() && !(is_placed<std::remove_cvref_t<Outputs>> || ...)) return;
    // Each condition guards the next, so that a misuse gives one message. They stand here, and not in a function that
    // this one calls, to keep that message short.
    using mp::mp_list;
    if constexpr (require_arguments<Backend, domain<Dims...>>(mp_list<sid_behind<Outputs>...>{},
                                                              mp_list<Inputs...>{})) {
        using loop = loop_following<loops<domain<Dims...>, input_sid<Inputs>...>, sid_behind<Outputs>...,
                                    input_sid<Inputs> const...>;
        using diagnostic = decltype(diagnose<Program, loop>(std::index_sequence_for<Inputs...>{}));
        if constexpr (is_accepted<diagnostic>) {
            using program = typed_program<Program, loop, input_sid<Inputs>...>;
            constexpr bool matches = program::graph.result_count == sizeof...(Outputs);
            static_assert(matches, "isotach: into(...) needs one output for each result of the program");
            if constexpr (matches) {
                using checked = preparer<program, loop, mp_list<std::remove_reference_t<Outputs>...>,
                                         mp_list<input_sid<Inputs>...>>;
                if constexpr (checked::stores_results())
                    internals_of(outputs).unpack_as_given([&](call_site site, auto&... each) {
                        checked::prepare(executor, where, site, spelling_of<Program>(), action, each...,
                                         as_sid(inputs)...);
                    });
            }
        } else {
            diagnostic::report();
        }
    }
}

}  // namespace isotach::detail
