// Computing one block of a kernel. Its values live in local arrays that are only indexed by constants once all is
// inlined, so they become registers. All loads come before the first store, which makes updates in place safe.
//
// A backend supplies an `Access`, which has:
//   lanes, row_axis                      how values are held, and the axis of a block's rows
//   rows                                 how many of the block's rows lie in the domain, at least 1
//   is_whole()                           whether all of its columns do
//   load(member, row, column)            the storage of one value, on the row whose first column is at the cursor `row`
//   store<Whole>(member, row, values)    writes a row's columns, all of them or those in the domain
// and, if its schedules have such steps:
//   load_columns(member, row, column, values), exchange(value, lane)
#pragma once

#include <isotach/kernel/fused.hpp>
#include <isotach/kernel/reader.hpp>

#include <cstddef>
#include <utility>

namespace isotach::detail {

/// `flatten` makes g++ inline a body, but clang needs telling at the call.
template <class Body, class... Readers>
[[gnu::always_inline]] constexpr auto inlined(Body body, Readers const&... readers) {
#if __has_cpp_attribute(clang::always_inline) && !defined(__NVCC__)
    [[clang::always_inline]]
#endif
    return body(readers...);
}

template <class Value, int Count>
struct local_array {
    Value values[Count];
};

template <class Blocked, class Arguments, class Access, class Held = std::make_index_sequence<Blocked::held.count>>
class block;

template <class Blocked, class Arguments, class Access, std::size_t... Held>
class block<Blocked, Arguments, Access, std::index_sequence<Held...>> {
    using program = typename Blocked::program;
    using captured_type = typename program::captured_type;
    using domain_type = typename Arguments::domain_type;
    using cursor_type = typename Arguments::cursor_type;
    using offset_type = offset<Arguments::rank>;
    template <int... N>
    using numbers = std::integer_sequence<int, N...>;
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
    [[gnu::always_inline]] static constexpr void run(Arguments const& arguments, cursor_type const& cursor,
                                                     Access const& access) {
        block self(arguments, cursor, access);
        self.perform(std::make_integer_sequence<int, Blocked::order.step_count>{});
        self.finish(std::make_integer_sequence<int, targets>{});
    }

private:
    [[gnu::always_inline]] constexpr block(Arguments const& arguments, cursor_type const& cursor, Access const& access)
        : arguments_(arguments), cursor_(cursor), access_(access) {}

    template <int Node>
    [[gnu::always_inline]] static constexpr int place(offset_type const& at) {
        constexpr auto strides = dense_strides(bounds_of<Node>);
        constexpr int first = dot(bounds_of<Node>.lo, strides);
        return dot(at, strides) - first;
    }

    template <int Node>
    [[gnu::always_inline]] constexpr value_of<Node>& local(offset_type const& at) {
        return item<Blocked::held.find(Node)>(locals_).values[place<Node>(at)];
    }

    template <int Node>
    [[gnu::always_inline]] constexpr auto loader(offset_type const& at) const {
        constexpr int m = targets + Blocked::contents.loaded.find(Node);
        constexpr int lead = Blocked::order.lead(program::graph.nodes[Node].stage);
        return member_reader<domain_type, Access, typename Arguments::template member_type<m>>{
            access_, item<m>(arguments_.members), item<m>(cursor_.each), at, lead};
    }

    template <int Node>
    [[gnu::always_inline]] constexpr auto reader([[maybe_unused]] offset_type const& at) const {
        if constexpr (constexpr int held = Blocked::held.find(Node); held >= 0) {
            constexpr auto strides = dense_strides(bounds_of<Node>);
            return local_reader<domain_type, value_of<Node>>{item<held>(locals_).values, place<Node>(at), strides};
        } else if constexpr (Blocked::contents.loaded.find(Node) >= 0) {
            return loader<Node>(at);
        } else {
            return typed_accessor<value_of<Node>>{};
        }
    }

    template <int Node>
    [[gnu::always_inline]] constexpr void load([[maybe_unused]] offset_type const& at) {
        if constexpr (Blocked::held.find(Node) >= 0) {
            auto const from = loader<Node>(at);
            access_.load_columns(from.data, from.row_of(at), at.along[0], &local<Node>(at));
        }
    }

    template <action What, int Source, int... In, int... Out>
    [[gnu::always_inline]] constexpr void perform(offset_type const& at, numbers<In...>, numbers<Out...>) {
        if constexpr (What == action::load) {
            (load<Source + Out>(at), ...);
        } else if constexpr (What == action::compute) {
            auto const result =
                inlined(body_of<captured_type, Source>{}, reader<program::graph.input(Source, In)>(at)...);
            ((local<Source + Out>(at) = component<Out>(result)), ...);
        } else {
            int const lane = floor_divide(at.along[0], columns);
            offset_type own = at;
            own.along[0] -= lane * columns;
            ((local<Source + Out>(at) = access_.exchange(local<Source + Out>(own), lane)), ...);
        }
    }

    template <int Step>
    [[gnu::always_inline]] constexpr void perform() {
        constexpr auto next = list.steps[Step];
        if constexpr (program::graph.is_stage(next.source))
            perform<next.what, next.source>(next.at, inputs_of<captured_type, next.source>{},
                                            results_of<captured_type, next.source>{});
        else
            load<next.source>(next.at);
    }

    template <int... Step>
    [[gnu::always_inline]] constexpr void perform(numbers<Step...>) {
        // A list, since clang limits the length of a fold.
        [[maybe_unused]] int const in_order[] = {(perform<Step>(), 0)..., 0};
    }

    [[gnu::always_inline]] static constexpr offset_type point_at(int column, int row) {
        offset_type at{{column}};
        at.along[Access::row_axis] = row;
        return at;
    }

    template <int Node, int... Point>
    [[gnu::always_inline]] constexpr auto gather(numbers<Point...>) const {
        return local_array<value_of<Node>, sizeof...(Point)>{
            {reader<Node>(point_at(Point % columns, Point / columns))()...}};
    }

    template <bool Whole, int Target, class Value, int... Row>
    [[gnu::always_inline]] constexpr void store(Value const* values, numbers<Row...>) const {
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
    [[gnu::always_inline]] constexpr void store_all(numbers<Target...>, Results const&... results) const {
        using rows = std::make_integer_sequence<int, Blocked::rows>;
        if (access_.rows == Blocked::rows && access_.is_whole()) [[likely]]
            (store<true, Target>(results.values, rows{}), ...);
        else
            (store<false, Target>(results.values, rows{}), ...);
    }

    template <int... Target>
    [[gnu::always_inline]] constexpr void finish(numbers<Target...> all) const {
        using points = std::make_integer_sequence<int, columns * Blocked::rows>;
        store_all(all, gather<Blocked::contents.targets[Target]>(points{})...);
    }

    Arguments const& arguments_;
    cursor_type const& cursor_;
    Access const& access_;
    struct : leaf<Held, array_of<Blocked::held[Held]>>... {
    } locals_;
};

}  // namespace isotach::detail
