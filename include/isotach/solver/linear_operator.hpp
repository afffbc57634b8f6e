// A program as a linear operator: with its boundary conditions, its other inputs, and the points of its unknowns.
#pragma once

#include <isotach/boundary/fill_halo.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/dispatch/reduce.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/plan/argument_reach.hpp>
#include <isotach/storage/fresh.hpp>

#include <cmath>
#include <type_traits>
#include <utility>

// The operations here are called unqualified, so that they find those on a decomposition.
namespace isotach {
namespace detail {

#ifdef ISOTACH_REPRODUCIBLE
static constexpr auto solver_sum = op::exact_sum;
#else
static constexpr auto solver_sum = op::sum;
#endif

inline constexpr stencil double_product = [](auto a, auto b) { return cast<double>(a()) * cast<double>(b()); };
inline constexpr stencil magnitude = [](auto a) { return cast<double>(isotach::abs(a())); };

template <auto const& Program>
struct operator_programs {
    static constexpr auto with_product = [](auto x, auto... inputs) {
        auto const y = Program(x, inputs...);
        return tuple(y, double_product(x, y));
    };

    static constexpr auto residual = [](auto b, auto x, auto... inputs) {
        auto const r = b - Program(x, inputs...);
        return tuple(r, double_product(r, r), magnitude(r));
    };
};

template <class Where>
auto points_of(Where const& where) {
    if constexpr (is_domain<Where>)
        return where;
    else
        return where.part();
}

/// The axes that a decomposition wraps round.
template <class Where>
axis_set wrapped_axes([[maybe_unused]] Where const& where) {
    if constexpr (is_domain<Where>)
        return 0;
    else
        return internals_of(where)->periodic;
}

/// Fills only what a run on `where` does not fetch.
template <class Backend, class Where, class Field, class... Conditions>
void fill_own_edges([[maybe_unused]] Backend const& executor, [[maybe_unused]] Where const& where,
                    [[maybe_unused]] Field& data, [[maybe_unused]] call_site site, Conditions const&... conditions) {
    if constexpr (sizeof...(Conditions) > 0) {
        auto group = isotach::halo(into<Field&>(data, site), conditions...);
        fill_interior(filling{}, executor, points_of(where), wrapped_axes(where), group);
    }
}

template <class Condition>
Condition without_constant(Condition given) {
    if constexpr (Condition::rule == edge_rule::constant) given.data = 0;
    return given;
}

/// An input that has a name is referred to, and stays as mutable as it is.
template <class Input>
using operator_input = std::conditional_t<std::is_lvalue_reference_v<Input> && !number<std::remove_cvref_t<Input>>,
                                          std::remove_reference_t<Input>*, std::remove_cvref_t<Input>>;

template <class Held>
auto& held_input_of(Held& held) {
    if constexpr (std::is_pointer_v<std::remove_const_t<Held>>)
        return *held;
    else
        return held;
}

struct residual_norms {
    double squares = 0, largest = 0;
};

/// `Boundary` is a tuple of conditions, or a handle on panels.
template <auto const& Program, class Real, class Backend, class Where, class Boundary, class Inputs,
          class = this_source>
class bound_operator {
public:
    using real_type = Real;
    using backend_type = Backend;
    using domain_type = decltype(points_of(std::declval<Where const&>()));
    using field_type = field<Real, typename Backend::memory_space, domain_type>;

    Backend executor;
    Where where;
    Boundary boundary;
    Inputs inputs;
    call_site site;

    /// How far it reads its unknown along each axis.
    static offset<domain_type::rank> reach() {
        using probed = decltype(std::declval<Inputs const&>().unpack([](auto const&... each) {
            return members_reach<Program, 0,
                                 roles_of<field_type, std::remove_cvref_t<decltype(held_input_of(each))>...>>();
        }));
        return []<class... Dims>(domain<Dims...> const&) {
            return offset<sizeof...(Dims)>{{max_of(-probed::lo(Dims{}), probed::hi(Dims{}))...}};
        }(domain_type{});
    }

    /// What it reads of its unknown, and at least `least` points along each axis.
    domain_type around_part(int least) const {
        auto bounds = points_of(where).box;
        for (int axis = 0; axis < domain_type::rank && !points_of(where).empty(); ++axis)
            bounds.lo[axis] -= max_of(reach()[axis], least), bounds.hi[axis] += max_of(reach()[axis], least);
        return domain_type(bounds);
    }

    /// It holds zeros, and has a halo that serves this operator and a multigrid cycle.
    field_type make_vector(char const* name) const {
        return agreed([&] {
            field_type made = isotach::make_field<Real>(executor, around_part(is_tuple<Boundary> ? 2 : 0), name, site);
            isotach::copy(executor, into<field_type&>(made, site), 0);
            return made;
        });
    }

    /// Returns `work()`, which makes no collective call. If it throws on one rank, it does on all.
    template <class Work>
    auto agreed(Work const& work) const {
        if constexpr (is_domain<Where>)
            return work();
        else
            return on_all_ranks(*internals_of(where), work, site);
    }

    /// Writes the image of `x`, which is a correction, and returns its product with that.
    double apply(field_type& y, field_type& x) const {
        if constexpr (is_tuple<Boundary>) {
            // A part may be too thin to mirror the rest of the halo.
            auto read = isotach::view(x, around_part(0), site);
            boundary.unpack(
                [&](auto const&... each) { fill_own_edges(executor, where, read, site, without_constant(each)...); });
        } else {
            fill_halo(executor, where, boundary, into<field_type&>(x, site));
        }
        return inputs.unpack([&](auto const&... each) {
            return run<operator_programs<Program>::with_product>(
                executor, where, into<field_type&, decltype(solver_sum)&>(y, solver_sum, site), x,
                held_input_of(each)...);
        });
    }

    /// Fills the halo of a solution.
    template <class Unknown>
    void fill(Unknown& x, call_site caller) const {
        if constexpr (!is_tuple<Boundary>)
            fill_halo(executor, where, boundary, into<Unknown&>(x, caller));
        else if constexpr (mp::mp_size<Boundary>::value > 0)
            boundary.unpack(
                [&](auto const&... each) { fill_halo(executor, where, into<Unknown&>(x, caller), each...); });
    }

    /// Writes `b` less the image of `x`, whose halo it leaves to the run.
    template <class Runner, class Given, class Unknown>
    residual_norms residual(Runner const& runner, field_type& r, Given const& b, Unknown&& x, call_site caller) const {
        using outputs = into<field_type&, decltype(solver_sum)&, decltype(op::max)&>;
        auto const [squares, largest] = inputs.unpack([&](auto const&... each) {
            return run<operator_programs<Program>::residual>(runner, where, outputs(r, solver_sum, op::max, caller), b,
                                                             x, held_input_of(each)...);
        });
        return {squares, max_of<double>(largest, 0)};
    }
};

template <class Boundary>
inline constexpr bool is_plain_boundary = !is_condition<Boundary>;
template <class... Conditions>
inline constexpr bool is_plain_boundary<tuple<Conditions...>> = ((is_built_in(Conditions::rule)) && ...);

}  // namespace detail

/// `Program` takes the unknown and then `inputs`, and is linear in the unknown. `where` is a domain or a decomposition,
/// and `boundary` a tuple of conditions or a handle on panels. It refers to the inputs that have names.
template <auto const& Program, class Real = double, backend Backend, class Where, class Boundary, class... Inputs>
static auto linear_operator(Backend const& executor, Where const& where, Boundary const& boundary, Inputs&&... inputs) {
    static_assert(detail::real<Real>, "isotach: a solver's unknowns are float or double");
    static_assert(
        detail::is_plain_boundary<Boundary>,
        "isotach: a linear operator takes a tuple of built-in conditions, as in tuple(periodic(i)), or panels; "
        "write any other into its program, with pieces");
    [[maybe_unused]] auto const held = []<class Input>(Input&& given) -> detail::operator_input<Input> {
        if constexpr (std::is_pointer_v<detail::operator_input<Input>>)
            return &given;
        else
            return std::forward<Input>(given);
    };
    return detail::bound_operator<Program, Real, Backend, Where, Boundary, tuple<detail::operator_input<Inputs>...>>{
        executor, where, boundary, {held(std::forward<Inputs>(inputs))...}, detail::call_site::here()};
}

}  // namespace isotach
