// A structured domain on the ranks of a communicator.
#pragma once

#include <isotach/boundary/conditions.hpp>
#include <isotach/distributed/grid_plan.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace isotach {

template <class Domain>
class decomposition;

namespace detail {

/// Whether a run may compute while its messages travel.
template <class Domain>
bool may_overlap(decomposition<Domain> const& parts) {
    return parts.overlaps_;
}

template <class Dim>
struct split_along {
    using along = Dim;
    split_options given;
};

template <class Option>
inline constexpr bool is_split = std::is_same_v<Option, split_along<typename Option::along>>;

template <class Option>
concept grid_option =
    is_split<Option> || std::is_same_v<Option, condition<typename Option::along, edge_rule::periodic>>;

/// Checks that the parts tile the whole, and notes the axes along which they differ from it. `cut` is the even one
/// that has made them, if any has.
inline void settle(std::shared_ptr<grid> const& shared, std::optional<even_parts> cut, call_site site) {
    grid& made = *shared;
    for (int axis = 0; axis < max_dimensions && !made.part.empty(); ++axis)
        if (made.part.size(axis) != made.whole.size(axis)) made.split |= only_axis(axis);
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &made.split, 1, MPI_UNSIGNED, MPI_BOR, made.ranks.comm()), site);
    if (!cut) {
        cut.emplace(made.whole, made.ranks.size());
        for (int axis = 0; axis < max_dimensions; ++axis)
            if (has_axis(made.split, axis)) cut->allow(axis, "", {}, site);
        cut->cut();
    }
    made.directory = part_directory(made.ranks, made.steps, std::move(*cut), made.part, site);
    long double points = made.part.volume();
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, &points, 1, MPI_LONG_DOUBLE, MPI_SUM, made.ranks.comm()), site);
    if (points != made.whole.volume())
        refuse(site, "the parts must cover the whole's %.0f points, but have %.0Lf", made.whole.volume(), points);
    if (made.family == nullptr) made.family = std::make_shared<std::vector<std::weak_ptr<grid>>>();
    std::erase_if(*made.family, [](std::weak_ptr<grid> const& each) { return each.expired(); });
    made.family->push_back(shared);
}

/// Its whole and its part are `coarse`, by `factors`.
template <class Domain>
std::shared_ptr<grid> coarser_grid(std::shared_ptr<grid> const& fine, Domain const& coarse, any_index const& factors,
                                   call_site site) {
    fine->steps.meet_for("coarsened", site, [] {});
    auto made = std::make_shared<grid>(fine->ranks.comm(), site);
    made->names = fine->names, made->periodic = fine->periodic, made->split = fine->split;
    made->always_agrees = fine->always_agrees, made->finer = fine, made->family = fine->family;
    made->whole = as_any_box(coarse.whole().box);
    made->part = coarse.empty() ? any_box{} : as_any_box(coarse.box);
    std::uint64_t code = 0;
    for (int axis = 0; axis < max_dimensions; ++axis) {
        made->coarseness[axis] = min_of(fine->coarseness[axis] * factors[axis], index{1} << 40);
        code = hashed(code, factors[axis]);
    }
    made->ranks.require_same(code, "factor and dimensions", site);
    settle(made, {}, site);
    return made;
}

}  // namespace detail

/// A cheap handle: copies share their communicator and their buffers.
template <class Domain>
class decomposition {
    using domain_type = std::remove_cvref_t<Domain>;

public:
    /// For the library.
    explicit decomposition(std::shared_ptr<detail::grid> state) : grid_(std::move(state)) {}
    // Without moves, which would leave a handle on nothing.
    decomposition(decomposition const&) = default;
    decomposition& operator=(decomposition const&) = default;
    /// For a type that is spelled with `decltype(whole)`, which may be const or a reference.
    template <class Other>
        requires std::is_same_v<std::remove_cvref_t<Other>, domain_type>
    decomposition(decomposition<Other> const& other)
        : grid_(detail::internals_of(other)), overlaps_(detail::may_overlap(other)) {}

    domain_type whole() const { return detail::as_domain<domain_type>(grid_->whole); }
    domain_type part() const { return detail::as_domain<domain_type>(grid_->own()).within(whole()); }
    int rank() const { return grid_->ranks.rank(); }
    int ranks() const { return grid_->ranks.size(); }

    /// The bounds of a field with a halo.
    template <class... Along>
    domain_type grown(detail::whole_index width, Along... along) const {
        return detail::as_domain<domain_type>(grid_->own()).grown(grid_->own().empty() ? 0 : width.number, along...);
    }

    /// Collective. Each rank gets its part `coarsened`, and runs on either can then read the other's fields.
    template <class... Along>
    [[nodiscard]] decomposition coarsened(detail::noted_factor factor, Along... along) const {
        domain_type const coarse = part().coarsened(factor, along...);
        auto factors = detail::any_index::all(1);
        ((factors[domain_type::template axis<Along>] = factor.number), ...);
        decomposition result = *this;
        result.grid_ = detail::coarser_grid(grid_, coarse, factors, factor.site);
        return result;
    }

    [[nodiscard]] decomposition without_overlap() const {
        decomposition result = *this;
        result.overlaps_ = false;
        return result;
    }

private:
    friend detail::private_access;
    friend bool detail::may_overlap<>(decomposition const&);
    std::shared_ptr<detail::grid> const& internals() const { return grid_; }

    std::shared_ptr<detail::grid> grid_;
    bool overlaps_ = true;
};

template <class Dim>
constexpr detail::split_along<Dim> split(Dim, split_options const& options = {}) {
    static_assert(detail::is_dimension<Dim>, "isotach: split takes a dimension, as in split(i)");
    return {options};
}

namespace detail {

template <class... Dims, class... Options>
decomposition<domain<Dims...>> decompose_at(call_site site, MPI_Comm comm, domain<Dims...> const& given,
                                            Options const&... options) {
    using domain_type = domain<Dims...>;
    static_assert(
        sizeof...(Dims) > 0 && ((grid_option<Options> && domain_type::template has<typename Options::along>) && ...),
        "isotach: decompose takes split(i) and periodic(i), along dimensions of the domain");
    constexpr bool is_even = (is_split<Options> || ...);
    auto made = std::make_shared<grid>(comm, site);
    made->names = dimension_names<domain_type>;
    made->whole = as_any_box((is_even ? given : given.whole()).box);
    made->periodic =
        (0U | ... | (is_split<Options> ? 0 : only_axis(domain_type::template axis<typename Options::along>)));
    made->part = given.empty() ? any_box{} : as_any_box(given.box);
    std::optional<even_parts> even;
    if constexpr (is_even) {
        made->part = together(
            comm,
            [&] {
                if (given != given.whole()) refuse(site, "a split needs the whole domain, but this is a part of one");
                even_parts& cut = even.emplace(made->whole, made->ranks.size());
                auto const allow = [&]<class Option>(Option const& each) {
                    if constexpr (is_split<Option>)
                        cut.allow(domain_type::template axis<typename Option::along>, Option::along::name, each.given,
                                  site);
                };
                (allow(options), ...);
                cut.cut();
                return cut.part(made->ranks.rank());
            },
            site);
    }
    std::uint64_t code = made->periodic;
    for (int axis = 0; axis < domain_type::rank; ++axis)
        code = hashed(hashed(code, made->whole.lo[axis]), made->whole.hi[axis]);
    made->ranks.require_same(code, "whole domain and periodic dimensions", site);
    if (even) made->ranks.require_same(with_box(0, even->part(0)), "splits", site);
    settle(made, std::move(even), site);
    return decomposition<domain_type>(made);
}

/// A communicator, which notes the caller's line for a variadic function.
struct noted_communicator {
    MPI_Comm comm;
    call_site site;

    noted_communicator(MPI_Comm given, call_site caller = call_site::here()) : comm(given), site(caller) {}
};

}  // namespace detail

/// With a `split`, cuts `given` evenly. Without one, it is this rank's part, `within` the whole.
template <class... Dims, class... Options>
decomposition<domain<Dims...>> decompose(detail::noted_communicator comm, domain<Dims...> const& given,
                                         Options const&... options) {
    return detail::decompose_at(comm.site, comm.comm, given, options...);
}

}  // namespace isotach
