// The list of implementations. A source file adds its own, and needs nothing from Google Benchmark to do so.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <typeindex>
#include <vector>

#include "harness/array.hpp"
#include "harness/storage.hpp"

namespace perftests {

template <class T>
struct implementation {
    std::string kernel;
    std::string name;  ///< "family/variant". The report takes the best variant of each family.
    std::type_index storage_type;
    std::function<std::unique_ptr<storage<T>>(shape, std::size_t)> make_storage;
    std::function<void(storage<T>&)> run;
};

template <class T>
std::vector<implementation<T>>& implementations() {
    static std::vector<implementation<T>> all;
    return all;
}

/// Adds `run(Storage<T>&)` in one precision. Returns true, to initialise a constant at namespace scope.
template <template <class> class Storage, class T, class Run>
bool enrol_for(std::string_view kernel, std::string_view name, Run run) noexcept {
    implementations<T>().push_back({
        std::string(kernel),
        std::string(name),
        typeid(Storage<T>),
        [](shape size, std::size_t count) { return std::make_unique<Storage<T>>(size, count); },
        [run](storage<T>& fields) { run(static_cast<Storage<T>&>(fields)); },
    });
    return true;
}

/// The same in double and float.
template <template <class> class Storage, class Run>
bool enrol(std::string_view kernel, std::string_view name, Run run) noexcept {
    return enrol_for<Storage, double>(kernel, name, run) && enrol_for<Storage, float>(kernel, name, run);
}

}  // namespace perftests
