// Taking a run of values into one state of a reducer. Sums use packs, and other reducers go value by value.
#pragma once

#include <isotach/core/pack.hpp>
#include <isotach/kernel/reducers.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

/// Independent sums in flight, enough to hide the latency of an addition.
inline constexpr int sum_chains = 4;

/// `Lanes` only names the instruction set. Ordinals rise by `weight`.
template <class Lanes, class Reducer, class... T>
void fold_serially(typename Reducer::state& total, reducer_context at, index weight, index count, T const*... values) {
    auto so_far = total;
    for (index n = 0; n < count; ++n, at.ordinal += weight) Reducer::add(so_far, at, values[n]...);
    total = so_far;
}

template <class Lanes, real Sum>
void fold_packs(std::type_identity<plain_reducer<Sum, adding>>, Sum& total, reducer_context const&, index count,
                Sum const* values) {
    using packs = packed<Sum, typename Lanes::batch::arch_type>;
    using batch = typename packs::batch;
    batch sums[sum_chains];
    for (batch& sum : sums) sum = batch(Sum{0});
    index n = 0;
    while (n + sum_chains * packs::width <= count)
        for (batch& sum : sums) sum += batch::load_unaligned(values + std::exchange(n, n + packs::width));
    for (int chain = 1; chain < sum_chains; ++chain) sums[0] += sums[chain];
    Sum rest = xsimd::hadd(sums[0]);
    for (; n < count; ++n) rest += values[n];
    total += rest;
}

/// The lanes keep expansions of their own. If one cannot hold a value, the run is taken again, value by value.
template <class Lanes, class Result>
void fold_packs(std::type_identity<exact_reducer<Result>>, expansion<double>& total, reducer_context const& at,
                index count, double const* values) {
    using packs = packed<double, typename Lanes::batch::arch_type>;
    using batch = typename packs::batch;
    constexpr int chains = 2;
    batch const zero(0.0);
    expansion<batch> sums[chains];
    for (auto& sum : sums) sum = {zero, zero};
    batch lost = zero;
    index n = 0;
    while (n + chains * packs::width <= count)
        for (auto& sum : sums)
            lost = lost | sum.add(batch::load_unaligned(values + std::exchange(n, n + packs::width)));
    for (int chain = 1; chain < chains; ++chain) {
        lost = lost | sums[0].add(sums[chain].hi);
        lost = lost | sums[0].add(sums[chain].lo);
    }

    using reducer = exact_reducer<Result>;
    if (n == 0 || !xsimd::all(lost == zero)) return fold_serially<Lanes, reducer>(total, at, 0, count, values);
    double parts[2 * packs::width];
    sums[0].hi.store_unaligned(parts);
    sums[0].lo.store_unaligned(parts + packs::width);
    fold_serially<Lanes, reducer>(total, at, 0, 2 * packs::width, +parts);
    fold_serially<Lanes, reducer>(total, at, 0, count - n, values + n);
}

/// The type that a reducer's packs hold, or void if it has none.
template <class Reducer>
struct packs_hold {
    using type = void;
};
template <real Sum>
struct packs_hold<plain_reducer<Sum, adding>> : std::type_identity<Sum> {};
template <class Result>
struct packs_hold<exact_reducer<Result>> : std::type_identity<double> {};

/// `count` is at most `Capacity`.
template <class Lanes, class Reducer, index Capacity, class First, class... Rest>
void fold(typename Reducer::state& total, reducer_context const& at, index weight, index count, First const* first,
          Rest const*... rest) {
    using wide = typename packs_hold<Reducer>::type;
    if constexpr (std::is_void_v<wide>) {
        fold_serially<Lanes, Reducer>(total, at, weight, count, first, rest...);
    } else if constexpr (std::is_same_v<wide, First>) {
        fold_packs<Lanes>(std::type_identity<Reducer>{}, total, at, count, first);
    } else {
        wide converted[Capacity];
        for (index n = 0; n < count; ++n) converted[n] = static_cast<wide>(first[n]);
        fold_packs<Lanes>(std::type_identity<Reducer>{}, total, at, count, +converted);
    }
}

}  // namespace isotach::detail
