// An adaptor that turns run-time strides of 1 along axis 0 into constants, once their values have been compared.
#pragma once

#include <isotach/sid/composite.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Member>
inline constexpr bool has_run_time_stride = std::is_same_v<typename Member::first_stride, index>;

template <class Member>
constexpr auto with_unit_stride(Member const& given) {
    if constexpr (has_run_time_stride<Member>)
        return given.strides.unpack([&]<class... Rest>(index, Rest... rest) {
            return given.with_strides(tuple<unit_stride, Rest...>{unit_stride{}, rest...});
        });
    else
        return given;
}

/// Whether every run-time stride along axis 0 is 1.
template <class Memory, class Domain, class... Members>
constexpr bool is_contiguous(composite<Memory, Domain, Members...> const& arguments) {
    return arguments.members.unpack([](Members const&... each) {
        for (bool const is_unit : {true, (!has_run_time_stride<Members> || item<0>(each.strides) == 1)...})
            if (!is_unit) return false;
        return true;
    });
}

/// The same composite, if it `is_contiguous`, without a run-time stride along axis 0.
template <class Memory, class Domain, class... Members>
constexpr auto as_contiguous(composite<Memory, Domain, Members...> const& arguments) {
    return arguments.members.unpack(
        [&](Members const&... each) { return compose<Memory>(arguments.where, with_unit_stride(each)...); });
}

}  // namespace isotach::detail
