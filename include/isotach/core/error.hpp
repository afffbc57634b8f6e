// The exception that every refusal throws, and the caller's place that its message starts with.
#pragma once

#include <isotach/core/requirements.hpp>

#include <cstdarg>
#include <cstdio>
#include <stdexcept>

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

/// As a default argument, `call_site::here()` is the caller's file and line.
struct call_site {
    char const* file;
    int line;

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
