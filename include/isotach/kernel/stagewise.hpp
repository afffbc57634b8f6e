// Running a job with nothing but a loop over points: each stage fills an array of its own, and a last pass copies the
// results to the outputs. It shares no fusion code with the tuned backends, which makes it their oracle.
#pragma once

#include <isotach/kernel/backend.hpp>
#include <isotach/kernel/data_read.hpp>
#include <isotach/kernel/job.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/kernel/read_limits.hpp>
#include <isotach/language/route.hpp>

#include <cstddef>
#include <utility>

namespace isotach::detail {

template <class Domain, class Member, class = this_source>
struct point_reader {
    Member here;
    point<Domain::rank> at{};  // Only meshes and scales need it.

    template <class... Shifts>
    constexpr auto operator()(Shifts... shifts) const {
        if constexpr ((is_scaled_shift<Shifts> || ...))
            if (!takes_place<Domain>(at, shifts...)) return decltype(read_element(here.cursor))(0);
        auto const cursor = here.cursor + here.distance(offset_from<Domain, one_lane>(at, shifts...));
        if constexpr ((is_data_shift<Shifts> || ...) && number<typename Member::element_type>)
            return decltype(read_element(cursor))(read_in_lane<one_lane>(cursor, 0, shifts...));
        else
            return read_element(cursor);
    }

    /// As a uniform value, on which a missing neighbour's term is not even computed.
    template <class... Shifts>
    constexpr value<int, uniform> entry(Shifts... shifts) const {
        return (*this)(shifts...).data;
    }
};

/// A visitor that computes a stage. `Arguments` holds its results and then its inputs. For a scan, it visits the level
/// where the scan starts, and stores those from `stored.lo` to `stored.hi`.
template <class TypedGraph, int Stage, class Arguments>
struct stage_visitor {
    using program_graph_type = typename TypedGraph::program_graph_type;
    using body = body_of<program_graph_type, Stage>;
    Arguments arguments;
    box<Arguments::rank> stored;
    read_limits<program_graph_type, Stage> limits;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        compute({{indices...}}, inputs_of<program_graph_type, Stage>{}, results_of<program_graph_type, Stage>{});
    }

private:
    template <int M>
    constexpr auto reader(typename Arguments::cursor_type const& cursor, point<Arguments::rank> const& at) const {
        return point_reader<typename Arguments::domain_type, typename Arguments::template member_type<M>>{
            {item<M>(cursor.each), item<M>(arguments.members).strides}, at};
    }

    template <int... In, int... Out>
    constexpr void compute(point<Arguments::rank> at, std::integer_sequence<int, In...>,
                           std::integer_sequence<int, Out...>) const {
        constexpr scan_order scanning = TypedGraph::graph.scan_order_of(Stage);
        if constexpr (scanning.direction == 0) {
            auto const cursor = arguments.at(at - arguments.where.box.lo);
            auto const result =
                body{}(limits.template applied<In>(reader<int{sizeof...(Out)} + In>(cursor, at), at)...);
            (write_element(item<Out>(cursor.each), component<Out>(result)), ...);
        } else {
            typename TypedGraph::template result<Stage, one_lane> state{};
            for (index left = arguments.where.box.size(scanning.axis); left > 0;
                 --left, at[scanning.axis] += scanning.direction) {
                auto const cursor = arguments.at(at - arguments.where.box.lo);
                state = body::template step<true>(state, reader<int{sizeof...(Out)} + In>(cursor, at)...);
                if (stored.contains(at)) (write_element(item<Out>(cursor.each), component<Out>(state)), ...);
            }
        }
    }
};

/// As `assignment`, but each pair of members has a box of its own.
template <class Arguments>
struct per_output_assignment {
    static constexpr int half = Arguments::size / 2;
    Arguments arguments;
    box<Arguments::rank> boxes[half];

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        point<Arguments::rank> const at{{indices...}};
        auto const cursor = arguments.at(at - arguments.where.box.lo);
        [&]<int... N>(std::integer_sequence<int, N...>) {
            tuple const values((boxes[N].contains(at) ? read_element(item<half + N>(cursor.each)) : 0)...);
            ((boxes[N].contains(at) ? write_element(item<N>(cursor.each), item<N>(values)) : void()), ...);
        }(std::make_integer_sequence<int, half>{});
    }
};

template <class Job>
class stagewise {
    using program = typename Job::program;
    using program_graph_type = typename program::program_graph_type;
    using memory_space = typename Job::memory_space;
    using domain_type = typename Job::domain_type;
    using each_result = std::make_integer_sequence<int, program::graph.result_count>;
    static constexpr auto const& reach = reaches_of<program_graph_type>;

    struct placement {
        static constexpr buffer_assignment buffers{program::graph, reach};
    };

public:
    explicit stagewise(Job const& work) : work_(&work), space_(work, work.bounds()) {}

    index scratch_bytes() const { return space_.bytes(); }

    /// Runs the stages, and returns a composite of the program's results.
    template <class Backend>
    auto compute(Backend const& executor, std::byte* scratch) const {
        [&]<int... Node>(std::integer_sequence<int, Node...>) {
            [[maybe_unused]] int const in_order[] = {(run_stage<Node>(executor, scratch), 0)...};
        }(std::make_integer_sequence<int, program::graph.size>{});

        domain_type const& where = work_->arguments.where;
        return [&]<int... N>(std::integer_sequence<int, N...>) {
            return compose<memory_space>(
                where, space_.template node<program::graph.results[N]>(where, work_->regions, scratch)...);
        }(each_result{});
    }

    template <class Backend>
    void run(Backend const& executor, std::byte* scratch) const {
        auto const results = compute(executor, scratch);
        [&]<int... N>(std::integer_sequence<int, N...>) {
            auto both =
                compose<memory_space>(results.where, item<N>(work_->arguments.members)..., item<N>(results.members)...);
            if constexpr (Job::regions_type::per_output_axes == 0)
                for_each_on(executor, both.where, assignment{both}, work_->site);
            else
                for_each_on(executor, both.where,
                            per_output_assignment<decltype(both)>{both, {work_->regions.output(N)...}}, work_->site);
        }(each_result{});
    }

private:
    /// An input that a body never reads may not be stored, so a blank stands in for it.
    template <int Stage, int N>
    auto input(domain_type const& where, std::byte* scratch) const {
        constexpr int node = program::graph.input(Stage, N);
        using element = typename program::template element<node>;
        if constexpr (program::graph.body(Stage).inputs[N].is_read())
            return space_.template node<node>(where, work_->regions, scratch);
        else
            return detail::bind(where, scalar<element>{});
    }

    template <int Node, class Backend>
    void run_stage(Backend const& executor, std::byte* scratch) const {
        if constexpr (program::graph.is_stage(Node) && reach.is_computed(Node)) {
            box<Job::rank> const stored = work_->regions.needed(Node);
            if (stored.empty()) return;
            domain_type where(stored);
            domain_type visited = where;
            if constexpr (constexpr scan_order scanning = program::graph.scan_order_of(Node); scanning.direction != 0) {
                where.box = work_->regions.from_start(stored, scanning);
                visited.box.lo[scanning.axis] =
                    scanning.direction > 0 ? where.box.lo[scanning.axis] : where.box.hi[scanning.axis] - 1;
                visited.box.hi[scanning.axis] = visited.box.lo[scanning.axis] + 1;
            }
            [&]<int... In, int... Out>(std::integer_sequence<int, In...>, std::integer_sequence<int, Out...>) {
                auto arguments =
                    compose<memory_space>(where, space_.template node<Node + Out>(where, work_->regions, scratch)...,
                                          input<Node, In>(where, scratch)...);
                stage_visitor<program, Node, decltype(arguments)> visitor{arguments, stored, {}};
                if constexpr (program::graph.body(Node).is_uneven)
                    visitor.limits = {{work_->regions.needed(program::graph.input(Node, In))...}};
                for_each_on(executor, visited, visitor, work_->site);
            }(inputs_of<program_graph_type, Node>{}, results_of<program_graph_type, Node>{});
        }
    }

    Job const* work_;
    workspace<Job, placement> space_;
};

}  // namespace isotach::detail
