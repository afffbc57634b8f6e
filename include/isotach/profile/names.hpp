// What the profiler calls an operation. A program has the name of its variable, which is cut out of the compiler's
// name for `spelling_of`.
#pragma once

#include <isotach/kernel/observer.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace isotach::detail {

inline char const* operation_name(call_kind kind) {
    constexpr char const* names[] = {"run",  "column kernel",  "reduce",       "prefix",      "fill_halo",
                                     "copy", "copy to device", "copy to host", "graph replay"};
    return names[static_cast<int>(kind)];
}

/// A spelling of unknown form is kept whole, so that it still tells programs apart.
inline std::string program_name(std::string_view spelling) {
    constexpr std::string_view lead = "Program = ";
    std::size_t const start = spelling.find(lead);
    if (start == spelling.npos || !spelling.ends_with(']')) return std::string(spelling);
    std::string name(spelling.substr(start + lead.size()));
    name.pop_back();

    // The library's namespace, and an anonymous one as g++, clang++ and nvcc begin it.
    for (char const* const scope : {"isotach::", "{anonymous}", "(anonymous namespace)", "_GLOBAL__N_"})
        for (std::size_t at = 0; (at = name.find(scope, at)) != name.npos;) {
            std::size_t const end = name.find("::", at);
            if (end == name.npos) break;
            if (at > 0 && std::string_view(":<( ,").find(name[at - 1]) == name.npos) {
                at = end;
                continue;
            }
            name.erase(at, end + 2 - at);
            if (name.compare(at, 8, "detail::") == 0) name.erase(at, 8);
        }

    if (constexpr std::string_view flat = "by_members<"; name.starts_with(flat))
        name = name.substr(flat.size(), name.find(", boost::mp11::mp_list<") - flat.size());
    constexpr std::string_view opening = "without_names<", closing = ">::program";
    if (name.starts_with(opening) && name.ends_with(closing))
        name = name.substr(opening.size(), name.size() - opening.size() - closing.size());
    if (name.ends_with(' ')) name.pop_back();
    return name;
}

}  // namespace isotach::detail
