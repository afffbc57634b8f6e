// Reading the library's environment variables. An unset one counts as empty.
#pragma once

#include <isotach/core/error.hpp>

#include <cstdlib>
#include <string_view>

namespace isotach::detail {

inline std::string_view environment(char const* variable) {
    char const* const text = std::getenv(variable);
    return text != nullptr ? text : "";
}

inline bool is_switched_on(char const* variable, call_site site) {
    std::string_view const text = environment(variable);
    if (!text.empty() && text != "0" && text != "1")
        refuse(site, "%s must be 0 or 1; found \"%.100s\"", variable, std::getenv(variable));
    return text == "1";
}

/// That share a CPU's last cache. A decomposition raises it.
inline int processes_on_node = 1;

}  // namespace isotach::detail
