// Nabla on one mesh in one precision: the result of plain loops, and the fields of each implementation.
#pragma once

#include <array>
#include <cstddef>
#include <limits>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <typeindex>
#include <utility>
#include <vector>

#include "harness/array.hpp"
#include "harness/columns.hpp"
#include "harness/host.hpp"
#include "harness/mesh.hpp"
#include "harness/mesh_registry.hpp"
#include "harness/mesh_storage.hpp"
#include "harness/meshes.hpp"
#include "harness/target.hpp"

namespace perftests {

template <class T>
struct mesh_kernel {
    std::string_view name;
    mesh (*make_mesh)(shape) = nullptr;
};

template <class T>
inline constexpr mesh_kernel<T> nabla_kernel{"nabla", meshes::regular};

template <class T>
inline constexpr mesh_kernel<T> shuffled_nabla_kernel{"nabla_shuffled", meshes::shuffled};

template <class T>
inline constexpr mesh_kernel<T> given_nabla_kernel{"nabla", meshes::given};

/// `p` and two results on the vertices, and two components of the normal on the edges: about nine fields.
inline int values_moved_per_level(mesh const& grid) { return 3 * grid.vertices() + 2 * grid.edges(); }

/// At such a size, memory may not hold the fields of every implementation, so they are kept one set at a time.
inline bool has_one_storage_at_a_time(shape size) { return size.points() >= target::beyond_any_cache; }

template <class T>
class mesh_problem {
public:
    mesh_problem(mesh_kernel<T> const& definition, shape size)
        : kernel_(&definition), size_(size), mesh_(definition.make_mesh(size)), expected_{solve(0), solve(1)} {}

    [[nodiscard]] bool is(mesh_kernel<T> const& definition, shape size) const {
        return kernel_ == &definition && size_ == size;
    }

    /// The fields for `candidate`. Its first call runs it once; every call throws if that result was wrong.
    mesh_storage<T>& checked_fields(mesh_implementation<T> const& candidate) {
        if (has_one_storage_at_a_time(size_) && !storages_.contains(candidate.storage_type)) storages_.clear();
        double const before = wrong_points_.contains(&candidate) ? 0 : target::memory_in_use();
        mesh_storage<T>& fields = fields_for(candidate);
        if (!wrong_points_.contains(&candidate)) {
            for (auto const& out : fields.out) target::fill_random(out, 0, std::numeric_limits<T>::quiet_NaN());
            candidate.run(fields);
            target::wait();
            memory_[&candidate] = target::memory_in_use() - before;
            wrong_points_[&candidate] = mismatches(fields, 0) + mismatches(fields, 1);
        }
        if (std::size_t const wrong = wrong_points_[&candidate]; wrong != 0) {
            throw std::runtime_error(std::to_string(wrong) + " of " + std::to_string(2 * points()) +
                                     " values differ from plain loops");
        }
        return fields;
    }

    /// The bytes that its first run took, with its fields if it was the first to use them.
    [[nodiscard]] double memory(mesh_implementation<T> const& candidate) const { return memory_.at(&candidate); }

    [[nodiscard]] double bytes_moved() const {
        return static_cast<double>(values_moved_per_level(mesh_)) * size_.nk * sizeof(T);
    }

private:
    static constexpr int p_seed = 1;
    static constexpr std::array normal_seeds{2, 3};

    [[nodiscard]] std::size_t points() const { return mesh_.v2e.size() * size_.nk; }

    [[nodiscard]] columns_ref<T> packed(buffer const& data) const {
        return {static_cast<T*>(data.get()), mesh_.vertices(), size_.nk, 1, mesh_.vertices()};
    }

    /// Each edge adds to its two vertices, so this needs neither the vertices' table nor the signs.
    [[nodiscard]] buffer solve(int component) const {
        buffer result = host::allocate(points() * sizeof(T));
        columns_ref<T> const out = packed(result);
        int const normal_seed = normal_seeds.at(component);
#pragma omp parallel for schedule(static)
        for (int k = 0; k < size_.nk; ++k) {
            auto const input = [k](int seed, int n) { return static_cast<double>(noise(seed, T{1}, n, 0, k)); };
            std::vector<double> sums(mesh_.v2e.size());
            for (int e = 0; e < mesh_.edges(); ++e) {
                auto const [from, to] = mesh_.e2v[e];
                double const flux = (input(p_seed, from) + input(p_seed, to)) / 2 * input(normal_seed, e);
                sums[from] += flux;
                sums[to] -= flux;
            }
            for (int v = 0; v < out.count; ++v) out(v, k) = static_cast<T>(sums[v] / mesh_.volumes[v]);
        }
        return target::upload(std::move(result), points() * sizeof(T));
    }

    /// A result is a sum of six terms below 1 in size.
    [[nodiscard]] std::size_t mismatches(mesh_storage<T> const& fields, int component) const {
        T const tolerance = 50 * std::numeric_limits<T>::epsilon();
        return target::mismatches(fields.out.at(component), packed(expected_.at(component)), tolerance);
    }

    mesh_storage<T>& fields_for(mesh_implementation<T> const& candidate) {
        auto& fields = storages_[candidate.storage_type];
        if (!fields) {
            fields = candidate.make_storage(mesh_, size_.nk);
            target::fill_random(fields->p, p_seed, T{1});
            for (int const n : {0, 1}) target::fill_random(fields->normal.at(n), normal_seeds.at(n), T{1});
        }
        return *fields;
    }

    mesh_kernel<T> const* kernel_;
    shape size_;
    mesh mesh_;
    std::array<buffer, 2> expected_;
    std::map<std::type_index, std::unique_ptr<mesh_storage<T>>> storages_;
    std::map<mesh_implementation<T> const*, double> memory_;
    std::map<mesh_implementation<T> const*, std::size_t> wrong_points_;
};

}  // namespace perftests
