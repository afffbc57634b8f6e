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

using doubles = packed<double>::batch;

/// A pack of doubles, from as many values of any type.
template <class Lanes, class T>
[[gnu::always_inline]] inline doubles load_doubles(T const* from) {
    if constexpr (real<T>)
        return __builtin_convertvector((simd::load<simd::vector<T, simd::width<doubles>>>(from)), doubles);
    else
        return [&]<int... N>(std::integer_sequence<int, N...>) {
            return doubles{static_cast<double>(from[N])...};
        }(std::make_integer_sequence<int, simd::width<doubles>>{});
}

template <class Lanes, real Result, class T>
void fold_packs(std::type_identity<plain_reducer<Result, adding, double>>, double& total, reducer_context const&,
                index count, T const* values) {
    constexpr int width = simd::width<doubles>;
    doubles sums[sum_chains]{};
    index n = 0;
    while (n + index{sum_chains} * width <= count)
        for (doubles& sum : sums) sum += load_doubles<Lanes>(values + std::exchange(n, n + width));
    for (int chain = 1; chain < sum_chains; ++chain) sums[0] += sums[chain];
    double parts[width];
    simd::store(parts, sums[0]);
    for (int half = width / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; ++lane) parts[lane] += parts[lane + half];
    for (; n < count; ++n) parts[0] += static_cast<double>(values[n]);
    total += parts[0];
}

/// The lanes keep expansions of their own. If one cannot hold a value, the run is taken again, value by value.
template <class Lanes, class Result, class T>
void fold_packs(std::type_identity<exact_reducer<Result>>, expansion<double>& total, reducer_context const& at,
                index count, T const* values) {
    constexpr int width = simd::width<doubles>;
    constexpr int chains = 2;
    expansion<doubles> sums[chains]{};
    auto lost = simd::bits(doubles{});
    index n = 0;
    while (n + index{chains} * width <= count)
        for (auto& sum : sums) lost |= simd::bits(sum.add(load_doubles<Lanes>(values + std::exchange(n, n + width))));
    for (int chain = 1; chain < chains; ++chain) {
        lost |= simd::bits(sums[0].add(sums[chain].hi));
        lost |= simd::bits(sums[0].add(sums[chain].lo));
    }

    using reducer = exact_reducer<Result>;
    if (n == 0 || !simd::all(doubles(lost) == 0.0)) return fold_serially<Lanes, reducer>(total, at, 0, count, values);
    double parts[2 * width];
    simd::store(parts, sums[0].hi);
    simd::store(parts + width, sums[0].lo);
    fold_serially<Lanes, reducer>(total, at, 0, 2 * width, +parts);
    fold_serially<Lanes, reducer>(total, at, 0, count - n, values + n);
}

template <class Lanes, class Reducer, class... T>
void fold(typename Reducer::state& total, reducer_context const& at, index weight, index count, T const*... values) {
    if constexpr (requires { fold_packs<Lanes>(std::type_identity<Reducer>{}, total, at, count, values...); })
        fold_packs<Lanes>(std::type_identity<Reducer>{}, total, at, count, values...);
    else
        fold_serially<Lanes, Reducer>(total, at, weight, count, values...);
}

}  // namespace isotach::detail
