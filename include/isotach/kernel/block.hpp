// Computing one block of a kernel. Inlined stages live in local arrays that are only indexed by constants once all is
// inlined, so they become registers. All loads come before the first store, so the compiler can merge equal ones.
//
// A backend supplies an `Access`, which has:
//   lanes, row_axis                      how values are held, and the axis of a block's rows
//   rows                                 how many of the block's rows lie in the domain, at least 1
//   is_whole()                           whether all of the block does
//   load(member, cursor, column)         the storage of the value at a column of the row that starts at `cursor`
//   store<Whole>(member, cursor, values) writes a row's columns, all of them or those in the domain
//   exchange(value, lane)                another lane's value, if the schedule shares any
#pragma once

#include <isotach/kernel/fused.hpp>

#include <utility>

namespace isotach::detail {

template <class Domain, class Access, class Member>
struct member_reader {
    Access access;
    Member corner;  // At the block's first point.
    offset<Domain::rank> at;
    int lead;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts... shifts) const {
        using element = typename Member::element_type;
        if constexpr (number<element>) {
            auto by = moved<Domain>(at, shifts...);
            int const column = by.along[0];
            by.along[0] = 0;
            // Rows beyond the domain read the last row that exists.
            int& row = by.along[Access::row_axis];
            if (row > lead) row = lead + lesser(row - lead, access.rows - 1);
            return value_for<element, typename Access::lanes>(
                std::in_place, access.load(corner, corner.cursor + corner.distance(by), column));
        } else {
            return *corner.cursor;
        }
    }
};

template <class Domain, class Value>
struct local_reader {
    Value const* values;
    int place;
    offset<Domain::rank> strides;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr Value operator()(Shifts... shifts) const {
        return values[place + dot(moved<Domain>({}, shifts...), strides)];
    }
};

template <class Value, int Count>
struct local_array {
    Value values[Count];
};

template <class Blocked, class Arguments, class Access,
          class Computed = std::make_index_sequence<Blocked::contents.computed.count>>
class block;

template <class Blocked, class Arguments, class Access, std::size_t... Computed>
class block<Blocked, Arguments, Access, std::index_sequence<Computed...>> {
    using program = typename Blocked::program;
    using captured_type = typename program::captured_type;
    using domain_type = typename Arguments::domain_type;
    using offset_type = offset<Arguments::rank>;
    static constexpr int columns = Blocked::columns;
    static constexpr int targets = Blocked::contents.targets.count;

    template <int Node>
    using value_of = value_for<typename program::template element<Node>, typename Access::lanes>;
    template <int Node>
    static constexpr auto bounds_of = Blocked::order.bounds[program::graph.nodes[Node].stage];
    template <int Node>
    using array_of = local_array<value_of<Node>, static_cast<int>(bounds_of<Node>.volume())>;

    static constexpr step_list<Arguments::rank, Blocked::order.step_count> list{Blocked::order};

public:
    /// Computes and stores the block whose first point is at `cursor`.
    [[gnu::always_inline]] static constexpr void run(Arguments const& arguments,
                                                     typename Arguments::cursor_type const& cursor,
                                                     Access const& access) {
        block self(arguments, cursor, access);
        self.perform(std::make_integer_sequence<int, Blocked::order.step_count>{});
        self.finish(std::make_integer_sequence<int, targets>{});
    }

private:
    [[gnu::always_inline]] constexpr block(Arguments const& arguments, typename Arguments::cursor_type const& cursor,
                                           Access const& access)
        : arguments_(arguments), cursor_(cursor), access_(access) {}

    template <int Node>
    [[gnu::always_inline]] constexpr value_of<Node>& local(offset_type const& at) {
        constexpr auto bounds = bounds_of<Node>;
        constexpr auto strides = dense_strides(bounds);
        constexpr int first = dot(bounds.lo, strides);
        return item<Blocked::contents.computed.find(Node)>(locals_).values[dot(at, strides) - first];
    }

    template <int Node>
    [[gnu::always_inline]] constexpr auto reader(offset_type const& at) const {
        if constexpr (constexpr int computed = Blocked::contents.computed.find(Node); computed >= 0) {
            constexpr auto bounds = bounds_of<Node>;
            constexpr auto strides = dense_strides(bounds);
            constexpr int first = dot(bounds.lo, strides);
            return local_reader<domain_type, value_of<Node>>{item<computed>(locals_).values, dot(at, strides) - first,
                                                             strides};
        } else if constexpr (constexpr int loaded = Blocked::contents.loaded.find(Node); loaded >= 0) {
            constexpr int m = targets + loaded;
            constexpr int lead = Blocked::order.lead(program::graph.nodes[Node].stage);
            return member_reader<domain_type, Access, typename Arguments::template member_type<m>>{
                access_, {item<m>(cursor_.each), item<m>(arguments_.members).strides}, at, lead};
        } else {
            return typed_accessor<value_of<Node>>{};
        }
    }

    template <int Stage, int... In, int... Out>
    [[gnu::always_inline]] constexpr void compute([[maybe_unused]] offset_type const& at,
                                                  std::integer_sequence<int, In...>,
                                                  std::integer_sequence<int, Out...>) {
        auto const result = body_of<captured_type, Stage>{}(reader<program::graph.input(Stage, In)>(at)...);
        ((local<Stage + Out>(at) = component<Out>(result)), ...);
    }

    template <int Stage, int... Out>
    [[gnu::always_inline]] constexpr void exchange(offset_type const& at, int lane,
                                                   std::integer_sequence<int, Out...>) {
        offset_type own = at;
        own.along[0] -= lane * columns;
        ((local<Stage + Out>(at) = access_.exchange(local<Stage + Out>(own), lane)), ...);
    }

    template <int Step>
    [[gnu::always_inline]] constexpr void perform() {
        constexpr auto next = list.steps[Step];
        if constexpr (next.lane == 0)
            compute<next.stage>(next.at, inputs_of<captured_type, next.stage>{},
                                results_of<captured_type, next.stage>{});
        else
            exchange<next.stage>(next.at, next.lane, results_of<captured_type, next.stage>{});
    }

    template <int... Step>
    [[gnu::always_inline]] constexpr void perform(std::integer_sequence<int, Step...>) {
        (perform<Step>(), ...);
    }

    [[gnu::always_inline]] static constexpr offset_type point_at(int column, int row) {
        offset_type at{{column}};
        at.along[Access::row_axis] = row;
        return at;
    }

    template <int Node, int... Point>
    [[gnu::always_inline]] constexpr auto gather(std::integer_sequence<int, Point...>) const {
        return local_array<value_of<Node>, sizeof...(Point)>{
            {reader<Node>(point_at(Point % columns, Point / columns))()...}};
    }

    template <bool Whole, int Target, class Value, int... Row>
    [[gnu::always_inline]] constexpr void store(Value const* values, std::integer_sequence<int, Row...>) const {
        if constexpr (number<typename Arguments::template member_type<Target>::element_type>)
            ((Whole || Row < access_.rows
                  ? access_.template store<Whole>(item<Target>(arguments_.members),
                                                  arguments_.template near<Target>(cursor_, point_at(0, Row)),
                                                  values + Row * columns)
                  : void()),
             ...);
        else
            *item<Target>(cursor_.each) = values[0];
    }

    template <int... Target, class... Results>
    [[gnu::always_inline]] constexpr void store_all(std::integer_sequence<int, Target...>,
                                                    Results const&... results) const {
        using rows = std::make_integer_sequence<int, Blocked::rows>;
        if (access_.rows == Blocked::rows && access_.is_whole()) [[likely]]
            (store<true, Target>(results.values, rows{}), ...);
        else
            (store<false, Target>(results.values, rows{}), ...);
    }

    template <int... Target>
    [[gnu::always_inline]] constexpr void finish(std::integer_sequence<int, Target...> all) const {
        using points = std::make_integer_sequence<int, columns * Blocked::rows>;
        store_all(all, gather<Blocked::contents.targets[Target]>(points{})...);
    }

    Arguments const& arguments_;
    typename Arguments::cursor_type const& cursor_;
    Access const& access_;
    struct : leaf<Computed, array_of<Blocked::contents.computed[Computed]>>... {
    } locals_;
};

}  // namespace isotach::detail
