// The parameters of a routine that another language calls: as they are declared, and as plain data for the front ends.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/core/number.hpp>

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

enum class intent : std::uint8_t { in, out, inout, communicator };

struct element_type {
    enum class family : std::uint8_t { signed_integer, unsigned_integer, floating, boolean };
    family kind;
    int bytes;

    friend bool operator==(element_type, element_type) = default;
};

template <class T>
inline constexpr element_type element_type_of{std::is_same_v<T, bool> ? element_type::family::boolean
                                              : real<T>               ? element_type::family::floating
                                              : std::is_signed_v<T>   ? element_type::family::signed_integer
                                                                      : element_type::family::unsigned_integer,
                                              sizeof(T)};

/// Letters, digits and underscores, from a letter on.
inline bool is_identifier(std::string const& name) {
    auto const is_letter = [](char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); };
    bool valid = is_letter(name[0]);
    for (char const c : name) valid &= is_letter(c) || (c >= '0' && c <= '9') || c == '_';
    return valid;
}

/// An array, or without dimensions, a number. A communicator is the `int` that Fortran knows it by.
struct foreign_parameter {
    std::string name;
    intent use;
    element_type element;
    int rank;
    char const* const* dimensions;  // In the order of the caller's subscripts. The last is null.
    offset<max_dimensions> halo{};
    axis_set staggered = 0;

    bool is_array() const { return rank > 0; }
    bool is_written() const { return use == intent::out || use == intent::inout; }
};

template <intent Use, class T, class... Dims>
struct declared_parameter {
    static_assert(element<T> && !std::is_const_v<T>,
                  "isotach: a parameter holds float, double, bool or an integer type");
    static_assert((is_dimension<Dims> && ...),
                  "isotach: a parameter has a name and then its dimensions, as in in<double>(\"u\", i, j, k)");

    static constexpr intent use = Use;
    using element_of = std::conditional_t<Use == intent::in, T const, T>;
    using bounds = domain<Dims...>;

    std::string name;
    offset<max_dimensions> halo{};
    axis_set faces = 0;

    /// It has this many further points on both sides. Those of a routine's first array are no part of the domain.
    template <class... Along>
    [[nodiscard]] declared_parameter with_halo(whole_index width, Along...) const {
        static_assert(sizeof...(Along) > 0 && (bounds::template has<Along> && ...),
                      "isotach: name the array's dimensions that have the halo, as in with_halo(2, i, j)");
        declared_parameter result = *this;
        ((result.halo[max_of(bounds::template axis<Along>, 0)] = static_cast<int>(width)), ...);
        return result;
    }

    /// It lies on the faces of the cells, so it has one point more than they have. Face `n` is the lower one of cell
    /// `n`.
    template <class... Along>
    [[nodiscard]] declared_parameter staggered(Along...) const {
        static_assert(sizeof...(Along) > 0 && (bounds::template has<Along> && ...),
                      "isotach: name the array's dimensions along which it is staggered, as in staggered(i)");
        declared_parameter result = *this;
        ((result.faces |= only_axis(bounds::template axis<Along>)), ...);
        return result;
    }

    foreign_parameter described() const {
        return {name, Use, element_type_of<T>, bounds::rank, dimension_names<bounds>, halo, faces};
    }
};

template <class T>
concept parameter_declaration = requires(T const& declared) { declared.described().use; };

}  // namespace detail

/// An array with these dimensions, in the order of the caller's subscripts, or without any, a number.
template <class T, class... Dims>
detail::declared_parameter<detail::intent::in, T, Dims...> in(std::string name, Dims...) {
    return {std::move(name)};
}

template <class T, class... Dims>
detail::declared_parameter<detail::intent::out, T, Dims...> out(std::string name, Dims...) {
    return {std::move(name)};
}

template <class T, class... Dims>
detail::declared_parameter<detail::intent::inout, T, Dims...> inout(std::string name, Dims...) {
    return {std::move(name)};
}

}  // namespace isotach
