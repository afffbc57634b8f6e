// An array as a table of text, with the indices of its first dimension across and those of the others down.
// A large one shows only the ends of each dimension, as in NumPy.
#pragma once

#include <isotach/core/float_modes.hpp>
#include <isotach/sid/raw_array.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>

namespace isotach::detail {

/// What a stream asks of numbers.
struct number_style {
    char conversion = 'g';  // As in printf.
    int precision = 6;
    bool shows_sign = false, spells_truth = false;

    [[gnu::cold]] std::string spelled(element_format format, std::byte const* element) const {
        auto const as = [&](auto number) { return std::memcpy(&number, element, sizeof number), number; };
        if (format.kind == number_kind::floating) {
            default_float_modes const modes;  // A value that was never written may be a signalling NaN.
            return of_real(format.bytes == 4 ? as(0.0F) : as(0.0));
        }
        std::uint64_t const bits = format.bytes == 1   ? as(std::uint8_t{})
                                   : format.bytes == 2 ? as(std::uint16_t{})
                                   : format.bytes == 4 ? as(std::uint32_t{})
                                                       : as(std::uint64_t{});
        if (format.kind == number_kind::truth)
            return bits != 0 ? (spells_truth ? "true" : "1") : spells_truth ? "false" : "0";
        if (format.kind == number_kind::unsigned_integer) return std::to_string(bits);
        int const spare = 64 - 8 * format.bytes;
        std::int64_t const number = static_cast<std::int64_t>(bits << spare) >> spare;
        return (shows_sign && number >= 0 ? "+" : "") + std::to_string(number);
    }

private:
    std::string of_real(double number) const {
        if (number != number) return "nan";
        char const pattern[] = {'%', shows_sign ? '+' : '-', '.', '*', conversion, '\0'};
        std::string text(static_cast<std::size_t>(std::snprintf(nullptr, 0, pattern, precision, number)), ' ');
        std::snprintf(text.data(), text.size() + 1, pattern, precision, number);
        return text;
    }
};

/// "{i [0, 4), j [-1, 3)}".
template <int Rank>
[[gnu::cold]] std::string spell_bounds(box<Rank> const& bounds, char const* const* dimensions) {
    std::string text = "{";
    for (int axis = 0; dimensions[axis] != nullptr; ++axis)
        text += (axis > 0 ? ", " : "") + std::string(dimensions[axis]) + " " +
                spell_range(bounds.lo[axis], bounds.hi[axis]);
    return text + "}";
}

/// `Read` turns an element's address into its text.
template <class Read>
class value_table {
public:
    value_table(raw_array const& data, Read const& read) : data_(data), read_(read) {}

    /// Each line starts with a newline. Columns that do not fit continue below.
    [[gnu::cold]] std::string text() {
        std::string const heading = data_.dimensions[0] + std::string(" =");
        label_width_ = heading.size();
        for_each_row([&](auto const& at) { label_width_ = max_of(label_width_, label_of(at).size()); }, [] {});
        std::string all;
        for (index x = data_.bounds.lo[0]; x < data_.bounds.hi[0];) {
            std::size_t widths[line_width]{};
            index const first = x;
            int count = 0;
            for (std::size_t used = label_width_; x < data_.bounds.hi[0]; x = next(0, x)) {
                std::size_t const width = 2 + width_of_column(x);
                used += width + (is_before_gap(0, x) ? gap.size() : 0);
                if (used > line_width && count > 0) break;
                widths[count++] = width;
            }
            auto const add_line = [&](std::string const& label, auto const& text_at) {
                all += "\n" + padded(label, label_width_);
                index column = first;
                for (int n = 0; n < count; ++n, column = next(0, column))
                    all.append(padded(text_at(column), widths[n])).append(is_before_gap(0, column) ? gap : "");
            };
            add_line(heading, [](index column) { return std::to_string(column); });
            for_each_row(
                [&](auto const& at) { add_line(label_of(at), [&](index column) { return value(at, column); }); },
                [&] { all += "\n..."; });
        }
        return all;
    }

private:
    static constexpr double most_in_full = 1000;
    static constexpr index shown_at_ends = 3;
    static constexpr std::size_t line_width = 120;
    static constexpr std::string_view gap = "  ...";

    static std::string padded(std::string const& text, std::size_t width) {
        return std::string(max_of(width, text.size()) - text.size(), ' ') + text;
    }

    bool is_before_gap(int axis, index n) const {
        return data_.bounds.volume() > most_in_full && data_.bounds.size(axis) > 2 * shown_at_ends &&
               n == data_.bounds.lo[axis] + shown_at_ends - 1;
    }

    index next(int axis, index n) const {
        return is_before_gap(axis, n) ? data_.bounds.hi[axis] - shown_at_ends : n + 1;
    }

    template <class Row, class Gap>
    void for_each_row(Row const& row, Gap const& skip) const {
        point<max_dimensions> at = data_.bounds.lo;
        for (int axis = 0; axis < data_.rank;) {
            row(at);
            for (axis = 1; axis < data_.rank; at[axis] = data_.bounds.lo[axis], ++axis) {
                if (is_before_gap(axis, at[axis])) skip();
                at[axis] = next(axis, at[axis]);
                if (at[axis] < data_.bounds.hi[axis]) break;
            }
        }
    }

    std::string label_of(point<max_dimensions> const& at) const {
        std::string label;
        for (int axis = 1; axis < data_.rank; ++axis)
            label += data_.dimensions[axis] + (" = " + std::to_string(at[axis])) + (axis + 1 < data_.rank ? ", " : ":");
        return label;
    }

    std::string value(point<max_dimensions> at, index x) const { return at[0] = x, read_(data_.address_of(at)); }

    std::size_t width_of_column(index x) const {
        std::size_t width = std::to_string(x).size();
        for_each_row([&](auto const& at) { width = max_of(width, value(at, x).size()); }, [] {});
        return width;
    }

    raw_array const& data_;
    Read const& read_;
    std::size_t label_width_ = 0;
};

}  // namespace isotach::detail
