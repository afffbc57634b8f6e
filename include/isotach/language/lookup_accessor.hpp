// What a body gets for a look-up table: an accessor that takes absolute indices along the table's dimensions. To the
// accessor behind it, each is an offset that data decides, along an axis that no loop has.
#pragma once

#include <isotach/core/domain.hpp>
#include <isotach/language/bounded.hpp>

#include <type_traits>

namespace isotach::detail {

/// The role of a table.
template <class... Dims>
struct looked_up {};

template <class Role>
inline constexpr bool is_looked_up = false;
template <class... Dims>
inline constexpr bool is_looked_up<looked_up<Dims...>> = true;

template <int Place>
struct table_axis {
    static constexpr int place = Place;
};

/// Along the table's dimension `Place`.
template <int Place, class Operand>
using table_index = data_shift<table_axis<Place>, 0, 0, Operand>;

template <class Shift>
inline constexpr bool is_table_index = false;
template <int Place, class Operand>
inline constexpr bool is_table_index<table_index<Place, Operand>> = true;

/// It does not depend on the accessor, so that a mistake is reported once.
template <bool HasEach>
constexpr bool require_each_index() {
    static_assert(
        HasEach,
        "isotach: a table takes an index along each of the dimensions that isotach::lookup names, and no offset "
        "there, as in table[n], table.at(d, m)[n] or p.at(k, n)(i + 1)");
    return true;
}

/// `Open` has those of the table's dimensions `All` that have no index yet.
template <class All, class Open, class Accessor, class... Indices>
struct lookup_accessor {
    Accessor const* inner;
    tuple<Indices...> indices;

    template <class Dim, class Index>
    [[gnu::always_inline]] constexpr auto at(Dim, Index n) const {
        static_assert(require_each_index<mp::mp_contains<Open, Dim>::value>());
        if constexpr (std::is_enum_v<Index>)
            return with<Dim>(static_cast<int>(n), std::index_sequence_for<Indices...>{});
        else
            return with<Dim>(as_data_index(n), std::index_sequence_for<Indices...>{});
    }

    template <class Index>
    [[gnu::always_inline]] constexpr auto operator[](Index n) const {
        static_assert(require_each_index<mp::mp_size<Open>::value == 1>());
        if constexpr (mp::mp_size<Open>::value == 1)
            return at(mp::mp_first<Open>{}, n)();
        else
            return (*inner)();
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts const&... shifts) const {
        constexpr bool moves_along_table = (mp::mp_contains<All, typename Shifts::dimension_type>::value || ...);
        static_assert(require_each_index<(mp::mp_empty<Open>::value && !moves_along_table)>());
        return read(std::index_sequence_for<Indices...>{}, shifts...);
    }

private:
    template <class Dim, class Index, std::size_t... N>
    [[gnu::always_inline]] constexpr auto with(Index n, std::index_sequence<N...>) const {
        using added = table_index<mp::mp_contains<All, Dim>::value ? mp::mp_find<All, Dim>::value : 0, Index>;
        return lookup_accessor<All, mp::mp_remove<Open, Dim>, Accessor, Indices..., added>{
            inner, {item<N>(indices)..., added{n, 0}}};
    }

    template <std::size_t... N, class... Shifts>
    [[gnu::always_inline]] constexpr auto read(std::index_sequence<N...>, Shifts const&... shifts) const {
        return (*inner)(shifts..., item<N>(indices)...);
    }
};

}  // namespace isotach::detail
