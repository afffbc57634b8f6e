// Routines for Python; see docs/guides/python.md. It needs nanobind, so isotach.hpp leaves it out.
#pragma once

// Python's header must come before the standard ones.
#include <nanobind/nanobind.h>

#if PY_VERSION_HEX < 0x030B0000
#error "isotach: Python 3.11 or later is needed"
#elif NB_VERSION_MAJOR * 100 + NB_VERSION_MINOR < 209
#error "isotach: nanobind 2.9 or later is needed"
#endif

#include <isotach/interop/python/fields.hpp>
#include <isotach/interop/python/function.hpp>
#include <isotach/interop/routine_list.hpp>

#include <map>
#include <string>
#include <type_traits>
#include <utility>

namespace isotach {

/// `add` defines a function of the module.
class python_module : public detail::routine_list<python_module, true> {
public:
    explicit python_module(nanobind::module_ target) : target_(std::move(target)) {}

    /// For functions and classes of your own.
    nanobind::module_& module() { return target_; }

private:
    friend routine_list;

    /// An overload defines the function anew.
    template <class Gpu = detail::gpu_backend>
    void take(detail::routine made) {
        std::string const name = made.name;
        auto const [place, is_new] = functions_.try_emplace(name);
        if (is_new && nanobind::hasattr(target_, name.c_str()))
            detail::refuse(made.site, "the module already has something called %s", name.c_str());
        detail::python_function& function = place->second;
        function.add(std::move(made), detail::stream_marker_for(std::type_identity<Gpu>{}));
        if (!is_new) nanobind::delattr(target_, name.c_str());
        target_.def(name.c_str(), detail::python_function(function), nanobind::sig(function.signature().c_str()),
                    function.description().c_str());
    }

    nanobind::module_ target_;
    std::map<std::string, detail::python_function> functions_;
};

}  // namespace isotach
