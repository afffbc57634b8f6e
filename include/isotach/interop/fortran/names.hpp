// What Fortran calls a routine's types and arguments, and the refusal of whatever it cannot say.
#pragma once

#include <isotach/interop/fortran/routine.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace isotach::detail {

/// The name in iso_c_binding. Empty if Fortran lacks the type.
inline std::string fortran_kind(element_type element) {
    using family = element_type::family;
    if (element.kind == family::boolean) return "c_bool";
    if (element.kind == family::unsigned_integer || element.bytes > 8) return "";
    if (element.kind == family::floating) return element.bytes == 4 ? "c_float" : "c_double";
    return element.bytes == 4 ? "c_int" : "c_int" + std::to_string(8 * element.bytes) + "_t";
}

inline std::string fortran_type(element_type element) {
    using family = element_type::family;
    char const* const type = element.kind == family::boolean    ? "logical("
                             : element.kind == family::floating ? "real("
                                                                : "integer(";
    return type + fortran_kind(element) + ')';
}

/// Names that must differ in Fortran, which ignores case.
class fortran_scope {
public:
    explicit fortran_scope(std::string const& module) {
        for (char const* kind :
             {"c_bool", "c_char", "c_double", "c_float", "c_int", "c_int8_t", "c_int16_t", "c_int64_t", "c_ptr"})
            reserve(kind, "a name from iso_c_binding");
        reserve("iso_c_binding", "an intrinsic module");
        reserve(module, "the module");
    }

    void reserve(std::string const& name, std::string const& owner) { owners_[folded(name)] = owner; }

    /// `what` says whose name it is.
    void claim(std::string const& name, std::string const& what, call_site site) {
        constexpr std::size_t longest = 63;
        if (name.size() > longest)
            refuse(site, "a Fortran name has at most %zu characters, but %.300s needs %zu", longest, what.c_str(),
                   name.size());
        if (folded(name).starts_with("isotach_"))
            refuse(site, "rename %s: names that start with isotach_ are the generator's", what.c_str());
        auto const [found, is_new] = owners_.emplace(folded(name), what);
        if (!is_new)
            refuse(site, "%s has the name of %s in Fortran, which ignores case; rename it", what.c_str(),
                   found->second.c_str());
    }

private:
    static std::string folded(std::string name) {
        for (char& c : name)
            if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
        return name;
    }

    std::map<std::string, std::string> owners_;
};

inline void require_fortran_parameters(fortran_routine const& routine, std::string const& module) {
    fortran_scope names(module);
    names.reserve(routine.name, "its routine");
    for (char const* option : {"first", "last", "lower", "stream", "stat", "errmsg"})
        names.reserve(option, "an optional argument of every subroutine");
    for (foreign_parameter const& each : routine.parameters) {
        std::string const what = "the parameter \"" + each.name + "\" of " + routine.name;
        names.claim(each.name, what, routine.site);
        if (each.is_array())
            names.claim(each.name + "_lower", "the optional argument " + each.name + "_lower", routine.site);
        if (fortran_kind(each.element).empty())
            refuse(routine.site, "%s has a type that Fortran lacks; use float, double, bool or a signed integer",
                   what.c_str());
    }
}

/// Fortran must be able to tell them apart, by position and by keyword alike.
inline void require_overloads(fortran_routine const& earlier, fortran_routine const& later) {
    using parameter = foreign_parameter const&;
    auto const agree = [&](auto const& same) {
        return std::equal(earlier.parameters.begin(), earlier.parameters.end(), later.parameters.begin(),
                          later.parameters.end(), same);
    };
    if (!agree([](parameter a, parameter b) { return a.name == b.name; }) ||
        agree([](parameter a, parameter b) { return a.element == b.element && a.rank == b.rank; }))
        refuse(later.site,
               "%s was added before, at line %d; routines of one name need the same parameters' names, and must "
               "differ in a type or in a number of dimensions",
               later.name.c_str(), earlier.site.line);
}

inline void require_fortran_module(std::string const& module, std::vector<fortran_routine> const& routines,
                                   call_site site) {
    constexpr std::size_t longest = 56;  // An entry's symbol holds it, and must fit on a line.
    if (!is_identifier(module) || module.size() > longest)
        refuse(site, "a module's name is a letter and at most %zu letters, digits and underscores; found \"%.100s\"",
               longest - 1, module.c_str());
    fortran_scope("").claim(module, "the module " + module, site);
    if (routines.empty()) refuse(site, "the module %s needs a routine; call add", module.c_str());
    fortran_scope names(module);
    for (auto each = routines.begin(); each != routines.end(); ++each) {
        bool is_new = true;
        for (auto earlier = routines.begin(); earlier != each; ++earlier)
            if (earlier->name == each->name) require_overloads(*earlier, *each), is_new = false;
        if (is_new) names.claim(each->name, "the routine " + each->name, each->site);
        require_fortran_parameters(*each, module);
    }
}

}  // namespace isotach::detail
