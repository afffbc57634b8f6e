// What a stencil does with a connectivity: take one neighbour, or fold over all. The loops over slots are unrolled, in
// a trace too, so a body may do anything with a slot's number.
#pragma once

#include <isotach/language/piecewise.hpp>
#include <isotach/language/roles.hpp>
#include <isotach/language/route.hpp>

#include <array>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Neighbours, class Slot>
struct chosen_neighbour {
    Neighbours all;
    Slot slot;
};

template <class Neighbours, class Slot>
inline constexpr bool is_chosen_neighbour<chosen_neighbour<Neighbours, Slot>> = true;

/// Those of the stage's own point, or of the one neighbour `Origin`.
template <class Role, class Accessor, class... Origin>
struct neighbours {
    static constexpr int slots = Role::slots;

    Accessor const& table;
    tuple<Origin...> origin;

    template <offset_like Slot>
        requires(!operand<Slot> || number<Slot>)
    [[gnu::always_inline]] constexpr auto operator[](Slot given) const {
        int const slot = as_offset(given);
        return origin.unpack([&](Origin const&... from) {
            auto const place = entry(slot, from...);
            return neighbour<std::remove_const_t<decltype(place)>, decltype(table() == 0), Role::is_complete>{place,
                                                                                                              slot};
        });
    }

    /// The neighbour in a slot that data decides. A slot that the connectivity lacks counts as missing.
    template <class Slot>
        requires(operand<Slot> && !number<Slot>)
    [[gnu::always_inline]] constexpr auto operator[](Slot slot) const {
        return chosen_neighbour<neighbours, Slot>{*this, as_data_index(slot)};
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()([[maybe_unused]] Shifts const&... from) const {
        constexpr bool valid = sizeof...(Shifts) == 1 && (is_neighbour<Shifts> && ...) && sizeof...(Origin) == 0;
        static_assert(valid,
                      "isotach: a connectivity is read as a field; it takes a neighbour, as in e2c(e), or a slot, as "
                      "in e2c[0]; check the order of the stencil's inputs and of the run's");
        if constexpr (valid)
            return neighbours<Role, Accessor, Shifts...>{table, {from...}};
        else
            return table();
    }

    /// The factor of a slot in this row.
    template <int Slot, class Weights>
    [[gnu::always_inline]] constexpr auto weight(Weights const& weights) const {
        if constexpr (structured<Weights>) {
            static_assert(component_count<Weights> == slots, "isotach: give one weight for each slot");
            auto const& own = component_in<min_of(Slot, component_count<Weights> - 1)>(weights);
            if constexpr (is_stencil_result<std::remove_cvref_t<decltype(own)>>)
                return own;
            else
                return origin.unpack([&](Origin const&... from) { return own(from...); });
        } else {
            return origin.unpack([&](Origin const&... from) { return weights(from..., dims::slot + Slot); });
        }
    }

    [[gnu::always_inline]] constexpr auto entry(int slot, Origin const&... from) const {
        if constexpr (makes_ir<Accessor>)
            return table.template follow<Role>(slot, from...);
        else
            return read_entry(table, from..., dims::slot + slot);
    }
};

template <class T>
inline constexpr bool is_neighbours = false;
template <class Role, class Accessor, class... Origin>
inline constexpr bool is_neighbours<neighbours<Role, Accessor, Origin...>> = true;

template <class T>
constexpr bool require_neighbours() {
    static_assert(is_neighbours<T>,
                  "isotach: the first argument of sum_over or fold_over is a connectivity; check the order of the "
                  "stencil's inputs and of the run's, and note that isotach::reach takes no program that has one");
    return is_neighbours<T>;
}

template <class Index>
[[gnu::always_inline]] constexpr auto is_missing(Index const& place) {
    if constexpr (requires { place.is_missing(); })
        return place.is_missing();
    else
        return place == int{no_neighbour};
}

/// `taken(one)` where the neighbour is present. Lanes that may disagree compute it anyway, on data that exist.
template <class Neighbour, class Taken, class Other>
[[gnu::always_inline]] constexpr auto where_present(Neighbour const& one, Taken const& taken, Other const& otherwise) {
    if constexpr (Neighbour::is_present) {
        return inlined(taken, one);
    } else {
        using result = merged<typename Neighbour::condition_type, decltype(taken(one.as_present())), Other>;
        if constexpr (std::is_same_v<decltype(one.place), value<int, uniform>>) {
            return one.place.data != no_neighbour ? converted<result>(inlined(taken, one.as_present()))
                                                  : converted<result>(otherwise);
        } else {
            auto const condition = is_missing(one.place);
            auto const here = converted<result>(inlined(taken, one.as_present()));
            auto const there = converted<result>(otherwise);
            return shaped_like<result>([&]<int N>(std::integral_constant<int, N>) {
                return where(condition, component<N>(there), component<N>(here));
            });
        }
    }
}

/// `step(total, neighbour, slot as a type)` for the slots from `Slot` on.
template <int Slot, class Neighbours, class Total, class Step>
[[gnu::always_inline]] constexpr auto fold_from(Neighbours const& all, Total const& total, Step const& step) {
    if constexpr (Slot == Neighbours::slots) {
        return total;
    } else {
        auto const next = [&](auto const& one) {
            return inlined(step, total, one, std::integral_constant<int, Slot>{});
        };
        return fold_from<Slot + 1>(all, where_present(all[Slot], next, total), step);
    }
}

template <class Term, class Neighbour>
[[gnu::always_inline]] constexpr auto term_at(Term const& term, Neighbour const& one) {
    constexpr bool valid = is_stencil_result<std::remove_cvref_t<decltype(term(one))>>;
    static_assert(valid,
                  "isotach: the term of sum_over is a field, or returns a value or an isotach::tuple of values; check "
                  "the order of the stencil's inputs and of the run's");
    if constexpr (valid)
        return inlined(term, one);
    else
        return 0;
}

/// `term(neighbour, slot as a type)`, added up.
template <class Neighbours, class Term>
[[gnu::always_inline]] constexpr auto add_up(Neighbours const& all, Term const& term) {
    auto const first = [&](auto const& one) { return inlined(term, one, std::integral_constant<int, 0>{}); };
    return fold_from<1>(all, where_present(all[0], first, 0), [&](auto const& total, auto const& one, auto slot) {
        auto const more = inlined(term, one, slot);
        return shaped_like<std::remove_const_t<decltype(more)>>(
            [&]<int N>(std::integral_constant<int, N>) { return component<N>(total) + component<N>(more); });
    });
}

template <class Neighbours, class Term, int... Slot>
[[gnu::always_inline]] constexpr auto term_in_each(Neighbours const& all, Term const& term,
                                                   std::integer_sequence<int, Slot...>) {
    auto const at = [&](auto const& one) { return term_at(term, one); };
    using result = merged<typename decltype(all[0])::condition_type, decltype(at(all[0].as_present()))>;
    return std::array<result, sizeof...(Slot)>{converted<result>(where_present(all[Slot], at, zeros<result>()))...};
}

}  // namespace detail

/// An array with `term(neighbour)` for each slot, and 0 for one that is missing.
template <class Neighbours, class Term>
[[gnu::always_inline]] constexpr auto for_slots(Neighbours const& all, Term const& term) {
    if constexpr (detail::require_neighbours<Neighbours>())
        return detail::term_in_each(all, term, std::make_integer_sequence<int, Neighbours::slots>{});
    else
        return 0;
}

/// The sum of `term(neighbour)` over those that are present, in the order of their slots.
template <class Neighbours, class Term>
[[gnu::always_inline]] constexpr auto sum_over(Neighbours const& all, Term const& term) {
    if constexpr (detail::require_neighbours<Neighbours>())
        return detail::add_up(all, [&](auto const& one, int) { return detail::term_at(term, one); });
    else
        return 0;
}

/// `weights` is the accessor of a field with `slot`, or a tuple or an array with a value or an accessor for each.
template <class Neighbours, class Weights, class Term>
[[gnu::always_inline]] constexpr auto sum_over(Neighbours const& all, Weights const& weights, Term const& term) {
    if constexpr (detail::require_neighbours<Neighbours>())
        return detail::add_up(all, [&]<int Slot>(auto const& one, std::integral_constant<int, Slot>) {
            auto const factor = all.template weight<Slot>(weights);
            auto const plain = detail::term_at(term, one);
            return detail::shaped_like<std::remove_const_t<decltype(plain)>>(
                [&]<int N>(std::integral_constant<int, N>) { return factor * detail::component<N>(plain); });
        });
    else
        return 0;
}

/// `total = step(total, neighbour)` for those that are present, in the order of their slots.
template <class Neighbours, class Initial, class Step>
[[gnu::always_inline]] constexpr auto fold_over(Neighbours const& all, Initial initial, Step const& step) {
    if constexpr (detail::require_neighbours<Neighbours>())
        return detail::fold_from<0>(
            all, initial, [&](auto const& total, auto const& one, int) { return detail::inlined(step, total, one); });
    else
        return initial;
}

/// `term(one)` where the neighbour is present, and `otherwise` elsewhere.
template <class Neighbour, class Term, class Other = int>
    requires(detail::is_neighbour<Neighbour> && !detail::is_neighbour<Term>)
[[gnu::always_inline]] constexpr auto if_present(Neighbour const& one, Term const& term, Other otherwise = 0) {
    return detail::where_present(one, term, otherwise);
}

/// It reads at every slot, and keeps the chosen one's term.
template <class Neighbours, class Slot, class Term, class Other = int>
[[gnu::always_inline]] constexpr auto if_present(detail::chosen_neighbour<Neighbours, Slot> const& one,
                                                 Term const& term, Other otherwise = 0) {
    return detail::fold_from<0>(one.all, otherwise, [&](auto const& so_far, auto const& each, int slot) {
        return where(one.slot == slot, detail::term_at(term, each), so_far);
    });
}

template <class First, class Second, class Term, class Other = int>
    requires(detail::is_neighbour<First> && detail::is_neighbour<Second>)
[[gnu::always_inline]] constexpr auto if_present(First const& first, Second const& second, Term const& term,
                                                 Other otherwise = 0) {
    auto const with_first = [&](auto const& a) {
        return detail::where_present(second, [&](auto const& b) { return detail::inlined(term, a, b); }, otherwise);
    };
    return detail::where_present(first, with_first, otherwise);
}

}  // namespace isotach
