// What a stencil computes with. Besides plain numbers, the same body runs on a `symbol` while it is traced, and on a
// `value` on a backend. Neither converts to `bool` or to a number, so data cannot steer control flow.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/instruction.hpp>
#include <isotach/core/number.hpp>
#include <isotach/core/source.hpp>
#include <isotach/core/structure.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {
inline namespace ISOTACH_DETAIL_MODE {

/// A "lanes" type says how a value is stored and computed. This one is a single point; packs are in pack.hpp.
struct one_lane {
    static constexpr int width = 1;
    template <class T>
    using storage = T;

    template <class T>
    static constexpr T lane(T x, int) {
        return x;
    }
    /// The storage whose lane `n` is `make(n)`.
    template <class T, class Make>
    static constexpr T generate(Make const& make) {
        return make(0);
    }
    template <class T>
    static constexpr T broadcast(T x) {
        return x;
    }
    template <class To, class From>
    static constexpr widened<To> convert(From x) {
        return convert_number<To>(x);
    }
    template <class Operation, class T, class... Operands>
    [[gnu::always_inline]] static constexpr auto compute(Operands... operands) {
        return Operation::on(operands...);
    }
    template <class T>
    static constexpr T select(bool condition, T a, T b) {
        return condition ? a : b;
    }
    static constexpr bool any(bool condition) { return condition; }
};

/// The same at every point, and without a precision of its own.
struct uniform : one_lane {};

/// A plain-number argument, or arithmetic on such. An integer often stands for a real there, as a grid's spacing of
/// 100000 does. So an `int` is held in 64 bits, where its square fits, and only a cast makes one that can be divided.
struct weak : uniform {
    template <class T>
    using storage = std::conditional_t<std::is_same_v<T, int>, std::int64_t, T>;

    template <class T>
    static constexpr storage<T> broadcast(T x) {
        return x;
    }
    template <class T>
    static constexpr storage<T> select(bool condition, storage<T> a, storage<T> b) {
        return condition ? a : b;
    }
};

}  // namespace ISOTACH_DETAIL_MODE

template <class T, class Lanes>
struct value;

/// An input of a body that is traced. It counts as an operand, so that a forgotten `()` gets the library's words.
template <class A>
inline constexpr bool is_probe = false;

constexpr int literal_id(std::int64_t bits) {
    return no_value - static_cast<int>(static_cast<std::uint64_t>(bits) % 1000000007);
}

/// Stands for any value in an untyped trace. A literal lacks an owner or has an `id` below 0, and its `id` only
/// tells it from others in a rehearsal.
struct symbol {
    builder* owner = nullptr;
    int id = 0;  // Whatever is written here, g++ 12 reads 0 in an element of `std::array<std::array<symbol, N>, M>{}`.

    constexpr symbol() = default;
    constexpr symbol(builder* made_by, int number) : owner(made_by), id(number) {}
    constexpr symbol(number auto plain) : id(literal_id(constant_number::of(plain).bits)) {}

    /// Always a mistake. It compiles and then stops the trace, which gives the shorter error: see plan/diagnostic.hpp.
    /// <cmath> takes a `long double`; were `double` implicit too, `flag ? u() : 0.0` would be ambiguous.
    template <number T>
    constexpr explicit(!std::is_same_v<T, long double>) operator T() const {
        if (!std::is_constant_evaluated()) return {};
        if (std::is_same_v<T, bool>) throw error("isotach: data cannot steer control flow; use isotach::where");
        if (std::is_same_v<T, long double>) throw error("isotach: on data, use isotach::exp for std::exp, and so on");
        throw error("isotach: convert data with isotach::cast<T>(x)");
    }

    // So are these.
    constexpr symbol operator()() const {
        if (!std::is_constant_evaluated()) return {};
        throw error("isotach: this is a value already; a bundle's number takes no (), as in c.rate");
    }
    friend constexpr auto& operator+=(number auto& plain, symbol data) { return data.assigned_to(plain); }
    friend constexpr auto& operator-=(number auto& plain, symbol data) { return data.assigned_to(plain); }
    friend constexpr auto& operator*=(number auto& plain, symbol data) { return data.assigned_to(plain); }
    friend constexpr auto& operator/=(number auto& plain, symbol data) { return data.assigned_to(plain); }

private:
    constexpr auto& assigned_to(auto& plain) const {
        if (!std::is_constant_evaluated()) return plain;
        throw error("isotach: a plain number cannot take data; start it from a field: auto sum = zero_like(u);");
    }
};

/// `element_type` is the operand's arithmetic type. `lanes` is `void` for a plain number.
template <class A>
struct operand_traits;

template <number T>
struct operand_traits<T> {
    using element_type = widened<T>;
    using lanes = void;
};

template <class T, class Lanes>
struct operand_traits<value<T, Lanes>> {
    using element_type = T;
    using lanes = Lanes;
};

template <class A>
using element_of = typename operand_traits<A>::element_type;

template <class A>
using lanes_of = typename operand_traits<A>::lanes;

template <class A>
concept computable = requires { typename operand_traits<A>::lanes; };

/// A field as a program names it: an argument, a stage's result, a level or a position.
template <class A>
concept program_field = requires { typename A::is_program_field; };

template <class A>
concept operand = computable<A> || std::is_same_v<A, symbol> || is_probe<A> || program_field<A>;

/// Whether an operand comes from a field, and so has a precision of its own.
template <class A>
inline constexpr bool is_strong = !std::is_void_v<lanes_of<A>> && !std::is_base_of_v<uniform, lanes_of<A>>;

/// Lanes for a typed trace, which stand for `Lanes`. They are defined in core/traced.hpp.
template <class Lanes>
struct traced;

template <class Lanes>
inline constexpr bool are_traced = false;
template <class Lanes>
inline constexpr bool are_traced<traced<Lanes>> = true;

/// An operand as the storage of a `T` in `Lanes`.
template <class T, class Lanes, class A>
[[gnu::always_inline]] constexpr auto stored_as(A const& x) {
    if constexpr (std::is_same_v<A, value<T, Lanes>>)
        return x.data;
    else if constexpr (are_traced<Lanes>)
        return Lanes::template assigned<T>(x);
    else if constexpr (is_strong<A>)
        return Lanes::template convert<T, element_of<A>>(x.data);
    else if constexpr (std::is_void_v<lanes_of<A>>)
        return Lanes::template broadcast<widened<T>>(convert_number<T>(static_cast<element_of<A>>(x)));
    else
        return Lanes::template broadcast<widened<T>>(convert_number<T>(x.data));
}

/// Whether a variable of type `T` keeps what an operand holds. Literals and plain reals take any precision.
template <class T, class A>
constexpr bool keeps_value() {
    using given = element_of<A>;
    if constexpr (std::is_void_v<lanes_of<A>> || (real<T> && !is_strong<A>) || std::is_same_v<T, double>)
        return true;
    else if constexpr (is_strong<A> || std::is_same_v<T, bool>)
        return holds_all<T, given>;
    else
        return sizeof(given) <= sizeof(T);
}

/// It does not depend on the lanes, so that a mistake is reported once.
template <bool KeepsStrength, bool KeepsFraction, bool KeepsValue>
constexpr bool require_assignable() {
    static_assert(KeepsStrength,
                  "isotach: a variable that starts as a plain number cannot take a field's value; "
                  "start it from a field, as in `auto sum = isotach::zero_like(u);`");
    static_assert(KeepsFraction, "isotach: a real becomes an integer only by isotach::cast<T>(x)");
    static_assert(KeepsValue || !KeepsStrength || !KeepsFraction,
                  "isotach: a variable keeps the type that it starts with, which is too narrow for this value; start "
                  "it in the wider type, or narrow the value, with isotach::cast<T>(x)");
    return true;
}

template <class Storage, bool IsPack>
struct value_data {
    Storage data;
};

/// g++ keeps a `const` local struct in memory, unless something in it is mutable. Other values must serve as constants.
template <class Storage>
struct value_data<Storage, true> {
    mutable Storage data;
};

template <class T, class Lanes>
struct value : value_data<typename Lanes::template storage<T>, (Lanes::width > 1)> {
    using storage = typename Lanes::template storage<T>;
    using base = value_data<storage, (Lanes::width > 1)>;

    value() = default;
    constexpr value(std::in_place_t, storage lanes) : base{lanes} {}

    /// Lets a local variable take another operand, as in `sum += u()`. The variable keeps its type.
    template <computable A>
    constexpr value(A const& other) : base{storage(stored_as<T, Lanes>(other))} {
        static_assert(require_assignable<(is_strong<value> || !is_strong<A>), (real<T> || !real<element_of<A>>),
                                         keeps_value<T, A>()>());
    }
};

/// The value that reading an element gives. Weak elements are values already.
template <class Element, class Lanes>
using value_for = std::conditional_t<number<Element>,
                                     value<widened<std::conditional_t<number<Element>, Element, int>>, Lanes>, Element>;

/// The weak value that a plain number becomes. Reals are double among themselves.
template <class T>
using weak_value = value<std::conditional_t<real<T>, double, widened<T>>, weak>;

}  // namespace isotach::detail
