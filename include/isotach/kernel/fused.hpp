// A job as the planner cuts it: a sequence of kernels, each with one composite of what it writes and what it loads.
#pragma once

#include <isotach/kernel/job.hpp>
#include <isotach/plan/schedule.hpp>

#include <cstddef>
#include <utility>

namespace isotach::detail {

/// `Machine::costs` is a `cost_model`.
template <class Captured, class Machine>
struct planned {
    static constexpr partition cuts{Captured::graph, reaches_of<Captured>, Machine::costs};
    static constexpr slots slot{Captured::graph, reaches_of<Captured>, cuts};
    template <int Kernel>
    static constexpr kernel_contents contents{Captured::graph, reaches_of<Captured>, cuts, Kernel};
};

template <class Typed, class Machine, int Number>
struct kernel {
    using program = Typed;
    using plan = planned<typename Typed::captured_type, Machine>;
    static constexpr auto const& contents = plan::template contents<Number>;
    static constexpr int row_axis = plan::cuts.row_axis;
    static constexpr bool is_last = Number == plan::cuts.kernel_count - 1;
};

/// The nodes whose values a block keeps.
template <class Graph>
constexpr auto held_nodes(Graph const& graph, kernel_contents<Graph> const& contents, schedule<Graph> const& order,
                          bool const* is_weak) {
    auto nodes = contents.computed;
    for (int n = 0; n < contents.loaded.count; ++n)
        if (int const node = contents.loaded[n]; order.is_preloaded(graph.nodes[node].stage) && !is_weak[node])
            nodes.add(node);
    return nodes;
}

/// A kernel in blocks of one shape.
template <class Kernel, int Columns, int Rows, int ShareCost = 0, int LoadAhead = -1>
struct blocked : Kernel {
    static constexpr int columns = Columns;
    static constexpr int rows = Rows;
    static constexpr schedule order{Kernel::program::graph, Kernel::contents,
                                    block_shape{Columns, Rows, Kernel::row_axis},
                                    schedule_options{ShareCost, LoadAhead}};

    static constexpr auto held = held_nodes(Kernel::program::graph, Kernel::contents, order, Kernel::program::is_weak);
};

template <class Job, class Machine>
class fused {
    using program = typename Job::program;
    using domain_type = typename Job::domain_type;

public:
    using plan = planned<typename program::captured_type, Machine>;

    /// Prepares to run parts of the job that are no larger than `largest`.
    fused(Job const& work, box<Job::rank> const& largest) : space_(work, largest) {}

    index scratch_bytes() const { return space_.bytes(); }

    /// Calls `launch(kernel, composite)` for each kernel that `part` of the job needs, in order.
    template <class Launch>
    void for_each_kernel(box<Job::rank> const& part, std::byte* scratch, Launch const& launch) const {
        [&]<int... Number>(std::integer_sequence<int, Number...>) {
            (launch(kernel<program, Machine, Number>{}, arguments<kernel<program, Machine, Number>>(part, scratch)),
             ...);
        }(std::make_integer_sequence<int, plan::cuts.kernel_count>{});
    }

private:
    template <class Kernel>
    auto arguments(box<Job::rank> const& part, std::byte* scratch) const {
        domain_type const where(part.around(Kernel::contents.where));
        return [&]<int... Out, int... In>(std::integer_sequence<int, Out...>, std::integer_sequence<int, In...>) {
            return compose<typename Job::memory_space>(
                where, target<Kernel, Out>(where, part, scratch)...,
                space_.template node<Kernel::contents.loaded[In]>(where, part, scratch)...);
        }(std::make_integer_sequence<int, Kernel::contents.targets.count>{},
               std::make_integer_sequence<int, Kernel::contents.loaded.count>{});
    }

    template <class Kernel, int N>
    auto target(domain_type const& where, box<Job::rank> const& part, std::byte* scratch) const {
        if constexpr (Kernel::is_last)
            return space_.template output<N>(where);
        else
            return space_.template node<Kernel::contents.targets[N]>(where, part, scratch);
    }

    workspace<Job, plan> space_;
};

}  // namespace isotach::detail
