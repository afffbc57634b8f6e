// The accessors that a stencil's body gets inside a block.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/core/value.hpp>
#include <isotach/plan/demand.hpp>

#include <utility>

namespace isotach::detail {

/// Reads a member of the kernel's composite. It must stay small, or g++ copies it through memory.
template <class Domain, class Access, class Member>
struct member_reader {
    Access const& access;
    Member const& data;
    typename Member::cursor_type const& corner;  // At the block's first point.
    offset<Domain::rank> at;
    int lead;  // The last row that the block's first row reads.

    /// The cursor in the block's first column on the row of `by`. Rows beyond the domain repeat the last that exists.
    [[gnu::always_inline]] constexpr auto row_of(offset<Domain::rank> by) const {
        by.along[0] = 0;
        int& row = by.along[Access::row_axis];
        if (row > lead) row = lead + lesser(row - lead, access.rows - 1);
        return corner + data.distance(by);
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts... shifts) const {
        using element = typename Member::element_type;
        if constexpr (number<element>) {
            auto const by = moved<Domain>(at, shifts...);
            return value_for<element, typename Access::lanes>(std::in_place,
                                                              access.load(data, row_of(by), by.along[0]));
        } else {
            return *corner;
        }
    }
};

/// Reads values that the block holds.
template <class Domain, class Value>
struct local_reader {
    Value const* values;
    int place;
    offset<Domain::rank> strides;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr Value operator()(Shifts... shifts) const {
        return values[place + dot(moved<Domain>({}, shifts...), strides)];
    }
};

}  // namespace isotach::detail
