// The library's way into its public classes, whose public members are then only those that users need.
#pragma once

namespace isotach::detail {

/// A class that befriends this has a private member function `internals`.
struct private_access {
    template <class T>
    static constexpr auto open(T& given) -> decltype(given.internals()) {
        return given.internals();
    }
};

template <class T>
constexpr auto internals_of(T& given) -> decltype(private_access::open(given)) {
    return private_access::open(given);
}

}  // namespace isotach::detail
