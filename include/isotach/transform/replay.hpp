// Turning the IR back into code: a body that carries out the instructions of `Source::make()`, a typed function. It
// makes the same promotions as the body that was traced, so it gives the same bits.
#pragma once

#include <isotach/core/type_at.hpp>
#include <isotach/language/blocks.hpp>
#include <isotach/language/neighbours.hpp>
#include <isotach/transform/replayed_steps.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Replaying more instructions than this costs more compile time than calling the user's lambda.
inline constexpr int max_replayed = 500;

template <class Value, int Count>
struct register_bank {
    Value values[Count];
};

template <class Source, class Domain, class Lanes, class Inputs,
          class Banks = std::make_integer_sequence<int, registers_of<Source>.bank_count>>
struct replay;

template <class Source, class Domain, class Lanes, class Inputs, int... Bank>
struct replay<Source, Domain, Lanes, Inputs, std::integer_sequence<int, Bank...>> {
    template <int N>
    using type = replayed_value<source_of_value<Source, N>.kind, source_of_value<Source, N>.element, Lanes>;
    using registers = tuple<register_bank<
        replayed_value<registers_of<Source>.types[Bank].kind, registers_of<Source>.types[Bank].element, Lanes>,
        registers_of<Source>.sizes[Bank]>...>;

    template <int... N, int... Result>
    [[gnu::always_inline]] static constexpr auto run(Inputs const& inputs, std::integer_sequence<int, N...>,
                                                     std::integer_sequence<int, Result...>) {
        [[maybe_unused]] registers held;
        // A block that is skipped leaves its values to a `choose` that drops them.
        if constexpr (has_blocks_to_replay<Source>) held = registers{};
        take_block<no_value>(held, inputs, std::integer_sequence<int, N...>{});
        return tuple<type<typed_result_at<Source, Result>.value>...>(
            replayed_operand<Lanes, source_of_value<Source, typed_result_at<Source, Result>.value>>(
                held, place_at<Source, typed_result_at<Source, Result>.value>)...);
    }

private:
    template <int N>
    [[gnu::always_inline]] static constexpr type<N> value_of(registers const& held) {
        return replayed_operand<Lanes, source_of_value<Source, N>>(held, place_at<Source, N>);
    }

    /// Whether the entry `N`, or one on the way to it, can lack its neighbour.
    template <int N>
    static constexpr bool can_be_missing = [] {
        bool found = false;
        for (int n = N; n != no_value;) {
            instruction const& each = ir_code<Source>[n];
            found |= each.op == opcode::entry && each.hi == 0;
            n = each.operands[each.op == opcode::neighbour ? 1 : 0];
        }
        return found;
    }();

    /// The read or the entry `N`, through the terms of its index map up to `Term`, and then `later`. Each backend has
    /// its own type for an entry, so none is held.
    template <int N, int Term = operand_at<Source, N, 0>, class... Shifts>
    [[gnu::always_inline]] static constexpr auto read([[maybe_unused]] registers const& held, Inputs const& inputs,
                                                      Shifts... later) {
        constexpr bool is_entry = step_at<Source, N>.op() == opcode::entry;
        if constexpr (Term == no_value && is_entry) {
            return read_entry(*item<step_at<Source, N>.number()>(inputs), later...);
        } else if constexpr (Term == no_value) {
            return (*item<step_at<Source, N>.number()>(inputs))(later...);
        } else {
            constexpr replayed_step term = step_at<Source, Term>;
            constexpr int before = term.operand(0), operand = term.operand(1), axis = term.number();
            [[maybe_unused]] constexpr auto by = static_cast<int>(term.bits);
            using along = std::conditional_t<(axis < 0), dim<'\3'>, type_at<Domain, max_of(axis, 0)>>;
            if constexpr (term.op() == opcode::shift) {
                return read<N, before>(held, inputs, shift<along>{by}, later...);
            } else if constexpr (term.op() == opcode::scale) {
                constexpr axis_scale scale = axis_scale::with(term.bits);
                return read<N, before>(held, inputs, scaled_shift<along>{scale}, later...);
            } else if constexpr (term.op() == opcode::bounded) {
                constexpr instruction limits = instruction_at<Source, Term>;
                return read<N, before>(
                    held, inputs, data_shift<along, limits.lo, limits.hi, type<operand>>{value_of<operand>(held), by},
                    later...);
            } else if constexpr (term.op() == opcode::lookup) {
                return read<N, before>(
                    held, inputs,
                    table_index<term.source().constant_element, type<operand>>{value_of<operand>(held), 0}, later...);
            } else {
                auto place = read<operand>(held, inputs);
                neighbour<decltype(place), value<bool, Lanes>, true> const at{place, 0};
                using result = decltype(read<N, before>(held, inputs, at, later...));
                // Only a uniform neighbour is not clamped to what exists.
                if constexpr (std::is_same_v<decltype(place), value<int, uniform>> && can_be_missing<operand>)
                    if (place.data == no_neighbour) return result{is_entry ? int{no_neighbour} : 0};
                return read<N, before>(held, inputs, at, later...);
            }
        }
    }

    template <int N>
    [[gnu::always_inline]] static constexpr type<N>& register_of(registers& held) {
        return item<source_of_value<Source, N>.bank>(held).values[place_at<Source, N>];
    }

    /// A block, or a read with a longer index map.
    template <int N>
    struct other_step {
        [[gnu::always_inline]] static constexpr void take(registers& held, Inputs const* inputs, int, int, int, int) {
            constexpr opcode op = step_at<Source, N>.op();
            if constexpr (op == opcode::when)
                block_variables<tuple<>>{}.run_if_any(
                    value_of<operand_at<Source, N, 0>>(held),
                    [&]() __attribute__((always_inline)) { take_block<N>(held, *inputs, inside<N>{}); });
            else if constexpr (op == opcode::loop)
                take_loop<N>(held, *inputs, std::make_integer_sequence<int, loop_at<Source, N>.variables>{});
            else if constexpr (op == opcode::read)
                register_of<N>(held) = read<N>(held, *inputs);
            else
                register_of<N>(held) = is_missing(read<operand_at<Source, N, 0>>(held, *inputs));
        }
    };

    template <int N, step_kind Kind>
    struct step_of_kind : std::conditional<Kind == step_kind::none, no_operation, other_step<N>> {};

    template <int N>
    struct step_of_kind<N, step_kind::operation> {
        using type = replayed_operation<Lanes, step_at<Source, N>.op(), source_of_value<Source, N>,
                                        source_of_value<Source, operand_at<Source, N, 0>>,
                                        source_of_value<Source, operand_at<Source, N, 1>>,
                                        source_of_value<Source, operand_at<Source, N, 2>>>;
    };

    template <int N>
    struct step_of_kind<N, step_kind::read> {
        static constexpr replayed_step term = step_at<Source, operand_at<Source, N, 0>>;
        static constexpr int input = step_at<Source, N>.number();
        using type =
            replayed_read<source_of_value<Source, N>.bank, input, type_at<Inputs, input>,
                          std::conditional_t<(term.number() < 0), void, type_at<Domain, max_of(term.number(), 0)>>,
                          static_cast<int>(term.bits)>;
    };

    /// The instructions that follow `Opener` and lie in no block within its own.
    template <int Opener, int... N>
    [[gnu::always_inline]] static constexpr void take_block([[maybe_unused]] registers& held,
                                                            [[maybe_unused]] Inputs const& inputs,
                                                            std::integer_sequence<int, N...>) {
        [[maybe_unused]] int const in_order[] = {
            (step_of_kind<Opener + 1 + N, kind_within<Source, Opener + 1 + N, Opener>>::type::take(
                 held, &inputs, place_at<Source, Opener + 1 + N>, operand_place_at<Source, Opener + 1 + N, 0>,
                 operand_place_at<Source, Opener + 1 + N, 1>, operand_place_at<Source, Opener + 1 + N, 2>),
             0)...,
            0};
    }

    template <int Opener>
    using inside = std::make_integer_sequence<int, step_at<Source, Opener>.number() - Opener - 1>;

    template <int Loop, int... Variable>
    [[gnu::always_inline]] static constexpr void take_loop(registers& held, Inputs const& inputs,
                                                           std::integer_sequence<int, Variable...>) {
        constexpr loop_outline loop = loop_at<Source, Loop>;
        using pointers = tuple<type<operand_at<Source, next_at<Source, Loop, Variable>, 0>>*...>;
        block_variables<pointers> const variables{
            {&register_of<operand_at<Source, next_at<Source, Loop, Variable>, 0>>(held)...}};
        variables.set(
            {value_of<operand_at<Source, operand_at<Source, next_at<Source, Loop, Variable>, 0>, 0>>(held)...});
        [[maybe_unused]] auto const has_converged =
            variables.template run_until<static_cast<int>(step_at<Source, Loop>.bits)>(
                [&]() __attribute__((always_inline)) {
                    take_block<Loop>(held, inputs, inside<Loop>{});
                    auto const has_ended = value_of<operand_at<Source, loop_at<Source, Loop>.until, 0>>(held);
                    variables.set({value_of<operand_at<Source, next_at<Source, Loop, Variable>, 1>>(held)...});
                    return has_ended;
                },
                0);
        if constexpr (loop.converged != no_value) register_of<loop.converged>(held) = has_converged;
    }
};

template <class... Values>
constexpr auto lanes_among() {
    if constexpr (any_holds<std::is_same_v<Values, symbol>...>) {
        return std::type_identity<void>{};
    } else {
        constexpr int strengths[] = {strength<Values>...};
        constexpr std::size_t first = [&] {
            std::size_t best = 0;
            for (std::size_t n = 1; n < sizeof...(Values); ++n)
                if (strengths[n] > strengths[best]) best = n;
            return best;
        }();
        return std::type_identity<lanes_of<type_at<mp::mp_list<Values...>, first>>>{};
    }
}

/// It returns a tuple.
template <class Source, class Domain>
struct replayed {
    template <class... Accessors>
    [[gnu::always_inline]] constexpr auto operator()(Accessors const&... inputs) const {
        using lanes = typename decltype(lanes_among<decltype(inputs())...>())::type;
        using results = std::make_integer_sequence<int, ir_code<Source>.result_count>;
        if constexpr (any_holds<makes_ir<Accessors>...> && all_hold<(makes_ir<Accessors> || is_held<Accessors>)...> &&
                      !has_plain_result<Source>) {
            builder* owner = nullptr;
            [[maybe_unused]] builder* const in_order[] = {(owner = owner_of(inputs, owner))...};
            typename splice<Source, lanes>::source const sources[] = {
                splice<Source, lanes>::source_of(*owner, inputs)...};
            return splice<Source, lanes>::run(*owner, sources, results{});
        } else {
            using all = tuple<Accessors const*...>;
            return replay<Source, Domain, lanes, all>::run(
                all(&inputs...), std::make_integer_sequence<int, ir_code<Source>.size>{}, results{});
        }
    }
};

template <class Source, class Domain>
inline constexpr bool is_library_body<replayed<Source, Domain>> = true;

}  // namespace isotach::detail
