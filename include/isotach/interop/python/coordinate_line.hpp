// Finds where the coordinates of one array lie among those of another, along one dimension.
#pragma once

#include <isotach/core/dimension.hpp>

#include <nanobind/nanobind.h>

#include <cmath>
#include <cstddef>
#include <optional>

namespace isotach::detail {

namespace nb = nanobind;

/// The values of a pandas index: numbers, times or labels.
class coordinate_line {
public:
    explicit coordinate_line(nb::handle given) : values_(nb::cast<nb::list>(given.attr("tolist")())) {}

    index size() const { return static_cast<index>(values_.size()); }

    /// Where `part` starts in this one. Of several places, as in a halo that wraps round, only the middle one counts.
    std::optional<index> find(coordinate_line const& part) const {
        return only_start(size() - part.size(), part.size(),
                          [&](index start, index n) { return is_near(start + n, part.at(n)); });
    }

    /// Where `faces` start among these cells, if face `n` lies between the cells `n - 1` and `n`.
    std::optional<index> find_faces(coordinate_line const& faces, bool falls) const {
        auto const precedes = [&](nb::handle a, nb::handle b) {
            return is_missing(a) || is_missing(b) || (falls ? b < a : a < b);
        };
        auto const is_between = [&](index cell, index face) {
            return (cell == 0 || precedes(at(cell - 1), faces.at(face))) &&
                   (cell == size() || precedes(faces.at(face), at(cell)));
        };
        if (faces.size() <= size() + 1)
            return only_start(size() + 1 - faces.size(), faces.size(),
                              [&](index start, index n) { return is_between(start + n, n); });
        auto const found = only_start(faces.size() - size() - 1, size() + 1,
                                      [&](index start, index n) { return is_between(n, start + n); });
        return found ? std::optional(-*found) : found;
    }

private:
    nb::handle at(index n) const { return values_[static_cast<std::size_t>(n)]; }

    /// What `pad` gives a halo by default.
    static bool is_missing(nb::handle value) {
        return PyFloat_Check(value.ptr()) && std::isnan(nb::cast<double>(value));
    }

    /// Reals may differ by a hundredth of the spacing, as the same grid does in single and double precision.
    bool is_near(index n, nb::handle other) const {
        if (at(n).equal(other) || is_missing(at(n)) || is_missing(other)) return true;
        double own = 0, value = 0, beside = 0, spacing = NAN;
        if (!(PyFloat_Check(at(n).ptr()) || PyFloat_Check(other.ptr())) || !nb::try_cast(at(n), own) ||
            !nb::try_cast(other, value))
            return false;
        for (index const next : {n - 1, n + 1})
            if (next >= 0 && next < size() && nb::try_cast(at(next), beside))
                spacing = std::fmin(spacing, std::abs(beside - own));
        return std::abs(value - own) <= (std::isnan(spacing) ? 1e-6 * std::abs(own) : spacing / 100);
    }

    /// The start, from 0 to `last`, at which `matches(start, n)` for `count` points.
    template <class Matches>
    static std::optional<index> only_start(index last, index count, Matches const& matches) {
        auto const fits = [&](index start) {
            for (index n = 0; n < count; ++n)
                if (!matches(start, n)) return false;
            return true;
        };
        if (last % 2 == 0 && fits(last / 2)) return last / 2;
        std::optional<index> found;
        for (index start = 0; start <= last; ++start) {
            if (!fits(start)) continue;
            if (found) return {};
            found = start;
        }
        return found;
    }

    nb::list values_;
};

/// 1 or -1 if the index rises or falls, and otherwise 0.
inline int direction_of(nb::handle values) {
    auto const is = [&](char const* property) { return nb::getattr(values, property, nb::none()).is(Py_True); };
    return int{is("is_monotonic_increasing")} - int{is("is_monotonic_decreasing")};
}

/// How many points after `reference` the index `own` starts. One of them must lie within the other.
inline std::optional<index> shift_between(nb::handle reference, bool reference_has_faces, nb::handle own,
                                          bool has_faces) {
    if (reference_has_faces == has_faces && own.attr("equals")(reference).is(Py_True)) return 0;
    coordinate_line const first(reference), second(own);
    bool const is_reversed = reference_has_faces != has_faces ? reference_has_faces : second.size() > first.size();
    coordinate_line const &outer = is_reversed ? second : first, &inner = is_reversed ? first : second;
    auto const found = reference_has_faces != has_faces
                           ? outer.find_faces(inner, direction_of(reference) + direction_of(own) < 0)
                           : outer.find(inner);
    return found && is_reversed ? std::optional(-*found) : found;
}

}  // namespace isotach::detail
