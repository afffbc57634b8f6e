// Blocks that run only where a condition holds, or until one does. A block updates the variables that it lists. It runs
// if any lane needs it, and the other lanes then get their old values back; with one lane it is a plain branch.
#pragma once

#include <isotach/core/host_device.hpp>
#include <isotach/core/into.hpp>
#include <isotach/language/roles.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class T>
inline constexpr bool is_value = computable<T> || std::is_same_v<T, symbol>;

/// These do not depend on the lanes, so that a mistake is reported once.
template <bool AreVariables>
constexpr bool require_variables() {
    static_assert(AreVariables,
                  "isotach: a block's into(...) lists local variables that hold values and are not const");
    return AreVariables;
}

template <bool CanDiffer>
constexpr bool require_differing() {
    static_assert(CanDiffer,
                  "isotach: a variable that a block updates can differ from point to point, so start it from a field, "
                  "as in `auto rate = isotach::zero_like(u) + 1;`");
    return CanDiffer;
}

template <bool IsCondition>
constexpr bool require_block_condition() {
    static_assert(IsCondition,
                  "isotach: when takes a comparison of a stencil's values, and iterate's block returns one; in a "
                  "program, use isotach::where or isotach::choose");
    return IsCondition;
}

template <class Condition, class Variable>
constexpr bool can_follow() {
    if constexpr (number<Variable>)
        return number<Condition>;
    else if constexpr (computable<Condition> && computable<Variable>)
        return is_strong<Variable> || !is_strong<Condition>;
    else
        return true;
}

template <class Condition, class... Variables>
constexpr bool require_block(mp::mp_list<Variables...>, auto are_named) {
    if constexpr (require_block_condition<is_value<Condition> || is_probe<Condition>>())
        if constexpr (require_variables<(decltype(are_named)::value && ... && is_value<Variables>)>())
            return require_differing<(can_follow<Condition, Variables>() && ...)>();
    return false;
}

template <class Condition, class... Listed>
inline constexpr bool is_valid_block = require_block<Condition>(
    mp::mp_append<components_of<Listed>...>{},
    std::bool_constant<((std::is_lvalue_reference_v<Listed> && !std::is_const_v<std::remove_reference_t<Listed>>) &&
                        ...)>{});

template <class Condition>
inline constexpr bool is_in_trace = std::is_same_v<Condition, symbol> || is_typed_trace<Condition>;

template <class Truth>
[[gnu::always_inline]] constexpr bool in_any_lane(Truth const& holds) {
    if constexpr (number<Truth>)
        return holds;
    else
        return lanes_of<Truth>::any(holds.data);
}

template <class Condition>
[[gnu::always_inline]] constexpr auto as_truth(Condition const& condition) {
    return operate<operations::convert<bool>>(condition);
}

/// The components of the variables that a block lists.
template <class Pointers, class Numbers = std::make_integer_sequence<int, component_count<Pointers>>>
struct block_variables;

template <class... T, int... N>
struct block_variables<tuple<T*...>, std::integer_sequence<int, N...>> {
    tuple<T*...> each;

    [[gnu::always_inline]] constexpr tuple<T...> values() const { return {*item<N>(each)...}; }
    constexpr void set(tuple<T...> const& given) const { ((*item<N>(each) = item<N>(given)), ...); }

    template <class Truth>
    [[gnu::always_inline]] constexpr void keep_where(Truth const& holds, tuple<T...> const& otherwise) const {
        ((*item<N>(each) = static_cast<T>(where(holds, *item<N>(each), item<N>(otherwise)))), ...);
    }

    template <class Truth, class Block>
    ISOTACH_DETAIL_PIECE constexpr void run_where(Truth const& holds, Block const& block, int line) const {
        auto const before = values();
        if constexpr (is_in_trace<Truth>) {
            trace_where(holds, block, line);
            keep_where(holds, before);
        } else if (in_any_lane(holds)) {
            inlined(block);
            keep_where(holds, before);
        } else if constexpr (requires { typename lanes_of<Truth>::follows_conditions; }) {
            keep_where(holds, before);
        }
    }

    /// The same, but it leaves it to the caller to give the other lanes their values back.
    template <class Truth, class Block>
    ISOTACH_DETAIL_PIECE constexpr void run_if_any(Truth const& holds, Block const& block) const {
        if constexpr (is_in_trace<Truth>)
            trace_where(holds, block, 0);
        else if (in_any_lane(holds))
            inlined(block);
    }

    template <int Most, class Block>
    ISOTACH_DETAIL_PIECE constexpr auto run_until(Block const& block, [[maybe_unused]] int line) const {
        using truth = decltype(as_truth(block()));
        if constexpr (is_in_trace<truth>) {
            return trace_until<truth>(block, Most, line);
        } else {
            truth is_done = false;
#if defined(__CUDA_ARCH__) || (defined(__clang__) && !defined(__NVCC__))
#pragma unroll 1
#elif !defined(__NVCC__)
#pragma GCC unroll 1
#endif
            for (int pass = 0; pass < Most; ++pass) {
                auto const before = values();
                truth const has_ended = as_truth(inlined(block));
                keep_where(!is_done, before);
                is_done = is_done || has_ended;
                if (!in_any_lane(!is_done)) break;
            }
            return is_done;
        }
    }

private:
    /// Null if all are literals, as in a body whose reads a pass has dropped.
    constexpr builder* owner_among() const {
        builder* owner = nullptr;
        ((owner = owner != nullptr ? owner : builder_behind(*item<N>(each))), ...);
        return owner;
    }

    template <class Value>
    static constexpr int id_of(builder& owner, Value const& given) {
        return id_in<is_typed_trace<Value>>(owner, given);
    }

    /// In a rehearsal, the block leaves no sign in the variables or in the numbers of later instructions.
    template <class Run>
    constexpr void enclose(builder& owner, int line, bool is_loop, Run const& run) const {
        ++owner.blocks;
        if (owner.rehearsing == nullptr) return run();
        auto const before = values();
        int const size = owner.size;
        owner.rehearsing->enclose(line, is_loop, [&] {
            run();
            (owner.note(id_of(owner, *item<N>(each))), ...);
            set(before);
            owner.size = size;
        });
    }

    template <class Truth, class Block>
    constexpr void trace_where(Truth const& holds, Block const& block, int line) const {
        builder* const owner = builder_behind(holds) != nullptr ? builder_behind(holds) : owner_among();
        if (owner == nullptr) return void(block());
        owner->add({opcode::when, {id_of(*owner, holds), no_value, no_value}});
        enclose(*owner, line, false, [&] { block(); });
        owner->add({opcode::end});
    }

    /// Every variable that the loop leaves depends on all that it computes.
    template <class Truth, class Block>
    constexpr Truth trace_until(Block const& block, int most, int line) const {
        builder* owner = owner_among();
        if (owner == nullptr) {
            auto const before = values();
            owner = builder_behind(as_truth(block()));
            owner = owner != nullptr ? owner : owner_among();
            set(before);
            if (owner == nullptr) return {};
        }
        int last = owner->add({.op = opcode::loop, .constant = constant_number::of(most)});
        ((*item<N>(each) = appended<T>(*owner, {opcode::carried, {id_of(*owner, *item<N>(each)), no_value, no_value}})),
         ...);
        auto const carried = values();
        int const opened = last;
        enclose(*owner, line, true, [&] {
            Truth const has_ended = as_truth(block());
            last = owner->add({opcode::until, {id_of(*owner, has_ended), opened, no_value}});
            ((last =
                  owner->add({opcode::next, {id_of(*owner, item<N>(carried)), id_of(*owner, *item<N>(each)), last}})),
             ...);
        });
        last = owner->add({opcode::end, {owner->rehearsing == nullptr ? last : opened, no_value, no_value}});
        ((*item<N>(each) = appended<T>(*owner, {opcode::exit, {id_of(*owner, item<N>(carried)), last, no_value}})),
         ...);
        return appended<Truth>(*owner, {opcode::converged, {last, no_value, no_value}});
    }
};

template <class... Listed>
[[gnu::always_inline]] constexpr auto variables_in(into<Listed...>& listed) {
    using pointers = decltype(component_pointers(internals_of(listed).pointers()));
    return block_variables<pointers>{component_pointers(internals_of(listed).pointers())};
}

struct no_block {
    constexpr void operator()() const {}
};

template <bool IsBlock>
constexpr bool require_void_block() {
    static_assert(IsBlock, "isotach: a block of when is a lambda [&] { ... } without parameters, and returns nothing");
    return IsBlock;
}

template <class Block>
concept void_block = requires(Block const& block) { requires std::is_void_v<decltype(block())>; };

}  // namespace detail

/// Runs `then` where the condition holds, and `otherwise` elsewhere. They assign no variables but those `listed`.
template <class Condition, class... Listed, class Then, class Otherwise = detail::no_block>
ISOTACH_DETAIL_PIECE constexpr void when(Condition condition, [[maybe_unused]] into<Listed...> listed, Then const& then,
                                         Otherwise const& otherwise = {}) {
    if constexpr (detail::is_valid_block<Condition, Listed...> &&
                  detail::require_void_block<detail::void_block<Then> && detail::void_block<Otherwise>>()) {
        auto const holds = detail::as_truth(condition);
        if constexpr (sizeof(holds) == sizeof(bool)) {
            detail::in_any_lane(holds) ? detail::inlined(then) : detail::inlined(otherwise);
        } else {
            auto variables = detail::variables_in(listed);
            int const line = detail::internals_of(listed).site.line;
            variables.run_where(holds, then, line);
            if constexpr (!std::is_same_v<Otherwise, detail::no_block>) variables.run_where(!holds, otherwise, line);
        }
    }
}

/// Runs `block` until it returns true, but at most `Most` times. Returns where it did: elsewhere the limit was reached.
template <int Most, class... Listed, class Block>
[[nodiscard("isotach: iterate says where it has converged")]] ISOTACH_DETAIL_PIECE constexpr auto iterate(
    [[maybe_unused]] into<Listed...> listed, Block const& block) {
    static_assert(Most >= 1 && Most <= detail::max_iterations, "isotach: iterate<N> needs N from 1 to 100000");
    if constexpr (detail::is_valid_block<decltype(block()), Listed...>)
        return detail::variables_in(listed).template run_until<Most>(block, detail::internals_of(listed).site.line);
    else
        return false;
}

}  // namespace isotach
