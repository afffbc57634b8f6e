// Computing one register tile of a kernel: a few points along x, the contiguous axis, by a few rows, on a few layers.
// All loads come before the first store, which makes updates in place safe.
//
// A backend supplies an `Access`, which has:
//   lanes, lane_axis, row_axis           how values are held, and the axes of their lanes and of a register tile's rows
//   rows                                 how many of the register tile's rows lie in the domain, at least 1
//   layers                               the same of its layers, if it has several
//   is_whole()                           whether all of its width does
//   lane_to_read(lane)                   the lane whose point may be read in that lane's stead
//   load(member, row, x)                 the storage of one value, on the row whose first point is at the cursor `row`
//   store<Whole>(member, row, values)    writes a row's points, all of them or those in the domain
// and, if its schedules have such steps:
//   load_row(member, row, x, values), exchange(value, lane)
// It may have `load_scaled(member, scaled_lanes)`, if it knows better than to read lane by lane.
// If it keeps a node's values itself, `has_window<Node>` says so, and `window<Node>(at)` is their accessor.
// For a member with a guard, the loads and the store also get an `lane_mask`.
#pragma once

#include <isotach/core/host_device.hpp>
#include <isotach/kernel/indirect.hpp>
#include <isotach/kernel/kernel_sequence.hpp>
#include <isotach/kernel/locals.hpp>
#include <isotach/kernel/reader.hpp>
#include <isotach/kernel/scaled_reader.hpp>
#include <isotach/kernel/strip.hpp>
#include <isotach/kernel/unguarded_range.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Access, int Node>
concept keeps_window = Access::template has_window<Node>;

/// Without `Tested`, the caller knows that the register tile is clear of guards and end pieces
/// (kernel/unguarded_range.hpp).
template <class Tiled, class Arguments, class Access, bool Tested = true,
          class Steps = std::make_integer_sequence<int, Tiled::order.step_count>>
struct register_tile;

template <class Tiled, class Arguments, class Access, bool Tested, int... Step>
struct register_tile<Tiled, Arguments, Access, Tested, std::integer_sequence<int, Step...>> {
    using lanes = typename Access::lanes;
    using cursor_type = typename Arguments::cursor_type;
    using position_type = std::conditional_t<Tiled::slides, strip_position<Arguments::rank, Tiled::guard_count>,
                                             tile_position<Arguments::rank, Tiled::guard_count>>;

    Arguments const& arguments;
    cursor_type const& cursor;  // At the register tile's first point.
    Access const& access;
    position_type const& place;
    locals<Tiled, lanes>& held;
    scan_state<Tiled, lanes>& states;

    /// Computes and stores a register tile.
    ISOTACH_DETAIL_PIECE static constexpr void run(Arguments const& arguments, cursor_type const& cursor,
                                                   Access const& access, position_type const& place,
                                                   scan_state<Tiled, lanes>& states) {
        locals<Tiled, lanes> held;
        // Lists, since clang limits the length of a fold.
        [[maybe_unused]] int const in_order[] = {
            (take_step<Step, true, true>(arguments, cursor, access, place, held, states), 0)..., 0};
        store_from(arguments, cursor, access, place, held, states);
    }

    /// Takes the steps that rotate and load, those that compute, or both.
    template <bool Loads, bool Computes>
    ISOTACH_DETAIL_PIECE constexpr void perform() const {
        [[maybe_unused]] int const in_order[] = {
            (take_step<Step, Loads, Computes>(arguments, cursor, access, place, held, states), 0)..., 0};
    }

    /// With x fastest.
    template <int Node>
    [[gnu::always_inline]] constexpr auto values_of() const {
        return values_of<Node>(std::make_integer_sequence<int, width * lines>{});
    }

    template <int Target>
    [[gnu::always_inline]] constexpr auto result() const {
        return values_of<member_at<Tiled, Target>.node>();
    }

    [[gnu::always_inline]] constexpr void store() const { finish(std::make_integer_sequence<int, targets>{}); }

    /// `store` in two steps, of which the second reads and computes nothing.
    [[gnu::always_inline]] constexpr auto results() const {
        return results_among(std::make_integer_sequence<int, targets>{});
    }
    template <class... Results>
    [[gnu::always_inline]] constexpr void store(tuple<Results...> const& all) const {
        all.unpack([&](Results const&... each) { store_all(std::make_integer_sequence<int, targets>{}, each...); });
    }

    [[gnu::always_inline]] constexpr register_tile<Tiled, Arguments, Access, false> untested() const {
        return {arguments, cursor, access, place, held, states};
    }

private:
    template <class, class, int, class, int>
    friend struct recomputing_reader;

    using program = typename Tiled::program;
    using program_graph_type = typename program::program_graph_type;
    using domain_type = typename Arguments::domain_type;
    using offset_type = offset<Arguments::rank>;
    template <int... N>
    using numbers = std::integer_sequence<int, N...>;
    template <int Node>
    using value_of = node_value<Tiled, lanes, Node>;
    static constexpr int width = Tiled::width;
    static constexpr int lines = Tiled::rows * Tiled::layers;
    static constexpr int targets = Tiled::target_count;
    static constexpr int scan_axis = Tiled::io.scanning.axis;
    static constexpr step_list<Arguments::rank, Tiled::order.step_count> list{Tiled::order};

    /// A member that lacks an access's `steady_axis` can be read on any level, if its region has points at all. A test
    /// along another axis shows that, and is the same on all levels.
    template <int M>
    static constexpr axis_set tested_axes() {
        constexpr axis_set axes = member_at<Tiled, M>.guarded_axes;
        if constexpr (requires { Access::steady_axis; }) {
            constexpr axis_set along = only_axis(Access::steady_axis);
            if (M >= targets && (axes & ~Arguments::template member_type<M>::axes & along) != 0)
                return axes != along ? axes & ~along : only_axis(Access::steady_axis == 0 ? 1 : 0);
        }
        return axes;
    }

    template <int M>
    static constexpr bool is_tested() {
        if constexpr (requires { Access::is_unguarded; })
            return keeps_guard<Tiled, Arguments, M>;
        else
            return Tested || lacks_rows<Tiled, Arguments, M>;
    }

    template <int M, bool IsArray = true>
    static constexpr auto choose_guard() {
        constexpr axis_set axes = tested_axes<M>();
        constexpr bool padded = targets > M || Arguments::template member_type<M>::padded;
        if constexpr (IsArray && Tiled::slides)
            return std::type_identity<strip_guard<Tiled, position_type, M, axes, padded>>{};
        else if constexpr (IsArray && axes != 0 && is_tested<M>())
            return std::type_identity<guard_of<position_type, M, axes>>{};
        else
            return std::type_identity<no_guard<only_axis(scan_axis)>>{};
    }

    template <int M, bool IsArray = true>
    using guard_for = typename decltype(choose_guard<M, IsArray>())::type;

    template <int Node>
    [[gnu::always_inline]] constexpr auto loader(offset_type const& at) const {
        constexpr int m = targets + source_at<Tiled, Node>.loaded;
        constexpr int lead = source_at<Tiled, Node>.lead;
        using guard_type =
            guard_for<m, node_at<program_graph_type, Node>.is_array() && !source_at<Tiled, Node>.is_weak>;
        guard_type limits{place};
        if constexpr (!Tested && node_at<program_graph_type, Node>.is_end_piece(Access::row_axis))
            limits.is_clear = true;
        constexpr int layer_lead =
            Tiled::layers > 1 ? source_at<Tiled, Node>.bounds.hi[max_of(Tiled::layer_axis, 0)] - Tiled::layers : 0;
        return member_reader<domain_type, Access, typename Arguments::template member_type<m>, guard_type,
                             Tiled::layer_axis, layer_lead>{
            access, item<m>(arguments.members), item<m>(cursor.each), at, lead, limits};
    }

    /// nvcc inlines a large body only where it has one caller. So on a mesh, each x has accessors of its own type.
    static constexpr int site_of(offset_type const& at) { return Tiled::is_indirect ? at.along[0] : 0; }

    template <int Node, int Site = 0>
    [[gnu::always_inline]] constexpr auto reader([[maybe_unused]] offset_type const& at) const {
        if constexpr (constexpr int n = source_at<Tiled, Node>.held; n >= 0) {
            constexpr auto strides = dense_strides(held_bounds<Tiled, Node>);
            return local_reader<domain_type, value_of<Node>>{item<n>(held).values, held.template place<Node>(at),
                                                             strides};
        } else if constexpr (keeps_window<Access, Node>) {
            return access.template window<Node>(at);
        } else if constexpr (constexpr int m = source_at<Tiled, Node>.loaded; m >= 0 && Tiled::is_indirect) {
            // Only an array uses its guard.
            constexpr bool is_array = node_at<program_graph_type, Node>.is_array();
            return indirect_reader<domain_type, decltype(loader<Node>(at)), position_type, is_array ? targets + m : 0,
                                   is_array, Tiled::is_exact, Site>{loader<Node>(at), place};
        } else if constexpr (m >= 0 && source_at<Tiled, Node>.is_read_indirectly) {
            return scaled_reader<domain_type, decltype(loader<Node>(at)), position_type, targets + m,
                                 !Tiled::slides && member_at<Tiled, targets + m>.guarded_axes == 0,
                                 (Tiled::rows > 1 ? Access::row_axis : -1), Tiled::layer_axis>{loader<Node>(at), place};
        } else if constexpr (m >= 0) {
            return loader<Node>(at);
        } else if constexpr ((Tiled::is_indirect || Tiled::is_scaled) && source_at<Tiled, Node>.computed >= 0) {
            return recomputing_reader<register_tile, program_graph_type, Node, value_of<Node>, Site>{*this, at};
        } else {
            return typed_accessor<value_of<Node>>{};
        }
    }

    /// A step that loads, rotates or exchanges.
    template <action What, int Node>
    [[gnu::always_inline]] constexpr void fetch([[maybe_unused]] offset_type const& at) const {
        if constexpr (source_at<Tiled, Node>.held < 0) {
            return;
        } else if constexpr (What == action::load) {
            auto const from = loader<Node>(at);
            if constexpr (is_guard<decltype(from.limits)>)
                access.load_row(from.data, from.row_of(at), at.along[0], &held.template of<Node>(at),
                                from.limits.template mask_at<Access::lane_axis>(at));
            else
                access.load_row(from.data, from.row_of(at), at.along[0], &held.template of<Node>(at));
        } else if constexpr (What == action::rotate) {
            offset_type further = at;
            further.along[Access::row_axis] += Tiled::rows;
            for (int n = 0; n < width; ++n) (&held.template of<Node>(at))[n] = (&held.template of<Node>(further))[n];
        } else {
            int const lane = floor_divide(at.along[0], width);
            offset_type own = at;
            own.along[0] -= lane * width;
            held.template of<Node>(at) = access.exchange(held.template of<Node>(own), lane);
        }
    }

    template <action What, int Source, int... Out>
    [[gnu::always_inline]] constexpr void fetch_all(offset_type const& at, numbers<Out...>) const {
        (fetch<What, Source + Out>(at), ...);
    }

    template <int Source, int... Out>
    [[gnu::always_inline]] constexpr void carry(offset_type const& at, numbers<Out...>) const {
        ((held.template of<Source + Out>(at) = component<Out>(item<source_at<Tiled, Source>.scan>(states))), ...);
    }

    /// Tells an access that remembers reads when a stage that can branch begins, and when it ends.
    template <int Stage>
    [[gnu::always_inline]] constexpr void enclose([[maybe_unused]] int change) const {
        if constexpr (requires { access.memory; })
            if constexpr (can_branch_at<program_graph_type, Stage>) access.memory.branches += change;
    }

    template <bool MayStart, int Source, int Site, int... In, int... Out>
    [[gnu::always_inline]] constexpr void compute(offset_type const& at, numbers<In...>, numbers<Out...>) const {
        using body = body_of<program_graph_type, Source>;
        if constexpr (constexpr int scan = source_at<Tiled, Source>.scan; scan >= 0) {
            auto& state = item<scan>(states);
            state = body::template step<MayStart>(state, reader<input_at<program_graph_type, Source, In>, Site>(at)...);
            ((held.template of<Source + Out>(at) = component<Out>(state)), ...);
        } else {
            enclose<Source>(1);
            auto const values = inlined(body{}, reader<input_at<program_graph_type, Source, In>, Site>(at)...);
            enclose<Source>(-1);
            ((held.template of<Source + Out>(at) = component<Out>(values)), ...);
        }
    }

    /// These two take the members one by one, so that g++ sees at once that `held` can be registers.
    template <int Number, bool Loads, bool Computes>
    ISOTACH_DETAIL_PIECE static constexpr void take_step(auto&... members) {
        constexpr auto next = list.steps[Number];
        constexpr bool may_start =
            Tiled::is_scan && next.at[Tiled::row_axis] == (Tiled::direction < 0 ? Tiled::rows - 1 : 0);
        [[maybe_unused]] register_tile self{members...};
        if constexpr (next.what == action::load || next.what == action::rotate ? !Loads : !Computes)
            return;
        else if constexpr (next.what == action::compute)
            self.template compute<may_start, next.source, site_of(next.at)>(
                next.at, inputs_of<program_graph_type, next.source>{}, results_of<program_graph_type, next.source>{});
        else if constexpr (next.what == action::carry)
            self.template carry<next.source>(next.at, results_of<program_graph_type, next.source>{});
        else if constexpr (is_stage_at<program_graph_type, next.source>)
            self.template fetch_all<next.what, next.source>(next.at, results_of<program_graph_type, next.source>{});
        else
            self.template fetch<next.what, next.source>(next.at);
    }

    ISOTACH_DETAIL_PIECE static constexpr void store_from(auto&... members) { register_tile{members...}.store(); }

    /// Lines are the rows of one layer after those of another.
    [[gnu::always_inline]] static constexpr offset_type point_at(int x, int line) {
        offset_type at{{x}};
        at.along[Access::row_axis] += line % Tiled::rows;
        if constexpr (Tiled::layers > 1) at.along[Tiled::layer_axis] += line / Tiled::rows;
        return at;
    }

    template <int Node, int... Point>
    [[gnu::always_inline]] constexpr auto values_of(numbers<Point...>) const {
        return local_array<value_of<Node>, sizeof...(Point)>{
            {reader<Node>(point_at(Point % width, Point / width))()...}};
    }

    [[gnu::always_inline]] constexpr bool has_line(int line) const {
        if constexpr (Tiled::layers > 1)
            if (line / Tiled::rows >= access.layers) return false;
        return line % Tiled::rows < access.rows;
    }

    template <bool Whole, int Target, class Value>
    [[gnu::always_inline]] constexpr void store_row(int row, Value const* values) const {
        if (!Whole && !has_line(row)) return;
        auto const to = arguments.template near<Target>(cursor, point_at(0, row));
        if constexpr (is_guard<guard_for<Target>>)
            access.template store<Whole>(
                item<Target>(arguments.members), to, values,
                guard_for<Target>{place}.template mask_at<Access::lane_axis>(point_at(0, row)));
        else
            access.template store<Whole>(item<Target>(arguments.members), to, values);
    }

    template <bool Whole, int Target, class Value, int... Row>
    [[gnu::always_inline]] constexpr void store(Value const* values, numbers<Row...>) const {
        if constexpr (number<typename Arguments::template member_type<Target>::element_type>)
            (store_row<Whole, Target>(Row, values + Row * width), ...);
        else
            *item<Target>(cursor.each) = values[0];
    }

    template <int... Target, class... Results>
    [[gnu::always_inline]] constexpr void store_all(numbers<Target...>, Results const&... results) const {
        using rows = std::make_integer_sequence<int, lines>;
        if (has_line(lines - 1) && access.is_whole()) [[likely]]
            (store<true, Target>(results.values, rows{}), ...);
        else
            (store<false, Target>(results.values, rows{}), ...);
    }

    template <int... Target>
    [[gnu::always_inline]] constexpr auto results_among(numbers<Target...>) const {
        return tuple<decltype(result<Target>())...>{result<Target>()...};
    }

    template <int... Target>
    [[gnu::always_inline]] constexpr void finish(numbers<Target...> all) const {
        // Inlined late, it makes g++ emit the whole register tile twice.
        [&](auto const&... results) __attribute__((always_inline)) { store_all(all, results...); }(result<Target>()...);
    }
};

}  // namespace isotach::detail
