// The exception that every refusal throws, and the caller's place that its message starts with.
#pragma once

#include <isotach/core/requirements.hpp>

#include <cstdarg>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace isotach {

class error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

class out_of_memory : public error {
public:
    using error::error;
};

namespace detail {

/// Each takes a number among the components of a call's arguments, and gives the member's name and the number of its
/// argument. All count from 1.
struct member_spellers {
    int (*of_output)(int component, std::string& name);
    int (*of_input)(int component, std::string& name);
};

/// As a default argument, `call_site::here()` is the caller's file and line.
struct call_site {
    char const* file;
    int line;
    member_spellers const* members = nullptr;  // Of a call with bundles.

    static constexpr call_site here(char const* file = __builtin_FILE(), int line = __builtin_LINE()) {
        return {file, line};
    }
};

/// The default of an argument that is not given, in a function that lists them so as to end with a `call_site`.
struct absent {};

template <class Error = error>
[[noreturn, gnu::cold, gnu::format(printf, 2, 3)]] void refuse(call_site site, char const* format, ...) {
    char cause[2048];
    std::va_list values;
    va_start(values, format);
    std::vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    char message[4096];
    std::snprintf(message, sizeof message, "%s:%d: isotach: %s", site.file, site.line, cause);
    throw Error(message);
}

/// For a `static_assert` that fails only when its branch is instantiated.
template <class...>
inline constexpr bool never = false;

}  // namespace detail
}  // namespace isotach
