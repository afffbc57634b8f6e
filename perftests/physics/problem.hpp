// The benchmark's arrays in the memory of its device, filled with repeated columns, and the check of their results.
#pragma once

#include "harness/target.hpp"
#include "microphysics/columns.hpp"
#include "microphysics/reference.hpp"
#include "physics/versions.hpp"

#ifdef __CUDACC__
#include <cuda_runtime.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>
#include <limits>
#include <sstream>
#include <stdexcept>
#include <vector>

namespace perftests::physics {

/// The columns that are repeated, with their results from plain loops in IEEE double.
struct source {
    examples::microphysics::columns air;
    std::vector<double> expected = plain_step(air, {});
    std::vector<double> scales = examples::microphysics::scales_of(expected);
};

template <class Real>
class problem {
public:
    problem(source const& from, int length, int blocks) : from_(from) {
        auto const& air = from.air;
        int const levels = static_cast<int>(air.levels);
        data_.length = length, data_.levels = levels, data_.blocks = blocks;
        for (int n = 0; n < 27; ++n)
            fill(data_.in[n] = allocate(levels + 1), levels + (n == 26 ? 1 : 0), &air.values[air.place(n, 0, 0)]);
        for (Real*& array : data_.out) array = allocate(levels + 1);
        for (Real*& array : data_.surface) array = allocate(1);
        fill(data_.surface[0], 1, &air.values[air.place(26, levels, 0)]);
        fill(data_.surface[1], 1, air.land.data());
        auto const table = examples::microphysics::habit_table();
        std::vector<Real> const habits(table.begin(), table.end());
        transfer(data_.habits = allocate(1), habits.data(), habits.size());
    }

    [[nodiscard]] arrays<Real> const& data() const { return data_; }

    /// Runs `candidate` on outputs that hold NaN, and throws unless it writes all of them correctly.
    void check(version<Real> const& candidate) {
        std::vector<double> const poison(from_.air.place(1, 0, 0), std::numeric_limits<double>::quiet_NaN());
        for (int n = 0; n <= 24; ++n) fill(output(n), levels_of(n), poison.data());
        candidate.run(data_);
        target::wait();
        for (int n = 0; n <= 24; ++n) {
            // In float a few points pass a threshold that they miss in double, so there the mean error counts.
            auto const [worst, mean] = errors_in(n);
            if (sizeof(Real) == sizeof(double) ? worst < 1e-10 && mean < 1e-10 : mean < 1e-4) continue;
            std::ostringstream message;
            message << "output " << n << " is wrong by " << worst << " of its scale at worst, and by " << mean
                    << " in the mean";
            throw std::runtime_error(message.str());
        }
    }

private:
    [[nodiscard]] Real* output(int n) const { return n < 24 ? data_.out[n] : data_.surface[2]; }
    [[nodiscard]] int levels_of(int n) const { return n == 24 ? 1 : data_.levels + (n < 10 ? 0 : 1); }
    [[nodiscard]] std::size_t size_of(int levels) const {
        return std::size_t{1} * data_.length * levels * data_.blocks;
    }

    Real* allocate(int levels) {
        return static_cast<Real*>(buffers_.emplace_back(target::allocate(size_of(levels) * sizeof(Real))).get());
    }

    static void transfer(Real* to, Real const* from, std::size_t count) {
#ifdef __CUDACC__
        cudaMemcpy(to, from, count * sizeof(Real), cudaMemcpyDefault);
        target::wait();
#else
        std::memcpy(to, from, count * sizeof(Real));
#endif
    }

    /// Where the host can work on `array`.
    Real* on_host([[maybe_unused]] Real* array) {
#ifdef __CUDACC__
        staging_.resize(size_of(data_.levels + 1));
        return staging_.data();
#else
        return array;
#endif
    }

    /// Calls `visit(piece, place in the array, place in the source)`. Threads share the columns as in a run.
    void for_each_point(int levels, auto const& visit) const {
        std::ptrdiff_t const length = data_.length, count = from_.air.count;
#pragma omp parallel for schedule(static)
        for (std::ptrdiff_t first = 0; first < length * data_.blocks; first += piece)
            for (int level = 0; level < levels; ++level)
                for (std::ptrdiff_t n = 0, x = first % count; n < piece; ++n, x = x + 1 == count ? 0 : x + 1)
                    visit(first / piece, (((first / length * levels) + level) * length) + (first % length) + n,
                          (level * count) + x);
    }

    void fill(Real* array, int levels, double const* values) {
        Real* const host = on_host(array);
        for_each_point(levels, [&](auto, auto to, auto from) { host[to] = static_cast<Real>(values[from]); });
        if (host != array) transfer(array, host, size_of(levels));
    }

    struct errors {
        double worst = 0, mean = 0;
    };

    errors errors_in(int n) {
        Real* const found = on_host(output(n));
        if (found != output(n)) transfer(found, output(n), size_of(levels_of(n)));
        double const* const expected = &from_.expected[from_.air.place(n, 0, 0)];
        std::vector<errors> parts(size_of(1) / piece);
        for_each_point(levels_of(n), [&](auto part, auto here, auto there) {
            double const error = std::abs(found[here] - expected[there]);
            parts[part] = {std::max(parts[part].worst, error), parts[part].mean + error};
        });
        errors all;
        for (auto const [worst, sum] : parts) all = {std::max(all.worst, worst), all.mean + sum};
        return {all.worst / from_.scales[n], all.mean / from_.scales[n] / static_cast<double>(size_of(levels_of(n)))};
    }

    static constexpr std::ptrdiff_t piece = 16;  ///< Divides every length.
    source const& from_;
    arrays<Real> data_{};
    std::vector<buffer> buffers_;
    std::vector<Real> staging_;
};

}  // namespace perftests::physics
