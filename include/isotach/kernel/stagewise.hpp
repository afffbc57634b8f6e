// Running a job with nothing but a loop over points: each stage fills an array of its own, and a last pass copies the
// results to the outputs. It shares no fusion code with the tuned backends, which makes it their oracle.
#pragma once

#include <isotach/kernel/job.hpp>
#include <isotach/kernel/points.hpp>

#include <cstddef>
#include <utility>

namespace isotach::detail {

template <class Domain, class Member>
struct point_reader {
    Member here;

    template <class... Shifts>
    constexpr auto operator()(Shifts... shifts) const {
        return read_element(here.cursor + here.distance(moved<Domain>({}, shifts...)));
    }
};

/// A visitor that computes a stage. `Arguments` holds its results and then its inputs.
template <class Captured, int Stage, class Arguments>
struct stage_visitor {
    Arguments arguments;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        compute(arguments.at(point<Arguments::rank>{{indices...}} - arguments.where.box.lo),
                inputs_of<Captured, Stage>{}, results_of<Captured, Stage>{});
    }

private:
    template <int M>
    constexpr auto reader(typename Arguments::cursor_type const& cursor) const {
        return point_reader<typename Arguments::domain_type, typename Arguments::template member_type<M>>{
            {item<M>(cursor.each), item<M>(arguments.members).strides}};
    }

    template <int... In, int... Out>
    constexpr void compute(typename Arguments::cursor_type const& cursor, std::integer_sequence<int, In...>,
                           std::integer_sequence<int, Out...>) const {
        auto const result = body_of<Captured, Stage>{}(reader<int{sizeof...(Out)} + In>(cursor)...);
        (write_element(item<Out>(cursor.each), component<Out>(result)), ...);
    }
};

template <class Job>
class stagewise {
    using program = typename Job::program;
    using captured_type = typename program::captured_type;
    using memory_space = typename Job::memory_space;
    using domain_type = typename Job::domain_type;
    static constexpr auto const& reach = reaches_of<captured_type>;

    struct placement {
        static constexpr slots slot{program::graph, reach};
    };

public:
    explicit stagewise(Job const& work) : bounds_(work.bounds()), space_(work, bounds_) {}

    index scratch_bytes() const { return space_.bytes(); }

    template <class Backend>
    void run(Backend const& executor, std::byte* scratch) const {
        [&]<int... Node>(std::integer_sequence<int, Node...>) {
            [[maybe_unused]] int const in_order[] = {(run_stage<Node>(executor, scratch), 0)...};
        }(std::make_integer_sequence<int, program::graph.size>{});

        domain_type const where(bounds_);
        [&]<int... N>(std::integer_sequence<int, N...>) {
            executor.for_each(where, assignment{compose<memory_space>(
                                         where, space_.template output<N>(where)...,
                                         space_.template node<program::graph.results[N]>(where, bounds_, scratch)...)});
        }(std::make_integer_sequence<int, Job::outputs>{});
    }

private:
    /// An input that a body never reads may not be stored, so a blank stands in for it.
    template <int Stage, int N>
    auto input(domain_type const& where, std::byte* scratch) const {
        constexpr int node = program::graph.input(Stage, N);
        if constexpr (program::graph.body(Stage).inputs[N].reach.any)
            return space_.template node<node>(where, bounds_, scratch);
        else
            return detail::bind(where, scalar<typename program::template element<node>>{});
    }

    template <int Node, class Backend>
    void run_stage(Backend const& executor, std::byte* scratch) const {
        if constexpr (program::graph.is_stage(Node) && reach.computed[Node].any) {
            domain_type const where(bounds_.around(reach.computed[Node]));
            [&]<int... In, int... Out>(std::integer_sequence<int, In...>, std::integer_sequence<int, Out...>) {
                auto arguments =
                    compose<memory_space>(where, space_.template node<Node + Out>(where, bounds_, scratch)...,
                                          input<Node, In>(where, scratch)...);
                executor.for_each(where, stage_visitor<captured_type, Node, decltype(arguments)>{arguments});
            }(inputs_of<captured_type, Node>{}, results_of<captured_type, Node>{});
        }
    }

    box<Job::rank> bounds_;
    workspace<Job, placement> space_;
};

}  // namespace isotach::detail
