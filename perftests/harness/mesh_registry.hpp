// The list of implementations on meshes, as registry.hpp has it for boxes.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "harness/mesh.hpp"
#include "harness/mesh_storage.hpp"

namespace perftests {

template <class T>
struct mesh_implementation {
    std::string kernel;
    std::string name;  ///< "family/variant".
    std::type_index storage_type;
    std::function<std::unique_ptr<mesh_storage<T>>(mesh const&, int)> make_storage;
    std::function<void(mesh_storage<T>&)> run;
};

template <class T>
std::vector<mesh_implementation<T>>& mesh_implementations() {
    static std::vector<mesh_implementation<T>> all;
    return all;
}

/// Adds `run(Storage<T>&)` in one precision.
template <template <class> class Storage, class T, class Run>
bool enrol_on_mesh_for(std::string_view kernel, std::string_view name, Run run) noexcept {
    mesh_implementations<T>().push_back({
        std::string(kernel),
        std::string(name),
        typeid(Storage<T>),
        [](mesh const& grid, int levels) { return std::make_unique<Storage<T>>(grid, levels); },
        [run](mesh_storage<T>& fields) { run(static_cast<Storage<T>&>(fields)); },
    });
    return true;
}

/// The same in double and float.
template <template <class> class Storage, class Run>
bool enrol_on_mesh(std::string_view kernel, std::string_view name, Run run) noexcept {
    return enrol_on_mesh_for<Storage, double>(kernel, name, run) &&
           enrol_on_mesh_for<Storage, float>(kernel, name, run);
}

}  // namespace perftests
