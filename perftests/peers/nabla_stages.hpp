// The stages of nabla in GridTools' `fn` interface, apart and fused by hand.
#pragma once

#include <gridtools/common/integral_constant.hpp>
#include <gridtools/fn/unstructured.hpp>
#include <utility>

#include "harness/mesh.hpp"

namespace perftests::peer_nabla {

namespace gt = gridtools;
namespace fn = gridtools::fn;

template <int Value>
using number = gt::integral_constant<int, Value>;

struct e2v {};
struct v2e {};
struct slot {};

// Each stage first promises that its own point exists, or nvcc tests that at every shift. Unless the lambdas are forced
// inline, g++ makes the fused form several times slower.
struct on_edges {
    GT_FUNCTION constexpr auto operator()() const {
        return [](auto const& p, auto const& normal_x, auto const& normal_y) GT_FORCE_INLINE_LAMBDA {
            GT_PROMISE(can_deref(p));
            auto const mean = (deref(shift(p, e2v{}, number<0>{})) + deref(shift(p, e2v{}, number<1>{}))) / 2;
            return fn::make_tuple(mean * deref(normal_x), mean * deref(normal_y));
        };
    }
};

/// `flux(fields...)` gives the pair of values on an edge, from iterators that were shifted there.
/// Without `Branches`, a missing slot repeats the first one, with its sign of 0.
template <bool Branches, int... Slots, class Sign, class Volume, class Flux, class... Fields>
GT_FUNCTION auto signed_sum(std::integer_sequence<int, Slots...> /*slots*/, Sign const& sign, Volume const& volume,
                            Flux const& flux, Fields const&... fields) {
    GT_PROMISE((can_deref(fields) && ...));
    auto const scale = 1 / deref(volume);
    decltype(deref(volume)) x = 0;
    decltype(x) y = 0;
    auto const add_slot = [&](auto n) GT_FORCE_INLINE_LAMBDA {
        auto const on_edge = [n](auto const& field) GT_FORCE_INLINE_LAMBDA {
            auto const there = shift(field, v2e{}, n);
            return Branches || can_deref(there) ? there : shift(field, v2e{}, number<0>{});
        };
        auto const factor = deref(shift(sign, slot{}, n));
        if (Branches && !(can_deref(on_edge(fields)) && ...)) return;
        auto const values = flux(on_edge(fields)...);
        x += factor * fn::tuple_get(number<0>{}, values);
        y += factor * fn::tuple_get(number<1>{}, values);
    };
    (add_slot(number<Slots>{}), ...);
    return fn::make_tuple(x * scale, y * scale);
}

using all_slots = std::make_integer_sequence<int, mesh::slots>;

struct on_vertices {
    GT_FUNCTION constexpr auto operator()() const {
        return [](auto const& sign, auto const& volume, auto const& flux_x, auto const& flux_y) GT_FORCE_INLINE_LAMBDA {
            auto const read = [](auto const& x, auto const& y)
                                  GT_FORCE_INLINE_LAMBDA { return fn::make_tuple(deref(x), deref(y)); };
            return signed_sum<true>(all_slots{}, sign, volume, read, flux_x, flux_y);
        };
    }
};

template <bool Branches>
struct both_stages {
    GT_FUNCTION constexpr auto operator()() const {
        return [](auto const& sign, auto const& volume, auto const& p, auto const& normal_x, auto const& normal_y)
                   GT_FORCE_INLINE_LAMBDA {
                       return signed_sum<Branches>(all_slots{}, sign, volume, on_edges{}(), p, normal_x, normal_y);
                   };
    }
};

}  // namespace perftests::peer_nabla
