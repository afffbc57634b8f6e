// Walking the members of a bundle by name, through nested bundles, tuples, arrays and lists whose length is known only
// at run time.
#pragma once

#include <isotach/core/member_names.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <utility>

namespace isotach::detail {

/// An array, a `std::vector` or the like, but no text.
template <class T>
concept item_list = requires(T& list) {
    std::data(list);
    std::size(list);
} && !requires(T& text) { text.substr(); };

inline std::string item_name(std::string const& list, std::size_t n) { return list + "[" + std::to_string(n) + "]"; }

/// Calls `visitor.leaf(name, member)` for each member that holds no others, and `visitor.list(name, length)` for each
/// list. Names start with `path`.
template <class T, class Visitor>
void visit_members(T& whole, std::string const& path, Visitor& visitor) {
    if constexpr (item_list<T> && !bundle<T>) {
        visitor.list(path, std::size(whole));
        for (std::size_t n = 0; n < std::size(whole); ++n)
            visit_members(std::data(whole)[n], item_name(path, n), visitor);
    } else if constexpr (structured<T>) {
        for_each_number(std::make_integer_sequence<int, mp::mp_size<parts_of<T>>::value>{}, [&](auto n) {
            std::string name = item_name(path, n);
            if constexpr (bundle<T>) name = (path.empty() ? "" : path + ".").append(listed_name(T::isotach_names(), n));
            visit_members(structure_of<T>::template part<n>(whole), name, visitor);
        });
    } else {
        visitor.leaf(path, whole);
    }
}

}  // namespace isotach::detail
