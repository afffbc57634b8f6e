// A job is a checked run, as a backend gets it. This file gives each node of its program a place: an argument, a
// position, a literal, a number that the host computes, a level of another node or a temporary in scratch memory.
#pragma once

#include <isotach/core/type_at.hpp>
#include <isotach/kernel/host_values.hpp>
#include <isotach/plan/program_plan.hpp>
#include <isotach/plan/regions.hpp>
#include <isotach/sid/blocks.hpp>
#include <isotach/sid/lookup_cursor.hpp>
#include <isotach/sid/padded.hpp>
#include <isotach/sid/position.hpp>
#include <isotach/sid/range_mask.hpp>
#include <isotach/sid/scalar.hpp>
#include <isotach/transform/typed_graph.hpp>

#include <climits>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// `Arguments` is a composite of the outputs and then the inputs, on the box around the outputs' points. That box has
/// points and at least two axes. A job whose results are reduced has no outputs.
template <class TypedGraph, class Arguments, class Regions = uniform_regions<typename TypedGraph::program_graph_type>,
          class Hints = hint_list<>>
struct job {
    using program = TypedGraph;
    using memory_space = typename Arguments::memory_space;
    using domain_type = typename Arguments::domain_type;
    using regions_type = Regions;
    using hints = Hints;
    static constexpr int rank = domain_type::rank;
    static constexpr int outputs = Arguments::size - TypedGraph::graph.arguments;

    Arguments arguments;
    Regions regions;
    bool in_place;  // Whether an output is also an input.
    call_site site;
    char const* const* names = nullptr;  // Of the inputs.
    tile_size tile{};

    constexpr box<rank> const& bounds() const { return arguments.where.box; }
};

template <class Job>
struct thinness {
    using loop = typename Job::domain_type;
    static constexpr axis_set all = []<class... Dims>(domain<Dims...> const*) {
        return ((is_filler<Dims> || std::is_same_v<Dims, slot_dimension> ? 0 : only_axis(loop::template axis<Dims>)) |
                ...);
    }(static_cast<loop const*>(nullptr));

    template <class N, class Member = typename decltype(Job::arguments)::template member_type<Job::outputs + N::value>>
    using fn = mp::mp_bool<number<typename Member::element_type> && (Member::axes & all) != all>;
};

/// The plan of a job under `Hints`.
template <class Job, class Machine, class Hints>
using job_plan =
    program_plan<typename Job::program, Machine,
                 typename Hints::template after<mp::mp_rename<
                     mp::mp_copy_if_q<mp::mp_iota_c<Job::program::graph.arguments>, thinness<Job>>, thin_arguments>>>;

/// The same data, on the level that the cursor is at, for every index along `Axis`.
template <int Axis, class Cursor, bool Padded, class... Strides>
constexpr auto held_along(member<Cursor, Padded, Strides...> const& given) {
    return [&]<int... N>(std::integer_sequence<int, N...>) {
        return member<Cursor, Padded || Axis == 0, std::conditional_t<N == Axis, no_stride, Strides>...>{
            given.cursor, {item < N == Axis ? 0 : 1 > (tuple(no_stride{}, item<N>(given.strides)))...}};
    }(std::make_integer_sequence<int, sizeof...(Strides)>{});
}

/// The temporaries of a job, for parts of its domain up to a given size. `Placement::buffers` assigns their buffers.
template <class Job, class Placement>
class workspace {
    using program = typename Job::program;
    using memory_space = typename Job::memory_space;
    using domain_type = typename Job::domain_type;
    using regions_type = typename Job::regions_type;
    static constexpr int rank = Job::rank;
    static constexpr auto const& reach = reaches_of<typename program::program_graph_type>;
    static constexpr axis_set scaled_axes = program::graph.scaled_axes();

public:
    /// Parts must be whole along the axes of scans and levels.
    workspace(Job const& work, box<rank> const& largest) : job_(&work), uniforms_(work.arguments.members) {
        constexpr auto const& buffers = Placement::buffers;
        if constexpr (buffers.count > 0) {
            for (int node = 0; node < program::graph.size; ++node) {
                if (buffers.of[node] == buffers.none) continue;
                box<rank> most = work.regions.needed(node);
                for (int axis = 0; axis < rank; ++axis)
                    if (largest.size(axis) < work.bounds().size(axis) && !has_axis(scaled_axes, axis))
                        most.hi[axis] = min_of(most.hi[axis],
                                               most.lo[axis] + largest.size(axis) + reach.computed[node].spread(axis));
                if (program::is_weak[node]) most = {{}, point<rank>::all(1)};
                padded_layout const layout(most, program::element_bytes[node], memory_space{});
                // Another part may start later in a cache line.
                index const bytes = layout.bytes < 0 ? largest_index : layout.bytes + padding_bytes;
                starts_[buffers.of[node] + 1] = max_of(starts_[buffers.of[node] + 1], bytes);
            }
            for (int n = 0; n < buffers.count; ++n) starts_[n + 1] = min_of(starts_[n + 1] + starts_[n], largest_index);
        }
        if constexpr (on_mesh<domain_type>)
            blank_bytes_ = count_blank_bytes(largest.hi - largest.lo != work.bounds().hi - work.bounds().lo);
    }

    index bytes() const { return starts_[Placement::buffers.count] + blank_bytes_; }

    /// Where none of the neighbours in `data` is present, a kernel reads this memory in their stead, and drops it.
    /// The cursor is at the index `first` of a row, whose index 0 is aligned as in any padded array.
    template <class Cursor, bool Padded, class... Strides>
    void make_blank(member<Cursor, Padded, Strides...>& data, index first, std::byte* scratch) const {
        index const skew = floor_modulo<index>(first, padding_bytes / index{sizeof(*data.cursor)});
        auto* const blank = reinterpret_cast<decltype(&*data.cursor)>(scratch + bytes() - blank_bytes_ / 2) + skew;
        if constexpr (is_block_cursor<Cursor>)
            data = {{blank, {INT_MAX, 0}}, {Strides{}...}};
        else
            data = {blank, {Strides{}...}};
    }

    /// Calls `visit(start in the scratch, rows)` for each array that the whole job stores.
    template <class Visit>
    void for_each_temporary(Visit const& visit) const {
        for (int node = 0; node < program::graph.size; ++node) {
            if (Placement::buffers.of[node] == Placement::buffers.none || program::is_weak[node]) continue;
            box<rank> const stored = job_->regions.needed(node);
            padded_layout const layout(stored, program::element_bytes[node], memory_space{});
            if (layout.bytes > 0)
                visit(starts_[Placement::buffers.of[node]], layout.rows(stored, program::element_bytes[node]));
        }
    }

    /// Output `N` as a member of a composite on `where`.
    template <int N>
    auto output(domain_type const& where) const {
        return item<N>(job_->arguments.members).moved_by(where.box.lo - job_->bounds().lo);
    }

    /// `Node` as a member of a composite on `where`, while `part` of the job runs with the memory at `scratch`.
    template <int Node>
    auto node(domain_type const& where, regions_type const& part, std::byte* scratch) const {
        constexpr auto described = node_at<typename program::program_graph_type, Node>;
        using dimension = type_at<domain_type, max_of(described.axis, 0)>;
        if constexpr (described.kind == node_kind::argument) {
            return output<Job::outputs + Node>(where);
        } else if constexpr (described.kind == node_kind::position) {
            return detail::bind(where, position_along<dimension>{});
        } else if constexpr (described.is_switch()) {
            return detail::bind(where, switch_mask{part.span(Node).hi != 0});
        } else if constexpr (described.kind == node_kind::range) {
            return detail::bind(where, range_mask_along<dimension>{{part.span(Node).lo, part.span(Node).hi}});
        } else if constexpr (described.kind == node_kind::level) {
            domain_type level = where;
            level.box.lo[described.axis] = part.span(Node).lo;
            auto const source = node<described.source>(level, part, scratch);
            if constexpr (described.is_lookup())
                return held_along<described.axis>(source).with(
                    lookup_cursor<decltype(source.cursor), dimension>{source.cursor,
                                                                      {{{part.span(Node).lo}}, {{part.span(Node).hi}}},
                                                                      {{item<described.axis>(source.strides)}}});
            else
                return held_along<described.axis>(source);
        } else if constexpr (described.kind == node_kind::stage) {
            using element = typename program::template element<Node>;
            std::byte* const memory = scratch + starts_[Placement::buffers.of[Node]];
            if constexpr (number<element>)
                return detail::bind(where,
                                    tile<element, memory_space, domain_type>(memory, domain_type(part.needed(Node))));
            else
                return detail::bind(where, tile<element, memory_space, domain<>>(memory, {}));
        } else if constexpr (described.kind == node_kind::uniform) {
            return detail::bind(where, scalar<typename program::template element<Node>>{uniforms_.template of<Node>()});
        } else {
            return detail::bind(where, constant<literal<typename program::program_graph_type, Node>>{});
        }
    }

private:
    /// The elements that one step along every axis moves a blank.
    template <class Cursor, bool Padded, class... Strides>
    static constexpr index blank_step(member<Cursor, Padded, Strides...> const&) {
        return ((std::is_same_v<Strides, across_blocks> ? 1 : max_of<index>(Strides{}, -Strides{})) + ...);
    }

    /// A part may lack neighbours that the whole has.
    index count_blank_bytes(bool in_parts) const {
        box<rank> all = job_->bounds();
        bool is_needed = in_parts;
        for (int node = 0; node < program::graph.size; ++node) {
            if (!reach.is_read(node) || !program::graph.nodes[node].is_array()) continue;
            box<rank> points = job_->regions.needed(node);
            is_needed |= points.empty();
            points.hi[mesh_axis_of<domain_type>] = points.lo[mesh_axis_of<domain_type>] + 1;
            all.extend(points);
        }
        index longest = 0;
        for (int axis = 0; axis < rank; ++axis)
            if (axis != mesh_axis_of<domain_type>) longest = max_of(longest, all.size(axis) + padding_bytes);
        index step = 1;
        job_->arguments.members.unpack([&](auto const&... each) {
            for (index const own : {blank_step(each)...}) step = max_of(step, own);
        });
        return is_needed ? 2 * padding_bytes * ceil_divide<index>(step * longest * sizeof(double), padding_bytes) : 0;
    }

    Job const* job_;
    [[no_unique_address]] host_values<program> uniforms_;
    index blank_bytes_ = 0;
    index starts_[Placement::buffers.count + 1]{};
};

}  // namespace isotach::detail
