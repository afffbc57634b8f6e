// One thread's loops over a kernel, in blocks of one pack by a few rows. Packs are aligned for the first target.
// A pack at the end of a row is computed whole, and only its lanes inside the domain are stored.
#pragma once

#include <isotach/backend/openmp/stream.hpp>
#include <isotach/core/pack.hpp>
#include <isotach/kernel/block.hpp>
#include <isotach/kernel/points.hpp>
#include <isotach/sid/contiguous.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach::detail {

/// The `Access` of block.hpp. With `Gather`, lanes from `last` on repeat the one before, so any stride and any length
/// of row is safe.
template <class Real, int RowAxis, bool Gather>
struct pack_access {
    using lanes = packed<Real>;
    static constexpr int row_axis = RowAxis;
    static constexpr int width = lanes::width;

    int rows;
    int first, last;  // The lanes to store.
    bool stream;

    bool is_whole() const { return last - first == width; }

    template <class Member, class Cursor>
    [[gnu::always_inline]] auto load(Member const& data, Cursor const& row, int column) const {
        using element = widened<typename Member::element_type>;
        if constexpr (std::is_same_v<typename Member::first_stride, no_stride>) {
            return lanes::template broadcast<element>(*row);
        } else if constexpr (is_native<Member> && !Gather) {
            return lanes::batch::load_unaligned(row + column);
        } else {
            index const stride = item<0>(data.strides);
            if constexpr (Gather)
                return gather<element>(row + stride * column, stride, last);
            else
                return collect<element>(row + stride * column, stride, width);
        }
    }

    template <bool Whole, class Member, class T, class Value>
    [[gnu::always_inline]] void store(Member const& data, T* row, Value const* values) const {
        auto const converted = stored_as<T, lanes>(*values);
        if constexpr (!Whole || Gather)
            store_part(row, item<0>(data.strides), converted, first, last);
        else if constexpr (!is_native<Member>)
            scatter(row, item<0>(data.strides), converted, 0, width);
        else if (stream)
            stream_batch(row, converted);
        else
            converted.store_unaligned(row);
    }

private:
    template <class Member>
    static constexpr bool is_native =
        std::is_pointer_v<typename Member::cursor_type> && std::is_same_v<typename Member::element_type, Real> &&
        std::is_same_v<typename Member::first_stride, unit_stride>;

    template <class T, class Cursor>
    [[gnu::always_inline]] static auto collect(Cursor const& from, index stride, int count) {
        typename lanes::template array<T> to;
        for (int n = 0; n < width; ++n) to.lane[n] = *(from + stride * lesser(n, count - 1));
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

/// The real type that most of a program's nodes have.
template <class Typed>
using main_real = std::conditional_t<(mp::mp_count<typename Typed::elements, float>::value >
                                      mp::mp_count<typename Typed::elements, double>::value),
                                     float, double>;

template <class Blocked, bool Gather, class Arguments>
[[gnu::noinline, gnu::flatten]] void sweep_blocks(Arguments const arguments, bool stream) {
    using access = pack_access<main_real<typename Blocked::program>, Blocked::row_axis, Gather>;
    using first_target = typename Arguments::template member_type<0>;
    constexpr int row_axis = Blocked::row_axis;
    constexpr index width = access::width;
    box<Arguments::rank> const size{{}, arguments.where.box.hi - arguments.where.box.lo};
    index const length = size.hi[0];

    point<Arguments::rank> at;
    do {
        for (at[row_axis] = 0; at[row_axis] < size.hi[row_axis]; at[row_axis] += Blocked::rows) {
            int const rows = static_cast<int>(lesser<index>(Blocked::rows, size.hi[row_axis] - at[row_axis]));
            auto const row = arguments.at(at);
            auto const address = reinterpret_cast<std::uintptr_t>(item<0>(row.each));
            index const skew = Gather ? 0 : address / sizeof(typename first_target::element_type) % width;
            for (index x = -skew; x < length; x += width) {
                // Unless every argument has room around its rows, a pack at either end moves inside.
                index const start = Arguments::roomy || Gather ? x : greater<index>(lesser(x, length - width), 0);
                access const lanes{rows, static_cast<int>(greater<index>(x, 0) - start),
                                   static_cast<int>(lesser(x + width, length) - start), stream};
                block<Blocked, Arguments, access>::run(
                    arguments, row + arguments.stride(mp::mp_first<typename Arguments::domain_type>{}) * start, lanes);
            }
        }
    } while (advance_in(size, at, 1, row_axis));
}

/// Runs a kernel on the whole domain of `arguments`.
template <class Kernel, int Rows, class Arguments>
void sweep(Arguments const& arguments, bool stream) {
    using whole_packs = blocked<Kernel, 1, Rows>;
    if constexpr (Arguments::roomy)
        sweep_blocks<whole_packs, false>(arguments, stream);
    else if (is_contiguous(arguments) &&
             arguments.where.box.size(0) >= packed<main_real<typename Kernel::program>>::width)
        sweep_blocks<whole_packs, false>(as_contiguous(arguments), stream);
    else
        sweep_blocks<blocked<Kernel, 1, 1>, true>(arguments, false);
}

}  // namespace isotach::detail
