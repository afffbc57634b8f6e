// The two tests that every derivative should pass: the dot-product test, that an adjoint is the transpose of the
// tangent, and the Taylor test, that a gradient is the slope of the function.
#pragma once

#include <isotach/derivative/adjoint.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/storage/lookup.hpp>

#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

namespace isotach {
namespace detail {

/// A point that nothing has written is NaN, and counts as 0 beside a 0.
inline constexpr stencil product_unless_zero = [](auto a, auto b) {
    return isotach::where(a() == 0 || b() == 0, 0, isotach::cast<double>(a()) * b());
};

}  // namespace detail

/// The sum of `a * b` over the bounds of `a`, and over the members of bundles that hold reals. It waits.
template <backend Backend, class A, class B>
double dot_product(Backend const& executor, A const& a, B const& b,
                   detail::call_site site = detail::call_site::here()) {
    double total = 0;
    auto const add = [&]<class Own, class Other>(Own const& own, [[maybe_unused]] Other const& other) {
        if constexpr (detail::real<Own> && detail::real<Other>)
            total += static_cast<double>(own) * other;
        else if constexpr (detail::real<Own>)
            total += isotach::dot_product(executor, other, own, site);
        else if constexpr (detail::real_array<Own const>)
            total += isotach::reduce<detail::product_unless_zero>(
                detail::without_hints(executor), own.bounds(), op::exact_sum, own, other, detail::absent{},
                detail::absent{}, detail::absent{}, detail::absent{}, detail::absent{}, detail::absent{}, site);
    };
    isotach::map(add, a, b);
    return total;
}

/// How far `dot_product(change, seed)` lies from `dot_product(perturbation, gradient)`, relative to the larger.
/// `change` is what a tangent makes of `perturbation`, and `gradient` what the adjoint makes of `seed`.
template <backend Backend>
double dot_product_error(Backend const& executor, auto const& perturbation, auto const& gradient, auto const& change,
                         auto const& seed, detail::call_site site = detail::call_site::here()) {
    double const forward = isotach::dot_product(executor, change, seed, site);
    double const backward = isotach::dot_product(executor, perturbation, gradient, site);
    return forward == backward ? 0 : std::abs(forward - backward) / std::fmax(std::abs(forward), std::abs(backward));
}

/// The order at which `cost(h) - cost(0) - h * slope` falls with `h`: 2 for the right slope, and 1 for a wrong one. It
/// halves `h` from `first_step` until that remainder nears `noise`, the rounding error of a cost, and takes the last
/// two halvings. It is infinite if the cost is linear to within that error, and NaN if a cost is.
template <class Cost>
double taylor_order(Cost const& cost, double slope, double first_step, double noise = 0) {
    constexpr int most_halvings = 16;
    constexpr double margin = 256;
    double const base = cost(0.0);
    double const least = margin * std::fmax(noise, std::numeric_limits<double>::epsilon() * std::abs(base));
    std::vector<double> remainders;
    for (int n = 0; n <= most_halvings; ++n) {
        double const step = std::ldexp(first_step, -n);
        double const remainder = std::abs(cost(step) - base - step * slope);
        if (std::isnan(remainder)) return remainder;
        // One below the limit still shows how fast the first has fallen.
        if (remainder <= least && n != 1) break;
        remainders.push_back(remainder);
    }
    if (remainders.empty()) return std::numeric_limits<double>::infinity();
    std::size_t const halvings = remainders.size() > 2 ? 2 : 1;
    return std::log2(remainders[remainders.size() - 1 - halvings] / remainders.back()) / static_cast<double>(halvings);
}

struct derivative_check {
    double dot_product_error, taylor_order;
};

namespace detail {

inline constexpr stencil scaled_noise = [](auto noise, auto size, auto otherwise) {
    return noise() * isotach::where(size() == 0, otherwise(), size());
};
inline constexpr stencil moved_along = [](auto from, auto change, auto step) { return from() + step() * change(); };

/// `data` as a look-up table if `member` is one.
template <class Member, class Data>
Data in_role_of(Member const&, Data const& data) {
    return data;
}

template <class View, class... Dims, class Data>
auto in_role_of(lookup_view<View, Dims...> const&, Data const& data) {
    return isotach::lookup(data, Dims{}...);
}

/// Owns the fields of `check_derivatives`, and gives views of them.
template <class Backend>
class test_fields {
public:
    test_fields(Backend const& executor, call_site site) : executor_(executor), site_(site) {}

    /// A field like a member, also for a real number. Anything else stands for itself.
    template <class Member>
    auto zeros(Member const& member) {
        if constexpr (is_placed<Member>) {
            return placed_output<decltype(zeros(member.data)), decltype(member.where)>{zeros(member.data),
                                                                                       member.where};
        } else if constexpr (is_lookup_input<Member>) {
            return zeros(member.array);
        } else if constexpr (real<Member>) {
            return zeros_on<double>(domain<>{});
        } else if constexpr (viewable<Member const&>) {
            return zeros_on<element_at<cursor_of<Member const>>>(member.bounds());
        } else {
            return member;
        }
    }

    /// From -1 to 1, times the member's own size. Where that is 0, it is times `otherwise`.
    template <class Member>
    auto relative_noise(Member const& member, [[maybe_unused]] double otherwise) {
        if constexpr (real<Member>) {
            return static_cast<Member>(next() * (member == 0 ? otherwise : member));
        } else if constexpr (is_lookup_input<Member>) {
            return relative_noise(member.array, otherwise);
        } else if constexpr (real_array<Member const>) {
            auto made = noise(member, 1);
            isotach::run<scaled_noise>(executor_, made.bounds(), into<decltype(made)&>(made, site_), made, member,
                                       otherwise);
            return made;
        } else {
            return zeros(member);
        }
    }

    /// Over the size of a result, so that all results count alike.
    template <class Member>
    auto seed(Member const& result) {
        if constexpr (is_placed<Member>)
            return placed_output<decltype(seed(result.data)), decltype(result.where)>{seed(result.data), result.where};
        else if constexpr (real_array<Member const>)
            return noise(result, 1 / std::sqrt(std::fmax(isotach::dot_product(executor_, result, result), 1e-60)));
        else
            return 0;
    }

    /// `room` is from `zeros`.
    template <class Member, class Change, class Room>
    auto moved(Member const& member, [[maybe_unused]] Change const& change, [[maybe_unused]] double step,
               Room const& room) const {
        if constexpr (real<Member>) {
            return static_cast<Member>(member + step * change);
        } else if constexpr (is_lookup_input<Member>) {
            return in_role_of(member, moved(member.array, change, step, room));
        } else {
            if constexpr (real_array<Member const>)
                isotach::run<moved_along>(executor_, room.bounds(), into<Room const&>(room, site_), member, change,
                                          step);
            else if constexpr (viewable<Member const&>)
                isotach::copy(executor_, into<Room const&>(room, site_), member);
            return room;
        }
    }

private:
    template <class T, class Domain>
    auto zeros_on(Domain const& bounds) {
        using type = field<T, typename Backend::memory_space, Domain>;
        auto const made = std::make_shared<type>(isotach::make_field<T>(executor_, bounds, "", site_));
        fields_.push_back(made);
        isotach::copy(executor_, into<type&>(*made, site_), 0);
        return isotach::view(*made);
    }

    template <class Member>
    auto noise(Member const& member, double size) {
        auto made = zeros(member);
        auto const bounds = made.bounds();
        std::vector<double> values(static_cast<std::size_t>(bounds.size(site_)));
        for (double& each : values) each = size * next();
        isotach::copy(executor_, into<decltype(made)&>(made, site_), dense_view<host_memory>(values.data(), bounds));
        wait_on(executor_, site_);
        return made;
    }

    /// Knuth's linear congruential generator, which unlike <random> costs nothing to compile.
    double next() {
        state_ = state_ * 6364136223846793005U + 1442695040888963407U;
        return static_cast<double>(state_ >> 11) * 0x1p-52 - 1;
    }

    Backend const& executor_;
    call_site site_;
    std::vector<std::shared_ptr<void>> fields_;
    std::uint64_t state_ = 1;
};

template <class All>
auto without_places(All const& all) {
    return isotach::map([](auto const& member) { return without_place(member); }, all);
}

template <class Member>
inline constexpr double epsilon_of = 0;
template <real_array Member>
inline constexpr double epsilon_of<Member> = std::numeric_limits<element_at<cursor_of<Member>>>::epsilon();

template <auto const& Program, int... Listed, class Backend, class Domain, class... Outputs, class... Inputs, int... N>
derivative_check check_program(Backend const& executor, Domain const& where, call_site site,
                               tuple<Outputs*...> const& given, int_list<N...>, Inputs const&... inputs) {
    test_fields maker(without_hints(executor), site);
    tuple<Inputs const*...> const all(&inputs...);
    auto const for_listed = [&](auto const& make) { return tuple{isotach::map(make, *item<Listed>(all))...}; };
    auto const zeros = [&](auto const& member) { return maker.zeros(member); };
    auto const like_outputs = [&] {
        return given.unpack([&](auto*... each) { return tuple{isotach::map(zeros, *each)...}; });
    };
    auto const into_all = [&](auto& fields) {
        return component_pointers(tuple{&fields}).unpack([&](auto*... each) {
            return into<decltype(*each)...>(*each..., site);
        });
    };

    auto results = like_outputs();
    isotach::run<Program>(executor, where, into_all(results), inputs...);
    auto const seeds = isotach::map([&](auto const& result) { return maker.seed(result); }, results);
    auto gradients = for_listed(zeros);
    seeds.unpack([&](auto const&... each) {
        isotach::run<adjoint<Program, Listed...>>(executor, where, into_all(gradients), inputs..., each...);
    });

    auto const perturbations = for_listed([&](auto const& member) { return maker.relative_noise(member, 1); });
    auto changes = like_outputs();
    perturbations.unpack([&](auto const&... each) {
        auto const as_input = [](auto const& member, auto const& change) { return in_role_of(member, change); };
        isotach::run<tangent<Program, Listed...>>(executor, where, into_all(changes), inputs...,
                                                  isotach::map(as_input, *item<Listed>(all), each)...);
    });
    double const error = isotach::dot_product_error(executor, perturbations, gradients, without_places(changes),
                                                    without_places(seeds), site);

    // A value of 0 stays, since physics often has a switch there.
    auto const direction = for_listed([&](auto const& member) { return maker.relative_noise(member, 0); });
    auto const displaced = for_listed(zeros);
    auto const cost = [&](double step) {
        auto const input = [&]<int Place>(std::integral_constant<int, Place>) -> decltype(auto) {
            constexpr int listed = node_list<sizeof...(Listed)>{sizeof...(Listed), {Listed...}}.find(Place);
            if constexpr (listed < 0)
                return *item<Place>(all);
            else
                return isotach::map([&](auto const& member, auto const& change,
                                        auto const& room) { return maker.moved(member, change, step, room); },
                                    *item<Place>(all), item<listed>(direction), item<listed>(displaced));
        };
        isotach::run<Program>(executor, where, into_all(results), input(std::integral_constant<int, N>{})...);
        return isotach::dot_product(executor, without_places(results), without_places(seeds), site);
    };
    // Each result adds about 1 to a cost.
    double const noise = []<class... Member>(mp::mp_list<Member...>) {
        return (epsilon_of<Member> + ...);
    }(components_of<decltype(without_places(results))>{});
    return {error,
            isotach::taylor_order(cost, isotach::dot_product(executor, direction, gradients, site), 1.0 / 64, noise)};
}

}  // namespace detail

/// Both tests on a run of `Program`, by its inputs `N`, with perturbations and seeds of noise. It only takes the shapes
/// of `outputs`, and writes nothing.
template <auto const& Program, int... N, backend Backend, class... Dims, class... Outputs, class... Inputs>
static derivative_check check_derivatives(Backend const& executor, domain<Dims...> const& where,
                                          into<Outputs...> outputs, Inputs const&... inputs) {
    return detail::check_program<Program, N...>(executor, where, detail::internals_of(outputs).site,
                                                detail::internals_of(outputs).pointers(),
                                                detail::first_ints<sizeof...(Inputs)>{}, inputs...);
}

}  // namespace isotach
