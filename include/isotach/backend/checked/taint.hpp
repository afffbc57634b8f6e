// Values that know the first fault that they depend on. A stage runs on a whole box and gives all its results there,
// though some may never reach an output. So a fault only taints a value, and counts once it arrives at a result.
#pragma once

#include <isotach/backend/checked/fault.hpp>
#include <isotach/core/value.hpp>

namespace isotach::detail {

inline namespace ISOTACH_DETAIL_MODE {

/// Lanes as in core/value.hpp: one point, and the least rank of its faults.
struct tainted_lane {
    using follows_conditions = void;  // A block that is skipped still gives its variables the condition's taint.
    static constexpr int width = 1;

    template <class T>
    struct storage {
        T plain{};
        fault_rank taint = no_fault;
    };

    template <class T>
    static constexpr T lane(storage<T> x, int) {
        return x.plain;
    }

    template <class T>
    static constexpr storage<T> broadcast(T x) {
        return {x};
    }

    template <class To, class From>
    static constexpr storage<widened<To>> convert(storage<From> x) {
        return {convert_number<To>(x.plain), x.taint};
    }

    template <class Operation, class T, class... Operands>
    static constexpr storage<typename Operation::template result_type<T>> compute(Operands... operands) {
        fault_rank least = no_fault;
        ((least = min_of(least, operands.taint)), ...);
        return {Operation::on(operands.plain...), least};
    }

    template <class T>
    static constexpr storage<T> select(storage<bool> condition, storage<T> a, storage<T> b) {
        storage<T> const kept = condition.plain ? a : b;
        fault_rank const dropped = condition.plain ? b.taint : a.taint;
        return {kept.plain, min_of(min_of(condition.taint, kept.taint), dropped < droppable ? dropped : no_fault)};
    }

    static constexpr bool any(storage<bool> condition) { return condition.plain; }
};

}  // namespace ISOTACH_DETAIL_MODE

/// The taints of a node's points. Only stages have them.
template <int Rank>
struct taints {
    fault_rank* first = nullptr;
    point<Rank> corner, strides;
    bool of_argument = false;
    int looked_up = -1;  // The axis along which a read gives the index.

    constexpr fault_rank& operator[](point<Rank> const& at) const {
        index distance = 0;
        for (int axis = 0; axis < Rank; ++axis) distance += (at[axis] - corner[axis]) * strides[axis];
        return first[distance];
    }
};

}  // namespace isotach::detail
