// Conditions that are a user's stencil. One visit fills a line's halo from the interior outwards, so the stencil may
// read its own line towards the interior, and nothing else that the fill writes.
#pragma once

#include <isotach/dispatch/arguments.hpp>
#include <isotach/kernel/stagewise.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// One side of one field.
template <class ProgramGraph, class Loop, int Axis, int Side, class Field, class... Inputs>
struct computed_side {
    using program =
        typed_graph<ProgramGraph, mp::mp_list<typename Field::element_type, typename Inputs::element_type...>>;
    static constexpr bool is_idle = false;
    using arguments_type = composite<any_memory, Loop, Field, Inputs...>;
    arguments_type arguments;  // On its halo.

    template <class Backend>
    static void check_device_code() {
        check_device_code_for<Backend, program>();
    }

    /// Widens a launch to the lines of this side.
    constexpr void enter(box<Loop::rank>& lines) const {
        point<Loop::rank> const sizes = arguments.where.box.hi - arguments.where.box.lo;
        for (int axis = 0; axis < Loop::rank && sizes[Axis] > 0; ++axis)
            lines.hi[axis] = axis == Axis ? 1 : max_of(lines.hi[axis], sizes[axis]);
    }

    constexpr void fill(point<Loop::rank> at) const {
        point<Loop::rank> const sizes = arguments.where.box.hi - arguments.where.box.lo;
        for (int axis = 0; axis < Loop::rank; ++axis)
            if (at[axis] >= sizes[axis]) return;
        for (index n = 0; n < sizes[Axis]; ++n) {
            at[Axis] = Side == 0 ? sizes[Axis] - 1 - n : n;
            store(at, std::index_sequence_for<Field, Inputs...>{});
        }
    }

private:
    template <std::size_t... M>
    constexpr void store(point<Loop::rank> const& at, std::index_sequence<M...>) const {
        auto const cursor = arguments.at(at);
        auto const result =
            body_of<ProgramGraph, sizeof...(M)>{}(point_reader<Loop, typename arguments_type::template member_type<M>>{
                {item<M>(cursor.each), item<M>(arguments.members).strides}, at}...);
        using result_type = std::remove_const_t<decltype(result)>;
        static_assert(!structured<result_type>, "isotach: the stencil of a condition returns one value, not a tuple");
        if constexpr (!structured<result_type>)
            if constexpr (require_storable<typename Field::element_type, real<element_of<result_type>>>())
                write_element(item<0>(cursor.each), result);
    }
};

/// Any number of sides, or of such sets, that share a launch. It is also that launch's visitor.
template <class... Parts>
struct computed_sides {
    static constexpr bool is_idle = (Parts::is_idle && ...);
    tuple<Parts...> parts;

    template <class Backend>
    static void check_device_code() {
        (Parts::template check_device_code<Backend>(), ...);
    }

    template <class Box>
    constexpr void enter(Box& lines) const {
        parts.unpack([&](Parts const&... each) { (each.enter(lines), ...); });
    }

    template <class Point>
    constexpr void fill([[maybe_unused]] Point const& at) const {
        parts.unpack([&](Parts const&... each) { (each.fill(at), ...); });
    }

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        fill(point<sizeof...(Indices)>{{indices...}});
    }
};

template <class... Parts>
constexpr auto joined_sides([[maybe_unused]] Parts const&... parts) {
    if constexpr ((Parts::is_idle && ...))
        return computed_sides<>{};
    else
        return computed_sides<Parts...>{tuple<Parts...>(parts...)};
}

template <class Loop, class Backend, class Sides>
void fill_computed([[maybe_unused]] Backend const& executor, [[maybe_unused]] Sides const& visitor,
                   [[maybe_unused]] call_site site) {
    if constexpr (!Sides::is_idle) {
        Sides::template check_device_code<Backend>();
        Loop lines;
        visitor.enter(lines.box);
        if (!lines.empty()) for_each_on(executor, lines, visitor, site);
    }
}

}  // namespace isotach::detail
