// The type at a place in a list. mp_at_c builds its index of the list again for each place, which with a hundred
// arguments takes most of nvcc's time and memory.
#pragma once

#include <cstddef>
#include <utility>

namespace isotach::detail {

template <std::size_t N, class T>
struct placed_type {
    using type = T;
};

template <class Places, class... T>
struct placed_types;

template <std::size_t... N, class... T>
struct placed_types<std::index_sequence<N...>, T...> : placed_type<N, T>... {};

template <class List>
struct type_index;

template <template <class...> class List, class... T>
struct type_index<List<T...>> {
    using all = placed_types<std::index_sequence_for<T...>, T...>;
};

template <std::size_t N, class T>
placed_type<N, T> placed_at(placed_type<N, T>*);

template <class List, std::size_t N>
using type_at = typename decltype(detail::placed_at<N>(static_cast<typename type_index<List>::all*>(nullptr)))::type;

}  // namespace isotach::detail
