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
    /// An output that is updated in place starts afresh, because it may grow with every run.
    storage<T>& checked_fields(implementation<T> const& candidate) {
        double const before = wrong_points_.contains(&candidate) ? 0 : target::memory_in_use();
        storage<T>& fields = fields_for(candidate);
        if (!wrong_points_.contains(&candidate)) {
            reset_inputs(fields);
            reset_output(fields);
            candidate.run(fields);
            target::wait();
            memory_[candidate.storage_type] += target::memory_in_use() - before;
            wrong_points_[&candidate] = target::mismatches(fields.arrays[0], packed(expected_), written(), tolerance());
        }
        if (std::size_t const wrong = wrong_points_[&candidate]; wrong != 0) {
            throw std::runtime_error(std::to_string(wrong) + " of " + std::to_string(written().points()) +
                                     " points differ from plain loops");
        }
        if (kernel_->result == output::in_place) reset_output(fields);
        return fields;
    }

    /// The bytes that the fields of `candidate` took, with the first runs on them.
    [[nodiscard]] double memory(implementation<T> const& candidate) const { return memory_.at(candidate.storage_type); }

    [[nodiscard]] double bytes_moved() const {
        return static_cast<double>(size_.points()) * kernel_->fields_moved * sizeof(T);
    }

private:
    /// The inputs take the seeds from 1 on.
    static constexpr int output_seed = 0;

    [[nodiscard]] shape interior() const { return {size_.ni, size_.nj, size_.nk}; }
    [[nodiscard]] shape written() const { return kernel_->result == output::sum ? shape{1, 1, 1} : interior(); }

    /// Inputs are below 1 in size, and a point's intermediate sums below 100. Adding n terms of random sign one by
    /// one, which is the worst order in use, errs by about n / 20 epsilons.
    [[nodiscard]] T tolerance() const {
        T const epsilons = kernel_->result == output::sum ? static_cast<T>(size_.points()) / 2 : 500;
        return epsilons * std::numeric_limits<T>::epsilon();
    }

    [[nodiscard]] array_ref<T> packed(buffer const& data) const {
        return {static_cast<T*>(data.get()), size_.ni, std::ptrdiff_t{size_.ni} * size_.nj};
    }

    [[nodiscard]] buffer solve() const {
        plain_arrays<T> const inputs(size_, kernel_->inputs, host::allocate);
        for (std::size_t n = 0; n < kernel_->inputs; ++n) {
            host::fill_random(inputs.arrays[n], size_, static_cast<int>(n + 1), kernel_->amplitudes.at(n));
        }
        std::size_t const bytes = static_cast<std::size_t>(written().points()) * sizeof(T);
        buffer result = host::allocate(bytes);
        if (kernel_->result == output::in_place) host::fill_random(packed(result), interior(), output_seed, T{1});
        kernel_->reference(packed(result), inputs.arrays, interior());
        return target::upload(std::move(result), bytes);
    }

    /// Another implementation may have filled their halos, which would hide a missing fill.
    void reset_inputs(storage<T>& fields) const {
        for (std::size_t n = 1; n <= kernel_->inputs; ++n) {
            target::fill_random(fields.arrays[n], fields.size, static_cast<int>(n), kernel_->amplitudes.at(n - 1));
        }
    }

    void reset_output(storage<T>& fields) const {
        if (kernel_->result == output::in_place) {
            target::fill_random(fields.arrays[0], fields.size, output_seed, T{1});
        } else {
            target::poison(fields.arrays[0], kernel_->result == output::sum ? written() : fields.size);
        }
    }

    storage<T>& fields_for(implementation<T> const& candidate) {
        auto& fields = storages_[candidate.storage_type];
        if (!fields) fields = candidate.make_storage(size_, 1 + kernel_->inputs);
        return *fields;
    }

    kernel<T> const* kernel_;
    shape size_;
    buffer expected_;
    std::map<std::type_index, std::unique_ptr<storage<T>>> storages_;
    std::map<std::type_index, double> memory_;
    std::map<implementation<T> const*, std::size_t> wrong_points_;
};

}  // namespace perftests
