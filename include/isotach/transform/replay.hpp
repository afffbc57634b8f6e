// Turning the IR back into code: a body that carries out the instructions of `Source::make()`, a typed function. It
// makes the same promotions as the body that was traced, so it gives the same bits.
#pragma once

#include <isotach/core/math.hpp>
#include <isotach/core/type_at.hpp>
#include <isotach/language/blocks.hpp>
#include <isotach/language/neighbours.hpp>
#include <isotach/language/outline.hpp>
#include <isotach/transform/splice.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Replaying more instructions than this costs more compile time than calling the user's lambda.
inline constexpr int max_replayed = 500;

/// Values of one type share an array, since a compiler is slow to find a member among hundreds.
template <class Function>
struct register_plan {
    static constexpr int max_banks = 4 * mp::mp_size<element_types>::value;

    int bank_count = 0;
    value_type types[max_banks]{};
    int sizes[max_banks]{};
    int bank[Function::capacity + 1]{}, place[Function::capacity + 1]{};

    constexpr explicit register_plan(Function const& body) {
        for (int n = 0; n < body.size; ++n) {
            if (body[n].is_term() || body[n].is_mark() || body[n].op == opcode::literal || body[n].op == opcode::entry)
                continue;
            while (bank[n] < bank_count && types[bank[n]] != body[n].type) ++bank[n];
            if (bank[n] == bank_count) types[bank_count++] = body[n].type;
            place[n] = sizes[bank[n]]++;
        }
    }
};

template <class Source>
inline constexpr register_plan registers_of{ir_code<Source>};

struct replayed_step : instruction {
    int bank = 0, place = 0;
    int opener = no_value;                               // Of its block.
    int end = 0;                                         // Of the block that it opens,
    int variables = 0, until = 0, converged = no_value;  // and those of a loop.
};

template <class Source>
inline constexpr auto steps_of = [] {
    coordinates<replayed_step, ir_code<Source>.size> all;
    nesting const blocks(ir_code<Source>);
    for (int n = 0; n < ir_code<Source>.size; ++n) {
        instruction const& each = ir_code<Source>[n];
        all.along[n] = {each, registers_of<Source>.bank[n], registers_of<Source>.place[n], blocks.opener[n]};
        if (each.op == opcode::end) all.along[blocks.opener[n]].end = n;
        if (each.op == opcode::next) ++all.along[blocks.opener[n]].variables;
        if (each.op == opcode::until) all.along[blocks.opener[n]].until = n;
        if (each.op == opcode::converged) all.along[blocks.opener[each.operands[0]]].converged = n;
    }
    return all;
}();

template <class Source>
inline constexpr bool has_blocks_to_replay = [] {
    for (replayed_step const& each : steps_of<Source>.along)
        if (each.opens_block()) return true;
    return false;
}();

template <class Source, int N>
inline constexpr replayed_step step_at = entry_at<steps_of<Source>, N>;

/// The `next` of a loop's variable. They are chained back from its `end`.
template <class Source, int Loop, int Variable>
inline constexpr replayed_step next_at = [] {
    int n = ir_code<Source>[step_at<Source, Loop>.end].operands[0];
    for (int later = 0; later < Variable; ++later) n = ir_code<Source>[n].operands[2];
    return steps_of<Source>.along[n];
}();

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
    using type = replayed_value<step_at<Source, N>.type.kind, step_at<Source, N>.type.element, Lanes>;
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
            value_of<typed_result_at<Source, Result>.value>(held)...);
    }

private:
    template <int N>
    [[gnu::always_inline]] static constexpr type<N> value_of([[maybe_unused]] registers const& held) {
        constexpr replayed_step each = step_at<Source, N>;
        if constexpr (each.op != opcode::literal) {
            return item<each.bank>(held).values[each.place];
        } else {
            // It is converted as in the traced body, and not as a constant, which could not overflow.
            constexpr auto written = each.constant.template as<element_with<each.constant.element>>();
            if constexpr (std::is_void_v<Lanes> || each.type.kind == value_kind::plain)
                return written;
            else if constexpr (are_traced<Lanes>)
                return {std::in_place, {nullptr, no_value, constant_number::of(written)}};
            else if constexpr (each.type.kind == value_kind::field)
                return convert_number<element_of<type<N>>>(written);
            else
                return {std::in_place, convert_number<typename type<N>::storage>(written)};
        }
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
    template <int N, int Term = step_at<Source, N>.operands[0], class... Shifts>
    [[gnu::always_inline]] static constexpr auto read([[maybe_unused]] registers const& held, Inputs const& inputs,
                                                      Shifts... later) {
        if constexpr (Term == no_value && step_at<Source, N>.op == opcode::entry) {
            return read_entry(*item<step_at<Source, N>.number>(inputs), later...);
        } else if constexpr (Term == no_value) {
            return (*item<step_at<Source, N>.number>(inputs))(later...);
        } else {
            constexpr replayed_step term = step_at<Source, Term>;
            constexpr int before = term.operands[0], operand = term.operands[1];
            constexpr auto by = static_cast<int>(term.constant.bits);
            using along = std::conditional_t<(term.number < 0), dim<'\3'>, type_at<Domain, max_of(term.number, 0)>>;
            if constexpr (term.op == opcode::shift) {
                return read<N, before>(held, inputs, shift<along>{by}, later...);
            } else if constexpr (term.op == opcode::bounded) {
                return read<N, before>(held, inputs,
                                       data_shift<along, term.lo, term.hi, type<operand>>{value_of<operand>(held), by},
                                       later...);
            } else if constexpr (term.op == opcode::lookup) {
                return read<N, before>(held, inputs,
                                       table_index<term.constant.element, type<operand>>{value_of<operand>(held), 0},
                                       later...);
            } else {
                auto place = read<operand>(held, inputs);
                neighbour<decltype(place), value<bool, Lanes>, true> const at{place, 0};
                using result = decltype(read<N, before>(held, inputs, at, later...));
                // Only a uniform neighbour is not clamped to what exists.
                if constexpr (std::is_same_v<decltype(place), value<int, uniform>> && can_be_missing<operand>)
                    if (place.data == no_neighbour)
                        return result{step_at<Source, N>.op == opcode::entry ? int{no_neighbour} : 0};
                return read<N, before>(held, inputs, at, later...);
            }
        }
    }

    template <int N, class Operation, int... Operand>
    [[gnu::always_inline]] static constexpr auto compute(registers const& held,
                                                         std::integer_sequence<int, Operand...>) {
        return operate<Operation>(value_of<step_at<Source, N>.operands[Operand]>(held)...);
    }

    template <int N>
    [[gnu::always_inline]] static constexpr type<N>& register_of(registers& held) {
        return item<step_at<Source, N>.bank>(held).values[step_at<Source, N>.place];
    }

    /// The instructions that follow `Opener` and lie in no block within its own.
    template <int Opener, int... N>
    [[gnu::always_inline]] static constexpr void take_block([[maybe_unused]] registers& held,
                                                            [[maybe_unused]] Inputs const& inputs,
                                                            std::integer_sequence<int, N...>) {
        [[maybe_unused]] int const in_order[] = {(step<Opener + 1 + N, Opener>(held, inputs), 0)..., 0};
    }

    template <int Opener>
    using inside = std::make_integer_sequence<int, step_at<Source, Opener>.end - Opener - 1>;

    template <int Loop, int... Variable>
    [[gnu::always_inline]] static constexpr void take_loop(registers& held, Inputs const& inputs,
                                                           std::integer_sequence<int, Variable...>) {
        constexpr replayed_step loop = step_at<Source, Loop>;
        using pointers = tuple<type<next_at<Source, Loop, Variable>.operands[0]>*...>;
        block_variables<pointers> const variables{{&register_of<next_at<Source, Loop, Variable>.operands[0]>(held)...}};
        variables.set({value_of<step_at<Source, next_at<Source, Loop, Variable>.operands[0]>.operands[0]>(held)...});
        [[maybe_unused]] auto const has_converged = variables.template run_until<static_cast<int>(loop.constant.bits)>(
            [&]() __attribute__((always_inline)) {
                take_block<Loop>(held, inputs, inside<Loop>{});
                auto const has_ended = value_of<step_at<Source, step_at<Source, Loop>.until>.operands[0]>(held);
                variables.set({value_of<next_at<Source, Loop, Variable>.operands[1]>(held)...});
                return has_ended;
            },
            0);
        if constexpr (loop.converged != no_value) register_of<loop.converged>(held) = has_converged;
    }

    template <int N, int Opener>
    [[gnu::always_inline]] static constexpr void step([[maybe_unused]] registers& held,
                                                      [[maybe_unused]] Inputs const& inputs) {
        constexpr replayed_step each = step_at<Source, N>;
        if constexpr (each.opener != Opener) {
            return;
        } else if constexpr (each.op == opcode::when) {
            block_variables<tuple<>>{}.run_if_any(
                value_of<each.operands[0]>(held),
                [&]() __attribute__((always_inline)) { take_block<N>(held, inputs, inside<N>{}); });
        } else if constexpr (each.op == opcode::loop) {
            take_loop<N>(held, inputs, std::make_integer_sequence<int, each.variables>{});
        } else if constexpr (!each.is_term() && !each.is_mark() && each.op != opcode::literal &&
                             each.op != opcode::entry && each.op != opcode::carried && each.op != opcode::converged) {
            type<N>& made = register_of<N>(held);
            using operands = std::make_integer_sequence<int, opcode_table[static_cast<int>(each.op)].arity>;
            if constexpr (each.op == opcode::read)
                made = read<N>(held, inputs);
            else if constexpr (each.op == opcode::missing)
                made = is_missing(read<each.operands[0]>(held, inputs));
            else if constexpr (each.op == opcode::assign || each.op == opcode::exit)
                made = value_of<each.operands[0]>(held);
            else if constexpr (each.op == opcode::cast)
                made = compute<N, operations::convert<element_with<each.constant.element>>>(held, operands{});
            else
                made = compute<N, operation_with<each.op>>(held, operands{});
        }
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

}  // namespace isotach::detail
