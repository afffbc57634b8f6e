// The parts of messages that several refusals share.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/error.hpp>
#include <isotach/core/mesh_axis.hpp>

#include <cstdio>
#include <cstring>
#include <string>

namespace isotach::detail {

/// What a message calls an argument: its role, its place among its kind counted from 1, and its name if it has one.
struct label {
    char const* role;
    int number;
    char const* name;
    member_spellers const* members = nullptr;  // With these, `number` counts the components of all arguments.

    struct spelling {
        char text[512];
    };

    [[gnu::cold]] spelling spelled() const {
        spelling result;
        std::string member;
        int place = number;
        if (members != nullptr && number > 0)
            place = (std::strcmp(role, "input") == 0 ? members->of_input : members->of_output)(number, member);
        int length =
            member.empty() ? 0 : std::snprintf(result.text, sizeof result.text, "member %.200s of ", member.c_str());
        length += std::snprintf(result.text + length, sizeof result.text - length, "%s", role);
        if (place > 0) length += std::snprintf(result.text + length, sizeof result.text - length, " %d", place);
        if (name != nullptr && *name != '\0' && member != name)
            std::snprintf(result.text + length, sizeof result.text - length, " \"%.200s\"", name);
        return result;
    }
};

/// The last is null.
template <class Domain>
inline constexpr char const* dimension_names[1] = {nullptr};
template <class... Dims>
inline constexpr char const* dimension_names<domain<Dims...>>[sizeof...(Dims) + 1] = {Dims::name..., nullptr};

/// The place of `name` in a list that ends with a null, or -1.
inline int axis_named(char const* const* names, char const* name) {
    for (int axis = 0; names[axis] != nullptr; ++axis)
        if (std::strcmp(names[axis], name) == 0) return axis;
    return -1;
}

/// For a node that lies on `location`.
template <class Loop>
constexpr char const* name_of_axis(int axis, [[maybe_unused]] int location) {
    if constexpr (on_mesh<Loop>)
        if (axis == mesh_axis_of<Loop> && location >= 0)
            return dimension_names<typename mesh_in<Loop>::locations>[location];
    return dimension_names<Loop>[axis];
}

[[noreturn, gnu::cold]] inline void refuse_bounds(call_site site, label const& argument, char const* dimension,
                                                  index lo, index hi, int below, int above, index found_lo,
                                                  index found_hi) {
    char cause[128] = "";
    if (below != 0 || above != 0)
        std::snprintf(cause, sizeof cause, " (it is read at offsets %d to %d of the domain's [%lld, %lld))", below,
                      above, static_cast<long long>(lo), static_cast<long long>(hi));
    refuse(site, "%s must cover [%lld, %lld) along %s, but has [%lld, %lld)%s", argument.spelled().text,
           static_cast<long long>(lo + below), static_cast<long long>(hi + above), dimension,
           static_cast<long long>(found_lo), static_cast<long long>(found_hi), cause);
}

/// Refuses unless `found` holds every point of `where` at every offset in `reach`, along its own dimensions.
template <class... Dims, class Domain>
void require_cover(domain<Dims...> const& found, Domain const& where, extent<Domain::rank> const& reach,
                   label const& argument, call_site site) {
    constexpr int axes[] = {Domain::template axis<Dims>..., 0};
    for (int n = 0; n < int{sizeof...(Dims)}; ++n) {
        int const axis = axes[n];
        if (where.box.lo[axis] + reach.lo[axis] < found.box.lo[n] ||
            where.box.hi[axis] + reach.last(axis) > found.box.hi[n])
            refuse_bounds(site, argument, dimension_names<domain<Dims...>>[n], where.box.lo[axis], where.box.hi[axis],
                          reach.lo[axis], reach.last(axis), found.box.lo[n], found.box.hi[n]);
    }
}

}  // namespace isotach::detail
