// Programs of scans, pieces and levels that are wired at random, and the same wiring over plain formulas. Along an
// anchored dimension every read stays inside the whole, which has at least three points. Values stay small whole
// numbers, so every plan must give the same bits.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "support/box.hpp"
#include "support/random_program.hpp"

namespace tests::random_programs {

template <int Axis>
inline constexpr auto along = iso::tuple(i, j, k).template get<Axis>();

template <int Axis, auto d = along<Axis>>
struct staged_steps {
    static constexpr auto up = iso::scan(
        iso::forward(d), [](auto a, auto) { return a(); },
        [](auto below, auto a, auto b) { return folded(2 * below + a() + b(d - 1)); });
    static constexpr auto down = iso::scan(
        iso::backward(d), [](auto a, auto b) { return iso::tuple(a(), b()); },
        [](auto above, auto a, auto) {
            auto const [x, y] = above;
            return iso::tuple(folded(y + a()), x);
        });
    static constexpr auto inward = iso::piecewise(
        iso::first(d), [](auto a, auto) { return a(d + 1); },  //
        iso::last(d), [](auto, auto b) { return b(d - 2); },   //
        iso::elsewhere, [](auto a, auto b) { return iso::abs(a(d - 1) - b(d + 1)); });
    static constexpr auto band = iso::piecewise(
        iso::between(d, 1, iso::input<2>), [](auto a, auto, auto) { return a(); }, iso::elsewhere,
        [](auto, auto b, auto) { return b(); });
    static constexpr iso::stencil spread = [](auto a, auto b) { return iso::abs(a(d + 2) - b(d - 1)); };
    static constexpr iso::stencil jump = [](auto a, auto b) {
        return a(d + iso::bounded<-1, 1>(iso::cast<int>(b()) % 3 - 1));
    };
    static constexpr auto top(auto a) { return iso::last_level(d, a); }
    static constexpr auto mix(auto a, auto b) { return pointwise(a, b); }
};

/// The same steps by recursion on single points.
template <int Axis>
struct plain_steps {
    using place = std::array<int, 3>;
    int lo, hi;

    explicit plain_steps(box whole)
        : lo(place{whole.x0, whole.y0, whole.z0}[Axis]), hi(place{whole.x1, whole.y1, whole.z1}[Axis]) {}

    static number at(formula const& f, place p, int by = 0) { return p[Axis] += by, f(p[0], p[1], p[2]); }

    /// The formula that `rule(itself, point)` defines. It works out each point once.
    static formula recursive(std::function<number(formula const&, place)> rule) {
        struct memory {
            decltype(rule) define;
            std::map<place, number> known;
            number operator()(int x, int y, int z) {
                auto const found = known.find({x, y, z});
                return found != known.end() ? found->second : known[{x, y, z}] = define(std::ref(*this), {x, y, z});
            }
        };
        return [shared = std::make_shared<memory>(memory{std::move(rule), {}})](int x, int y, int z) {
            return (*shared)(x, y, z);
        };
    }

    formula up(formula const& a, formula const& b) const {
        return recursive([=, first = lo](formula const& own, place p) {
            return p[Axis] == first ? at(a, p) : std::fmod(2 * at(own, p, -1) + at(a, p) + at(b, p, -1), 251);
        });
    }
    std::pair<formula, formula> down(formula const& a, formula const& b) const {
        formula const x = recursive([=, last = hi - 1](formula const& own, place p) {
            if (p[Axis] == last) return at(a, p);
            return std::fmod((p[Axis] + 1 == last ? at(b, p, 1) : at(own, p, 2)) + at(a, p), 251);
        });
        return {x, recursive([=, last = hi - 1](formula const&, place p) {
                    return p[Axis] == last ? at(b, p) : at(x, p, 1);
                })};
    }
    formula inward(formula const& a, formula const& b) const {
        return recursive([=, first = lo, last = hi - 1](formula const&, place p) {
            return p[Axis] == first  ? at(a, p, 1)
                   : p[Axis] == last ? at(b, p, -2)
                                     : std::abs(at(a, p, -1) - at(b, p, 1));
        });
    }
    static formula band(formula const& a, formula const& b, int end) {
        return recursive([=](formula const&, place p) { return at(1 <= p[Axis] && p[Axis] < end ? a : b, p); });
    }
    static formula spread(formula const& a, formula const& b) {
        return recursive([=](formula const&, place p) { return std::abs(at(a, p, 2) - at(b, p, -1)); });
    }
    static formula jump(formula const& a, formula const& b) {
        return recursive([=](formula const&, place p) { return at(a, p, int(at(b, p)) % 3 - 1); });
    }
    formula top(formula const& a) const {
        return recursive([=, last = hi - 1](formula const&, place p) { return at(a, p, last - p[Axis]); });
    }
    static formula mix(formula const& a, formula const& b) {
        return recursive([=](formula const&, place p) { return std::max(at(a, p), 250 - at(b, p)); });
    }
};

template <class Field>
constexpr Field random_step(auto const& steps, bool anchored, int choice, Field const& a, Field const& b, auto end) {
    if (choice == 0) return steps.mix(a, b);
    if (!anchored) return choice < 7 ? steps.spread(a, b) : steps.jump(a, b);
    if (choice < 3) return steps.up(a, b);
    if (choice < 5) {
        auto const [x, y] = steps.down(a, b);
        return steps.mix(x, y);
    }
    return choice < 7 ? steps.inward(a, b) : choice == 7 ? steps.band(a, b, end) : steps.mix(steps.top(a), b);
}

/// The bits of `Anchored` are the axes with scans, pieces and levels.
template <std::uint32_t Seed, int Steps, unsigned Anchored, class Field>
constexpr std::pair<Field, Field> wire_at_random(auto const& x, auto const& y, auto const& z, Field const& u,
                                                 Field const& v, auto end) {
    std::uint32_t state = Seed;
    auto const draw = [&](int count) {
        state = state * 1664525U + 1013904223U;
        return static_cast<int>((state >> 16U) % count);
    };
    Field made[Steps + 2] = {u, v};
    for (int n = 2; n < Steps + 2; ++n) {
        Field const a = made[n - 1];
        Field const b = made[draw(n)];
        int axis = draw(3);
        if ((Anchored >> axis & 1U) == 0) axis = draw(3);
        bool const anchored = (Anchored >> axis & 1U) != 0;
        int const choice = draw(9);
        made[n] = axis == 0   ? random_step(x, anchored, choice, a, b, end)
                  : axis == 1 ? random_step(y, anchored, choice, a, b, end)
                              : random_step(z, anchored, choice, a, b, end);
    }
    return {made[Steps + 1], made[Steps - draw(3)]};
}

template <std::uint32_t Seed, int Steps, unsigned Anchored>
inline constexpr auto anchored_program = [](auto u, auto v, auto end) {
    auto const [first, second] =
        wire_at_random<Seed, Steps, Anchored>(staged_steps<0>{}, staged_steps<1>{}, staged_steps<2>{}, u, v, end);
    return iso::tuple(first, second);
};

}  // namespace tests::random_programs
