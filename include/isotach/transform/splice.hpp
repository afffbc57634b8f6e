// Replaying a function within a trace. That only copies its instructions, which needs no template for each.
#pragma once

#include <isotach/language/probe.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// `Lanes` are those of the fields, or `void` in an untyped trace.
template <value_kind Kind, int Element, class Lanes>
constexpr auto replayed_type() {
    using element = element_with<Element>;
    using plain = value<element, std::conditional_t<Kind == value_kind::weak, weak, uniform>>;
    if constexpr (Kind == value_kind::plain)
        return std::type_identity<element>{};
    else if constexpr (std::is_void_v<Lanes>)
        return std::type_identity<symbol>{};
    else if constexpr (Kind == value_kind::field)
        return std::type_identity<value<element, Lanes>>{};
    else
        return std::type_identity<std::conditional_t<are_traced<Lanes>, traced_value<plain>, plain>>{};
}

template <value_kind Kind, int Element, class Lanes>
using replayed_value = typename decltype(replayed_type<Kind, Element, Lanes>())::type;

/// An accessor of a value that is at hand, as a scan's state is.
template <class Value>
struct held_value {
    Value value;

    [[gnu::always_inline]] constexpr Value operator()() const { return value; }
};

template <class Accessor>
inline constexpr bool is_held = false;
template <class Value>
inline constexpr bool is_held<held_value<Value>> = true;

template <class Accessor>
constexpr builder* owner_of([[maybe_unused]] Accessor const& given, builder* otherwise) {
    if constexpr (makes_ir<Accessor>) return given.owner;
    return otherwise;
}

struct typed_result {
    int value = 0;
    value_type type;
};

/// nvcc copies a table wherever a constant expression names it, so what concerns one result does not name the code.
template <class Source>
inline constexpr auto typed_results_of = [] {
    auto const& body = ir_code<Source>;
    coordinates<typed_result, ir_code<Source>.result_count + 1> all;
    for (int n = 0; n < body.result_count; ++n) all.along[n] = {body.results[n], body[body.results[n]].type};
    return all;
}();

template <class Source, int Result>
inline constexpr typed_result typed_result_at = typed_results_of<Source>.along[Result];

template <class Source, class Lanes>
struct splice {
    static constexpr auto const& body = ir_code<Source>;
    static constexpr bool is_typed = !std::is_void_v<Lanes>;

    /// A probe's input, or a value.
    struct source {
        int number = -1, value = no_value;
    };

    template <class Accessor>
    static constexpr source source_of([[maybe_unused]] builder& owner, Accessor const& given) {
        if constexpr (makes_ir<Accessor>)
            return {given.input};
        else
            return {-1, id_in<is_typed>(owner, given.value)};
    }

    template <int Result, class Value = replayed_value<typed_result_at<Source, Result>.type.kind,
                                                       typed_result_at<Source, Result>.type.element, Lanes>>
    static constexpr Value result(builder& owner, int value) {
        if constexpr (is_typed)
            return {std::in_place, {&owner, value}};
        else
            return {&owner, value};
    }

    template <int... Result>
    static constexpr auto run(builder& owner, source const* inputs, std::integer_sequence<int, Result...>) {
        int moved[body.size + 1]{};
        for (int n = 0; n < body.size; ++n) {
            instruction each = body[n];
            for (int& operand : each.operands)
                if (operand != no_value) operand = moved[operand];
            if (each.is_read() && inputs[each.number].number == -1) {
                moved[n] = inputs[each.number].value;
                continue;
            }
            if (each.is_read()) each.number = inputs[each.number].number, ++owner.reads;
            owner.blocks += int{each.opens_block()};
            owner.lookups += int{each.op == opcode::lookup};
            moved[n] = owner.add(each);
        }
        return tuple<decltype(result<Result>(owner, 0))...>(
            result<Result>(owner, moved[typed_result_at<Source, Result>.value])...);
    }
};

template <class Source>
inline constexpr bool has_plain_result = [] {
    bool found = false;
    for (int n = 0; n < ir_code<Source>.result_count; ++n)
        found |= ir_code<Source>[ir_code<Source>.results[n]].type.kind == value_kind::plain;
    return found;
}();

}  // namespace isotach::detail
