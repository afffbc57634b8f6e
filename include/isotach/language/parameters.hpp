// Telling a call with the wrong number of arguments from a call of a function whose body does not compile. The compiler
// has reported the second already, and a message from the library would only bury that.
#pragma once

#include <type_traits>
#include <utility>

namespace isotach::detail {

struct no_match {};

/// Its own operator matches the object better and the arguments worse. So a call that `Function` takes is ambiguous,
/// which the compiler finds without looking at the body.
template <class Function>
struct rival : Function {
    using Function::operator();
    no_match operator()(...);
};

struct with_call {
    void operator()();
};

template <class Function>
struct with_second_call : Function, with_call {};

template <class Function>
concept is_extensible_function =
    std::is_class_v<Function> && !std::is_final_v<Function> && !requires { &with_second_call<Function>::operator(); };

/// Another type than the one that failed, which clang would leave out of the choice.
template <class Argument>
struct stand_in : Argument {};

template <class Function, class... Arguments>
constexpr bool has_parameters_for() {
    if constexpr (!is_extensible_function<Function>)
        return false;
    else
        return !requires(rival<Function> both) {
            requires std::is_same_v<decltype(both(std::declval<stand_in<Arguments>>()...)), no_match>;
        };
}

}  // namespace isotach::detail
