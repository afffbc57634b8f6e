// `<<` for domains, fields, views and bundles. These are templates on the stream, so they need no <ostream> and cost
// nothing until they are used.
#pragma once

#include <isotach/core/bundle.hpp>
#include <isotach/io/members.hpp>
#include <isotach/io/table.hpp>
#include <isotach/storage/element_access.hpp>

#include <cstddef>
#include <iosfwd>
#include <string>
#include <type_traits>

namespace isotach {
namespace detail {

template <class Stream>
number_style style_of(Stream const& out) {
    auto const has = [&](auto flag) { return (out.flags() & flag) == flag; };
    bool const is_hexadecimal = has(Stream::fixed | Stream::scientific);
    char const* const letters = has(Stream::uppercase) ? "AFEG" : "afeg";
    return {letters[is_hexadecimal            ? 0
                    : has(Stream::fixed)      ? 1
                    : has(Stream::scientific) ? 2
                                              : 3],
            is_hexadecimal ? -1 : static_cast<int>(out.precision()), has(Stream::showpos), has(Stream::boolalpha)};
}

/// An operator cannot know its caller's line.
inline constexpr call_site printing_site{"operator<<", 0};

template <class Memory>
[[gnu::cold]] std::string spell_array(raw_array const& data, char const* name, number_style const& style) {
    std::string text = *name == '\0' ? "" : '"' + std::string(name) + "\": ";
    text += data.format.name() + " on " + spell_bounds(data.bounds, data.dimensions);
    if (data.on_device) text += " in device memory";
    if (data.bounds.empty()) return text;
    auto const read = [&](std::byte const* element) {
        std::byte found[8];
        fetch_element<Memory>(found, data.origin == nullptr ? nullptr : element,
                              static_cast<std::size_t>(data.format.bytes), {"the field", 0, name}, printing_site);
        return style.spelled(data.format, found);
    };
    return text + (data.rank == 0 ? "\n" + read(data.origin) : value_table(data, read).text());
}

template <class Stream>
struct member_printer {
    Stream& out;
    char const* separator = "";

    template <class T>
    void leaf(std::string const& name, T const& member) {
        out << separator << name << " = ";
        separator = "\n";
        if constexpr (element<T>)
            out << style_of(out).spelled(element_format::of<T>(), raw_number(member).origin);
        else if constexpr (requires { out << member; })
            out << member;
        else if constexpr (std::is_enum_v<T>)
            out << +static_cast<std::underlying_type_t<T>>(member);
        else
            static_assert(never<T>, "isotach: a bundle is printed only if each of its members has an operator<<");
    }

    void list(std::string const& name, std::size_t length) {
        if (length == 0) leaf(name, "[]");
    }
};

template <class Bundle>
struct bundle_printer {
    template <class Stream>
    static Stream& print(Stream& out, Bundle const& whole) {
        member_printer<Stream> each{out};
        visit_members(whole, "", each);
        return out;
    }
};

}  // namespace detail

template <class Traits, class... Dims>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, domain<Dims...> const& points) {
    auto const* const names = detail::dimension_names<domain<Dims...>>;
    std::string text = detail::spell_bounds(points.box, names);
    if (points != points.whole()) text += " within " + detail::spell_bounds(points.whole().box, names);
    return out << text;
}

/// Of a field or a view.
template <class Traits, class Array, class T, class Domain>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out,
                                             detail::element_access<Array, T, Domain> const& given) {
    auto const& data = static_cast<Array const&>(given);
    return out << detail::spell_array<detail::memory_of<Array>>(detail::raw_array_of(data), data.name(),
                                                                detail::style_of(out));
}

}  // namespace isotach
