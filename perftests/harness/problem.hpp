// One kernel at one size and precision: the expected result, and the fields of each implementation.
#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <typeindex>
#include <utility>

#include "harness/array.hpp"
#include "harness/host.hpp"
#include "harness/kernels.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"
#include "harness/target.hpp"

namespace perftests {

template <class T>
class problem {
public:
    problem(kernel<T> const& definition, shape size)
        : kernel_(&definition), size_{size.ni, size.nj, size.nk, definition.halo}, expected_(solve()) {}

    [[nodiscard]] bool is(kernel<T> const& definition, shape size) const {
        size.halo = definition.halo;
        return kernel_ == &definition && size_ == size;
    }

    /// The fields for `candidate`. Its first call runs it once; every call throws if that result was wrong.
    storage<T>& checked_fields(implementation<T> const& candidate) {
        storage<T>& fields = fields_for(candidate);
        if (!wrong_points_.contains(&candidate)) {
            target::poison(fields.arrays[0], size_);
            candidate.run(fields);
            target::wait();
            wrong_points_[&candidate] = target::mismatches(fields.arrays[0], packed(expected_), size_, tolerance);
        }
        if (std::size_t const wrong = wrong_points_[&candidate]; wrong != 0) {
            throw std::runtime_error(std::to_string(wrong) + " of " + std::to_string(size_.points()) +
                                     " points differ from plain loops");
        }
        return fields;
    }

private:
    /// Inputs are below 1 in size, and intermediate sums below 100.
    static constexpr T tolerance = 500 * std::numeric_limits<T>::epsilon();

    [[nodiscard]] array_ref<T> packed(buffer const& data) const {
        return {static_cast<T*>(data.get()), size_.ni, std::ptrdiff_t{size_.ni} * size_.nj};
    }

    [[nodiscard]] buffer solve() const {
        plain_arrays<T> const inputs(size_, kernel_->inputs, host::allocate);
        for (int seed = 1; auto const& input : inputs.arrays) host::fill_random(input, size_, seed++);

        std::size_t const bytes = static_cast<std::size_t>(size_.points()) * sizeof(T);
        buffer result = host::allocate(bytes);
        array_ref<T> const out = packed(result);
        host::for_each_row(out, {size_.ni, size_.nj, size_.nk}, [&](int j, int k) {
            for (int i = 0; i < size_.ni; ++i) {
                out(i, j, k) = static_cast<T>(kernel_->reference(inputs.arrays, i, j, k));
            }
        });
        return target::upload(std::move(result), bytes);
    }

    storage<T>& fields_for(implementation<T> const& candidate) {
        auto& fields = storages_[candidate.storage_type];
        if (!fields) {
            fields = candidate.make_storage(size_, 1 + kernel_->inputs);
            for (std::size_t n = 1; n <= kernel_->inputs; ++n) {
                target::fill_random(fields->arrays[n], size_, static_cast<int>(n));
            }
        }
        return *fields;
    }

    kernel<T> const* kernel_;
    shape size_;
    buffer expected_;
    std::map<std::type_index, std::unique_ptr<storage<T>>> storages_;
    std::map<implementation<T> const*, std::size_t> wrong_points_;
};

}  // namespace perftests
