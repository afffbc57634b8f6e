// How each operation of a reduction is computed. A reducer has:
//   state, start()               what some points add up to, without the initial value, and that for no points
//   add(state, at, values...)    takes in a point that comes after the state's points
//   merge(state, later, at)      takes in the state of later points
//   parts, part_types            the count and the list of the numbers in its result
//   part<N, To>(state, at)       one of them, with the initial value
// Unless it is `ordered`, points and states may come in any order.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/core/exact.hpp>
#include <isotach/language/op.hpp>

#include <boost/mp11/algorithm.hpp>

#include <cstdint>
#include <limits>
#include <type_traits>

namespace isotach::detail {

struct reducer_context {
    long_sum spill{};   // Where a reducer with `spill_words` keeps what its states cannot hold.
    index ordinal = 0;  // The point's place among those that are reduced together.
};

template <class T>
struct reducer_of {
    static constexpr bool ordered = false;
    static constexpr bool needs_ordinal = false;
    static constexpr int spill_words = 0;
    static constexpr int parts = 1;
    using part_types = mp::mp_list<T>;
};

/// For operations that commute and have a neutral element, which `Rule` gives.
template <class Result, class Rule, class T = Result>
struct plain_reducer : reducer_of<Result> {
    using state = T;
    T initial;

    static constexpr T start() { return Rule::template neutral<T>(); }
    static constexpr void add(T& total, reducer_context const&, auto x) {
        total = Rule::on(total, convert_number<T>(x));
    }
    static constexpr void merge(T& total, T later, reducer_context const&) { total = Rule::on(total, later); }
    template <int, class To>
    constexpr To part(T total, reducer_context const&) const {
        T const result = Rule::on(initial, total);
        // The least and the greatest of no points are the ends of the output's own type.
        if constexpr (integer<T> && !real<To> && requires { Rule::beats(result, result); })
            if (result == start()) return Rule::template neutral<To>();
        return static_cast<To>(result);
    }
};

struct adding : operations::add {
    template <class T>
    static constexpr T neutral() {
        return 0;
    }
};

/// Floats add up in double, and only the result is rounded.
template <class Result>
using sum_reducer = plain_reducer<Result, adding, std::conditional_t<real<Result>, double, Result>>;

template <bool All>
struct testing {
    template <class T>
    static constexpr T neutral() {
        return All;
    }
    static constexpr bool on(bool a, bool b) { return All ? a & b : a | b; }
};

/// NaN beats every number. So that no order matters, -0 counts as less than +0.
template <bool Greatest>
struct extreme {
    template <class T>
    static constexpr T neutral() {
        using limits = std::numeric_limits<T>;
        if constexpr (real<T>)
            return Greatest ? -limits::infinity() : limits::infinity();
        else
            return Greatest ? limits::min() : limits::max();
    }

    template <class T>
    static constexpr bool beats(T a, T b) {
        return (Greatest ? b < a : a < b) || (a != a && b == b);
    }

    template <class T>
    static constexpr T on(T a, T b) {
        if (Greatest ? b < a : a < b) [[likely]]
            return a;
        if constexpr (real<T>)
            if (a == b) return std::signbit(a) != Greatest ? a : b;
        return a != a ? a : b;
    }
};

template <class T>
struct exact_reducer : reducer_of<T> {
    static constexpr int spill_words = long_sum::words;
    using state = expansion<double>;
    T initial;

    static constexpr state start() { return {0, 0}; }
    static constexpr void add(state& total, reducer_context const& at, auto x) {
        add_exactly(total, static_cast<double>(x), at.spill);
    }
    static constexpr void merge(state& total, state later, reducer_context const& at) {
        add(total, at, later.hi);
        add(total, at, later.lo);
    }
    template <int, class To>
    constexpr To part(state total, reducer_context const& at) const {
        return round_exactly<std::conditional_t<sizeof(To) < sizeof(T), To, T>>(total, initial, at.spill.word);
    }
};

/// Its parts are the indices along the dimensions of `Reduced`, or the least value of their type for no point.
template <class T, bool Greatest, class Reduced>
struct position_reducer : reducer_of<index> {
    static constexpr bool needs_ordinal = true;
    static constexpr int parts = Reduced::rank;
    using part_types = mp::mp_repeat_c<mp::mp_list<index>, parts>;
    static constexpr index none = INT64_MAX;
    struct state {
        T best;
        index ordinal;
    };
    box<Reduced::rank> points;

    static constexpr state start() { return {extreme<Greatest>::template neutral<T>(), none}; }
    static constexpr void add(state& found, reducer_context const& at, T x) { merge(found, {x, at.ordinal}, at); }
    static constexpr void merge(state& found, state other, reducer_context const&) {
        if (extreme<Greatest>::beats(found.best, other.best)) [[likely]]
            return;
        if (other.ordinal < found.ordinal || extreme<Greatest>::beats(other.best, found.best)) found = other;
    }
    template <int N, class To>
    constexpr To part(state found, reducer_context const&) const {
        if (found.ordinal == none) return std::numeric_limits<To>::lowest();
        for (int axis = 0; axis < N; ++axis) found.ordinal /= points.size(axis);
        return static_cast<To>(points.lo[N] + found.ordinal % points.size(N));
    }
};

/// A user's operation need not have a neutral element.
template <auto const& Combine, class T, class = this_source>
struct users_reducer : reducer_of<T> {
    static constexpr bool ordered = true;
    static constexpr int parts = component_count<T>;
    using part_types = mp::mp_rename<std::conditional_t<is_tuple<T>, T, tuple<T>>, mp::mp_list>;
    struct state {
        T total;
        bool any;
    };
    T initial;

    static constexpr state start() { return {}; }
    static constexpr void add(state& so_far, reducer_context const& at, auto... values) {
        merge(so_far, {as_state(tuple(values...)), true}, at);
    }
    static constexpr void merge(state& so_far, state later, reducer_context const&) {
        if (later.any) so_far = {so_far.any ? combined(so_far.total, later.total) : later.total, true};
    }
    template <int N, class To>
    constexpr To part(state so_far, reducer_context const&) const {
        return static_cast<To>(component<N>(so_far.any ? combined(initial, so_far.total) : initial));
    }

    static constexpr T combined(T a, T b) { return as_state(std::remove_cvref_t<decltype(Combine)>{}(a, b)); }

private:
    static constexpr T as_state(auto const& values) {
        return shaped_like<T>([&]<int N>(std::integral_constant<int, N>) {
            return static_cast<component_type<T, N>>(component<N>(values));
        });
    }
};

template <class Accumulator, class Value>
constexpr void require_accumulator() {
    static_assert(real<Accumulator> || !real<Value>,
                  "isotach: reals need a real initial value, as in from(0.0); or use isotach::cast in the program");
}

/// The type of an initial value, unless that is an integer type which cannot hold the values.
template <class Initial, class Value>
using holding =
    std::conditional_t<real<Initial> || holds_all<Initial, Value>, Initial,
                       std::conditional_t<holds_all<Value, Initial> || sizeof(Value) == 8, Value, std::int64_t>>;

/// The reducer of an operation on `Value`s over the domain `reduced`.
template <class Value, op_kind Kind, class Initial, class Reduced>
constexpr auto reducer_for(built_in_op<Kind, Initial> const& given, Reduced const& reduced) {
    constexpr bool adds = Kind == op_kind::sum || Kind == op_kind::exact_sum;
    using whole = std::conditional_t<integer<Value> && std::is_unsigned_v<Value>, std::uint64_t, std::int64_t>;
    using start = std::conditional_t<number<Initial>, Initial, std::conditional_t<adds && !real<Value>, whole, Value>>;
    require_accumulator<start, Value>();
    using type = holding<start, Value>;
    auto const initial_or = [&](type neutral) {
        if constexpr (number<Initial>) neutral = static_cast<type>(given.initial);
        return neutral;
    };
    if constexpr (Kind == op_kind::exact_sum && real<type>) {
        return exact_reducer<type>{{}, initial_or(0)};
    } else if constexpr (adds) {
        return sum_reducer<type>{{}, initial_or(0)};
    } else if constexpr (Kind == op_kind::min || Kind == op_kind::max) {
        using rule = extreme<Kind == op_kind::max>;
        return plain_reducer<type, rule>{{}, initial_or(rule::template neutral<type>())};
    } else if constexpr (Kind == op_kind::argmin || Kind == op_kind::argmax) {
        return position_reducer<Value, Kind == op_kind::argmax, Reduced>{{}, reduced.box};
    } else {
        return plain_reducer<bool, testing<Kind == op_kind::all>>{{}, Kind == op_kind::all};
    }
}

/// A real into an integer has a message of its own.
template <class State, class Value>
inline constexpr bool is_wide_enough = (real<Value> && !real<State>) || std::is_same_v<State, double> ||
                                       (real<State> ? holds_all<State, Value> : sizeof(State) >= sizeof(Value));

template <class... Values, auto const& Combine, class State, class Reduced>
constexpr auto reducer_for(users_op<Combine, State> const& given, Reduced const&) {
    [&]<int... N>(std::integer_sequence<int, N...>) {
        (require_accumulator<component_type<State, N>, Values>(), ...);
        static_assert((is_wide_enough<component_type<State, N>, Values> && ...),
                      "isotach: a fold works in the type of its initial value, which is narrower than the program's "
                      "result; give a wider one, or use isotach::cast in the program");
    }(std::make_integer_sequence<int, sizeof...(Values)>{});
    return users_reducer<Combine, State>{{}, given.initial};
}

}  // namespace isotach::detail
