// `fresh`: an input whose halo a distributed run need not exchange. On one rank it is just the field.
#pragma once

#include <isotach/core/bundle.hpp>
#include <isotach/sid/concept.hpp>

namespace isotach {
namespace detail {

template <class Sid>
struct fresh_input {
    using memory_space = memory_of<Sid>;

    Sid const* data;

    auto bounds() const { return data->bounds(); }
    auto origin() const { return data->origin(); }
    auto stride(auto along) const { return data->stride(along); }
    char const* name() const { return name_of(*data); }
};

template <class Sid>
inline constexpr bool is_padded<fresh_input<Sid>> = is_padded<Sid>;

template <class Input>
inline constexpr bool is_fresh = false;
template <class Sid>
inline constexpr bool is_fresh<fresh_input<Sid>> = true;

}  // namespace detail

/// It refers to `field`, so write it in the call.
template <sid Field>
detail::fresh_input<Field> fresh(Field const& field) {
    static_assert(
        !requires { typename Field::target_dimension; },
        "isotach: a connectivity is never exchanged; pass it as it is");
    return {&field};
}

template <detail::compound Fields>
auto fresh(Fields const& fields) {
    auto const one = []<class Member>(Member const& member) {
        if constexpr (detail::number<Member>)
            return member;
        else
            return isotach::fresh(member);
    };
    return isotach::map(one, fields);
}

}  // namespace isotach
