// How a CPU thread loads and stores the packs of a register tile.
// A pack at the end of a row is computed whole, and only its lanes inside the domain are stored.
#pragma once

#include <isotach/backend/openmp/indirect.hpp>
#include <isotach/backend/openmp/masked.hpp>
#include <isotach/backend/openmp/scaled.hpp>
#include <isotach/backend/openmp/splice.hpp>
#include <isotach/backend/openmp/stream.hpp>
#include <isotach/core/pack.hpp>
#include <isotach/kernel/guard.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/sid/range_mask.hpp>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace isotach::detail {

/// The `Access` of kernel/register_tile.hpp. With `Strided`, lanes beyond the row repeat its last point, so any stride
/// and any length of row is safe. Lanes lie along axis 0, unless a scan does. With `Splices`, a shifted pack is made
/// from two that are not. In a kernel that `IsShort`, the strided accesses of whole packs are inline.
template <class Lanes, int RowAxis, bool Strided, bool Splices = false, bool IsShort = false>
struct pack_access {
    using lanes = Lanes;
    static constexpr int row_axis = RowAxis;
    static constexpr int lane_axis = RowAxis == 0 ? 1 : 0;
    static constexpr int width = lanes::width;
    static constexpr bool branches = true;
    static_assert(Strided || lane_axis == 0);

    /// Whether a member's rows are arrays of the pack's own type.
    template <class Member>
    static constexpr bool is_native = std::is_pointer_v<typename Member::cursor_type> &&
                                      std::is_same_v<typename Member::element_type, typename Lanes::real_type> &&
                                      std::is_same_v<typename Member::first_stride, unit_stride>;

    int rows;
    index length;  // Of a row.
    index x;       // The first that the pack stands for, which may be before the row.
    index start;   // The x of its first lane.
    bool stream;
    int layers = 1;

    /// The points between an aligned address and a row of the first target.
    template <class T>
    static index skew(T const* row) {
        return Strided ? 0 : static_cast<index>(reinterpret_cast<std::uintptr_t>(row) / sizeof(T) % width);
    }

    /// Unless every argument has room around its rows, a pack at either end moves inside.
    template <class Arguments>
    static index start_of(index first_x, index row_length) {
        return Arguments::padded || Strided ? first_x : max_of<index>(min_of(first_x, row_length - width), 0);
    }

    bool is_whole() const { return x >= 0 && x + width <= length; }

    /// Its own lanes lie from `first` to before `last`.
    int first() const { return static_cast<int>(max_of<index>(x, 0) - start); }
    int last() const { return static_cast<int>(min_of(x + width, length) - start); }

    int lane_to_read(int lane) const { return Strided ? min_of(lane, last() - 1) : lane; }

    template <class Member, class Cursor>
    [[gnu::always_inline]] auto load(Member const& data, Cursor row, int shift) const {
        using element = widened<typename Member::element_type>;
        if constexpr (is_native<Member> && !Strided) {
            // Hidden, so that g++ keeps one pointer a row; else it keeps one for every shift, and spills them.
            asm("" : "+r"(row));
            if constexpr (Splices && Member::padded)
                if (int const lane = floor_modulo(shift, width); lane != 0)
                    return spliced<typename lanes::batch>(row + (shift - lane), lane);
            return simd::load<typename lanes::batch>(row + shift);
        } else {
            Cursor const from = row + index{item<0>(data.strides)} * shift;
            if constexpr (is_broadcast<Member>)
                return lanes::template broadcast<element>(*from);
            else if constexpr (std::is_same_v<Cursor, range_mask>)
                return lanes_inside(from);
            else if constexpr (Strided)
                return IsShort && is_whole() ? collect<element>(from, item<lane_axis>(data.strides), width)
                                             : load_strided<element>(from, item<lane_axis>(data.strides), last());
            else
                return collect<element>(from, item<lane_axis>(data.strides), width);
        }
    }

    template <class Member, class Cursor>
    [[gnu::always_inline]] auto load(Member const& data, Cursor row, int shift, lane_mask open) const {
        using element = widened<typename Member::element_type>;
        constexpr bool spills_safely = is_broadcast<Member> || (Member::padded && !Strided);
        if (spills_safely ? open.admits_any(width) : open.admits_all(width)) [[likely]]
            return load(data, row, shift);
        if (spills_safely || !open.admits_any(width)) return lanes::template broadcast<element>({});
        return load_strided_part<element>(row + index{item<0>(data.strides)} * shift, item<lane_axis>(data.strides),
                                          open.first(), open.last());
    }

    template <class Member, class Cursor, class Value, class... Mask>
    [[gnu::always_inline]] void load_row(Member const& data, Cursor row, int shift, Value* to, Mask... open) const {
        to->data = load(data, row, shift, open...);
    }

    template <class Member, class Cursor>
    [[gnu::always_inline]] auto load_scaled(Member const& data, scaled_lanes<Cursor> const& all) const {
        if constexpr (is_native<Member> && !Strided) {
            return load_scaled_pack<Lanes>(all, [&](int steps) __attribute__((always_inline)) {
                // The margin of a padded array holds two packs.
                if (Member::padded && all.is_certain) return load(data, all.first + steps, 0);
                return load(data, all.first + steps, 0, {all.open.on_row, all.open.at + steps, all.open.size});
            });
        } else {
            if constexpr (is_broadcast<Member>)
                if (!all.scale.only_multiples)
                    return lanes::template broadcast<widened<typename Member::element_type>>(
                        all.is_certain || (all.open.on_row && all.open.size > 0) ? read_padded(all.first)
                                                                                 : widened<element_at<Cursor>>{});
            return load_each_lane<Lanes>(all);
        }
    }

    /// These four are for kernel/indirect.hpp. In a well ordered mesh, what follows a neighbour is needed soon.
    template <class Member, class Cursor>
    [[gnu::always_inline]] auto load_neighbour(Member const& data, Cursor row, int shift) const {
        if constexpr (is_native<Member> && !Strided) row = prefetch_beyond(row);
        return load(data, row, shift);
    }

    template <class Member, class... Mask>
    [[gnu::always_inline]] index_pack<Lanes> load_entries(Member const& data, int const* row, int shift,
                                                          Mask... open) const {
        index_pack<Lanes> entries;
        if constexpr (Strided || sizeof...(Mask) > 0)
            entries.data = __builtin_bit_cast(decltype(entries.data), load(data, row, shift, open...));
        else
            std::memcpy(&entries.data, row + shift, sizeof entries.data);
        return entries;
    }

    template <class Member>
    [[gnu::always_inline]] index_pack<Lanes> load_entries_at(Member const& data, int const* first, index_pack<Lanes> at,
                                                             std::uint32_t lo, std::uint32_t last) const {
        return {load_indirect<Lanes>(first, 0, item<lane_axis>(data.strides), at.clamped(lo, last),
                                     [](auto const& find) { return find(); })};
    }

    template <bool Prefetches, class Member, class Cursor, class Keep>
    [[gnu::always_inline]] auto load_at(Member const& data, Cursor row, index start,
                                        typename index_pack<Lanes>::words steps, Keep const& keep) const {
        using element = widened<typename Member::element_type>;
        if constexpr (is_broadcast<Member>) {
            return lanes::template broadcast<element>(*row);
        } else {
            // Hidden, so that g++ keeps one pointer a row, and not one for every lane of every neighbour.
            if constexpr (std::is_pointer_v<Cursor>) asm("" : "+r"(row));
            // A later level's neighbours lie near the first lane's.
            if constexpr (is_native<Member> && !Strided && has_axis(Member::axes, RowAxis) && Prefetches)
                __builtin_prefetch(row + keep([&] {
                                       return start + static_cast<int>(steps[0]) +
                                              item<RowAxis>(data.strides) * levels_before_gather;
                                   }),
                                   0, 2);
            auto const values = load_indirect<Lanes>(row, start, item<lane_axis>(data.strides), steps, keep);
            if constexpr (std::is_same_v<element, int>)
                return __builtin_bit_cast(lane_array<int, width>, values);
            else
                return typename lanes::template storage<element>(values);
        }
    }

    template <bool Whole, class Member, class T, class Value>
    [[gnu::always_inline]] void store(Member const& data, T* row, Value const* values) const {
        auto const converted = stored_as<T, lanes>(*values);
        if constexpr (!Whole || (Strided && !IsShort))
            store_some(data, row, converted, first(), last());
        else if constexpr (!is_native<Member> || Strided)
            scatter(row, item<lane_axis>(data.strides), converted, 0, width);
        else if (stream)
            stream_batch(row, converted);
        else
            simd::store(row, converted);
    }

    template <bool Whole, class Member, class T, class Value>
    [[gnu::always_inline]] void store(Member const& data, T* row, Value const* values, lane_mask open) const {
        if (open.admits_all(width)) [[likely]]
            store<Whole>(data, row, values);
        else if (open.admits_any(width))
            store_some(data, row, stored_as<T, lanes>(*values), max_of(first(), open.first()),
                       max_of(first(), min_of(last(), open.last())));
    }

private:
    /// Whether all lanes read one element.
    template <class Member>
    static constexpr bool is_broadcast = !has_axis(Member::axes, lane_axis);

    [[gnu::always_inline]] static auto lanes_inside(range_mask range) {
        using words = typename index_pack<Lanes>::words;
        words const numbers = [&]<std::uint32_t... N>(std::integer_sequence<std::uint32_t, N...>) {
            return words{N...};
        }(std::make_integer_sequence<std::uint32_t, width>{});
        return __builtin_convertvector(numbers + range.at < words{} + range.size, typename lanes::mask);
    }

    template <class T, class Cursor>
    [[gnu::always_inline]] static auto collect(Cursor const& from, index stride, int count) {
        typename lanes::template array<T> to;
        for (int n = 0; n < width; ++n) to.lane[n] = read_padded(from + stride * min_of(n, count - 1));
        return lanes::template from_array<T>(to);
    }

    /// Out of line, since a register tile has dozens of loads.
    template <class T, class Cursor>
    [[gnu::noinline, gnu::pure]] static auto load_strided(Cursor from, index stride, int count) {
        return collect<T>(from, stride, count);
    }

    template <class T, class Cursor>
    [[gnu::noinline, gnu::pure]] static auto load_strided_part(Cursor from, index stride, int first, int last) {
        return lanes::template generate<T>(
            [&](int n) { return first <= n && n < last ? read_padded(from + stride * n) : T{}; });
    }

    template <class T, class Storage>
    [[gnu::always_inline]] static void scatter(T* to, index stride, Storage const& values, int first, int last) {
        auto const from = lanes::template to_array<widened<T>>(values);
        for (int n = first; n < last; ++n) to[stride * n] = static_cast<T>(from.lane[n]);
    }

    /// All lanes are stored here too, where a register tile lacks some of its rows.
    template <class T, class Storage>
    [[gnu::noinline]] static void store_part(T* to, index stride, Storage values, int first, int last) {
        if constexpr (std::is_same_v<T, typename lanes::real_type>)
            if (stride == 1 && last - first == width) return simd::store(to, values);
        scatter(to, stride, values, first, last);
    }

    template <class Member, class T, class Storage>
    [[gnu::always_inline]] void store_some(Member const& data, T* to, Storage const& values, int first,
                                           int last) const {
        if constexpr (has_masked_stores && is_native<Member> && !Strided)
            store_lanes(to, values, first, last, static_cast<int>(x - start));
        else
            store_part(to, item<lane_axis>(data.strides), values, first, last);
    }
};

}  // namespace isotach::detail
