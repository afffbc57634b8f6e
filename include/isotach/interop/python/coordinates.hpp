// The coordinates of xarray's arrays. Those that index a dimension say how two arrays lie to each other. Any others
// that two arrays share, such as the longitudes of a curvilinear grid, must agree once the arrays are placed.
#pragma once

#include <isotach/interop/call.hpp>
#include <isotach/interop/python/coordinate_line.hpp>

#include <nanobind/nanobind.h>

#include <cstddef>
#include <utility>
#include <vector>

namespace isotach::detail {

/// A `DataArray` among a call's arguments.
struct labelled_array {
    nb::handle object;
    std::size_t number;
    foreign_parameter const* declared;

    char const* name() const { return declared->name.c_str(); }
    bool is_staggered(char const* dimension) const {
        return has_axis(declared->staggered, axis_named(declared->dimensions, dimension));
    }
    array_axis along(char const* dimension) const { return {number, axis_named(declared->dimensions, dimension)}; }
};

/// Ties each array to the first one that has an index for the same dimension.
inline std::vector<alignment_by_coordinates> align_by_coordinates(std::vector<labelled_array> const& arrays,
                                                                  call_site site) {
    std::vector<alignment_by_coordinates> all;
    std::vector<nb::object> indexes;
    for (labelled_array const& array : arrays) {
        indexes.emplace_back(array.object.attr("indexes").attr("get"));
        for (int axis = 0; axis < array.declared->rank; ++axis) {
            char const* const dimension = array.declared->dimensions[axis];
            nb::object const own = indexes.back()(dimension);
            if (own.is_none() || nb::len(own) == 0) continue;
            bool is_tied = false;
            for (std::size_t n = 0; n + 1 < indexes.size(); ++n) {
                labelled_array const& other = arrays[n];
                nb::object const reference = indexes[n](dimension);
                if (reference.is_none() || nb::len(reference) == 0) continue;
                if (direction_of(own) * direction_of(reference) < 0)
                    refuse(site, "the coordinates of %s and %s run opposite ways along %s; reverse one with isel",
                           other.name(), array.name(), dimension);
                if (std::exchange(is_tied, true)) continue;
                auto const shift =
                    shift_between(reference, other.is_staggered(dimension), own, array.is_staggered(dimension));
                if (!shift)
                    refuse(
                        site,
                        "the coordinates of %s and %s disagree along %s, where neither lies in one place within the "
                        "other; bring them onto one grid, declare the one on the faces staggered, or pass %s.variable "
                        "to leave its coordinates out",
                        other.name(), array.name(), dimension, array.name());
                all.push_back({array.along(dimension), other.along(dimension), *shift});
            }
        }
    }
    return all;
}

/// Compares a coordinate of two placed arrays at the points that both have, less declared halos.
inline bool agree_where_shared(labelled_array const (&pair)[2], nb::handle const (&variables)[2],
                               foreign_call const& call) {
    nb::object const dimensions = variables[0].attr("dims");
    nb::dict shared[2];
    for (nb::handle const dimension : dimensions) {
        nb::str const text(dimension);
        char const* const name = text.c_str();
        if (pair[0].is_staggered(name) != pair[1].is_staggered(name)) return true;
        index lower[2], lo = -largest_index, hi = largest_index;
        for (int n = 0; n < 2; ++n) {
            auto const [number, axis] = pair[n].along(name);
            lower[n] = call.arguments[number].lower[axis];
            lo = max_of(lo, lower[n] + pair[n].declared->halo[axis]);
            hi = min_of(hi, lower[n] + call.arguments[number].sizes[axis] - pair[n].declared->halo[axis]);
        }
        if (hi <= lo) return true;
        for (int n = 0; n < 2; ++n) shared[n][dimension] = nb::slice(lo - lower[n], hi - lower[n]);
    }
    auto const values = [&](int n) {
        return nb::object(variables[n].attr("isel")(shared[n]).attr("transpose")(*dimensions).attr("values"));
    };
    nb::module_ const numpy = nb::module_::import_("numpy");
    nb::object const a = values(0), b = values(1);
    auto const is_real = [](nb::handle array) { return array.attr("dtype").attr("kind").equal(nb::str("f")); };
    if (numpy.attr("array_equal")(a, b).is(Py_True)) return true;
    if (!is_real(a) || !is_real(b)) return false;
    // Single precision moves a value by less than this share of the largest. `pad` gives a halo NaN.
    constexpr double rounding = 2.5e-7;
    auto const largest = [&](nb::handle array) {
        nb::object const magnitudes = numpy.attr("abs")(array);
        return nb::cast<double>(numpy.attr("fmax").attr("reduce")(magnitudes, nb::arg("axis") = nb::none()));
    };
    return !(largest(a - b) > rounding * largest(a));
}

/// For the coordinates that have dimensions, but are not what `align_by_coordinates` goes by.
inline void require_agreeing_coordinates(std::vector<labelled_array> const& arrays, foreign_call const& call,
                                         call_site site) {
    auto const coordinates = [](labelled_array const& array) -> nb::object {
        return array.object.attr("coords").attr("variables");
    };
    auto const dimensions = [](nb::handle variable) { return nb::set(nb::handle(variable.attr("dims"))); };
    auto const is_index = [&](labelled_array const& array, nb::handle name, nb::handle variable) {
        return dimensions(variable).contains(name) && !array.object.attr("indexes").attr("get")(name).is_none();
    };
    for (std::size_t n = 0; n + 1 < arrays.size(); ++n)
        for (nb::handle const entry : coordinates(arrays[n]).attr("items")()) {
            nb::object const name = entry[0], own = entry[1];
            if (dimensions(own).empty()) continue;
            for (std::size_t later = n + 1; later < arrays.size(); ++later) {
                nb::object const other = coordinates(arrays[later]).attr("get")(name);
                if (other.is_none() || !dimensions(other).equal(dimensions(own))) continue;
                if (is_index(arrays[n], name, own) && is_index(arrays[later], name, other)) continue;
                if (!agree_where_shared({arrays[n], arrays[later]}, {own, other}, call))
                    refuse(site,
                           "the coordinates of %s and %s disagree in %.100s at the same indices; select the same "
                           "region of both, or pass %s.variable to leave its coordinates out",
                           arrays[n].name(), arrays[later].name(), nb::repr(name).c_str(), arrays[later].name());
            }
        }
}

}  // namespace isotach::detail
