// Computing one block of a kernel. All loads come before the first store, which makes updates in place safe.
//
// A backend supplies an `Access`, which has:
//   lanes, lane_axis, row_axis           how values are held, and the axes of their lanes and of a block's rows
//   rows                                 how many of the block's rows lie in the domain, at least 1
//   is_whole()                           whether all of its columns do
//   lane_to_read(lane)                   the lane whose point may be read in that lane's stead
//   load(member, row, column)            the storage of one value, on the row whose first column is at the cursor `row`
//   store<Whole>(member, row, values)    writes a row's columns, all of them or those in the domain
// and, if its schedules have such steps:
//   load_columns(member, row, column, values), exchange(value, lane)
// For a member with a fence, the loads and the store also get an `opening`.
#pragma once

#include <isotach/core/host_device.hpp>
#include <isotach/kernel/fused.hpp>
#include <isotach/kernel/gather.hpp>
#include <isotach/kernel/locals.hpp>
#include <isotach/kernel/reader.hpp>
#include <isotach/kernel/strip.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Without `Tested`, the caller knows that the block is clear of fences and end pieces (kernel/clearance.hpp).
template <class Blocked, class Arguments, class Access, bool Tested = true,
          class Steps = std::make_integer_sequence<int, Blocked::order.step_count>>
struct block;

template <class Blocked, class Arguments, class Access, bool Tested, int... Step>
struct block<Blocked, Arguments, Access, Tested, std::integer_sequence<int, Step...>> {
    using lanes = typename Access::lanes;
    using cursor_type = typename Arguments::cursor_type;
    using placing_type = std::conditional_t<Blocked::slides, strip_placing<Arguments::rank, Blocked::fence_count>,
                                            placing<Arguments::rank, Blocked::fence_count>>;

    Arguments const& arguments;
    cursor_type const& cursor;  // At the block's first point.
    Access const& access;
    placing_type const& place;
    locals<Blocked, lanes>& held;
    carried<Blocked, lanes>& states;

    /// Computes and stores a block.
    ISOTACH_DETAIL_PIECE static constexpr void run(Arguments const& arguments, cursor_type const& cursor,
                                                   Access const& access, placing_type const& place,
                                                   carried<Blocked, lanes>& states) {
        locals<Blocked, lanes> held;
        // Lists, since clang limits the length of a fold.
        [[maybe_unused]] int const in_order[] = {
            (take_step<Step, true, true>(arguments, cursor, access, place, held, states), 0)..., 0};
        store_from(arguments, cursor, access, place, held, states);
    }

    /// Takes the steps that carry and load, those that compute, or both.
    template <bool Loads, bool Computes>
    [[gnu::always_inline]] constexpr void perform() const {
        [[maybe_unused]] int const in_order[] = {
            (take_step<Step, Loads, Computes>(arguments, cursor, access, place, held, states), 0)..., 0};
    }

    /// A target's values, with the columns fastest.
    template <int Target>
    [[gnu::always_inline]] constexpr auto result() const {
        return gather<Blocked::contents.targets[Target]>(std::make_integer_sequence<int, columns * Blocked::rows>{});
    }

    [[gnu::always_inline]] constexpr void store() const { finish(std::make_integer_sequence<int, targets>{}); }

    /// Makes the reads of `store`, in its order, and drops them.
    [[gnu::always_inline]] constexpr void read_results() const {
        finish<false>(std::make_integer_sequence<int, targets>{});
    }

    [[gnu::always_inline]] constexpr block<Blocked, Arguments, Access, false> untested() const {
        return {arguments, cursor, access, place, held, states};
    }

private:
    template <class, class, int, class, int>
    friend struct recomputing_reader;

    using program = typename Blocked::program;
    using captured_type = typename program::captured_type;
    using domain_type = typename Arguments::domain_type;
    using offset_type = offset<Arguments::rank>;
    template <int... N>
    using numbers = std::integer_sequence<int, N...>;
    template <int Node>
    using value_of = node_value<Blocked, lanes, Node>;
    static constexpr int columns = Blocked::columns;
    static constexpr int targets = Blocked::contents.targets.count;
    static constexpr step_list<Arguments::rank, Blocked::order.step_count> list{Blocked::order};

    template <int M, bool IsArray = true>
    static constexpr auto choose_fence() {
        constexpr axis_set axes = Blocked::fenced.of[M];
        constexpr bool roomy = targets > M || Arguments::template member_type<M>::roomy;
        if constexpr (IsArray && Blocked::slides)
            return std::type_identity<strip_fence<Blocked, placing_type, M, axes, roomy>>{};
        else if constexpr (IsArray && Tested && axes != 0)
            return std::type_identity<fence_of<placing_type, M, axes>>{};
        else
            return std::type_identity<no_fence<only_axis(Blocked::contents.way.axis)>>{};
    }

    template <int M, bool IsArray = true>
    using fence_for = typename decltype(choose_fence<M, IsArray>())::type;

    template <int Node>
    [[gnu::always_inline]] constexpr auto loader(offset_type const& at) const {
        constexpr int m = targets + Blocked::contents.loaded.find(Node);
        constexpr int lead = Blocked::order.lead(program::graph.nodes[Node].stage);
        using fence_type = fence_for<m, program::graph.nodes[Node].is_array()>;
        fence_type limits{place};
        if constexpr (!Tested && program::graph.nodes[Node].is_end_piece(Access::row_axis)) limits.is_clear = true;
        return member_reader<domain_type, Access, typename Arguments::template member_type<m>, fence_type>{
            access, item<m>(arguments.members), item<m>(cursor.each), at, lead, limits};
    }

    /// nvcc inlines a large body only where it has one caller. So on a mesh, each column has accessors of its own type.
    static constexpr int site_of(offset_type const& at) { return Blocked::gathers ? at.along[0] : 0; }

    template <int Node, int Site = 0>
    [[gnu::always_inline]] constexpr auto reader([[maybe_unused]] offset_type const& at) const {
        if constexpr (constexpr int n = Blocked::held.find(Node); n >= 0) {
            constexpr auto strides = dense_strides(held_bounds<Blocked, Node>);
            return local_reader<domain_type, value_of<Node>>{item<n>(held).values, held.template place<Node>(at),
                                                             strides};
        } else if constexpr (constexpr int m = Blocked::contents.loaded.find(Node); m >= 0 && Blocked::gathers) {
            // Only an array uses its fence. The ranges of a piecewise stage need accessors of one type.
            constexpr bool is_array = program::graph.nodes[Node].is_array();
            return gather_reader<domain_type, decltype(loader<Node>(at)), placing_type, is_array ? targets + m : 0,
                                 is_array, Blocked::is_exact, Site>{loader<Node>(at), place};
        } else if constexpr (m >= 0) {
            return loader<Node>(at);
        } else if constexpr (Blocked::gathers && Blocked::contents.computed.find(Node) >= 0) {
            return recomputing_reader<block, captured_type, Node, value_of<Node>, Site>{*this, at};
        } else {
            return typed_accessor<value_of<Node>>{};
        }
    }

    /// Any step but one that computes.
    template <action What, int Node>
    [[gnu::always_inline]] constexpr void fetch([[maybe_unused]] offset_type const& at) const {
        if constexpr (Blocked::held.find(Node) < 0) {
            return;
        } else if constexpr (What == action::load) {
            auto const from = loader<Node>(at);
            if constexpr (is_fence<decltype(from.limits)>)
                access.load_columns(from.data, from.row_of(at), at.along[0], &held.template of<Node>(at),
                                    from.limits.template open_at<Access::lane_axis>(at));
            else
                access.load_columns(from.data, from.row_of(at), at.along[0], &held.template of<Node>(at));
        } else if constexpr (What == action::carry) {
            offset_type further = at;
            further.along[Access::row_axis] += Blocked::rows;
            for (int n = 0; n < columns; ++n) (&held.template of<Node>(at))[n] = (&held.template of<Node>(further))[n];
        } else {
            int const lane = floor_divide(at.along[0], columns);
            offset_type own = at;
            own.along[0] -= lane * columns;
            held.template of<Node>(at) = access.exchange(held.template of<Node>(own), lane);
        }
    }

    template <action What, int Source, int... Out>
    [[gnu::always_inline]] constexpr void fetch_all(offset_type const& at, numbers<Out...>) const {
        (fetch<What, Source + Out>(at), ...);
    }

    template <bool MayStart, int Source, int Site, int... In, int... Out>
    [[gnu::always_inline]] constexpr void compute(offset_type const& at, numbers<In...>, numbers<Out...>) const {
        using body = body_of<captured_type, Source>;
        if constexpr (constexpr int scan = Blocked::contents.scans.find(Source); scan >= 0) {
            auto& state = item<scan>(states);
            state = body::template step<MayStart>(state, reader<program::graph.input(Source, In), Site>(at)...);
            ((held.template of<Source + Out>(at) = component<Out>(state)), ...);
        } else {
            auto const values = inlined(body{}, reader<program::graph.input(Source, In), Site>(at)...);
            ((held.template of<Source + Out>(at) = component<Out>(values)), ...);
        }
    }

    /// These two take the members one by one, so that g++ sees at once that `held` can be registers.
    template <int Number, bool Loads, bool Computes>
    ISOTACH_DETAIL_PIECE static constexpr void take_step(auto&... members) {
        constexpr auto next = list.steps[Number];
        constexpr bool may_start = Blocked::is_scan && Blocked::order.ordinal(next.at) == 0;
        [[maybe_unused]] block const self{members...};
        if constexpr (next.what == action::load || next.what == action::carry ? !Loads : !Computes)
            return;
        else if constexpr (next.what == action::compute)
            self.template compute<may_start, next.source, site_of(next.at)>(
                next.at, inputs_of<captured_type, next.source>{}, results_of<captured_type, next.source>{});
        else if constexpr (program::graph.is_stage(next.source))
            self.template fetch_all<next.what, next.source>(next.at, results_of<captured_type, next.source>{});
        else
            self.template fetch<next.what, next.source>(next.at);
    }

    ISOTACH_DETAIL_PIECE static constexpr void store_from(auto&... members) { block{members...}.store(); }

    [[gnu::always_inline]] static constexpr offset_type point_at(int column, int row) {
        offset_type at{{column}};
        at.along[Access::row_axis] += row;
        return at;
    }

    template <int Node, int... Point>
    [[gnu::always_inline]] constexpr auto gather(numbers<Point...>) const {
        return local_array<value_of<Node>, sizeof...(Point)>{
            {reader<Node>(point_at(Point % columns, Point / columns))()...}};
    }

    template <bool Whole, int Target, class Value>
    [[gnu::always_inline]] constexpr void store_row(int row, Value const* values) const {
        if (!Whole && row >= access.rows) return;
        auto* const to = arguments.template near<Target>(cursor, point_at(0, row));
        if constexpr (is_fence<fence_for<Target>>)
            access.template store<Whole>(
                item<Target>(arguments.members), to, values,
                fence_for<Target>{place}.template open_at<Access::lane_axis>(point_at(0, row)));
        else
            access.template store<Whole>(item<Target>(arguments.members), to, values);
    }

    template <bool Whole, int Target, class Value, int... Row>
    [[gnu::always_inline]] constexpr void store(Value const* values, numbers<Row...>) const {
        if constexpr (number<typename Arguments::template member_type<Target>::element_type>)
            (store_row<Whole, Target>(Row, values + Row * columns), ...);
        else
            *item<Target>(cursor.each) = values[0];
    }

    template <int... Target, class... Results>
    [[gnu::always_inline]] constexpr void store_all(numbers<Target...>, Results const&... results) const {
        using rows = std::make_integer_sequence<int, Blocked::rows>;
        if (access.rows == Blocked::rows && access.is_whole()) [[likely]]
            (store<true, Target>(results.values, rows{}), ...);
        else
            (store<false, Target>(results.values, rows{}), ...);
    }

    template <bool Stores = true, int... Target>
    [[gnu::always_inline]] constexpr void finish(numbers<Target...> all) const {
        // Inlined late, it makes g++ emit the whole block twice.
        [&](auto const&... results) __attribute__((always_inline)) {
            if constexpr (Stores) store_all(all, results...);
        }(result<Target>()...);
    }
};

}  // namespace isotach::detail
