// Operators, `where` and `cast`. Integers wrap and never trap, because both sides of `where` and a pack's spare
// lanes are computed too.
#pragma once

#include <isotach/core/operation.hpp>

#include <type_traits>

namespace isotach {
namespace detail {

/// Arithmetic is done in this type, in which overflow is defined.
template <class T>
using wrapping = typename std::conditional_t<integer<T>, std::make_unsigned<T>, std::type_identity<T>>::type;

namespace operations {

#define ISOTACH_DETAIL_WRAPPING(name, sign)                                                      \
    struct name : operation<opcode::name> {                                                      \
        template <class T>                                                                       \
        static constexpr T on(T a, T b) {                                                        \
            return static_cast<T>(static_cast<wrapping<T>>(a) sign static_cast<wrapping<T>>(b)); \
        }                                                                                        \
    };
ISOTACH_DETAIL_WRAPPING(add, +)
ISOTACH_DETAIL_WRAPPING(subtract, -)
ISOTACH_DETAIL_WRAPPING(multiply, *)
#undef ISOTACH_DETAIL_WRAPPING

struct negate : operation<opcode::negate> {
    template <class T>
    static constexpr T on(T a) {
        return static_cast<T>(-static_cast<wrapping<T>>(a));
    }
};

struct divide : operation<opcode::divide> {
    template <class T>
    static constexpr T on(T a, T b) {
        if constexpr (integer<T>) {
            if (b == 0) return 0;
            if (std::is_signed_v<T> && b == static_cast<T>(-1)) return negate::on(a);
        }
        return a / b;
    }
};

/// The same, for lanes that gain from knowing that the divisor is written in the stencil.
struct divide_by_literal : divide {};

struct remainder : operation<opcode::remainder> {
    template <class T>
    static constexpr T on(T a, T b) {
        static_assert(integer<T>, "isotach: % takes integers; use isotach::fmod for reals");
        return b == 0 || (std::is_signed_v<T> && b == static_cast<T>(-1)) ? 0 : a % b;
    }
};

template <opcode Code>
struct predicate : operation<Code> {
    template <class Operand>
    using result_type = bool;
};

#define ISOTACH_DETAIL_COMPARISON(name, expression) \
    struct name : predicate<opcode::name> {         \
        template <class T>                          \
        static constexpr auto on(T a, T b) {        \
            return expression;                      \
        }                                           \
    };
ISOTACH_DETAIL_COMPARISON(below, a < b)
ISOTACH_DETAIL_COMPARISON(at_most, a <= b)
ISOTACH_DETAIL_COMPARISON(equal, a == b)
ISOTACH_DETAIL_COMPARISON(unequal, a != b)
#undef ISOTACH_DETAIL_COMPARISON

template <opcode Code>
struct logical : predicate<Code> {
    template <class Promoted>
    using operand_type = bool;
};

struct both : logical<opcode::both> {
    template <class T>
    static constexpr T on(T a, T b) {
        return a & b;
    }
};

struct either : logical<opcode::either> {
    template <class T>
    static constexpr T on(T a, T b) {
        return a | b;
    }
};

struct opposite : logical<opcode::opposite> {
    template <class T>
    static constexpr T on(T a) {
        if constexpr (number<T>)
            return !a;
        else
            return ~a;
    }
};

struct choose : operation<opcode::choose> {
    using has_own_rule = void;
    template <class Lanes, class Condition, class A, class B>
    [[gnu::always_inline]] static constexpr auto evaluate(Condition const& condition, A const& a, B const& b) {
        constexpr bool truths = std::is_same_v<element_of<A>, bool> && std::is_same_v<element_of<B>, bool>;
        using type = std::conditional_t<truths, bool, promoted<A, B>>;
        return value<type, Lanes>(
            std::in_place, Lanes::template select<type>(stored_as<bool, Lanes>(condition), stored_as<type, Lanes>(a),
                                                        stored_as<type, Lanes>(b)));
    }
};

template <class To>
struct convert : operation<opcode::cast> {
    static constexpr int element = element_code<To>;
    using has_own_rule = void;
    template <class Lanes, class A>
    [[gnu::always_inline]] static constexpr auto evaluate(A const& a) {
        using lanes = std::conditional_t<std::is_same_v<Lanes, weak> && integer<To>, uniform, Lanes>;
        return value<widened<To>, lanes>(std::in_place, stored_as<To, lanes>(a));
    }
};

/// `zero_like`, in a program.
struct zero {};

}  // namespace operations

template <class A, class B>
concept operands = operand<A> && operand<B> && !(number<A> && number<B>);

template <class A>
concept whole_number = computable<A> && !real<element_of<A>>;

/// It does not depend on the operands, so that a mistake is reported once.
template <bool Valid>
constexpr bool require_divisible() {
    static_assert(Valid,
                  "isotach: dividing plain integer arguments would drop the fraction; pass a real, as in 60.0, or "
                  "write isotach::cast<double>(a()) / b(), or isotach::cast<int>(a()) / b() for the whole part");
    return true;
}

/// `Operand` is the right side of a compound assignment. An integer there does not make a float variable too narrow.
template <class Operand, class Variable, class Result>
[[gnu::always_inline]] constexpr Variable& assign(Variable& variable, Result const& result) {
    constexpr bool valid = !number<Variable> || std::is_convertible_v<Result, Variable>;
    static_assert(valid,
                  "isotach: a variable that starts as a plain number cannot take a field's value; "
                  "start it from a field, as in `auto sum = isotach::zero_like(u);`");
    if constexpr (valid && whole_number<Operand> && computable<Variable> && !whole_number<Variable>)
        variable = operate<operations::convert<element_of<Variable>>>(result);
    else if constexpr (valid)
        variable = result;
    return variable;
}

template <class A, class B>
    requires operands<A, B>
[[gnu::always_inline]] constexpr auto operator/(A a, B b) {
    if constexpr (whole_number<A> && whole_number<B>)
        static_assert(require_divisible<!std::is_same_v<common_lanes<A, B>, weak>>());
    return operate<std::conditional_t<number<B> && computable<A>, operations::divide_by_literal, operations::divide>>(
        a, b);
}

#define ISOTACH_DETAIL_OPERATOR(sign, name, first, second)          \
    template <class A, class B>                                     \
        requires operands<A, B>                                     \
    [[gnu::always_inline]] constexpr auto operator sign(A a, B b) { \
        return operate<operations::name>(first, second);            \
    }
ISOTACH_DETAIL_OPERATOR(+, add, a, b)
ISOTACH_DETAIL_OPERATOR(-, subtract, a, b)
ISOTACH_DETAIL_OPERATOR(*, multiply, a, b)
ISOTACH_DETAIL_OPERATOR(%, remainder, a, b)
ISOTACH_DETAIL_OPERATOR(<, below, a, b)
ISOTACH_DETAIL_OPERATOR(>, below, b, a)
ISOTACH_DETAIL_OPERATOR(<=, at_most, a, b)
ISOTACH_DETAIL_OPERATOR(>=, at_most, b, a)
ISOTACH_DETAIL_OPERATOR(==, equal, a, b)
ISOTACH_DETAIL_OPERATOR(!=, unequal, a, b)
ISOTACH_DETAIL_OPERATOR(&&, both, a, b)
ISOTACH_DETAIL_OPERATOR(||, either, a, b)
#undef ISOTACH_DETAIL_OPERATOR

#define ISOTACH_DETAIL_COMPOUND(sign)                                  \
    template <class A, class B>                                        \
        requires operands<A, B>                                        \
    [[gnu::always_inline]] constexpr A& operator sign##=(A & a, B b) { \
        return assign<B>(a, a sign b);                                 \
    }
ISOTACH_DETAIL_COMPOUND(+)
ISOTACH_DETAIL_COMPOUND(-)
ISOTACH_DETAIL_COMPOUND(*)
ISOTACH_DETAIL_COMPOUND(/)
ISOTACH_DETAIL_COMPOUND(%)
#undef ISOTACH_DETAIL_COMPOUND

template <operand A>
[[gnu::always_inline]] constexpr auto operator-(A a) {
    return operate<operations::negate>(a);
}

template <operand A>
[[gnu::always_inline]] constexpr A operator+(A a) {
    return a;
}

template <operand A>
[[gnu::always_inline]] constexpr auto operator!(A a) {
    return operate<operations::opposite>(a);
}

/// In a typed trace, `read()` leads to the builder, and the `reads` that it makes are taken back.
template <class Value, class Read>
[[gnu::always_inline]] constexpr Value zero_beside([[maybe_unused]] Read const& read, [[maybe_unused]] int reads) {
    if constexpr (is_typed_trace<Value>) {
        if (builder* const owner = builder_behind(read()); owner != nullptr) {
            owner->size -= reads, owner->reads -= reads;
            if (owner->keeps_zeros) return appended<Value>(*owner, {.constant = constant_number::of(0)});
        }
    }
    return Value(0);
}

/// `a` where the condition holds and `b` elsewhere. Both are computed, and both count as read.
template <operand Condition, operand A, operand B>
[[gnu::always_inline]] constexpr auto where(Condition condition, A a, B b) {
    return operate<operations::choose>(condition, a, b);
}

}  // namespace detail

using detail::where;

template <class T, detail::operand A>
[[gnu::always_inline]] constexpr auto cast(A a) {
    static_assert(detail::element<T>, "isotach: cast<T> needs float, double, bool or an integer type");
    return detail::operate<detail::operations::convert<T>>(a);
}

/// Zero, in the type of a sum of such values. Given an accessor, as in `zero_like(u)`, it reads nothing.
template <class A>
[[gnu::always_inline]] constexpr auto zero_like(A const& like) {
    if constexpr (detail::program_field<A>)
        return detail::operate<detail::operations::zero>(like);
    else if constexpr (detail::is_traced<A> && requires { like.owner; })
        return detail::symbol(like.owner, detail::no_value);
    else if constexpr (detail::operand<A> && !detail::is_probe<A>)
        return detail::zero_beside<decltype(like + 0)>([&] { return like; }, 0);
    else
        return detail::zero_beside<decltype(like() + 0)>(like, 1);
}

}  // namespace isotach
