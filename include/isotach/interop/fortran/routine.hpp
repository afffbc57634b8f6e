// A routine as the generator and the generated entries see it: plain data, which is quick to compile.
#pragma once

#include <isotach/core/version.hpp>
#include <isotach/interop/call.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace isotach {

class fortran_module;

namespace detail {

struct memory_place {
    enum class kind : std::uint8_t { host, device, managed };
    kind memory = kind::host;
    int device = -1;  // For managed memory, the current one.
};

/// A null address counts as managed memory, if there is a GPU.
using place_finder = memory_place (*)(void const* element, call_site);

struct fortran_routine {
    std::string name;
    call_site site;
    std::vector<foreign_parameter> parameters;
    std::size_t first_array = 0;
    std::function<void(foreign_call&)> prepare, run;  // As those of `routine`.
    place_finder find_place = nullptr;
    bool has_gpu_code = false;

    /// All that the two languages must agree on.
    std::string signature() const {
        std::string text = std::string(version) + ' ' + name;
        for (foreign_parameter const& each : parameters) {
            text += ", " + each.name + ' ' + "iobc"[static_cast<int>(each.use)];
            text += "iurl"[static_cast<int>(each.element.kind)] + std::to_string(each.element.bytes);
            for (int axis = 0; axis < each.rank; ++axis) (text += ' ') += each.dimensions[axis];
        }
        return text;
    }

    /// Its FNV-1a hash, which is the same with every compiler.
    std::uint64_t code() const {
        std::uint64_t hash = 0xcbf29ce484222325;
        for (char const c : signature()) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
        return hash;
    }
};

using module_definition = void (*)(fortran_module&);

std::vector<fortran_routine> routines_of(module_definition define);

}  // namespace detail
}  // namespace isotach
