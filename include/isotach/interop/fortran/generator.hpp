// The program that writes a module's Fortran interface and its C entries. isotach_add_fortran_module builds and runs
// it.
#pragma once

#include <isotach/interop/fortran/sources.hpp>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <exception>
#include <string>

namespace isotach {
namespace detail {

inline void write_generated(std::string const& path, std::string const& text, call_site site) {
    std::FILE* const file = std::fopen(path.c_str(), "w");
    if (file == nullptr) refuse(site, "cannot write %s: %s", path.c_str(), std::strerror(errno));
    bool const is_written = std::fputs(text.c_str(), file) >= 0;
    if (std::fclose(file) == 0 && is_written) return;
    int const cause = errno;
    std::remove(path.c_str());  // Or make would take half a file for a whole one.
    refuse(site, "cannot write %s: %s", path.c_str(), std::strerror(cause));
}

}  // namespace detail

/// Writes NAME_module.f90 and NAME_entries.cpp into the current folder, and returns the status for `main`. `name` is
/// that of the function `define`. No routine runs, so this needs neither a GPU nor MPI.
inline int generate_fortran(void (*define)(fortran_module&), std::string const& name,
                            detail::call_site site = detail::call_site::here()) {
    try {
        auto const routines = detail::routines_of(define);
        detail::require_fortran_module(name, routines, site);
        detail::write_generated(name + "_module.f90", detail::fortran_source(name, routines).text(), site);
        detail::write_generated(name + "_entries.cpp", detail::entries_source(name, routines), site);
        return 0;
    } catch (std::exception const& thrown) {
        std::fprintf(stderr, "%s\n", thrown.what());
        return 1;
    }
}

}  // namespace isotach
