// How a CPU thread loads and stores the packs of a block.
// A pack at the end of a row is computed whole, and only its lanes inside the domain are stored.
#pragma once

#include <isotach/backend/openmp/stream.hpp>
#include <isotach/core/pack.hpp>
#include <isotach/kernel/points.hpp>

#include <type_traits>

namespace isotach::detail {

/// The `Access` of kernel/block.hpp. With `Gather`, lanes beyond the row repeat its last point, so any stride and any
/// length of row is safe.
template <class Lanes, int RowAxis, bool Gather>
struct pack_access {
    using lanes = Lanes;
    static constexpr int row_axis = RowAxis;
    static constexpr int width = lanes::width;

    /// Whether a member's rows are arrays of the pack's own type.
    template <class Member>
    static constexpr bool is_native = std::is_pointer_v<typename Member::cursor_type> &&
                                      std::is_same_v<typename Member::element_type, typename Lanes::real_type> &&
                                      std::is_same_v<typename Member::first_stride, unit_stride>;

    int rows;
    index length;  // Of a row.
    index column;  // The first that the pack stands for, which may be before the row.
    index start;   // The column of its first lane.
    bool stream;

    bool is_whole() const { return column >= 0 && column + width <= length; }

    template <class Member, class Cursor>
    [[gnu::always_inline]] auto load(Member const& data, Cursor row, int shift) const {
        using element = widened<typename Member::element_type>;
        if constexpr (std::is_same_v<typename Member::first_stride, no_stride>) {
            return lanes::template broadcast<element>(*row);
        } else if constexpr (is_native<Member> && !Gather) {
            // Hidden, so that g++ keeps one pointer a row; else it keeps one for every shift, and spills them.
            asm("" : "+r"(row));
            return lanes::batch::load_unaligned(row + shift);
        } else {
            index const stride = item<0>(data.strides);
            if constexpr (Gather)
                return gather<element>(row + stride * shift, stride, last());
            else
                return collect<element>(row + stride * shift, stride, width);
        }
    }

    template <bool Whole, class Member, class T, class Value>
    [[gnu::always_inline]] void store(Member const& data, T* row, Value const* values) const {
        auto const converted = stored_as<T, lanes>(*values);
        if constexpr (!Whole || Gather)
            store_part(row, item<0>(data.strides), converted, first(), last());
        else if constexpr (!is_native<Member>)
            scatter(row, item<0>(data.strides), converted, 0, width);
        else if (stream)
            stream_batch(row, converted);
        else
            converted.store_unaligned(row);
    }

private:
    int first() const { return static_cast<int>(greater<index>(column, 0) - start); }
    int last() const { return static_cast<int>(lesser(column + width, length) - start); }

    template <class T, class Cursor>
    [[gnu::always_inline]] static auto collect(Cursor const& from, index stride, int count) {
        typename lanes::template array<T> to;
        for (int n = 0; n < width; ++n) to.lane[n] = read_padded(from + stride * lesser(n, count - 1));
        return lanes::template from_array<T>(to);
    }

    /// Out of line, since a block has dozens of loads.
    template <class T, class Cursor>
    [[gnu::noinline, gnu::pure]] static auto gather(Cursor from, index stride, int count) {
        return collect<T>(from, stride, count);
    }

    template <class T, class Storage>
    [[gnu::always_inline]] static void scatter(T* to, index stride, Storage const& values, int first, int last) {
        auto const from = lanes::template to_array<widened<T>>(values);
        for (int n = first; n < last; ++n) to[stride * n] = static_cast<T>(from.lane[n]);
    }

    template <class T, class Storage>
    [[gnu::noinline]] static void store_part(T* to, index stride, Storage values, int first, int last) {
        scatter(to, stride, values, first, last);
    }
};

}  // namespace isotach::detail
