// A job as the planner cuts it: a sequence of kernels, each with one composite of what it writes and what it loads.
#pragma once

#include <isotach/kernel/guard.hpp>
#include <isotach/kernel/job.hpp>
#include <isotach/kernel/tiled_kernel.hpp>
#include <isotach/sid/short_strides.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A target without gaps. It is only written, so it needs no room around its rows.
template <class T, class Domain>
struct dense_array {
    T* first;
    Domain where;

    constexpr Domain bounds() const { return where; }
    constexpr T* origin() const { return first; }
    template <class Dim>
    constexpr auto stride(Dim) const {
        index elements = 1;
        for (int axis = 0; axis < Domain::template axis<Dim>; ++axis) elements *= where.box.size(axis);
        if constexpr (Domain::template axis<Dim> == 0)
            return unit_stride{};
        else
            return elements;
    }
};

template <class T, class Domain>
inline constexpr bool is_padded<dense_array<T, Domain>> = true;

/// A kernel with all that it needs to run. Its box may be empty if the job is anchored.
template <class Kernel, class Arguments>
struct bound_kernel {
    using kernel_type = Kernel;
    using arguments_type = Arguments;
    Arguments arguments;
    guard_list<Arguments::rank, Kernel::guard_count> guards;

    constexpr box<Arguments::rank> const& bounds() const { return arguments.where.box; }

    template <class Other>
    constexpr bound_kernel<Kernel, Other> with(Other const& other) const {
        return {other, guards};
    }
    constexpr bound_kernel on(box<Arguments::rank> const& part) const { return with(arguments.on(part)); }

    /// Whether 32 bits span its box with the points beside it, and its guards.
    constexpr bool has_short_strides() const {
        constexpr int rank = Arguments::rank;
        return arguments.members.unpack([&](auto const&... each) {
            point<rank> const strides[] = {each.stride_values()...};
            for (int m = 0; m < Arguments::size; ++m) {
                point<rank> steps = bounds().hi - bounds().lo + point<rank>::all(1);
                if constexpr (Kernel::guard_count > 0)
                    for (int axis = 0; axis < rank; ++axis) {
                        index const lo = static_cast<int>(guards.of[m].lo[axis] - shortened(bounds().lo)[axis]);
                        steps[axis] = max_of(steps[axis], max_of(-lo, lo + guards.of[m].size[axis]));
                    }
                if (!are_short(strides[m], steps)) return false;
            }
            return true;
        });
    }

    /// The same kernel, with dense arrays over its box as its targets.
    template <class... T>
    constexpr auto writing_densely_to(T*... targets) const {
        return with_targets(std::make_integer_sequence<int, Arguments::size - sizeof...(T)>{},
                            detail::bind(arguments.where,
                                         dense_array<T, typename Arguments::domain_type>{targets, arguments.where})...);
    }

private:
    template <int... In, class... Targets>
    constexpr auto with_targets(std::integer_sequence<int, In...>, Targets const&... targets) const {
        return with(compose<typename Arguments::memory_space>(arguments.where, targets...,
                                                              item<sizeof...(Targets) + In>(arguments.members)...));
    }
};

/// A temporary in memory that belongs to one column. The backend sets the cursor: it is `start` bytes into the memory
/// of `private_stride` columns, plus one element for each column before this one.
template <class T, class... Strides>
struct private_member : member<T*, true, Strides...> {
    index start;
};

template <class Member>
inline constexpr bool is_private_member = false;
template <class T, class... Strides>
inline constexpr bool is_private_member<private_member<T, Strides...>> = true;

template <class Job, class Machine>
class kernel_sequence {
    using program = typename Job::program;
    using domain_type = typename Job::domain_type;
    using regions_type = typename Job::regions_type;
    static constexpr int rank = Job::rank;
    template <int... N>
    using numbers = std::integer_sequence<int, N...>;

public:
    using plan = job_plan<Job, Machine, typename Job::hints>;
    static constexpr int group_count = plan::launches.count;

    /// Prepares to run parts of the job that are no larger than `largest`.
    kernel_sequence(Job const& work, box<rank> const& largest) : space_(work, largest) {}

    index scratch_bytes() const { return space_.bytes(); }
    workspace<Job, plan> const& space() const { return space_; }

    /// Calls `launch(private_bytes, passes...)` for each group of kernels that `part` of the job needs, in order.
    template <int Groups = group_count, class Launch>
    void for_each_group(regions_type const& part, std::byte* scratch, Launch const& launch) const {
        [&]<int... Group>(numbers<Group...>) {
            (launch_group<Group>(
                 part, scratch, launch,
                 std::make_integer_sequence<int, plan::launches.first[Group + 1] - plan::launches.first[Group]>{}),
             ...);
        }(std::make_integer_sequence<int, Groups>{});
    }

    /// Without outputs, its targets are blanks.
    auto last_pass(regions_type const& part, std::byte* scratch) const {
        return bind_kernel<plan::fusion.kernel_count - 1>(part, scratch);
    }

private:
    template <int Group, class Launch, int... N>
    void launch_group(regions_type const& part, std::byte* scratch, Launch const& launch, numbers<N...>) const {
        index bytes = 0;
        if constexpr (sizeof...(N) > 1) bytes = private_bytes<plan::launches.first[Group]>(part, program::graph.size);
        launch(bytes, bind_kernel<plan::launches.first[Group] + N>(part, scratch)...);
    }

    /// Between the levels of a private node, in the group of the kernel `Number`.
    template <int Number>
    static constexpr int private_stride =
        plan::launches.is_in_block[Number] ? block_stride(Machine::costs, plan::launches.block_axis)
                                           : Machine::costs.private_stride;

    template <int Number>
    static constexpr bool is_private_to_group(int node) {
        return plan::launches.is_private[node] &&
               plan::launches.of[plan::fusion.kernel_of[program::graph.nodes[node].stage]] == plan::launches.of[Number];
    }

    /// In a block, all private nodes have room for these points, since one may replace another in place.
    template <int Number>
    static box<rank> block_room(regions_type const& part) {
        box<rank> all;
        for (int node = 0; plan::launches.is_in_block[Number] && node < program::graph.size; ++node)
            if (is_private_to_group<Number>(node)) all.extend(part.needed(node));
        return all;
    }

    /// The memory that the slots before `end` take there.
    template <int Number>
    static index private_bytes(regions_type const& part, int end) {
        constexpr int axis = plan::launches.axis_of(Number);
        index bytes[program::graph.size]{};
        index const least = max_of<index>(block_room<Number>(part).size(axis), 1);
        for (int node = 0; node < program::graph.size; ++node)
            if (is_private_to_group<Number>(node) && plan::launches.slot[node] < end) {
                index const levels = max_of(part.needed(node).size(axis), least);
                index& most = bytes[plan::launches.slot[node]];
                most = max_of(most, levels * program::element_bytes[node]);
            }
        index all = 0;
        for (int slot = 0; slot < end; ++slot) all += ceil_divide<index>(bytes[slot] * private_stride<Number>, 8) * 8;
        return all;
    }

    template <int Number>
    auto bind_kernel(regions_type const& part, std::byte* scratch) const {
        using chosen = kernel<plan, Number, regions_type::per_output_axes>;
        constexpr auto const& io = chosen::io;
        auto const region = [&](int target) {
            return chosen::is_last ? part.output(target) : part.needed(io.targets[target]);
        };
        domain_type where(region(0));
        if constexpr (regions_type::is_position_dependent) {
            for (int n = 1; n < io.targets.count; ++n) where.box.extend(region(n));
            where.box = part.in_tiles_from_start(where.box, io.scanning, chosen::is_long_scan ? 1 : max_scanned_rows);
        }

        return [&]<int... Out, int... In>(numbers<Out...>, numbers<In...>) {
            auto const arguments = compose<typename Job::memory_space>(
                where, target<Number, Out>(where, part, scratch)...,
                loaded<Number, member_at<chosen, sizeof...(Out) + In>.node>(where, part, scratch)...);
            using result = bound_kernel<chosen, std::remove_const_t<decltype(arguments)>>;
            if constexpr (chosen::guard_count == 0)
                return result{arguments, {}};
            else
                return result{
                    arguments,
                    {{guard(region(Out))...,
                      guard(or_nothing_at(part.needed(member_at<chosen, sizeof...(Out) + In>.node), where))...}}};
        }(std::make_integer_sequence<int, io.targets.count>{}, std::make_integer_sequence<int, io.loaded.count>{});
    }

    /// An empty guard starts where a blank member does.
    static box<rank> or_nothing_at(box<rank> const& region, domain_type const& where) {
        return region.empty() ? box<rank>{where.box.lo, where.box.lo} : region;
    }

    template <int Number, int Node>
    auto loaded(domain_type const& where, regions_type const& part, std::byte* scratch) const {
        auto data = node<Number, Node>(where, part, scratch);
        if constexpr (on_mesh<domain_type> && addressable<decltype(data.cursor)>)
            if constexpr (plan::template io<Number>.read_indirectly.has(
                              node_at<typename program::program_graph_type, Node>.stage))
                if (part.needed(Node).empty()) space_.make_blank(data, where.box.lo[0], scratch);
        return data;
    }

    template <int Number, int N>
    auto target(domain_type const& where, regions_type const& part, std::byte* scratch) const {
        constexpr auto const& io = plan::template io<Number>;
        if constexpr (!io.is_last)
            return node<Number, io.targets[N]>(where, part, scratch);
        else if constexpr (Job::outputs > 0)
            return space_.template output<N>(where);
        else
            return detail::bind(where, scalar<weak_value<int>>{});
    }

    template <int Node>
    static constexpr bool is_private() {
        if constexpr (node_at<typename program::program_graph_type, Node>.kind == node_kind::stage)
            return plan::launches.is_private[Node];
        else
            return false;
    }

    template <int Number, int Node>
    auto node(domain_type const& where, regions_type const& part, std::byte* scratch) const {
        using element = typename program::template element<Node>;
        if constexpr (is_private<Node>()) {
            constexpr int axis = plan::launches.axis_of(Number);
            using stride = std::integral_constant<index, number<element> ? private_stride<Number> : 0>;
            box<rank> const room = plan::launches.is_in_block[Number] ? block_room<Number>(part) : part.needed(Node);
            index const below = where.box.lo[axis] - room.lo[axis];
            return [&]<int... Axis>(numbers<Axis...>) {
                return private_member<element, std::conditional_t<Axis == axis, stride, no_stride>...>{
                    {},
                    private_bytes<Number>(part, plan::launches.slot[Node]) +
                        below * stride::value * index{sizeof(element)}};
            }(std::make_integer_sequence<int, rank>{});
        } else {
            return space_.template node<Node>(where, part, scratch);
        }
    }

    workspace<Job, plan> space_;
};

}  // namespace isotach::detail
