// The fields of nabla in one layout. All implementations that ask for the same type share them.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "harness/array.hpp"
#include "harness/columns.hpp"
#include "harness/host.hpp"
#include "harness/mesh.hpp"
#include "harness/target.hpp"

namespace perftests {

/// The dimension that is contiguous in memory.
enum class fastest : std::uint8_t { levels, index };

/// A derived class is constructed from a mesh and a number of levels. It holds the tables, the signs and the volumes,
/// and allocates the fields below, which the harness fills.
template <class T>
class mesh_storage {
public:
    mesh_storage() = default;
    mesh_storage(mesh_storage const&) = delete;
    mesh_storage(mesh_storage&&) = delete;
    mesh_storage& operator=(mesh_storage const&) = delete;
    mesh_storage& operator=(mesh_storage&&) = delete;
    virtual ~mesh_storage() = default;

    std::array<columns_ref<T>, 2> out;
    columns_ref<T> p;
    std::array<columns_ref<T>, 2> normal;

protected:
    template <class Value>
    Value* keep(buffer memory) {
        return static_cast<Value*>(buffers_.emplace_back(std::move(memory)).get());
    }

    /// A copy on the device, which lives as long as this storage.
    template <class Value>
    Value const* upload(std::vector<Value> const& values) {
        std::size_t const bytes = values.size() * sizeof(Value);
        buffer copy = host::allocate(bytes);
        std::memcpy(copy.get(), values.data(), bytes);
        return keep<Value>(target::upload(std::move(copy), bytes));
    }

private:
    std::vector<buffer> buffers_;
};

/// Bare arrays, whose contiguous dimension is padded to a multiple of `Alignment` bytes. The slots of a table are laid
/// out like the levels of a field, but never padded.
template <class T, fastest Layout, int Alignment = sizeof(T)>
class mesh_arrays : public mesh_storage<T> {
public:
    mesh_arrays(mesh const& grid, int levels)
        : e2v(table<int>(grid.e2v)),
          v2e(table<int>(grid.v2e)),
          signs(table<T>(grid.signs)),
          volumes(this->upload(std::vector<T>(grid.volumes.begin(), grid.volumes.end()))) {
        for (auto* field : {&this->out[0], &this->out[1], &this->p}) *field = allocate(grid.vertices(), levels);
        for (auto& field : this->normal) field = allocate(grid.edges(), levels);
    }

    columns_ref<T> allocate(int count, int levels) {
        constexpr std::ptrdiff_t unit = Alignment / sizeof(T);
        auto const [inner, outer] = Layout == fastest::levels ? std::pair{levels, count} : std::pair{count, levels};
        std::ptrdiff_t const pitch = (inner + unit - 1) / unit * unit;
        T* const zero = this->template keep<T>(target::allocate(static_cast<std::size_t>(pitch * outer) * sizeof(T)));
        return laid_out(zero, count, levels, pitch);
    }

    columns_ref<int const> e2v;
    columns_ref<int const> v2e;
    columns_ref<T const> signs;
    T const* volumes;

private:
    template <class Value>
    static columns_ref<Value> laid_out(Value* zero, int count, int levels, std::ptrdiff_t pitch) {
        return {zero, count, levels, Layout == fastest::levels ? pitch : 1, Layout == fastest::levels ? 1 : pitch};
    }

    template <class Value, class Entry, std::size_t Slots>
    columns_ref<Value const> table(std::vector<std::array<Entry, Slots>> const& rows) {
        constexpr int slots = Slots;
        auto const count = static_cast<int>(rows.size());
        int const pitch = Layout == fastest::levels ? slots : count;
        std::vector<Value> values(rows.size() * Slots);
        columns_ref<Value> const entries = laid_out(values.data(), count, slots, pitch);
        for (int n = 0; n < count; ++n) {
            for (int slot = 0; slot < slots; ++slot) entries(n, slot) = rows[n][slot];
        }
        return laid_out(this->upload(values), count, slots, pitch);
    }
};

/// What the twins and the peers run on. A column starts a CPU's cache line, and a level a GPU's.
template <class T>
using padded_columns = mesh_arrays<T, fastest::levels, 64>;

template <class T>
using padded_levels = mesh_arrays<T, fastest::index, 128>;

}  // namespace perftests
